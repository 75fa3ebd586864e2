"""Put the probe inside the Pythons that a command starts, and read what it recorded."""

import json
import marshal
import os
import re
import shutil
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress
from pathlib import Path
from zlib import crc32

from burnish.checks.coverage.probe.names import dotted
from burnish.checks.coverage.probe.startup import PACKAGE
from burnish.checks.coverage.probe.statements import Marked, most_slots
from burnish.checks.output.base import dig
from burnish.checks.report_files import texts
from burnish.core.errors import CheckError
from burnish.core.findings.coverage import Statement
from burnish.core.findings.finding import Interpreter
from burnish.text.draft import File
from burnish.text.patterns import regex
from burnish.workspace.copy.work_copy import WorkCopy

# One line that counts as no statement, since the project's own coverage may have started before it.
_SITECUSTOMIZE = (
    "__import__('sys').version_info < (3, 9) or (lambda names: (exec(compile({source!r}, '<burnish probe>', 'exec'), "
    "names), names['main']({folder!r})))({{'__name__': 'sitecustomize'}})  # pragma: no cover\n"
)
_SETS_THE_PATH = regex(
    r"""(?:^|[;&|(\n]|\s-c ["']|\b(?:export|env|then|do|time)\s)\s*(?:\w+=\S*\s+)*PYTHONPATH=(?=[^\s;])"""
)
_OF_ONE_RUN = regex(r"PYTEST_|BURNISH_|COV(?:ERAGE)?_|(?:PYTHONPATH|PWD|OLDPWD|SHLVL|_)$")


