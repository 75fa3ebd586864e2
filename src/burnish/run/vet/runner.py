"""Run the checks that vetting one diff asks for."""

import json
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

from burnish.checks.base import CheckContext
from burnish.checks.commands.check import apart
from burnish.checks.running.confinement_needs import OwnCode, confinement_notes, refuse_if_confinement_fails
from burnish.checks.running.filters import FindingFilters, likeness
from burnish.checks.running.runner import CheckRunner, by_name
from burnish.checks.running.scheduler import Scheduler
from burnish.checks.running.sees_work_copy import unread_by_the_tests, unread_in_words
from burnish.core.errors import SetupError, UsageError
from burnish.core.events import Emit
from burnish.core.findings.finding import Failure
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.judge.vet.verdicts import Verdicts, may_weaken, vet
from burnish.core.measuring import Question
from burnish.loop import answer
from burnish.run.inputs import command_lines, judges_of
from burnish.run.options.config import RunConfig
from burnish.run.options.resolve import rules_of
from burnish.run.own_code import own_commit
from burnish.run.refine import CHECK_TIMEOUT
from burnish.run.resources import Resources
from burnish.run.vet.diff import Diff, read_diff
from burnish.run.vet.result import Vetting
from burnish.tracing import Tracer
from burnish.workspace.command_files import files_named
from burnish.workspace.confinement.policy import Confinement
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.scope import Scope
from burnish.workspace.files.snapshots import Snapshots
from burnish.workspace.shell.running import Shell

NO_CHECKS = "there is nothing to vet with: give a --check, or run `burnish init` to find this project's checks"


class VetRunner:
    """Vets one diff. Close it when it is done."""

    def __init__(self, config: RunConfig, diff: Diff, base: str, emit: Emit, own_code: Callable[[], OwnCode]) -> None:
        """`own_code` gives the version of the project that is the user's own, which is usually the base."""
        if not config.checks:
            raise UsageError(NO_CHECKS)
        config.validate_options()
        self._config, self._diff, self._base, self._rules = config, diff, base, rules_of(config)
        self._names, self._own_code, self._emit = diff.names, own_code, emit
        self._judges = judges_of(config)
        self._resources = Resources(config, emit, left_out=self._names)
        self._confinement = Confinement(config.policy, beside_code=diff.has_code)
        self._copies: list[WorkCopy] = []
        checks = by_name([part for check in config.checks for part in apart(check)])
        self._context = self._new_context()
        self._scheduler = Scheduler(checks, self._context, self._new_context, self._rules.jobs, emit, Tracer())
        filters = FindingFilters(config.ignore, None, None)
        self._checks = CheckRunner(self._scheduler, filters, strict=config.strict)
        self._began = time.monotonic()
        self.old_failures: list[str] = []
        """The base's blockers, once it has been measured, in the form that `is_plainly_harmless` takes."""
        self.confinement_notes: list[str] = []
        """What the checks may have missed or failed since they ran confined."""

    async def is_plainly_harmless(self, old_failures: Collection[str]) -> bool:
        """Whether one run of the checks can clear the diff: only old failures show, and nothing is hidden."""
        if self._diff.base == self._diff.working:
            return True
        if may_weaken(self._diff.base, self._diff.working, self._judges):
            return False
        whole = await self._measure_working_tree()
        self._note_confinement(whole)
        return all(whole.complete.values()) and not Counter(_failures(whole)) - Counter(old_failures)

    async def run(self, *, fixes: bool = True) -> Vetting:
        """Judge every edit. Without `fixes`, look only for harm and weakening."""
        diff = self._diff
        if diff.base == diff.working:
            return Vetting(passed=True, reason="nothing has changed", base=self._base, notes=diff.notes)
        self._note_confinement(await self._measure_working_tree())
        base = await self.measure(Question(diff.base))
        checks = self._scheduler.checks
        self.confinement_notes += await refuse_if_confinement_fails(
            base, checks, self._context, self._own_code, self._emit
        )
        self._note_confinement(base)
        self.old_failures = _failures(base)
        verdicts = await answer(vet(base, diff.working, self._rules, judges=self._judges, fixes=fixes), self.measure)
        notes = [*diff.notes, *verdicts.notes, *_blind_spots(verdicts)]
        if fixes and (unread := await unread_by_the_tests(self._checks, verdicts.base, verdicts.whole)):
            notes.append(unread_in_words(unread))
        notes += dict.fromkeys(copy.caveat for copy in self._copies if copy.caveat)
        notes += *self._scheduler.rewrite_notes, *self.confinement_notes
        return self._result(verdicts, notes)

    async def measure(self, question: Question) -> Measurement:
        return await self._checks.measure(question)

    async def aclose(self) -> None:
        await self._scheduler.stop()
        await self._resources.close()

    def _note_confinement(self, measured: Measurement) -> None:
        notes = confinement_notes(measured, self._scheduler.checks, self._context)
        self.confinement_notes = list(dict.fromkeys([*self.confinement_notes, *notes]))

    async def _measure_working_tree(self) -> Measurement:
        """Measure the working tree.

        A check that cannot start is the user's mistake, unless it starts on the base: then the diff broke it.
        """
        try:
            return await self.measure(Question(self._diff.working, traced=True))
        except SetupError:
            raise
        except UsageError:
            await self.measure(Question(self._diff.base))
            return await self.measure(Question(self._diff.working, traced=True))

    def _result(self, verdicts: Verdicts, notes: list[str]) -> Vetting:
        counts = Counter(edit.verdict for edit in verdicts.edits)
        weakens = counts["weakens"] and "weakening" not in self._rules.allow
        change = compare(verdicts.base, verdicts.whole)
        harmed = [harm.defect.finding if harm.defect else Failure(harm.description) for harm in verdicts.harms]
        return Vetting(
            passed=not (counts["harmful"] or weakens or verdicts.unjudged),
            reason=_outcome(counts["harmful"], counts["weakens"], verdicts, allowed=not weakens),
            base=self._base,
            edits=[replace(edit, kept=True) for edit in verdicts.edits],
            findings=harmed,
            fixed=[defect.finding for defect in change.fixed],
            old_findings=len(change.standing),
            flaky=sorted(name for _, name in verdicts.base.flaky),
            notes=notes,
            check_runs=self._scheduler.runs,
            seconds=round(time.monotonic() - self._began, 3),
            _verdicts=verdicts,
        )

    def _new_context(self) -> CheckContext:
        config = self._config
        named = [path for line in command_lines(config) for path in files_named(*line)]
        copy = self._resources.borrow_copy(Scope(Path.cwd(), self._names, follows_links=False), named, config)
        self._copies.append(copy)
        shell = Shell(copy, self._confinement)
        return CheckContext(copy, shell, config.check_timeout or CHECK_TIMEOUT, self._diff.base, None)


