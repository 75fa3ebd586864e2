"""Where each value stands in JSON or TOML that is known to be valid. The standard parsers do not say."""

import json
import re
import tomllib
from collections import Counter
from typing import NamedTuple

from burnish.text.patterns import regex

Pointer = tuple[str | int, ...]


class Place(NamedTuple):
    lead: int
    """Where its key starts; for a value with no key, the same as `start`."""
    start: int
    end: int


_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_SKIP = regex(r"[\s,:]*")
_JSON_SCALAR = regex(rf"{_STRING}|[^\s,\]}}]+")

_TOML_SKIP = regex(r"(?:[\s,]|#[^\n]*)*+")
_TOML_PART = rf"[ \t]*(?:{_STRING}|'[^']*'|[A-Za-z0-9_-]+)[ \t]*"
_TOML_KEY = regex(rf"({_TOML_PART}(?:\.{_TOML_PART})*)=[ \t]*")
_TOML_HEADER = regex(rf"(\[\[?)({_TOML_PART}(?:\.{_TOML_PART})*)\]\]?")
_TOML_SCALAR = regex(
    rf'"""(?:[^\\]|\\.)*?"""(?!")|\'\'\'.*?\'\'\'(?!\')|{_STRING}|\'[^\']*\'|[^\s,\]}}#]+(?: \d\d:[^\s,\]}}#]+)?',
    re.S,
)


def _at(pattern: re.Pattern[str], text: str, offset: int) -> re.Match[str]:
    found = pattern.match(text, offset)
    if found is None:
        raise ValueError(f"unexpected syntax at character {offset}")
    return found


def json_places(text: str) -> dict[Pointer, Place]:
    places: dict[Pointer, Place] = {}

    def value(pointer: Pointer, lead: int, start: int) -> int:
        if text[start] in "{[":
            at, index = _at(_JSON_SKIP, text, start + 1).end(), 0
            while text[at] not in "}]":
                key: str | int = index
                inner = at
                if text[start] == "{":
                    name = _at(_JSON_SCALAR, text, at)
                    key, inner = json.loads(name[0]), _at(_JSON_SKIP, text, name.end()).end()
                at, index = _at(_JSON_SKIP, text, value((*pointer, key), at, inner)).end(), index + 1
            end = at + 1
        else:
            end = _at(_JSON_SCALAR, text, start).end()
        places[pointer] = Place(lead, start, end)
        return end

    first = _at(_JSON_SKIP, text, int(text.startswith("\ufeff"))).end()
    value((0,), first, first)
    return places


def _key_parts(key: str) -> list[str]:
    """Split a dotted TOML key into its names."""
    nested, found = tomllib.loads(f"{key}=0"), []
    while isinstance(nested, dict):
        [(name, nested)] = nested.items()
        found.append(name)
    return found


def toml_places(text: str) -> dict[Pointer, Place]:
    places: dict[Pointer, Place] = {}
    entries: Counter[Pointer] = Counter()

    def pair(table: Pointer, lead: int) -> int:
        key = _at(_TOML_KEY, text, lead)
        return value((*table, *_key_parts(key[1])), lead, key.end())

    def value(pointer: Pointer, lead: int, start: int) -> int:
        if text[start] in "{[":
            at, index = _at(_TOML_SKIP, text, start + 1).end(), 0
            while text[at] not in "}]":
                at = pair(pointer, at) if text[start] == "{" else value((*pointer, index), at, at)
                at, index = _at(_TOML_SKIP, text, at).end(), index + 1
            end = at + 1
        else:
            end = _at(_TOML_SCALAR, text, start).end()
        places[pointer] = Place(lead, start, end)
        return end

    table: Pointer = (0,)
    at = opened = 0
    while (at := _at(_TOML_SKIP, text, at).end()) < len(text):
        if header := _TOML_HEADER.match(text, at):
            table, path = (0,), _key_parts(header[2])
            for depth, name in enumerate(path, 1):
                table = (*table, name)
                entries[table] += header[1] == "[[" and depth == len(path)
                if entries[table]:  # a name in an array of tables means its latest entry
                    table = (*table, entries[table] - 1)
            opened, at = header.span()
        else:
            at = pair(table, at)
        places[table] = Place(opened, opened, at)
    return places
