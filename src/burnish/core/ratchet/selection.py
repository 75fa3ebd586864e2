"""The rule of what is kept, among the edits that the guards let through."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from burnish.core.defect import Defect, once_for_each
from burnish.core.edits import Edit, without_orphans
from burnish.core.finding import Verdict
from burnish.core.gradient import Measurement
from burnish.core.identity import compare
from burnish.core.measuring import Measuring, Question
from burnish.core.ratchet.guards import Screening
from burnish.core.ratchet.harm import Harm, Harmless, harms_of, improves, without_harm
from burnish.core.ratchet.needless import Needed, without_lowering_scores, without_needless
from burnish.core.ratchet.offer import Offer
from burnish.core.ratchet.trials import Trials


@dataclass(frozen=True)
class Selection:
    offer: Offer
    screening: Screening
    measurement: Measurement
    """Of the kept edits exactly, by every check in full. With none kept, it is the base's."""
    kept: frozenset[Edit] = frozenset()
    harmful: Mapping[Edit, Collection[Harm]] = field(default_factory=dict)
    harmless: frozenset[Edit] = frozenset()
    """All that were found to break nothing, of which the needless were then dropped."""
    needed: Needed = field(default_factory=Needed)
    reaches_far: bool = False
    """The kept edits change code, and improve a finding that has no place."""


def select(trials: Trials, screening: Screening, *, only_far: bool = False) -> Measuring[Selection]:
    """With `only_far`, keep nothing unless the edits reach far."""
    offer, edits = trials.offer, screening.passed
    nothing = Selection(offer, screening, trials.base)
    if not edits or (offer.rules.trim == "never" and screening.refused):
        return nothing
    if not trials.checks:  # the guards are all there is to go by
        edits = without_orphans(edits)
        return replace(nothing, kept=edits, harmless=edits, measurement=(yield Question(offer.draft_with(edits))))

    harmless = yield from _harmless(trials, edits)
    kept = harmless.edits
    if trials.result(kept).rank.scores < trials.base_for(trials.result(kept)).rank.scores:
        yield from trials.rescore(kept)
    far = _reaches_far(trials, kept)
    nothing = replace(nothing, measurement=trials.base, harmful=harmless.harmful, harmless=kept)
    if not kept or (only_far and not far):
        return nothing

    needed = Needed(kept)
    if offer.rules.trim == "minimal" or (offer.rules.trim == "auto" and not far):
        needed = yield from _needed(trials, kept)
    elif offer.rules.trim == "auto":
        needed = yield from without_lowering_scores(trials, kept)
    if not _promising(trials, needed.edits):
        return replace(nothing, measurement=trials.base)
    final = yield from _harmless_by(trials, needed.edits, trials.checks)
    nothing = replace(nothing, harmful={**harmless.harmful, **final.harmful})
    if final.edits and improves(trials.base, trials.result(final.edits)):
        yield from trials.rescore(final.edits)
    result = trials.result(final.edits)
    if not improves(trials.base, result):
        return replace(nothing, measurement=trials.base)
    return replace(nothing, measurement=result, kept=final.edits, needed=needed, reaches_far=far)


def gains(base: Measurement, trial: Measurement) -> list[Defect]:
    """The base's defects that the trial cleared or eased, and the gaps of the scores that it bettered."""
    base = base.of(trial.reports).without(trial.flaky)
    change = compare(base, trial)
    bettered = {check for check, score in trial.scores.items() if check in base.scores and score < base.scores[check]}
    return [*change.fixed, *change.eased, *(gap for gap in base.gaps if gap.finding.check in bettered)]


def _harmless(trials: Trials, edits: frozenset[Edit]) -> Measuring[Harmless]:
    """A critic is asked this early only where its own findings are what the edits may have fixed."""
    harmless = yield from _harmless_by(trials, edits, trials.mechanical)
    if not any(defect.finding.check in trials.base.judges for defect in trials.base.defects):
        return harmless
    judged = yield from _harmless_by(trials, harmless.edits, trials.checks)
    return Harmless(judged.edits, {**harmless.harmful, **judged.harmful})


def _harmless_by(trials: Trials, edits: frozenset[Edit], checks: Collection[str]) -> Measuring[Harmless]:
    if trials.offer.rules.trim != "never":
        return (yield from without_harm(trials, edits, checks))
    found = harms_of(trials, (yield from trials.verify(edits, checks)))
    return Harmless(frozenset(), dict.fromkeys(edits, found)) if found else Harmless(edits, {})


def _reaches_far(trials: Trials, edits: frozenset[Edit]) -> bool:
    trial = trials.result(edits)
    unplaced = any(defect.span is None for defect in gains(trials.base, trial))
    return unplaced and any(map(trials.offer.changes_code, edits)) and improves(trials.base_for(trial), trial)


def _promising(trials: Trials, edits: frozenset[Edit]) -> bool:
    """Whether the checks that have spoken find it better. If not, a critic with nothing to fault need not be asked."""
    trial = trials.result(edits)
    return improves(trials.base_for(trial), trial)


def _needed(trials: Trials, edits: frozenset[Edit]) -> Measuring[Needed]:
    offer, trial = trials.offer, trials.result(edits)
    gained = gains(trials.base, trial)
    opinions = [defect for defect in gained if isinstance(defect.finding, Verdict)]
    # One more opinion on each subset would be mostly noise, so an opinion with no place keeps every edit.
    if any(defect.span is None for defect in opinions):
        return Needed(edits)
    # With no gain at all there is nothing to look for, unless one edit raised a score that another lowered.
    if not gained and not (len(edits) > 1 and trial.scores) and not _promising(trials, edits):
        return Needed(edits)
    cleared = set(gained)
    among_cleared = once_for_each(cleared.intersection)
    asked_for = [edit for edit in edits if among_cleared(offer.touched(edit))]
    return (yield from without_needless(trials, edits, asked_for, must_improve=not opinions))
