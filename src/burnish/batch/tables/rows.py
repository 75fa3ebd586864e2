"""Make a batch's output table from its items and their results.

The results stay in their JSON Lines file, from which the batch is continued. The table is never read back: each call
writes it anew, a row at a time. Where the items are a table too, it is a copy of their text with the changed cells
replaced and the status columns added.
"""

import codecs
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path

from burnish.batch.cells import cell_of, kept_as_text
from burnish.batch.events import BatchEmit, Failed
from burnish.batch.index import Entry, ItemIndex, State, state_of
from burnish.batch.items import ColumnMapping
from burnish.batch.results import ItemResult
from burnish.batch.tables.file import TableFile
from burnish.core.errors import UsageError
from burnish.text.data.tables import (
    OPENING_LINES,
    Dialect,
    Row,
    column_names,
    declared_delimiter,
    find_header,
    fold,
    read_rows,
)
from burnish.workspace.files.records import Record, Source, holds_table

_STATUS_COLUMNS = ("burnish_status", "burnish_changed", "burnish_message")
MOST_FINDINGS, LONGEST_MESSAGE = 3, 500


@dataclass(frozen=True)
class TableStyle:
    """How the input separates and quotes its cells, and the delimiter of the output."""

    source: Dialect
    delimiter: str
    quotes_all: bool = False
    """Whether a new cell gets quotation marks even where it needs none."""

    def own_cells(self, row: Row) -> list[str]:
        """Spell a row's cells as the input does, adding only the quotation marks that the output needs."""
        if row.cells is None:
            # An unpaired quotation mark becomes part of its cell, or it would swallow the rows below.
            pieces = row.pieces(self.source)
            return [_quoted(piece) if '"' in piece or self.delimiter in piece else piece for piece in pieces]
        spellings = row.spellings(self.source)
        for position, cell in enumerate(row.cells):
            if self.delimiter in cell and not self.is_quoted(spellings[position]):
                spellings[position] = self.new_cell(cell, position)
        return spellings

    def new_cell(self, cell: str, position: int, replaces: str = "") -> str:
        """Spell a cell that the input did not have. It is quoted if it needs that, or if the one it replaces was."""
        needs_quotes = cell != cell.strip() or any(mark in cell for mark in (self.delimiter, '"', "\r", "\n"))
        usually_quoted = self.is_quoted(replaces) if replaces else self.quotes_all
        if needs_quotes or usually_quoted:
            cell = _quoted(cell)
        if self.source.spaced and position > 0:
            return f" {cell}"
        return cell

    def is_quoted(self, spelling: str) -> bool:
        if self.source.spaced:
            spelling = spelling.lstrip(" ")
        return spelling.startswith('"')


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


@dataclass(frozen=True)
class RowUpdate:
    """What is to be written in one item's row."""

    state: State
    message: str = ""
    cells: Mapping[str, str] = field(default_factory=dict)
    """The new text of each cell that changes, by its column's name."""
    unwritten: State | None = None
    """Where the table cannot hold the item's result: the state of that result. The row then counts as bad."""

    def status(self, encoding: str) -> list[str]:
        """Give the cells of the status columns. A character that the encoding lacks becomes its escape."""
        message = " ".join(self.message.split())
        if len(message) > LONGEST_MESSAGE:
            message = message[: LONGEST_MESSAGE - 3] + "..."
        cells = self.state, ", ".join(self.cells), message
        return [kept_as_text(cell.encode(encoding, "backslashreplace").decode(encoding)) for cell in cells]


def status_names(columns: Collection[str]) -> list[str]:
    """Name the status columns. They get a number where any of their names is among `columns`."""
    taken = set(map(fold, columns))
    names = list(_STATUS_COLUMNS)
    number = 1
    while taken.intersection(names):
        number += 1
        names = [f"{name}_{number}" for name in _STATUS_COLUMNS]
    return names


