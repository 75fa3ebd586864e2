"""Tests by name: which passed, which failed, and whose verdict differs between two runs.

Runners name a subtest only when it fails. So a subtest that is not named has passed, if its test ran to the end.

So a subtest that stops running goes unseen.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from burnish.core.findings.finding import Failure, Report, Suite

_SUBTEST = "[subtest "


def subtest(test: str, description: str) -> str:
    """The name of one of a test's subtests."""
    return f"{test}{_SUBTEST}{description}]"


def owner(name: str) -> str:
    """The test that a subtest belongs to. Any other name is given back."""
    return name.partition(_SUBTEST)[0]


def family(name: str) -> str:
    """A test's name without its parameters."""
    return name.partition("[")[0]


@dataclass(frozen=True)
class SuiteResults:
    """The tests of one run of a test command, by verdict."""

    passed: frozenset[str]
    failed: frozenset[str]
    unnamed: int = 0
    """Tests that passed, and were counted but not named."""
    selectable: bool = False
    gaps: tuple[str, ...] = ()
    """The files or groups that failed as a whole, if only they make this run incomplete."""

    @cached_property
    def failures(self) -> Counter[str]:
        """How many failures each test has, its subtests' included."""
        return Counter(map(owner, self.failed))

    @cached_property
    def tests(self) -> frozenset[str]:
        """The named tests that ran, without their subtests."""
        return self.passed.union(self.failures)

    @property
    def ran(self) -> int:
        return len(self.tests) + self.unnamed

    def names(self, name: str) -> bool:
        """Whether this run gave a verdict on the test, or on the test of this subtest."""
        return owner(name) in self.tests

    def passes(self, name: str) -> bool:
        """Whether this run shows that the test or subtest passed."""
        if name in self.passed:
            return True
        return owner(name) in self.tests and not self.failed & {name, owner(name)} and name != owner(name)

    def covers(self, name: str) -> bool:
        """Whether this run, even if it was not whole, would have shown a failure of this name."""
        return self.passes(name) or (bool(name and self.gaps) and not name.startswith(self.gaps))


NO_CASES = SuiteResults(frozenset(), frozenset())


def cases_of(report: Report) -> SuiteResults | None:
    if report.cases is None:
        return None
    if not isinstance(report, Suite):
        failed = frozenset(finding.rule for finding in report.findings if finding.rule)
        return SuiteResults(frozenset(report.cases) - failed, failed)
    failed = frozenset(finding.rule for finding in report.findings if finding.rule and isinstance(finding, Failure))
    return SuiteResults(frozenset(report.cases) - failed, failed, report.unnamed, report.selectable, report.gaps)


def differing(old: SuiteResults, new: SuiteResults, *, old_whole: bool, new_whole: bool) -> frozenset[str]:
    """The tests that fail in one run and not in the other. A run that was not whole says nothing of the rest."""
    broke = {name for name in new.failed - old.failed if old_whole or old.covers(name)}
    mended = {name for name in old.failed - new.failed if new_whole or new.passes(name)}
    return frozenset(broke | mended)


def wavering(one: SuiteResults, other: SuiteResults) -> frozenset[str]:
    """The tests that failed in one run of a draft and were seen to pass in another. An absent test was not seen."""
    return frozenset(_recovered(one, other) | _recovered(other, one))


def _recovered(failing: SuiteResults, passing: SuiteResults) -> set[str]:
    recovered = set()
    for name in failing.failed - passing.failed:
        test = owner(name)
        if test in passing.tests:
            seen = passing.failures[test] < failing.failures[test]
        else:
            seen = passing.unnamed > failing.unnamed
        if seen:
            recovered.add(name)
    return recovered


def uncovered(name: str, old: SuiteResults, new: SuiteResults) -> bool:
    """Whether `name` is a subtest that the old run may never have reached, since its parent test failed there."""
    return owner(name) != name and owner(name) in old.failed and owner(name) not in new.failed


def vanished(old: SuiteResults, new: SuiteResults, *, whole: bool) -> list[str]:
    """List the tests that the complete run `new` no longer runs. An empty name stands for tests only counted."""
    # A parameter may come from the draft or from chance, so only the number of a test's cases must hold.
    fewer = Counter(map(family, old.tests)) - Counter(map(family, new.tests))
    gone = {name for name in old.tests - new.tests if fewer[family(name)] and not new.unnamed}
    if gone & old.failed:  # a module that failed to load, or a group that failed as one, lives on in its members
        gone -= old.failed & {name[:at] for name in new.tests for at, mark in enumerate(name) if mark in ":/.[ "}
    if gone:
        return sorted(gone)
    counted = old.unnamed or new.unnamed
    return [""] if (counted and whole and new.ran < old.ran) or not (new.ran or whole) else []
