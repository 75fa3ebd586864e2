"""Any shell command, as a check."""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from burnish.checks import output as formats
from burnish.checks.base import Check, CheckContext
from burnish.checks.commands import failure_context, invocation, known_runners
from burnish.checks.commands.paths import Paths, whereabouts
from burnish.checks.coverage.python import CoverageProbe
from burnish.checks.coverage.tracing import RUN_UNTRACED, Tracing, python_files
from burnish.checks.notebook_findings import in_cells
from burnish.checks.output.test_runners import pytest
from burnish.checks.report_files import Watched, as_one_report, texts
from burnish.core.errors import CheckError, UsageError
from burnish.core.findings.coverage import Coverage
from burnish.core.findings.finding import Failure, Report, Suite
from burnish.text.draft import Draft, File
from burnish.text.patterns import regex
from burnish.workspace.command_files import RUNNERS, runs_tests
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.shell.process import Finished

_MISUSE = regex(
    r"^usage: |unrecogni[sz]ed (?:command.line )?(?:argument|option|subcommand)|unexpected argument '|bad option"
    r"|(?:unknown|invalid|illegal|no such) (?:option|flag|command)|flag provided but not defined"
    r"|^\S*python[\d.]*: (?:No module named|can't open file)|^\S*sh: (?:\d+: |-c: ).*(?:syntax error|cannot open)"
    r"|^error: invalid value .* for '-|^ERROR: file or directory not found",
    re.I | re.M,
)
_STAND_ALONE = {"ruff", "mypy", "pyright", "flake8", "pylint", "eslint", "codespell", "vale", "markdownlint", "pytest"}


