"""Join a rerun of a few tests to the report of the whole suite."""

from dataclasses import replace

from burnish.core.cases import family
from burnish.core.finding import Failure, Report, Suite


def merged(whole: Report, few: Report, tests: frozenset[str]) -> Report:
    """The verdicts of `few` on these tests, and of `whole` on the rest."""
    if not isinstance(few, Suite) or any(type(f) is Failure and f.rule and "::" not in f.rule for f in few.findings):
        return few  # it failed before it could choose among the tests
    # What is not a test's own verdict, such as a floor on coverage, means nothing for part of a suite.
    families = set(map(family, tests))
    findings = [f for f in whole.findings if family(f.rule or "") not in families]
    findings += (f for f in few.findings if family(f.rule or "") in families)
    cases = [n for n in whole.cases or () if family(n) not in families] + [
        n for n in few.cases if family(n) in families
    ]
    return replace(whole, findings=findings, cases=cases)
