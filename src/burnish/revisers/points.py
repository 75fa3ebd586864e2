"""Prepare a request's points for a model, and turn its answers into what the loop acts on."""

from collections.abc import Iterator
from dataclasses import replace

from burnish.core.decision import Rejection
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Feedback
from burnish.core.history import Request, Revision
from burnish.core.points import Answer
from burnish.text.draft import Span


def at_their_spots(request: Request) -> Request:
    """Place each point where the critic still finds it unmet, so that only those passages are sent again."""
    return replace(request, gradient=[each for defect in request.gradient for each in _placed(defect, request)])


def _placed(defect: Defect, request: Request) -> Iterator[Defect]:
    finding = defect.finding
    if question := request.questions.get(point_of(defect)):
        finding = replace(finding, hint=f'You asked: "{question}" A later point may answer that.')
    elif isinstance(finding, Feedback) and finding.is_later and request.objections and not finding.hint:
        finding = replace(finding, hint=f'This may answer what you said: "{" ".join(request.objections)}"')
    spots = finding.spots if isinstance(finding, Feedback) else ()
    for path, start, end in spots:
        yield replace(
            defect,
            finding=replace(finding, path=path, quote=request.draft.text(path)[start:end]),
            span=Span(start, end),
        )
    if not spots:
        yield defect if finding is defect.finding else replace(defect, finding=finding)


def with_answers(request: Request, revision: Revision) -> Revision:
    """Give each answered point its own rejection, in place of any other. A note that gives a point up declines it."""
    points = {point_of(defect): defect for defect in request.gradient if point_of(defect)}
    if not points:
        return replace(revision, answers=())
    by_weight = sorted(revision.answers, key=lambda answer: answer.status != "already")
    answers = {answer.point: answer for answer in by_weight if answer.point in points}
    rejections = []
    for rejection in revision.rejections:
        defects = list(dict.fromkeys(points.get(point_of(defect), defect) for defect in rejection.defects))
        if rejection.kind in ("unchanged", "unusable", "disputed"):
            defects = [defect for defect in defects if point_of(defect) not in answers]
        rejections += [replace(rejection, defects=defects)] if defects or not rejection.defects else []
    noted = {point_of(defect) for each in rejections if each.kind == "disputed" for defect in each.defects} - {0}
    for number, answer in answers.items():
        is_met = answer.status == "already"
        reason = "the reviser holds that it is met already" if is_met else f"the reviser answers: {answer.text}"
        rejections.append(Rejection(reason, [points[number]], kind="unchanged" if is_met else "disputed"))
    answers |= {number: Answer(number, "declined", " ".join(revision.notes)) for number in noted}
    return replace(revision, rejections=rejections, answers=list(answers.values()))
