"""Say which unit of the old version became which unit of the new one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from burnish.text.code.units import Unit
from burnish.text.diff import runs

ALIKE = 60
LOOK_AHEAD = 8
COMPARED = 1000
MOST_CELLS = 100_000_000

Pairs = list[tuple[int, int]]


class _Item(NamedTuple):
    unit: Unit
    text: str


def pair_children(before: Unit, after: Unit, old: str, new: str) -> Pairs:
    """The indexes of the children that match, in order.

    Match first by a name that only one child has, then by any name, by likeness, and last by place.
    """
    left = [_Item(child, child.span.of(old).rstrip()) for child in before.children]
    right = [_Item(child, child.span.of(new).rstrip()) for child in after.children]
    names = Counter(item.unit.name for item in left) | Counter(item.unit.name for item in right)

    def by_sole_name(item: _Item) -> Hashable:
        return (item.unit.name,) if item.unit.name and names[item.unit.name] == 1 else item.text

    def by_name(item: _Item) -> Hashable:
        return (item.unit.name,) if item.unit.name else item.text

    pairs: Pairs = []
    for match in partial(_equal, by_sole_name), partial(_equal, by_name), _alike, _in_place:
        for old_gap, new_gap in list(gaps(pairs, len(left), len(right))):
            if old_gap and new_gap:
                found = match([left[i] for i in old_gap], [right[j] for j in new_gap])
                pairs += [(old_gap[i], new_gap[j]) for i, j in found]
        pairs.sort()
    return pairs


def gaps(pairs: Pairs, old_count: int, new_count: int) -> Iterator[tuple[range, range]]:
    """The unpaired indexes before each pair, and after the last."""
    for (a, c), (b, d) in zip([(-1, -1), *pairs], [*pairs, (old_count, new_count)], strict=True):
        yield range(a + 1, b), range(c + 1, d)


def _equal(key: Callable[[_Item], Hashable], left: Sequence[_Item], right: Sequence[_Item]) -> Pairs:
    from rapidfuzz.distance import LCSseq

    numbers: dict[Hashable, int] = {}
    old, new = ([numbers.setdefault(key(item), len(numbers)) for item in side] for side in (left, right))
    if len(old) * len(new) <= MOST_CELLS:
        blocks = LCSseq.editops(old, new).as_matching_blocks()
        return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]
    changes = runs(old, new)
    gone = {index for change in changes for index in range(*change.old)}
    come = {index for change in changes for index in range(*change.new)}
    return list(zip(sorted(set(range(len(old))) - gone), sorted(set(range(len(new))) - come), strict=True))


def _alike(left: Sequence[_Item], right: Sequence[_Item]) -> Pairs:
    """Pair each old unit with the most alike of the next few new ones, unless a later old unit fits that better."""
    pairs = []
    start = 0
    for index, item in enumerate(left):
        scores = [_likeness(item, other) for other in right[start : start + LOOK_AHEAD]]
        best = max(scores, default=0)
        if best < ALIKE:
            continue
        chosen = start + scores.index(best)
        if all(_likeness(rival, right[chosen]) <= best for rival in left[index + 1 : index + LOOK_AHEAD]):
            pairs.append((index, chosen))
            start = chosen + 1
    return pairs


def _in_place(left: Sequence[_Item], right: Sequence[_Item]) -> Pairs:
    """Where as many came as went, pair each with the one of its kind that took its place."""
    if len(left) != len(right):
        return []
    return [(i, i) for i in range(len(left)) if left[i].unit.kind == right[i].unit.kind != "import"]


def _likeness(one: _Item, other: _Item) -> float:
    from rapidfuzz.fuzz import ratio

    if one.unit.kind != other.unit.kind:
        return 0
    if one.unit.kind == "import":
        shared = set((one.unit.name or "").split()) & set((other.unit.name or "").split())
        is_aliased = one.text.partition(" as ")[0] == other.text.partition(" as ")[0]
        return ALIKE * (len(shared) + is_aliased)
    return ratio(one.text[:COMPARED], other.text[:COMPARED])
