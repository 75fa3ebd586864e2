"""Decide which passages share a request. Those with findings of one cause do, so that it is mended in one way."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from burnish.core.findings.defect import Defect, point_of
from burnish.core.history import Request
from burnish.revisers.passages.choosing import Passage

USUAL_PASSAGES, USUAL_CHARACTERS = 8, 4_000
MOST_PASSAGES, MOST_CHARACTERS = 32, 12_000
"""How far a request may grow to hold the whole of a cause."""
Group = Sequence[Passage]
"""The passages that share one request."""


def groups_of(passages: Sequence[Passage], request: Request) -> Iterator[Group]:
    """Fill requests in order of place, a cause at a time. One that failed before goes alone, unless for a point."""
    fresh = []
    for passage in passages:
        if any(request.tries.get(defect.key) and not point_of(defect) for defect in passage.defects):
            yield [passage]
        else:
            fresh.append(passage)
    group: list[Passage] = []
    for related in _by_cause(fresh):
        if group and not _has_room(group, related):
            yield group
            group = []
        group += related
    if group:
        yield group


def _has_room(group: Group, related: Group) -> bool:
    """A request that is not yet full takes a whole cause, so that keeping causes together costs no more requests."""
    is_full = len(group) >= USUAL_PASSAGES or _size([*group, related[0]]) > USUAL_CHARACTERS
    return not is_full and _fits([*group, *related])


def _by_cause(passages: Sequence[Passage]) -> list[Group]:
    """Join the passages whose findings share a sign of a cause, as far as one request can hold them.

    Findings that mention all the same things are joined first, and then those that share a name, the rarest first.
    """
    sharing: dict[tuple[bool, Hashable], dict[int, None]] = defaultdict(dict)
    for number, passage in enumerate(passages):
        for defect in passage.defects:
            for sign in _signs(defect):
                sharing[sign][number] = None
    joined = [[number] for number in range(len(passages))]
    for sign in sorted(sharing, key=lambda sign: (sign[0], len(sharing[sign]))):
        filling: list[int] = []
        for number in sharing[sign]:
            if number in filling:
                continue
            both = sorted([*filling, *joined[number]])
            filling = both if _fits([passages[each] for each in both]) else joined[number]
            for each in filling:
                joined[each] = filling
    return [[passages[each] for each in numbers] for first, numbers in enumerate(joined) if numbers[0] == first]


def _signs(defect: Defect) -> Iterator[tuple[bool, Hashable]]:
    """Yield what findings of the same cause would share, each with whether it is only a part of what this mentions.

    A finding that says how it is to be fixed yields nothing, since it cannot be mended in two ways.
    """
    finding = defect.finding
    if point_of(defect):  # one review's points bear on each other
        yield False, finding.check
    if not defect.mentions or defect.choices or finding.intent in ("remove", "layout"):
        return
    yield False, (finding.check, finding.rule, defect.mentions)
    for name in sorted(defect.mentions):
        yield True, (finding.check, finding.rule, name)


def _fits(group: Group) -> bool:
    return len(group) <= MOST_PASSAGES and _size(group) <= MOST_CHARACTERS


def _size(group: Group) -> int:
    return sum(len(passage.text) for passage in group)
