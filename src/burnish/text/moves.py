"""Find the stretches of a text that were moved, as opposed to cut in one place and written in another."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from burnish.text.diff import Carrier, Change, in_characters
from burnish.text.draft import Span
from burnish.text.prose.sentences import split_sentences

SHORTEST_MOVE = 30
"""In bytes of UTF-8. A shorter stretch may be in two places by chance."""
SAME_UNIT = 75


def likeness(old: str, new: str) -> float:
    """Rate how alike two texts are, from 0 to 100. Of long texts, only the starts are compared."""
    from rapidfuzz.fuzz import ratio

    return ratio(old[:1000], new[:1000])


def moves(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    """List the moved stretches of sentences or lines, by index. A stretch may have been edited on its way.

    Items that stand once in each version are landmarks. The most that keep their order stayed, and the rest moved.
    """
    landmarks = _landmarks(old, new)
    stayed = _longest_rising([there for _, there in landmarks])
    rank = {there: number for number, there in enumerate(sorted(there for _, there in landmarks))}
    taken_old = {here for here, _ in landmarks}
    taken_new = set(rank)
    found = []
    # Landmarks that follow each other in both versions have shifted by the same number of ranks.
    for _, numbered in groupby(enumerate(landmarks), key=lambda each: rank[each[1][1]] - each[0]):
        group = [landmark for _, landmark in numbered]
        (first_old, first_new), (last_old, last_new) = group[0], group[-1]
        if first_new in stayed:
            continue
        core = Change(Span(first_old, last_old + 1), Span(first_new, last_new + 1))
        move = _widened(core, old, new, taken_old, taken_new)
        text = "".join(item.strip() for item in old[slice(*move.old)])
        if len(text.encode("utf-8", "replace")) >= SHORTEST_MOVE:
            taken_old.update(range(*move.old))
            taken_new.update(range(*move.new))
            found.append(move)
    return found


class MoveCarrier:
    """Says where a span of the old text went in the new one, also if it is in a stretch that moved."""

    def __init__(self, old: str, new: str) -> None:
        left, right = split_sentences(old), split_sentences(new)
        by_index = moves([each.strip() for each in left], [each.strip() for each in right])
        moved = in_characters(by_index, left, right)
        self._moves = [(move, Carrier(move.old.of(old), move.new.of(new))) for move in moved]
        self._gone, self._come = sorted(move.old for move in moved), sorted(move.new for move in moved)
        self._rest = Carrier(_without(old, self._gone), _without(new, self._come))

    def __call__(self, span: Span) -> Span:
        for (was, now), carrier in self._moves:
            if was.start <= span.start < was.end and span.end <= was.end:
                start, end = carrier(Span(span.start - was.start, span.end - was.start))
                return Span(now.start + start, now.start + end)
        start, end = self._rest(Span(self._in_rest(span.start), self._in_rest(span.end)))
        for come in self._come:
            length = come.end - come.start
            start += length if come.start <= start else 0
            end += length if come.start < end else 0
        return Span(start, max(start, end))

    def _in_rest(self, offset: int) -> int:
        return offset - sum(min(offset, gone.end) - gone.start for gone in self._gone if gone.start < offset)


def _without(text: str, spans: Sequence[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    in_old, in_new = Counter(old), Counter(new)
    index = {item: number for number, item in enumerate(new)}
    return [(here, index[item]) for here, item in enumerate(old) if in_old[item] == in_new[item] == 1 and item.strip()]


def _longest_rising(numbers: Sequence[int]) -> set[int]:
    """Choose as many of these distinct numbers as stand in rising order."""
    ends: list[int] = []
    earlier: dict[int, int | None] = {}
    for number in numbers:
        length = bisect_left(ends, number)
        earlier[number] = ends[length - 1] if length else None
        ends[length : length + 1] = [number]
    chosen = set()
    last = ends[-1] if ends else None
    while last is not None:
        chosen.add(last)
        last = earlier[last]
    return chosen


def _widened(move: Change, old: Sequence[str], new: Sequence[str], taken_old: set[int], taken_new: set[int]) -> Change:
    """Take in the neighbours that came along, such as a heading with a new number."""

    def came_along(here: int, there: int) -> bool:
        if not (0 <= here < len(old) and 0 <= there < len(new)) or here in taken_old or there in taken_new:
            return False
        return likeness(old[here], new[there]) >= SAME_UNIT

    (a, b), (c, d) = move
    while came_along(b, d):
        b, d = b + 1, d + 1
    while came_along(a - 1, c - 1):
        a, c = a - 1, c - 1
    return Change(Span(a, b), Span(c, d))
