"""Tell whether a change to a file changes what a project depends on."""

import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from burnish.text.patterns import regex

_LISTS = regex(
    r"(?:^|/)(?:[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements/[^/]+|[^/]+\.lockb?"
    r"|[^/]+-lock\.(?:json|yaml)|go\.(?:mod|sum)|Pipfile|Gemfile|environment\.ya?ml|setup\.(?:py|cfg)|pom\.xml"
    r"|build\.gradle(?:\.kts)?)$"
)
_MANIFESTS = regex(r"(?:^|/)(?:pyproject\.toml|Cargo\.toml|package\.json|composer\.json)$")
_KEYS = regex(r"(?i)dependenc|^require|^overrides$|^resolutions$")


def changes_dependencies(path: str, old: str, new: str) -> bool:
    if _MANIFESTS.search(path):
        return _declared(path, old) != _declared(path, new)
    return old != new and _LISTS.search(path) is not None


def _declared(path: str, text: str) -> object:
    """The parts of a manifest that name dependencies, or all its text where it does not parse."""
    with suppress(ValueError, RecursionError):
        return dict(_sections(json.loads(text or "{}") if path.endswith(".json") else tomllib.loads(text), ()))
    return text


def _sections(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], object]]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        if _KEYS.search(key):
            yield (*keys, key), inner
        else:
            yield from _sections(inner, (*keys, key))
