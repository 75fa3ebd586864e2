"""A fake suite for the pure core: its checks are functions of a draft, and it logs each run."""

import builtins
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import NamedTuple

from burnish.checks.classify import defects_of
from burnish.core.decision import Rules
from burnish.core.findings.finding import Failure, Finding, Report, Suite, Verdict
from burnish.core.findings.gradient import SLOW_SECONDS, Cost, Measurement
from burnish.core.findings.scores import Goal, Score
from burnish.core.judge.ratchet.decide import ratchet
from burnish.core.judge.trials import Trials
from burnish.core.judge.vet.evidence import evidence_on, look_for_fixes, look_for_harm
from burnish.core.judge.vet.sides import Roles
from burnish.core.judge.vet.verdicts import verdicts_from
from burnish.core.measuring import Question, baseline
from burnish.core.offer import offer_of
from burnish.text.draft import Draft, File

SLOW = SLOW_SECONDS + 1


class Run(NamedTuple):
    check: str
    draft: Draft
    only: frozenset[str] | None
    """The tests that were asked for, or None for all of the check."""
    repeat: int
    traced: bool


@dataclass(frozen=True)
class Check:
    name: str
    report: Callable[[Run], Report]
    seconds: float = 0
    judge: bool = False
    goal: Goal | None = None


class FakeSuite:
    """Answers the core's questions. Unlike the real scheduler it remembers no answer, so each one is in `runs`."""

    def __init__(self, *checks):
        self.checks, self.runs, self.questions = checks, [], []

    def refine(self, old, new, **rules):
        base = self.start(old)
        return self.drive(ratchet(base, base, draft_of(new), Rules(**rules)))

    def vet(self, old, new, *, judges=(), linters=(), fixes=True, thorough=False):
        found = evidence_on(self.start(old), draft_of(new), Rules(), Roles(judges, linters))
        self.drive(look_for_harm(found))
        if fixes:
            self.drive(look_for_fixes(found, thorough=thorough))
        return verdicts_from(found)

    def trials(self, old, new, **rules):
        """The trials of a candidate, and then each of its edits."""
        offer = offer_of(self.start(old), draft_of(new), Rules(**rules))
        return Trials(offer), *offer.edits

    def start(self, files):
        """Measure a base, with the noise of its scores, and clear the log."""
        is_scored = any(check.goal for check in self.checks)
        base = self.drive(baseline(draft_of(files), thorough=is_scored))
        self.runs, self.questions = [], []
        return base

    def drive(self, measuring):
        try:
            question = next(measuring)
            while True:
                question = measuring.send(self.answer(question))
        except StopIteration as done:
            return done.value

    def runs_of(self, check):
        return [run for run in self.runs if run.check == check]

    def answer(self, question: Question):
        self.questions.append(question)
        assert len(self.questions) < 1000, "the search does not end"
        reports = {check.name: self._report(check, question) for check in self.checks}
        findings = [finding for report in reports.values() for finding in report.findings]
        scores = {check.name: Score(check.goal, (reports[check.name].score,)) for check in self.checks if check.goal}
        costs = {check.name: Cost(check.seconds, check.judge) for check in self.checks}
        return Measurement(question.draft, reports, tuple(defects_of(findings, question.draft)), scores, costs=costs)

    def _report(self, check, question):
        before = question.like.reports[check.name] if question.like else None
        only = question.only.get(check.name) if before else None
        if only == frozenset():
            return before
        if not (isinstance(before, Suite) and before.selectable):
            only = None
        self.runs.append(Run(check.name, question.draft, only, question.repeat, question.traced))
        report = check.report(self.runs[-1])
        findings = [replace(finding, check=check.name) for finding in report.findings]
        if only is None or not report.complete:
            return replace(report, findings=findings)
        others = [finding for finding in before.findings if finding.rule not in only]
        return replace(report, findings=[*others, *findings], cases={*before.cases} - only | {*report.cases})


