"""vitest's usual output. Its verbose reporter names the tests that passed; the others only count them."""

import re
from dataclasses import dataclass, field

from burnish.checks.output.base import Output, distinct, failure
from burnish.checks.output.test_runners import titles
from burnish.core.findings.finding import Failure, Suite
from burnish.text.patterns import regex

_FILES, _TESTS = regex(r" *Test Files  \S"), regex(r" *Tests  \d")
_BANNER = regex(r"⎯+ (Failed Suites|Failed Tests|Unhandled Errors)\b")
_FAIL = regex(r" FAIL +(\S.*)")
_LISTED = regex(r" +([✓×]) +(\S.*? > .*)")
_TIMING = regex(r" (?:\d{1,9}ms|\((?:retry|repeat) x\d{1,9}\)|\d{1,9} MB heap used)$")


@dataclass
class _Section:
    banner: str
    names: list[str] = field(default_factory=list)
    """Tests that fail with the same error share one section."""
    detail: list[str] = field(default_factory=list)

    def failure(self, name: str | None, output: Output) -> Failure:
        return failure(name, titles.headline(self.detail), "\n".join(self.detail), output)


def parse(output: Output) -> Suite | None:
    if not any(map(_FILES.match, output.lines)):
        return None
    tests = titles.totals(output.lines, _TESTS)
    passed, failed_names = _listed(output)
    waiting = {name: iter(names) for name, names in failed_names.items()}
    failures = outside_tests(output)
    broken = [each.rule for each in failures if each.rule]
    named = [(name, section) for section in _sections(output, "Failed Tests") for name in section.names]
    taken: dict[str, int] = {}
    for name, section in named:
        rule = next(waiting[name], None) if name in waiting else distinct(name, taken)
        # A test with two errors has two sections, which only the totals tell from two tests of one name.
        if rule and (rule == name or name in waiting or len(named) <= tests["failed"]):
            failures.append(section.failure(rule, output))
    stopped = tests.total() - tests["total"] < tests["total"]
    return titles.suite(failures, passed, tests["passed"], broken=broken, stopped=stopped)


def outside_tests(output: Output) -> list[Failure]:
    """The files and groups that failed as a whole, by name, and the errors that belong to no test, with no name."""
    groups = {name: section for section in _sections(output, "Failed Suites") for name in section.names}
    failures = [section.failure(name, output) for name, section in groups.items()]
    for section in _sections(output, "Unhandled Errors")[:1]:
        failures.append(failure(None, "an error was thrown outside any test", "\n".join(section.detail), output))
    return failures


def _sections(output: Output, banner: str) -> list[_Section]:
    sections = [_Section("")]
    for line in output.lines:
        current = sections[-1]
        if found := _BANNER.match(line):
            sections.append(_Section(found[1]))
        elif _FILES.match(line):
            sections.append(_Section(""))
        elif current.banner == banner and (failed := _FAIL.fullmatch(line)):
            if current.detail:
                sections.append(_Section(banner))
            sections[-1].names.append(_name(failed[1], output))
        elif line and not line.startswith("⎯"):
            current.detail.append(line)
    return [section for section in sections if section.banner == banner]


def _listed(output: Output) -> tuple[list[str], dict[str, list[str]]]:
    """The tests that the verbose reporter lists as passed; and by name, the distinct names of those that failed."""
    passed: list[str] = []
    failed: dict[str, list[str]] = {}
    taken: dict[str, int] = {}
    for line in output.lines:
        if " > " in line and (test := _LISTED.fullmatch(line)):
            name = _name(test[2], output)
            (passed if test[1] == "✓" else failed.setdefault(name, [])).append(distinct(name, taken))
    return passed, failed


def _name(printed: str, output: Output) -> str:
    file, *rest = titles.untimed(printed, _TIMING).split(titles.SEPARATOR)
    file = re.sub(r":\d+:\d+$", "", file.partition(" [ ")[0])
    return titles.name_of([output.resolve(file) or file, *rest])
