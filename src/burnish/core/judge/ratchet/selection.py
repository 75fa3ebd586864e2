"""The rule of what is kept, among the edits that the guards let through."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import partial

from burnish.core.decision import Rules
from burnish.core.edits.edit import Edit, with_needs, without, without_orphans
from burnish.core.findings.defect import once_for_each
from burnish.core.findings.gradient import Measurement
from burnish.core.guards import certain
from burnish.core.guards.screening import Screening
from burnish.core.judge.blame import Culprits, blame
from burnish.core.judge.credit import Credit, credit
from burnish.core.judge.harm import Harm, gains, harms_of, improves
from burnish.core.judge.ratchet.untested import untested
from burnish.core.judge.trials import Trials
from burnish.core.measuring import Measuring, Question, looks_better
from burnish.core.offer import Offer

SLOW_RUNS = 4


@dataclass(frozen=True)
class Harmless:
    edits: frozenset[Edit]
    harmful: Culprits


def without_harm(trials: Trials, edits: frozenset[Edit], checks: Collection[str]) -> Measuring[Harmless]:
    """Drop the edits that are to blame for any harm. What is left has been measured by these checks in full."""
    harmful: Culprits = {}
    allowed = edits
    edits = without_idle_names(trials.offer, allowed)
    while edits:
        trial = yield from trials.verify(edits, checks)
        if not (found := harms_of(trials, trial)):
            break
        culprits = yield from blame(trials, edits, trial, found, partial(certain.faults_in_code, trials.offer))
        harmful |= culprits
        allowed = without(allowed, culprits)
        harmful |= {edit: [Harm("", None, fault)] for edit, fault in certain.faulty(trials.offer, allowed).items()}
        allowed = without(allowed, harmful)
        edits = without_idle_names(trials.offer, allowed)
    if edits != allowed and (yield from _helps_to_add(trials, edits, allowed, checks)):
        edits = allowed
    return Harmless(edits, harmful)


def without_idle_names(offer: Offer, edits: frozenset[Edit]) -> frozenset[Edit]:
    """Drop the added imports and helpers that no remaining edit uses, unless they touch a finding themselves."""
    return without_orphans(edits) | with_needs(edit for edit in edits if edit.supports and offer.touched(edit))


def _helps_to_add(
    trials: Trials, edits: frozenset[Edit], more: frozenset[Edit], checks: Collection[str]
) -> Measuring[bool]:
    """Whether the draft is better with `more` than with `edits`.

    An added name whose users in the candidate were dropped may be just what a test or an unchanged line needs.
    """
    fewer = yield from trials.verify(edits, checks)
    if not (fewer.defects or fewer.gaps):
        return False
    trial = yield from trials.verify(more, checks)
    return trial.rank < fewer.without(trial.flaky).rank and not harms_of(trials, trial)


def without_needless(
    trials: Trials, edits: frozenset[Edit], asked_for: Collection[Edit], *, must_improve: bool
) -> Measuring[Credit]:
    """Drop each edit that the checks do as well without, unless it was asked for or is tied to one that was.

    With `must_improve`, the checks alone, without a critic, must still find the result better than the base.
    """
    tied = with_needs(asked_for)
    tied |= {edit for edit in edits if edit.tidying and edit.needs and tied.issuperset(edit.needs)}
    search = partial(credit, trials, edits, edits - tied, slow_runs=SLOW_RUNS, must_improve=must_improve)
    found = yield from search(faults=partial(certain.faults_in_code, trials.offer))
    if found.rest != edits and certain.faults(trials.offer, found.rest):
        found = yield from search(faults=partial(certain.faults, trials.offer))
    return found


def without_lowering_scores(trials: Trials, edits: frozenset[Edit]) -> Measuring[Credit]:
    """Where a score fell, drop each edit without which the draft ranks higher. A fix may itself cost some score."""
    for edit in trials.offer.in_order(edits):
        standard = trials.with_noise(trials.result(edits).of(trials.mechanical))
        if standard.rank.scores <= trials.base.of(trials.mechanical).rank.scores:
            break
        rest = without_orphans(without(edits, [edit]))
        if rest and not certain.faults(trials.offer, rest):
            trial = trials.with_noise((yield from trials.measure(rest, trials.mechanical)))
            if trial.rank < standard.rank and not harms_of(trials, trial):
                edits = rest
    return Credit(rest=edits)


@dataclass(frozen=True)
class Selection:
    """Which of an offer's edits are kept, and what was learnt about the rest."""

    offer: Offer
    screening: Screening
    measurement: Measurement
    """The measurement of exactly the kept edits, by every check in full. With none kept, it is the base's."""
    kept: frozenset[Edit] = frozenset()
    harmful: Culprits = field(default_factory=dict)
    harmless: frozenset[Edit] = frozenset()
    """All the edits that were found to break nothing, before the needless ones were dropped."""
    needed: Credit = field(default_factory=Credit)
    reaches_far: bool = False
    """The kept edits change code, and improve a finding that has no place."""


