"""What became of each point, which follows from the run's rounds and from the points that are still not met."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from burnish.core.decision import JudgedEdit
from burnish.core.findings.defect import Defect, point_of
from burnish.core.history import RoundRecord, numbered_edits
from burnish.core.points import Point, Status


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
    points: Sequence[Point], steps: Sequence[RoundRecord], unmet: Mapping[int, str], *, from_task: bool = False
) -> list[PointOutcome]:
    """`unmet` has the points that the result does not meet, each with what the critic says of it."""
    answers = {answer.point: answer for step in steps for answer in step.answers}
    given_up = {point_of(defect) for step in steps[-1:] for defect in step.disputed}
    gone = {number for step in steps for number in step.taken_back}
    kept = [(number, step, edit) for number, step, edit in numbered_edits(steps) if edit.kept and number not in gone]
    found = []
    for number, point in enumerate(points, 1):
        edits, answer = list(_edits_for(number, steps, kept)), answers.get(number)
        status: Status
        if number not in unmet:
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


def _edits_for(point: int, steps: Sequence[RoundRecord], kept: Sequence[tuple[int, int, JudgedEdit]]) -> Iterator[int]:
    """Yield the edits that name the point. With none, yield those of the round that met it which name nothing."""
    named = [number for number, _, edit in kept if point in map(point_of, edit.causes)]
    yield from named
    for number, step, edit in () if named else kept:
        if not edit.causes and point in map(point_of, steps[step - 1].fixed):
            yield number
