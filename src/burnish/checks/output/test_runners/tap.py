"""The Test Anything Protocol, with subtests nested by indentation as node prints them, or in braces as vitest does."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from burnish.checks.output.base import Output, distinct, failure
from burnish.core.findings.finding import Failure, Suite
from burnish.text.patterns import regex

_POINT = regex(r"( *)(ok|not ok)\b(?: (\d+))?(?: -)? ?(.*)")
_PLAN = regex(r"1\.\.(\d{1,9})\b")
_DIRECTIVE = regex(r"(?<!\\)# ?(?:skip|todo)", re.I)
_NOISE = regex(r"---|\.\.\.|# Subtest|(?:duration_ms|type|failureType|code|name|operator|stack):|1\.\.")
_TIMING = regex(r" # time=[\d.]+m?s")
DEEPEST = 8


@dataclass
class _Point:
    depth: int
    name: str
    verdict: str
    detail: list[str] = field(default_factory=list)


def parse(output: Output) -> Suite | None:
    plans = [int(found[1]) for line in output.lines if (found := _PLAN.match(line))]
    if not plans and not any(line.startswith("TAP version") for line in output.lines):
        return None
    points, comments, top = _points(output.lines)
    passed, failures = [], list[Failure]()
    taken: dict[str, int] = {}
    complete = top == sum(plans) and bool(plans) and not any(line.startswith("Bail out!") for line in output.lines)
    for point in points:
        # Node reports a file as a test where the file reported none: it failed to load, or ended early.
        is_file = output.script(point.name)
        if point.verdict == "not ok" and is_file:
            failures.append(failure(None, f"{is_file} did not run to the end", "\n".join(comments[:30]), output))
            complete = False
        elif point.verdict == "not ok":
            failures.append(failure(distinct(point.name, taken), _headline(point), "\n".join(point.detail), output))
        elif point.verdict == "ok" and not is_file:
            passed.append(distinct(point.name, taken))
    return Suite(failures, cases=passed, complete=complete)


def _points(lines: list[str]) -> tuple[list[_Point], list[str], int]:
    """The test points, the other lines that say something, and how many points stand outside any group."""
    points: list[_Point] = []
    comments: list[str] = []
    opened: list[_Point] = []
    in_yaml, top = False, 0
    for line, following in pairwise([*lines, ""]):
        text = line.strip()
        in_yaml = text == "---" or (in_yaml and text != "...")
        if not in_yaml and (found := _POINT.fullmatch(line)):
            opens = text.endswith(" {") and following.startswith(found[1] + " ") and following.strip() != "---"
            point = _point(found, opens=opens)
            top += not point.depth
            if opens:
                opened.append(point)
            else:
                _adopt(point, points)
        elif not in_yaml and opened and line == " " * opened[-1].depth + "}":
            _adopt(opened.pop(), points)
        elif text and not _NOISE.match(text) and not re.fullmatch(r"# [a-z_]+ [\d.]+", text):
            comments.append(text.removeprefix("# "))
            if points:
                points[-1].detail.append(comments[-1])
    return points, comments, top - sum(not point.depth for point in opened)


def _point(found: re.Match[str], *, opens: bool) -> _Point:
    title = _TIMING.sub("", found[4].removesuffix(" {") if opens else found[4]).strip()
    verdict = "skipped" if _DIRECTIVE.search(title) else found[2]
    return _Point(min(len(found[1]), 4 * DEEPEST), title or f"test {found[3]}", verdict)


def _adopt(parent: _Point, points: list[_Point]) -> None:
    """Append a test point, and prefix its name to its subtests' names.

    A point with subtests counts as a test only if it failed and none of them did.
    """
    members = []
    for point in reversed(points):
        if point.depth <= parent.depth:
            break
        point.name, point.depth = f"{parent.name} / {point.name}", parent.depth
        members.append(point)
    if members and (parent.verdict != "not ok" or any(member.verdict == "not ok" for member in members)):
        parent.verdict = "group"
    points.append(parent)


def _headline(point: _Point) -> str:
    for index, line in enumerate(point.detail):
        if line.startswith(("error:", "message:")) and (stated := line.partition(":")[2].strip()):
            return " ".join(point.detail[index + 1 : index + 3]) if stated.startswith("|") else stated
    values = re.search(r"(?m)^expected:(?: \|-)?\s+(.*)\n\s*actual:(?: \|-)?\s+(.*)", "\n".join(point.detail))
    return f"expected: {values[1]}, actual: {values[2]}" if values else ""
