"""Convert offsets that were stored before format 6. They count the characters of the saved text, CRs included."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from burnish.core.decision import JudgedEdit
from burnish.core.findings.defect import Defect
from burnish.core.history import RoundRecord
from burnish.text.draft import Draft, Span
from burnish.text.line_ends import plain_offsets, with_line_feeds

PLAIN_OFFSETS = "plain_offsets"
"""The key that marks a stored round or checkpoint whose offsets need no converting."""


def converted_rounds(
    rounds: Iterable[tuple[RoundRecord, str]], start: Draft, draft_of: Callable[[str], Draft]
) -> Iterator[RoundRecord]:
    """Convert the first rounds of an attempt, each of which comes with its candidate's digest."""
    best = working = start
    archive = {start.digest: start}
    for step, candidate in rounds:
        earlier_best, best = best, draft_of(step.best)
        before = archive.get(step.birth.parent, working) if step.birth else working
        if step.birth:
            working = draft_of(step.birth.child) if step.birth.child else before
            archive[working.digest] = working
        elif step.gained:
            working = best
        elif step.outcome == "sideways":
            working = draft_of(candidate)
        first = start.with_old_tests_of(best)
        yield replace(
            step,
            worked_on=converted_defects(step.worked_on, before),
            fixed=converted_defects(step.fixed, earlier_best),
            raised=converted_defects(step.raised, working),
            disputed=converted_defects(step.disputed, working),
            rejections=tuple(
                replace(each, defects=converted_defects(each.defects, working)) for each in step.rejections
            ),
            edits=tuple(_converted_edit(edit, first) for edit in step.edits),
        )


def converted_defects(defects: Sequence[Defect], draft: Draft) -> tuple[Defect, ...]:
    """Convert the spans of defects that were found in this draft."""
    return tuple(replace(each, span=each.span and _converted(each.span, draft, each.path)) for each in defects)


def _converted_edit(edit: JudgedEdit, start: Draft) -> JudgedEdit:
    places = tuple((path, *_converted(Span(begin, end), start, path)) for path, begin, end in edit.places)
    return replace(edit, places=places, old=with_line_feeds(edit.old), new=with_line_feeds(edit.new))


def _converted(span: Span, draft: Draft, path: str | None) -> Span:
    file = draft.files.get(path or "")
    return Span(*map(plain_offsets(file.saved), span)) if file and file.saved else span
