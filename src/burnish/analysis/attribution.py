"""Say which findings a change was made for, from the places that a run recorded for its edits."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from burnish.core.decision import JudgedEdit
from burnish.core.finding import Finding
from burnish.core.history import RoundRecord
from burnish.store.runs import StoredRun
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Span


@dataclass(frozen=True)
class Origin:
    """A place in the starting draft that a kept edit changed, and why."""

    span: Span
    findings: Sequence[Finding]
    """Empty where it is not known what the edit was made for."""
    edit: JudgedEdit | None = None
    """None for a round that was stored without the places of its edits."""


class Origins:
    """The origins in one file, to be looked up by place."""

    def __init__(self, origins: Sequence[Origin] = ()) -> None:
        self._origins = sorted(origins, key=lambda origin: origin.span)
        self._reached = list(accumulate((origin.span.end for origin in self._origins), max))

    def of_change(self, span: Span) -> list[Origin]:
        """Find the edits that changed this text. An edit that only borders on it counts where there is no other."""
        near = self._near(span)
        if span.start == span.end:
            exact = [origin for origin in near if origin.span == span]
            inside = exact or [origin for origin in near if origin.span.start < span.start <= origin.span.end]
        else:
            inside = [origin for origin in near if origin.span.start < span.end and span.start < origin.span.end]
        return inside or [origin for origin in near if origin.span.touches(span)]

    def of_move(self, span: Span) -> list[Origin]:
        """Find the edits that moved this text, and not those that changed a word in it.

        Where two sections changed places, the edits may have moved the other one, and so only border on this one.
        """
        near = self._near(span)
        shares: dict[int, int] = defaultdict(int)
        for origin in near:
            shares[id(origin.edit)] += min(origin.span.end, span.end) - max(origin.span.start, span.start)
        most_of_it = [origin for origin in near if 2 * shares[id(origin.edit)] > span.end - span.start]
        return most_of_it or [origin for origin in near if origin.span.start == origin.span.end]

    def _near(self, span: Span) -> list[Origin]:
        first = bisect_left(self._reached, span.start)
        last = bisect_right(self._origins, span.end, key=lambda origin: origin.span.start)
        return [origin for origin in self._origins[first:last] if origin.span.end >= span.start]


def origins_by_path(run: StoredRun, start: Draft) -> dict[str, Origins]:
    """Gather the origins of the winning attempt's changes, for the files that it began with as they are in `start`."""
    if run.winner is None:
        return {}
    first = before = run.draft(run.winner.start)
    known = findings_by_headline(run)
    found = defaultdict(list)
    for step in (each.step for each in run.winning_rounds if each.step.gained):
        has_places = any(edit.places for edit in step.edits)
        origins = _recorded(step, known) if has_places else _by_place(step, before, first)
        for path, origin in origins:
            found[path].append(origin)
        before = run.draft(step.best)
    return {
        path: Origins(origins)
        for path, origins in found.items()
        if path not in first.files or first.text(path) == start.text(path)
    }


def headline(finding: Finding) -> str:
    """Give the first line of a finding's message, by which an edit names its cause."""
    return finding.message.partition("\n")[0]


def findings_by_headline(run: StoredRun) -> dict[str, Finding]:
    """List the findings that the winning attempt worked on or fixed."""
    steps = (each.step for each in run.winning_rounds)
    return {headline(d.finding): d.finding for step in steps for d in (*step.worked_on, *step.fixed)}


def findings_named(cause: str, known: dict[str, Finding]) -> list[Finding]:
    """Find the findings that an edit's cause names. It joins the messages of several with semicolons."""
    if cause in known:
        return [known[cause]]
    findings, parts = [], []
    for part in cause.split("; "):
        parts.append(part)
        if finding := known.get("; ".join(parts)):
            findings.append(finding)
            parts = []
    if rest := "; ".join(parts):
        findings.append(Finding(rest))
    return findings


def _recorded(step: RoundRecord, known: dict[str, Finding]) -> Iterator[tuple[str, Origin]]:
    for edit in step.edits:
        if edit.kept:
            findings = findings_named(edit.cause, known)
            for path, start, end in edit.places:
                yield path, Origin(Span(start, end), findings, edit)


def _by_place(step: RoundRecord, before: Draft, first: Draft) -> Iterator[tuple[str, Origin]]:
    """For a round that an earlier release stored, take the places of the findings that it fixed."""
    for defect in step.fixed:
        if defect.span and defect.path:
            back = carrier_between(before.text(defect.path), first.text(defect.path))
            yield defect.path, Origin(back(defect.span), [defect.finding])
