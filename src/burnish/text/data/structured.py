"""JSON, YAML and TOML as plain data, with the place in the text of every value."""

import datetime
import json
import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

from burnish.text.file_types import Format
from burnish.text.patterns import regex

Pointer = tuple[str | int, ...]

DEEPEST, MOST_VALUES = 100, 2_000_000
_TOO_DEEP = f"it is nested more deeply than the limit, {DEEPEST} levels"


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


@dataclass(frozen=True)
class StructuredData:
    documents: list[Any]
    """The parsed documents: one, except in a YAML stream. Every pointer starts with the document's index."""
    places: dict[Pointer, Place]

    def place(self, pointer: Pointer) -> Place:
        """The place of the value, or of its nearest ancestor that is written out."""
        while pointer not in self.places:
            pointer = pointer[:-1]
        return self.places[pointer]


class MalformedError(ValueError):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class OverLimitError(MalformedError):
    """The text is too deep or too large to be read, though it may be valid."""


@lru_cache(maxsize=4)  # one round asks about the same few texts again and again
def parse(text: str, form: Format) -> StructuredData:
    try:
        documents, places = _PARSERS[form](text)
    except RecursionError:
        raise OverLimitError(_TOO_DEEP) from None
    if any(len(pointer) > DEEPEST for pointer in places):
        raise OverLimitError(_TOO_DEEP)
    return StructuredData(documents, {(): Place(0, 0, len(text.rstrip())), **places})


def _json(text: str) -> tuple[list[Any], dict[Pointer, Place]]:
    def refuse(constant: str) -> None:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        return [json.loads(text, parse_constant=refuse)], json_places(text)
    except json.JSONDecodeError as error:
        raise MalformedError(error.msg, error.lineno) from None
    except ValueError as error:
        raise MalformedError(str(error)) from None


def _toml(text: str) -> tuple[list[Any], dict[Pointer, Place]]:
    try:
        return [_plain(tomllib.loads(text))], toml_places(text)
    except ValueError as error:
        line = re.search(r"\(at line (\d+)", str(error))
        raise MalformedError(str(error).partition(" (at ")[0], int(line[1]) if line else None) from None


def _yaml(text: str) -> tuple[list[Any], dict[Pointer, Place]]:
    from ruamel.yaml import YAML, MappingNode, SequenceNode
    from ruamel.yaml.error import YAMLError

    @cache
    def size(node: Any) -> int:
        """Count the node's values with every alias expanded, as the loader and a schema will see it."""
        members = node.value if isinstance(node, SequenceNode | MappingNode) else ()
        return 1 + sum(sum(map(size, member)) if isinstance(member, tuple) else size(member) for member in members)

    try:
        nodes = list(YAML(typ="safe", pure=True).compose_all(text))
        if sum(map(size, nodes)) > MOST_VALUES:
            raise OverLimitError(f"its aliases stand for more values than the limit, {MOST_VALUES:,}")
        documents = [_plain(document) for document in YAML(typ="safe", pure=True).load_all(text)]
    except OverLimitError:
        raise
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError, AttributeError) as error:
        # The loader lets the errors of its own conversions through, as for the date 2026-13-45.
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise MalformedError(problem, mark.line + 1 if mark else None) from None
    return documents or [None], _yaml_places(text, nodes)


def _yaml_places(text: str, nodes: list[Any]) -> dict[Pointer, Place]:
    """Find the place of every value, given the root node of each document."""
    from ruamel.yaml import MappingNode, SequenceNode

    places: dict[Pointer, Place] = {}
    visited: set[int] = set()

    def walk(node: Any, pointer: Pointer, lead: int | None) -> int:
        """Record the node, and return its end. An alias stands where its anchor does, and is not entered."""
        start, end = node.start_mark.index, node.end_mark.index
        if id(node) in visited:
            return 0
        visited.add(id(node))
        ends = []
        if isinstance(node, MappingNode):
            ends = [walk(value, (*pointer, str(key.value)), key.start_mark.index) for key, value in node.value]
        elif isinstance(node, SequenceNode):
            ends = [walk(value, (*pointer, index), None) for index, value in enumerate(node.value)]
        if ends and all(ends) and not node.flow_style:
            end = max(ends)  # a block's own end lies beyond the comments that follow it
        end = start + len(text[start:end].rstrip())
        if start == end and lead is not None:  # an empty value is marked at whatever comes next
            start = end = text.find(":", lead) + 1 or lead
        places[pointer] = Place(start if lead is None else lead, start, end)
        return int(end)

    for index, node in enumerate(nodes):
        walk(node, (index,), None)
    return places


def _plain(value: Any) -> Any:
    """Convert a value to the types of JSON, which is what a schema describes."""
    if isinstance(value, dict):
        return {key if isinstance(key, str) else str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else value


_PARSERS = {"json": _json, "yaml": _yaml, "toml": _toml}
