"""Run the checks that vetting one diff asks for."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Collection, Coroutine
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from burnish.checks.base import CheckContext
from burnish.checks.commands.check import apart
from burnish.checks.running.confinement_needs import (
    OwnCode,
    confinement_notes,
    refuse_if_confinement_fails,
    refused_writes,
)
from burnish.checks.running.filters import FindingFilters, likeness
from burnish.checks.running.runner import CheckRunner, by_name
from burnish.checks.running.scheduler import Scheduler
from burnish.checks.running.sees_work_copy import blind_to_the_copy
from burnish.checks.scores import command_of
from burnish.core.budget import Budget
from burnish.core.deciding import Ask
from burnish.core.errors import SetupError, UsageError
from burnish.core.events import Emit
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Suite
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.unverified import blind_spots, rewriting_checks
from burnish.core.judge.vet.evidence import Evidence, evidence_on, look_for_fixes, look_for_harm, take_as_harmless
from burnish.core.judge.vet.sides import Roles
from burnish.core.judge.vet.verdicts import verdicts_from
from burnish.core.judge.vet.weakening import may_weaken
from burnish.core.judge.wording import probes_in_words
from burnish.core.measuring import Question
from burnish.core.probes import ProbeQuestion
from burnish.core.stopping import CAPS
from burnish.loop import answer
from burnish.models.metering.meter import Meter
from burnish.run.inputs import command_lines, judges_of
from burnish.run.options.config import RunConfig
from burnish.run.options.resolve import rules_of
from burnish.run.own_code import own_commit
from burnish.run.refine import CHECK_TIMEOUT
from burnish.run.resources import Resources
from burnish.run.vet.diff import Diff, read_diff, unjudged_in_words
from burnish.run.vet.remembered import TestMemory
from burnish.run.vet.result import Vetting, vetting_of
from burnish.tracing import Tracer
from burnish.workspace.command_files import files_named
from burnish.workspace.confinement.policy import Confinement
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.references import References
from burnish.workspace.files.scope import Scope
from burnish.workspace.files.snapshots import Snapshots
from burnish.workspace.shell.running import Shell

if TYPE_CHECKING:
    from burnish.run.probes.prober import Prober

NO_CHECKS = "there is nothing to vet with: give a --check, or run `burnish init` to find this project's checks"


class VetRunner:
    """Vets one diff. Close it when it is done."""

    def __init__(self, config: RunConfig, diff: Diff, base: str, emit: Emit, own_code: Callable[[], OwnCode]) -> None:
        """`own_code` gives the version of the project that is the user's own, which is usually the base."""
        if not config.checks:
            raise UsageError(NO_CHECKS)
        config.validate_options()
        if config.task and not config.probe:
            raise UsageError("--task is for judging what probes show, so it needs --probe")
        self._config, self._diff, self._base, self._rules = config, diff, base, rules_of(config)
        self._names, self._own_code, self._emit = diff.names, own_code, emit
        self._resources = Resources(config, emit, left_out=[*self._names, *diff.unstaged])
        self._confinement = Confinement(config.policy, beside_code=diff.has_code)
        self._copies: list[WorkCopy] = []
        checks = by_name([part for check in config.checks for part in apart(check)])
        self._commands = {name: command for name, check in checks.items() if (command := command_of(check))}
        self._roles = Roles(judges_of(config), [name for name, each in self._commands.items() if each.is_known_linter])
        self._context = self._new_context()
        self._scheduler = Scheduler(checks, self._context, self._new_context, self._rules.jobs, emit, Tracer())
        filters = FindingFilters(config.ignore, None, None)
        self._checks = CheckRunner(self._scheduler, filters, strict=config.strict)
        self._memory = TestMemory(self._context.copy.root, checks, config.policy)
        self._meter = Meter(
            Budget(tokens=config.max_total_tokens, cost=config.max_cost), None, Tracer(), emit, config.max_output_tokens
        )
        self._prober = self._new_prober() if config.probe else None
        self._evidence: Evidence | None = None
        self._unverified: list[str] = []
        self.old_failures: list[str] | None = None
        """The base's blockers, if it was measured, in the form that `screen` takes."""
        self.confinement_notes: list[str] = []
        """What the checks may have missed or failed since they ran confined."""
        self._notes_on_the_diff: list[str] = []
        """Such notes from the new version. They are held until it is known whether the diff weakens the checks."""

    async def run(self, interrupt: asyncio.Event | None = None) -> Vetting:
        """Judge every edit. At the `interrupt`, or when the time is up, give what has been found so far."""

        async def gather() -> None:
            evidence = await self._look_for_harm(await self._measure_working_tree())
            await answer(look_for_fixes(evidence, thorough=self._config.max_seconds is not None), self._checks.measure)

        if self._diff.base != self._diff.working:
            await _until(gather(), interrupt or asyncio.Event(), self._config.max_seconds)
        return self._result(interrupted=bool(interrupt and interrupt.is_set()))

    async def screen(self, old_failures: Collection[str]) -> Vetting:
        """Look only for harm, weakening and changes of behaviour.

        One run is enough where only these old failures show, no test is skipped, and the diff could hide nothing.
        """
        diff = self._diff
        if diff.base != diff.working:
            whole = await self._measure_working_tree()
            evidence = self._evidence_on(replace(whole, draft=diff.base, defects=_failing(whole)))
            is_no_worse = all(whole.complete.values()) and not Counter(_keys(whole)) - Counter(old_failures)
            skips = any(isinstance(report, Suite) and report.skips for report in whole.reports.values())
            if is_no_worse and not skips and not may_weaken(evidence.sides):
                self._evidence = evidence
                await answer(take_as_harmless(evidence), self._checks.measure)
                await self._look_for_blind_spots(evidence.trials.base, whole)
            else:
                await self._look_for_harm(whole)
        return self._result(interrupted=False)

    async def aclose(self) -> None:
        await self._scheduler.stop()
        await self._resources.close()

    async def _measure_working_tree(self) -> Measurement:
        """Measure the working tree.

        A check that cannot start is the user's mistake, unless it starts on the base: then the diff broke it.
        """
        question = Question(self._diff.working, traced=True)
        try:
            whole = await self._checks.measure(question)
        except SetupError:
            raise
        except UsageError:
            await self._checks.measure(Question(self._diff.base))
            whole = await self._checks.measure(question)
        self._notes_on_the_diff = list(confinement_notes(whole, self._scheduler.checks, self._context))
        self._memory.keep(self._diff.trees[1], whole)
        return whole

    async def _look_for_harm(self, whole: Measurement) -> Evidence:
        base = await self._memory.measure(self._diff.trees[0], self._diff.base, whole, self._checks)
        self.confinement_notes += await refuse_if_confinement_fails(
            base, self._scheduler.checks, self._context, self._own_code, self._emit
        )
        self.confinement_notes += confinement_notes(base, self._scheduler.checks, self._context)
        self.old_failures = _keys(base)
        await self._look_for_blind_spots(base, whole)
        self._evidence = evidence = self._evidence_on(base)
        await answer(look_for_harm(evidence), self._reply)
        return evidence

    async def _reply(self, question: Ask) -> object:
        if isinstance(question, Question):
            return await self._checks.measure(question)
        assert self._prober
        assert isinstance(question, ProbeQuestion)
        await self._scheduler.stop()
        return await self._prober.answer(question)

    async def _look_for_blind_spots(self, base: Measurement, whole: Measurement) -> None:
        """Note why the checks could not have seen harm, as far as that is known before any test is run again."""
        causes = list(refused_writes(base, whole, self._scheduler.checks, self._context))
        self._unverified = causes or await blind_to_the_copy(self._scheduler, base, whole)

    def _evidence_on(self, base: Measurement) -> Evidence:
        return evidence_on(base, self._diff.working, self._rules, self._roles)

    def _result(self, *, interrupted: bool) -> Vetting:
        diff, config = self._diff, self._config
        evidence = self._evidence or self._evidence_on(Measurement(diff.base, {}))
        verdicts = verdicts_from(evidence)
        with_steps = [name for name, command in self._commands.items() if command.may_stop_before_its_tests]
        causes = [*self._unverified, *blind_spots(verdicts.base, verdicts.whole, with_steps)]
        changed = diff.working.changed_from(diff.base)
        rewriting = list(rewriting_checks(verdicts.whole, changed)) if changed else []
        causes += rewriting
        if diff.unjudged:
            causes.append(unjudged_in_words(diff.unjudged))
        if verdicts.edits and not evidence.harm_is_known and not interrupted:
            causes.append(f"the time ran out before harm was ruled out. Raise --max-seconds ({config.max_seconds:g})")
        if (halted := self._meter.halted) and halted.stop == "error":
            causes.append(f"probing failed: {halted.reason}. Mend that, or do without --probe")
        notes = [
            *probes_in_words([verdicts.probes]),
            *self._meter.notes,
            *diff.notes,
            *dict.fromkeys(copy.caveat for copy in self._copies if copy.caveat),
        ]
        # A diff that weakens the checks explains their skipped tests itself.
        if all(edit.verdict != "weakens" for edit in verdicts.edits):
            self.confinement_notes += self._notes_on_the_diff
        notes += *([] if rewriting else self._scheduler.rewrite_notes), *dict.fromkeys(self.confinement_notes)
        vetting = vetting_of(verdicts, causes, notes, config, base=self._base, interrupted=interrupted)
        return replace(vetting, check_runs=self._scheduler.runs, usage=self._meter.usage)

    def _new_prober(self) -> "Prober":
        from burnish.run.probes.prober import Prober  # without --probe, nothing of the models is loaded

        return Prober(
            self._config,
            self._resources,
            self._meter,
            self._emit,
            references=References(tests_in=self._context.copy.root, encoding=self._config.encoding, with_code=True),
            new_copy=lambda: self._new_context().copy,
            endured=(*CAPS, "error"),
        )

    def _new_context(self) -> CheckContext:
        config = self._config
        named = [path for line in command_lines(config) for path in files_named(*line)]
        staged = {name: file for name, file in self._diff.unstaged.items() if file}
        copy = self._resources.borrow_copy(Scope(Path.cwd(), self._names, follows_links=False), named, config, staged)
        self._copies.append(copy)
        shell = Shell(copy, self._confinement)
        return CheckContext(copy, shell, config.check_timeout or CHECK_TIMEOUT, self._diff.base, None)


async def _until(work: Coroutine[Any, Any, None], interrupt: asyncio.Event, seconds: float | None) -> None:
    """Do the work, but drop it at the interrupt or after so many seconds."""
    working, waiting = asyncio.ensure_future(work), asyncio.ensure_future(interrupt.wait())
    try:
        await asyncio.wait([working, waiting], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        waiting.cancel()
        await asyncio.gather(working, waiting, return_exceptions=True)
    if not working.cancelled():
        working.result()


def _failing(measurement: Measurement) -> tuple[Defect, ...]:
    return tuple(defect for defect in measurement.defects if defect.span is None)


def _keys(measurement: Measurement) -> list[str]:
    return [
        json.dumps(defect.key if type(defect.finding) is Failure else likeness(defect))
        for defect in measurement.blockers
    ]


def code_at(snapshots: Snapshots, tree: str, config: RunConfig) -> OwnCode:
    """The whole project as a commit or tree has it."""
    diff = read_diff(snapshots, tree, snapshots.take(), encoding=config.encoding)
    return own_commit(config, tree, diff.base, [*diff.names, *diff.left_in_place])
