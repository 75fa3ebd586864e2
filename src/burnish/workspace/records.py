"""Records, one at a time, from JSON Lines or from CSV as spreadsheets save it. A bad one spoils no other."""

import csv
import io
import json
import os
import re
import sys
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from burnish.core.errors import UsageError
from burnish.text.patterns import regex
from burnish.workspace.reading import LARGEST_FILE, byte_order_mark, codec

_DELIMITERS = ",;\t|"
_UNDECODED = regex("[\udc80-\udcff]")
OPENING_LINES = 200


@dataclass(frozen=True)
class Record:
    line: int
    values: Mapping[str, Any] = field(default_factory=dict)
    fault: str | None = None
    cells: bool = False
    """It came from a table, where every value is text."""

    def column(self, name: str) -> str | None:
        """Its own spelling of a column's name. People differ in case and outer space."""
        return name if name in self.values else next((key for key in self.values if _fold(key) == _fold(name)), None)

    def get(self, name: str) -> Any:
        column = self.column(name)
        return None if column is None else self.values[column]


def _fold(name: str) -> str:
    return name.strip().casefold()


def read_records(path: str | os.PathLike[str], encoding: str | None, expected: Collection[str]) -> Iterator[Record]:
    """`expected` are names that a table's header may hold, by which it is told from a title above it."""
    name = os.fspath(path)
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(path).open("rb") as source:
            stream = io.BufferedReader(source)  # type: ignore[type-var]  # any binary stream will do
            opening = stream.peek(4)[:1000]
            bom, marked = byte_order_mark(opening)
            chosen = marked or codec(encoding or "utf-8")
            wide = chosen.startswith(("utf-16", "utf-32"))
            if opening.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"PAR1", b"\x1f\x8b")):
                raise UsageError(f"{name} is a workbook or a packed file; save it as CSV or JSON Lines")
            if b"\0" in opening[:8] and not wide:
                raise UsageError(f"{name} is a binary file (if it is UTF-16 text, give --encoding utf-16-le)")
            stream.read(len(bom))
            lines = io.TextIOWrapper(stream, chosen, "replace" if wide else "surrogateescape", newline="")
            yield from parse_records(lines, Path(name).suffix.lower(), expected, chosen)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None


def parse_records(
    lines: Iterable[str], suffix: str, expected: Collection[str], encoding: str = "utf-8"
) -> Iterator[Record]:
    rest = iter(lines)
    opening = list(islice(rest, OPENING_LINES))
    first = next((line.strip() for line in opening if line.strip()), "")
    undecoded = f"it is not valid {encoding}; name the encoding, as in --encoding cp1252"
    if suffix in (".csv", ".tsv") or not (suffix in (".jsonl", ".ndjson", ".json") or first.startswith(("{", "["))):
        return _table(opening, rest, expected, undecoded)
    if re.fullmatch(r"\[\s*(?:\{.*)?", first):
        return _array("".join(chain(opening, rest)), undecoded)
    numbered = enumerate(chain(opening, rest), 1)
    return (_object(number, line, undecoded) for number, line in numbered if line.strip(" \t\r\n\ufeff\x1a"))


def as_record(line: int, value: object) -> Record:
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return Record(line, value)
    return Record(line, fault=f"it must be an object with named fields, not {value!r:.40}")


_JSON = json.JSONDecoder(parse_constant=lambda name: None, strict=False)  # data frames write NaN for an empty cell


def _object(number: int, line: str, undecoded: str) -> Record:
    if _UNDECODED.search(line):
        return Record(number, fault=undecoded)
    try:
        return as_record(number, _JSON.decode(line.strip().lstrip("\ufeff").removesuffix(",")))
    except (ValueError, RecursionError) as error:
        cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
        return Record(number, fault=f"it is not valid JSON ({cause})")


def _array(text: str, undecoded: str) -> Iterator[Record]:
    """One JSON array, where there should have been lines. Its items are numbered in place of those."""
    try:
        values = _JSON.decode(text)
    except (ValueError, RecursionError) as error:
        yield Record(getattr(error, "lineno", 1), fault=f"it is not valid JSON ({getattr(error, 'msg', error)})")
        return
    for number, value in enumerate(values, 1):
        spoilt = _UNDECODED.search(json.dumps(value, ensure_ascii=False))
        yield Record(number, fault=undecoded) if spoilt else as_record(number, value)


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str] | str]]:
    """Each row that is not empty, or what is wrong with it, with its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_FILE))
    source, again, taken, number = iter(lines), deque[str](), list[str](), 1

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line

    reader = csv.reader(feed(), delimiter=delimiter, strict=True)
    while True:
        try:
            if (row := next(reader, None)) is None:
                return
            if any(cell.strip(" \t\r\n\x1a") for cell in row):
                yield number, row
        except csv.Error:  # a quote that is never closed must not swallow the rows below it
            yield number, "its quotation marks do not pair up"
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = csv.reader(feed(), delimiter=delimiter, strict=True)
        number += len(taken)
        taken.clear()


def _header(opening: list[str], expected: Collection[str]) -> tuple[str, int]:
    """The delimiter, and the header's line."""
    declared = re.fullmatch(r'"?sep=(.)"?\s*', opening[0]) if opening else None
    wanted, choices = set(map(_fold, expected)), []
    for delimiter in declared[1] if declared and declared[1] != '"' else _DELIMITERS:
        rows = [(line, row) for line, row in _rows(opening, delimiter) if isinstance(row, list)][bool(declared) :]
        filled = [sum(bool(cell.strip()) for cell in row) for _, row in rows]
        usual = max(Counter(filled).most_common(), key=lambda pair: pair[::-1], default=(0, 0))[0]
        for (line, row), width in list(zip(rows, filled, strict=True))[:20]:
            full = width >= usual
            choices.append(((len(wanted & set(map(_fold, row))), full and width > 1, full, -line, width), delimiter))
    rank, delimiter = max(choices, key=lambda choice: choice[0], default=((-1, 0), ","))
    return delimiter, -rank[-2]


def _table(opening: list[str], rest: Iterator[str], expected: Collection[str], undecoded: str) -> Iterator[Record]:
    delimiter, first = _header(opening, expected)
    names: list[str] = []
    for line, row in _rows(chain(opening, rest), delimiter):
        if line < first:
            continue
        if isinstance(row, str):
            yield Record(line, fault=row)
        elif _UNDECODED.search("".join(row)):
            yield Record(line, fault=undecoded)
            if not names:
                return
        elif not names:
            names = _names(row)
        elif any(cell.strip() for cell in row[len(names) :]):
            fault = f"it has {len(row)} cells, and the header {len(names)}; put quotes around a cell with {delimiter!r}"
            yield Record(line, fault=fault)
        else:
            cells = enumerate(zip(names, [*row, *[""] * len(names)], strict=False), 1)
            yield Record(line, {name or f"column {n}": cell for n, (name, cell) in cells if name or cell}, cells=True)


def _names(header: list[str]) -> list[str]:
    names: list[str] = []
    for name in map(str.strip, header):
        spellings = (name, *(f"{name} {number}" for number in range(2, len(header) + 2)))
        names.append(name and next(each for each in spellings if each not in names))
    return names
