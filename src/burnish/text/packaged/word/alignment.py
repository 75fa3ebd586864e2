"""Find what two versions of a text have in common: lines, paragraphs that are alike, and words."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate

from rapidfuzz.distance import Indel

from burnish.text.diff import Change, runs
from burnish.text.draft import Span
from burnish.text.packaged.word.blocks import LINE_BREAK, OBJECT
from burnish.text.patterns import regex

# Chinese, Japanese and Thai put no spaces between words.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# `\w` leaves out accents, the vowel signs of Hebrew, Arabic and the Indic scripts, and the non-joiner of Persian.
_SIGNS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0900-\u0963\u0966-\u0dff\u200c"
_LETTERS = rf"(?:(?![{_UNSPACED}])[\w{_SIGNS}])+"
_EMOJI = r"[\U0001f1e6-\U0001f1ff]{2}|\S(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d[^\w\s\[<])+"
WORD = regex(rf"{LINE_BREAK}|{OBJECT}|{_LETTERS}(?:['’]{_LETTERS})*|{_EMOJI}| +|[\s\S]")
LARGEST_TABLE = 400_000_000
HEAVY = 40
"""The diff weight of an item that cannot be moved: this many plain items are given up to keep it in place."""


def differences(old: Sequence[Hashable], new: Sequence[Hashable], weights: Counter[Hashable]) -> list[Change]:
    """Diff two sequences by index, leaving the most weight unchanged. An item that is not in `weights` weighs 1."""
    numbers: dict[Hashable, int] = {}

    def spread(items: Sequence[Hashable]) -> tuple[list[int], dict[int, int]]:
        sizes = [weights[item] or 1 for item in items]
        keys = [(item, part) for item, size in zip(items, sizes, strict=True) for part in range(size)]
        starts = {start: index for index, start in enumerate(accumulate(sizes, initial=0))}
        return [numbers.setdefault(key, len(numbers)) for key in keys], starts

    (left, old_at), (right, new_at) = spread(old), spread(new)
    same = [(old_at[i], new_at[j]) for i, j in _matches(left, right) if i in old_at]
    changes, before = [], (0, 0)
    for i, j in [*same, (len(old), len(new))]:
        if (i, j) != before:
            changes.append(Change(Span(before[0], i), Span(before[1], j)))
        before = i + 1, j + 1
    return changes


def _matches(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    if len(old) * len(new) <= LARGEST_TABLE:
        for block in Indel.editops(old, new).as_matching_blocks():
            yield from ((block.a + step, block.b + step) for step in range(block.size))
        return
    i = j = 0
    for run in [*runs(old, new), Change(Span(len(old), len(old)), Span(len(new), len(new)))]:
        yield from zip(range(i, run.old.start), range(j, run.new.start), strict=True)
        i, j = run.old.end, run.new.end


def links(old: Sequence[str], new: Sequence[str]) -> dict[tuple[int, int], int]:
    """Pair old and new paragraphs that share half of the shorter one's words, in order, with the letters shared."""
    left, right = (
        [(index, word) for index, line in enumerate(side) for word in WORD.findall(line.lower()) if word.strip(" .,")]
        for side in (old, new)
    )
    old_sizes, new_sizes, shared = Counter[int](), Counter[int](), Counter[tuple[int, int]]()
    for sizes, words in (old_sizes, left), (new_sizes, right):
        for index, word in words:
            sizes[index] += len(word)
    for i, j in _matches([word for _, word in left], [word for _, word in right]):
        shared[left[i][0], right[j][0]] += len(left[i][1])
    return {(i, j): size for (i, j), size in shared.items() if 2 * size >= min(old_sizes[i], new_sizes[j])}
