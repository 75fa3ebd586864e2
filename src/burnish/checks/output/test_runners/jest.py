"""jest's usual output. It names the tests that passed only for one file or with --verbose, and else counts them."""

import re
from dataclasses import dataclass, field

from burnish.checks.output.base import Output, distinct, failure
from burnish.checks.output.test_runners import titles
from burnish.core.findings.finding import Failure, Suite
from burnish.text.patterns import regex

_FILE = regex(r" ?(?:PASS|FAIL) +(\S.*?)(?: \([\d.]+ m?s[^()]*\)| \(\d+ MB heap size\))?")
_FILES, _TESTS = regex(r"Test Suites: +\d"), regex(r"Tests: +\d")
_MARK = regex(r"([✓√✕×○✎]) (.*)")
_TIMING = regex(r" \([\d.]{1,12} ?m?s\)$")
_UNLOADED = "Test suite failed to run"
_NOT_A_TEST = regex(r"Console$|Cannot log after tests are done|(?:Validation|Deprecation) Warning|process\.exit")


@dataclass
class _File:
    path: str
    listing: list[str] = field(default_factory=list)
    sections: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each heading that starts with `●`, and the lines under it."""


def parse(output: Output) -> Suite | None:
    files, tests = titles.totals(output.lines, _FILES), titles.totals(output.lines, _TESTS)
    if not files or not tests:
        return None
    passed: list[str] = []
    failures: list[Failure] = []
    taken: dict[str, int] = {}
    broken = set()
    for file in _files(output):
        failed_names: dict[str, list[str]] = {}
        for name, mark in _listed(file):
            if mark in "✓√":
                passed.append(distinct(name, taken))
            elif mark in "✕×":
                failed_names.setdefault(name, []).append(distinct(name, taken))
        waiting = {name: iter(names) for name, names in failed_names.items()}
        for heading, detail in file.sections:
            name = _name(file.path, heading)
            if heading == _UNLOADED:
                broken.add(name)
            # A test with two errors has two sections, which only the listing or the totals tell from two tests.
            if rule := (next(waiting[name], None) if name in waiting else distinct(name, taken)):
                failures.append(failure(rule, titles.headline(detail), "\n".join(detail), output))
    if len(passed) != tests["passed"] and len(failures) > tests["failed"] + len(broken):
        failures = [each for each in failures if not re.search(r" #\d+$", each.rule or "")]
    stopped = files["failed"] + files["passed"] + files["skipped"] < files["total"]
    return titles.suite(failures, passed, tests["passed"], broken=broken, stopped=stopped)


def _files(output: Output) -> list[_File]:
    files: list[_File] = []
    lines: list[str] = []
    repeating = False
    for line in output.lines:
        if line == "Summary of all failing tests" or _FILES.match(line):
            repeating, lines = not _FILES.match(line), []
        elif repeating:
            continue
        elif found := _FILE.fullmatch(line):
            files.append(_File(output.resolve(found[1]) or found[1]))
            lines = files[-1].listing
        elif files and line.startswith("  ● "):
            lines = []
            if not _NOT_A_TEST.match(line[4:].strip()):
                files[-1].sections.append((line[4:], lines))
        else:
            lines.append(line)
    return files


def _listed(file: _File) -> list[tuple[str, str]]:
    """The name and the mark of each test in the tree under a file's name. A blank line ends the tree."""
    listed = []
    groups: list[str] = []
    for line in file.listing:
        if not line.startswith("  "):
            break
        text = line.lstrip()
        del groups[min((len(line) - len(text)) // 2 - 1, titles.DEEPEST) :]
        if test := _MARK.fullmatch(text):
            listed.append((titles.name_of([file.path, *groups, titles.untimed(test[2], _TIMING)]), test[1]))
        else:
            groups.append(text)
    return listed


def _name(path: str, heading: str) -> str:
    if heading == _UNLOADED:
        return path
    return titles.name_of([path, *titles.untimed(heading, _TIMING).split(" › ")])