def update_of(entry: Entry, mapping: ColumnMapping, encoding: str) -> RowUpdate:
    """Work out what an item's latest result changes in its row."""
    result = entry.result
    if result is None:
        return RowUpdate("waiting")
    state = state_of(result) if entry.key else "bad"
    if result["text"] is None:
        return RowUpdate(state, _message(result))
    try:
        cells = _changed_cells(entry.record, mapping.refined_values(entry.record, result["text"]))
        _require_encodable("".join([*cells, *cells.values()]), encoding)
    except UsageError as error:
        return RowUpdate("bad", f"line {entry.record.line} is left as it was: {error}", unwritten=state)
    return RowUpdate(state, _message(result), cells)


def _changed_cells(record: Record, values: Mapping[str, object]) -> dict[str, str]:
    cells = {}
    for column, value in values.items():
        old, new = cell_of(record.values.get(column)), cell_of(value)
        if record.decimal_comma and isinstance(value, float) and re.search(r"\d,\d+(?![\d.])", old):
            new = new.replace(".", ",")
        if new != old:
            cells[column] = kept_as_text(new)
    return cells


def _require_encodable(text: str, encoding: str) -> None:
    try:
        text.encode(encoding)
    except UnicodeEncodeError as error:
        cause = f"its result has the character U+{ord(text[error.start]):04X}, which {encoding} cannot hold"
        if not encoding.startswith("utf"):
            cause += '; save the items as "CSV UTF-8", with a byte-order mark, and run the same command again'
        raise UsageError(cause) from None


def _message(result: ItemResult) -> str:
    """Say why an item did not pass: its error, or the first findings that are left."""
    if result["error"]:
        return result["error"]
    if state_of(result) == "passed":
        return ""
    findings = sorted(result.get("findings", []), key=lambda finding: finding["severity"] != "blocker")
    messages = [finding["message"] for finding in findings[:MOST_FINDINGS]]
    if len(findings) > MOST_FINDINGS:
        messages.append(f"and {len(findings) - MOST_FINDINGS} more")
    return "; ".join(messages) or result.get("reason", "")


@dataclass(frozen=True)
class _Columns:
    """The columns of the output, but for the status columns."""

    own: list[str]
    added: list[str]
    """The columns that only the results have."""

    @property
    def names(self) -> list[str]:
        return [*self.own, *self.added]


