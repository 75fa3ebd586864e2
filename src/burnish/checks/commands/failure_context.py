"""Give each failure what a reviser needs to understand it: the test's source, and clues to the code under test."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from burnish.checks.output import excerpt
from burnish.core.findings.finding import Failure, Finding, Report
from burnish.text.code import function_around
from burnish.text.draft import Draft, File
from burnish.workspace.command_files import judges_named
from burnish.workspace.copy.work_copy import WorkCopy

MOST = 50
LONGEST_SOURCE, LONGEST_CLUES = 3000, 4000


def scripts(line: str, folder: Path, copy: WorkCopy) -> str:
    """Return the command line and the start of each script that it runs, as clues to the code under test."""
    names = (os.path.relpath(path, copy.cwd) for path in judges_named(line, folder))
    return "\n".join([line, *((copy.read(name) or "")[:LONGEST_CLUES] for name in names)])


def attach(report: Report, line: str, folder: Path, draft: Draft, copy: WorkCopy) -> Report:
    read: Callable[[str], File] = cache(lambda name: File(copy.read(name) or ""))

    def explained(failure: Failure) -> Finding:
        if failure.path is None or (failure.path in draft.files and not draft.files[failure.path].old_tests):
            return replace(failure, clues=scripts(line, folder, copy))
        file = read(failure.path)
        name = re.findall(r"\w+", (failure.rule or "").partition("[")[0])[-1:]
        defined = re.search(rf"\b(?:def|fn|func) {name[0]}\b", file.text) if name else None
        line_number = failure.line or (defined and file.line_at(defined.start()))
        source = function_around(failure.path, file, file.lines(line_number)).of(file.text) if line_number else ""
        return replace(
            failure,
            source=excerpt(source, LONGEST_SOURCE) if len(source) > LONGEST_SOURCE else source,
            clues=f"{failure.path}\n{file.text[:LONGEST_CLUES]}",
        )

    findings = [
        explained(f) if index < MOST and isinstance(f, Failure) else f for index, f in enumerate(report.findings)
    ]
    return replace(report, findings=findings)
