"""An edit is the hunks that stand or fall together. Ties between hunks say which those are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from burnish.core.edits.hunks import Hunk


class Tie(NamedTuple):
    """Why `hunk` cannot be kept without `other`.

    - together: nor can `other` be kept without `hunk`.
    - uses: `hunk` uses a name that `other` adds.
    - outlives: `hunk` removes a name that `other` stops using.
    - calls: `hunk` adds a call of a function whose signature `other` changes.
    - mentions: one of them adds or removes a name that the other has in a comment or a doctest.
    """

    hunk: Hunk
    other: Hunk
    kind: Literal["together", "uses", "outlives", "calls", "mentions"] = "together"


@dataclass(frozen=True, eq=False)
class Edit:
    """Hunks that are kept or dropped together."""

    hunks: tuple[Hunk, ...]
    """In the order of the draft."""
    needs: tuple["Edit", ...] = ()
    """The edits that must be kept if this one is."""
    supports: bool = False
    """The edit adds a name that other edits use, and is dropped when the last of them is."""
    tidying: frozenset[Hunk] = frozenset()
    """Those of its hunks that remove a name which other hunks stop using."""


def edits_of(hunks: Sequence[Hunk], ties: Iterable[Tie]) -> list[Edit]:
    """Group the hunks that need each other, however indirectly. The edits come in the order of their first hunks."""
    needs: dict[Hunk, list[Hunk]] = defaultdict(list)
    users: dict[Hunk, list[Hunk]] = defaultdict(list)
    tidying = set()
    for hunk, other, kind in ties:
        needs[hunk].append(other)
        if kind == "together":
            needs[other].append(hunk)
        elif kind == "uses":
            users[other].append(hunk)
        elif kind == "outlives":
            tidying.add(hunk)

    position = {hunk: index for index, hunk in enumerate(hunks)}
    edit_of: dict[Hunk, Edit] = {}
    for group in _cycles(hunks, needs):
        needed = [edit_of[other] for hunk in group for other in needs[hunk] if other not in group]
        edit = Edit(
            hunks=tuple(sorted(group, key=position.__getitem__)),
            needs=tuple(sorted(set(needed), key=lambda each: position[each.hunks[0]])),
            supports=any(user not in group for hunk in group for user in users[hunk]),
            tidying=frozenset(group & tidying),
        )
        edit_of.update(dict.fromkeys(group, edit))
    return list(dict.fromkeys(edit_of[hunk] for hunk in hunks))


def with_needs(edits: Iterable[Edit]) -> frozenset[Edit]:
    """The edits, and all that they need."""
    found = set(edits)
    waiting = list(found)
    while waiting:
        unseen = set(waiting.pop().needs) - found
        found |= unseen
        waiting += unseen
    return frozenset(found)


def without(edits: Iterable[Edit], dropped: Iterable[Edit]) -> frozenset[Edit]:
    """The edits, less the dropped ones and all that need a dropped one."""
    left = set(edits)
    needed_by = defaultdict(list)
    for edit in left:
        for need in edit.needs:
            needed_by[need].append(edit)
    waiting = list(dropped)
    while waiting:
        edit = waiting.pop()
        left.discard(edit)
        waiting += needed_by.pop(edit, ())
    return frozenset(left)


def without_orphans(edits: Iterable[Edit]) -> frozenset[Edit]:
    """The edits, less those that add a name for edits that are not among them."""
    return with_needs(edit for edit in edits if not edit.supports)


def _cycles(hunks: Sequence[Hunk], needs: Mapping[Hunk, Sequence[Hunk]]) -> Iterator[set[Hunk]]:
    """The strongly connected groups, each after those that it needs (Kosaraju's method)."""
    needed_by = defaultdict(list)
    for hunk in hunks:
        for other in needs[hunk]:
            needed_by[other].append(hunk)
    seen: set[Hunk] = set()
    finished = [each for hunk in hunks for each in _walk(hunk, needed_by, seen)]
    seen = set()
    for hunk in reversed(finished):
        if group := set(_walk(hunk, needs, seen)):
            yield group


def _walk(start: Hunk, links: Mapping[Hunk, Sequence[Hunk]], seen: set[Hunk]) -> Iterator[Hunk]:
    """The unseen hunks that `start` leads to, each after those that it leads to."""
    if start in seen:
        return
    seen.add(start)
    path = [(start, iter(links[start]))]
    while path:
        following = next((each for each in path[-1][1] if each not in seen), None)
        if following is None:
            yield path.pop()[0]
        else:
            seen.add(following)
            path.append((following, iter(links[following])))