def draft_of(files):
    """A draft from texts by path. A text alone is that of `m.py`."""
    files = {"m.py": files} if isinstance(files, str) else files
    return Draft({path: File(text) for path, text in files.items()})


def code(words):
    """A module with a function for each word, `f0` first, so that changing a word is one edit."""
    return "\n\n".join(f"def f{number}():\n    return {word}\n" for number, word in enumerate(words.split()))


def words_of(draft):
    """The inverse of `code`."""
    return " ".join(re.findall(r"return (.*)", draft.text("m.py")))


def has(*words):
    """A test that passes where the draft holds all of these words."""
    return lambda draft: all(any(word in file.text for file in draft.files.values()) for word in words)


def lacks(*words):
    """A test that fails where the draft holds all of these words."""
    return lambda draft: not has(*words)(draft)


def runner(tests, *, name="tests", seconds=0, selectable=True, loads=None, stops_early=False, flaky=None):
    """A test runner. `tests` maps names to functions of a draft, or is a function of a draft that gives such a map.

    It runs nothing unless the draft `loads`. With `stops_early` it ends at the first failure. `flaky` maps the name
    of a test to a function of the `Run`, which says when it fails by chance.
    """

    def report(run):
        if loads and not loads(run.draft):
            return Suite([], complete=False, loaded=False, selectable=selectable)
        passed, failures = [], []
        for test, passes in (tests(run.draft) if callable(tests) else tests).items():
            if run.only is not None and test not in run.only:
                continue
            if passes(run.draft) and not (flaky and test in flaky and flaky[test](run)):
                passed.append(test)
                continue
            failures.append(Failure(f"{test} fails", rule=test))
            if stops_early:
                return Suite(failures, cases=passed, complete=False, selectable=selectable)
        return Suite(failures, cases=passed, selectable=selectable)

    return Check(name, report, seconds)


def linter(word="bad", *, name="lint", seconds=0, unless=None, **fields):
    """Faults each line of a Python file that holds the word, `unless` that function accepts the draft."""

    def report(run):
        if unless and unless(run.draft):
            return Report()
        return Report(
            [
                Finding("this will not do", path=path, line=number, **fields)
                for path, file in run.draft.files.items()
                for number, line in enumerate(file.text.split("\n"), 1)
                if word in line and path.endswith(".py")
            ]
        )

    return Check(name, report, seconds)


def command(passes, *, name="script", seconds=0):
    """A check that says only whether it passes."""
    return Check(name, lambda run: Report([] if passes(run.draft) else [Failure("it fails")]), seconds)


def scorer(points, *, name="score", target=None, noise=lambda run: 0):
    """Scores a draft by the sum of the points of the words that it holds. Higher is better."""

    def report(run):
        return Report(score=sum(worth for word, worth in points.items() if has(word)(run.draft)) + noise(run))

    return Check(name, report, goal=Goal(target=target))


def critic(accepts, *, name="critic", quote=None):
    """A critic with one criterion. Its verdict has no place, unless it quotes `m.py`."""
    verdict = Verdict("it is unclear", rule="clear", quote=quote, path="m.py" if quote else None)
    return Check(name, lambda run: Report([] if accepts(run.draft) else [verdict]), judge=True)


def declared(draft):
    """For `runner`: the `test_` functions of the draft's Python files, which are run in this process.

    A file is passed over if the draft's `tox.ini` names it.
    """
    return {
        f"{path}::{name}": lambda draft, path=path, name=name: _passes(draft, path, name)
        for path, file in draft.files.items()
        if path.endswith(".py") and path not in draft.text("tox.ini")
        for name in re.findall(r"^def (test_\w+)", file.text, re.M)
    }


def _passes(draft, path, name):
    def load(module, *_):
        names = {"__builtins__": vars(builtins) | {"__import__": load}}
        exec(draft.files[f"{module}.py"].text, names)
        return SimpleNamespace(**names)

    try:
        getattr(load(path.removesuffix(".py")), name)()
    except Exception:
        return False
    return True
