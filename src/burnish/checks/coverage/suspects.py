"""Rerun a check under coverage, and attach to each failing test the lines most likely to have caused it."""

import json
import math
import os
import re
import shlex
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from burnish.checks.base import CheckContext
from burnish.checks.commands import known_runners
from burnish.checks.commands.check import CommandCheck
from burnish.checks.output.base import dig
from burnish.checks.running.scheduler import Scheduler
from burnish.core.errors import CheckError
from burnish.core.events import Emit, Progress
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure
from burnish.core.findings.suite_results import owner
from burnish.text.draft import Draft
from burnish.workspace.copy.work_copy import WorkCopy

Scores = Mapping[str, Mapping[int, float]]

MOST_SECONDS = 60.0
SHARE_OF_TIME_CAP = 0.2
SHARE_FOR_PASSING = 0.2
"""Of the time for one run, how much may go to the tests that pass."""
PROBE = "_burnish_probe"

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
        sources = [path for path in draft.files if path.endswith(".py")]
        if not sources:
            return {}
        self._emit(Progress("Finding the code that the failing tests run"))
        try:
            with (
                self._scheduler.aside(name) as context,
                tempfile.TemporaryDirectory(dir=context.copy.own_files, ignore_cleanup_errors=True) as scratch,
            ):
                folder, context = Path(scratch), replace(context, timeout=min(context.timeout, self._seconds))
                _install(folder, _plan(context, sources, tests))
                done = await _probed(check, folder).run(draft, context, _variables(folder))
                texts = known_runners.texts(*folder.glob("*.jsonl"))
                scores = ochiai(read_records(line for text in texts for line in text.splitlines()), tests)
        except (OSError, CheckError):
            return {}
        if done.status is None and not scores:
            self._too_slow.add(name)
        return {path: lines for path, lines in scores.items() if path in draft.files}


def _python_test(defect: Defect) -> str | None:
    """The probe's name for the test that failed, if that is one of pytest's or unittest's."""
    finding = defect.finding
    if not isinstance(finding, Failure) or not finding.rule:
        return None
    test = owner(finding.rule)
    path, separator, rest = test.partition("::")
    if separator and path.endswith(".py"):
        return path.rpartition("/")[2] + separator + rest
    is_dotted = re.fullmatch(r"\w+(?:\.\w+){2,}", test) and not test.endswith(".py")
    return test if is_dotted and (finding.path or "").endswith(".py") else None


def _with_suspects(defect: Defect, scores: Scores | None) -> Defect:
    if scores and isinstance(defect.finding, Failure) and _python_test(defect):
        return replace(defect, finding=replace(defect.finding, suspects=scores))
    return defect


def _plan(context: CheckContext, sources: Sequence[str], tests: Collection[str]) -> dict[str, object]:
    """What the probe is to record."""
    places = _places(context.copy, sources)
    tops = [os.path.commonpath([os.path.dirname(place) for place in each]) for each in places]  # noqa: PTH120
    return {
        "failing": sorted(tests),
        "names": {place: name for each in places for place, name in each.items()},
        "include": [re.sub(r"[][*]", "?", top.rstrip("/")) + "/*" for top in tops],  # these are globs
        "seconds_for_passing": SHARE_FOR_PASSING * context.timeout,
    }


def _places(copy: WorkCopy, sources: Sequence[str]) -> list[dict[str, str]]:
    """Return two maps from a file's path under test to its name: with the work copy mounted, and without."""
    unmounted = {copy.place(name): name for name in sources}
    return [{place.removeprefix(str(copy.mirror.scratch)): name for place, name in unmounted.items()}, unmounted]


def _install(folder: Path, plan: Mapping[str, object]) -> None:
    """Put the probe in the folder, with Burnish's own coverage for an environment that has none."""
    coverage = find_spec("coverage")
    assert coverage
    assert coverage.origin
    shutil.copytree(Path(coverage.origin).parent, folder / "spare" / "coverage")
    shutil.copytree(Path(__file__).with_name("probe"), folder / PROBE)
    (folder / "sitecustomize.py").write_text(f"from {PROBE}.startup import main\n\nmain()\n")
    (folder / "plan.json").write_text(json.dumps(plan))


def _probed(check: CommandCheck, folder: Path) -> CommandCheck:
    """The check, with the probe added to any import path that its own command line sets."""
    line = re.sub(r"(?<![\w$])PYTHONPATH=", "PYTHONPATH=${BURNISH_PROBE}:", check.line)
    return replace(check, line=f"export BURNISH_PROBE={shlex.quote(str(folder))}; {line}")


def _variables(folder: Path) -> dict[str, str]:
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")])),
        "PYTEST_ADDOPTS": f"{os.environ.get('PYTEST_ADDOPTS', '')} -p {PROBE}.plugin --tb=no",
    }


def read_records(records: Iterable[str]) -> Ran:
    """Read what the probe wrote. A test has a record for each of its processes, and the last may be cut short."""
    ran: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for record in records:
        try:
            fields = json.loads(record)
        except (ValueError, RecursionError):
            continue
        test, files = dig(fields, str, "test"), dig(fields, dict, "lines")
        if test is None or files is None:
            continue
        ran[test].update((path, line) for path in files for line in dig(files, list, path) or () if type(line) is int)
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
