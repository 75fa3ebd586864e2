"""Decide which checks must run to answer a question, and run them: none twice, and up to `jobs` side by side.

A lane is checks that run one after another in one work copy. With one job they all share a lane, since one may build
what the next runs. With more, each has its own, and idle copies work ahead on the questions that may come next.
Critics need no copy, and wait for none.
"""

import asyncio
import time
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from burnish.checks.base import Check, CheckContext
from burnish.checks.commands.check import CommandCheck
from burnish.checks.critic.feedback import FeedbackCheck
from burnish.checks.critic.function import FunctionCritic
from burnish.checks.critic.rubric_checks import CriterionScore, RubricCheck
from burnish.checks.scores import ScoreCheck, command_of, usable
from burnish.core.events import Emit, Progress
from burnish.core.findings.finding import Failure, Report, Suite
from burnish.core.findings.gradient import Cost
from burnish.core.findings.suite_results import family
from burnish.core.measuring import Question
from burnish.core.offer import changed_code
from burnish.text.draft import Draft
from burnish.text.file_types import is_prose, is_test
from burnish.tracing import Tracer

MOST_REMEMBERED = 64
MISUSE_SECONDS = 1.0
"""How long critics wait on the first draft, so that a command that cannot start fails before one is paid for."""


class Scheduler:
    def __init__(
        self,
        checks: Mapping[str, Check],
        context: CheckContext,
        more: Callable[[], CheckContext],
        jobs: int,
        emit: Emit,
        tracer: Tracer,
    ) -> None:
        """`more` makes another context with a work copy of its own, for running checks side by side."""
        self.checks, self._context, self._more, self._jobs = checks, context, more, jobs
        self._emit, self._tracer = emit, tracer
        self.first = True
        """True until a model has touched the draft."""
        self.runs = 0
        """How many times a check was started."""
        self.costs: dict[str, Cost] = {}
        self._idle, self._turns = [context], asyncio.Semaphore(jobs)
        self._answers: dict[Hashable, Report] = {}
        self._cost_of: dict[Hashable, Cost] = {}
        self._running: dict[Hashable, asyncio.Task[None]] = {}
        self._last_run_on: dict[str, Draft] = {}
        self._rewrites: dict[str, set[str]] = {}
        """By check, the files of the draft that it changed in the copy. None of that is kept."""
        self._suites: set[str] = set()
        self._always_changed: set[str] = set()

    @property
    def rewrite_notes(self) -> list[str]:
        """A note for the user about each check that changed the draft's files in the work copy."""
        notes = []
        for name, paths in self._rewrites.items():
            changed = min(paths) + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")
            advice = "" if name in self._suites else " To have it repair files, give it to `refine` as a --fixer."
            notes.append(f"{name} rewrites {changed}, and what a check writes is never kept.{advice}")
        return notes

    async def try_commands(self, draft: Draft) -> None:
        """Run each command briefly, to find one that cannot start before a model is paid for a first draft."""
        for check in filter(command_of, self.checks.values()):
            await check.measure(draft, replace(self._context, timeout=min(self._context.timeout, 10)))
        self.first = False

    async def run(self, question: Question) -> dict[str, Report]:
        """Return every check's report, by name. Each sees the same draft, whatever an earlier one did to the copy."""
        for key in list(self._answers)[:-MOST_REMEMBERED]:
            del self._answers[key], self._cost_of[key]
        wanted = {_key(name, each) for each in (question, *question.ahead) for name in self._asked(each)}
        await self.stop(keep=wanted)
        try:
            await self._run_all(question)
        except BaseException:
            await self.stop()
            raise
        self.costs |= {name: self._cost_of[_key(name, question)] for name in self._asked(question)}
        return {name: self._answer(name, question) for name in self.checks}

    async def stop(self, keep: Collection[Hashable] = ()) -> None:
        """End the work that was begun ahead and is no longer wanted."""
        unwanted = [key for key, task in self._running.items() if key not in keep or task.done()]
        ending = [self._running.pop(key) for key in unwanted]
        for task in ending:
            task.cancel()
        await asyncio.gather(*ending, return_exceptions=True)

    def preparers(self, name: str) -> list[str]:
        """The checks before this one that may build what it runs."""
        earlier = list(self.checks)[: list(self.checks).index(name)]
        return [each for each in earlier if self._prepares(each, [name])]

    @contextmanager
    def aside(self, *names: str) -> Iterator[CheckContext]:
        """Lend a work copy for runs of these checks that give no verdict. No check may be running."""
        for name in names:
            self._last_run_on.pop(name, None)
        try:
            yield self._context
        finally:
            self._context.copy.mend()

    async def _run_all(self, question: Question) -> None:
        asked = self._asked(question)
        due = [name for name in asked if not _judges(self.checks[name])]
        if self._jobs == 1:
            lanes, scores = [self._with_preparers(self._unknown(due, question), question)], []
        else:  # a score is often a timing, so nothing else runs beside it
            scores = [name for name in self._unknown(due, question) if isinstance(self.checks[name], ScoreCheck)]
            lanes = [[name] for name in self._unknown(due, question) if name not in scores]
        tasks = [self._start(lane, question) for lane in lanes if lane]
        for likely in () if scores else question.ahead:
            self._work_ahead(likely)
        if judges := [name for name in asked if name not in due]:
            self._running["judges"] = asyncio.ensure_future(self._judge(judges, question, list(tasks)))
            tasks.append(self._running["judges"])
        await asyncio.gather(*tasks)
        if scores:
            await self.stop()
            await self._start(scores, question)

    def _asked(self, question: Question) -> list[str]:
        return [name for name in self.checks if not _skips(question, name)]

    def _unknown(self, names: Sequence[str], question: Question) -> list[str]:
        return [name for name in names if _key(name, question) not in self._answers]

    def _with_preparers(self, due: Sequence[str], question: Question) -> list[str]:
        """These checks, and any before them that may prepare what they run, as `make` does."""
        lane: list[str] = []
        for name in reversed(list(self.checks)):
            stale = self._last_run_on.get(name) != question.draft
            if name in due or (stale and self._prepares(name, lane)):
                lane.append(name)
        return lane[::-1]

    def _prepares(self, name: str, later: Sequence[str]) -> bool:
        check = self.checks[name]
        commands = [command for each in later if (command := command_of(self.checks[each]))]
        if not commands or not isinstance(check, CommandCheck) or check.stands_alone:
            return False
        # `make test` may build, but a suite is too dear to run for the sake of a linter.
        only_linters = self._suites.isdisjoint(later) and all(command.stands_alone for command in commands)
        return name not in self._suites or not only_linters

    def _work_ahead(self, question: Question) -> None:
        for name in self._unknown(self._asked(question), question):
            busy = sum(not task.done() for task in self._running.values())
            if busy < self._jobs and isinstance(self.checks[name], CommandCheck):
                self._start([name], question)

    def _start(self, lane: Sequence[str], question: Question) -> asyncio.Task[None]:
        key = _key(lane[-1], question)
        if key not in self._running:
            self._running[key] = asyncio.ensure_future(self._run_lane(lane, question))
        return self._running[key]

    async def _run_lane(self, lane: Sequence[str], question: Question) -> None:
        answers: dict[str, Report] = {}
        async with self._turns:
            context = self._idle.pop() if self._idle else self._more()
            try:
                for name in lane:
                    answers[name] = await self._ask(name, question, context)
            finally:
                changed = {name for name in context.copy.mend() if is_test(name) and not is_prose(name, "")}
                self._idle.append(context)
        if self.first:
            self._always_changed |= changed
        if changed := changed - self._always_changed:
            answers = {name: _tampered(answer, min(changed)) for name, answer in answers.items()}
        self._answers.update((_key(name, question), answer) for name, answer in answers.items())

    async def _judge(self, names: Sequence[str], question: Question, commands: Sequence[asyncio.Task[None]]) -> None:
        """Run the critics' checks. They cache their own verdicts, so they are asked even if an answer is known."""
        if self.first and commands:
            ended, _ = await asyncio.wait(commands, timeout=MISUSE_SECONDS, return_when=asyncio.FIRST_EXCEPTION)
            if any(task.cancelled() or task.exception() for task in ended):
                return
        for name in names:
            self._answers[_key(name, question)] = await self._ask(name, question, self._context)

    async def _ask(self, name: str, question: Question, context: CheckContext) -> Report:
        check = self.checks[name]
        only = _selected(question, name)
        context = replace(
            context,
            first=self.first,
            only=only,
            doubting=question.doubting,
            repeat=question.repeat,
            terse=question.terse,
        )
        if question.traced and not only and context.original:
            context = replace(context, traced=changed_code(context.original, question.draft))
        self._emit(Progress(f"Checking with {name}"))
        self._last_run_on.pop(name, None)
        began = time.monotonic()
        self.runs += 1
        with self._tracer.span(f"check {name}", {"burnish.check": name}):
            report = usable(await check.measure(question.draft, context))
        self.costs[name] = self._cost_of[_key(name, question)] = Cost(time.monotonic() - began, judge=_judges(check))
        self._last_run_on[name] = question.draft
        if command_of(check) and (rewritten := context.copy.rewritten()):
            self._rewrites.setdefault(name, set()).update(rewritten)
            # Tests and scores may write files as part of their work.
            if isinstance(check, CommandCheck) and report.cases is None:
                report = replace(report, rewrote=frozenset(rewritten))
        if report.cases is not None:
            self._suites.add(name)
        return report

    def _answer(self, name: str, question: Question) -> Report:
        like, known = question.like, self._answers.get(_key(name, question))
        if like and _skips(question, name):
            report = like.reports[name]
            return replace(report, coverage=None) if report.coverage and like.draft != question.draft else report
        assert known
        tests = _selected(question, name)
        return merged(like.reports[name], known, tests) if like and tests else known


