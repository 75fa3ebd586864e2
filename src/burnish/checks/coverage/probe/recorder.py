"""Holds the plan for this run, and writes down which statements ran in which test.

Each traced statement has a slot: one byte of a file that is mapped into memory, which the statement sets when it runs.
A test's child processes map the same file. So nothing is lost when one is killed, and nothing need be saved at exit.
"""

from __future__ import annotations

import marshal
import os
import sys
from io import FileIO
from time import monotonic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mmap import mmap

SHARED_MARKS = "BURNISH_TEST_MARKS"
"""Tells a process that a test started it, and where that test's marks are."""


class Recorder:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(os.path.join(folder, "plan"), "rb") as file:
            plan = marshal.load(file)
        self.files: dict[str, tuple[int, int]] = plan["files"]
        """By path, the first slot of each traced file and the checksum of its text."""
        self.chosen: list[str] = plan["chosen"]
        """If any, the only tests to run."""
        self.twins: bool = plan["twins"]
        """Whether one of those shares its name with an earlier test."""
        self.failing: set[str] = set(plan["failing"])
        """If any, these tests are run, and then a sample of the others."""
        self._slots: int = plan["slots"]
        self._seconds_left: float = plan["seconds_for_passing"]
        self._given: dict[str, int] = plan["given"]
        """The checksum of each of the user's own variables. Those may be secrets, and are never written down."""
        shared = os.environ.get(SHARED_MARKS, "")
        self.in_test = os.path.dirname(shared) == folder
        """Whether a test is running, here or in a parent. The tests that it runs in turn are none of ours."""
        self.marks_path = shared if self.in_test else os.path.join(folder, f"{os.urandom(8).hex()}.marks")
        self._process = os.getpid()
        self._marks: mmap | None = None
        self._test, self._began = "", 0.0

    @property
    def marks(self) -> mmap:
        if self._marks is None:
            import mmap

            class BurnishProbeMarks(mmap.mmap):
                """Has a name by which to know an error that it caused."""

            descriptor = os.open(self.marks_path, os.O_RDWR | os.O_CREAT, 0o600)
            os.ftruncate(descriptor, self._slots)
            self._marks = BurnishProbeMarks(descriptor, self._slots)
            os.close(descriptor)
        return self._marks

    def wants(self, test: str) -> bool:
        """Whether to run this test. Of a sample, those that pass are run only while time is left."""
        return not self.failing or test in self.failing or self._seconds_left > 0

    def note_runner(self) -> None:
        """Write down that a test runner is at work in this process, and whether it is under coverage of its own."""
        if self.files:
            self.touch("runner")
            measurer = getattr(sys.modules.get("coverage"), "Coverage", None)
            if hasattr(measurer, "current") and measurer.current():  # type: ignore[union-attr]
                self.touch("own-coverage")

    def note_interpreter(self) -> None:
        """Write down how this Python is set up, now that the tests are loaded, so that other code can run likewise."""
        from zlib import crc32

        own = tuple(os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
        path = [os.path.abspath(each) for each in sys.path if isinstance(each, str) and not each.startswith(own)]
        added = {name: text for name, text in os.environ.items() if self._given.get(name) != crc32(os.fsencode(text))}
        self.write("interpreter.jsonl", [sys.executable or "", path, added])

    def begin(self, test: str) -> None:
        self.credit(None)
        self.in_test, self._test, self._began = True, test, monotonic()
        os.environ[SHARED_MARKS] = self.marks_path

    def end(self, *, failing: bool = False) -> float:
        """End the test, and return the seconds that it took."""
        seconds = monotonic() - self._began
        self.credit(self._test)
        self.in_test = False
        if not failing:
            self._seconds_left -= seconds
        return seconds

    def credit(self, test: str | None) -> None:
        """Put what ran since the last call down to this test, or to none."""
        if not self.files or os.getpid() != self._process:  # forked workers share their marks, so none can claim them
            return
        marked = self.marks[:]
        if 1 in marked:
            from itertools import compress

            self.marks[:] = bytes(self._slots)
            self.write("ran.jsonl", {"test": test, "slots": list(compress(range(self._slots), marked))})

    def write(self, name: str, record: object) -> None:
        from json import dumps

        with FileIO(f"{self.folder}/{name}", "ab") as file:  # a test class may have replaced `open`
            file.write(f"{dumps(record)}\n".encode())

    def touch(self, name: str) -> None:
        os.close(os.open(os.path.join(self.folder, name), os.O_WRONLY | os.O_CREAT, 0o600))


recorder = Recorder(os.path.dirname(__spec__.origin or ""))
