"""Decide what to keep of a candidate: the ratchet's passes in order, and the cases that need no ratchet."""

import re
from collections.abc import Collection, Hashable
from dataclasses import replace
from itertools import product

from burnish.core.deciding import Deciding
from burnish.core.decision import Decision, JudgedEdit, Outcome, Rejection, Rules, carried
from burnish.core.edits.edit import Edit, without_orphans
from burnish.core.edits.respelling import respellings
from burnish.core.findings.finding import Feedback, Verdict, Violation
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.findings.samples import sample_in
from burnish.core.guards.screening import Guards
from burnish.core.judge.harm import improves
from burnish.core.judge.ratchet.explain import Explanation
from burnish.core.judge.ratchet.prompts import judge_prompt
from burnish.core.judge.ratchet.reviewing import review, to_review
from burnish.core.judge.ratchet.selection import Selection, select, select_harmless, trimming_for
from burnish.core.judge.ratchet.untested import untested
from burnish.core.judge.trials import Trials
from burnish.core.measuring import Measuring, Question, narrowed, rescore
from burnish.core.offer import Offer, offer_of
from burnish.text.draft import Draft

MOST_TRADED = 5
"""How many fixed findings, and how many introduced ones, are paired up as trades."""
_VOLATILE = re.compile(r"\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*)\b|0x[0-9a-f]+|\d\d:\d\d:\d\d\S*")


def ratchet(best: Measurement, working: Measurement, candidate: Draft, rules: Rules) -> Deciding[Decision]:
    """Keep what helps of the candidate, always in comparison with the best draft."""
    if candidate == working.draft:
        return Decision("rejected", best, working)
    if sample_in(best):
        return (yield from judge_prompt(best, working, candidate, rules))
    return (yield from _by_edits(best, working, candidate, rules))


def _by_edits(best: Measurement, working: Measurement, candidate: Draft, rules: Rules) -> Deciding[Decision]:
    """A fix that reaches far is taken as it is.

    Otherwise the flagged words that the candidate respelt are taken first, and the rest is then judged apart from them.
    """
    offer = offer_of(best, candidate, rules)
    trials, guards = Trials(offer), Guards(offer)
    if rules.takes_harmless and best.passed and not best.gaps:
        return (yield from _keep_harmless(trials, guards))
    if _may_reach_far(offer):
        selection = yield from select(trials, guards.screen(doubts=False), only_far=True)
        if selection.kept:
            return _progress(trials, selection, [])

    in_parts = trimming_for(rules).in_parts
    respelt: list[JudgedEdit] = []
    if in_parts:
        with_words, respelt = yield from _respell(trials)
        if respelt:
            offer = offer_of(with_words, candidate, rules)
            trials, guards = Trials(offer), Guards(offer)

    if wanted := to_review(offer):
        allowed = guards.screen_certain().passed
        offer = replace(offer, review=(yield from review(offer, [edit for edit in wanted if edit in allowed])))
        trials, guards = Trials(offer), Guards(offer)

    screening = guards.screen(doubts=True)
    if in_parts and _misses_every_word(offer):
        selection = Selection(offer, screening, trials.base, harmless=screening.passed)
    else:
        selection = yield from select(trials, screening)
    if selection.kept or respelt:
        return _progress(trials, selection, respelt)
    return (yield from _no_progress(trials, selection, working))


def already_met(best: Measurement, working: Measurement) -> Measuring[Decision]:
    """Decide a round in which the reviser changed nothing: ask the critic if the draft already meets open feedback."""
    asking = {defect.finding.check for defect in best.defects if isinstance(defect.finding, Feedback)}
    if not asking or working.draft != best.draft:
        return Decision("rejected", best, working)
    again = yield Question(best.draft, best, narrowed((), best.reports.keys() - asking), doubting=best.draft)
    again = replace(again, scores=best.scores).without(best.flaky)
    return Decision("kept" if again.rank < best.rank else "rejected", again, again)


def contest(best: Measurement, working: Measurement, candidate: Draft) -> Measuring[Decision]:
    """Choose by rank alone between the best draft and a fresh one from the task, which share no text worth keeping."""
    if candidate == working.draft:
        return Decision("rejected", best, working)
    trial = (yield Question(candidate)).without(best.flaky)
    if trial.rank < best.rank:
        trial = yield from rescore(trial)
        if trial.rank < best.rank:
            return Decision("kept", trial, trial)
    return Decision("rejected", best, working, [Rejection("a fresh draft did no better", kind="no_gain")])


def screened(parent: Measurement, candidate: Draft, rules: Rules) -> tuple[Draft, list[Rejection]]:
    """The candidate without the edits that the guards refuse."""
    offer = offer_of(parent, candidate, rules)
    screening = Guards(offer).screen(doubts=True)
    passed = without_orphans(screening.passed)
    selection = Selection(offer, screening, parent, kept=passed, harmless=passed)
    return offer.draft_with(passed), list(Explanation(selection, parent).rejections())


def untested_in(parent: Measurement, child: Measurement, rules: Rules) -> list[Rejection]:
    """Give a rejection if a scored candidate holds changed code that is known not to have run."""
    offer = offer_of(parent, child.draft, rules)
    return [Rejection(reason) for reason in set(untested(offer, offer.edits, child, reaches_far=True).values())]


def _keep_harmless(trials: Trials, guards: Guards) -> Measuring[Decision]:
    selection = yield from select_harmless(trials, guards.screen(doubts=False))
    if selection.kept:
        return _progress(trials, selection, [])
    explanation = _explanation(trials, selection)
    return Decision("rejected", trials.base, trials.base, list(explanation.rejections()), edits=explanation.edits())


