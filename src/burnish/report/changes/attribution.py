"""Say which findings a change was made for.

A run records each edit's cause and places. One edit may cover several sentences and name several findings, and then
a finding with a place of its own counts only for the sentences that it touches. Earlier releases recorded no causes,
so for their runs the findings' own places are all that there is.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Generic, TypeVar

from burnish.core.decision import JudgedEdit
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Finding, headline
from burnish.store.runs import StoredRun
from burnish.text.draft import Draft, Span
from burnish.text.moves import MoveCarrier
from burnish.text.prose.sentences import is_word

T = TypeVar("T")


@dataclass(frozen=True)
class Origin:
    """Where a change came from."""

    edits: Sequence[JudgedEdit] = ()
    findings: Sequence[Finding] = ()
    """The findings that the change was made for. Empty where that is not known."""


class _Places(Generic[T]):
    """Things with a place in one file, to be looked up by it."""

    def __init__(self, items: Iterable[tuple[Span, T]]) -> None:
        self.items = sorted(items, key=lambda item: item[0])
        self._reached = list(accumulate((span.end for span, _ in self.items), max))

    def near(self, span: Span) -> list[tuple[Span, T]]:
        """List the items that overlap this span or border on it, each with its own span."""
        first = bisect_left(self._reached, span.start)
        last = bisect_right(self.items, span.end, key=lambda item: item[0].start)
        return [item for item in self.items[first:last] if item[0].end >= span.start]

    def at(self, span: Span) -> list[T]:
        """List the items that overlap this span. Those that only border on it count if there are no others."""
        near = self.near(span)
        if span.start == span.end:
            exact = [item for place, item in near if place == span]
            inside = exact or [item for place, item in near if place.start < span.start <= place.end]
        else:
            inside = [item for place, item in near if place.start < span.end and span.start < place.end]
        return inside or [item for place, item in near if place.touches(span)]


class Origins:
    """The kept edits and the fixed findings of one file, by their places in the starting draft."""

    def __init__(self, edits: Iterable[tuple[Span, JudgedEdit]], fixed: Iterable[tuple[Span, Finding]]) -> None:
        self._edits, self._fixed = _Places(edits), _Places(fixed)
        self._with_a_place = {headline(finding) for _, finding in self._fixed.items}

    def of_change(self, span: Span, moved_by: Sequence[JudgedEdit] = ()) -> Origin:
        """Find the edits and findings behind a change at this span. Those in `moved_by` count only as a last resort."""
        edits = self._edits.at(span)
        own, here = [edit for edit in edits if edit not in moved_by], _once(self._fixed.at(span))
        if own or here:
            edits = own
        recorded = self._causes(edits)
        flagged_here = {headline(finding) for finding in here}
        with_place = [finding for finding in recorded if headline(finding) in flagged_here]
        without = [finding for finding in recorded if headline(finding) not in self._with_a_place]
        return Origin(edits, [*with_place, *without] or here or recorded)

    def of_move(self, span: Span) -> Origin:
        """Trace the move of this text, leaving out the edits and findings that concern a word in it.

        Where two sections changed places, the edits may have moved the other one, and so only border on this one.
        """
        near = self._edits.near(span)
        shares: dict[int, int] = defaultdict(int)
        for place, edit in near:
            shares[id(edit)] += min(place.end, span.end) - max(place.start, span.start)
        edits = [edit for _, edit in near if 2 * shares[id(edit)] > span.end - span.start]
        if not edits:
            edits = [edit for place, edit in near if place.start == place.end and place.start in (span.start, span.end)]
        recorded = [finding for finding in self._causes(edits) if not is_word(finding.quote or "")]
        wanting_it = [f for f in recorded if f.intent == "move" or headline(f) not in self._with_a_place]
        flagged = _once(finding for finding in self._fixed.at(span) if finding.intent == "move")
        return Origin(edits, wanting_it or flagged or recorded)

    def _causes(self, edits: Sequence[JudgedEdit]) -> list[Finding]:
        return _once(defect.finding for edit in edits for defect in edit.causes)


def origins_by_path(run: StoredRun, start: Draft, paths: Iterable[str]) -> dict[str, Origins]:
    """Gather the origins of the changes to these files. An attempt that began with another text explains none."""
    edits: dict[str, list[tuple[Span, JudgedEdit]]] = defaultdict(list)
    fixed: dict[str, list[tuple[Span, Finding]]] = defaultdict(list)
    first = before = run.draft(run.winner.start) if run.winner else start
    for step in (each.step for each in run.winning_rounds if each.step.gained):
        for edit in step.edits:
            if edit.kept:
                for path, begin, end in edit.places:
                    edits[path].append((Span(begin, end), edit))
        for path, span, finding in _carried_back(step.fixed, before, first):
            fixed[path].append((span, finding))
        before = run.draft(step.best)
    origins = {}
    for path in paths:
        if path in first.files and first.text(path) != start.text(path):
            origins[path] = Origins((), ())
        else:
            origins[path] = Origins(edits[path], fixed[path])
    return origins


def _carried_back(defects: Sequence[Defect], draft: Draft, first: Draft) -> Iterator[tuple[str, Span, Finding]]:
    """Give each defect of a draft that has a place, with that place in an earlier draft."""
    carriers: dict[str, MoveCarrier | None] = {}
    for defect in defects:
        path = defect.path
        if not path or not defect.span:
            continue
        if path not in carriers:
            now, then = draft.text(path), first.text(path)
            carriers[path] = None if now == then else MoveCarrier(now, then)
        carrier = carriers[path]
        yield path, carrier(defect.span) if carrier else defect.span, defect.finding


def _once(findings: Iterable[Finding]) -> list[Finding]:
    return list({headline(finding): finding for finding in findings}.values())