@dataclass(frozen=True)
class Trimming:
    """What one value of `--trim` does."""

    in_parts: bool
    """Some edits of a candidate may be kept without the rest."""
    drop_harm: Callable[[Trials, frozenset[Edit], Collection[str]], Measuring[Harmless]]
    drop_needless: Callable[[Trials, frozenset[Edit]], Measuring[Credit]] | None = None
    drop_needless_of_far_fix: Callable[[Trials, frozenset[Edit]], Measuring[Credit]] | None = None


def trimming_for(rules: Rules) -> Trimming:
    if rules.trim == "never":
        return Trimming(in_parts=False, drop_harm=_all_or_none)
    of_far_fix = _needed if rules.trim == "minimal" else without_lowering_scores
    return Trimming(in_parts=True, drop_harm=without_harm, drop_needless=_needed, drop_needless_of_far_fix=of_far_fix)


def select(trials: Trials, screening: Screening, *, only_far: bool = False) -> Measuring[Selection]:
    """Drop the edits that harm and then the needless ones, and keep the rest if the draft is better for them.

    With `only_far`, keep nothing unless the edits reach far.
    """
    offer, edits = trials.offer, screening.passed
    trimming = trimming_for(offer.rules)
    nothing = Selection(offer, screening, trials.base)
    if not edits or (screening.refused and not trimming.in_parts):
        return nothing
    if not trials.checks:  # the guards are all there is to go by
        unseen = Measurement(offer.draft_with(edits), {})
        refused = untested(offer, edits, unseen, reaches_far=False) if offer.rules.only_tested else {}
        nothing = replace(nothing, screening=Screening(without(edits, refused), {**screening.refused, **refused}))
        edits = without_orphans(nothing.screening.passed)
        return replace(nothing, kept=edits, harmless=edits, measurement=(yield Question(offer.draft_with(edits))))

    harmless = yield from _harmless(trials, edits, trimming)
    trial = trials.result(harmless.edits)
    if looks_better(trials.base, trial):
        yield from trials.rescore(harmless.edits)
    far = _reaches_far(trials, harmless.edits)
    if offer.rules.only_tested and (refused := untested(offer, harmless.edits, trial, reaches_far=far)):
        screening = Screening(without(screening.passed, refused), {**screening.refused, **refused})
        return (yield from select(trials, screening, only_far=only_far))
    nothing = replace(nothing, measurement=trials.base, harmful=harmless.harmful, harmless=harmless.edits)
    if not harmless.edits or (only_far and not far):
        return nothing

    needed = Credit(rest=harmless.edits)
    drop_needless = trimming.drop_needless_of_far_fix if far else trimming.drop_needless
    if drop_needless:
        needed = yield from drop_needless(trials, harmless.edits)
    # The critic has not seen what is left, so a gain that only it can see does not show there yet.
    met_opinion = any(defect.is_judged for defect in gains(trials.base, trials.result(harmless.edits)))
    if not (met_opinion or _promising(trials, needed.rest)):
        return replace(nothing, measurement=trials.base)

    final = yield from trimming.drop_harm(trials, needed.rest, trials.checks)
    nothing = replace(nothing, harmful={**harmless.harmful, **final.harmful})
    if final.edits and improves(trials.base, trials.result(final.edits)):
        yield from trials.rescore(final.edits)
    result = trials.result(final.edits)
    if not improves(trials.base, result):
        return replace(nothing, measurement=trials.base)
    return replace(nothing, measurement=result, kept=final.edits, needed=needed, reaches_far=far)


