"""Each point of a stored run with its answer and its changes, for the report and for a response letter."""

from collections.abc import Sequence
from dataclasses import dataclass

from burnish.core.history import numbered_edits
from burnish.core.point_outcomes import PointOutcome
from burnish.report.pages import filled
from burnish.report.places import place_in_word
from burnish.run.options.serialize import points_from
from burnish.store.runs import StoredRun
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Span
from burnish.text.formats import is_document


@dataclass(frozen=True)
class Made:
    """One change that was made for a point."""

    id: int
    place: str
    """Where it is in the result."""
    old: str
    new: str
    is_code: bool


@dataclass(frozen=True)
class Answered:
    outcome: PointOutcome
    lead: str
    anchor: str
    """The words that the point was made on."""
    changes: Sequence[Made]


def answered(run: StoredRun, outcomes: Sequence[PointOutcome]) -> list[Answered]:
    best, start = run.best or Draft({}), run.draft(run.winner.start) if run.winner else Draft({})
    edits = {id: edit for id, _, edit in numbered_edits([each.step for each in run.winning_rounds])}
    carriers = {path: carrier_between(start.text(path), best.text(path)) for path in best.changed_from(start)}

    def made(id: int) -> Made:
        edit, line = edits[id], edits[id].line
        if edit.places and edit.path in carriers and edit.path in best.files:
            line = best.files[edit.path].line_at(carriers[edit.path](Span(*edit.places[0][1:])).start)
        in_word = place_in_word(best, edit.path, line)
        place = f"{edit.path}, {in_word or f'line {line}'}"
        return Made(id, place, edit.old, edit.new, not is_document(edit.path, best.text(edit.path)))

    points = dict(enumerate(points_from(run.settings), 1))
    listed = []
    for outcome in outcomes:
        point = points.get(outcome.id)  # one that was given under --review is not among them
        anchor = point.span.of(start.text(point.path or "")) if point and point.span else ""
        listed.append(Answered(outcome, point.lead if point else "", anchor, list(map(made, outcome.edits))))
    return listed


def letter(points: Sequence[Answered]) -> str:
    return filled("letter.md.j2", {"points": points})
