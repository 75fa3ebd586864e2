"""Find out what each harmless edit is good for, by trying the draft without it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from burnish.core.bisection import bisect
from burnish.core.edits.edit import Edit, without
from burnish.core.findings.gradient import Measurement, Test
from burnish.core.findings.identity import compare
from burnish.core.judge.harm import Faults, Harm, failures_naming, harms, harms_of, improves, no_faults
from burnish.core.judge.trials import Concerns, Trials
from burnish.core.measuring import Measuring, changed_tests

TURNS = 3
_WORSE = Harm("", None, "the draft is worse")


@dataclass(frozen=True)
class Credit:
    """Which of the tried edits the checks need. No check does worse without one in neither `missed` nor `untested`."""

    missed: dict[Edit, list[Harm]] = field(default_factory=dict)
    """Each edit without which the draft is worse, with what then goes wrong, where that has a name."""
    untested: frozenset[Edit] = frozenset()
    """The allowance of trials ran out before these were tried."""
    rest: frozenset[Edit] = frozenset()
    """The edits that remain once the needless are dropped. Unless none was dropped, they were measured in full."""


def credit(
    trials: Trials,
    edits: frozenset[Edit],
    tried: Collection[Edit],
    *,
    slow_runs: int,
    faults: Faults = no_faults,
    must_improve: bool = False,
) -> Measuring[Credit]:
    """Find which of the `tried` edits are needed, by measuring `edits` without them.

    Critics are not asked, and slow checks run at most `slow_runs` times. The draft also counts as worse where the rest
    has `faults` or, with `must_improve`, is no better than the base.
    """
    items = trials.offer.in_order(tried)
    standard = trials.result(edits).of(trials.mechanical)
    search = _Search(trials, edits, faults, must_improve, trials.slow_runs + slow_runs, standard)
    checks, tests = _moved(trials.base, standard)
    checks |= {check for check in trials.mechanical - standard.cases.keys() if not standard.cost(check).slow}
    # The first search runs only what the edits were seen to move. If the full run disagrees, it runs that too.
    for _ in range(TURNS if items else 0):
        search.best, search.concerns = standard, trials.concerns(checks, tests, standard)
        named = set(failures_naming(trials.offer, items, trials.base.defects))
        parting = yield from bisect(items, search.loss_without, named)
        rest = search.rest(parting.taken)
        full = yield from trials.measure(rest, trials.mechanical)
        if not loss(trials, standard, full):
            missed = {edit: [harm for harm in its if harm.check] for edit, its in parting.left.items() if its}
            return Credit(missed, frozenset(parting.left.keys() - missed.keys()), rest)
        more_checks, more_tests = _moved(standard, full)
        checks, tests = checks | more_checks, tests | more_tests
    return Credit(untested=frozenset(items), rest=edits)


@dataclass
class _Search:
    trials: Trials
    edits: frozenset[Edit]
    faults: Faults
    must_improve: bool
    slow_limit: int
    best: Measurement
    """What a trial is compared with. A score may be better without one edit, and must then stay so."""
    concerns: Concerns = field(default_factory=dict)

    def rest(self, dropped: Sequence[Edit]) -> frozenset[Edit]:
        return without(self.edits, dropped)

    def loss_without(self, dropped: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[Harm] | None]:
        trials, rest = self.trials, self.rest(dropped)
        if self.faults(rest):
            return [_WORSE]
        if trials.slow_runs >= self.slow_limit:
            return None
        trial = yield from trials.try_out(
            rest, self.concerns, lambda trial: bool(loss(trials, self.best, trial)), map(self.rest, ahead)
        )
        if trial is None:
            return None
        if lost := loss(trials, self.best, trial):
            return lost
        if self.must_improve and not improves(trials.base_for(trial), trial):
            return [_WORSE]
        if trials.with_noise(trial).rank < self.best.of(trial.reports).rank:
            self.best = trials.with_noise(trial)
        return []


def loss(trials: Trials, standard: Measurement, trial: Measurement) -> list[Harm]:
    """What the trial does worse than the standard."""
    standard, trial = standard.of(trial.reports).without(trial.flaky), trials.with_noise(trial)
    if named := harms(standard, trial):
        return named
    is_harmful = set(harms_of(trials, trial)) - set(harms_of(trials, standard))
    return [_WORSE] if is_harmful or trial.rank > standard.rank else []


def _moved(old: Measurement, new: Measurement) -> tuple[set[str], frozenset[Test]]:
    """The checks and the tests whose results differ between the two measurements."""
    old = old.of(new.reports)
    change = compare(old, new)
    checks = {defect.finding.check or "" for defect in (*change.fixed, *change.eased, *change.new, *change.introduced)}
    checks.update(check for check in new.reports if new.complete[check] != old.complete[check] or check in new.scores)
    checks.update(check for check in new.reports if new.reached(check) != old.reached(check))
    return checks, changed_tests(old, new) - new.flaky
