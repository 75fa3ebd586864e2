"""`burnish init`: find the project's checks, ask, try them in a work copy, and write burnish.toml."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from burnish.checks.base import CheckContext
from burnish.checks.commands import CommandCheck
from burnish.checks.discovery import Suggestion, suggestions
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Progress
from burnish.core.finding import Report, Unread
from burnish.core.suite_results import cases_of
from burnish.run.runner import CHECK_TIMEOUT
from burnish.text.draft import Draft, File
from burnish.ui import session
from burnish.ui.hook_install import host_named, with_hook
from burnish.ui.screen import Screen, count, done
from burnish.ui.settings import load_settings
from burnish.workspace.copy import WorkCopy
from burnish.workspace.project import project_root
from burnish.workspace.reading import read_file
from burnish.workspace.scope import Scope
from burnish.workspace.shell import Shell
from burnish.workspace.writing import Target, write


@dataclass(frozen=True)
class Tried:
    suggestion: Suggestion
    works: bool
    outcome: str


def init(hooks: Sequence[str], *, ask: bool, as_json: bool) -> int:
    cwd, screen = Path.cwd(), Screen(sys.stderr if as_json else sys.stdout)
    hosts = list(dict.fromkeys(map(host_named, hooks)))
    files: dict[Target, File] = dict(with_hook(project_root(cwd), host) for host in hosts)
    existing, tried, lines = load_settings(cwd).file, [], []
    if existing:
        lines.append(f"{os.path.relpath(existing)} has settings already, and is left as it is.")
    else:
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
    for number, each in enumerate(found):
        stands_in = each.is_fallback and any(other.role == each.role for other in found[:number])
        fixer = f"; fixer: {each.fixer}" if each.fixer else ""
        screen.line(f"  {each.role:<7}{'else ' * stands_in}{each.check}", (f"  ({each.source}{fixer})", "dim"))


def _agrees() -> bool:
    print("Try these in a copy of the project, and write burnish.toml? [Y/n] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:
        print(file=sys.stderr)
        raise UsageError("there is nobody to ask; give --yes to go ahead")
    return answer.strip().lower() in ("", "y", "yes")


async def _try(found: Sequence[Suggestion], screen: Screen, emit: Emit) -> list[Tried]:
    """Run each check once. A check of named files is given the README."""
    sample = Draft(
        {path.name: read_file(path, "latin-1") for path in sorted(Path().glob("README*"))[:1] if path.is_file()}
    )
    tried: list[Tried] = []
    with closing(WorkCopy(Scope(Path.cwd(), folders=["."]), sample.files, [], emit)) as copy:
        context = CheckContext(copy, Shell(copy, None), CHECK_TIMEOUT, None, None)
        for each in found:
            if each.is_fallback and any(other.works and other.suggestion.role == each.role for other in tried):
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


def _judged(suggestion: Suggestion, report: Report) -> Tried:
    """A check that fails still works, as long as it says what is wrong."""
    cases = cases_of(report)
    said = " ".join(report.findings[0].message.split())[:160] if report.findings else ""
    if cases is not None and cases.ran and (report.complete or cases.passed):
        return Tried(suggestion, True, f"{count(cases.ran, 'test')}, {len(cases.failed):,} failing")
    if not report.findings and cases is None:
        return Tried(suggestion, True, "passes")
    if isinstance(report, Unread) and suggestion.role != "format":
        return Tried(suggestion, suggestion.role == "tests", f"fails, in no format that Burnish reads: {said}")
    if cases is not None and not report.findings:
        return Tried(suggestion, False, "it runs no test")
    return Tried(suggestion, True, f"{count(len(report.findings), 'finding')}, such as: {said}")


def _settings_text(tried: Sequence[Tried]) -> str:
    """The tests go last, since they are slowest. A check that was left out stays as a comment."""
    lines = ["check = ["]
    for each in sorted(tried, key=lambda each: each.suggestion.role == "tests"):
        quoted = json.dumps(each.suggestion.check)
        if each.works:
            lines.append(f"    {quoted},")
        elif not any(other.works and other.suggestion.role == each.suggestion.role for other in tried):
            lines.append(f"    # {quoted},  (it did not run here)")
    lines.append("]")
    if fixers := [each.suggestion.fixer for each in tried if each.works and each.suggestion.fixer]:
        lines += ["fixer = [", *(f"    {json.dumps(fixer)}," for fixer in fixers), "]"]
    return "\n".join(lines) + "\n"