@dataclass(frozen=True)
class CommandCheck:
    line: str
    folder: Path | None = None
    """Where it runs, if not in the current folder: beside the settings file that names it."""

    def __post_init__(self) -> None:
        if not isinstance(self.line, str) or not self.line.strip() or "\0" in self.line:
            raise UsageError(f"a check must be a command line, not {self.line!r}")

    @property
    def name(self) -> str:
        """The program, looking past interpreters and runners."""
        words = [Path(word).name or word for word in self.line.split()]
        program = next((word for word in words if not RUNNERS.fullmatch(word)), "")
        return program if re.fullmatch(r"[\w.+-]+", program) else words[0]

    @property
    def stands_alone(self) -> bool:
        """Whether the command is a known checker, which builds nothing that a later check could need."""
        return self.name in _STAND_ALONE or self.name in ("unittest", "jest", "vitest", "mocha")

    @property
    def is_known_linter(self) -> bool:
        """Whether the command is a single known linter, which only reads files and needs no network or key."""
        return self.name in _STAND_ALONE - {"pytest"} and len(invocation.steps_of(self.line, Path())) == 1

    @property
    def has_steps(self) -> bool:
        """Whether the command may stop at its first failing step, so that even old lint can hide later findings."""
        wrapper = self.name in ("make", "just", "tox", "nox", "npm", "pnpm", "yarn") and "lint" not in self.line
        return wrapper or self.line.count("&&") > (self.name == "cd")

    @property
    def may_stop_before_its_tests(self) -> bool:
        """Whether the command has several steps or names a test runner, so that a finding may have ended it early."""
        folder = self.folder or Path.cwd()
        call = invocation.sole_call(self.line, folder, _text_on_disk)
        program = call.program if call else self.name
        if self.is_known_linter or (self.name in ("npm", "pnpm", "yarn") and program in (*_STAND_ALONE, "tsc")):
            return program == "pytest"
        return self.has_steps or program.endswith(".sh") or runs_tests(self.line, folder)

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        """Run the command and read its findings. If it proves to run tests, rerun it confined as a test runner is.

        That confinement then applies to all its later runs.
        """
        shell = context.shell
        policy = shell.policy_for(self.line, draft, self.folder)
        report = await self._measure(draft, context)
        if report.cases is not None:
            shell.confinement.test_runners.add(self.line)
        if shell.policy_for(self.line, draft, self.folder) != policy:
            report = await self._measure(draft, context)
        return report

    async def _measure(self, draft: Draft, context: CheckContext) -> Report:
        """Run the command, traced if that is wanted. If tracing may have made it fail, run it again untraced."""
        if "{files}" in self.line and not context.shell.files_for(draft):
            return Report()  # given no files, many checkers would take the whole project
        traced = {} if self.is_known_linter else {name: draft.files[name] for name in context.traced}
        report, is_in_doubt = await self._attempt(draft, context, traced)
        if not is_in_doubt:
            return report
        plain, _ = await self._attempt(draft, context, {})
        if report.coverage and report.coverage.files and set(report.cases or ()) == set(plain.cases or ()):
            return replace(plain, coverage=report.coverage)
        return plain if plain.cases is None else replace(plain, coverage=Coverage(remedy=RUN_UNTRACED))

    async def _attempt(self, draft: Draft, context: CheckContext, traced: Mapping[str, File]) -> tuple[Report, bool]:
        """Run the command once. Return its report, and whether tracing may have made it fail."""
        copy, folder = context.copy, self.folder or context.copy.cwd
        sources = formats.Sources(_reader(draft, copy))

        def text_of(path: Path) -> str:
            return sources.file(os.path.relpath(path, copy.cwd)).text

        (junit := copy.own_files / "junit.xml").unlink(missing_ok=True)
        (results := copy.own_files / "results.json").unlink(missing_ok=True)
        steps, call = invocation.steps_of(self.line, folder), invocation.sole_call(self.line, folder, text_of)
        request = known_runners.request(call, results, context.only or ())
        folders = {copy.folder(folder), *(copy.mirror.of(step.folder) for step in steps)}
        scripts = invocation.scripts_of(steps, text_of)
        usual = known_runners.report_places(f"{self.line}\n{scripts}")
        reports = Watched(self.line, folders, (".xml", ".sarif", ".tap", ".json"), usual)
        variables = known_runners.variables(self.line, folder, junit, context.only, terse=context.terse)
        probe = None if self.is_known_linter else CoverageProbe(copy, python_files(traced), chosen=context.only or ())
        tracing = Tracing(self.line, copy, traced, folders, probe, text_of) if traced and probe else None
        arguments = list(request.arguments)
        if tracing and call and (asked := tracing.ask(call.program, call.arguments, call.folder)):
            arguments = [*(arguments or call.separator), *asked]
        done = await self.run(draft, context, variables, arguments, probe)
        if request.arguments and done.status and not results.exists() and _MISUSE.search(done.output):
            if arguments != request.arguments:
                return Report(), True
            request = known_runners.AddedArguments()  # they may have been refused, as by `pnpm test` before 10
            done = await self.run(draft, context, variables, (), probe)
        if done.status is None:
            return self.timed_out(done, context), bool(tracing and tracing.altered_the_run)
        paths = Paths(copy, draft, sources, whereabouts(folder, steps, scripts, done.output))
        output = formats.Output(self.line, done.output, done.status, paths.resolve, sources, scripts)
        # A second run of pytest overwrites the report of the first.
        ours = [results, junit] if len(pytest.totals(output)) < 2 else [results]
        written = [*texts(*ours), *as_one_report(texts(*reports.written())), *texts(*[probe.verdicts] if probe else [])]
        report = paths.settled(formats.read(output, [*map(copy.scrub, written)]))
        report = in_cells(report, draft, sources)
        if isinstance(report, Suite):
            selectable = report.selectable or (request.selectable and not report.unnamed)
            report = replace(report, selectable=selectable, interpreter=probe.interpreter() if probe else None)
        if tracing:
            report = replace(report, coverage=tracing.gather(report, output, results))
            if done.status and tracing.may_have_failed(report, done.output):
                return report, True
        return self._finished(report, done, draft, context), False

    def _finished(self, report: Report, done: Finished, draft: Draft, context: CheckContext) -> Report:
        """The report, with what only the way in which the command ended can tell, and with each failure's context."""
        if done.status and not any(finding.line or finding.rule for finding in report.findings):
            self.refuse_misuse(done, draft, context)
        if self.name == "pytest" and report.cases is None and not done.status:
            report = Report([Failure("pytest ended without saying how its tests went")], complete=False)
        report = failure_context.attach(report, self.line, self.folder or context.copy.cwd, draft, context.copy)
        return replace(report, complete=report.complete and not done.overflowed)

    async def run(
        self,
        draft: Draft,
        context: CheckContext,
        variables: Mapping[str, str],
        arguments: Sequence[str] = (),
        probe: CoverageProbe | None = None,
    ) -> Finished:
        """Run the command on the draft in the work copy, with `arguments` added to the end of its line."""
        line = known_runners.unabridged(self.line)
        if probe:
            line, variables = probe.reaching(line), {**variables, **probe.variables}
            if self.line in context.shell.confinement.test_runners:
                context.shell.confinement.test_runners.add(line)
        if arguments:
            line = f"{line} {shlex.join(arguments)}"
        try:
            return await context.shell.run(line, draft, self.folder, context.timeout, variables=variables)
        except OSError as error:
            raise CheckError(f"the check `{self.line}` could not be started: {error.strerror}") from error

    def timed_out(self, done: Finished, context: CheckContext) -> Report:
        message = f"timed out: it did not finish within {context.timeout:g} seconds"
        return Report([Failure(message, hint=formats.excerpt(done.output, 400) or None)], complete=False)

    def refuse_misuse(self, done: Finished, draft: Draft, context: CheckContext, role: str = "check") -> None:
        status, output = done.status, done.output
        # A script that is itself the draft may be what lacks the flag or misspells the program.
        speakers = re.findall(r"(?m)^(?:usage: )?(?:\./)?([^\s:]+)[: ]", output[:10_000])
        if not context.first or any(name in draft.files for name in speakers):
            return
        # What a fixer says about a file may quote anything, the words "unknown option" included.
        if role == "fixer" and any(f"{path}:" in output for path in draft.files):
            return
        if status in (126, 127) or (_MISUSE.search(output) and "Traceback" not in output):
            lines = [line.strip() for line in output.splitlines() if line.strip()] or [f"exit status {status}"]
            cause = next((line for line in lines if re.search("(?i)error|option|not found", line)), lines[0])
            raise UsageError(f"the {role} `{self.line}` cannot run: {cause[:300]}")


def apart(check: Check) -> list[Check]:
    """Split a check such as `ruff check && pytest` into one per command, so that lint cannot stop the tests.

    It is split only if every command but the last is a known checker, which builds nothing for the next.
    """
    if not isinstance(check, CommandCheck) or not re.fullmatch(r"(?:[^;|&()`$<>#\\\n]|&&)+", check.line):
        return [check]
    parts = [replace(check, line=part.strip()) for part in check.line.split("&&") if part.strip()]
    plain = all(part.line.count("'") % 2 == part.line.count('"') % 2 == 0 for part in parts)
    return [*parts] if plain and parts[1:] and all(part.name in _STAND_ALONE for part in parts[:-1]) else [check]


def _text_on_disk(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace") if path.is_file() else ""


def _reader(draft: Draft, copy: WorkCopy) -> Callable[[str], File]:
    """Gives a file of the project by its name, as the checks see it."""

    def read(name: str) -> File:
        file = draft.files.get(name) or File(copy.read(name) or "")
        return File(file.for_commands().decode()) if file.package else file

    return read