def _judges(check: Check) -> bool:
    return isinstance(check, RubricCheck | CriterionScore | FunctionCritic | FeedbackCheck)


def _skips(question: Question, check: str) -> bool:
    return question.like is not None and question.only.get(check) == frozenset()


def _selected(question: Question, check: str) -> frozenset[str] | None:
    """Return the tests to limit this check to, or None if it must run them all or cannot select tests."""
    cases = question.like.cases.get(check) if question.like else None
    return (question.only.get(check) or None) if cases and cases.selectable else None


def _key(check: str, question: Question) -> Hashable:
    return check, question.draft.digest, _selected(question, check), question.repeat


def _tampered(report: Report, path: str) -> Report:
    failure = Failure(f"running the draft changed {path}, which is protected")
    return replace(report, findings=[*report.findings, failure], complete=False)


def merged(whole: Report, few: Report, tests: frozenset[str]) -> Report:
    """Merge a partial run into a full report: the verdicts of `few` on `tests`, and those of `whole` on the rest."""
    if not isinstance(few, Suite):
        return few
    has_only_old_gaps = few.gaps and isinstance(whole, Suite) and set(few.gaps) <= set(whole.gaps)
    if not few.loaded and not has_only_old_gaps:
        return few  # it failed before it could choose among the tests
    # What is not a test's own verdict, such as a floor on coverage, means nothing for part of a suite.
    families = set(map(family, tests))
    findings = [finding for finding in whole.findings if family(finding.rule or "") not in families]
    findings += (finding for finding in few.findings if family(finding.rule or "") in families)
    cases = [name for name in whole.cases or () if family(name) not in families]
    cases += (name for name in few.cases if family(name) in families)
    return replace(whole, findings=findings, cases=cases, coverage=None)
