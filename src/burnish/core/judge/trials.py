"""Have subsets of a candidate's edits measured: none twice, and each by as few checks as will do."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from burnish.core.edits.edit import Edit
from burnish.core.findings.gradient import Measurement, Test
from burnish.core.findings.identity import lost
from burnish.core.findings.suite_results import owner
from burnish.core.judge.reach import Reach
from burnish.core.measuring import (
    Measuring,
    Question,
    changed_tests,
    confirm,
    made_to_waver,
    rejudge,
    rescore,
    settle,
    until_failing,
)
from burnish.core.offer import Offer
from burnish.text.draft import Draft

LEAST_TRIALS, TRIALS_AN_EDIT = 40, 5
JUDGED_TRIALS = 3
Concerns = Mapping[str, frozenset[str] | None]
"""The checks to run, each with the only tests that matter, or None for all of it."""


@dataclass(frozen=True)
class _Known:
    measurement: Measurement
    """Holds a report for every check. Those that have not run on this draft still hold the base's reports."""
    ran: Concerns

    def covers(self, check: str, tests: frozenset[str] | None) -> bool:
        if check not in self.ran:
            return False
        ran = self.ran[check]
        return ran is None or (tests is not None and tests <= ran)


class Trials:
    """Measures subsets of one offer's edits, within an allowance, and remembers what the checks said."""

    def __init__(self, offer: Offer) -> None:
        self.offer, self.base = offer, offer.base
        self.checks = frozenset(offer.base.reports)
        self.mechanical = self.checks - offer.base.judges
        self.slow_runs = 0
        self._left, self._judged_left = LEAST_TRIALS + TRIALS_AN_EDIT * len(offer.edits), JUDGED_TRIALS
        # Building a draft copies its changed files, and the same subset is asked about several times in a row.
        self._draft_with = lru_cache(maxsize=4)(offer.draft_with)
        self._known: dict[Draft, _Known] = {}
        self._confirmed: frozenset[Test] = frozenset()
        self._unsteady: frozenset[Test] = frozenset()
        """The tests that some edit makes waver. A trial passes one only if it does so many times over."""
        self._rescored: set[Draft] = set()

    @property
    def showed_failing_tests(self) -> set[str]:
        """The checks that named a failing test in any trial."""
        trials = (known.measurement.of(known.ran) for known in self._known.values())
        return {check for trial in trials for check, cases in trial.cases.items() if cases.failed}

    def result(self, edits: Collection[Edit]) -> Measurement:
        """What the checks that ran in full on these edits said."""
        known = self._lookup(self._draft_with(frozenset(edits)))
        whole = [check for check, tests in known.ran.items() if tests is None]
        return known.measurement.of(whole).without(self.base.flaky)

    def base_for(self, trial: Measurement) -> Measurement:
        """The base, as measured by only the checks that ran on this trial."""
        return self.base.of(trial.reports)

    def with_noise(self, trial: Measurement) -> Measurement:
        """Give a trial's single samples the noise that the base's scores showed, to be compared within it."""
        known = self.base.scores
        scores = {check: replace(s, floor=known[check].noise) for check, s in trial.scores.items() if check in known}
        return replace(trial, scores={**trial.scores, **scores}) if scores else trial

    def measure(self, edits: Collection[Edit], checks: Collection[str]) -> Measuring[Measurement]:
        """Measure the draft with these edits by running these checks in full, with no reruns to confirm the results."""
        known = yield from self._run(self._draft_with(frozenset(edits)), dict.fromkeys(checks), traced=True)
        return known.measurement.of(checks).without(self.base.flaky)

    def verify(self, edits: Collection[Edit], checks: Collection[str]) -> Measuring[Measurement]:
        """Like `measure`, but a changed test result counts only once it repeats both with the edits and without."""
        trial = yield from self.measure(edits, checks)
        changed = changed_tests(self.base, trial) - self._confirmed - self.base.flaky
        if changed:
            draft = self._draft_with(frozenset(edits))
            measured = self._known[draft].measurement
            confirmed = yield from confirm(measured, changed)
            wavering = self._within_reach(confirmed.flaky & changed, edits, measured)
            self._unsteady |= yield from made_to_waver(self.base, measured, wavering)
            self.base = yield from confirm(
                self.base.without(confirmed.flaky - self._unsteady), changed - self._unsteady
            )
            self._confirmed |= changed
        if any(defect.is_judged for defect in lost(self.base_for(trial), trial)):  # one low score may be chance
            yield from self.rescore(edits)
            trial = yield from self.measure(edits, checks)
        if trial.judges and trial.reports.keys() == self.checks:
            self.base = yield from rejudge(self.base, trial)
        return trial.without(self.base.flaky)

    def rescore(self, edits: Collection[Edit]) -> Measuring[None]:
        """Sample the scores of edits that were measured, until their noise is known."""
        draft = self._draft_with(frozenset(edits))
        if draft in self._known and draft not in self._rescored:
            self._rescored.add(draft)
            known = self._known[draft]
            self.base, sampled = yield from settle(self.base, (yield from rescore(known.measurement)))
            self._known[draft] = _Known(sampled, known.ran)

    def try_out(
        self,
        edits: Collection[Edit],
        concerns: Concerns,
        settles: Callable[[Measurement], bool],
        ahead: Iterable[Collection[Edit]],
    ) -> Measuring[Measurement | None]:
        """Run the checks concerned, the cheapest first, until one `settles` the question.

        Gives what they said, or None once the allowance of trials is spent. `ahead` is what may be tried next.
        """
        draft, charged = self._draft_with(frozenset(edits)), False
        drafts = [draft, *map(self.offer.draft_with, islice(ahead, self.offer.rules.jobs - 1))]
        likely = [question for each in drafts if (question := self._question(each, concerns))]
        asked: dict[str, frozenset[str] | None] = {}
        trial = self.base.of(())
        for check in sorted(concerns, key=lambda check: (check in self.base.judges, self.base.cost(check).seconds)):
            asked[check] = concerns[check]
            if not self._lookup(draft).covers(check, concerns[check]):
                if not self._charge(check, again=charged):
                    return None
                charged = True
            known = yield from self._run(draft, asked, likely)
            trial = known.measurement.of(asked).without(self.base.flaky)
            if settles(trial):
                break
        return trial

    def concerns(self, checks: Collection[str], tests: Collection[Test], *others: Measurement) -> Concerns:
        """Narrow each check to its share of the tests, where it can run them alone and reports nothing else."""
        narrowed: dict[str, frozenset[str] | None] = {}
        for check in (check for check in self.base.reports if check in checks):
            names = frozenset(name for owner, name in tests if owner == check)
            selectable = all(each.can_select(check) for each in (self.base, *others) if check in each.reports)
            narrowed[check] = names if names and selectable else None
        return narrowed

    def _within_reach(self, tests: Collection[Test], edits: Collection[Edit], measured: Measurement) -> set[Test]:
        """The tests, less those that are known to avoid what these edits change."""
        hunks = [hunk for edit in edits for hunk in edit.hunks]
        reach = Reach(self.offer.before, hunks, measured)
        reached = {check: reach.tests(hunks, check) for check, _ in tests}
        return {(c, name) for c, name in tests if not reached[c].is_all or owner(name) in reached[c].tests}

    def _charge(self, check: str, *, again: bool) -> bool:
        self._left -= not again
        self._judged_left -= check in self.base.judges
        return self._left >= 0 and (check not in self.base.judges or self._judged_left >= 0)

    def _lookup(self, draft: Draft) -> _Known:
        if draft == self.base.draft:
            return _Known(self.base, dict.fromkeys(self.checks))
        return self._known.get(draft) or _Known(replace(self.base, draft=draft), {})

    def _missing(self, draft: Draft, concerns: Concerns) -> Concerns:
        known = self._lookup(draft)
        return {check: tests for check, tests in concerns.items() if not known.covers(check, tests)}

    def _question(self, draft: Draft, concerns: Concerns) -> Question | None:
        """Build the request to run what is not yet known of this draft, or None if all that is wanted is known."""
        missing, like = self._missing(draft, concerns), self._lookup(draft).measurement
        only = {check: frozenset[str]() for check in self.checks if check not in missing}
        only |= {check: tests for check, tests in missing.items() if tests}
        return Question(like.draft, like, only) if missing else None

    def _run(
        self, draft: Draft, concerns: Concerns, ahead: Sequence[Question] = (), *, traced: bool = False
    ) -> Measuring[_Known]:
        if question := self._question(draft, concerns):
            missing, ran = self._missing(draft, concerns), self._lookup(draft).ran
            measured = yield replace(question, ahead=ahead, traced=traced)
            self.slow_runs += any(measured.cost(check).slow for check in missing)
            asked = {(c, name) for c, name in self._unsteady if c in missing and name in (missing[c] or [name])}
            measured = yield from until_failing(measured, asked)
            self._known[draft] = _Known(measured, {**ran, **missing})
        return self._lookup(draft)