class CoverageProbe:
    """The probe for one run of a command. Making it clears away what the last one recorded."""

    def __init__(
        self,
        copy: WorkCopy,
        traced: Mapping[str, File],
        *,
        chosen: Collection[str] = (),
        failing: Collection[str] = (),
        seconds_for_passing: float = 0,
    ) -> None:
        """With `chosen`, only those tests run. With `failing`, those run, and others for `seconds_for_passing`."""
        self._copy, self.folder = copy, copy.own_files / "probe"
        self._sources = {name: file.for_commands() for name, file in traced.items()}
        self._first_slots: dict[str, int] = {}
        files, slots = {}, 0
        for name, source in self._sources.items():
            self._first_slots[name], place = slots, copy.place(name)
            files[place] = files[place.removeprefix(str(copy.mirror.scratch))] = slots, crc32(source)
            slots += most_slots(source)
        plan = {
            "files": files,
            "slots": slots,
            "chosen": sorted({self._spelt(name) for name in chosen}),
            "twins": any(re.search(r" #\d+$", name) for name in chosen),
            "failing": sorted(failing),
            "seconds_for_passing": seconds_for_passing,
            "given": {name: crc32(os.fsencode(text)) for name, text in os.environ.items()},
        }
        try:
            self._install(plan)
        except OSError as error:
            raise CheckError(f"cannot write in {copy.own_files}: {error.strerror}") from error

    def _spelt(self, test: str) -> str:
        """A chosen test's name for the probe. One of pytest's gets its file's whole path."""
        path, separator, rest = test.partition("[")[0].partition("::")
        is_pytests = separator or path.endswith(".py")
        return dotted(f"{self._copy.real(path)}{separator}{rest}" if is_pytests else test)

    def _install(self, plan: Mapping[str, object]) -> None:
        folder, code = self.folder, Path(__file__).with_name("probe")
        self._copy.mirror.secure(folder)
        shutil.rmtree(folder)
        shutil.copytree(code, folder / PACKAGE, ignore=shutil.ignore_patterns("__pycache__"))
        start = _SITECUSTOMIZE.format(source=(code / "startup.py").read_text("utf-8"), folder=str(folder))
        (folder / "sitecustomize.py").write_text(start, "utf-8")
        (folder / "plan").write_bytes(marshal.dumps(dict(plan), 4))

    @property
    def variables(self) -> dict[str, str]:
        paths = filter(None, [str(self.folder), os.environ.get("PYTHONPATH")])
        return {"PYTHONPATH": os.pathsep.join(paths), "BURNISH_PROBE": str(self.folder)}

    @staticmethod
    def reaching(line: str) -> str:
        """The command line, with the probe added to any import path that it sets."""
        return _SETS_THE_PATH.sub(r'\g<0>"$BURNISH_PROBE":', line)

    @property
    def verdicts(self) -> Path:
        """The file that has the verdict of each of unittest's tests."""
        return self.folder / "unittest.jsonl"

    @property
    def reached_a_runner(self) -> bool:
        return (self.folder / "runner").exists()

    @property
    def met_other_coverage(self) -> bool:
        return (self.folder / "own-coverage").exists()

    def interpreter(self) -> Interpreter | None:
        """Read how the first Python that ran tests was set up."""
        lines, scratch = "".join(texts(self.folder / "interpreter.jsonl")).split("\n"), str(self._copy.mirror.scratch)
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            executable, path, added = json.loads(lines[0])
            return Interpreter(
                executable.removeprefix(scratch),
                [each.removeprefix(scratch) for each in path if not each.startswith(f"{scratch}/.burnish")],
                {name: text for name, text in added.items() if scratch not in text and not _OF_ONE_RUN.match(name)},
            )
        return None

    @cached_property
    def loaded(self) -> dict[str, list[tuple[int, int, int]]]:
        """For each traced file that ran with marks, the first line, last line and slot of its statements."""
        found = {}
        for name, slot in self._first_slots.items():
            with suppress(ValueError, TypeError, RecursionError):
                for text in texts(self.folder / f"{slot}.statements"):
                    found[name] = [(int(line), int(end), int(own)) for line, end, own in json.loads(text)]
        return found

    @cached_property
    def unseen(self) -> set[str]:
        """The traced files that ran without their marks."""
        return {name for name, slot in self._first_slots.items() if (self.folder / f"{slot}.unseen").exists()}

    def records(self) -> Iterator[tuple[str | None, Sequence[int]]]:
        """Yield the probe's name for a test, or None for what is outside any, with slots that it marked."""
        for text in texts(self.folder / "ran.jsonl", largest=1 << 31):
            yield from read_records(text)
        for path in self.folder.glob("*.marks"):
            if path.is_file():
                marks = path.read_bytes()
                yield None, list(compress(range(len(marks)), marks))

    def statements(self, name_of: Callable[[str], str | None], *, unloaded: bool) -> dict[str, list[Statement]]:
        """Return the statements of each file that was measured, and with `unloaded` of those that nothing loaded.

        `name_of` gives the report's name for a test, if it has one.
        """
        tests: dict[int, list[str]] = defaultdict(list)
        unclaimed: set[int] = set()
        for test, slots in self.records():
            if test and (name := name_of(test)):
                for slot in slots:
                    tests[slot].append(name)
            else:
                unclaimed.update(slots)

        def statement(line: int, end: int, slot: int) -> Statement:
            if slot in unclaimed:
                return Statement(line, end, True)
            return Statement(line, end, slot in tests, frozenset(tests.get(slot, ())))

        files = {name: [statement(*each) for each in found] for name, found in self.loaded.items()}
        for name in self._sources.keys() - files.keys() if unloaded else ():
            with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
                found = Marked(self._sources[name], 0).statements
                files[name] = [Statement(line, end, False, frozenset()) for line, end, _ in found]
        return {name: found for name, found in files.items() if name not in self.unseen}


def read_records(text: str) -> Iterator[tuple[str | None, list[int]]]:
    """Read the probe's lines of JSON. The last may be cut short."""
    for line in text.split("\n"):
        with suppress(ValueError, RecursionError):
            record = json.loads(line)
            yield dig(record, str, "test"), [slot for slot in dig(record, list, "slots") or () if type(slot) is int]
