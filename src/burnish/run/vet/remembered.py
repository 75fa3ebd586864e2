"""Remember which tests passed on a tree, so that the next vet on that base need not run them again.

Only passes are taken on trust. A test that failed then, fails now or is gone is always run on the base afresh, so a
stale memory can neither hide harm nor blame the diff for an old failure.

A change to the command, the variables, the installed packages or the ignored files ends the memory.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from burnish.checks.base import Check
from burnish.checks.commands.check import CommandCheck
from burnish.checks.running.runner import CheckRunner
from burnish.core.findings.finding import Failure, Suite
from burnish.core.findings.gradient import Measurement
from burnish.core.measuring import Question
from burnish.store.memory import recall, remember
from burnish.text.draft import Draft
from burnish.workspace.confinement.policy import Policy
from burnish.workspace.mirror import is_dependency
from burnish.workspace.project import environment, ignored

MOST_TREES, MOST_FILES = 40, 20_000
_CACHES = {"__pycache__", ".burnish", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage"}
_OF_THE_SHELL = {"_", "OLDPWD", "SHLVL", "COLUMNS", "LINES"}


class TestMemory:
    def __init__(self, root: Path, checks: Mapping[str, Check], policy: Policy) -> None:
        self._root, self._policy = root, policy
        self._commands = {
            name: check
            for name, check in checks.items()
            if isinstance(check, CommandCheck) and "{files}" not in check.line
        }

    def keep(self, tree: str | None, measured: Measurement) -> None:
        """Remember what the test runners said of a tree, in a run of all their tests."""
        for name in self._commands:
            report = measured.reports[name]
            if isinstance(report, Suite) and _names_every_failure(report) and (question := self._question(tree, name)):
                cases = measured.cases[name]
                record = {
                    "passed": {test: report.seconds.get(test) for test in cases.passed},
                    "failed": sorted(cases.failed),
                    "unnamed": report.unnamed,
                    "seconds": measured.cost(name).seconds,
                }
                remember("tests", question, json.dumps(record), most=MOST_TREES)

    async def measure(self, tree: str | None, draft: Draft, now: Measurement, checks: CheckRunner) -> Measurement:
        """Measure the base, with as few tests as its memory allows. `now` is the working tree's measurement."""
        reports, costs, only, failed = dict(now.reports), {}, {}, {}
        for name in self._commands:
            report, question = now.reports[name], None
            if isinstance(report, Suite) and _names_every_failure(report):
                question = self._question(tree, name)
            if not isinstance(report, Suite) or not question or not (stored := recall("tests", question)):
                continue
            record, cases = json.loads(stored), now.cases[name]
            again = {*record["failed"], *cases.failed, *record["passed"].keys() - cases.passed}
            if (again and not report.selectable) or record["unnamed"] > report.unnamed:
                continue
            seconds = {test: took for test, took in record["passed"].items() if took is not None}
            passed = list(record["passed"])
            reports[name] = replace(
                report, findings=(), cases=passed, unnamed=record["unnamed"], seconds=seconds, coverage=None
            )
            only[name], failed[name] = (
                frozenset(again - (cases.failed - {*passed, *record["failed"]})),
                record["failed"],
            )
            costs[name] = replace(now.cost(name), seconds=record["seconds"])
        base = await checks.measure(Question(draft, Measurement(draft, reports), only))
        # A test that fails only after others passes when it is run alone.
        if any(
            name not in base.cases or not base.cases[name].failed.issuperset(tests) for name, tests in failed.items()
        ):
            base, costs = await checks.measure(Question(draft)), {}
        if not costs:
            self.keep(tree, base)
        return replace(base, costs={**base.costs, **costs})

    def _question(self, tree: str | None, name: str) -> object:
        if tree is None or self._surroundings is None:
            return None
        check, policy = self._commands[name], self._policy
        rights = [policy.writes, policy.network, sorted(policy.variables), sorted(map(str, policy.exposed or ()))]
        return [str(self._root), tree, check.line, str(check.folder or Path.cwd()), rights, self._surroundings]

    @cached_property
    def _surroundings(self) -> list[object] | None:
        """What the results depend on besides the tree: the variables, the installed programs, and what git ignores.

        None where there are too many such files to look at.
        """
        env = {name: value for name, value in environment().items() if name not in _OF_THE_SHELL}
        programs = [Path(folder) for folder in env.get("PATH", "").split(os.pathsep) if folder]
        libraries = [Path(folder) for folder in env.get("PYTHONPATH", "").split(os.pathsep) if folder.startswith("/")]
        places = [
            *(path for path in ignored(self._root) if _CACHES.isdisjoint(path.relative_to(self._root).parts)),
            self._root / ".env",
            *(each for each in libraries if not each.is_relative_to(self._root)),
        ]
        files = list(islice((path for place in sorted(places) for path in _files(place)), MOST_FILES))
        files += [path for folder in programs for path in (folder, *_installed(folder.parent))]
        return [sorted(env.items()), list(map(_stamp, files))] if len(files) < MOST_FILES else None


def _names_every_failure(report: Suite) -> bool:
    return report.complete and all(isinstance(finding, Failure) and finding.rule for finding in report.findings)


def _files(place: Path) -> Iterator[Path]:
    """The files in a place. Of a folder of dependencies, only what changes when one is installed."""
    if place.name in _CACHES or place.suffix == ".pyc":
        return
    if not place.is_dir():
        yield place
    elif is_dependency(place):
        yield from _installed(place)
    elif not place.is_symlink():
        with suppress(OSError):
            for entry in sorted(place.iterdir()):
                yield from _files(entry)


def _installed(prefix: Path) -> list[Path]:
    packages = sorted([*prefix.glob("lib/python*/*-packages"), *prefix.glob("*/package.json")])
    return [*packages, prefix / ".package-lock.json", prefix / ".modules.yaml"]


def _stamp(path: Path) -> list[object]:
    with suppress(OSError):
        status = path.stat()
        return [str(path), status.st_size, status.st_mtime_ns]
    return [str(path)]
