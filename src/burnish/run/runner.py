"""One run, put together from what the user asked for. The library and the command both start here."""

from collections.abc import Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial

from burnish import loop
from burnish.checks.answer_check import AnswerCheck
from burnish.checks.arithmetic_check import ArithmeticCheck
from burnish.checks.base import Check, CheckContext
from burnish.checks.commands import apart
from burnish.checks.critic import RubricCheck
from burnish.checks.feedback import FeedbackCheck
from burnish.checks.filters import FindingFilters
from burnish.checks.proof import unread_by_the_tests, unread_in_words
from burnish.checks.runner import CheckRunner, by_name
from burnish.checks.scheduler import Scheduler
from burnish.checks.small_critic import critic_for
from burnish.checks.suites import SUITE, Case, SuiteCheck
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Event, Notice
from burnish.core.gradient import Measurement
from burnish.core.history import History
from burnish.core.stopping import Halt
from burnish.metering.client import MeteredClient
from burnish.metering.journal import Journal
from burnish.metering.meter import Meter
from burnish.prompts import render
from burnish.result import Result, result_of
from burnish.revisers.agent import AgentReviser
from burnish.revisers.base import Reviser
from burnish.revisers.brief import FunctionReviser
from burnish.revisers.drafting import lesson
from burnish.revisers.fixers import Fixers
from burnish.revisers.model import ModelReviser
from burnish.revisers.prompting import Instructions
from burnish.revisers.stepping import StepReviser
from burnish.run.backend import LiveBackend
from burnish.run.config import RunConfig
from burnish.run.holdout import Holdout
from burnish.run.inputs import caveats, command_lines, destination_for, read_inputs
from burnish.run.lessons import RunLessons
from burnish.run.recorder import Recorder
from burnish.run.resolve import resolve
from burnish.run.resources import Resources
from burnish.run.resume import restore
from burnish.run.review import Person, Reviewer
from burnish.text.draft import Draft
from burnish.tracing import Tracer
from burnish.workspace.command_files import files_named
from burnish.workspace.copy import WorkCopy
from burnish.workspace.project import store_folder
from burnish.workspace.shell import Shell
from burnish.workspace.since import Since

CHECK_TIMEOUT = 300.0
AGENT_PATIENCE = 6
"""An agent runs the checks itself, several times."""


