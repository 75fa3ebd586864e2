"""Find the edits that no finding asked for and no check misses."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from burnish.core.edits import Edit, with_needs, without, without_orphans
from burnish.core.gradient import Measurement, Test
from burnish.core.identity import compare
from burnish.core.measuring import Measuring, changed_tests
from burnish.core.ratchet import certain
from burnish.core.ratchet.bisection import bisect
from burnish.core.ratchet.harm import harms_of, improves
from burnish.core.ratchet.trials import Concerns, Trials

SLOW_RUNS = 4
TURNS = 3


@dataclass(frozen=True)
class Needed:
    edits: frozenset[Edit] = frozenset()
    missed: frozenset[Edit] = frozenset()
    """Those of them without which a check was seen to do worse."""
    untested: frozenset[Edit] = frozenset()
    """Those that stay since the allowance of trials ran out."""


def without_needless(
    trials: Trials, edits: frozenset[Edit], asked_for: Collection[Edit], *, must_improve: bool
) -> Measuring[Needed]:
    """Drop each edit whose removal does not hurt, unless it was asked for or is tied to one that was.

    Critics are not asked. `must_improve`: the other checks alone must still find the result better than the base.
    """
    tied = with_needs(asked_for)
    tied |= {edit for edit in edits if edit.tidying and edit.needs and tied.issuperset(edit.needs)}
    optional = trials.offer.in_order(edits - tied)
    standard = trials.result(edits).of(trials.mechanical)
    checks, tests = _moved(trials.base, standard)
    checks |= {check for check in trials.mechanical - standard.cases.keys() if not standard.cost(check).slow}
    search = _Search(trials, edits, must_improve=must_improve)
    # The first search runs only what the candidate was seen to move. If the full run disagrees, it runs that too.
    for _ in range(TURNS if optional else 0):
        search.begin(standard, trials.concerns(checks, tests, standard))
        parting = yield from bisect(optional, search.harm_of_dropping)
        chosen = without(edits, parting.taken)
        full = yield from trials.measure(chosen, trials.mechanical)
        if chosen == edits or not search.hurts(full):
            missed = frozenset(edit for edit, faults in parting.left.items() if faults)
            return Needed(chosen, missed, frozenset(parting.left) - missed)
        more_checks, more_tests = _moved(standard, full)
        checks, tests = checks | more_checks, tests | more_tests
    return Needed(edits, untested=frozenset(optional))


def without_lowering_scores(trials: Trials, edits: frozenset[Edit]) -> Measuring[Needed]:
    """Where a score fell, drop each edit without which the draft ranks higher. A fix may itself cost some score."""
    for edit in trials.offer.in_order(edits):
        standard = _with_noise(trials, trials.result(edits).of(trials.mechanical))
        if standard.rank.scores <= trials.base.of(trials.mechanical).rank.scores:
            break
        rest = without_orphans(without(edits, [edit]))
        if rest and not certain.flaws(trials.offer, rest):
            trial = _with_noise(trials, (yield from trials.measure(rest, trials.mechanical)))
            if trial.rank < standard.rank and not harms_of(trials, trial):
                edits = rest
    return Needed(edits)


def _moved(old: Measurement, new: Measurement) -> tuple[set[str], frozenset[Test]]:
    """The checks and the tests that say something else of the new draft."""
    old = old.of(new.reports)
    change = compare(old, new)
    checks = {defect.finding.check or "" for defect in (*change.fixed, *change.eased, *change.new, *change.introduced)}
    checks.update(check for check in new.reports if new.complete[check] != old.complete[check] or check in new.scores)
    checks.update(check for check in new.reports if new.reached(check) != old.reached(check))
    return checks, changed_tests(old, new) - new.flaky


class _Search:
    def __init__(self, trials: Trials, edits: frozenset[Edit], *, must_improve: bool) -> None:
        self._trials, self._edits, self._must_improve = trials, edits, must_improve
        self._slow_limit = trials.slow_runs + SLOW_RUNS

    def begin(self, standard: Measurement, concerns: Concerns) -> None:
        self._standard, self._best, self._concerns = standard, standard, concerns

    def hurts(self, trial: Measurement) -> bool:
        return self._worse(trial, self._standard)

    def harm_of_dropping(self, dropped: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[str] | None]:
        trials, rest = self._trials, without(self._edits, dropped)
        if flaws := certain.flaws(trials.offer, rest):
            return flaws
        if trials.slow_runs >= self._slow_limit:
            return None
        likely = (without(self._edits, some) for some in ahead)
        trial = yield from trials.probe(rest, self._concerns, lambda trial: self._worse(trial, self._best), likely)
        if trial is None:
            return None
        if self._worse(trial, self._best) or (self._must_improve and not improves(trials.base_for(trial), trial)):
            return ["a check does worse"]
        # One amount or score may have got better while another edit made it worse.
        if _with_noise(self._trials, trial).rank < self._best.of(trial.reports).rank:
            self._best = _with_noise(self._trials, trial)
        return []

    def _worse(self, trial: Measurement, standard: Measurement) -> bool:
        standard = standard.of(trial.reports).without(trial.flaky)
        return _with_noise(self._trials, trial).rank > standard.rank or bool(harms_of(self._trials, trial))


def _with_noise(trials: Trials, trial: Measurement) -> Measurement:
    """A single sample is compared within the noise that the base showed."""
    known = trials.base.scores
    scores = {check: replace(s, floor=known[check].noise) for check, s in trial.scores.items() if check in known}
    return replace(trial, scores={**trial.scores, **scores}) if scores else trial
