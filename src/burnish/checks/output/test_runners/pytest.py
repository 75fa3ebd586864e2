"""pytest's closing summary, for the runs whose JUnit report is out of reach, as under tox."""

import re
from collections import Counter
from dataclasses import replace

from burnish.checks.output.base import Output, failure, subtest_name
from burnish.core.findings.finding import Failure, Suite
from burnish.text.patterns import regex

_TOTALS = regex(r"=* ?(\d{1,9} [a-z]+(?:, \d{1,9} [a-z ]+)*|no tests ran) in [\d.]+s")
_NAMED = regex(r"(?:FAILED|ERROR) ([^\s\[]+(?:\[.*?\])?)(?: - (.*))?")
_SUBTEST = regex(r"SUBFAILED(.*?[\])]) ([^\s\[]+::[^\s\[]+(?:\[.*?\])?)(?: - (.*))?")
ONLY_SUBTESTS = regex(r"contains \d+ failed subtests?")
_HEADING = regex(r"_+ (?:ERROR (?:at \w+ of|collecting) )?(\S.*?) _+")


def totals(output: Output) -> list[str]:
    """Return the closing totals, such as `1 failed, 2 passed`, of each run of pytest in the output."""
    return [found[1] for line in output.lines if (found := _TOTALS.match(line))]


def subtests(output: Output) -> dict[str, list[tuple[str, str]]]:
    """By test, the description of each failing subtest and why it failed, in the order in which they ran."""
    found: dict[str, list[tuple[str, str]]] = {}
    for line in output.lines:
        if failed := _SUBTEST.fullmatch(line):
            found.setdefault(failed[2], []).append((failed[1], failed[3] or ""))
    return found


def parse(output: Output) -> Suite | None:
    if not (runs := totals(output)):
        return None
    counts: Counter[str] = Counter()
    for number, kind in re.findall(r"(\d+) ([a-z]+)", ", ".join(runs)):
        counts[kind] += int(number)
    sections, parts = _sections(output), subtests(output)
    named = {found[1]: found[2] or "" for line in output.lines if (found := _NAMED.fullmatch(line))}
    failures = []
    for name, why in named.items():
        detail = sections.get(_title(name), [])
        if not (name in parts and ONLY_SUBTESTS.search("\n".join([why, *detail[:2]]))):
            failures.append(_failure(name, why, detail, output))
    for test, failed in parts.items():
        taken: dict[str, int] = {}
        for description, why in failed:
            detail = sections.get(f"{_title(test)} {description}", [])[:200]
            failures.append(_failure(subtest_name(test, description, taken), why, detail, output))
    if not failures and (counts["failed"] or counts["error"] or counts["errors"]):
        failures.append(failure(None, ", ".join(runs), output.text, output))
    reached_a_test = counts["passed"] or counts["failed"] or not output.status
    # A test of unittest's is counted as passed even where its subtests failed.
    passed = max(0, counts["passed"] + counts["xpassed"] - len(parts.keys() - named.keys()))
    unloaded = [name for name in named if "::" not in name]
    gaps = tuple(sorted(unloaded)) if reached_a_test else ()
    return Suite(
        failures, unnamed=passed, complete=bool(reached_a_test) and not unloaded, loaded=not unloaded, gaps=gaps
    )


def _sections(output: Output) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    section: list[str] = []
    for line in output.lines:
        if heading := _HEADING.fullmatch(line):
            section = sections.setdefault(heading[1], [])
        elif line.startswith(("====", "-----")):
            section = []
        else:
            section.append(line)
    return sections


def _title(test: str) -> str:
    return (test.partition("::")[2] or test).replace("::", ".")


def _failure(name: str, why: str, detail: list[str], output: Output) -> Failure:
    why = why or next((line[1:].strip() for line in reversed(detail) if line.startswith("E ")), "")
    failed = failure(name, why, "\n".join(detail), output)
    return replace(failed, path=failed.path or output.resolve(name.partition("::")[0]))
