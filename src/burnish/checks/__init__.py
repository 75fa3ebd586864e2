"""The built-in checks. Any function of the text is a check too."""

import os
from collections.abc import Mapping
from types import UnionType
from typing import Any

from burnish.checks.arithmetic_check import ArithmeticCheck
from burnish.checks.base import Check
from burnish.checks.commands.check import CommandCheck

__all__ = ["arithmetic", "command", "schema"]


def arithmetic() -> Check:
    """Recomputes each equation in the text, such as 12 * 4 = 48."""
    return ArithmeticCheck()


def command(line: str) -> Check:
    """A shell command, run in a copy of the project. `{files}` becomes the draft's paths, quoted."""
    return CommandCheck(line)


def schema(source: str | os.PathLike[str] | Mapping[str, Any] | type | UnionType) -> Check:
    """A JSON Schema, as a file or a mapping, or a Pydantic model. It is for a draft in JSON, YAML or TOML."""
    if isinstance(source, str | os.PathLike | Mapping):
        from burnish.checks.schemas import SchemaCheck

        return SchemaCheck(source)
    from burnish.checks.pydantic_models import check_for

    return check_for(source)
