"""Run every check on a draft, and make one measurement of their reports."""

import time
from collections.abc import Hashable, Sequence
from dataclasses import replace

from burnish.checks.base import Bench, Check
from burnish.checks.classify import defects_of
from burnish.checks.commands import CommandCheck
from burnish.checks.critic import RubricCheck
from burnish.checks.excuses import Excuses
from burnish.checks.feedback import FeedbackCheck
from burnish.checks.merging import merged
from burnish.checks.scores import ScoreCheck, usable
from burnish.core.draft import Draft
from burnish.core.events import Emit, Notice, Progress
from burnish.core.finding import Failure, Finding, Report
from burnish.core.gradient import Cost, Measurement
from burnish.core.kinds import is_prose, is_test
from burnish.core.measuring import Question
from burnish.core.scores import Goal, Score
from burnish.tracing import Tracer

REWRITES = 3
MOST_REMEMBERED = 64


def command_of(check: Check) -> CommandCheck | None:
    source = check.source if isinstance(check, ScoreCheck) else check
    return source if isinstance(source, CommandCheck) else None


class Panel:
    def __init__(
        self, checks: Sequence[Check], bench: Bench, excuses: Excuses, emit: Emit, tracer: Tracer, *, strict: bool
    ) -> None:
        self._tracer = tracer
        self._checks: dict[str, Check] = {}
        for check in checks:
            names = (check.name, *(f"{check.name} #{number}" for number in range(2, len(checks) + 1)))
            self._checks[next(name for name in names if name not in self._checks)] = check
        self._bench, self._excuses, self._emit, self._strict = bench, excuses, emit, strict
        self._scored = {name for name, check in self._checks.items() if isinstance(check, ScoreCheck)}
        self._always_rewritten: set[str] | None = None
        self._costs: dict[str, Cost] = {}
        self._last_run_on: dict[str, Draft] = {}
        self._formatters: set[str] = set()
        self._suites: set[str] = set()
        self._remembered: dict[Hashable, Report] = {}

    async def probe(self, draft: Draft) -> None:
        """Find a command that cannot run, before a model is paid for a first draft."""
        for check in filter(command_of, self._checks.values()):
            await check.measure(draft, replace(self._bench, timeout=min(self._bench.timeout, 10)))
        self._bench = replace(self._bench, first=False)

    async def measure(self, question: Question) -> Measurement:
        """Where a formatter rewrites the draft, what comes back is the measurement of its version."""
        settled = draft = question.draft
        reports, rewritten = as_given = await self._run(question)
        for _ in range(REWRITES):
            if not rewritten or not _usable(settled, rewritten):
                break
            settled = settled.with_texts(rewritten)
            reports, rewritten = await self._run(replace(question, draft=settled))
        if rewritten:
            self._emit(Notice("A check keeps changing the draft, or destroys it; its changes are discarded."))
            reports, settled = as_given[0], draft
        elif settled != draft:
            self._emit(Notice("A check rewrites the draft; its version is the one measured and kept."))
        self._bench = replace(self._bench, first=False)
        for key in list(self._remembered)[:-MOST_REMEMBERED]:
            del self._remembered[key]
        return self._combine(settled, reports)

    async def _run(self, question: Question) -> tuple[dict[str, Report], dict[str, str | None]]:
        """Every check is shown the same draft, whatever the one before it did to the copy."""
        reports: dict[str, Report] = {}
        rewritten: dict[str, str | None] = {}
        due = self._due(question)
        for name, check in self._checks.items():
            if name in due:
                await self._ask(name, question)
                if command_of(check) and (texts := self._bench.copy.rewritten()):
                    self._formatters.add(name)
                    rewritten = texts | rewritten
            reports[name] = self._report(name, question)
        tampered = {name for name in self._bench.copy.mend() if is_test(name) and not is_prose(name, "")}
        self._always_rewritten = tampered if self._always_rewritten is None else self._always_rewritten
        if due and (tampered := tampered - self._always_rewritten):
            name, report = due[-1], reports[due[-1]]
            failure = Failure(f"running the draft changed {min(tampered)}, which is protected")
            reports[name] = replace(report, findings=[*report.findings, failure], complete=False)
            self._remembered.clear()
        return reports, rewritten

    def _due(self, question: Question) -> list[str]:
        """The checks whose answer is wanted and not known, and any that prepare what those run, as `make` does."""
        due: list[str] = []
        needs_preparing = False
        for name, check in reversed(self._checks.items()):
            known = _key(name, question) in self._remembered and name not in self._formatters and not _judges(check)
            if not known and not _skips(question, name):
                due.append(name)
                needs_preparing = needs_preparing or command_of(check) is not None
            elif needs_preparing and self._prepares(name) and self._last_run_on.get(name) != question.draft:
                due.append(name)
        return due[::-1]

    def _prepares(self, name: str) -> bool:
        check = self._checks[name]
        builds = isinstance(check, CommandCheck) and not check.stands_alone and name not in self._suites
        return builds or name in self._formatters

    async def _ask(self, name: str, question: Question) -> None:
        check = self._checks[name]
        bench = replace(self._bench, only=_selected(question, name), doubting=question.doubting)
        self._emit(Progress(f"Checking with {name}"))
        began = time.monotonic()
        with self._tracer.span(f"check {name}", {"burnish.check": name}):
            report = usable(await check.measure(question.draft, bench))
        self._costs[name] = Cost(time.monotonic() - began, judge=_judges(check))
        self._last_run_on[name] = question.draft
        self._remembered[_key(name, question)] = report
        if report.cases is not None:
            self._suites.add(name)

    def _report(self, name: str, question: Question) -> Report:
        if question.like and _skips(question, name):
            return question.like.reports[name]
        report, tests = self._remembered[_key(name, question)], _selected(question, name)
        return merged(question.like.reports[name], report, tests) if question.like and tests else report

    def _combine(self, draft: Draft, reports: dict[str, Report]) -> Measurement:
        findings: list[Finding] = []
        for name, report in reports.items():
            stopped = not report.complete and not any(f.severity == "blocker" for f in report.findings)
            for finding in (*report.findings, *([Failure("it did not run to the end")] if stopped else [])):
                findings.append(replace(finding, check=name, severity="blocker" if self._strict else finding.severity))
        located = defects_of(findings, draft)
        commands = {
            name
            for name, check in self._checks.items()
            if (command := command_of(check)) and reports[name].complete
            if not (command.has_steps and reports[name].cases is None and _fails(reports[name]))
        }
        excuses = self._excuses.sort(located, draft, commands)
        self._scored |= {name for name, report in reports.items() if report.score is not None}
        return Measurement(
            draft,
            reports,
            defects=tuple(defect for defect, excuse in zip(located, excuses, strict=True) if not excuse),
            scores={name: self._score(name, report) for name, report in reports.items() if name in self._scored},
            ignored=excuses.count("ignored"),
            outside=tuple(defect for defect, excuse in zip(located, excuses, strict=True) if excuse == "outside"),
            old=excuses.count("old"),
            costs=dict(self._costs),
        )

    def _score(self, name: str, report: Report) -> Score:
        check = self._checks[name]
        goal = check.goal if isinstance(check, ScoreCheck) else Goal()
        return Score(goal, () if report.score is None else (float(report.score),))


def _fails(report: Report) -> bool:
    return any(finding.severity == "blocker" for finding in report.findings)


def _judges(check: Check) -> bool:
    """Such a check remembers for itself."""
    return isinstance(check, RubricCheck | FeedbackCheck)


def _skips(question: Question, check: str) -> bool:
    return question.like is not None and question.only.get(check) == frozenset()


def _selected(question: Question, check: str) -> frozenset[str] | None:
    """The only tests to run, where the check can be told."""
    cases = question.like.cases.get(check) if question.like else None
    return (question.only.get(check) or None) if cases and cases.selectable else None


def _key(check: str, question: Question) -> Hashable:
    return check, question.draft.digest, _selected(question, check), question.repeat


def _usable(draft: Draft, rewritten: dict[str, str | None]) -> bool:
    """A formatter moves white space about. Whatever removes half of the rest is no formatter."""
    return all(
        text is not None and 2 * len("".join(text.split())) >= len("".join(draft.text(path).split()))
        for path, text in rewritten.items()
    )
