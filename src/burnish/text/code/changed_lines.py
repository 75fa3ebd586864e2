"""Diff code by function, class and statement, so that no change straddles two that could be judged apart."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from burnish.text.code.division import outlines
from burnish.text.code.pairing import gaps, pair_children
from burnish.text.code.tree import LARGEST
from burnish.text.code.units import Unit
from burnish.text.diff import Change, line_changes
from burnish.text.draft import Span, split_lines


def code_changes(path: str, old: str, new: str) -> list[Change]:
    """List the changes between two versions of a file of code, in order. Several may insert at one place."""
    if max(len(old), len(new)) > LARGEST:
        return line_changes(old, new)
    changes = sorted(_Differ(old, new).changes(*outlines(path, old, new)))
    while len(changes) > 1 and _ends_unfinished_line(changes[-2], old, new):
        last = changes.pop()
        changes[-1] = Change(Span(changes[-1].old.start, last.old.end), Span(changes[-1].new.start, last.new.end))
    return changes


def _ends_unfinished_line(change: Change, old: str, new: str) -> bool:
    """Whether the change reaches the end of a text with no final line end, so that the next would run into it."""
    sides = (change.old, old), (change.new, new)
    return any(span.end == len(text) and text[-1:] not in "\n" for span, text in sides)


class _Differ:
    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new

    def changes(self, old_file: Unit, new_file: Unit) -> Iterator[Change]:
        waiting = [(old_file, new_file)]
        while waiting:
            before, after = waiting.pop()
            if before.span.of(self.old) != after.span.of(self.new):
                pairs = pair_children(before, after, self.old, self.new)
                waiting += [(before.children[i], after.children[j]) for i, j in pairs]
                yield from self._between_pairs(before, after, pairs)

    def _between_pairs(self, before: Unit, after: Unit, pairs: list[tuple[int, int]]) -> Iterator[Change]:
        inner = Change(before.span, after.span)
        by_member = before.kind == "file" or bool(pairs and before.has_members and after.has_members)
        if by_member and before.kind != "file":
            inner = Change(_member_lines(before, self.old), _member_lines(after, self.new))
            yield from self._lines(Span(before.span.start, inner.old.start), Span(after.span.start, inner.new.start))
            yield from self._lines(Span(inner.old.end, before.span.end), Span(inner.new.end, after.span.end))
        for old_gap, new_gap in gaps(pairs, len(before.children), len(after.children)):
            gap = Change(_room(before, old_gap, inner.old), _room(after, new_gap, inner.new))
            if by_member and (old_gap or new_gap):
                gone, come = [before.children[i] for i in old_gap], [after.children[j] for j in new_gap]
                yield from self._members(gap, gone, come)
            else:
                yield from self._lines(*gap)

    def _lines(self, old: Span, new: Span) -> Iterator[Change]:
        if old.of(self.old) != new.of(self.new):
            for (a, b), (c, d) in line_changes(old.of(self.old), new.of(self.new)):
                yield Change(Span(old.start + a, old.start + b), Span(new.start + c, new.start + d))

    def _members(self, gap: Change, gone: list[Unit], come: list[Unit]) -> Iterator[Change]:
        """One change for each member that goes or comes. Those that take the place of others make one change."""
        gap = self._without_same_lines(gap, gone, come)
        old_ends, new_ends = _ends(gone, gap.old), _ends(come, gap.new)
        old_alone, new_alone = _count_alone(gone, come)
        cuts = [(gap.old.start, gap.new.start)]
        cuts += [(end, gap.new.start) for end in old_ends[:old_alone]]
        cuts += [(cuts[-1][0], end) for end in new_ends[:new_alone]]
        if old_alone == len(gone) and new_alone == len(come):
            cuts.pop()
        for (a, c), (b, d) in zip(cuts, [*cuts[1:], (gap.old.end, gap.new.end)], strict=True):
            if self.old[a:b] != self.new[c:d]:
                yield Change(Span(a, b), Span(c, d))

    def _without_same_lines(self, gap: Change, gone: list[Unit], come: list[Unit]) -> Change:
        """Leave out the blank lines that both sides have before their members, then those after them."""
        (a, b), (c, d) = gap
        old_lead = self.old[a : gone[0].span.start if gone else b]
        new_lead = self.new[c : come[0].span.start if come else d]
        same = _same_length(split_lines(old_lead), split_lines(new_lead))
        a, c = a + same, c + same
        old_trail = self.old[gone[-1].span.end if gone else a : b]
        new_trail = self.new[come[-1].span.end if come else c : d]
        same = _same_length(split_lines(old_trail)[::-1], split_lines(new_trail)[::-1])
        return Change(Span(a, b - same), Span(c, d - same))


def _member_lines(unit: Unit, text: str) -> Span:
    """The span from a unit's first member to its last, with the blank lines around them."""
    start, end = unit.children[0].span.start, unit.children[-1].span.end
    above = takewhile(str.isspace, reversed(split_lines(text[unit.span.start : start])))
    below = takewhile(str.isspace, split_lines(text[end : unit.span.end]))
    return Span(start - sum(map(len, above)), end + sum(map(len, below)))


def _room(parent: Unit, gap: range, within: Span) -> Span:
    """The text between the children on either side of a gap."""
    start = parent.children[gap.start - 1].span.end if gap.start else within.start
    end = parent.children[gap.stop].span.start if gap.stop < len(parent.children) else within.end
    return Span(start, end)


def _ends(units: list[Unit], room: Span) -> list[int]:
    """Where each unit's share of the room ends. Blank lines go with the unit below if the room starts with them."""
    if units and units[0].span.start > room.start:
        return [*(unit.span.end for unit in units[:-1]), room.end]
    return [*(unit.span.start for unit in units[1:]), room.end]


def _count_alone(gone: list[Unit], come: list[Unit]) -> tuple[int, int]:
    """How many of the first members on each side replace nothing. An import replaces nothing but a comment."""
    if come and {unit.kind for unit in gone} == {"comment"}:
        return 0, 0
    old, new = _leading_imports(gone), _leading_imports(come)
    if old == len(gone) or new == len(come):
        return len(gone), len(come)
    return old, new


def _leading_imports(units: list[Unit]) -> int:
    return len(list(takewhile(lambda unit: unit.kind == "import", units)))


def _same_length(old: Sequence[str], new: Sequence[str]) -> int:
    same = takewhile(lambda lines: lines[0] == lines[1], zip(old, new, strict=False))
    return sum(len(line) for line, _ in same)
