"""Resolve a path that a checker printed to the project's file, going by where the checker ran.

One printed path may fit several files, as `src/util.py` fits `web/src/util.py` too. The wrong choice could dismiss a
finding on the draft as lint elsewhere, so a finding goes to the file whose text matches it.

If the text does not decide, and a script may have changed folders, it goes to the draft's file, so that it blocks.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from burnish.checks.commands.invocation import CommandStep
from burnish.checks.output import Sources
from burnish.core.findings.finding import Failure, Finding, Report
from burnish.text.draft import Draft
from burnish.text.patterns import regex
from burnish.text.prose.quotes import quoted
from burnish.workspace.copy.work_copy import WorkCopy

_ANNOUNCED = regex(
    r"^(?:g?make(?:\[\d+\])?: Entering directory ['`](.+)'"
    r"|> \S+@\S* \S+ (/.+)|(\S+) \S+\$ .+"  # pnpm
    r"|npm (?:error|ERR!) path (/.+)|rootdir: (/.+)| RUN  v[\d.]+ (/.+))$",
    re.M,
)
_MOVES = regex(
    r"\b(?:cd|pushd|chdir|cwd|workspaces?|foreach|turbo|lerna|nx|tox|nox|pre-commit|cargo)\b"
    r"|\s(?:-C|-r|-ws?|-F|-execdir|--(?:prefix|dir|directory|filter|recursive))\b"
)
_EXPANDED = regex(r"[$`*~]")
MOST_FOLDERS, MOST_RIVALS, NEARBY = 50, 20, 2000


@dataclass(frozen=True)
class Whereabouts:
    folders: Sequence[Path]
    """Where the checker may have run, the likeliest first."""
    direct: bool
    """Whether the line is one command that runs no script, and so ran in the first folder."""
    roams: bool
    """Whether there are signs that the checker ran in several folders, or in an unknown one."""


def whereabouts(start: Path, steps: Sequence[CommandStep], scripts: str, printed: str) -> Whereabouts:
    """Work out where a checker may have run, from its steps, their scripts, and the folders that tools announce."""
    given = list(dict.fromkeys(step.folder for step in reversed(steps))) or [start]
    announced = [given[0] / found[found.lastindex or 0] for found in _ANNOUNCED.finditer(printed)]
    folders = list(dict.fromkeys([*announced, *given]))[-MOST_FOLDERS:]
    said = "\n".join([*(" ".join(step.words) for step in steps), scripts])
    roams = len(folders) > 1 or bool(_MOVES.search(said)) or any(map(_EXPANDED.search, map(str, given)))
    return Whereabouts([*folders, start], direct=not roams and not scripts.strip() and bool(steps), roams=roams)


class Paths:
    def __init__(self, copy: WorkCopy, draft: Draft, sources: Sources, where: Whereabouts) -> None:
        self._copy, self._draft, self._sources, self._where = copy, draft, sources, where
        self._rivals: dict[str, list[str]] = {}
        """For a file that a printed path was taken to mean, the others that it may mean."""
        self.resolve = cache(self._resolve)

    def settled(self, report: Report) -> Report:
        """The report with each finding in the file that it fits best."""
        placed: set[Finding] = set()
        findings = []
        for finding in report.findings:
            if rivals := self._rivals.get(finding.path or ""):
                options = [finding, *(replace(finding, path=rival) for rival in rivals)]
                best = max(options, key=lambda each: (self._fit(each), each not in placed, self._is_favoured(each)))
                finding = finding if isinstance(finding, Failure) else best
                placed.add(finding)
            findings.append(finding)
        return replace(report, findings=findings)

    def _resolve(self, printed: str) -> str | None:
        """The draft's name for the file; None where there is no such file."""
        found = [name for folder in self._where.folders if (name := self._name_of(folder / printed))]
        if printed.startswith("/") or (found and self._where.direct):
            return next(iter(found), None)
        # Some checkers print a path from another folder, or only the file's own name.
        alike = self._copy.ending_with(printed.removeprefix("./"))
        drafted = [name for name in alike if name in self._draft.files]
        if not found and not drafted and len(alike) != 1:
            return None
        first, *rivals = dict.fromkeys([*found, *drafted, *alike])
        self._rivals.setdefault(first, rivals[:MOST_RIVALS])
        return first

    def _name_of(self, path: Path) -> str | None:
        with suppress(OSError, ValueError, RuntimeError):
            real = Path(os.path.normpath(path))
            mirrored = self._copy.mirror.of(real)
            if name := self._copy.names.get(str(mirrored.resolve())):
                return name
            if mirrored.is_file() or real.is_file():
                return os.path.relpath(real, self._copy.cwd)
        return None

    def _fit(self, finding: Finding) -> tuple[bool, bool]:
        """Whether the file has the finding's place, and whether the words that it cites stand there."""
        path, column = finding.path or "", finding.column or 1
        if not finding.line:
            return True, False
        line = self._sources.line(path, finding.line)
        exists = finding.line <= len(self._sources.file(path).line_starts) and column <= len(line) + 2
        near = line[max(0, column - NEARBY) : column + NEARBY]
        cited = quoted(finding.message) or re.findall(r"^(\S+) ==> ", finding.message)
        return exists, any(words in near for words in cited)

    def _is_favoured(self, finding: Finding) -> bool:
        """Whether this file wins a tie. If the checker's folder is in doubt the draft's does, so the finding blocks."""
        return self._where.roams and finding.path in self._draft.files
