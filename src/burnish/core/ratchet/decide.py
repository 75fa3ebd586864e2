"""From a candidate to a decision."""

import re
from collections.abc import Hashable
from dataclasses import replace

from burnish.core.decision import Decision, JudgedEdit, Outcome, Rejection, Rules, carried
from burnish.core.edits import without_orphans
from burnish.core.finding import Verdict
from burnish.core.gradient import Measurement
from burnish.core.identity import compare
from burnish.core.measuring import Measuring, Question, rescore
from burnish.core.ratchet.explain import Explanation
from burnish.core.ratchet.guards import screen, screen_respellings
from burnish.core.ratchet.harm import improves
from burnish.core.ratchet.offer import Offer, offer_of
from burnish.core.ratchet.selection import Selection, select
from burnish.core.ratchet.trials import Trials
from burnish.core.respelling import respellings
from burnish.text.draft import Draft

_VOLATILE = re.compile(r"\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*)\b|0x[0-9a-f]+|\d\d:\d\d:\d\d\S*")


def ratchet(best: Measurement, working: Measurement, candidate: Draft, rules: Rules) -> Measuring[Decision]:
    """Keep what helps of the candidate, always in comparison with the best draft.

    A fix that reaches far is taken as it is. Otherwise the flagged words that the candidate respelt are taken
    first, and whatever else differs is then judged apart from them.
    """
    if candidate == working.draft:
        return Decision("rejected", best, working)
    trials = Trials(offer_of(best, candidate, rules))
    if trials.offer.unplaced and any(map(trials.offer.changes_code, trials.offer.edits)):
        selection = yield from select(trials, screen(trials.offer, doubts=False), only_far=True)
        if selection.kept:
            return _progress(trials, selection, [])

    respelt: list[JudgedEdit] = []
    words = Offer(trials.base, respellings(best.draft, trials.offer.hunks, best.defects), rules)
    if words.edits and rules.trim != "never":
        selection = yield from select(word_trials := Trials(words), screen_respellings(words))
        if selection.kept:
            respelt = [edit for edit in _explanation(word_trials, selection).edits() if edit.kept]
            trials = Trials(offer_of(selection.measurement, candidate, rules))

    screening = screen(trials.offer, doubts=True)
    selection = Selection(trials.offer, screening, trials.base, harmless=screening.passed)
    if _could_help(trials.offer):
        selection = yield from select(trials, screening)
    if selection.kept or respelt:
        return _progress(trials, selection, respelt)
    return (yield from _no_progress(trials, selection, working))


def contest(best: Measurement, working: Measurement, candidate: Draft) -> Measuring[Decision]:
    """Between two drafts from one task, which share no text worth keeping, rank alone decides."""
    if candidate == working.draft:
        return Decision("rejected", best, working)
    trial = (yield Question(candidate)).without(best.flaky)
    if trial.rank < best.rank and (trial := (yield from rescore(trial))).rank < best.rank:
        return Decision("kept", trial, trial)
    return Decision("rejected", best, working, [Rejection("a fresh draft did no better", kind="no_gain")])


def screened(parent: Measurement, candidate: Draft, rules: Rules) -> tuple[Draft, list[Rejection]]:
    """The candidate without the edits that the guards refuse."""
    offer = offer_of(parent, candidate, rules)
    screening = screen(offer, doubts=True)
    passed = without_orphans(screening.passed)
    selection = Selection(offer, screening, parent, kept=passed, harmless=passed)
    return offer.draft_with(passed), list(Explanation(selection, parent).rejections())


def _could_help(offer: Offer) -> bool:
    """A named word is fixed where it stands, so with only those left, other edits are not worth a check run."""
    if not offer.base.reports or offer.rules.trim == "never":
        return True
    return any(not defect.choices for defect in offer.base.gradient) or any(map(offer.touched, offer.edits))


def _explanation(trials: Trials, selection: Selection) -> Explanation:
    return Explanation(selection, trials.result(selection.harmless))


def _progress(trials: Trials, selection: Selection, respelt: list[JudgedEdit]) -> Decision:
    explanation, best = _explanation(trials, selection), selection.measurement
    edits = sorted([*respelt, *explanation.edits()], key=lambda edit: (edit.path, edit.line))
    outcome: Outcome = "kept" if all(edit.kept for edit in edits) else "trimmed"
    now = dict(compare(trials.base, best).standing)
    return Decision(outcome, best, best, carried(explanation.rejections(), now), edits=edits)


def _no_progress(trials: Trials, selection: Selection, working: Measurement) -> Measuring[Decision]:
    explanation, offered = _explanation(trials, selection), selection.screening.passed
    rejections = list(explanation.rejections()) or [Rejection("it changed nothing flagged", kind="no_gain")]
    whole = trials.result(offered)
    measured = bool(offered and whole.reports)
    if measured and _level(trials.base_for(whole), whole) and _failures(whole) != _failures(working.of(whole.reports)):
        whole = yield from trials.verify(offered, trials.checks)
    best = trials.base
    working = best if working.draft == best.draft else working.without(best.flaky)
    decision = Decision("rejected", best, working, rejections, edits=explanation.edits())
    if not measured:
        return decision
    base = trials.base_for(whole)
    if whole.reports.keys() == trials.checks and _level(base, whole) and _failures(whole) != _failures(working):
        reason = "a check now fails in another way, so the next round builds on it"
        edits = [
            e if e.verdict == "refused" else replace(e, verdict="unmeasured", reason=reason) for e in decision.edits
        ]
        return Decision("sideways", best, whole, edits=edits)
    change = compare(base, whole)
    trades = [(fixed, broken) for fixed in change.fixed[:5] for broken in change.introduced[:5]]
    return replace(decision, worse=whole.rank > base.rank or bool(change.introduced), trades=trades)


def _level(base: Measurement, trial: Measurement) -> bool:
    """No better and no worse, as far as a check that says only pass or fail can tell."""
    failing = {defect.finding.check for defect in base.blockers}
    introduced = compare(base, trial).introduced
    broke_something = any(d.span is not None or d.finding.rule or d.finding.check not in failing for d in introduced)
    return trial.rank <= base.rank and not improves(base, trial) and not broke_something


def _failures(measurement: Measurement) -> set[Hashable]:
    """What tells one way of failing from another, where no place does."""
    failures: set[Hashable] = set()
    for defect in measurement.blockers:
        finding = defect.finding
        if isinstance(finding, Verdict) and finding.quote:
            failures.add((defect.key, finding.quote))
        elif defect.span is None or not measurement.complete.get(finding.check or "", True):
            failures.add((finding.check, _VOLATILE.sub("", finding.message), finding.line))
    return failures
