"""Rerun a check under coverage, and attach to each failing test the lines most likely to have caused it."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from burnish.checks.commands.check import CommandCheck
from burnish.checks.coverage.probe.names import without_folder
from burnish.checks.coverage.python import CoverageProbe
from burnish.checks.running.scheduler import Scheduler
from burnish.core.errors import CheckError
from burnish.core.events import Emit, Progress
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure
from burnish.core.findings.suite_results import owner
from burnish.text.draft import Draft

Scores = Mapping[str, Mapping[int, float]]

MOST_SECONDS = 60.0
SHARE_OF_TIME_CAP = 0.2
SHARE_FOR_PASSING = 0.2
"""Of the time for one run, how much may go to the tests that pass."""

Ran = Mapping[str, Collection[tuple[str, int]]]
"""For each test, the path and number of each line that it ran."""


class SuspectLines:
    """Runs a check under coverage when asked, and only once for the same draft and failing tests."""

    def __init__(self, scheduler: Scheduler, time_cap: float | None, emit: Emit) -> None:
        self._scheduler, self._emit = scheduler, emit
        self._seconds = min(MOST_SECONDS, SHARE_OF_TIME_CAP * time_cap) if time_cap else MOST_SECONDS
        self._known: dict[tuple[str, str, frozenset[str]], Scores] = {}
        self._too_slow: set[str] = set()
        """The checks that used up their time and gave nothing. They are not tried again."""

    async def attach(self, draft: Draft, defects: Sequence[Defect]) -> list[Defect]:
        """Give the same defects back, with `suspects` filled in for each failing Python test."""
        found: dict[str | None, Scores] = {}
        for name, check in self._scheduler.checks.items():
            tests = frozenset(filter(None, (_python_test(d) for d in defects if d.finding.check == name)))
            if tests and isinstance(check, CommandCheck) and name not in self._too_slow:
                key = name, draft.digest, tests
                if key not in self._known:
                    self._known[key] = await self._run(name, check, draft, tests)
                found[name] = self._known[key]
        return [_with_suspects(defect, found.get(defect.finding.check)) for defect in defects]

    async def _run(self, name: str, check: CommandCheck, draft: Draft, tests: Collection[str]) -> Scores:
        sources = {path: file for path, file in draft.files.items() if path.endswith(".py")}
        if not sources:
            return {}
        self._emit(Progress("Finding the code that the failing tests run"))
        try:
            with self._scheduler.aside(name) as context:
                context = replace(context, timeout=min(context.timeout, self._seconds))
                seconds = SHARE_FOR_PASSING * context.timeout
                probe = CoverageProbe(context.copy, sources, failing=tests, seconds_for_passing=seconds)
                options = f"{os.environ.get('PYTEST_ADDOPTS', '')} --continue-on-collection-errors --tb=no"
                done = await check.run(draft, context, {"PYTEST_ADDOPTS": options}, probe=probe)
                scores = ochiai(_lines_run(probe), tests)
        except (OSError, CheckError):
            return {}
        if done.status is None and not scores:
            self._too_slow.add(name)
        return scores


def _python_test(defect: Defect) -> str | None:
    """The probe's name for the test that failed, if that is one of pytest's or unittest's."""
    finding = defect.finding
    if not isinstance(finding, Failure) or not finding.rule:
        return None
    test = owner(finding.rule)
    if ".py::" in test:
        return without_folder(test)
    is_dotted = re.fullmatch(r"\w+(?:\.\w+){2,}(?: #\d+)?", test) and not test.endswith(".py")
    return test if is_dotted and (finding.path or "").endswith(".py") else None


def _with_suspects(defect: Defect, scores: Scores | None) -> Defect:
    if scores and isinstance(defect.finding, Failure) and _python_test(defect):
        return replace(defect, finding=replace(defect.finding, suspects=scores))
    return defect


def _lines_run(probe: CoverageProbe) -> Ran:
    lines: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for path, statements in probe.loaded.items():
        for line, _, slot in statements:
            lines[slot].append((path, line))
    ran: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for test, slots in probe.records():
        if test:
            ran[without_folder(test)].update(line for slot in slots for line in lines[slot])
    return ran


def ochiai(ran: Ran, failing: Collection[str]) -> dict[str, dict[int, float]]:
    """Score each line that a failing test ran, by path and number. 1 means all failing tests ran it, and no other."""
    failed = [lines for test, lines in ran.items() if test in failing]
    by_failing = Counter(line for lines in failed for line in lines)
    by_any = Counter(line for lines in ran.values() for line in lines)
    scores: dict[str, dict[int, float]] = {}
    for (path, number), count in sorted(by_failing.items()):
        scores.setdefault(path, {})[number] = count / math.sqrt(len(failed) * by_any[path, number])
    return scores
