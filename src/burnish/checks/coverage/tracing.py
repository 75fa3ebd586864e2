"""Ask one run of a command for the coverage of some files, and gather it from whichever source has it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from burnish.checks.coverage import formats, runners
from burnish.checks.coverage.python import CoverageProbe
from burnish.checks.output.base import Output
from burnish.checks.report_files import Watched, texts
from burnish.core.findings.coverage import Coverage, Statement
from burnish.core.findings.finding import Report, Suite
from burnish.text.draft import File
from burnish.text.patterns import regex
from burnish.workspace.copy.work_copy import WorkCopy

_SUFFIXES = (".info", ".lcov", ".xml", ".out", ".txt", ".cov", ".dat")
_USUAL = (
    *("lcov.info", "coverage.lcov", "coverage.xml", "cobertura.xml", "coverage.out", "cover.out", "coverage.txt"),
    *("coverage/lcov.info", "coverage/*.xml", "coverage/lcov/*.lcov", "coverage/coverage-final.json"),
)
_MEASURES = regex(r"\bcoverage run\b|\s--cov\b|\b(?:nyc|c8|llvm-cov|tarpaulin)\s|\s--experimental-test-coverage\b")
_SIGNS_OF_TRACING = regex(r"BurnishProbeMarks|<burnish probe|\bcov_\w{6,}|ERROR: Coverage for ")

_WRITE_A_REPORT = "Have the command write an LCOV or Cobertura report that covers them, such as coverage/lcov.info."
_LET_THE_PROBE_IN = "Run pytest or unittest directly, or through a script that keeps PYTHONPATH as it finds it."
_IMPORT_PLAINLY = "Have the tests import them in the usual way, and not through a loader that rewrites them."
RUN_UNTRACED = "The command fails or times out when it is traced, so have it write an LCOV or Cobertura report itself."


def python_files(traced: Mapping[str, File]) -> dict[str, File]:
    """The files that the probe can trace: Python's modules, and its scripts that have no suffix."""
    return {name: file for name, file in traced.items() if name.endswith(".py") or re.match(r"#!.*\bpython", file.text)}


class Tracing:
    """The coverage of one run. It is made before the command starts."""

    def __init__(
        self,
        line: str,
        copy: WorkCopy,
        traced: Mapping[str, File],
        folders: Collection[Path],
        probe: CoverageProbe,
        read: Callable[[Path], str],
    ) -> None:
        """`folders` are where the command runs, in the copy. `read` gives the text of a file of the project."""
        self._copy, self._traced, self._probe, self._read = copy, traced, probe, read
        self._own_reports = Watched(line, folders, _SUFFIXES, _USUAL)
        self._request = runners.Request()
        self._out = probe.folder / "coverage.d"  # the folder is on the import path, so this must be no module's name
        self._out.mkdir()

    def ask(self, program: str, given: Sequence[str], folder: Path) -> Sequence[str]:
        """Return the arguments to add for the one program that the command runs."""
        paths = [self._copy.real(name) for name in self._traced]
        self._request = runners.request(program, given, folder, paths, self._out, self._read)
        return self._request.arguments

    @property
    def altered_the_run(self) -> bool:
        return bool(self._request.arguments or self._probe.loaded)

    def may_have_failed(self, report: Report, printed: str) -> bool:
        """Whether tracing may be why a run failed: it shows in the output, or the runner blames no test."""
        said = [printed, *(f"{finding.message}\n{finding.hint}" for finding in report.findings)]
        if self.altered_the_run and any(map(_SIGNS_OF_TRACING.search, said)):
            return True
        blames_tests = isinstance(report, Suite) and any(finding.rule for finding in report.findings)
        return bool(self._request.arguments) and not blames_tests

    def gather(self, report: Report, output: Output, results: Path) -> Coverage | None:
        """Return the run's coverage, or None if it shows no sign of running code. `results` is jest's report."""
        probe, is_runner = self._probe, report.cases is not None
        reached = probe.reached_a_runner or (bool(probe.loaded) and not is_runner)
        files: dict[str, Sequence[Statement]] = {}
        own = [self._in(text, output) for text in texts(*self._own_reports.written())]
        asked = [*self._out.glob("*.*"), *([results] if self._request.is_own else [])]
        for found in (*own, *(self._in(text, output) for text in texts(*asked))):
            files |= found
        measured = probe.statements(_namer(report, output), unloaded=reached)
        # A file that the probe never saw may have run out of its reach, and be in the command's own report.
        files |= {name: found for name, found in measured.items() if name in probe.loaded or name not in files}
        if not files and not is_runner and not probe.unseen:
            return None
        is_own = any(own) or self._request.is_own or probe.met_other_coverage
        is_own = is_own or bool(_MEASURES.search(f"{output.commands}\n{output.scripts}"))
        return Coverage(files, self._remedy(self._traced.keys() - files.keys(), reached), is_own)

    def _in(self, report: str, output: Output) -> Mapping[str, Sequence[Statement]]:
        """The statements of the traced files in a report."""
        go = {runners.go_path(self._copy.real(name), self._read): name for name in self._traced if name.endswith(".go")}
        endings = {name.rpartition("/")[2] for name in self._traced}

        @cache
        def resolve(path: str) -> str | None:
            if path.rpartition("/")[2] not in endings:
                return None
            name = go.get(path) or output.resolve(path.removeprefix(str(self._copy.mirror.scratch)))
            return name if name in self._traced else None

        return formats.read(report, resolve, lambda name: self._traced[name].text)

    def _remedy(self, missing: Collection[str], reached: bool) -> str:
        if not missing:
            return ""
        if self._probe.unseen.intersection(missing):
            return _IMPORT_PLAINLY
        if self._request.remedy:
            return self._request.remedy
        is_python = python_files({name: self._traced[name] for name in missing})
        return _LET_THE_PROBE_IN if is_python and not reached else _WRITE_A_REPORT


def _namer(report: Report, output: Output) -> Callable[[str], str | None]:
    """Gives the report's name for a test that the probe recorded, or None if the report has no such test."""
    from burnish.checks.output.test_runners.junit import name_of_node

    known = report.seconds if isinstance(report, Suite) else {}

    @cache
    def name_of(test: str) -> str | None:
        name = name_of_node(test, output) if "::" in test else test
        return name if name in known else None

    return name_of
