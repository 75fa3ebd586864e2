"""Turn a run's probes into files of tests. Each runs its probe in a process of its own, as Burnish did."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from burnish.core.judge.probing.results import ADDRESS, LONGEST_RESULT, VARIES
from burnish.core.judge.vet.verdicts import VettedEdit
from burnish.core.probes import STOPPED
from burnish.report.differences import ShownDifference, probe_differences
from burnish.report.pages import filled
from burnish.result import EditSummary
from burnish.run.probes.running import SECONDS, harness
from burnish.text.code.grammar import language_of
from burnish.workspace.project import import_root

_NAMES = {"vitest": "probes.test.mjs", "jest": "probes.test.js", "mocha": "probes.test.cjs", "node": "probes.test.cjs"}


def files_of_tests(edits: Iterable[EditSummary | VettedEdit], folder: Path) -> dict[str, str]:
    """Give the text of a file for Python's probes and of one for the others, each under a name that suits it.

    A test expects the old result where the difference was not asked for, and else the new. The fuller file is first.
    """
    known = [each for each in probe_differences(edits) if not each.difference.fault]
    found = list({each.difference.input: each for each in reversed(known)}.values())[::-1]
    python = [each for each in found if language_of(each.path, "#!python") == "python"]
    others = [each for each in found if each not in python]
    values = {
        "address": ADDRESS,
        "longest": LONGEST_RESULT,
        "varies": VARIES,
        "seconds": SECONDS,
        "stopped": STOPPED.text,
    }
    files = []
    if python:
        roots = sorted({os.path.relpath(import_root(folder / each.path), folder) for each in python})
        own = {"tests": _tests(python), "harness": harness("harness.py").partition("\n\n")[2], "roots": roots}
        files.append((len(python), "test_probes.py", filled("probes.py.j2", values | own, literal=_in_python)))
    if others:
        runner = _runner(folder)
        own = {"tests": _tests(others), "harness": harness("harness.cjs"), "runner": runner}
        files.append((len(others), _NAMES[runner], filled("probes.js.j2", values | own, literal=_in_javascript)))
    return {name: text for _, name, text in sorted(files, reverse=True)}


def _tests(found: Sequence[ShownDifference]) -> list[dict[str, str]]:
    tests = []
    for shown in found:
        each = shown.difference
        is_old = each.asked is False or not shown.kept
        title = f"{shown.path}:{shown.line} {'keeps its old' if is_old else 'gives its new'} result"
        tests.append(
            {"title": title, "path": shown.path, "probe": each.input, "result": each.before if is_old else each.after}
        )
    return tests


def _runner(folder: Path) -> str:
    """The runner that package.json names, in its script for tests if it can. Node's own needs no naming."""
    with suppress(OSError):
        text = (folder / "package.json").read_text("utf-8", "replace")
        if named := re.search(r'"test"\s*:\s*"[^"]*\b(vitest|jest|mocha)\b', text) or re.search(
            '"(vitest|jest|mocha)"', text
        ):
            return named[1]
    return "node"


def _in_python(text: str, margin: int = 0) -> str:
    """Write a text as a string, with a line of source for each of its lines."""
    lines = text.splitlines(keepends=True)
    if len(lines) < 2:
        return repr(text)
    return "(\n" + "".join(f"{' ' * margin}    {line!r}\n" for line in lines) + f"{' ' * margin})"


def _in_javascript(text: str, margin: int = 0) -> str:
    return f" +\n{' ' * margin}  ".join(map(json.dumps, text.splitlines(keepends=True) or [""]))
