"""The `spec` reporter of node's test runner."""

from burnish.checks.output.base import Output, distinct, failure
from burnish.core.findings.finding import Failure, Suite
from burnish.text.patterns import regex

_POINT = regex(r"( *)([▶✔✖﹣⚠]) (.*?)(?: \([\d.]+ms\))?( # .*)?")


def parse(output: Output) -> Suite | None:
    end = next((index for index, line in enumerate(output.lines) if line.startswith("ℹ tests ")), None)
    if end is None:
        return None
    passed: list[str] = []
    failed: list[tuple[str, str]] = []
    groups: list[tuple[int, str, int]] = []
    taken: dict[str, int] = {}
    for line in output.lines[:end]:
        if not (point := _POINT.fullmatch(line)):
            continue
        depth, mark, title = len(point[1]), point[2], point[3]
        closed = groups.pop() if groups and groups[-1][:2] == (depth, title) else None
        name = " / ".join([*(group[1] for group in groups[:8]), title])
        if mark == "▶" and not closed:
            groups.append((depth, title, len(failed)))
        elif mark == "✔" and not closed and not point[4] and not output.script(title):
            passed.append(distinct(name, taken))
        elif mark == "✖" and not point[4] and not (closed and len(failed) > closed[2]):
            failed.append((distinct(name, taken), title))
    details = _details(output.lines[end:])
    failures: list[Failure] = []
    for name, title in failed:
        if file := output.script(title):
            failures.append(failure(None, f"{file} did not run to the end", "\n".join(output.lines[:30]), output))
        else:
            failures.append(failure(name, "", details.get(title, ""), output))
    return Suite(failures, cases=passed, complete=all(each.rule for each in failures))


def _details(lines: list[str]) -> dict[str, str]:
    """Read each failure's details, by title. They follow the totals, each under the place of its test."""
    details: dict[str, str] = {}
    for section in "\n".join(lines).split("\ntest at ")[1:]:
        place, heading, *rest = [*section.split("\n"), ""]
        if point := _POINT.fullmatch(heading):
            details.setdefault(point[3], "\n".join([*(line.strip() for line in rest if line.strip()), place]))
    return details
