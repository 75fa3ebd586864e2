"""One run, put together from what the user asked for. The library and the command both start here."""

from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial

from burnish import loop, models
from burnish.checks.base import Bench, Check
from burnish.checks.commands import apart
from burnish.checks.critic import Critic, RubricCheck
from burnish.checks.feedback import FeedbackCheck
from burnish.checks.filters import Excuses
from burnish.checks.proof import unread_by_the_tests, unread_in_words
from burnish.checks.reasoning import AnswerCheck, ArithmeticCheck
from burnish.checks.runner import Panel, by_name
from burnish.checks.scheduler import Scheduler
from burnish.checks.suites import SUITE, Case, SuiteCheck
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Event, Notice
from burnish.core.gradient import Measurement
from burnish.core.history import History
from burnish.core.stopping import Halt
from burnish.metering.meter import Journal, Meter, MeteredVoice
from burnish.prompts import render
from burnish.result import Result, result_of
from burnish.revisers.agent import AgentReviser
from burnish.revisers.base import Reviser
from burnish.revisers.brief import FunctionReviser
from burnish.revisers.drafting import lesson
from burnish.revisers.fixers import Fixers
from burnish.revisers.model import ModelReviser
from burnish.revisers.prompting import Orders
from burnish.revisers.stepping import StepReviser
from burnish.run.backend import LiveSeam
from burnish.run.config import Order
from burnish.run.holdout import Holdout
from burnish.run.inputs import caveats, command_lines, destination_for, subject_of
from burnish.run.lessons import Tutor
from burnish.run.recorder import Recorder
from burnish.run.resolve import plan
from burnish.run.resources import Shop
from burnish.run.resume import restore
from burnish.run.review import Person, Reviewer
from burnish.text.draft import Draft
from burnish.tracing import Tracer
from burnish.workspace.copy import WorkCopy
from burnish.workspace.naming import files_named
from burnish.workspace.project import store_folder
from burnish.workspace.shell import Shell
from burnish.workspace.since import Since

CHECK_TIMEOUT = 300.0
AGENT_PATIENCE = 6
"""An agent runs the checks itself, several times."""


