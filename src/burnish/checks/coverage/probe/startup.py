"""Runs as `sitecustomize`: record each unittest test, or the whole process if a test started it."""

import atexit
import os
import sys
import unittest
from contextlib import ExitStack
from importlib import machinery, util
from pathlib import Path

from .recorder import CURRENT_TEST, recorder


def main() -> None:
    if test := os.environ.get(CURRENT_TEST):
        until_exit = ExitStack()
        until_exit.enter_context(recorder.recording(test))
        atexit.register(until_exit.close)
    else:
        _record_unittest()
    others = [entry for entry in sys.path if Path(entry) != Path(__file__).parents[1]]
    spec = machinery.PathFinder.find_spec("sitecustomize", others)  # the one that ours stands in front of
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = util.module_from_spec(spec)
        spec.loader.exec_module(module)


def _record_unittest() -> None:
    run = unittest.TestCase.run

    def recorded(self: unittest.TestCase, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        if recorder.busy:  # under pytest, or a test that runs tests
            return run(self, result)
        if not recorder.wants(self.id()):
            return result
        with recorder.recording(self.id()):
            return run(self, result)

    unittest.TestCase.run = recorded  # type: ignore[method-assign]
