"""Keep clause numbers, and the references to them, right where clauses are added, removed or moved.

Renumbering is no edit of a reviser's. It is taken out of a candidate, and worked out anew for whichever edits are kept.

A reference is known by the word before it, so a bare number is left alone. So is an "Article", a "Chapter" or a "§",
unless the document calls its own parts so; a note quotes each such guess. An edit is refused where a range of clauses
would lose one, or a clause that a field of Word's leads to would move. Word itself updates a table of contents.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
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
            i, j = change.old.end - 1, change.new.end - 1
            if len(was) == len(now):  # rewritten where they stand
                pairs.update(zip(now, was, strict=True))
            elif i in was and j in now and left[i + 1 :] and not self._old.parts[i + 1].label:  # over the same text
                pairs[j] = i
            else:
                was, now = [i for i in was if self._old.parts[i].label], [j for j in now if self._new.parts[j].label]
                pairs.update(zip(now, was, strict=False) if len(was) == len(now) else ())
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
            for number, reference in enumerate(now):
                earlier = self._left_as_it_was.get(_with_setting(reference, part, self._new))
                if source and len(was) == len(now) and (self._is_alike(source, part) or not _reordered(was, now)):
                    earlier = was[number], source
                elif source and (same := [each for each in was if each.address == reference.address]):
                    target = self._old.target(same[0], source)
                    if len(was) >= len(now) or (target in self._fate and self._fate[target].address == target.address):
                        earlier = same[0], source
                yield part, reference, earlier and earlier[0], self._old.target(*earlier) if earlier else None

    def _is_alike(self, old: Part, new: Part) -> bool:
        return re.sub(r"\d+", "", old.words.of(self._old.text)) == re.sub(r"\d+", "", new.words.of(self._new.text))

    def _own_references(self) -> Iterator[tuple[Part, Reference, Reference | None, Part | None]]:
        return (each for each in self._references() if each[1].is_own)

    @cached_property
    def _left_as_it_was(self) -> dict[Hashable, tuple[Reference, Part]]:
        """The old references by their number and the words beside it, which know them in a paragraph that was split."""
        references = ((each, part) for part in self._old.parts for each in self._old.references_in(part))
        return {_with_setting(each, part, self._old): (each, part) for each, part in references}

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
        for part, reference, earlier, target in self._own_references():
            fate = self._fate.get(target) if target else None
            if earlier and target and fate:
                rest = earlier.address[len(target.address) :]
                explained = earlier.address, fate.address + rest, in_print.get(fate, fate).address + rest
                if reference.address in explained or not self._new.target(reference, part):
                    changes.append(self._rewritten(reference, reference.address, earlier.address))
                    continue
            if (not earlier or earlier.address != reference.address) and (meant := self._new.target(reference, part)):
                changes.append(self._rewritten(reference, meant.address, in_print.get(meant, meant).address))
        return _applied(self._new.text, changes)

    def followed(self) -> str:
        """The new text, with each reference that was left as it is made to lead to the clause that it led to."""
        changes = [
            self._rewritten(reference, target.address, self._fate[target].address)
            for _, reference, earlier, target in self._own_references()
            if earlier and target and target in self._fate and earlier.address == reference.address
        ]
        return _applied(self._new.text, changes)

    def dangling(self) -> str | None:
        """Give the reason if a reference was left though its clause cannot be traced, or its range has come apart."""
        previous = None
        for part, reference, earlier, target in self._own_references():
            number, within = reference.span.of(self._new.text), part.words.of(self._new.text)[:50]
            if earlier and target and target not in self._fate and earlier.address == reference.address:
                return (
                    f'would still refer to {number}, "{target.words.of(self._old.text)[:50]}", which is gone; change '
                    f'"{within}" too. If that clause is only reworded, add or remove its neighbours in another round'
                )
            if reference.ends_a_range and previous and target and not self._stays_together(previous, target):
                return f'would have other clauses in the range that ends with {number}; reword "{within}" too'
            previous = target
        return None

    def _stays_together(self, first: Part, last: Part) -> bool:
        """Whether the clauses of a range still stand between its ends."""
        clauses = (each for each in self._old.numbered if first.words <= each.words <= last.words)
        places = [self._fate[each].words for each in clauses if each in self._fate and each.depth <= first.depth]
        return not places or (places[0], places[-1]) == (min(places), max(places))

    def left_alone(self) -> Iterator[str]:
        """Quote each reference that seems to be to another work, though a clause that bore its number has moved."""
        for part, reference, earlier, target in self._references():
            has_moved = target in self._fate and target and self._fate[target].address != target.address
            if has_moved and not reference.is_own and earlier and earlier.address == reference.address:
                start, end = reference.span
                yield self._new.text[max(part.words.start, start - 20) : min(part.words.end, end + 25)]

    def _rewritten(self, reference: Reference, was: Address, now: Address) -> tuple[Span, str]:
        return reference.span, written(now + reference.address[len(was) :], reference.span.of(self._new.text))


def _with_setting(reference: Reference, part: Part, clauses: Clauses) -> Hashable:
    start, end = reference.span
    before, after = clauses.text[part.words.start : start].split(), clauses.text[end : part.words.end].split()
    return reference.address, *(after[:3] if after[1:] else before[-3:])


def _reordered(was: list[Reference], now: list[Reference]) -> bool:
    return sorted(each.address for each in was) == sorted(each.address for each in now)


def _applied(text: str, changes: Iterable[tuple[Span, str]]) -> str:
    pieces, at = [], 0
    for span, new in sorted(changes):
        pieces += [text[at : span.start], new]
        at = span.end
    return "".join(pieces) + text[at:]
