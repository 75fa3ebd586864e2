"""Run every check on a draft, and make one measurement of their reports."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from burnish.checks.base import Check
from burnish.checks.classify import defects_of
from burnish.checks.critic.rubric_checks import CriterionScore
from burnish.checks.running.filters import FindingFilters
from burnish.checks.running.old_tests import with_old_tests_alone
from burnish.checks.running.scheduler import Scheduler
from burnish.checks.scores import ScoreCheck, command_of
from burnish.core.findings.finding import Failure, Finding, Report, Scored
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.scores import Goal, Score
from burnish.core.measuring import Question
from burnish.text import packaged
from burnish.text.draft import Draft
from burnish.text.packaged.notebook import Notebook


def by_name(checks: Sequence[Check]) -> dict[str, Check]:
    """Map each check's name to the check. Repeated names are numbered, as in `pytest #2`."""
    named: dict[str, Check] = {}
    for check in checks:
        names = (check.name, *(f"{check.name} #{number}" for number in range(2, len(checks) + 1)))
        named[next(name for name in names if name not in named)] = check
    return named


class CheckRunner:
    def __init__(
        self, scheduler: Scheduler, filters: FindingFilters, *, strict: bool, unread: Collection[str] = ()
    ) -> None:
        self.scheduler, self.checks = scheduler, scheduler.checks
        self._filters, self._strict, self._unread = filters, strict, unread
        self._scored = {name for name, check in self.checks.items() if isinstance(check, ScoreCheck)}

    async def measure(self, question: Question) -> Measurement:
        draft = question.draft
        if reason := _unwritable(draft):  # a trial of some edits can be, and then no check can be given it
            return self._combine(draft, dict.fromkeys(self.checks, Report([Failure(reason)], complete=False)))
        reports = await self.scheduler.run(question)
        self.scheduler.first = False
        return self._combine(draft, await with_old_tests_alone(self.scheduler, question, reports))

    def _combine(self, draft: Draft, reports: dict[str, Report]) -> Measurement:
        findings: list[Finding] = []
        for name, report in reports.items():
            stopped = not report.complete and not any(f.severity == "blocker" for f in report.findings)
            for finding in (*report.findings, *([Failure("it did not run to the end")] if stopped else [])):
                findings.append(replace(finding, check=name, severity="blocker" if self._strict else finding.severity))
        located = defects_of(findings, draft, self._unread)
        commands = {
            name
            for name, check in self.checks.items()
            if (command := command_of(check)) and reports[name].complete
            if not (command.has_steps and reports[name].cases is None and _fails(reports[name]))
        }
        filters = self._filters.sort(located, draft, commands)
        self._scored |= {name for name, report in reports.items() if report.score is not None}
        return Measurement(
            draft,
            reports,
            defects=tuple(defect for defect, reason in zip(located, filters, strict=True) if not reason),
            scores={name: self._score(name, report) for name, report in reports.items() if name in self._scored},
            ignored=filters.count("ignored"),
            outside=tuple(defect for defect, reason in zip(located, filters, strict=True) if reason == "outside"),
            old=filters.count("old"),
            costs=dict(self.scheduler.costs),
        )

    def _score(self, name: str, report: Report) -> Score:
        check = self.checks[name]
        goal = check.goal if isinstance(check, ScoreCheck | CriterionScore) else Goal()
        samples = () if report.score is None else (float(report.score),)
        return Score(goal, samples, output=report.output if isinstance(report, Scored) else "")


def _unwritable(draft: Draft) -> str | None:
    notebooks = ((path, file) for path, file in draft.files.items() if isinstance(file.package, Notebook))
    return next(filter(None, (packaged.refusal(path, file) for path, file in notebooks)), None)


def _fails(report: Report) -> bool:
    return any(finding.severity == "blocker" for finding in report.findings)