class Job:
    """Making one reads the draft and refuses bad input, so that nothing is spent on it."""

    def __init__(
        self,
        order: Order,
        emit: Emit,
        *,
        recorder: Recorder | None = None,
        person: Person | None = None,
        shared: tuple[Shop, Journal] | None = None,
    ) -> None:
        """`shared` is what the runs of a batch have in common."""
        self.order, self.plan, self._watcher, self._recorder = order, plan(order, emit), emit, recorder
        earlier, lines = recorder and recorder.earlier, command_lines(order)
        self.subject = subject_of(order, earlier.start if earlier else None, emit)
        self.start = self.subject.start
        if order.suite and self.start and len(self.start.files) != 1:
            raise UsageError(f"--suite refines one file, and this draft has {len(self.start.files):,}")
        self._destination = earlier.destination if earlier else destination_for(order, self.subject)
        self.history = History(from_task=self.start is None, first=order.first_attempt)
        task = render("method.j2", task=order.task) if order.suite else order.task
        self.orders = Orders(task, order.keep, self.plan.strategy.in_parts, order.feedback)
        self._alone = shared is None
        self._shop, journal = shared or (Shop(order, emit, left_out=self.start.files if self.start else ()), recorder)
        self.meter = Meter(self.plan.budget, journal, Tracer(), emit)
        self._named = [path for line in lines for path in files_named(*line)]
        self._copies: list[WorkCopy] = []
        self.seam = self._seam(person)
        for caveat in caveats(order, self.start or Draft({})):
            emit(Notice(caveat))

    async def run(self) -> Result:
        recorder, meter = self._recorder, self.meter
        async with aclosing(self):
            with meter.tracer.run(self.order.strategy) as note:
                if recorder and recorder.earlier:
                    self.history = await restore(recorder, self.order, self.seam, meter, self.history)
                elif recorder:
                    recorder.begin(self.order, self.start, self._destination)
                result = await self._refine()
                note({"burnish.stop": result.stop})
            return recorder.finish(result) if recorder else result

    async def _refine(self) -> Result:
        tutor, held_out = self._tutor(), self.plan.holdout
        holdout = Holdout(self._suite("held-out cases", held_out), self.meter, self._watcher) if held_out else None
        if tutor:
            self.history = tutor.brief(self.history, self._recorder.id if self._recorder else None)
        if holdout:
            await holdout.before(self.start)
        self.history, ending = await loop.run(self.history, self.plan.limits, self.seam, self._emit)
        accuracy = await holdout.after(self.history) if holdout else None
        update = await tutor.learn(self.history, ending) if tutor else None
        result = result_of(self.history, ending, self.meter.usage, self.start, self._destination)
        lessons = list(dict.fromkeys([*result.lessons, *(tutor.learnt if tutor else ())]))
        return await self._with_caveats(replace(result, holdout=accuracy, playbook=update, lessons=lessons))

    async def _with_caveats(self, result: Result) -> Result:
        """Add what the checks could not prove."""
        winner, unread = self.history.winner, []
        if winner and self.start:
            with suppress(Halt):
                unread = await self.meter.guard(lambda: unread_by_the_tests(self._panel, winner.start, winner.best))
        notes = list(dict.fromkeys(copy.caveat for copy in self._copies if copy.caveat))
        if unread:
            notes.append(unread_in_words(unread))
        return replace(result, notes=notes, usage=self.meter.usage, _unverified=bool(unread))

    async def aclose(self) -> None:
        await self._panel.scheduler.stop()
        for copy in self._copies:
            self._shop.take_back(copy)
        if self._recorder:
            self._recorder.release()
        if self._alone:
            await self._shop.close()

    @property
    def best(self) -> Measurement | None:
        return self.history.winner.best if self.history.winner else None

    def _seam(self, person: Person | None) -> LiveSeam:
        order, emit, start, bench = self.order, self._watcher, self.start, self._new_bench()
        critic = Critic(self._voice(self.plan.critic, judging=True), order.task, shares_context=order.shared_context)
        feedback = FeedbackCheck(order.feedback, start, None if person else critic)
        stepwise = self.plan.strategy.search == "chain"
        unsummed = stepwise and not any(isinstance(check, ArithmeticCheck) for check in order.checks)
        checks: list[Check] = [
            *[AnswerCheck()] * stepwise,
            *[ArithmeticCheck()] * unsummed,
            *(part for check in order.checks for part in apart(check)),
            *([self._suite(SUITE, self.plan.suite)] if self.plan.suite else []),
            *([RubricCheck(self.plan.criteria, critic)] if self.plan.criteria else []),
            *([feedback] if order.feedback or person else []),
        ]
        excuses = Excuses(order.ignore, None if order.since is None else Since(order.since, bench.copy.cwd), start)
        scheduler = Scheduler(
            by_name(checks), bench, self._new_bench, self.plan.limits.rules.jobs, emit, self.meter.tracer
        )
        self._panel = Panel(scheduler, excuses, emit, strict=order.strict)
        outsider = _reviser(order, self.orders.task, bench, emit)
        writer = StepReviser if stepwise else ModelReviser
        return LiveSeam(
            self.subject,
            self.meter,
            self._panel,
            writer([*map(self._voice, self.plan.tiers)], self.orders, self.subject.scope, emit),
            emit,
            fixers=Fixers(order.fixers, bench, emit),
            outsider=self._recorder.remembering(outsider) if self._recorder and outsider else outsider,
            reviewer=Reviewer(person, feedback) if person else None,
            halving=self.plan.strategy.halving,
        )

    def _new_bench(self) -> Bench:
        order = self.order
        self._copies.append(copy := self._shop.lend(self.subject.scope, self._named, order))
        return Bench(
            copy, Shell(copy, self._shop.sandbox), order.check_timeout or CHECK_TIMEOUT, self.start, order.task
        )

    def _suite(self, name: str, cases: Sequence[Case]) -> SuiteCheck:
        return SuiteCheck(name, cases, self._voice(self.plan.tiers[0], judging=True), self.order.judge, self._watcher)

    def _tutor(self) -> Tutor | None:
        order, voice = self.order, self._voice(self.plan.tiers[-1])
        if order.playbook is None:
            return None
        # A small model's lessons say less than the findings do, and an agent's user may have no model at all.
        mute = voice.small or ((order.agent or order.reviser) and not order.models)
        files = self.start.files if self.start else {}
        subject = " ".join([order.task or "", *(f"{path} {file.text[:500]}" for path, file in [*files.items()][:8])])
        folder = self._recorder.folder if self._recorder else store_folder()
        wording = None if mute else partial(lesson, voice, order.task, general=True)
        return Tutor(order.playbook, folder, subject, wording, self._watcher)

    def _voice(self, spec: object, *, judging: bool = False) -> MeteredVoice:
        load = partial(self._shop.model, spec)
        return MeteredVoice(self.meter, models.name_of(spec), load, self.plan.price, judging=judging)

    def _emit(self, event: Event) -> None:
        if self._recorder:
            self._recorder.note(event)
        self.meter.tracer.note(event)
        self._watcher(event)


def _reviser(order: Order, task: str | None, bench: Bench, emit: Emit) -> Reviser | None:
    if order.agent:
        timeout = order.agent_timeout or AGENT_PATIENCE * bench.timeout
        return AgentReviser(order.agent, order.agent_folder, bench.copy, timeout, task, emit)
    return FunctionReviser(order.reviser, task, bench.copy.scope) if order.reviser else None
