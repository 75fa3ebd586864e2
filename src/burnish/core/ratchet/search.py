"""Find as many items as can be taken together, given only a way to ask what is wrong with some of them.

Nothing here knows what an item or a fault is. `faults_of` is a generator function, and whatever it yields is
passed through to the caller.
"""

from collections import Counter
from collections.abc import Callable, Collection, Generator, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Generic, TypeVar

Item = TypeVar("Item", bound=Hashable)
Fault = TypeVar("Fault", bound=Hashable)
Asked = TypeVar("Asked")
Answer = TypeVar("Answer")
FaultsOf = Callable[[Sequence[Item]], Generator[Asked, Answer, Collection[Fault] | None]]
"""Empty where the items can be taken together, and None where that can no longer be found out."""


@dataclass(frozen=True)
class Parting(Generic[Item, Fault]):
    taken: list[Item]
    left: dict[Item, Collection[Fault]]
    """Each with the faults that came when it was added. With none, it was never tried alone."""


def bisect(
    items: Sequence[Item], faults_of: FaultsOf[Item, Asked, Answer, Fault], suspects: Collection[Item] = ()
) -> Generator[Asked, Answer, Parting[Item, Fault]]:
    """Add groups of items, and halve each group that brings a fault. The suspects are added last."""
    taken: list[Item] = []
    left: dict[Item, Collection[Fault]] = {}
    groups = [[item for item in items if item in suspects], [item for item in items if item not in suspects]]
    groups = [group for group in groups if group]
    while groups:
        group = groups.pop()
        faults = yield from faults_of([*taken, *group])
        if faults is None:
            left.update(dict.fromkeys(group, ()))
        elif not faults:
            taken += group
        elif len(group) > 1:
            half = len(group) // 2
            groups += group[half:], group[:half]
        else:
            left[group[0]] = faults
            # Most often there is one culprit, and all that still waits is sound.
            rest = [item for waiting in reversed(groups) for item in waiting]
            if len(groups) > 1 and _sound((yield from faults_of([*taken, *rest]))):
                return Parting([*taken, *rest], left)
    return Parting(taken, left)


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
        faults = yield from faults_of([*taken, *group])
        if faults is None:
            break
        if not faults:
            taken += group
            left = {item: its_faults for item, its_faults in left.items() if item not in group}
            groups = _regroupings(_sharing_a_fault(left))
    return Parting(taken, left)


def _sound(faults: Collection[Fault] | None) -> bool:
    return faults is not None and not faults


def _sharing_a_fault(left: Mapping[Item, Collection[Fault]]) -> list[Item]:
    """An item whose faults no other shows is their cause. One that shares a fault may only have lacked its partner."""
    shown = Counter(fault for faults in left.values() for fault in faults)
    return [item for item, faults in left.items() if any(shown[fault] > 1 for fault in faults)]


def _regroupings(items: Sequence[Item]) -> Iterator[tuple[Item, ...]]:
    """All, then all but one, then each alone, then all but two. The groups that come back may be of any size."""
    for size in dict.fromkeys((len(items), len(items) - 1, 1, len(items) - 2)):
        if 0 < size <= len(items):
            yield from combinations(items, size)
