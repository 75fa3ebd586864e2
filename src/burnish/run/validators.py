"""Refuse an option's value where it cannot be meant. Each is given the option's flag, without its dashes."""

import math
import os
from collections.abc import Sequence

from burnish.core.errors import UsageError


def texts(flag: str, values: Sequence[object]) -> None:
    if not all(isinstance(value, str) and value.strip() for value in values):
        raise UsageError(f"--{flag} needs some text")


def seconds(flag: str, value: object) -> None:
    if not (isinstance(value, int | float) and 0 < value < math.inf):
        raise UsageError(f"{flag} must be a number of seconds above 0, not {value!r}")


def command_line(flag: str, value: object) -> None:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise UsageError(f"{flag} must be a command line, not {value!r}")


def playbook_name(flag: str, value: object) -> str:
    if not (isinstance(value, str) and value.strip() and value.isprintable() and len(value) <= 100):
        raise UsageError(f"a {flag}'s name must be 1 to 100 printable characters, not {value!r:.60}")
    return value


def file_of_cases(flag: str, value: object) -> None:
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"{flag} names a file of cases, as JSON Lines or CSV")
