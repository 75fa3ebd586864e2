"""Find the edits that break something, and drop them whole."""

import re
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from burnish.core.defect import Defect
from burnish.core.edits import Edit, with_needs, without, without_orphans
from burnish.core.finding import Failure
from burnish.core.gradient import Measurement
from burnish.core.hunks import landings, touches
from burnish.core.identity import compare
from burnish.core.measuring import Measuring
from burnish.core.ratchet import certain
from burnish.core.ratchet.bisection import largest
from burnish.core.ratchet.offer import Offer
from burnish.core.ratchet.trials import Concerns, Trials
from burnish.text import syntax

MANY_CULPRITS = 10
"""Where this many edits each hold a new finding, that is evidence enough, and none is tried alone."""


@dataclass(frozen=True)
class Harm:
    """Something that a draft does worse than the base. It is the same harm in any trial that shows it."""

    check: str
    key: Hashable = None
    """None where the check cannot tell one harm from another, or could not run to the end."""
    description: str = field(default="", compare=False)
    defect: Defect | None = field(default=None, compare=False)


def harms(base: Measurement, trial: Measurement) -> list[Harm]:
    found = []
    for defect in compare(base, trial).introduced:
        told_apart = defect.finding.rule or defect.span
        found.append(Harm(defect.finding.check or "", defect.key if told_apart else None, str(defect), defect))
    for check, done in base.complete.items():
        if done and not trial.complete.get(check, True):
            found.append(Harm(check, None, f"{check}: it no longer runs to the end"))
    return found


def harms_of(trials: Trials, trial: Measurement) -> list[Harm]:
    base = trials.base_for(trial)
    found = harms(base, trial)
    # Behind `make`, lint that remains may keep the tests from running, and so hide the harm that they showed.
    for check in trials.showed_failing_tests & (trial.reports.keys() - base.cases.keys() - trial.cases.keys()):
        if base.complete[check] and trial.draft != base.draft:
            found.append(Harm(check, None, f"{check}: findings that remain keep its tests from running"))
    return found


def improves(base: Measurement, trial: Measurement) -> bool:
    """It ranks higher, harms nothing, and leaves no check as blind as it was."""

    def standing(measurement: Measurement, check: str) -> tuple[int, int]:
        return sum(defect.finding.check == check for defect in measurement.blockers), -measurement.reached(check)

    blind = any(not done and standing(trial, c) >= standing(base, c) for c, done in trial.complete.items())
    return trial.rank < base.rank and not blind and not harms(base, trial)


@dataclass(frozen=True)
class Harmless:
    edits: frozenset[Edit]
    harmful: Mapping[Edit, Collection[Harm]]
    """With no harm beside it, an edit was one of a harmful group when the allowance of trials ran out."""


def without_harm(trials: Trials, edits: frozenset[Edit], checks: Collection[str]) -> Measuring[Harmless]:
    """What it keeps has been measured by these checks in full."""
    harmful: dict[Edit, Collection[Harm]] = {}
    allowed = edits
    edits = _without_idle_names(trials.offer, allowed)
    while edits:
        trial = yield from trials.verify(edits, checks)
        if not (found := harms_of(trials, trial)):
            break
        culprits: Mapping[Edit, Collection[Harm]] = by_place(edits, found)
        if len(culprits) < MANY_CULPRITS:
            culprits = yield from _by_search(trials, edits, trial, found, culprits)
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


def by_place(edits: frozenset[Edit], found: Sequence[Harm]) -> dict[Edit, list[Harm]]:
    """A new finding that lies in the text of one edit alone is most likely that edit's doing."""
    owner = {hunk: edit for edit in edits for hunk in edit.hunks}
    landed = {replace(hunk, span=span): owner[hunk] for hunk, span in landings(owner)}
    placed = {harm.defect: harm for harm in found if harm.defect}
    culprits: dict[Edit, list[Harm]] = {}
    for defect, hunks in touches(list(landed), placed):
        if len(blamed := {landed[hunk] for hunk in hunks}) == 1:
            culprits.setdefault(blamed.pop(), []).append(placed[defect])
    return culprits


def _by_search(
    trials: Trials, edits: frozenset[Edit], whole: Measurement, found: Sequence[Harm], placed: Collection[Edit]
) -> Measuring[Mapping[Edit, Collection[Harm]]]:
    """Bisect for these very harms. Whatever else a trial breaks may come from parting edits that belong together."""
    offer, sought = trials.offer, set(found)
    concerns = concerns_for(trials, whole, found)

    def shown(trial: Measurement) -> list[Harm]:
        return [harm for harm in harms_of(trials, trial) if harm in sought or harm.key is None]

    def harms_with(some: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[Harm] | None]:
        chosen = with_needs(some)
        if flaws := certain.flaws(offer, chosen):
            return [Harm("", None, flaws[0]), *found]
        trial = yield from trials.probe(chosen, concerns, lambda trial: bool(shown(trial)), map(with_needs, ahead))
        return None if trial is None else shown(trial)

    # An added name comes in with its users.
    needed = {need for edit in edits for need in edit.needs if need.supports}
    suspects = edits - without(edits, {*placed, *_suspects(offer, edits, found)})
    parting = yield from largest(offer.in_order(edits - needed), harms_with, suspects)
    return parting.left or dict.fromkeys(edits, found)


def concerns_for(trials: Trials, whole: Measurement, found: Sequence[Harm]) -> Concerns:
    """The checks that show these harms, each narrowed to its failing tests where those are all of its harms."""
    named = [(harm.check, harm.defect.finding.rule or "") for harm in found if harm.defect]
    tests = [(check, name) for check, name in named if check in whole.cases and name in _names(trials, whole, check)]
    unnamed = {harm.check for harm in found if harm.key is None} | {check for check, _ in set(named) - set(tests)}
    return trials.concerns({harm.check for harm in found}, [t for t in tests if t[0] not in unnamed], whole)


def _names(trials: Trials, trial: Measurement, check: str) -> frozenset[str]:
    before = trials.base.cases.get(check)
    return trial.cases[check].failed | (before.passed if before else frozenset())


def _suspects(offer: Offer, edits: frozenset[Edit], found: Sequence[Harm]) -> set[Edit]:
    defects = [harm.defect for harm in found if harm.defect]
    if all(defect.is_opinion for defect in defects):
        return {edit for edit in edits if not offer.touched(edit)}
    return named_by(offer, edits, defects)


def named_by(offer: Offer, edits: Collection[Edit], defects: Collection[Defect]) -> set[Edit]:
    """The edits to functions whose names stand in one of these failing tests, or in its traceback."""
    failures = [defect.finding for defect in defects if isinstance(defect.finding, Failure)]
    evidence = " ".join(f"{each.rule} {each.source} {each.hint} {each.message}" for each in failures)
    names = {word.removeprefix("test_") for word in re.findall(r"\w+", evidence)}
    return {
        edit
        for edit in (edits if names else ())
        for piece in offer.pieces[edit]
        if piece.is_code and syntax.function_name(piece.hunk.path, piece.file, piece.hunk.span) in names
    }
