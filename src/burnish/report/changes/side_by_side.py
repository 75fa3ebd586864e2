"""The old and the new version of a file in two columns, paragraph beside paragraph or line beside line."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from burnish.report.changes.alignment import Alignment, Pair
from burnish.report.changes.layout import Reading
from burnish.report.changes.marking import Mark, Piece, marked_changes, pieces
from burnish.text.diff import Change, shifted
from burnish.text.draft import Span

CONTEXT_ROWS = 3
Marks = list[tuple[Span, Mark]]


@dataclass(frozen=True)
class Row:
    """A paragraph or some lines, in both versions."""

    old: Sequence[Piece]
    new: Sequence[Piece]
    is_code: bool = False
    changed: bool = False
    skipped: int = 0
    """Where the row stands for unchanged text that is left out: the number of its lines."""


def rows(alignment: Alignment) -> Iterator[Row]:
    """Lay two versions side by side. Long unchanged stretches are left out."""
    old, new = alignment.old, alignment.new
    old_marks, new_marks = _marks(alignment)

    def row(part: Change, changed: bool) -> Row:
        is_code = new.is_code_at(part.new.start) if part.new.end > part.new.start else old.is_code_at(part.old.start)
        return Row(_cell(old, part.old, old_marks), _cell(new, part.new, new_marks), is_code, changed)

    def is_changed(part: Change) -> bool:
        return part.old.of(old.text).rstrip() != part.new.of(new.text).rstrip()

    for changed, group in groupby(_parts(alignment), key=is_changed):
        parts = list(group)
        head = 0 if parts[0].old.start == 0 else CONTEXT_ROWS
        tail = 0 if parts[-1].old.end == len(old.text) else CONTEXT_ROWS
        if changed or len(parts) <= head + tail + CONTEXT_ROWS:
            yield from (row(part, changed) for part in parts)
            continue
        left_out = parts[head : len(parts) - tail]
        lines = new.file.line_at(left_out[-1].new.end - 1) - new.file.line_at(left_out[0].new.start) + 1
        yield from (row(part, False) for part in parts[:head])
        yield Row((), (), skipped=lines)
        yield from (row(part, False) for part in parts[len(parts) - tail :])


def _parts(alignment: Alignment) -> Iterator[Change]:
    """Cut both versions wherever a line begins in both."""
    old, new = alignment.old, alignment.new
    cuts = [(0, 0)]
    for pair in alignment.pairs:
        for here, there in ((pair.old.start, pair.new.start), (pair.old.end, pair.new.end)):
            if (here, there) != cuts[-1] and old.opens_line(here) and new.opens_line(there):
                cuts.append((here, there))
    for (a, c), (b, d) in pairwise([*cuts, (len(old.text), len(new.text))]):
        is_blank = not old.text[a:b].strip() and not new.text[c:d].strip()
        if (a, c) != (b, d) and not (is_blank and new.is_prose):
            yield Change(Span(a, b), Span(c, d))


def _marks(alignment: Alignment) -> tuple[Marks, Marks]:
    old: Marks = []
    new: Marks = []
    for pair in alignment.pairs:
        for change in _differences(pair, alignment):
            old.append((change.old, "old"))
            new.append((change.new, "new"))
    for move in alignment.moves:
        changes = [change for pair in move.pairs for change in _differences(pair, alignment)]
        old += _moved(move.old, [change.old for change in changes], "old")
        new += _moved(move.new, [change.new for change in changes], "new")
    return sorted(old), sorted(new)


def _differences(pair: Pair, alignment: Alignment) -> list[Change]:
    """List the changed words of a pair, or all of it where it was rewritten."""
    if not pair.differs:
        return []
    changes = marked_changes(pair.old.of(alignment.old.text), pair.new.of(alignment.new.text), is_code=pair.is_code)
    return shifted(changes, pair.old.start, pair.new.start) or [Change(pair.old, pair.new)]


def _moved(whole: Span, changed: Sequence[Span], mark: Mark) -> Marks:
    marks: Marks = []
    at = whole.start
    for span in changed:
        marks += [(Span(at, span.start), "moved"), (span, mark)]
        at = span.end
    return [*marks, (Span(at, whole.end), "moved")]


def _cell(reading: Reading, span: Span, marks: Marks) -> list[Piece]:
    text = span.of(reading.flowing).rstrip()
    first = bisect_left(marks, span.start, key=lambda each: each[0].end)
    last = bisect_left(marks, span.end, key=lambda each: each[0].start)
    inside: Marks = []
    for (start, end), mark in marks[first:last]:
        start, end = max(0, start - span.start), min(len(text), end - span.start)
        if start < end:
            inside.append((Span(start, end), mark))
    return pieces(text, inside)
