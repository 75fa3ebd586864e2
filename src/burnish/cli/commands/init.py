"""`burnish init`: find the project's checks, ask, try them in a work copy, and write burnish.toml."""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from burnish.checks.base import CheckContext
from burnish.checks.commands.check import CommandCheck
from burnish.checks.commands.discovery import Suggestion, damaged_manifests, suggestions
from burnish.cli import session
from burnish.cli.commands.init_hook import host_named, with_hook
from burnish.cli.settings import load_settings
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Progress
from burnish.core.findings.finding import Failure, Report, Unread
from burnish.core.findings.suite_results import cases_of
from burnish.report.screen import Screen, count, done
from burnish.run.refine import CHECK_TIMEOUT
from burnish.text.draft import Draft, File
from burnish.workspace.confinement.policy import TRUSTED, Confinement
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.reading import read_file
from burnish.workspace.files.scope import Scope
from burnish.workspace.files.writing import Target, write
from burnish.workspace.project import project_root
from burnish.workspace.shell.running import Shell

_MISSING = re.compile(r"\] Error 127|is not installed|: (?:command )?not found")
_NO_TESTS = re.compile(r"no tests ran|Ran 0 tests|No tests? (?:files )?found")


@dataclass(frozen=True)
class Tried:
    suggestion: Suggestion
    works: bool
    outcome: str
    timed_out: bool = False


def init(hooks: Sequence[str], *, ask: bool, as_json: bool) -> int:
    cwd, screen = Path.cwd(), Screen(sys.stderr if as_json else sys.stdout)
    hosts = list(dict.fromkeys(map(host_named, hooks)))
    files: dict[Target, File] = dict(with_hook(project_root(cwd), host) for host in hosts)
    existing, tried, lines = load_settings(cwd), [], []
    if existing.file:
        lines.append(f"{os.path.relpath(existing.file)} has settings already, and is left as it is.")
        if not existing.values.get("check") and (found := suggestions(existing.folder)):
            _show(screen, found)
            lines.append('It names no check. Add those that you want, as check = ["COMMAND"].')
    elif os.path.lexists("burnish.toml"):
        raise UsageError("burnish.toml is a folder or a broken link, and is left as it is")
    else:
        for note in damaged_manifests(cwd):
            screen.line(("Note: ", "bold yellow"), note)
        found = suggestions(cwd)
        if not found:
            raise UsageError('no tests or linters were found here; write a burnish.toml with check = ["COMMAND"]')
        _show(screen, found)
        if ask and not _agrees():
            return done({"written": [], "check": [], "fixer": []}, "Nothing was run or written.", as_json)
        with session.watching(rounds=False) as watcher:
            tried = session.run(_try(found, screen, watcher), None)
        if not any(each.works for each in tried):
            raise UsageError("none of these checks can run here; install the project's tools, and try again")
        if meanwhile := load_settings(cwd).file:
            raise UsageError(f"{os.path.relpath(meanwhile)} was given settings meanwhile, so nothing was written")
        files[Target(cwd / "burnish.toml", None)] = File(_settings_text(tried))
        lines.append("Wrote burnish.toml. `burnish check .` runs its checks, and `burnish vet` judges your changes.")
    write(files)
    lines += [f"{host.file} has the hook. The agent must find `burnish` on its PATH.{host.advice}" for host in hosts]
    result: dict[str, object] = {
        "written": [os.path.relpath(target.path) for target, file in files.items() if file.encode() != target.found],
        "check": [each.suggestion.check for each in tried if each.works],
        "fixer": [each.suggestion.fixer for each in tried if each.works and each.suggestion.fixer],
    }
    return done(result, "\n".join(lines), as_json)


def _show(screen: Screen, found: Sequence[Suggestion]) -> None:
    screen.line(("Found:", "bold"))
    for each in found:
        fixer = f"; fixer: {each.fixer}" if each.fixer else ""
        screen.line(
            f"  {each.role:<7}{each.check}{' (if the one above fails)' * each.is_fallback}",
            (f"  ({each.source}{fixer})", "dim"),
        )


