"""Each point of a stored run with its answer and its changes, for the report and for a response letter."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from burnish.core.history import numbered_edits
from burnish.core.point_outcomes import PointOutcome
from burnish.core.points import Point
from burnish.report.pages import filled
from burnish.report.places import place_in_word
from burnish.run.options.serialize import points_from
from burnish.store.runs import StoredRun
from burnish.text.diff import found_again
from burnish.text.draft import Draft, File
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
    anchor: str
    """The words that the point was made on."""
    changes: Sequence[Made]
    point: Point | None

    @property
    def lead(self) -> str:
        return self.point.lead if self.point else ""


def answered(run: StoredRun, outcomes: Sequence[PointOutcome]) -> list[Answered]:
    best, start = run.best or Draft({}), run.draft(run.winner.start) if run.winner else Draft({})
    steps = [each.step for each in run.winning_rounds]
    edits = {id: (round, edit) for id, round, edit in numbered_edits(steps)}

    @cache
    def draft_before(round: int) -> Draft:
        return run.draft(steps[round - 2].best) if round > 1 else start

    def made(id: int) -> Made:
        round, edit = edits[id]
        line, file, new = edit.line, best.files.get(edit.path), edit.new
        words = new.partition(" ")[2]
        if file and file.package and words and file.text.count(words) == 1 and new not in file.text:  # it is renumbered
            new = f"{file.text[: file.text.index(words)].split()[-1]} {words}"
        if file and new and file.text.count(new) == 1:
            line = file.line_at(file.text.index(new))
        elif file and (places := edit.later_places or edit.places):
            before = File((draft_before(round) if edit.later_places else start).text(edit.path))
            line = file.line_at(found_again(before.text, file.text, before.lines(before.line_at(places[0][1]))).start)
        in_word = place_in_word(best, edit.path, line)
        place = f"{edit.path}, {in_word or f'line {line}'}"
        return Made(id, place, edit.old, new, not is_document(edit.path, best.text(edit.path)))

    points = dict(enumerate(points_from(run.settings), 1))
    listed = []
    for outcome in outcomes:
        point = points.get(outcome.id)  # one that was given under --review is not among them
        anchor = point.span.of(start.text(point.path or "")) if point and point.span else ""
        listed.append(Answered(outcome, anchor, list(map(made, outcome.edits)), point))
    return listed


def letter(points: Sequence[Answered]) -> str:
    """Write to the reviewer. The user's own later feedback is left out, unless it made a change of its own."""
    comments = [each for each in points if each.point and each.point.is_comment]
    shown = {change.id for each in comments for change in each.changes}
    told = [
        each
        for each in points
        if not (comments and each.point and each.point.given_on and shown.issuperset(each.outcome.edits))
    ]
    return filled("letter.md.j2", {"points": told})
