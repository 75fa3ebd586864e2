"""A person in the loop: after the ratchet, they take or drop each hunk, give feedback, or stop."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from burnish.checks.feedback import FeedbackCheck
from burnish.core.decision import Decision, JudgedEdit, Rejection
from burnish.core.gradient import Measurement
from burnish.core.hunks import Hunk, apply, split, with_files_for
from burnish.core.measuring import Question, narrowed
from burnish.core.stopping import Ending
from burnish.loop import Decide
from burnish.metering.meter import Meter
from burnish.text.draft import Draft, File

_DECLINED = "a person dropped it"


@dataclass(frozen=True)
class Answers:
    taken: Sequence[Hunk]
    feedback: Sequence[str]
    """All that is now open: the old that is not met, and the new."""
    stop: bool = False


class Person(Protocol):
    async def review(self, draft: Draft, hunks: Sequence[Hunk], feedback: Sequence[str], *, first: bool) -> Answers: ...


class Reviewer:
    def __init__(self, person: Person, feedback: FeedbackCheck) -> None:
        self._person, self._feedback = person, feedback

    async def review(
        self,
        before: Measurement,
        decision: Decision,
        decide: Decide | None,
        measure: Callable[[Question], Awaitable[Measurement]],
        meter: Meter,
    ) -> Decision:
        """With no `decide`, it is a first draft, and the person is asked only if nothing else faults it."""
        if decide is None and not decision.best.passed:
            return decision
        hunks, asked = split(before, decision.best.draft), list(self._feedback.items)
        shown = with_files_for(before.draft, hunks)
        answers = await meter.guard(lambda: self._person.review(shown, hunks, asked, first=decide is None))
        if decide and (dropped := [hunk for hunk in hunks if hunk not in answers.taken]):
            rejections = [_declined(before, hunk) for hunk in dropped]
            edits = [edit for edit in decision.edits if not edit.kept]
            for hunk in dropped:
                line = shown.files.get(hunk.path, File("")).line_at(hunk.span.start)
                edits.append(JudgedEdit(hunk.path, line, False, "refused", _DECLINED))
            # What is kept must be measured as kept.
            decision = (
                await decide(apply(before.draft, answers.taken))
                if answers.taken
                else Decision("rejected", before, before)
            )
            outcome = "trimmed" if decision.outcome == "kept" else decision.outcome
            decision = replace(decision, outcome=outcome, rejections=[*decision.rejections, *rejections])
            decision = replace(decision, edits=[*decision.edits, *edits])
        self._feedback.reopen(answers.feedback, decision.best.draft)
        best = decision.best
        again = await measure(Question(best.draft, best, narrowed((), best.reports.keys() - {self._feedback.name})))
        best = replace(again, scores=best.scores).without(best.flaky)
        if answers.stop:
            meter.halt(Ending("declined", "a person stopped the run"))
        return replace(decision, best=best, working=best, heard=bool({*answers.feedback} - {*asked}))


def _declined(before: Measurement, hunk: Hunk) -> Rejection:
    aims = [defect for defect in before.gradient if not defect.span or defect.touches(hunk.path, hunk.span)]
    return Rejection(_DECLINED, aims, hunk.text, kind="declined")
