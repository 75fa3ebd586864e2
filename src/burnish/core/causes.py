"""Link each kept edit to the findings that led to it, for reports and for the comments in a Word file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from burnish.core.decision import JudgedEdit
from burnish.core.findings.finding import Feedback, headline
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_prose
from burnish.text.moves import MoveCarrier

LONGEST_CAUSE = 500


def placed_in(start: Draft, before: Draft, edits: Iterable[JudgedEdit]) -> Iterator[JudgedEdit]:
    """Give the edits again, with their places carried back to the drafts that the attempt and the round began with."""

    @cache
    def carrier(against: Draft, earlier: Draft, path: str) -> Callable[[Span], Span]:
        now, first = against.text(path), earlier.text(path)
        if now == first or path not in earlier.files:
            return lambda span: span
        return MoveCarrier(now, first) if is_prose(path, first) else carrier_between(now, first)

    def places(edit: JudgedEdit, earlier: Draft) -> tuple[tuple[str, int, int], ...]:
        against = edit.against or earlier
        return tuple((path, *carrier(against, earlier, path)(Span(begin, end))) for path, begin, end in edit.places)

    for edit in edits:
        later = places(edit, before) if edit.kept and before != start else ()
        yield replace(edit, places=places(edit, start), later_places=later, against=None)


def causes_by_path(edits: Iterable[JudgedEdit], *, private: bool) -> dict[str, list[tuple[Span, str]]]:
    """For each file, the places in the starting draft that kept edits changed, each with the finding behind it.

    Without `private`, only checks' findings are given.
    """
    causes = defaultdict(list)
    for edit in edits:
        told = (defect.finding for defect in edit.causes if private or not defect.is_judged)
        told = (finding for finding in told if not (isinstance(finding, Feedback) and finding.has_thread))
        cause = "; ".join(dict.fromkeys(map(headline, told)))[:LONGEST_CAUSE]
        is_in_a_thread = any(isinstance(d.finding, Feedback) and d.finding.has_thread for d in edit.causes)
        if edit.kept and (cause or is_in_a_thread):
            for path, start, end in edit.places:
                causes[path].append((Span(start, end), cause))
    return dict(causes)
