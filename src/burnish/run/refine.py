"""One run, put together from what the user asked for. The library and the command both start here."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from burnish import loop
from burnish.checks.answer_check import AnswerCheck
from burnish.checks.arithmetic_check import ArithmeticCheck
from burnish.checks.base import Check, CheckContext, record_checks, record_reader
from burnish.checks.commands.check import apart
from burnish.checks.critic.change_review import ChangeReviewer
from burnish.checks.critic.feedback import FeedbackCheck
from burnish.checks.critic.function import FunctionCritic
from burnish.checks.critic.rubric_checks import AutoRubricCheck, TranslationCheck, rubric_checks
from burnish.checks.critic.rubrics import AUTO, Criterion, is_named
from burnish.checks.critic.small_model import critic_for
from burnish.checks.running.confinement_needs import OwnCode, confinement_notes, refuse_if_confinement_fails
from burnish.checks.running.filters import FindingFilters
from burnish.checks.running.runner import CheckRunner, by_name
from burnish.checks.running.scheduler import Scheduler
from burnish.checks.scores import command_of
from burnish.checks.suites.answering import by_function, by_model
from burnish.checks.suites.cases import Case, method_of, require_a_slot, slots_in
from burnish.checks.suites.check import SUITE, SuiteCheck
from burnish.checks.suites.grading import grader_for, is_command
from burnish.checks.suspects import SuspectLines
from burnish.core.diagnosis import far_from_right
from burnish.core.events import Checkpoint, Emit, Event, Notice, RoundEnded
from burnish.core.findings.defect import Defect
from burnish.core.findings.gradient import Measurement
from burnish.core.history import History
from burnish.core.judge.unverified import idle_suites, rewriting_checks
from burnish.core.measuring import Question
from burnish.core.stopping import CAPS, Ending
from burnish.models.metering.client import MeteredClient
from burnish.models.metering.journal import Journal
from burnish.models.metering.meter import Meter
from burnish.prompts import render
from burnish.result import Result, result_of
from burnish.revisers.agents.command import AgentCommand, AgentReviser
from burnish.revisers.base import Reviser
from burnish.revisers.drafting import lesson
from burnish.revisers.fixers import Fixers
from burnish.revisers.function import FunctionReviser
from burnish.revisers.model import ModelReviser
from burnish.revisers.prompting import Instructions
from burnish.revisers.stepping import StepReviser
from burnish.run.approval import Approval, Person
from burnish.run.backend import LiveBackend
from burnish.run.commit import Committer
from burnish.run.holdout import Holdout
from burnish.run.inputs import caveats, command_lines, destination_for, read_inputs, references_of
from burnish.run.lessons import RunLessons
from burnish.run.options.config import RunConfig
from burnish.run.options.resolve import resolve, with_default_rubric
from burnish.run.own_code import own_files
from burnish.run.points import read_points
from burnish.run.proof import unverified_for, with_proof
from burnish.run.recorder import Recorder
from burnish.run.resources import Resources
from burnish.run.resume import restore
from burnish.text.draft import Draft
from burnish.text.packaged import with_note_on_numbers
from burnish.tracing import Tracer
from burnish.workspace.command_files import files_named
from burnish.workspace.confinement.policy import TRUSTED, UNCONFINED
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.since import Since
from burnish.workspace.project import store_folder
from burnish.workspace.shell.running import Shell

if TYPE_CHECKING:
    from burnish.run.probes.prober import Prober

CHECK_TIMEOUT = 300.0
AGENT_PATIENCE = 6
"""How many times longer than a check an agent may take, since it runs the checks itself."""


class Runner:
    """Sets up and runs the loop once. The constructor reads the draft and refuses bad input before any spending."""

    def __init__(
        self,
        config: RunConfig,
        emit: Emit,
        *,
        recorder: Recorder | None = None,
        person: Person | None = None,
        shared: tuple[Resources, Journal] | None = None,
        own_code: Callable[[], OwnCode | None] | None = None,
    ) -> None:
        """`person` approves each round. `shared` is what the runs of a batch have in common.

        `own_code` gives the user's own version of the project, where the files as they stand are an agent's.
        """
        self._own_code = own_code or self._own_files
        self._start_notes: list[str] = []
        self._watcher = emit
        self._recorder = recorder
        config.validate()

        resumed = recorder.earlier if recorder else None
        self.inputs = read_inputs(config, resumed.start if resumed else None, emit)
        self.start = self.inputs.start
        if not resumed:
            config = replace(with_default_rubric(config, self.start), points=read_points(config, self.start, emit))
        self.config = config
        self.resolved = resolve(config, emit)
        require_a_slot(self.resolved.suite, self.start)
        require_a_slot(self.resolved.holdout, self.start)
        self._destination = resumed.destination if resumed else destination_for(config, self.inputs)
        self.committer = Committer(config, self.start) if config.commit else None
        self.history = History(from_task=self.start is None, first=config.first_attempt)

        journal: Journal | None = recorder
        self._owns_resources = shared is None
        if shared:
            self._resources, journal = shared
        else:
            self._resources = Resources(config, emit, left_out=self.start.files if self.start else ())
        self.meter = Meter(self.resolved.budget, journal, Tracer(), emit, config.max_output_tokens)
        self.instructions = self._instructions()

        self._named_files = [path for line in command_lines(config) for path in files_named(*line)]
        self._copies: list[WorkCopy] = []
        self._context = context = self._new_context()
        checks, self._feedback = self._checks(judge_feedback=person is None)
        self._check_runner = self._new_check_runner(checks, context)
        self.scheduler = self._check_runner.scheduler
        self._suspect_lines = SuspectLines(self.scheduler, self.resolved.budget.seconds, emit)
        self.backend = self._new_backend(context, Approval(person, self._feedback) if person else None)
        for caveat in caveats(config, self.start or Draft({})):
            emit(Notice(caveat))

    async def run(self) -> Result:
        """Refine the draft, or go on with the stored run, and release what the run held."""
        recorder, meter = self._recorder, self.meter
        async with aclosing(self):
            with meter.tracer.run(self.config.strategy) as note:
                if recorder and recorder.earlier:
                    for each in recorder.earlier.run.winning_rounds:
                        self._feedback.recall(each.step)
                    self.history = await restore(recorder, self.config, self.backend, meter, self.history)
                elif recorder:
                    recorder.begin(self.config, self.start, self._destination)
                result = await self._refine()
                note({"burnish.stop": result.stop})
            result = recorder.finish(result) if recorder else result
            return self.committer.attach(result) if self.committer else result

    async def measure(self, draft: Draft) -> Measurement:
        """Run the checks once on a draft, and release what that held."""
        async with aclosing(self):
            return await self._check_runner.measure(Question(draft))

    async def _refine(self) -> Result:
        """Run the loop, with the playbook's lessons and the held-out cases before and after it."""
        if self.resolved.limits.rounds and not (self.config.agent or self.config.reviser):
            self._resources.prepare(self.resolved.tiers[0])
        run_lessons, holdout = self._run_lessons(), self._holdout()
        if run_lessons:
            self.history = run_lessons.brief(self.history, self._recorder.id if self._recorder else None)
        if holdout:
            await holdout.before(self.start)
        search, limits = self.resolved.strategy.search, self.resolved.limits
        limits = replace(limits, rules=replace(limits.rules, keep=(*limits.rules.keep, *self._slots())))
        self.history, ending = await loop.run(self.history, search, limits, self.backend, self._emit)
        accuracy, overfit = await holdout.after(self.start, self.history) if holdout else (None, None)
        if overfit:
            ending = Ending("regression", overfit)
            self._take_back_gains(overfit)
        update = await run_lessons.learn(self.history, ending) if run_lessons else None
        result = result_of(
            self.history,
            search,
            ending,
            self.meter.usage,
            self.start,
            self._destination,
            points=self._feedback.points,
            annotated=self.config.annotate,
            author=self.config.author,
        )
        lessons = list(result.lessons)
        if run_lessons:
            lessons = list(dict.fromkeys([*lessons, *run_lessons.learnt]))
        reading = record_reader(self.config.checks)
        result = replace(result, holdout=accuracy, playbook=update, lessons=lessons, _reading=reading)
        if is_named(self.config.rubric, AUTO):
            result = replace(result, rubric=[each.as_written for each in self.criteria])
        return await self._with_caveats(result)

    def _take_back_gains(self, reason: str) -> None:
        for index, attempt in enumerate(self.history.attempts):
            if attempt.best.draft != self.history.attempts[0].start.draft:
                self.history = self.history.without_gains(attempt.number, reason, self.meter.usage)
                self._emit(RoundEnded(self.history.attempts[index], attempt.best.draft))
                self._emit(Checkpoint(self.history))

    async def _with_caveats(self, result: Result) -> Result:
        """Return the result with notes added on what the checks could not prove."""
        winner = self.history.winner
        rewriting = list(rewriting_checks(winner.best, result.changed)) if winner and result.passed else []
        if winner:
            result = unverified_for([*idle_suites(winner.best), *rewriting, *self._unread_causes()], result)
        if result.holdout and result.holdout.best is None and result.changed:
            result = unverified_for(["the result was not scored on the held-out cases. Resume the run"], result)
        if winner and self.start and result.changed:
            result = await with_proof(result, winner, self._check_runner, self._context, self.meter)
        notes = [*result.notes, *dict.fromkeys(copy.caveat for copy in self._copies if copy.caveat), *self.meter.notes]
        notes += [] if rewriting else self.scheduler.rewrite_notes
        if winner and self.resolved.strategy.only_near_misses and (why := far_from_right(winner.start)):
            notes.append(f"The draft is outside this strategy's scope, which is one that is nearly right: {why}.")
        if not result.passed:
            notes += self._start_notes
        if winner:
            notes += confinement_notes(winner.best, self.scheduler.checks, self._context)
        if self._task_changed_nothing(result):
            self._watcher(
                Notice("The checks pass already, so --task changes nothing. To ask for a change, give --feedback.")
            )
        return replace(result, notes=notes, usage=self.meter.usage)

    def _unread_causes(self) -> list[str]:
        """Give a cause if some file of the folder could not be read, and a check that is no command needed it."""
        checks = self.scheduler.checks.items()
        blind = [name for name, check in checks if not command_of(check) and not isinstance(check, FeedbackCheck)]
        return [f"{blind[0]} did not see every file: {why}" for why in self.inputs.unread.values() if blind][:1]

    def _task_changed_nothing(self, result: Result) -> bool:
        was_to_revise = self._owns_resources and self.start is not None and self.resolved.limits.rounds > 0
        return bool(self.config.task) and was_to_revise and result.passed and not result.rounds

    async def aclose(self) -> None:
        await self.scheduler.stop()
        for copy in self._copies:
            self._resources.return_copy(copy)
        if self._recorder:
            self._recorder.release()
        if self._owns_resources:
            await self._resources.close()

    @property
    def best(self) -> Measurement | None:
        """The best draft so far, with its findings."""
        return self.history.winner.best if self.history.winner else None

    @property
    def criteria(self) -> list[Criterion]:
        """Those of the rubric. Under `--rubric auto` there are none until a draft is measured."""
        written = (check for check in self.scheduler.checks.values() if isinstance(check, AutoRubricCheck))
        return [*self.resolved.criteria, *(each for check in written for each in check.criteria.values())]

    def _slots(self) -> list[str]:
        """The slots of a prompt that its suite's cases fill."""
        if not (self.resolved.suite and self.start):
            return []
        return slots_in(method_of(self.start), self.resolved.suite[0].slots)

    @property
    def _task(self) -> str | None:
        return with_note_on_numbers(self.config.task, self.start)

    def _instructions(self) -> Instructions:
        config, resolved = self.config, self.resolved
        schemas = [check.documents for check in record_checks(config.checks)]
        other_slots = [slot for slot in self._slots() if not slots_in(slot, ["input"])]
        return Instructions(
            task=render("method.j2", task=config.task, slots=other_slots) if config.suite else self._task,
            keep=config.keep,
            in_parts=resolved.strategy.in_parts,
            feedback=[point.in_full for point in config.points],
            schemas=[_schema_text(name, each) for documents in schemas for name, each in documents.items()],
            criteria=[criterion.in_full for criterion in resolved.criteria] if config.rubric else (),
            references=references_of(config, self._resources.sources, self.inputs),
        )

    def _checks(self, *, judge_feedback: bool) -> tuple[list[Check], FeedbackCheck]:
        """Return all the run's checks, and the one among them that holds the feedback.

        Without `judge_feedback`, the person who approves says whether it was met.
        """
        config, resolved = self.config, self.resolved
        client = self._client(resolved.critic, judging=True)
        critic = critic_for(
            client, config.task, self.instructions.references.sources, shares_context=config.shared_context
        )
        checks: list[Check] = []
        if resolved.strategy.search.stepwise:
            checks.append(AnswerCheck())
            if not any(isinstance(check, ArithmeticCheck) for check in config.checks):
                checks.append(ArithmeticCheck())
        for check in config.checks:
            checks += apart(check)
        if resolved.suite:
            checks.append(self._suite(SUITE, resolved.suite))
        if config.critic_function:
            checks.append(FunctionCritic(config.critic_function, [each.text for each in resolved.criteria]))
        elif is_named(config.rubric, AUTO):
            checks.append(AutoRubricCheck(critic))
        elif is_named(config.rubric, "translation"):
            checks.append(TranslationCheck(resolved.criteria, critic, self.instructions.references.sources))
        else:
            checks += rubric_checks(resolved.criteria, critic)
        feedback = FeedbackCheck(config.points, self.start, critic if judge_feedback else None)
        if config.points or not judge_feedback:
            checks.append(feedback)
        return checks, feedback

    def _new_check_runner(self, checks: Sequence[Check], context: CheckContext) -> CheckRunner:
        config, emit = self.config, self._watcher
        since = None if config.since is None else Since(config.since, context.copy.cwd)
        jobs = self.resolved.limits.rules.jobs
        scheduler = Scheduler(by_name(checks), context, self._new_context, jobs, emit, self.meter.tracer)
        filters = FindingFilters(config.ignore, since, self.start)
        return CheckRunner(scheduler, filters, strict=config.strict, unread=self.inputs.unread)

    def _new_backend(self, context: CheckContext, approval: Approval | None) -> LiveBackend:
        strategy, emit = self.resolved.strategy, self._watcher
        clients = [self._client(spec) for spec in self.resolved.tiers]
        kind = StepReviser if strategy.search.stepwise else ModelReviser
        outsider = self._outside_reviser(context)
        if outsider and self._recorder:
            outsider = self._recorder.remembering(outsider)
        return LiveBackend(
            self.inputs,
            self.meter,
            self._check_runner,
            kind(clients, self.instructions, self.inputs.scope, emit, self._locate),
            emit,
            fixers=Fixers(self.config.fixers, context, emit),
            outsider=outsider,
            critic=self._change_reviewer(context)
            if approval is None or self.config.rubric or self.resolved.criteria
            else None,
            feedback=self._feedback,
            prober=self._new_prober,
            approval=approval,
            halving=strategy.halving,
            has_model=self._has_model,
            screen_start=self._screen_start,
        )

    def _new_prober(self) -> "Prober":
        from burnish.run.probes.prober import Prober  # it loads the judge, which a clean draft never needs

        return Prober(
            self.config,
            self._resources,
            self.meter,
            self._watcher,
            references=self.instructions.references,
            new_copy=lambda: self._new_context().copy,
            endured=CAPS,
        )

    async def _screen_start(self, start: Measurement) -> None:
        checks, context = self.scheduler.checks, self._context
        self._start_notes = await refuse_if_confinement_fails(start, checks, context, self._own_code, self._watcher)

    def _own_files(self) -> OwnCode | None:
        """Return the files as the user's own code. None with no draft, or for a batch's item, which may be anyone's."""
        if self.start is None or not self._owns_resources:
            return None
        return own_files(self.config, self.inputs.scope, self.start)

    def _change_reviewer(self, context: CheckContext) -> ChangeReviewer | None:
        """Return the critic that reviews edits, or None if its model is too small for that.

        It is also None where a function is the critic and there is no feedback, since a model then judges only
        feedback.
        """
        client = self._client(self.resolved.critic, judging=True)
        if client.profile.small or (self.config.critic_function and not self.config.points):
            return None
        return ChangeReviewer(client, self._task, context.sources, self._watcher, self.start)

    def _outside_reviser(self, context: CheckContext) -> Reviser | None:
        """Return the agent or the function that revises in place of a model, if there is one."""
        config, task = self.config, self.instructions.task
        sources = [os.path.relpath(path) for path in config.source]
        if config.agent:
            timeout = config.agent_timeout or AGENT_PATIENCE * context.timeout
            command = AgentCommand(config.agent, config.agent_folder, timeout, self.resolved.price)
            policy = UNCONFINED if config.no_sandbox else TRUSTED
            return AgentReviser(command, context.copy, policy, self.meter, task, sources, self._watcher)
        if config.reviser:
            return FunctionReviser(config.reviser, self.instructions, context.copy.scope)
        return None

    async def _locate(self, draft: Draft, defects: Sequence[Defect]) -> list[Defect]:
        return await self.meter.guard(lambda: self._suspect_lines.attach(draft, defects))

    def _new_context(self) -> CheckContext:
        """Borrow a work copy, and return what a check needs to run in it."""
        config = self.config
        copy = self._resources.borrow_copy(self.inputs.scope, self._named_files, config)
        self._copies.append(copy)
        shell = Shell(copy, self._resources.confinement)
        timeout, sources = config.check_timeout or CHECK_TIMEOUT, self.instructions.references.sources
        return CheckContext(copy, shell, timeout, self.start, config.task, sources=sources)

    def _holdout(self) -> Holdout | None:
        if not self.resolved.holdout:
            return None
        return Holdout(self._suite("held-out cases", self.resolved.holdout), self.meter, self._watcher)

    def _suite(self, name: str, cases: Sequence[Case]) -> SuiteCheck:
        config = self.config
        context = self._new_context() if is_command(config.grade) else self._context
        grader = grader_for(config.grade, config.judge, config.grade_folder, context)
        compares = config.judge is None and config.grade in (None, "exact")
        if config.task_function:
            answerer = by_function(config.task_function)
        else:
            client = self._client(config.task_model or self.resolved.tiers[0], judging=True)
            answerer = by_model(client, cases, compares=compares)
        return SuiteCheck(name, cases, answerer, grader, self._watcher)

    @property
    def _has_model(self) -> bool:
        """Someone who brings an agent or a function, and names no model, may have none."""
        return bool(self.config.models) or not (self.config.agent or self.config.reviser)

    def _run_lessons(self) -> RunLessons | None:
        config, client = self.config, self._client(self.resolved.tiers[-1])
        if config.playbook is None:
            return None
        can_word = self._has_model and not client.profile.small  # a small model's lessons say less than findings do
        wording = partial(lesson, client, config.task, general=True) if can_word else None
        files = self.start.files if self.start else {}
        topic = " ".join([config.task or "", *(f"{path} {file.text[:500]}" for path, file in [*files.items()][:8])])
        folder = self._recorder.folder if self._recorder else store_folder()
        return RunLessons(config.playbook, folder, topic, wording, self._watcher)

    def _client(self, spec: object, *, judging: bool = False) -> MeteredClient:
        return self._resources.client(self.meter, spec, judging=judging)

    def _emit(self, event: Event) -> None:
        if self._recorder:
            self._recorder.note(event)
        self.meter.tracer.note(event)
        self._watcher(event)


def _schema_text(name: str, schema: object) -> str:
    """Write a schema for a model to read. One that another refers to has a name."""
    text = json.dumps(schema, ensure_ascii=False, default=str)
    return f"{name}: {text}" if name else text