def _failures(measurement: Measurement) -> list[str]:
    return [
        json.dumps(defect.key if type(defect.finding) is Failure else likeness(defect))
        for defect in measurement.blockers
    ]


def _blind_spots(verdicts: Verdicts) -> Iterator[str]:
    """Name the checks that failed before in a way that could hide new harm."""
    base, whole = verdicts.base, verdicts.whole
    for check in whole.reports:
        failures = [[d for d in each.blockers if d.finding.check == check] for each in (base, whole)]
        if not base.complete[check] and not whole.complete[check]:
            yield f"{check} does not run to the end, on the base either, so it may hide new harm."
        elif all(any(not d.finding.rule and not d.finding.line for d in each) for each in failures):
            yield f"{check} fails on the base too, and names no tests or places, so it may hide new harm."


def _outcome(harmful: int, weakening: int, verdicts: Verdicts, *, allowed: bool) -> str:
    parts = []
    if harmful:
        parts.append(f"{harmful:,} harmful edit{'s' * (harmful > 1)}")
    if verdicts.unjudged:
        parts.append("harm that could not be traced to one edit")
    if weakening:
        edits = "1 edit that weakens" if weakening == 1 else f"{weakening:,} edits that weaken"
        parts.append(f"{edits} the checks{', which is allowed' if allowed else ''}")
    return f"the diff has {' and '.join(parts)}" if parts else "no edit does harm that the checks can see"


def code_at(snapshots: Snapshots, tree: str, config: RunConfig) -> OwnCode:
    """The whole project as a commit or tree has it."""
    diff = read_diff(snapshots, tree, snapshots.take(), encoding=config.encoding)
    return own_commit(config, tree, diff.base, [*diff.names, *diff.left_in_place])
