"""Find as many items as can be taken together, given only a way to ask what is wrong with some of them.

Nothing here knows what an item or a fault is. `faults_of` is a generator function, and whatever it yields is
passed through to the caller.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Generator, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)
Fault = TypeVar("Fault", bound=Hashable)
Asked = TypeVar("Asked")
Answer = TypeVar("Answer")
FaultsOf = Callable[[Sequence[Item], Iterator[Sequence[Item]]], Generator[Asked, Answer, Collection[Fault] | None]]
"""Gives the faults of some items together: empty if they have none, None if that can no longer be found out.

It is also given what may be asked next, the soonest first, so that it can work ahead.
"""


@dataclass(frozen=True)
class Parting(Generic[Item, Fault]):
    taken: list[Item]
    left: dict[Item, Collection[Fault]]
    """Each item that was left out, with the faults that adding it brought. Empty if it was never tried alone."""


@dataclass(frozen=True)
class _Step(Generic[Item]):
    """A state of the bisection."""

    taken: tuple[Item, ...]
    groups: tuple[tuple[Item, ...], ...]
    """Still to be tried, the next first."""
    all_at_once: bool = False
    """A culprit was just found. Most often it is the only one, so all that waits is tried together."""

    @property
    def adding(self) -> tuple[Item, ...]:
        return tuple(chain(*self.groups)) if self.all_at_once else self.groups[0]

    @property
    def asked(self) -> tuple[Item, ...]:
        return self.taken + self.adding

    def after(self, *, sound: bool) -> "_Step[Item]":
        group, rest = self.groups[0], self.groups[1:]
        if sound:
            return _Step(self.asked, () if self.all_at_once else rest)
        if self.all_at_once:
            return _Step(self.taken, self.groups)
        if len(group) > 1:
            half = len(group) // 2
            return _Step(self.taken, (group[:half], group[half:], *rest))
        return _Step(self.taken, rest, all_at_once=len(rest) > 1)


def bisect(
    items: Sequence[Item], faults_of: FaultsOf[Item, Asked, Answer, Fault], suspects: Collection[Item] = ()
) -> Generator[Asked, Answer, Parting[Item, Fault]]:
    """Add groups of items, and halve each group that brings a fault. The suspects are added last."""
    groups = tuple(item for item in items if item not in suspects), tuple(item for item in items if item in suspects)
    step = _Step((), tuple(filter(None, groups)))
    left: dict[Item, Collection[Fault]] = {}
    faulty: set[frozenset[Item]] = set()
    while step.groups:
        faults = yield from faults_of(step.asked, _ahead(step, faulty))
        if faults is None:
            left.update(dict.fromkeys(chain(*step.groups), ()))
            break
        if faults:
            faulty.add(frozenset(step.asked))
        if faults and len(step.adding) == 1:
            left[step.adding[0]] = faults
        step = step.after(sound=not faults)
    return Parting(list(step.taken), left)


def _ahead(step: _Step[Item], faulty: Collection[frozenset[Item]]) -> Iterator[Sequence[Item]]:
    """Yield the sets of items that may be tried after this step, soonest first, for either outcome of each step."""
    waiting = deque([step])
    while waiting:
        before = waiting.popleft()
        for following in (before.after(sound=False), before.after(sound=True)):
            while following.groups and frozenset(following.asked) in faulty:
                following = following.after(sound=False)
            if following.groups:
                yield following.asked
                waiting.append(following)


def largest(
    items: Sequence[Item], faults_of: FaultsOf[Item, Asked, Answer, Fault], suspects: Collection[Item] = ()
) -> Generator[Asked, Answer, Parting[Item, Fault]]:
    """Bisect, and then put back the items that are sound together though each is faulty alone."""
    parting = yield from bisect(items, faults_of, suspects)
    taken, left = list(parting.taken), dict(parting.left)
    tried: set[frozenset[Item]] = set()
    groups = _regroupings(_sharing_a_fault(left))
    while group := next(groups, None):
        if frozenset((*taken, *group)) in tried:
            continue
        tried.add(frozenset((*taken, *group)))
        faults = yield from faults_of([*taken, *group], iter(()))
        if faults is None:
            break
        if not faults:
            taken += group
            left = {item: its_faults for item, its_faults in left.items() if item not in group}
            groups = _regroupings(_sharing_a_fault(left))
    return Parting(taken, left)


def _sharing_a_fault(left: Mapping[Item, Collection[Fault]]) -> list[Item]:
    """List the items that share a fault with another, and so may only lack a partner. An unshared fault is its own."""
    shown = Counter(fault for faults in left.values() for fault in faults)
    return [item for item, faults in left.items() if any(shown[fault] > 1 for fault in faults)]


def _regroupings(items: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    """Yield groups to retry: all items, all but one, each alone, all but two. A sound group may be of any size."""
    for size in dict.fromkeys((len(items), len(items) - 1, 1, len(items) - 2)):
        if 0 < size <= len(items):
            yield from combinations(items, size)
