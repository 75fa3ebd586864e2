"""Diff two texts into exact offsets, and map a span of the old text to its place in the new one."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from burnish.text.draft import Span, split_lines
from burnish.text.patterns import regex

TOKEN = regex(r"\w+|[^\w\s]")
_SPACED_TOKEN = regex(r"\w+\s*|\W\s*")
SAME_SENTENCE = 55
MARGIN = 50_000
"""How much of the same text is read on either side of the differences."""
LIKE_LINES = 70


class Change(NamedTuple):
    old: Span
    new: Span


def runs(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Change]:
    """Each unbroken run of differing items, by index."""
    from rapidfuzz.distance import Levenshtein

    numbers: dict[Hashable, int] = {}
    left, right = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    changes: list[Change] = []
    # The hint keeps the search near the diagonal: time follows the size of the change, not of the text.
    for step in Levenshtein.opcodes(left, right, score_hint=32):
        if step.tag == "equal":
            continue
        starts = step.src_start, step.dest_start
        if changes and (changes[-1].old.end, changes[-1].new.end) == starts:
            last = changes.pop()
            starts = last.old.start, last.new.start
        changes.append(Change(Span(starts[0], step.src_end), Span(starts[1], step.dest_end)))
    return changes


def sentence_runs(old: list[str], new: list[str]) -> list[Change]:
    """Say which sentences became which, by index."""
    return [part for run in runs(old, new) for part in part_by_sentence(run, old, new)]


def part_by_sentence(run: Change, old: list[str], new: list[str]) -> list[Change]:
    """Split a run into a change for each reworded sentence. A split sentence, or two merged ones, stay one change."""
    from rapidfuzz.fuzz import ratio

    def alone(i: int, j: int, step: int) -> bool:
        def with_neighbour(side: list[str], at: int) -> str:
            return "".join(side[min(at, at + step) : max(at, at + step) + 1])

        rivals = ratio(old[i], with_neighbour(new, j)), ratio(with_neighbour(old, i), new[j])
        return ratio(old[i], new[j]) > max(SAME_SENTENCE, *rivals)

    (a, b), (c, d) = run
    parts = []
    while b - a > 1 and d - c > 1 and alone(a, c, 1):
        parts.append(Change(Span(a, a + 1), Span(c, c + 1)))
        a, c = a + 1, c + 1
    while b - a > 1 and d - c > 1 and alone(b - 1, d - 1, -1):
        parts.append(Change(Span(b - 1, b), Span(d - 1, d)))
        b, d = b - 1, d - 1
    return sorted([*parts, Change(Span(a, b), Span(c, d))])


def in_characters(changes: Sequence[Change], old: Sequence[str], new: Sequence[str]) -> list[Change]:
    """Turn indexes into pieces into offsets into the joined pieces."""
    left, right = ([0, *accumulate(map(len, side))] for side in (old, new))
    return [Change(Span(left[a], left[b]), Span(right[c], right[d])) for (a, b), (c, d) in changes]


def around_differences(old: str, new: str, within: Change | None = None) -> Change:
    """The part of both texts from a margin before their first difference to a margin after their last."""
    from rapidfuzz.distance import Postfix, Prefix

    (a, b), (c, d) = within = within or Change(Span(0, len(old)), Span(0, len(new)))
    shorter = min(b - a, d - c)
    if shorter <= MARGIN:
        return within
    old, new = old[a:b], new[c:d]
    same_start = Prefix.similarity(old, new)
    same_end = min(Postfix.similarity(old, new), shorter - same_start)
    head, tail = max(0, same_start - MARGIN), max(0, same_end - MARGIN)
    return Change(Span(a + head, b - tail), Span(c + head, d - tail))


def piece_changes(
    old: str,
    new: str,
    split: Callable[[str], list[str]],
    differ: Callable[[list[str], list[str]], list[Change]] = runs,
) -> list[Change]:
    """The changed pieces, as offsets. Of a long text, only the part around the differences is split."""
    was, now = around_differences(old, new)
    left, right = split(was.of(old)), split(now.of(new))
    changes = shifted(in_characters(differ(left, right), left, right), was.start, now.start)
    # Near a cut, the pieces may not be those of the whole text.
    cut_before = changes and was.start > 0 and changes[0].old.start < was.start + MARGIN // 2
    cut_after = changes and was.end < len(old) and changes[-1].old.end > was.end - MARGIN // 2
    if cut_before or cut_after:
        left, right = split(old), split(new)
        return in_characters(differ(left, right), left, right)
    return changes


def shifted(changes: Sequence[Change], old_by: int, new_by: int) -> list[Change]:
    return [Change(Span(a + old_by, b + old_by), Span(c + new_by, d + new_by)) for (a, b), (c, d) in changes]


def line_changes(old: str, new: str) -> list[Change]:
    return piece_changes(old, new, split_lines)


def word_changes(old: str, new: str, within: Change) -> Iterator[Change]:
    """Runs of changed words and marks. The spaces between them do not break a run."""
    within = around_differences(old, new, within)
    left, right = list(TOKEN.finditer(old, *within.old)), list(TOKEN.finditer(new, *within.new))

    def offsets(tokens: list[re.Match[str]], run: Span, limit: int) -> Span:
        start = tokens[run.start].start() if run.start < len(tokens) else limit
        return Span(start, tokens[run.end - 1].end() if run.end > run.start else start)

    for run in runs([token[0] for token in left], [token[0] for token in right]):
        yield Change(offsets(left, run.old, within.old.end), offsets(right, run.new, within.new.end))


class Carrier:
    """Says where a span of the old text went in the new one."""

    def __init__(self, old: str, new: str) -> None:
        self._changes: list[Change] = []
        for block in line_changes(old, new):
            changes = piece_changes(block.old.of(old), block.new.of(new), _SPACED_TOKEN.findall)
            self._changes += shifted(changes, block.old.start, block.new.start)
        self._starts = [change.old.start for change in self._changes]

    def __call__(self, span: Span) -> Span:
        start = self._move(span.start, bisect_right(self._starts, span.start), to_end=False)
        return Span(start, max(start, self._move(span.end, bisect_left(self._starts, span.end), to_end=True)))

    def _move(self, offset: int, after: int, *, to_end: bool) -> int:
        if not after:
            return offset
        old, new = self._changes[after - 1]
        if offset < old.end:
            return new.end if to_end else new.start
        return offset - old.end + new.end


@lru_cache(maxsize=4)  # one round compares the same few drafts again and again
def carrier_between(old: str, new: str) -> Carrier:
    return Carrier(old, new)


def found_again(old: str, new: str, span: Span) -> Span:
    """Carry one span, also where all the lines around it changed a little, as when clauses are renumbered."""
    from rapidfuzz import fuzz, process

    carried, quote = carrier_between(old, new)(span), span.of(old)
    if carried.of(new) == quote != "" or "\n" in quote.strip("\n"):
        return carried
    start = old.rfind("\n", 0, span.start) + 1
    line, lines = old[start:].partition("\n")[0], new.split("\n")
    there = lines[new.count("\n", 0, carried.start)]
    likest = process.extractOne(line, lines, scorer=fuzz.ratio, score_cutoff=LIKE_LINES)
    if not likest or likest[1] <= fuzz.ratio(line, there):
        return carried
    within = carrier_between(line, likest[0])(Span(span.start - start, min(span.end - start, len(line))))
    offset = sum(len(each) + 1 for each in lines[: likest[2]])
    return Span(offset + within.start, offset + within.end)
