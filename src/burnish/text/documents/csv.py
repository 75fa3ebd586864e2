"""CSV and TSV. A cell of several words is prose. Rows keep their width, quoting and separator, and gain no formula.

The other cells and the names of the columns are facts.
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

from burnish.text.documents.base import Document, Fault, Loss, shown
from burnish.text.draft import Span, split_lines
from burnish.text.facts import facts
from burnish.text.patterns import regex

SAMPLE = 20_000
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar"}
# A sign before a number or a word is harmless. Before a call or a reference, a spreadsheet runs it.
_FORMULA = regex(r"\s*(?:=.|[-+@][\w.+*/-]*[A-Za-z][\w.]*(?:[(|]|![A-Z$]))")
_WORDS = regex(r"[^\W\d]\S{0,40}\s+\S{0,40}[^\W\d]|[\u0e00-\u0e7f\u3040-\u9fff]{4}")
_QUOTED_CELL = regex(r'(?<![^\t\r\n])"(?:[^"]|"")*+"(?![^\t\r\n])')


class _Row(NamedTuple):
    span: Span
    cells: list[str]
    is_readable: bool = True


class Csv(Document):
    has_records = True
    escaped_quote = r'(?<![^,;\t\n])"|""'

    def revised(self, text: str) -> Self:
        """While the header stays, so does the separator, whatever the rows now suggest."""
        later = super().revised(text)
        if len(self._header.cells) > 1 and text.startswith(self.text[: self._header.span.end]):
            later._separator = self._separator
        return later

    @cached_property
    def _separator(self) -> str:
        """The one that gives the most rows the same width, and among those the widest."""
        usual = "\t" if self.path.lower().endswith(".tsv") else ","

        def fit(separator: str) -> tuple[int, int, bool]:
            widths = Counter(len(row.cells) for row in self._read(self.text[:SAMPLE], separator))
            count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
            is_rare = separator != usual and 2 * count <= widths.total() - widths[0]
            return 0 if is_rare else count, width * (not is_rare), separator == usual

        first_line = self.text[:SAMPLE].partition("\n")[0]
        return max([each for each in _SEPARATORS if each in first_line] or _SEPARATORS, key=fit)

    @cached_property
    def _tabs_go_with_quotes(self) -> bool:
        """In most files with tabs, a quote is a character like any other."""
        return _QUOTED_CELL.search(self.text) is not None

    def _read(self, text: str, separator: str) -> Iterator[_Row]:
        """A line that cannot be read is a row of its own, so that it does not take the next ones with it."""
        is_quoted = separator != "\t" or self._tabs_go_with_quotes
        lines = split_lines(text)
        starts = [0, *accumulate(map(len, lines))]
        done = 0
        while done < len(lines):
            first = done
            reader = csv.reader(
                (lines[at].removeprefix("\ufeff") for at in range(first, len(lines))),
                delimiter=separator,
                quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
                skipinitialspace=True,
                strict=True,
            )
            try:
                for cells in reader:
                    yield _Row(Span(starts[done], starts[first + reader.line_num]), cells)
                    done = first + reader.line_num
            except csv.Error:
                cells = lines[done].rstrip("\r\n").split(separator)
                yield _Row(Span(starts[done], starts[done + 1]), cells, is_readable=False)
                done += 1

    @cached_property
    def _rows(self) -> list[_Row]:
        return [row for row in self._read(self.text, self._separator) if "".join(row.cells).strip()]

    @cached_property
    def _header(self) -> _Row:
        """The first row that is no title or comment."""
        rows = [row for row in self._rows if not row.cells[0].startswith(("#", "sep=")) or len(row.cells) > 2]
        if not rows:
            return _Row(Span(0, 0), [])
        widths = Counter(len(row.cells) for row in rows)
        usual = widths.most_common(1)[0][0]
        is_title = widths[len(rows[0].cells)] < widths[usual] and len(rows[0].cells) < min(usual, 3)
        return next(row for row in rows if len(row.cells) == usual) if is_title else rows[0]

    def _cells(self, part: str) -> list[str]:
        return [cell for row in self._read(part, self._separator) for cell in row.cells]

    def unit_starts(self, part: str) -> list[int]:
        return [row.span.start for row in self._read(part, self._separator)] or [0]

    def key(self, record: str) -> str:
        return record.partition(self._separator)[0]

    @property
    def legend(self) -> Span:
        return self._header.span

    def reshaping(self, changes: Sequence[tuple[Span, str]]) -> list[int]:
        """All of them, where a column comes, goes or moves."""
        names = self._header.cells
        for span, new in changes:
            if span.start <= self._header.span.start < span.end:
                rows = [row.cells for row in self._read(new, self._separator)]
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
        width, name = len(self._header.cells), _SEPARATORS[self._separator]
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
        header = self._header
        if len(header.cells) > 1 and len(new._header.cells) > 1 and new._separator != self._separator:
            yield Loss(f"its cells must stay separated by a {_SEPARATORS[self._separator]}", header.span)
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