class OutputTable:
    """The table that `--output FILE.csv` asks for."""

    def __init__(self, path: Path, ceiling: int, index: ItemIndex, mapping: ColumnMapping, emit: BatchEmit) -> None:
        self.file = TableFile(path, ceiling)
        self.unwritten: Counter[State] = Counter()
        """The results that the table could not hold, counted by their state."""
        self._suffix = path.suffix.lower()
        self._index, self._mapping, self._emit = index, mapping, emit
        self._source: Source | None = None
        self._encoding = "utf-8"
        self._copy = tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="")  # noqa: SIM115

    def copying(self, source: Source) -> Source:
        """Wrap a table's source so that it is copied as it is read: it may be a pipe, or change during the batch."""
        lines = iter(source.lines)
        opening = list(islice(lines, OPENING_LINES))
        if not holds_table(opening, source.suffix):
            return replace(source, lines=chain(opening, lines))
        self._source, self._encoding = source, source.encoding
        return replace(source, lines=self._copied(chain(opening, lines)))

    def _copied(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._copy.write(line)
            yield line

    def write(self) -> None:
        """Write the table, with a row for every item whether or not it has been run."""
        if self._source:
            # The bytes that could not be decoded go back as they came.
            rows = codecs.iterencode(self._rows_from_table(self._source), self._encoding, "surrogateescape")
            self.file.write(chain([self._source.bom], rows))
        else:
            self.file.write(codecs.iterencode(self._rows_from_records(), self._encoding, "backslashreplace"))

    def close(self) -> None:
        self._copy.close()

    def _rows_from_table(self, source: Source) -> Iterator[str]:
        self._copy.seek(0)
        opening = list(islice(self._copy, OPENING_LINES))
        dialect, header_line = find_header(opening, source.suffix, self._mapping.expected)
        style = TableStyle(dialect, self._delimiter(dialect, source.suffix))
        rows = read_rows(chain(opening, self._copy), dialect)
        for header in rows:
            if header.line >= header_line and header.cells and not header.is_blank:
                break
            yield _above_header(header, style)

        cells = style.own_cells(header)
        columns = self._columns(column_names(header.cells or []))
        header_style = replace(style, quotes_all=all(style.is_quoted(cell) for cell in cells if cell.strip()))
        yield _header(cells, columns, header_style) + header.line_end

        entries = self._index.all_entries()
        for row in rows:
            if row.is_blank:
                yield _blank_row(row, columns, style)
            else:
                yield self._row(style.own_cells(row), next(entries), columns, header_style) + row.line_end

    def _rows_from_records(self) -> Iterator[str]:
        dialect = Dialect("\t" if self._suffix == ".tsv" else ",")
        style = TableStyle(dialect, dialect.delimiter)
        names = dict.fromkeys(name for entry in self._index.all_entries() for name in entry.record.values)
        columns = self._columns(list(names))
        cells = [style.new_cell(kept_as_text(name), position) for position, name in enumerate(names)]
        yield _header(cells, columns, style) + "\r\n"
        for entry in self._index.all_entries():
            values = entry.record.values
            cells = [
                style.new_cell(kept_as_text(cell_of(values.get(name))), position) for position, name in enumerate(names)
            ]
            yield self._row(cells, entry, columns, style) + "\r\n"

    def _delimiter(self, dialect: Dialect, source_suffix: str) -> str:
        """Keep the input's delimiter, unless the output's name asks for another."""
        if self._suffix == ".tsv":
            return "\t"
        if source_suffix == ".tsv" and dialect.delimiter == "\t":
            return ","
        return dialect.delimiter

    def _columns(self, own: list[str]) -> _Columns:
        names = dict.fromkeys(own)
        for entry in self._index.all_entries():
            names.update(dict.fromkeys(self._update(entry).cells))
        return _Columns(own, list(names)[len(own) :])

    def _update(self, entry: Entry) -> RowUpdate:
        return update_of(entry, self._mapping, self._encoding)

    def _row(self, own_cells: list[str], entry: Entry, columns: _Columns, style: TableStyle) -> str:
        """Spell an item's row. Cells for which the header has no column follow the status, so that it stays in line."""
        update = self._update(entry)
        if update.unwritten:
            self.unwritten[update.unwritten] += 1
            self._emit(Failed(update.message))
        cells, surplus = own_cells[: len(columns.own)], own_cells[len(columns.own) :]
        for position, name in enumerate(columns.names):
            if position == len(cells):
                cells.append(style.new_cell("", position))
            if name in update.cells:
                cells[position] = style.new_cell(update.cells[name], position, replaces=cells[position])
        for cell in update.status(self._encoding):
            cells.append(style.new_cell(cell, len(cells)))
        if entry.record.fault:
            cells += surplus
        return style.delimiter.join(cells)


def _header(own_cells: list[str], columns: _Columns, style: TableStyle) -> str:
    cells = list(own_cells)
    for name in (*columns.added, *status_names(columns.names)):
        cells.append(style.new_cell(kept_as_text(name), len(cells)))
    return style.delimiter.join(cells)


def _above_header(row: Row, style: TableStyle) -> str:
    if style.delimiter == style.source.delimiter:
        return row.text
    if row.line == 1 and declared_delimiter(row.text):
        return f"sep={style.delimiter}{row.line_end}"
    return style.delimiter.join(style.own_cells(row)) + row.line_end


def _blank_row(row: Row, columns: _Columns, style: TableStyle) -> str:
    """Keep an empty line as it is, and widen a row of empty cells to the output's columns."""
    cells = style.own_cells(row)
    if len(cells) > 1:
        width = len(columns.names) + len(status_names(()))
        cells += [""] * (width - len(cells))
    return style.delimiter.join(cells) + row.line_end
