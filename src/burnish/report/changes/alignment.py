"""Match two versions of a file sentence by sentence, or line by line where it is code.

Moved stretches are taken out first, and each is matched with itself. What is left is cut as the ratchet cuts a
candidate, so that a change in a report is as large as the edit that made it.

The stored edits alone would not do. They do not say what was moved, and the earliest runs recorded no places.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from burnish.report.changes.layout import Reading, Unit
from burnish.text.diff import Change, around_differences, part_by_sentence, runs
from burnish.text.draft import Span
from burnish.text.moves import moves

Units = Sequence[Unit]


@dataclass(frozen=True)
class Pair:
    """A stretch of the old version, and what stands for it in the new one. Either may be empty."""

    old: Span
    new: Span
    differs: bool
    """Its words differ, or for code its characters."""
    is_code: bool


@dataclass(frozen=True)
class Move:
    """A stretch that stands elsewhere in the new version."""

    old: Span
    new: Span
    pairs: Sequence[Pair]


@dataclass(frozen=True)
class Alignment:
    """What corresponds to what in two versions of a file."""

    old: Reading
    new: Reading
    pairs: Sequence[Pair]
    """What stayed in its place, in order. Text far from any change is left out."""
    moves: Sequence[Move]


def align(old: Reading, new: Reading) -> Alignment:
    """Match the sentences or lines of two versions of a file."""
    part = around_differences(old.text, new.text)
    left, right = old.units(part.old), new.units(part.new)
    moved, gone, come = [], set[Unit](), set[Unit]()
    for move in moves(_keys(left), _keys(right)):
        was, now = left[slice(*move.old)], right[slice(*move.new)]
        here, there = _span(was, 0), _span(now, 0)
        moved.append(Move(here, there, list(_pairs(was, now, Change(here, there), old, new))))
        gone.update(was)
        come.update(now)
    left, right = [unit for unit in left if unit not in gone], [unit for unit in right if unit not in come]
    return Alignment(old, new, list(_pairs(left, right, part, old, new)), moved)


def _pairs(left: Units, right: Units, within: Change, old: Reading, new: Reading) -> Iterator[Pair]:
    here, there = within.old.start, within.new.start
    for some, others in _matched(left, right, old, new):
        for was, now in zip_longest(_unbroken(some), _unbroken(others), fillvalue=list[Unit]()):
            is_code = any(unit.is_code for unit in (*was, *now))
            pair = Pair(_span(was, here), _span(now, there), _joined(was) != _joined(now), is_code)
            here, there = pair.old.end, pair.new.end
            yield pair


def _matched(left: Units, right: Units, old: Reading, new: Reading) -> Iterator[tuple[Units, Units]]:
    i = j = 0
    keys = _keys(left), _keys(right)
    the_end = Change(Span(len(left), len(left)), Span(len(right), len(right)))
    for run in [*runs(*keys), the_end]:
        (a, b), (c, d) = run
        for was, now in zip(left[i:a], right[j:c], strict=True):
            yield [was], [now]
        if all(unit.is_code for unit in (*left[a:b], *right[c:d])):
            yield left[a:b], right[c:d]
        else:
            for part in part_by_sentence(run, *keys):
                yield from _by_position(left[slice(*part.old)], right[slice(*part.new)], old, new)
        i, j = b, d


def _by_position(left: Units, right: Units, old: Reading, new: Reading) -> Iterator[tuple[Units, Units]]:
    """Pair the sentences of one edit: one with one, or paragraph with paragraph, where their numbers agree."""
    was, now = _paragraphs(left, old), _paragraphs(right, new)
    if len(was) != len(now):
        yield left, right
        return
    for some, others in zip(was, now, strict=True):
        if len(some) == len(others):
            yield from (([one], [other]) for one, other in zip(some, others, strict=True))
        else:
            yield some, others


def _paragraphs(units: Units, reading: Reading) -> list[list[Unit]]:
    groups: list[list[Unit]] = []
    for unit in units:
        if not groups or reading.opens_line(unit.span.start):
            groups.append([])
        groups[-1].append(unit)
    return groups


def _unbroken(units: Units) -> list[list[Unit]]:
    """Part the units wherever a moved stretch was taken from between them."""
    groups: list[list[Unit]] = []
    for unit in units:
        if not groups or groups[-1][-1].span.end != unit.span.start:
            groups.append([])
        groups[-1].append(unit)
    return groups


def _span(units: Units, if_empty: int) -> Span:
    return Span(units[0].span.start, units[-1].span.end) if units else Span(if_empty, if_empty)


def _keys(units: Units) -> list[str]:
    return [unit.key for unit in units]


def _joined(units: Units) -> str:
    return " ".join(_keys(units))
