"""CSV and TSV. A cell of several words is prose. Rows keep their width, quoting and separator, and gain no formula.

The other cells and the names of the columns are facts.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from burnish.text.data.tables import OPENING_LINES, Dialect, find_header, read_rows
from burnish.text.draft import Span, split_lines
from burnish.text.file_types import ending_of
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
# A sign before a number or a word is harmless. Before a call or a reference, a spreadsheet runs it.
_FORMULA = regex(r"\s*(?:=.|[-+@][\w.+*/-]*[A-Za-z][\w.]*(?:[(|]|![A-Z$]))")
_WORDS = regex(r"[^\W\d]\S{0,40}\s+\S{0,40}[^\W\d]|[\u0e00-\u0e7f\u3040-\u9fff]{4}")
_QUOTED_CELL = regex(r'(?<![^\t\n])"(?:[^"]|"")*+"(?![^\t\n])')


class _Row(NamedTuple):
    line: int
    span: Span
    cells: list[str]
    is_readable: bool = True


class Csv(Document):
    has_records = True
    escaped_quote = r'(?<![^,;\t\n])"|""'

    def faults_beside(self, new: Self) -> tuple[list[Fault], list[Fault]]:
        return self.faults, self._read_alike(new).faults

    def _read_alike(self, new: Self) -> Self:
        """A later version of this file. While the header stays, so does the separator, whatever the rows suggest."""
        keeps_header = len(self._header.cells) > 1 and new.text.startswith(self.text[: self._header.span.end])
        if keeps_header and new._layout != self._layout:
            new = type(self)(self.path, new.text)
            new._layout = self._layout
        return new

    @cached_property
    def _layout(self) -> tuple[Dialect, int]:
        """Its dialect, and its header's line."""
        opening = split_lines(self.text)[:OPENING_LINES]
        return find_header(opening, ending_of(self.path))

    @property
    def _separator(self) -> str:
        return self._layout[0].delimiter

    @property
    def _separator_name(self) -> str:
        return _SEPARATORS.get(self._separator, repr(self._separator))

    @cached_property
    def _tabs_go_with_quotes(self) -> bool:
        """Whether any tab-separated cell is quoted. In most TSV files a quote is an ordinary character."""
        return _QUOTED_CELL.search(self.text) is not None

    def _read(self, text: str) -> Iterator[_Row]:
        dialect, start = self._layout[0], 0
        for row in read_rows(split_lines(text), dialect):
            span = Span(start, start + len(row.text))
            if row.cells is None:
                is_readable = dialect.delimiter == "\t" and not self._tabs_go_with_quotes
                yield _Row(row.line, span, row.pieces(dialect), is_readable)
            else:
                yield _Row(row.line, span, row.cells)
            start = span.end

    @cached_property
    def _rows(self) -> list[_Row]:
        return [row for row in self._read(self.text) if "".join(row.cells).strip()]

    @cached_property
    def _header(self) -> _Row:
        return next((row for row in self._rows if row.line >= self._layout[1]), _Row(1, Span(0, 0), []))

    def _cells(self, part: str) -> list[str]:
        return [cell for row in self._read(part) for cell in row.cells]

    def unit_starts(self, part: str) -> list[int]:
        return [row.span.start for row in self._read(part)] or [0]

    def key(self, record: str) -> str:
        return record.partition(self._separator)[0]

    @property
    def legend(self) -> Span:
        return self._header.span

    def reshaping(self, changes: Sequence[tuple[Span, str]]) -> list[int]:
        """The indexes of all the changes if a column is added, removed or moved. Otherwise none."""
        names = self._header.cells
        for span, new in changes:
            if span.start <= self._header.span.start < span.end:
                rows = [row.cells for row in self._read(new)]
                if not any(_same_columns(names, cells) for cells in rows):
                    return list(range(len(changes)))
        return []

    def prose(self, part: str) -> str:
        return "\n".join(filter(_WORDS.search, self._cells(part)))

    def facts(self, part: str) -> list[str]:
        found = []
        for cell in map(str.strip, self._cells(part)):
            if _WORDS.search(cell) and cell not in self._header.cells:
                found += facts(cell)
            elif cell in self._header.cells or any(map(str.isdigit, cell)) or "@" in cell:
                found.append(cell)
        return list(filter(None, found))

    def slots(self, part: str) -> list[str]:
        return super().slots("\n".join(self._cells(part)))

    def find_faults(self) -> Iterator[Fault]:
        width, name = len(self._header.cells), self._separator_name
        advice = f'put a cell that holds a {name}, a quote or a line break in double quotes, and write "" for a quote'
        rows = [row for row in self._rows if row.span >= self._header.span]
        ragged = [row for row in rows if row.is_readable and len(row.cells) != width]
        is_jagged = len(ragged) > max(2, len(rows) / 2)
        for row in rows:
            if not row.is_readable:
                yield Fault("quotes", f"the quotes of {shown(row.span.of(self.text))} do not pair up; {advice}", True)
        for row in ragged:
            reason = f"the row {shown(row.span.of(self.text))} has {len(row.cells)} cells, not {width}; {advice}"
            yield Fault("width", reason, may_be_custom=is_jagged)

    def losses(self, new: Self) -> Iterator[Loss]:
        header, new = self._header, self._read_alike(new)
        if len(header.cells) > 1 and len(new._header.cells) > 1 and new._separator != self._separator:
            yield Loss(f"its cells must stay separated by a {self._separator_name}", header.span)
        elif self._loses_header(new):
            yield Loss(f"its header {shown(header.span.of(self.text))} must stay the first row", header.span)
        had, has = self._formulas(), new._formulas()
        # A new row may carry on a column of formulas.
        room = max(0, len(new._rows) - len(self._rows)) if had else 0
        if has.total() > had.total() + room * len({column for column, _ in had}):
            cell = next(cell for _, cell in has - had)
            yield Loss(f"a spreadsheet would run the cell {shown(cell)} as a formula; start it with a word")

    def _loses_header(self, new: Self) -> bool:
        """Whether a row of figures has taken the place of a row of names."""
        first = new._header.cells
        if any(map(str.isdigit, "".join(self._header.cells))) or not any(map(str.isdigit, "".join(first))):
            return False
        return any(row.cells[0] == first[0] for row in self._rows if row.span > self._header.span)

    def _formulas(self) -> Counter[tuple[int, str]]:
        return Counter((at, cell) for row in self._rows for at, cell in enumerate(row.cells) if _FORMULA.match(cell))


def _same_columns(old: list[str], new: list[str]) -> bool:
    """Whether no column came, went or moved. One may have another name."""
    return len(old) == len(new) and all(was == name or name not in old for was, name in zip(old, new, strict=True))
