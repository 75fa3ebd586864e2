"""Run one check on a draft, with only as many of its tests as there is time for."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from burnish.core.findings.finding import Suite
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.suite_results import family
from burnish.core.measuring import Measuring, Question, narrowed
from burnish.text.draft import Draft

MOST_HANDLING = 0.005


def run_check(
    check: str, draft: Draft, like: Measurement, tests: Collection[str] | None, repeat: int = 0, *, terse: bool = False
) -> Measuring[Measurement]:
    """Run these tests of a check, or with None all of it. The other tests keep the results that they have in `like`."""
    only = narrowed((), like.reports.keys() - {check})
    if tests:
        only[check] = frozenset(tests)
    trial = yield Question(draft, like, only, repeat=repeat, terse=terse)
    return trial.of([check]).without(like.flaky)


class Timings:
    """How long the passing tests of one check took. A runner takes a test with all its parameters or not at all."""

    def __init__(self, measured: Measurement, check: str) -> None:
        report, cases = measured.reports[check], measured.cases[check]
        known = report.seconds if isinstance(report, Suite) else {}
        # Of the time that no test is charged with, about half goes to handling them, and half to starting up.
        unexplained = max(0, measured.cost(check).seconds - sum(known.values())) / max(1, cases.ran)
        self.tests = frozenset(name for name in cases.passed if (check, name) not in measured.flaky)
        self._seconds: dict[str, float] = defaultdict(float)
        for name in cases.tests:
            self._seconds[family(name)] += (
                known[name] + min(MOST_HANDLING, unexplained / 2) if name in known else unexplained
            )

    def of(self, tests: Iterable[str]) -> float:
        return sum(self._seconds[each] for each in set(map(family, tests)))

    def within(self, seconds: float, *groups: Collection[str]) -> frozenset[str]:
        """Choose passing tests that take about so long: from each group in turn, the quickest first. At least one."""
        chosen: set[str] = set()
        for group in groups:
            families = {family(name) for name in group if name in self.tests} - chosen
            for each in sorted(families, key=lambda each: (self._seconds[each], each)):
                if chosen and self._seconds[each] > seconds:
                    break
                chosen.add(each)
                seconds -= self._seconds[each]
        return frozenset(name for name in self.tests if family(name) in chosen)
