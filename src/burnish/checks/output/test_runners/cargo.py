"""Rust's test harness, as `cargo test` runs it."""

import re
from dataclasses import dataclass, field, replace

from burnish.checks.output.base import Output, distinct, failure
from burnish.checks.output.linters import arrows
from burnish.core.findings.finding import Failure, Finding, Suite
from burnish.text.patterns import regex

_BEGUN = regex(r"running \d+ tests?")
_VERDICT = regex(r"test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED)")
_RESULT = regex(r"test result: \w+\. (\d{1,9}) passed")
_SECTION = regex(r"---- (.+) stdout ----")
_LINE = regex(r" \(line (\d{1,9})\)")


@dataclass
class _Binary:
    passed: list[str] = field(default_factory=list)
    failed: dict[str, list[str]] = field(default_factory=dict)


def parse(output: Output) -> Suite | None:
    binaries = _binaries(output)
    if not binaries:
        return None
    passed: list[str] = []
    findings: list[Finding] = []
    taken: dict[str, int] = {}
    for binary in binaries:
        for printed in sorted([*binary.passed, *binary.failed], key=_line_of):
            # A test in the docs is named by its line, which moves.
            name = distinct(_LINE.sub("", printed), taken)
            if printed in binary.failed:
                findings.append(panic(name, binary.failed[printed], output))
            else:
                passed.append(name)
    if warnings := arrows.parse(output):
        findings += (replace(finding, severity="suggestion") for finding in warnings.findings)
    stopped = "error: test failed, to rerun" in output.text and not re.search(
        r"error: \d+ targets? failed", output.text
    )
    results = [int(result[1]) for line in output.lines if (result := _RESULT.match(line))]
    unnamed = 0 if passed else sum(results)
    return Suite(findings, cases=passed, unnamed=unnamed, complete=len(results) == len(binaries) and not stopped)


def panic(name: str, printed: list[str], output: Output) -> Failure:
    """A failing test, from what it printed. The message follows the line that says where it panicked."""
    lines = []
    for line in printed:
        if line == "stack backtrace:":
            break
        if not line.startswith("note: run with"):
            lines.append(re.sub(r"' \(\d+\) panicked", "' panicked", line))  # the thread's number
    start = next((index for index, line in enumerate(lines) if "' panicked at " in line), 0)
    return failure(name, " ".join(" ".join(lines[start + 1 : start + 4]).split()), "\n".join(lines), output)


def _binaries(output: Output) -> list[_Binary]:
    binaries: list[_Binary] = []
    detail: list[str] = []
    for line in output.lines:
        if _BEGUN.fullmatch(line):
            binaries.append(_Binary())
        elif not binaries or line == "failures:" or _RESULT.match(line):
            detail = []
        elif (verdict := _VERDICT.fullmatch(line)) and verdict[2] == "ok":
            binaries[-1].passed.append(verdict[1])
        elif verdict:
            binaries[-1].failed.setdefault(verdict[1], [])
        elif section := _SECTION.fullmatch(line):
            detail = binaries[-1].failed.setdefault(section[1], [])
        elif line:
            detail.append(line)
    return binaries


def _line_of(printed: str) -> int:
    found = _LINE.search(printed)
    return int(found[1]) if found else 0
