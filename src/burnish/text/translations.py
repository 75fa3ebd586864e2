"""Pair the parts of a translation with those of its original, by what they share in any two languages."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath

from burnish.text.draft import Draft, File, Span
from burnish.text.excerpts import Excerpt
from burnish.text.overview import chapters
from burnish.text.prose.facts import facts

STRETCH = 12_000
"""About how many characters of a translation are judged at once."""


def paired(draft: Draft, sources: Mapping[str, File]) -> Iterator[tuple[Excerpt, tuple[Excerpt, ...]]]:
    """Yield each stretch of the draft with its original. A part that was left out goes with the one before it."""
    for path, file in draft.files.items():
        originals = _originals_of(path, sources)
        theirs = [Excerpt(name, each, span) for name, each in originals.items() for span in chapters(name, each)]
        ours = [Excerpt(path, file, span) for span in chapters(path, file)] or [Excerpt(path, file, file.body)]
        start, their_start = 0, 0
        for at, their_at in [*_matches(ours, theirs), (len(ours), len(theirs))]:
            span = Span(ours[start].span.start, ours[max(start, at - 1)].span.end)
            if at == len(ours) or (at > start and their_at > their_start and span.end - span.start >= STRETCH):
                yield Excerpt(path, file, span), tuple(theirs[their_start:their_at])
                start, their_start = at, their_at


def _originals_of(path: str, sources: Mapping[str, File]) -> Mapping[str, File]:
    """The sources whose names are most like the file's: all of them where none is alike."""

    def likeness(name: str) -> tuple[bool, int]:
        own, other = PurePosixPath(path), PurePosixPath(name)
        return own.name.partition(".")[0] == other.name.partition(".")[0], own.parent.name == other.parent.name

    best = max(map(likeness, sources), default=(False, 0))
    return {name: file for name, file in sources.items() if not best[0] or likeness(name) == best}


def _matches(ours: Sequence[Excerpt], theirs: Sequence[Excerpt]) -> list[tuple[int, int]]:
    """Pair parts in order, so that the pairs are as alike as can be."""
    scale = sum(each.size for each in ours) / max(1, sum(each.size for each in theirs))
    left, right = ([_marks(each.text) for each in side] for side in (ours, theirs))
    totals = [[0.0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for i, j in ((i, j) for i in range(len(ours)) for j in range(len(theirs))):
        small, large = sorted((ours[i].size, theirs[j].size * scale))
        likeness = small / max(1, large) + 2 * (left[i] & right[j]).total() / (left[i] | right[j]).total()
        totals[i + 1][j + 1] = max(totals[i][j] + likeness, totals[i][j + 1], totals[i + 1][j])
    pairs, i, j = [], len(ours), len(theirs)
    while i and j:
        if totals[i][j] == totals[i - 1][j]:
            i -= 1
        elif totals[i][j] == totals[i][j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def _marks(text: str) -> Counter[str]:
    """What a translation keeps: figures, code, links, the level of its heading, and its paragraphs."""
    return Counter([*facts(text), re.sub(r"(?s)\w.*", "", text[:20]), *re.findall(r"\n\n", text)])
