"""Have unittest run only the chosen tests, and write down each one's verdict. Importing this module does that."""

from __future__ import annotations

import re
import unittest
from fnmatch import fnmatch

from .recorder import recorder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LONGEST_DETAIL = 20_000
_OUTCOMES = ("errors", "failures", "unexpectedSuccesses", "skipped", "expectedFailures")
_run_test, _run_suite = unittest.TestCase.run, unittest.TextTestRunner.run
_match_path = unittest.TestLoader._match_path
_taken: dict[str, int] = {}
# pytest's names begin with a dot, which stands for the root folder.
_chosen = {re.sub(r"\.tearDown(?:Class|Module)$", "", name) for name in recorder.chosen if not name.startswith(".")}
_parts = {part for name in _chosen for part in name.split(".")}
_modules = {name.rsplit(".", 2)[0].rpartition(".")[2] for name in _chosen}


def _recorded(test: unittest.TestCase, result: Any = None) -> Any:
    if recorder.in_test or not isinstance(result, unittest.TextTestResult):
        return _run_test(test, result)
    name = test.id()
    _taken[name] = _taken.get(name, 0) + 1
    if _taken[name] > 1:
        name = f"{name} #{_taken[name]}"
    if not recorder.wants(name):
        return result
    lists = [getattr(result, outcome) for outcome in _OUTCOMES]
    before = [len(each) for each in lists]
    recorder.begin(name)
    try:
        return _run_test(test, result)
    finally:
        seconds = recorder.end(failing=name in recorder.failing)
        errors, failures, unexpected, skipped, expected = (each[before[at] :] for at, each in enumerate(lists))
        verdict = "skipped" if expected or any(each is test for each, _ in skipped) else "passed"
        if errors or failures or unexpected:
            verdict = "failed"
        detail = "".join(str(text) for _, text in errors + failures)[-LONGEST_DETAIL:]
        recorder.write("unittest.jsonl", {"unittest": name, "verdict": verdict, "seconds": seconds, "detail": detail})


def _narrowed(runner: unittest.TextTestRunner, test: Any) -> Any:
    if not recorder.in_test:
        recorder.note_runner()
        recorder.note_interpreter()
        if _chosen:
            _prune(test)
    return _run_suite(runner, test)


def _prune(test: Any) -> bool:
    """Take the tests that were not chosen out of a suite. Return whether to keep the suite, or the test."""
    if isinstance(test, unittest.TestSuite):
        test._tests = [each for each in test._tests if _prune(each)]
        return True
    if not isinstance(test, unittest.TestCase):
        return True
    parts = test.id().partition("[")[0].replace("/", ".").split(".")
    if type(test).__module__ == "unittest.loader":  # it stands for a module that did not load
        return parts[-1] in _parts
    return any(".".join(parts[: depth + 1]) in _chosen for depth in range(len(parts)))


def _may_hold_chosen(loader: unittest.TestLoader, path: str, full_path: str, pattern: str) -> bool:
    """Whether discovery should import a file. All are needed if a chosen test may come from one by another's name."""
    if not _match_path(loader, path, full_path, pattern):
        return False
    if recorder.in_test or recorder.twins or path[:-3] in _parts:
        return True
    return not all(fnmatch(f"{module}.py", pattern) for module in _modules)


unittest.TestCase.run = _recorded  # type: ignore[method-assign, assignment]
unittest.TextTestRunner.run = _narrowed  # type: ignore[method-assign, assignment]
if _chosen:
    unittest.TestLoader._match_path = _may_hold_chosen  # type: ignore[method-assign, assignment]
