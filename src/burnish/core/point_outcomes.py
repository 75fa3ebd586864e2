"""What became of each point, which follows from the run's rounds and from the points that are still not met."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

from burnish.core.decision import JudgedEdit
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Feedback
from burnish.core.history import RoundRecord, numbered_edits
from burnish.core.points import Point, Status
from burnish.text.draft import Draft, Span


@dataclass(frozen=True)
class PointOutcome:
    id: int
    text: str
    status: Status
    answer: str
    """The reviser's words, or for an open point what is still lacking."""
    edits: Sequence[int]
    """The ids of the kept edits that were made for it."""

    @property
    def reply(self) -> str:
        """What to tell the person who made the point."""
        plainly = {"done": "Done.", "already": "The text does this already.", "declined": "Not changed."}
        if self.status == "open":
            return f"Not done. {self.answer}".strip()
        return self.answer or plainly.get(self.status, "This needs the author's decision.")


def outcomes(
    points: Sequence[Point],
    steps: Sequence[RoundRecord],
    unmet: Mapping[int, str],
    best: Draft,
    *,
    from_task: bool = False,
) -> list[PointOutcome]:
    """`unmet` has the points that the best draft does not meet, each with what the critic says of it."""
    answers = {answer.point: answer for step in steps for answer in step.answers}
    given_up = {point_of(defect) for step in steps[-1:] for defect in step.disputed}
    gone = {number for step in steps for number in step.taken_back}
    kept = {number: (steps[round - 1], edit) for number, round, edit in numbered_edits(steps) if edit.kept}
    queried = {d.key for step in steps for each in step.rejections if each.kind == "disputed" for d in each.defects}
    found = []
    for number, point in enumerate(points, 1):
        made, answer = _edits_for(number, point, kept, queried), answers.get(number)
        edits = [each for each in made if each not in gone and not _is_undone(kept[each][1], best)]
        status: Status
        if made != edits and (number in unmet or not edits):
            status, words = "open", "Its change was taken back."
        elif number not in unmet:
            status = "done" if edits or from_task else "already"
            words = answer.text if answer and answer.status == status else ""
        elif answer and answer.status != "already" and number in given_up:
            status, words = answer.status, answer.text
        else:
            status, words = "open", point.obstacle or unmet[number]
        found.append(PointOutcome(number, point.text, status, words, edits))
    return found


def unmet_among(defects: Sequence[Defect]) -> dict[int, str]:
    return {number: defect.finding.hint or "" for defect in defects if (number := point_of(defect))}


def _is_undone(edit: JudgedEdit, best: Draft) -> bool:
    """Whether a later edit has put its text back as it was."""
    text = best.text(edit.path)
    return edit.old not in edit.new and "[…]" not in edit.new and edit.old in text and edit.new not in text


def _edits_for(
    number: int, point: Point, kept: Mapping[int, tuple[RoundRecord, JudgedEdit]], queried: Collection[Hashable]
) -> list[int]:
    """The edits that name the point, and those of the round that met it which may have been for it too.

    If there are none, the point may be a reply: then they are the fixes for findings that the reviser had `queried`.
    """
    named = [id for id, (_, edit) in kept.items() if number in map(point_of, edit.causes)]
    rounds = {kept[id][0].best for id in named}

    def may_be_for_it(edit: JudgedEdit) -> bool:
        is_there = any(path == point.path and point.span and point.span.touches(Span(*at)) for path, *at in edit.places)
        is_a_reply = any(isinstance(each.finding, Feedback) and each.finding.is_later for each in edit.causes)
        return not edit.causes or is_there or is_a_reply

    meeting = {
        id: edit for id, (step, edit) in kept.items() if step.best not in rounds and number in map(point_of, step.fixed)
    }
    found = sorted([*named, *(id for id, edit in meeting.items() if may_be_for_it(edit))])
    return found or [
        id for id, edit in meeting.items() if any(each.key in queried and not point_of(each) for each in edit.causes)
    ]
