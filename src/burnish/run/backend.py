"""The input and output that the loop asks for: drafting, revising, measuring, probing, approving and so on."""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from burnish.checks.critic.change_review import ChangeReviewer
from burnish.checks.critic.feedback import FeedbackCheck
from burnish.checks.running.runner import CheckRunner
from burnish.core.budget import Spend, Usage
from burnish.core.decision import Decision, Rejection
from burnish.core.errors import SetupError, UsageError
from burnish.core.events import Emit, Progress
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt, History, Request, Revision
from burnish.core.measuring import Question
from burnish.core.probes import ProbeQuestion
from burnish.core.review import Review, ReviewRequest
from burnish.core.stopping import Ending, Halt
from burnish.loop import Decide
from burnish.models.metering.meter import Allowance, Meter
from burnish.revisers.base import Reviser
from burnish.revisers.drafting import LONGEST_LESSON
from burnish.revisers.model import ModelReviser
from burnish.revisers.prompting import describe
from burnish.run.approval import Approval
from burnish.run.inputs import Inputs
from burnish.text.draft import Draft, File

if TYPE_CHECKING:
    from burnish.run.probes.prober import Prober


class LiveBackend:
    """The loop's `Backend` for a real run: it calls the revisers and the checks, under the meter."""

    def __init__(
        self,
        inputs: Inputs,
        meter: Meter,
        check_runner: CheckRunner,
        writer: ModelReviser,
        emit: Emit,
        *,
        fixers: Reviser,
        outsider: Reviser | None,
        critic: ChangeReviewer | None,
        feedback: FeedbackCheck,
        prober: Callable[[], "Prober"],
        approval: Approval | None,
        halving: bool,
        has_model: bool,
        screen_start: Callable[[Measurement], Awaitable[None]],
    ) -> None:
        """Set up the backend. An `outsider` (an agent or a function) revises in place of the `writer`.

        With `halving`, each round may use half of what the one before could. `screen_start` is given the run's first
        measurement, and may refuse to go on from it. Without a model, a lesson is the findings' own words.
        """
        self._screen_start, self._prober = screen_start, cache(prober)
        self._inputs, self._meter, self._check_runner, self._emit = inputs, meter, check_runner, emit
        self._writer, self._fixers, self._outsider = writer, fixers, outsider
        self._feedback, self._has_model = feedback, has_model
        self._critic, self._approval, self._halving = critic, approval, halving
        # What to keep back for measuring a candidate: what its calls need, and its time.
        self._measuring_spend = Spend()
        self._measuring_seconds = 0.0
        self._round = Allowance()

    @property
    def halted(self) -> Ending | None:
        return self._meter.halted

    @property
    def usage(self) -> Usage:
        return self._meter.usage

    async def begin(self, history: History) -> Draft | Rejection:
        """The draft that an attempt starts from: the user's own, or a first draft of the task."""
        inputs, attempt = self._inputs, history.next_number
        if inputs.start is not None:
            return inputs.start
        blank = Draft({inputs.name or "draft.txt": File("")})
        if not history.begun:
            await self._meter.guard(lambda: self._check_runner.scheduler.try_commands(blank))
            await self._fix(Request(blank, (), {}, {}, attempt))  # to find one that cannot run
        self._emit(Progress("Writing a first draft"))
        if self._outsider:
            draft = (await self.revise(Request(blank, (), {}, {}, attempt, lessons=history.advice))).draft
            return Rejection("the reviser wrote nothing", kind="unusable") if draft == blank else draft
        with self._meter.allowing(Allowance(held_back=self._measuring_spend)):
            return await self._writer.draft(inputs.name, attempt, history.turn, history.advice)

    async def revise(self, request: Request) -> Revision:
        await self._check_runner.scheduler.stop()  # a reviser may need the work copy
        if request.by_fixers:
            return await self._fix(request)
        revision = await self._revise(request)
        self._feedback.note_revision(request, revision)
        return revision

    async def _fix(self, request: Request) -> Revision:
        async def fix() -> Revision:
            try:
                return await self._fixers.revise(request)
            except UsageError as error:
                raise (UsageError if self._meter.usage.calls else SetupError)(str(error)) from None

        return await self._meter.guard(fix)

    async def _revise(self, request: Request) -> Revision:
        meter, budget = self._meter, self._meter.budget
        share = 2 ** (request.free_rounds - request.round) if self._halving else math.inf
        if self._halving and budget.tokens is not None:
            self._round = Allowance(min(budget.tokens, meter.spent.tokens + int(budget.tokens * share)))
        likely = None
        if self._halving and budget.tokens is None and request.first_round_tokens:
            likely = int(2 * request.first_round_tokens * share)
        deadline = None
        if budget.seconds is not None:
            deadline = min(budget.seconds, meter.seconds + budget.seconds * share) - self._measuring_seconds
        calls = meter.usage.calls
        with meter.allowing(Allowance(self._round.tokens, deadline, self._measuring_spend, likely)):
            if outsider := self._outsider:
                return await meter.guard(lambda: outsider.revise(request))
            revision = await self._revise_what_fits(request)
        # A round that used up its own share has not used up the run's: the next, smaller one may still gain.
        if self._halving and meter.usage.calls > calls:
            meter.lift_allowance_halt()
        return revision

    async def _revise_what_fits(self, request: Request) -> Revision:
        """Where a halved round has no room even for its first call, try the more urgent half of its findings."""
        calls = self._meter.usage.calls
        try:
            return await self._writer.revise(request)
        except Halt as halt:
            had_no_room = self._halving and halt.ending.stop == "tokens" and self._meter.usage.calls == calls
            if not (had_no_room and request.gradient[1:]):
                raise
        self._meter.lift_allowance_halt()
        return await self._revise_what_fits(replace(request, gradient=request.gradient[: len(request.gradient) // 2]))

    async def measure(self, question: Question) -> Measurement:
        meter = self._meter
        began, calls, is_first = meter.working_seconds, len(meter.needs), self._check_runner.scheduler.first
        with meter.allowing(self._round):
            measured = await meter.guard(lambda: self._check_runner.measure(question))
        meter.note_draft()
        if not question.only:
            # Of a critic's many sections, a round changes only a few.
            dearest = sorted(meter.needs[calls:], key=lambda spend: spend.tokens)[-3:]
            if dearest:
                if self._critic and any(defect.is_judged for defect in measured.gradient):
                    dearest.append(dearest[-1])  # for the review of the changes
                self._measuring_spend = sum(dearest, Spend())
            self._measuring_seconds = 1.5 * (meter.working_seconds - began)
        if is_first:
            with suppress(Halt):  # the loop hears of it next
                await meter.guard(lambda: self._screen_start(measured))
        return measured

    async def review(self, request: ReviewRequest) -> Review:
        critic = self._critic
        if critic is None:
            return {}
        with self._meter.allowing(self._round):
            review = await self._meter.guard(lambda: critic.review(request))
        self._feedback.note_review(request.draft, review)
        return review

    async def probe(self, question: ProbeQuestion) -> object:
        await self._check_runner.scheduler.stop()  # a probe has only seconds, and must not wait for a core
        with self._meter.allowing(self._round):
            return await self._prober().answer(question)

    async def approve(self, before: Measurement, decision: Decision, decide: Decide | None) -> Decision:
        if self._approval is None:
            return decision
        return await self._approval.approve(before, decision, decide, self.measure, self._meter)

    async def reflect(self, attempt: Attempt) -> str:
        if not self._has_model:
            return " ".join(map(describe, attempt.working.gradient[:2]))[:LONGEST_LESSON]
        self._emit(Progress("Writing a lesson"))
        return await self._writer.reflect(attempt)
