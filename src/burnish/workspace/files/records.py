"""Read records one at a time, from JSON Lines or from CSV as spreadsheets save it. A bad one spoils no other."""

import io
import json
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, TextIO

from burnish.core.errors import UsageError
from burnish.text.data.tables import OPENING_LINES, column_names, find_header, fold, read_rows
from burnish.text.patterns import regex
from burnish.workspace.files.reading import LARGEST_FILE, byte_order_mark, codec

_UNDECODED = regex("[\udc80-\udcff]")


@dataclass(frozen=True)
class Record:
    line: int
    values: Mapping[str, Any] = field(default_factory=dict)
    fault: str | None = None
    cells: bool = False
    """It came from a table, where every value is text."""
    decimal_comma: bool = False
    """It came from a table with semicolons, where 17,25 may be a number."""

    def column(self, name: str) -> str | None:
        """Return this record's spelling of a column's name, ignoring case and outer spaces, or None if it has none."""
        return name if name in self.values else next((key for key in self.values if fold(key) == fold(name)), None)

    def get(self, name: str) -> Any:
        column = self.column(name)
        return None if column is None else self.values[column]


@dataclass(frozen=True)
class Source:
    """The lines of an open file of records, and how they were saved."""

    lines: Iterable[str]
    suffix: str
    encoding: str
    bom: bytes

    def records(self, expected: Collection[str]) -> Iterator[Record]:
        return parse_records(self.lines, self.suffix, expected, self.encoding)


def read_records(path: str | os.PathLike[str], encoding: str | None, expected: Collection[str]) -> Iterator[Record]:
    """Yield a file's records. `expected` are likely column names, which tell a header from a title above it."""
    with open_source(path, encoding) as source:
        yield from source.records(expected)


@contextmanager
def open_source(path: str | os.PathLike[str], encoding: str | None) -> Iterator[Source]:
    """Open a file of records, or standard input for `-`. A byte-order mark outranks `encoding`."""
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
            if chosen in ("utf-16", "utf-32"):
                raise UsageError(f"{name} has no byte-order mark; give --encoding {chosen}-le or {chosen}-be")
            stream.read(len(bom))
            lines = io.TextIOWrapper(stream, chosen, "replace" if wide else "surrogateescape", newline="")
            yield Source(_within_limit(lines, name), Path(name).suffix.lower(), chosen, bom)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None


def _within_limit(stream: TextIO, name: str) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, LARGEST_FILE + 1), ""), 1):
        if len(line) > LARGEST_FILE:
            raise UsageError(
                f"line {number:,} of {name} is longer than the limit for one line, {LARGEST_FILE >> 20} MB"
            )
        yield line


def parse_records(
    lines: Iterable[str], suffix: str, expected: Collection[str], encoding: str = "utf-8"
) -> Iterator[Record]:
    rest = iter(lines)
    opening = list(islice(rest, OPENING_LINES))
    undecoded = f"it is not valid {encoding}; name the encoding, as in --encoding cp1252"
    if holds_table(opening, suffix):
        return _table(opening, rest, suffix, expected, undecoded)
    if re.fullmatch(r"\[\s*(?:\{.*)?", _first_line(opening)):
        return _array("".join(chain(opening, rest)), undecoded)
    numbered = enumerate(chain(opening, rest), 1)
    return (_object(number, line, undecoded) for number, line in numbered if line.strip(" \t\r\n\ufeff\x1a"))


def holds_table(opening: list[str], suffix: str) -> bool:
    """Tell a table from JSON, by the file's name or else by its opening lines."""
    if suffix in (".csv", ".tsv"):
        return True
    return suffix not in (".jsonl", ".ndjson", ".json") and not _first_line(opening).startswith(("{", "["))


def _first_line(opening: list[str]) -> str:
    return next((line.strip() for line in opening if line.strip()), "")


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
    """Yield the records of a file that is one JSON array. Each item's position stands in for its line number."""
    try:
        values = _JSON.decode(text)
    except (ValueError, RecursionError) as error:
        yield Record(getattr(error, "lineno", 1), fault=f"it is not valid JSON ({getattr(error, 'msg', error)})")
        return
    for number, value in enumerate(values, 1):
        spoilt = _UNDECODED.search(json.dumps(value, ensure_ascii=False))
        yield Record(number, fault=undecoded) if spoilt else as_record(number, value)


def _table(
    opening: list[str], rest: Iterator[str], suffix: str, expected: Collection[str], undecoded: str
) -> Iterator[Record]:
    """Make one record of each row below the header that is not blank."""
    dialect, header_line = find_header(opening, suffix, expected)
    header: list[str] = []
    names: list[str] = []
    for row in read_rows(chain(opening, rest), dialect):
        if row.line < header_line or row.is_blank:
            continue
        if row.cells is None:
            yield Record(row.line, fault="its quotation marks do not pair up")
        elif _UNDECODED.search(row.text):
            yield Record(row.line, fault=undecoded)
            if not header:
                return
        elif not header:
            header, names = row.cells, column_names(row.cells)
        elif any(cell.strip() for cell in row.cells[len(header) :]):
            counts = f"it has {len(row.cells)} cells, and the header {len(header)}"
            yield Record(row.line, fault=f"{counts}; put quotes around a cell with {dialect.delimiter!r}")
        else:
            cells = chain(row.cells, repeat(""))
            values = {
                name: cell for name, given, cell in zip(names, header, cells, strict=False) if given.strip() or cell
            }
            yield Record(row.line, values, cells=True, decimal_comma=dialect.delimiter == ";")
