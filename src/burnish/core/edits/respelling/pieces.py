"""Collect the word-sized hunks that are taken from a candidate for respellings, and the ties between them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from burnish.core.edits.edit import Edit, Tie, edits_of
from burnish.core.edits.hunks import Hunk, apply, landings
from burnish.core.edits.respelling.rewrite import Rewrite, Swap
from burnish.text.diff import Change
from burnish.text.draft import Draft, Span
from burnish.text.prose.sentences import article_before


class Pieces:
    def __init__(self, draft: Draft, hunks: Sequence[Hunk]) -> None:
        self.draft = draft
        self.candidate = apply(draft, hunks)
        self.rewrites: dict[str, list[Rewrite]] = defaultdict(list)
        for hunk, landing in landings(hunks):
            if hunk.path in draft.files and not hunk.removes:
                texts = draft.text(hunk.path), self.candidate.text(hunk.path)
                self.rewrites[hunk.path].append(Rewrite(*texts, Change(hunk.span, landing)))
        self.words: dict[Hunk, Span] = {}
        """The pieces that are words, each with its place in the candidate."""
        self._owners: dict[tuple[str, int], Hunk] = {}
        self._ties: list[Tie] = []

    def rewrite_at(self, path: str, span: Span) -> Rewrite | None:
        """The candidate's hunk that holds all of the span."""
        rewrites = self.rewrites.get(path, [])
        index = bisect_right(rewrites, span.start, key=lambda rewrite: rewrite.within.old.start)
        if index and span.end <= rewrites[index - 1].within.old.end:
            return rewrites[index - 1]
        return None

    def within(self, path: str, span: Span) -> list[Hunk]:
        """The pieces that reach into the span, in order."""
        owners = (self._owners.get((path, offset)) for offset in range(*span))
        return list(dict.fromkeys(filter(None, owners)))

    def take(self, path: str, span: Span, text: str) -> Hunk:
        """Add a piece, whose span is not empty. If that place is taken, return the piece that has it."""
        if taken := self.within(path, span):
            return taken[0]
        hunk = Hunk(path, span, text)
        self._owners.update({(path, offset): hunk for offset in range(*span)})
        return hunk

    def take_word(self, path: str, swap: Swap) -> Hunk:
        """Add a word, and its article if the candidate changed that."""
        hunk = self.take(path, swap.old, swap.text)
        if hunk in self.words:
            return hunk
        self.words[hunk] = swap.new
        old, new = self.draft.text(path), self.candidate.text(path)
        was, now = article_before(old, swap.old.start), article_before(new, swap.new.start)
        if was and now and was.of(old).lower() != now.of(new).lower():
            article = self.take(path, was, old[was.start] + now.of(new)[1:])
            self.words.setdefault(article, now)
            self.tie([hunk, article])
        return hunk

    def take_likewise(self, path: str, span: Span, forms: Sequence[str]) -> Hunk | None:
        """Add the word at `span` if the candidate gave it one of these forms. If a piece is there, return that."""
        if taken := self.within(path, span):
            return taken[0]
        rewrite = self.rewrite_at(path, span)
        swap = rewrite.swap(span, forms) if rewrite else None
        return self.take_word(path, swap) if swap else None

    def marks(self, path: str, pattern: re.Pattern[str], region: Change) -> tuple[list[Span], list[Span]]:
        """Where the pattern matches in the old and in the new part of the region, outside the words taken."""
        words = [hunk for hunk in self.within(path, region.old) if hunk in self.words]
        old = _outside(pattern, self.draft.text(path), region.old, [hunk.span for hunk in words])
        new = _outside(pattern, self.candidate.text(path), region.new, [self.words[hunk] for hunk in words])
        return old, new

    def differing(self, path: str, old: Sequence[Span], new: Sequence[Span]) -> list[Hunk]:
        """What would turn each old span into the new one that matches it. Nothing is added yet."""
        pairs = ((was, now.of(self.candidate.text(path))) for was, now in zip(old, new, strict=True))
        return [Hunk(path, was, text) for was, text in pairs if was.of(self.draft.text(path)) != text]

    def attach(self, words: Sequence[Hunk], companions: Sequence[Hunk]) -> None:
        """Add the companions, if there are any, and tie them to the words."""
        if companions:
            self.tie([*words, *(self.take(each.path, each.span, each.text) for each in companions)])

    def tie(self, hunks: Iterable[Hunk | None]) -> None:
        self._ties += (Tie(*pair) for pair in pairwise(filter(None, hunks)))

    def edits(self) -> list[Edit]:
        order = {path: index for index, path in enumerate(self.draft.files)}
        hunks = sorted(set(self._owners.values()), key=lambda hunk: (order[hunk.path], hunk.span))
        return edits_of(hunks, self._ties)


def _outside(pattern: re.Pattern[str], text: str, region: Span, words: Sequence[Span]) -> list[Span]:
    covered = {offset for word in words for offset in range(*word)}
    return [Span(*found.span()) for found in pattern.finditer(text, *region) if found.start() not in covered]
