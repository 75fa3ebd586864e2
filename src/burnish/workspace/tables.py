"""Read delimited text as spreadsheets save it, keeping enough to write it back character for character."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from burnish.workspace.reading import LARGEST_FILE

_DECLARED = re.compile(r'"?sep=(.)"?\s*')


@dataclass(frozen=True)
class Dialect:
    """How a table separates its cells."""

    delimiter: str
    spaced: bool = False
    """Whether a space follows each delimiter. Such a space is no part of a cell."""


@dataclass(frozen=True)
class Row:
    """One row of a table, which may take several lines."""

    line: int
    text: str
    """The row as it stands in the file, with its line end."""
    cells: list[str] | None
    """None where its quotation marks do not pair up."""

    @property
    def is_blank(self) -> bool:
        return self.cells is not None and not any(cell.strip(" \t\r\n\x1a") for cell in self.cells)

    @property
    def line_end(self) -> str:
        return self.text[len(self.text.rstrip("\r\n")) :]

    def spellings(self, dialect: Dialect) -> list[str]:
        """Give each cell as it stands in the file, with its quotation marks and any space before it."""
        spellings = []
        start = 0
        for cell in self.cells or ():
            end = start
            while dialect.spaced and self.text.startswith(" ", end):
                end += 1
            if self.text.startswith('"', end):
                end += cell.count('"') + 2
            end += len(cell)
            spellings.append(self.text[start:end])
            start = end + 1
        return spellings


def fold(name: str) -> str:
    """Reduce a column's name to what counts in matching it. People differ in case and outer space."""
    return name.strip().casefold()


def declared_delimiter(line: str) -> str | None:
    """Read the delimiter that a `sep=` line names."""
    found = _DECLARED.fullmatch(line)
    return found[1] if found else None


def read_rows(lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """Go through every row, blank and malformed ones included. Their texts add up to the lines."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_FILE))
    source, again, taken, number = iter(lines), deque[str](), list[str](), 1

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(source, None)) is not None:
            taken.append(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True)

    reader = new_reader()
    while True:
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error:  # a quote that is never closed must not swallow the rows below it
            cells = None
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = new_reader()
        yield Row(number, "".join(taken), cells)
        number += len(taken)
        taken.clear()


def find_header(opening: list[str], suffix: str, expected: Collection[str]) -> tuple[Dialect, int]:
    """Find a table's dialect and its header's line, from its opening lines and the names that it should hold."""
    declared = declared_delimiter(opening[0]) if opening else None
    delimiters = "\t,;|" if suffix == ".tsv" else ",;\t|"
    if declared and declared != '"':
        delimiters = declared
    wanted = set(map(fold, expected))
    choices = []
    for delimiter in delimiters:
        rows = [row for row in read_rows(opening, Dialect(delimiter, spaced=delimiter != " ")) if _is_filled(row)]
        if declared:
            del rows[:1]
        widths = [sum(bool(cell.strip()) for cell in row.cells or ()) for row in rows]
        usual = max(Counter(widths).most_common(), key=lambda pair: pair[::-1], default=(0, 0))[0]
        for row, width in zip(rows[:20], widths, strict=False):
            known = len(wanted & set(map(fold, row.cells or ())))
            full = width >= usual
            choices.append(((known, full and width > 1, full, -row.line, width), delimiter, row))
    if not choices:
        return Dialect(delimiters[0]), 1
    _, delimiter, header = max(choices, key=lambda choice: choice[0])
    return Dialect(delimiter, _is_spaced(header, delimiter)), header.line


def _is_filled(row: Row) -> bool:
    return row.cells is not None and not row.is_blank


def _is_spaced(header: Row, delimiter: str) -> bool:
    """Say whether a space stands before every name in the header but the first."""
    if delimiter == " ":
        return False
    later = [name for name in header.spellings(Dialect(delimiter, spaced=True))[1:] if name]
    return bool(later) and all(name.startswith(" ") for name in later)


def column_names(header: list[str]) -> list[str]:
    """Give each column a name of its own: a second `size` is `size 2`, and a nameless third column `column 3`."""
    given = [name.strip() for name in header]
    names: list[str] = []
    for position, own in enumerate(given, 1):
        stem = name = own or f"column {position}"
        number = 1
        while name in names or (name != own and name in given):
            number += 1
            name = f"{stem} {number}"
        names.append(name)
    return names