def select_harmless(trials: Trials, screening: Screening) -> Measuring[Selection]:
    """Keep each edit that breaks nothing. This is for a draft that passes, which no edit can be seen to improve."""
    trimming = trimming_for(trials.offer.rules)
    nothing = Selection(trials.offer, screening, trials.base)
    if not screening.passed or (screening.refused and not trimming.in_parts):
        return nothing
    found = yield from trimming.drop_harm(trials, screening.passed, trials.checks)
    measurement = trials.result(found.edits) if found.edits else trials.base
    return replace(nothing, measurement=measurement, kept=found.edits, harmless=found.edits, harmful=found.harmful)


def _harmless(trials: Trials, edits: frozenset[Edit], trimming: Trimming) -> Measuring[Harmless]:
    """Drop the edits that harm. A critic is asked this early only where the edits may have fixed its own findings."""
    harmless = yield from trimming.drop_harm(trials, edits, trials.mechanical)
    if not any(defect.finding.check in trials.base.judges for defect in trials.base.gradient):
        return harmless
    judged = yield from trimming.drop_harm(trials, harmless.edits, trials.checks)
    return Harmless(judged.edits, {**harmless.harmful, **judged.harmful})


def _all_or_none(trials: Trials, edits: frozenset[Edit], checks: Collection[str]) -> Measuring[Harmless]:
    """Drop every edit if together they do any harm."""
    trial = yield from trials.verify(edits, checks)
    harms = harms_of(trials, trial)
    if harms:
        return Harmless(frozenset(), dict.fromkeys(edits, harms))
    return Harmless(edits, {})


def _reaches_far(trials: Trials, edits: frozenset[Edit]) -> bool:
    """Whether the edits change code, and improve the draft by a finding that has no place."""
    unplaced = any(defect.span is None for defect in gains(trials.base, trials.result(edits)))
    return unplaced and any(map(trials.offer.changes_code, edits)) and _promising(trials, edits)


def _promising(trials: Trials, edits: frozenset[Edit]) -> bool:
    """Whether the checks run so far find the edits better. If not, a critic with no findings need not be asked."""
    trial = trials.result(edits)
    return improves(trials.base_for(trial), trial)


def _needed(trials: Trials, edits: frozenset[Edit]) -> Measuring[Credit]:
    """Drop the edits that touch no cleared finding and that the checks do as well without."""
    offer, trial = trials.offer, trials.result(edits)
    gained = gains(trials.base, trial)
    opinions = [defect for defect in gained if defect.is_judged]
    # One more opinion on each subset would be mostly noise, so an opinion with no place keeps every edit.
    if any(defect.span is None for defect in opinions):
        return Credit(rest=edits)
    # With no gain at all there is nothing to look for, unless one edit raised a score that another lowered.
    if not gained and not (len(edits) > 1 and trial.scores) and not _promising(trials, edits):
        return Credit(rest=edits)
    cleared = set(gained)
    among_cleared = once_for_each(cleared.intersection)
    asked_for = [edit for edit in edits if among_cleared(offer.touched(edit))]
    return (yield from without_needless(trials, edits, asked_for, must_improve=not opinions))
