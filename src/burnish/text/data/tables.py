"""Read delimited text as spreadsheets save it, keeping enough to write it back character for character."""

import csv
import re
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

OPENING_LINES = 200
"""How many lines are enough to find a table's dialect and header."""
LONGEST_CELL, MOST_TITLE_ROWS = 50 << 20, 20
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

    def pieces(self, dialect: Dialect) -> list[str]:
        """Cut the row at every delimiter, taking quotation marks for ordinary characters."""
        return self.text.removesuffix(self.line_end).split(dialect.delimiter)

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
    """Normalise a column's name for matching, ignoring case and surrounding space."""
    return name.strip().casefold()


def declared_delimiter(line: str) -> str | None:
    """Read the delimiter that a `sep=` line names."""
    found = _DECLARED.fullmatch(line)
    return found[1] if found else None


def read_rows(lines: Iterable[str], dialect: Dialect) -> Iterator[Row]:
    """Go through every row, blank and malformed ones included. Their texts add up to the lines."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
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


def find_header(opening: list[str], suffix: str, expected: Collection[str] = ()) -> tuple[Dialect, int]:
    """Find a table's dialect and its header's line, from its opening lines and any names that it should hold."""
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
        if rows:
            table = rows[_header_index(rows, wanted) :]
            choices.append((_fit(table, wanted), delimiter, table[0]))
    if not choices:
        return Dialect(delimiters[0]), 1
    _, delimiter, header = max(choices, key=lambda choice: choice[0])
    return Dialect(delimiter, _is_spaced(header, delimiter)), header.line


def _header_index(rows: list[Row], wanted: set[str]) -> int:
    """Find the row with the most wanted names, and among those the first that is no title or comment."""
    # The first column counts even where it is empty, since a data frame gives its index no name.
    widths = [1 + sum(bool(cell.strip()) for cell in (row.cells or [])[1:]) for row in rows]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (counts[width], width))

    def rank(index: int) -> tuple[int, bool]:
        width = widths[index]
        is_comment = rows[index].text.startswith("#") and width < 3
        is_title = width < min(usual, 3) and counts[width] < counts[usual]
        return _known_names(rows[index], wanted), not (is_comment or is_title)

    return max(range(min(len(rows), MOST_TITLE_ROWS)), key=rank)


def _fit(table: list[Row], wanted: set[str]) -> tuple[int, ...]:
    """Rank a delimiter by the table that it gives, from the header on. The greatest is the likeliest."""
    widths = [len(row.cells or ()) for row in table]
    splits_header = widths[0] > 1
    splits_most_rows = splits_header and 2 * sum(width > 1 for width in widths) > len(widths)
    rows_like_header = widths.count(widths[0]) if splits_header else 0
    return _known_names(table[0], wanted), splits_most_rows, -table[0].line, rows_like_header, widths[0]


def _known_names(row: Row, wanted: set[str]) -> int:
    return len(wanted.intersection(map(fold, row.cells or ())))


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
    reserved, numbers = set(given), dict[str, int]()
    names: dict[str, None] = {}
    for position, own in enumerate(given, 1):
        stem = name = own or f"column {position}"
        while name in names or (name != own and name in reserved):
            numbers[stem] = numbers.get(stem, 1) + 1
            name = f"{stem} {numbers[stem]}"
        names[name] = None
    return list(names)
