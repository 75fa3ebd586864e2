"""Find out what each harmless edit is good for, by taking it out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from burnish.core.edits import Edit, with_needs, without
from burnish.core.gradient import Measurement
from burnish.core.measuring import Measuring, changed_tests
from burnish.core.ratchet.bisection import Parting, bisect
from burnish.core.ratchet.harm import Harm, harms, named_by
from burnish.core.ratchet.trials import Concerns, Trials

SLOW_RUNS = 12


@dataclass(frozen=True)
class Credit:
    missed: dict[Edit, list[Harm]]
    """Each edit that a check misses, with what goes wrong without it."""
    untested: set[Edit]
    """The allowance of trials ran out before these were tried."""


def credit(trials: Trials, edits: frozenset[Edit], settled: Collection[Edit]) -> Measuring[Credit]:
    """Try the draft without each of the edits. Those that are `settled` stay in, and are not tried."""
    standard = trials.result(edits)
    # An import or a helper is taken out with its last user.
    open_edits = edits - set(settled)
    helpers = {need for edit in open_edits for need in edit.needs if need.supports} & open_edits
    items = trials.offer.in_order(open_edits - helpers)
    slow_limit = trials.slow_runs + SLOW_RUNS

    def rest(dropped: Sequence[Edit]) -> frozenset[Edit]:
        return with_needs(without(edits, dropped) - helpers)

    def search(concerns: Concerns) -> Measuring[Parting[Edit, Harm]]:
        def loss(trial: Measurement) -> list[Harm]:
            return harms(standard.of(trial.reports).without(trial.flaky), trial)

        def loss_without(dropped: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[Harm] | None]:
            if trials.slow_runs >= slow_limit:
                return None
            trial = yield from trials.probe(rest(dropped), concerns, lambda trial: False, map(rest, ahead))
            return None if trial is None else loss(trial)

        likely = named_by(trials.offer, items, trials.base.defects)
        return bisect(items, loss_without, likely)

    # The first search runs only the old tests that the diff mends. If the full run disagrees, all tests are run.
    mended = changed_tests(trials.base, standard) - standard.flaky
    narrow = trials.concerns(trials.checks, mended, standard)
    parting = yield from search(narrow)
    if parting.taken and any(narrow.values()):
        full = yield from trials.measure(rest(parting.taken), trials.checks)
        if harms(standard.without(full.flaky), full):
            parting = yield from search(dict.fromkeys(narrow))
    missed = {edit: list(its) for edit, its in parting.left.items() if its}
    return Credit(missed, parting.left.keys() - missed.keys())
