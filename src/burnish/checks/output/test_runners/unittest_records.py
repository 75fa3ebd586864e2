"""The verdicts that Burnish's probe writes down for unittest, which name and time every test."""

from collections import Counter
from dataclasses import replace

from burnish.checks.output.base import Output, dig, distinct
from burnish.checks.output.test_runners import unittest
from burnish.core.findings.finding import Finding, Suite
from burnish.core.findings.suite_results import owner

_STAND_IN = "unittest.loader."
"""How the name begins of a test that stands for a module which was not loaded."""


def parse(output: Output) -> Suite | None:
    if not output.text.startswith('{"unittest": '):
        return None
    printed = replace(output, text=output.printed)
    shown, runs = unittest.parse(printed), unittest.totals(printed)
    if shown is None or sum(runs) != len(output.documents):  # the probe did not see the same tests
        return None
    taken: dict[str, int] = {}
    tests = {distinct(dig(each, str, "unittest") or "test", taken): each for each in output.documents}
    tests = {name: test for name, test in tests.items() if not name.startswith(_STAND_IN)}
    failed = [name for name, test in tests.items() if dig(test, str, "verdict") == "failed"]
    # What was printed has the subtests too. It cannot tell two tests of one name apart.
    namesakes = Counter(name.partition(" #")[0] for name in tests)
    findings: list[Finding] = [each for each in shown.findings if namesakes[owner(each.rule or "")] < 2]
    explained = {owner(each.rule or "") for each in findings}
    for name in failed:
        if name not in explained:
            findings.append(unittest.failure_of(name, (dig(tests[name], str, "detail") or "").split("\n"), output))
    return replace(
        shown,
        findings=findings,
        cases=[name for name, test in tests.items() if dig(test, str, "verdict") == "passed"],
        unnamed=0,
        selectable=len(runs) == 1,
        seconds={name: dig(test, float, "seconds") or 0.0 for name, test in tests.items()},
    )