def _may_reach_far(offer: Offer) -> bool:
    """Whether the offer changes code while a finding has no place. Not so what the critic will review."""
    code = [edit for edit in offer.edits if offer.changes_code(edit)]
    if all(defect.is_judged for defect in offer.unplaced) and (
        offer.has_comments or all(map(offer.is_in_documents, code))
    ):
        return False
    return bool(offer.unplaced and code)


def _respell(trials: Trials) -> Measuring[tuple[Measurement, list[JudgedEdit]]]:
    """Take only the flagged words that the candidate respelt. Give the draft with those that help, and their edits."""
    offer = trials.offer
    words = Offer(trials.base, respellings(offer.base.draft, offer.hunks, offer.base.defects), offer.rules)
    if not words.edits:
        return trials.base, []
    word_trials = Trials(words)
    selection = yield from select(word_trials, Guards(words).screen_certain())  # such a word raises no doubt
    if not selection.kept:
        return trials.base, []
    return selection.measurement, [edit for edit in _explanation(word_trials, selection).edits() if edit.kept]


def _misses_every_word(offer: Offer) -> bool:
    """Whether only words with named replacements are flagged, and no edit touches one.

    Such a word is fixed where it stands, so these edits are not worth a check run.
    """
    only_words = all(defect.choices for defect in offer.base.gradient)
    return bool(offer.base.reports) and only_words and not any(map(offer.touched, offer.edits))


def _explanation(trials: Trials, selection: Selection) -> Explanation:
    return Explanation(selection, trials.result(selection.harmless))


def _progress(trials: Trials, selection: Selection, respelt: list[JudgedEdit]) -> Decision:
    explanation, best = _explanation(trials, selection), selection.measurement
    edits = sorted([*respelt, *explanation.edits()], key=lambda edit: (edit.path, edit.line))
    outcome: Outcome = "kept" if all(edit.kept for edit in edits) else "trimmed"
    now = dict(compare(trials.base, best).standing)
    return Decision(outcome, best, best, carried(explanation.rejections(), now), edits=edits)


def _no_progress(trials: Trials, selection: Selection, working: Measurement) -> Measuring[Decision]:
    """Decide on a candidate of which no edit is kept: move sideways to it, or reject it."""
    explanation, offered = _explanation(trials, selection), selection.screening.passed
    whole = trials.result(offered)
    measured = bool(offered and whole.reports)
    sideways = False
    if measured:
        whole, sideways = yield from _try_sideways(trials, offered, working)
    best = trials.base
    if sideways:
        refused = [each for each in explanation.rejections() if each.kind == "refused" and selection.offer.review]
        return Decision("sideways", best, whole, refused, edits=[_built_on(edit) for edit in explanation.edits()])

    rejections = list(explanation.rejections()) or [Rejection("it changed nothing flagged", kind="no_gain")]
    decision = Decision("rejected", best, _refreshed(working, best), rejections, edits=explanation.edits())
    if not measured:
        return decision
    base = trials.base_for(whole)
    change = compare(base, whole)
    trades = list(product(change.fixed[:MOST_TRADED], change.introduced[:MOST_TRADED]))
    return replace(decision, worse=whole.rank > base.rank or bool(change.introduced), trades=trades)


def _try_sideways(trials: Trials, edits: Collection[Edit], working: Measurement) -> Measuring[tuple[Measurement, bool]]:
    """Measure the edits, and say whether they are a sideways move: level with the best draft, but failing in a new way.

    Edits that the critic accepted for feedback that is only partly met also count as one. The checks that have not run
    yet are run only if the others leave a sideways move possible.
    """
    offer = trials.offer
    causes = [offer.review[edit].cause for edit in edits if offer.passed_review(edit)]
    is_under_way = any(cause and isinstance(cause.finding, Feedback) for cause in causes)

    def is_sideways(trial: Measurement, before: Measurement) -> bool:
        differs = _failures(trial) != _failures(before) or (is_under_way and trial.draft != before.draft)
        return _level(trials.base_for(trial), trial) and differs

    trial = trials.result(edits)
    if is_sideways(trial, working.of(trial.reports)):
        trial = yield from trials.verify(edits, trials.checks)
    by_every_check = trial.reports.keys() == trials.checks
    return trial, by_every_check and is_sideways(trial, _refreshed(working, trials.base))


def _refreshed(working: Measurement, best: Measurement) -> Measurement:
    """The working draft, with what this round learnt about the best one, such as its flaky tests."""
    return best if working.draft == best.draft else working.without(best.flaky)


def _built_on(edit: JudgedEdit) -> JudgedEdit:
    if edit.verdict == "refused":
        return edit
    return replace(
        edit, verdict="unmeasured", reason="a check now fails in another way, so the next round builds on it"
    )


def _level(base: Measurement, trial: Measurement) -> bool:
    """Whether the trial is no better and no worse than the base, as far as a pass-or-fail check can tell."""
    failing = {defect.finding.check for defect in base.blockers}
    introduced = compare(base, trial).introduced
    broke_something = any(d.span is not None or d.finding.rule or d.finding.check not in failing for d in introduced)
    return trial.rank <= base.rank and not improves(base, trial) and not broke_something


def _failures(measurement: Measurement) -> set[Hashable]:
    """Fingerprint the blockers that no place identifies, to tell one way of failing from another."""
    failures: set[Hashable] = set()
    for defect in measurement.blockers:
        finding = defect.finding
        if isinstance(finding, Verdict) and finding.quote:
            failures.add((defect.key, finding.quote))
        elif isinstance(finding, Violation):  # a validator that goes through rows tells them apart by number alone
            failures.add((defect.key, finding.by_validator and finding.message))
        elif defect.span is None or not measurement.complete.get(finding.check or "", True):
            failures.add((finding.check, _VOLATILE.sub("", finding.message), finding.line))
    return failures
