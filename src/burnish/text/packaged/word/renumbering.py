"""Keep clause numbers, and the references to them, right where clauses are added, removed or moved.

Renumbering is no edit of a reviser's. It is taken out of a candidate, and worked out anew for whichever edits are kept.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from rapidfuzz import fuzz, process

from burnish.text.diff import runs
from burnish.text.draft import Span
from burnish.text.packaged.word.clauses import Address, Clauses, Part, Reference, written

LIKENESS = 60


class Renumbering:
    """The clauses of two versions, with each paragraph and reference of the new one traced to the old."""

    def __init__(self, old: Clauses, new: Clauses) -> None:
        self._old, self._new = old, new

    @cached_property
    def _source(self) -> dict[Part, Part]:
        """For each new paragraph that is not wholly new: what it was, in the same place or another."""
        left, right = ([part.words.of(each.text) for part in each.parts] for each in (self._old, self._new))
        changes = runs(left, right)
        gone = {i: left[i] for change in changes for i in range(*change.old)}
        come = {j: right[j] for change in changes for j in range(*change.new)}
        stayed = (i for i in range(len(left)) if i not in gone)
        pairs = dict(zip((j for j in range(len(right)) if j not in come), stayed, strict=True))
        for cutoff in (100, LIKENESS):
            for j, words in list(come.items()):
                if found := process.extractOne(words, gone, scorer=fuzz.ratio, score_cutoff=cutoff):
                    pairs[j] = found[2]
                    del come[j], gone[found[2]]
        for change in changes:
            was, now = [i for i in range(*change.old) if i in gone], [j for j in range(*change.new) if j in come]
            if len(was) == len(now):  # rewritten where they stand
                pairs.update(zip(now, was, strict=True))
        return {self._new.parts[j]: self._old.parts[i] for j, i in pairs.items()}

    @cached_property
    def _fate(self) -> dict[Part, Part]:
        return {was: now for now, was in self._source.items() if now.label}

    @cached_property
    def is_due(self) -> bool:
        """Whether any clause came, went, moved, or has another number."""
        was, now = self._old.numbered, self._new.numbered
        if [each.marker.of(self._old.text) + each.label for each in was] != [
            each.marker.of(self._new.text) + each.label for each in now
        ]:
            return True
        return bool(now) and was != list(map(self._source.get, now))

    def _references(self) -> Iterator[tuple[Part, Reference, Reference | None, Part | None]]:
        """Yield each reference of the new version in its paragraph, with what it was and the old clause that led to."""
        for part in self._new.parts:
            source, now = self._source.get(part), list(self._new.references_in(part))
            was = list(self._old.references_in(source)) if source and now else []
            for reference in now:
                same = next((each for each in was if each.address == reference.address), None)
                earlier = was[now.index(reference)] if len(was) == len(now) and not _reordered(was, now) else same
                yield part, reference, earlier, self._old.target(earlier, source) if earlier and source else None

    def taken_out(self, printed: Clauses | None) -> str:
        """The new text with the old numbers, on the clauses that keep their level and in the references to those.

        A new reference is taken to go by the numbers as the reviser wrote them. It gets the number that is `printed`.
        """
        changes = []
        for part in self._new.numbered:
            was = self._source.get(part)
            if was and was.is_counted and part.is_counted and was.depth == part.depth:
                changes.append((part.marker, was.marker.of(self._old.text)))
        in_print = Renumbering(self._new, printed)._fate if printed else {}
        for part, reference, earlier, target in self._references():
            if earlier and target in self._fate:
                changes.append((reference.span, earlier.span.of(self._old.text)))
            elif (not earlier or earlier.address != reference.address) and (meant := self._new.target(reference, part)):
                changes.append(self._rewritten(reference, meant.address, in_print.get(meant, meant).address))
        return _applied(self._new.text, changes)

    def followed(self) -> str:
        """The new text, with each reference that was left as it is made to lead to the clause that it led to."""
        changes = [
            self._rewritten(reference, target.address, self._fate[target].address)
            for _, reference, earlier, target in self._references()
            if earlier and target and target in self._fate and earlier.address == reference.address
        ]
        return _applied(self._new.text, changes)

    def dangling(self) -> str | None:
        """Give the reason if a reference was left though its clause is gone, and no new clause has taken that place."""
        for part, reference, earlier, target in self._references():
            if earlier and target and target not in self._fate and earlier.address == reference.address:
                now = self._new.target(reference, part)
                if now is None or now in self._source:
                    clause, within = target.words.of(self._old.text), part.words.of(self._new.text)
                    number = reference.span.of(self._new.text)
                    return f'would still refer to {number}, "{clause[:50]}", which is gone; change "{within[:50]}" too'
        return None

    def _rewritten(self, reference: Reference, was: Address, now: Address) -> tuple[Span, str]:
        return reference.span, written(now + reference.address[len(was) :], reference.span.of(self._new.text))


def _reordered(was: list[Reference], now: list[Reference]) -> bool:
    return sorted(each.address for each in was) == sorted(each.address for each in now)


def _applied(text: str, changes: Iterable[tuple[Span, str]]) -> str:
    pieces, at = [], 0
    for span, new in sorted(changes):
        pieces += [text[at : span.start], new]
        at = span.end
    return "".join(pieces) + text[at:]
