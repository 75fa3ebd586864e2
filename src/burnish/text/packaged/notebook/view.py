"""A notebook's cells as one Markdown text, and back.

    <!-- cell 1 -->
    # Sales

    <!-- cell 2 -->
    ```python
    total = sum(sales)
    ```

The number ties a cell to its outputs, wherever it is moved. `<!-- cell new -->` begins a cell that is added.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from burnish.text.draft import Span
from burnish.text.patterns import regex

_FIRST_MARK = regex(r"<!-- (cell#*) ")
_FENCED = regex(r"\n*(`{3,})([\w+#-]*)\n(?:(.*)\n)?\1\s*", re.S)
_MAGIC = regex(r"^([ \t]*(?:\w+ *= *)?)(?:%(?! )|!(?!=)).*", re.M)
"""A line for IPython or the shell. One that opens with the operator `%` or `!=` goes on from the line before."""


class Cell(NamedTuple):
    number: int | None
    """Its place in the file that was read, from 1. None for a cell that is added."""
    is_code: bool
    source: str


class ShownCell(NamedTuple):
    """A cell as it stands in the text. A fence makes it look like code, but a Markdown cell may be all one fence."""

    number: int | None
    body: Span
    """All that follows its mark, without the final line ends."""
    fenced: Span | None
    language: str

    def cell(self, text: str, is_code: bool) -> Cell:
        span = self.fenced if is_code and self.fenced else self.body
        return Cell(self.number, is_code, span.of(text))


def label_for(sources: Iterable[str]) -> str:
    """Choose the word for the cells' marks, so that no line of these sources is taken for one."""
    label, joined = "cell", "\n".join(sources)
    while f"<!-- {label} " in joined:
        label += "#"
    return label


def text_of(cells: Sequence[Cell], language: str, label: str) -> str:
    parts = []
    for cell in cells:
        body = cell.source.rstrip("\n")
        if cell.is_code:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", cell.source))])
            body = f"{fence}{language}\n{cell.source}\n{fence}"
        parts.append(f"<!-- {label} {cell.number or 'new'} -->\n{body}\n")
    return "\n".join(parts)


@lru_cache(maxsize=8)
def cells_in(text: str) -> list[ShownCell]:
    """Find the cells. There are none unless the text begins with a mark."""
    first = _FIRST_MARK.match(text)
    if first is None:
        return []
    marks = list(re.finditer(rf"(?m)^<!-- {first[1]} (new|[1-9][0-9]{{0,8}}) -->[ \t]*(?:\n|\Z)", text))
    if not marks or marks[0].start():
        return []
    cells = []
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=True):
        number = None if mark[1] == "new" else int(mark[1])
        body = Span(mark.end(), mark.end() + len(text[mark.end() : end].rstrip("\n")))
        fenced, language = None, ""
        if found := _FENCED.fullmatch(text, *body):
            fenced, language = Span(*found.span(3)), found[2]
            if found[3] is None:
                fenced = Span(found.end(2) + 1, found.end(2) + 1)
        cells.append(ShownCell(number, body, fenced, language))
    return cells


def is_in_code(text: str, span: Span) -> bool:
    """Whether the span lies within one code cell."""
    cells = cells_in(text)
    index = bisect_right(cells, span.start, key=lambda cell: cell.body.start) - 1
    code = cells[index].fenced if index >= 0 else None
    return code is not None and code.start <= span.start and span.end <= code.end + 1


def as_python(text: str) -> str:
    """Blank out all but the Python code, so that a parser can read it and every offset stays the same.

    A magic becomes `0`, since it may be all of a block or the value of an assignment.
    """
    parts, reached = list[str](), 0
    for cell in cells_in(text):
        if cell.fenced and cell.language == "python" and not cell.fenced.of(text).startswith("%%"):
            code = _MAGIC.sub(lambda line: f"{line[1]}0".ljust(len(line[0])), cell.fenced.of(text))
            parts += _blanked(text[reached : cell.fenced.start]), code
            reached = cell.fenced.end
    return "".join([*parts, _blanked(text[reached:])])


def _blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)
