"""A person's approval (`--review`): after the ratchet, they or their function take or drop each hunk, or stop."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from burnish.checks.critic.feedback import FeedbackCheck
from burnish.core.decision import Decision, JudgedEdit, Rejection
from burnish.core.edits.hunks import Hunk, apply, split, with_files_for
from burnish.core.errors import CheckError, UsageError
from burnish.core.findings.gradient import Measurement
from burnish.core.measuring import Question, narrowed
from burnish.core.stopping import Ending
from burnish.loop import Decide
from burnish.models.metering.meter import Meter
from burnish.text.draft import Draft, File
from burnish.text.line_ends import saved_change
from burnish.text.packaged import without_renumbering
from burnish.workspace.shell.user_functions import call

_DECLINED = "a person dropped it"


@dataclass(frozen=True)
class Answers:
    taken: Sequence[Hunk]
    feedback: Sequence[str]
    """The feedback that is now open: the earlier items that are not met, and any new ones."""
    stop: bool = False


class Person(Protocol):
    async def approve(
        self, draft: Draft, hunks: Sequence[Hunk], feedback: Sequence[str], *, first: bool
    ) -> Answers: ...


class Approval:
    def __init__(self, person: Person, feedback: FeedbackCheck) -> None:
        self._person, self._feedback = person, feedback

    async def approve(
        self,
        before: Measurement,
        decision: Decision,
        decide: Decide | None,
        measure: Callable[[Question], Awaitable[Measurement]],
        meter: Meter,
    ) -> Decision:
        """Ask the person which hunks to take, and return the decision as their answers change it.

        `decide` is None for an attempt's starting draft, about which the person is asked only if it passes.
        """
        if decide is None and not decision.best.passed:
            return decision
        hunks, asked = split(before, without_renumbering(before.draft, decision.best.draft)), list(self._feedback.items)
        shown = with_files_for(before.draft, hunks)
        answers = await meter.guard(lambda: self._person.approve(shown, hunks, asked, first=decide is None))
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
        goes_on = decision.outcome == "sideways" and {*answers.feedback} == {*asked}
        return replace(
            decision,
            best=best,
            working=decision.working if goes_on else best,
            heard=bool({*answers.feedback} - {*asked}),
        )


def _declined(before: Measurement, hunk: Hunk) -> Rejection:
    aims = [defect for defect in before.gradient if not defect.span or defect.touches(hunk.path, hunk.span)]
    return Rejection(_DECLINED, aims, hunk.text, kind="declined")


@dataclass(frozen=True, eq=False)
class Change:
    path: str
    line: int
    old: str
    new: str


@dataclass(frozen=True)
class Proposal:
    """What a round would change. It has no changes where the draft is new, or the round kept nothing."""

    changes: list[Change]
    feedback: list[str]
    """The feedback that was open during this round."""
    files: dict[str, str] = field(repr=False)
    """The draft with all of the changes, by path."""

    @property
    def text(self) -> str | None:
        """The text of the draft with all of the changes, or None unless it is a single file."""
        return next(iter(self.files.values())) if len(self.files) == 1 else None


@dataclass(frozen=True, kw_only=True)
class Review:
    """The full answer of a `review` function."""

    take: Sequence[Change] | None = None
    """The changes to keep. None keeps all."""
    feedback: str | Sequence[str] | None = None
    """All the feedback that is still open. With None, the old feedback counts as met if any change is taken."""
    stop: bool = False


Reply = Review | bool | str | Sequence[Change] | None
ReviewFunction = Callable[[Proposal], Reply | Awaitable[Reply]]


class FunctionPerson:
    def __init__(self, function: ReviewFunction) -> None:
        self._function = function

    async def approve(self, draft: Draft, hunks: Sequence[Hunk], feedback: Sequence[str], *, first: bool) -> Answers:
        changes = {_change(hunk, draft.files.get(hunk.path, File(""))): hunk for hunk in hunks}
        files = apply(draft, hunks).saved_texts()
        try:
            returned = await call(self._function, Proposal(list(changes), list(feedback), files))
        except Exception as error:
            raise CheckError(f"review raised {type(error).__name__}: {error}") from error
        answer = _as_review(returned)
        chosen = list(changes) if answer.take is None else answer.take
        if not all(isinstance(change, Change) and change in changes for change in chosen):
            raise UsageError("review may take only the changes that it was shown")
        taken = [hunk for change, hunk in changes.items() if change in chosen]
        if answer.feedback is None:
            return Answers(taken, [] if taken else feedback, answer.stop)
        wanted = [answer.feedback] if isinstance(answer.feedback, str) else answer.feedback
        return Answers(taken, [str(each) for each in wanted if str(each).strip()], answer.stop)


def _change(hunk: Hunk, file: File) -> Change:
    old, new = hunk.span.of(file.text), hunk.text
    if file.saved:
        old, new = saved_change(file.saved, *hunk.span, new)
    return Change(hunk.path, file.line_at(hunk.span.start), old, new)


def _as_review(returned: object) -> Review:
    match returned:
        case Review():
            return returned
        case None | True:
            return Review()
        case False:
            return Review(take=[])
        case str():
            return Review(feedback=returned)
        case list() | tuple():
            return Review(take=returned)
    raise UsageError(f"review returned {returned!r:.60}; it must return a bool, feedback, some changes, or a Review")
