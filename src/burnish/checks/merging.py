"""Join a rerun of a few tests to the report of the whole suite."""

from dataclasses import replace

from burnish.core.finding import Report, Suite
from burnish.core.suite_results import family


def merged(whole: Report, few: Report, tests: frozenset[str]) -> Report:
    """The verdicts of `few` on these tests, and of `whole` on the rest."""
    if not isinstance(few, Suite) or not few.loaded:
        return few  # it failed before it could choose among the tests
    # What is not a test's own verdict, such as a floor on coverage, means nothing for part of a suite.
    families = set(map(family, tests))
    findings = [finding for finding in whole.findings if family(finding.rule or "") not in families]
    findings += (finding for finding in few.findings if family(finding.rule or "") in families)
    cases = [name for name in whole.cases or () if family(name) not in families]
    cases += (name for name in few.cases if family(name) in families)
    return replace(whole, findings=findings, cases=cases)