def _agrees() -> bool:
    print("Try these in a copy of the project, and write burnish.toml? [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print(file=sys.stderr)
        raise UsageError("there is nobody to ask; give --yes to go ahead")
    return answer.strip().lower() in ("", "y", "yes")


async def _try(found: Sequence[Suggestion], screen: Screen, emit: Emit) -> list[Tried]:
    """Run each check once. A check of named files is given the README."""
    sample = _readme()
    tried: list[Tried] = []
    with closing(WorkCopy(Scope(Path.cwd(), folders=["."]), sample.files, [], emit)) as copy:
        context = CheckContext(copy, Shell(copy, Confinement(TRUSTED)), CHECK_TIMEOUT, None, None)
        for each in found:
            if each.is_fallback and any(other.works or other.timed_out for other in _of_role(each, tried)):
                continue
            emit(Progress(f"Trying {each.check}"))
            line = each.check if sample.files else each.check.replace("{files}", ".")
            try:
                tried.append(_judged(each, await CommandCheck(line).measure(sample, context)))
            except UsageError as error:
                tried.append(Tried(each, False, f"cannot run: {str(error).partition('cannot run: ')[2]}"))
            copy.mend()
            mark = ("  kept      ", "green") if tried[-1].works else ("  left out  ", "yellow")
            screen.line(mark, f"{each.check}: {tried[-1].outcome}")
    return tried


def _readme() -> Draft:
    for path in sorted(Path().glob("README*")):
        with suppress(UsageError):
            return Draft({path.name: read_file(path)})
    return Draft({})


def _of_role(suggestion: Suggestion, tried: Sequence[Tried]) -> list[Tried]:
    return [each for each in tried if each.suggestion.role == suggestion.role]


def _judged(suggestion: Suggestion, report: Report) -> Tried:
    """Decide from its report whether a suggested check works here. One that fails does, if it says what is wrong."""
    cases = cases_of(report)
    if cases is not None and cases.ran and (report.complete or cases.passed):
        return Tried(suggestion, True, f"{count(cases.ran, 'test')}, {len(cases.failed):,} failing")
    if not report.findings:
        return Tried(suggestion, cases is None, "passes" if cases is None else "it runs no test")
    first = report.findings[0]
    said = " ".join(first.message.split())[:160]
    if isinstance(first, Failure) and not first.rule:
        if said.startswith("timed out"):
            return Tried(suggestion, False, said, timed_out=True)
        if _NO_TESTS.search(first.message):
            return Tried(suggestion, False, "it runs no test")
        if _MISSING.search(first.message):
            return Tried(suggestion, False, f"cannot run: {said}")
    if isinstance(report, Unread) and suggestion.role != "format":
        return Tried(suggestion, suggestion.role == "tests", f"fails, in no format that Burnish reads: {said}")
    return Tried(suggestion, True, f"{count(len(report.findings), 'finding')}, such as: {said}")


def _settings_text(tried: Sequence[Tried]) -> str:
    """Return the text of burnish.toml, with the tests last, since they are slowest.

    A check that did not run, and that no fallback replaces, stays as a comment.
    """
    lines = ["check = ["]
    for each in sorted(tried, key=lambda each: each.suggestion.role == "tests"):
        quoted = json.dumps(each.suggestion.check)
        if each.works:
            lines.append(f"    {quoted},")
        elif not each.suggestion.is_fallback and not any(
            other.works and other.suggestion.is_fallback for other in _of_role(each.suggestion, tried)
        ):
            lines.append(f"    # {quoted},  (it did not run here)")
    lines.append("]")
    if fixers := [each.suggestion.fixer for each in tried if each.works and each.suggestion.fixer]:
        lines += ["fixer = [", *(f"    {json.dumps(fixer)}," for fixer in fixers), "]"]
    return "\n".join(lines) + "\n"
