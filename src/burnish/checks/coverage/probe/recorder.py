"""Run tests under coverage, each in a context of its own, and write one line of JSON for each as it ends."""

import json
import os
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from coverage import Coverage

CURRENT_TEST = "BURNISH_TRACED_TEST"
"""Tells a test's child processes which test they belong to."""


class Recorder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        plan = json.loads((folder / "plan.json").read_text(encoding="utf-8"))
        self.failing: set[str] = set(plan["failing"])
        self._names: dict[str, str] = plan["names"]
        self._include: list[str] = plan["include"]
        self._seconds_left: float = plan["seconds_for_passing"]
        self._count = 0
        self.busy = False

    def wants(self, test: str) -> bool:
        """Whether to run this test: always if it is a failing one, and otherwise only while time is left."""
        return test in self.failing or self._seconds_left > 0

    @contextmanager
    def recording(self, test: str) -> Iterator[None]:
        """Record one test. Any other measurement, such as pytest-cov's, pauses meanwhile."""
        began = time.monotonic()
        self._count += 1
        context = str(self._count)
        with warnings.catch_warnings():  # the project may turn warnings into errors
            warnings.simplefilter("ignore")
            self._coverage.start()
            self._coverage.switch_context(context)
        self.busy, os.environ[CURRENT_TEST] = True, test
        try:
            yield
        finally:
            self.busy = False
            os.environ.pop(CURRENT_TEST, None)
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._coverage.stop()
                self._write(test, context)
            if test not in self.failing:
                self._seconds_left -= time.monotonic() - began

    @cached_property
    def _coverage(self) -> "Coverage":
        sys.path.append(str(self._folder / "spare"))  # last, so that the user's own coverage comes first
        os.environ["COVERAGE_CORE"] = "ctrace"  # the default of Python 3.14 has no contexts
        from coverage import Coverage

        return Coverage(data_file=None, config_file=False, include=self._include, omit=["*/site-packages/*"])

    def _write(self, test: str, context: str) -> None:
        data = self._coverage.get_data()
        data.set_query_context(context)
        lines = {self._names[file]: data.lines(file) for file in data.measured_files() if file in self._names}
        record = {"test": test, "lines": {name: numbers for name, numbers in lines.items() if numbers}}
        with (self._folder / f"{os.getpid()}.jsonl").open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")


recorder = Recorder(Path(__file__).parents[1])
