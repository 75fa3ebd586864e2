"""mocha's usual output. Its spec reporter names the tests that passed; the others only count them."""

import re

from burnish.checks.output.base import Output, distinct, failure
from burnish.checks.output.test_runners import titles
from burnish.core.findings.finding import Failure, Suite
from burnish.text.patterns import regex

_PASSING = regex(r"  (\d{1,9}) passing \(\d{1,9}\w{1,2}\)")
_FAILING = regex(r"  (\d{1,9}) failing")
_NUMBERED = regex(r"  (\d{1,9})\) (.*)")
_LISTED = regex(r"(?:([✔✓√])|(\d{1,9})\)|-) (.*)")
_TIMING = regex(r" \(\d{1,9}ms\)$")
_HOOK = regex(r'(?:^| > )"(before|after) (all|each)" hook.*')


def parse(output: Output) -> Suite | None:
    ends = [index for index, line in enumerate(output.lines) if _PASSING.fullmatch(line)]
    if not ends:
        return None
    passed: list[str] = []
    failures: list[Failure] = []
    taken: dict[str, int] = {}
    broken: set[str] = set()
    count, start = 0, 0
    for end, limit in zip(ends, [*ends[1:], len(output.lines)], strict=True):
        count += int(output.lines[end].split()[0])
        listed = _listed(output.lines[start:end])
        sections, length = _sections(output.lines[end:limit])
        start = end + length
        # What the tests print may be taken for a group's title. The names of the failures show whether it was.
        trusted = all(listed.get(number) == name for number, (name, _) in sections.items())
        names = {key: distinct(name, taken) for key, name in listed.items() if trusted}
        passed += (name for key, name in names.items() if key < 0)
        for number, (name, detail) in sections.items():
            hook = _HOOK.search(name)
            rule = name[: hook.start()] if hook else names.get(number) or distinct(name, taken)
            if hook and hook.groups() != ("after", "all"):
                broken.add(rule)
            failures.append(failure(rule or None, titles.headline(detail), "\n".join(detail), output))
    stopped = bool(failures and re.search(r"\s(?:--bail|-b)(?!\S)", output.commands))
    return titles.suite(failures, passed, count, broken=broken, stopped=stopped)


def _listed(lines: list[str]) -> dict[int, str]:
    """The names in the tree of tests: a failure's by its number, and those that passed by numbers below 0."""
    listed: dict[int, str] = {}
    groups: list[str] = []
    printing = False
    for index, line in enumerate(lines, 1):
        text = line.lstrip()
        depth = min((len(line) - len(text)) // 2 - 1, titles.DEEPEST)
        test = _LISTED.fullmatch(text)
        if depth < 0:
            printing = text.endswith(("{", "[", "("))  # a test prints an object, whose members are indented
        elif test and (test[1] or test[2]):
            printing = False
            name = titles.name_of([*groups[:depth], titles.untimed(test[3], _TIMING)])
            listed[int(test[2]) if test[2] else -index] = name
        elif not test and not printing and depth <= len(groups):
            groups[depth:] = [text]
    return listed


def _sections(lines: list[str]) -> tuple[dict[int, tuple[str, list[str]]], int]:
    """By number, each failure's name and the lines that explain it; and how many lines they all take."""
    count = next((int(found[1]) for line in lines[:4] if (found := _FAILING.fullmatch(line))), 0)
    bodies: list[list[str]] = []
    length = 3 if lines[1:2] != [""] else 1
    for index, line in enumerate(lines if count else ()):
        numbered = _NUMBERED.fullmatch(line)
        if numbered and int(numbered[1]) == len(bodies) + 1 <= count:
            bodies.append([numbered[2]])
        elif len(bodies) == count and not any(lines[index : index + 3]):
            break
        elif bodies:
            bodies[-1].append(line)
        length = index
    return {number: _section(body) for number, body in enumerate(bodies, 1)}, length + 1


def _section(body: list[str]) -> tuple[str, list[str]]:
    """Split a failure into its name and its details. The name is on the first, ever deeper lines, up to a colon."""
    size = 1
    while size < min(len(body), titles.DEEPEST) and re.match(rf" {{{5 + 2 * size}}}\S", body[size]):
        size += 1
    *groups, title = (line.strip() for line in body[:size])
    name = titles.name_of([*groups, titles.untimed(title.removesuffix(":"), _TIMING)])
    return name, [line.strip() for line in body[size:] if line]
