"""Drop the edits that do harm, and those that no finding asked for and no check misses."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

from burnish.core.edits import Edit, with_needs, without, without_orphans
from burnish.core.measuring import Measuring
from burnish.core.ratchet import certain
from burnish.core.ratchet.blame import Culprits, blame
from burnish.core.ratchet.credit import Credit, credit
from burnish.core.ratchet.harm import Harm, harms_of
from burnish.core.ratchet.offer import Offer
from burnish.core.ratchet.trials import Trials

SLOW_RUNS = 4


@dataclass(frozen=True)
class Harmless:
    edits: frozenset[Edit]
    harmful: Culprits


def without_harm(trials: Trials, edits: frozenset[Edit], checks: Collection[str]) -> Measuring[Harmless]:
    """Drop the edits that are to blame for any harm. What is left has been measured by these checks in full."""
    harmful: Culprits = {}
    allowed = edits
    edits = _without_idle_names(trials.offer, allowed)
    while edits:
        trial = yield from trials.verify(edits, checks)
        if not (found := harms_of(trials, trial)):
            break
        culprits = yield from blame(trials, edits, trial, found, partial(certain.flaws, trials.offer))
        harmful |= culprits
        allowed = without(allowed, culprits)
        harmful |= {edit: [Harm("", None, flaw)] for edit, flaw in certain.flawed(trials.offer, allowed).items()}
        allowed = without(allowed, harmful)
        edits = _without_idle_names(trials.offer, allowed)
    if edits != allowed and (yield from _helps_to_add(trials, edits, allowed, checks)):
        edits = allowed
    return Harmless(edits, harmful)


def _without_idle_names(offer: Offer, edits: frozenset[Edit]) -> frozenset[Edit]:
    """An import or a helper goes with its last user, unless it is a fix in its own right."""
    return without_orphans(edits) | with_needs(edit for edit in edits if edit.supports and offer.touched(edit))


def _helps_to_add(
    trials: Trials, edits: frozenset[Edit], more: frozenset[Edit], checks: Collection[str]
) -> Measuring[bool]:
    """A name whose users in the candidate were dropped may be what a test or an unchanged line was missing."""
    fewer = yield from trials.verify(edits, checks)
    if not (fewer.defects or fewer.gaps):
        return False
    trial = yield from trials.verify(more, checks)
    return trial.rank < fewer.without(trial.flaky).rank and not harms_of(trials, trial)


def without_needless(
    trials: Trials, edits: frozenset[Edit], asked_for: Collection[Edit], *, must_improve: bool
) -> Measuring[Credit]:
    """Drop each edit that no check misses, unless it was asked for or is tied to one that was.

    With `must_improve`, the checks alone, without a critic, must still find the result better than the base.
    """
    tied = with_needs(asked_for)
    tied |= {edit for edit in edits if edit.tidying and edit.needs and tied.issuperset(edit.needs)}
    flaws = partial(certain.flaws, trials.offer)
    return credit(trials, edits, edits - tied, slow_runs=SLOW_RUNS, flaws=flaws, must_improve=must_improve)


def without_lowering_scores(trials: Trials, edits: frozenset[Edit]) -> Measuring[Credit]:
    """Where a score fell, drop each edit without which the draft ranks higher. A fix may itself cost some score."""
    for edit in trials.offer.in_order(edits):
        standard = trials.with_noise(trials.result(edits).of(trials.mechanical))
        if standard.rank.scores <= trials.base.of(trials.mechanical).rank.scores:
            break
        rest = without_orphans(without(edits, [edit]))
        if rest and not certain.flaws(trials.offer, rest):
            trial = trials.with_noise((yield from trials.measure(rest, trials.mechanical)))
            if trial.rank < standard.rank and not harms_of(trials, trial):
                edits = rest
    return Credit(rest=edits)