class Runner:
    """Making one reads the draft and refuses bad input, so that nothing is spent on it."""

    def __init__(
        self,
        config: RunConfig,
        emit: Emit,
        *,
        recorder: Recorder | None = None,
        person: Person | None = None,
        shared: tuple[Resources, Journal] | None = None,
    ) -> None:
        """`shared` is what the runs of a batch have in common."""
        self.config, self.resolved, self._watcher, self._recorder = config, resolve(config, emit), emit, recorder
        earlier, lines = recorder and recorder.earlier, command_lines(config)
        self.inputs = read_inputs(config, earlier.start if earlier else None, emit)
        self.start = self.inputs.start
        if config.suite and self.start and len(self.start.files) != 1:
            raise UsageError(f"--suite refines one file, and this draft has {len(self.start.files):,}")
        self._destination = earlier.destination if earlier else destination_for(config, self.inputs)
        self.history = History(from_task=self.start is None, first=config.first_attempt)
        task = render("method.j2", task=config.task) if config.suite else config.task
        self.instructions = Instructions(task, config.keep, self.resolved.strategy.in_parts, config.feedback)
        self._alone = shared is None
        self._resources, journal = shared or (
            Resources(config, emit, left_out=self.start.files if self.start else ()),
            recorder,
        )
        self.meter = Meter(self.resolved.budget, journal, Tracer(), emit)
        self._named = [path for line in lines for path in files_named(*line)]
        self._copies: list[WorkCopy] = []
        self.backend = self._backend(person)
        for caveat in caveats(config, self.start or Draft({})):
            emit(Notice(caveat))

    async def run(self) -> Result:
        recorder, meter = self._recorder, self.meter
        async with aclosing(self):
            with meter.tracer.run(self.config.strategy) as note:
                if recorder and recorder.earlier:
                    self.history = await restore(recorder, self.config, self.backend, meter, self.history)
                elif recorder:
                    recorder.begin(self.config, self.start, self._destination)
                result = await self._refine()
                note({"burnish.stop": result.stop})
            return recorder.finish(result) if recorder else result

    async def _refine(self) -> Result:
        run_lessons, held_out = self._run_lessons(), self.resolved.holdout
        holdout = Holdout(self._suite("held-out cases", held_out), self.meter, self._watcher) if held_out else None
        if run_lessons:
            self.history = run_lessons.brief(self.history, self._recorder.id if self._recorder else None)
        if holdout:
            await holdout.before(self.start)
        search = self.resolved.strategy.search
        self.history, ending = await loop.run(self.history, search, self.resolved.limits, self.backend, self._emit)
        accuracy = await holdout.after(self.history) if holdout else None
        update = await run_lessons.learn(self.history, ending) if run_lessons else None
        result = result_of(self.history, search, ending, self.meter.usage, self.start, self._destination)
        lessons = list(dict.fromkeys([*result.lessons, *(run_lessons.learnt if run_lessons else ())]))
        return await self._with_caveats(replace(result, holdout=accuracy, playbook=update, lessons=lessons))

    async def _with_caveats(self, result: Result) -> Result:
        """Add what the checks could not prove."""
        winner, unread = self.history.winner, []
        if winner and self.start:
            with suppress(Halt):
                unread = await self.meter.guard(
                    lambda: unread_by_the_tests(self._check_runner, winner.start, winner.best)
                )
        notes = list(dict.fromkeys(copy.caveat for copy in self._copies if copy.caveat))
        if unread:
            notes.append(unread_in_words(unread))
        return replace(result, notes=notes, usage=self.meter.usage, _unverified=bool(unread))

    async def aclose(self) -> None:
        await self._check_runner.scheduler.stop()
        for copy in self._copies:
            self._resources.return_copy(copy)
        if self._recorder:
            self._recorder.release()
        if self._alone:
            await self._resources.close()

    @property
    def best(self) -> Measurement | None:
        return self.history.winner.best if self.history.winner else None

    def _backend(self, person: Person | None) -> LiveBackend:
        config, emit, start, context = self.config, self._watcher, self.start, self._new_context()
        critic = critic_for(
            self._client(self.resolved.critic, judging=True), config.task, shares_context=config.shared_context
        )
        feedback = FeedbackCheck(config.feedback, start, None if person else critic)
        stepwise = self.resolved.strategy.search.stepwise
        unsummed = stepwise and not any(isinstance(check, ArithmeticCheck) for check in config.checks)
        checks: list[Check] = [
            *[AnswerCheck()] * stepwise,
            *[ArithmeticCheck()] * unsummed,
            *(part for check in config.checks for part in apart(check)),
            *([self._suite(SUITE, self.resolved.suite)] if self.resolved.suite else []),
            *([RubricCheck(self.resolved.criteria, critic)] if self.resolved.criteria else []),
            *([feedback] if config.feedback or person else []),
        ]
        filters = FindingFilters(
            config.ignore, None if config.since is None else Since(config.since, context.copy.cwd), start
        )
        scheduler = Scheduler(
            by_name(checks), context, self._new_context, self.resolved.limits.rules.jobs, emit, self.meter.tracer
        )
        self._check_runner = CheckRunner(scheduler, filters, emit, strict=config.strict)
        outsider = _reviser(config, self.instructions.task, context, emit)
        writer = StepReviser if stepwise else ModelReviser
        return LiveBackend(
            self.inputs,
            self.meter,
            self._check_runner,
            writer([*map(self._client, self.resolved.tiers)], self.instructions, self.inputs.scope, emit),
            emit,
            fixers=Fixers(config.fixers, context, emit),
            outsider=self._recorder.remembering(outsider) if self._recorder and outsider else outsider,
            reviewer=Reviewer(person, feedback) if person else None,
            halving=self.resolved.strategy.halving,
        )

    def _new_context(self) -> CheckContext:
        config = self.config
        self._copies.append(copy := self._resources.borrow_copy(self.inputs.scope, self._named, config))
        return CheckContext(
            copy, Shell(copy, self._resources.sandbox), config.check_timeout or CHECK_TIMEOUT, self.start, config.task
        )

    def _suite(self, name: str, cases: Sequence[Case]) -> SuiteCheck:
        return SuiteCheck(
            name, cases, self._client(self.resolved.tiers[0], judging=True), self.config.judge, self._watcher
        )

    def _run_lessons(self) -> RunLessons | None:
        config, client = self.config, self._client(self.resolved.tiers[-1])
        if config.playbook is None:
            return None
        # A small model's lessons say less than the findings do, and an agent's user may have no model at all.
        mute = client.profile.small or ((config.agent or config.reviser) and not config.models)
        files = self.start.files if self.start else {}
        topic = " ".join([config.task or "", *(f"{path} {file.text[:500]}" for path, file in [*files.items()][:8])])
        folder = self._recorder.folder if self._recorder else store_folder()
        wording = None if mute else partial(lesson, client, config.task, general=True)
        return RunLessons(config.playbook, folder, topic, wording, self._watcher)

    def _client(self, spec: object, *, judging: bool = False) -> MeteredClient:
        load = partial(self._resources.model, spec)
        return MeteredClient(self.meter, spec, load, self.resolved.price, judging=judging)

    def _emit(self, event: Event) -> None:
        if self._recorder:
            self._recorder.note(event)
        self.meter.tracer.note(event)
        self._watcher(event)


def _reviser(config: RunConfig, task: str | None, context: CheckContext, emit: Emit) -> Reviser | None:
    if config.agent:
        timeout = config.agent_timeout or AGENT_PATIENCE * context.timeout
        return AgentReviser(config.agent, config.agent_folder, context.copy, timeout, task, emit)
    return FunctionReviser(config.reviser, task, context.copy.scope) if config.reviser else None
