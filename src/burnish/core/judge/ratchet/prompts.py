"""Decide on a candidate for a prompt that has a suite of cases. It is kept whole, or not at all.

Each measurement costs a call for each case, and any wording moves some cases by chance. So there is no search through
its edits, and a loser is dropped as soon as some of the cases show it to be one.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from burnish.core.decision import Decision, JudgedEdit, Rejection, RejectionKind, Rules, carried
from burnish.core.edits.edit import Edit
from burnish.core.findings.finding import Miss, Sample
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.findings.samples import Shift, case_scores, shuffled
from burnish.core.guards.screening import Guards
from burnish.core.judge.harm import harms, improves
from burnish.core.judge.ratchet.explain import Explanation, texts_of
from burnish.core.judge.ratchet.selection import Selection
from burnish.core.judge.trials import Trials
from burnish.core.judge.wording import what_it_breaks
from burnish.core.measuring import Measuring, Question, looks_better, narrowed
from burnish.core.offer import Offer, offer_of
from burnish.text.draft import Draft

FIRST_CASES, MOST_LOST_SHOWN = 20, 8


@dataclass(frozen=True)
class _Outcome:
    measured: Measurement
    reason: str
    rejected_as: RejectionKind | None = None


def judge_prompt(best: Measurement, working: Measurement, candidate: Draft, rules: Rules) -> Measuring[Decision]:
    """Keep all that the guards let through, if it is better. While cases fail, any wording is open to change."""
    offer = offer_of(best, candidate, rules)
    screening = Guards(offer).screen(doubts=not _failing(best))
    explanation = Explanation(Selection(offer, screening, best), best)
    judged = zip(offer.edits, explanation.edits(), strict=True)
    refused = [each for edit, each in judged if edit not in screening.passed]
    refusals = [each for each in explanation.rejections() if each.kind == "refused"]
    if not screening.passed:
        return Decision("rejected", best, working, refusals, edits=refused)

    trials = Trials(offer)
    outcome = yield from _outcome(trials, screening.passed)
    edits = [_as_one_edit(offer, screening.passed, outcome), *refused]
    if outcome.rejected_as is None:
        kept = outcome.measured
        change = compare(trials.base, kept)
        edits[0] = replace(edits[0], causes=change.fixed)
        refusals = carried(refusals, dict(change.standing))
        return Decision("trimmed" if refused else "kept", kept, kept, refusals, edits=edits)
    lost = set(_shift(best, outcome.measured).lost)
    evidence = [d.finding.message for d in outcome.measured.defects if d.finding.rule in lost][:MOST_LOST_SHOWN]
    rejection = Rejection(outcome.reason, best.gradient, kind=outcome.rejected_as, evidence="\n".join(evidence))
    is_worse = outcome.rejected_as == "harmful"
    return Decision("rejected", trials.base, trials.base, [rejection, *refusals], worse=is_worse, edits=edits)


def _outcome(trials: Trials, edits: frozenset[Edit]) -> Measuring[_Outcome]:
    """Measure the candidate: by the other checks, on some of the cases, and only then in full."""
    rules, draft = trials.offer.rules, trials.offer.draft_with(edits)
    [suite] = (check for check, report in trials.base.reports.items() if isinstance(report, Sample))
    others = trials.checks - {suite}
    trial = yield from trials.verify(edits, others & trials.mechanical)
    if found := harms(trials.base_for(trial), trial):
        return _Outcome(trial, f"it {what_it_breaks(found, trials.base)}", "harmful")

    for cases in _stages(trials.base):
        trial = yield Question(draft, trials.base, narrowed((), others) | {suite: cases})
        shift = _shift(trials.base, trial)
        if _is_lost(trials.base, cases, shift, rules):
            return _Outcome(trial, f"on the first {len(cases):,} cases it {shift}", _kind_of_rejection(shift))

    trial = yield from trials.verify(edits, trials.checks)
    if looks_better(trials.base, trial):
        yield from trials.rescore(edits)
        trial = trials.result(edits)
    if found := harms(trials.base.of(others), trial.of(others)):
        return _Outcome(trial, f"it {what_it_breaks(found, trials.base)}", "harmful")
    shift = _shift(trials.base, trial)
    if is_kept(shift, rules) or (not shift.lost and improves(trials.base.of(others), trial.of(others))):
        return _Outcome(trial, f"it {shift}")
    why = ", and --strict loses no case" if rules.strict else ", which may be chance"
    return _Outcome(trial, f"it {shift}{why * (shift.net > 0)}", _kind_of_rejection(shift))


def is_kept(shift: Shift, rules: Rules) -> bool:
    """Whether a prompt gains enough for the cases that it loses."""
    if not shift.lost:
        return bool(shift.gained)
    return not rules.strict and (shift.is_clear_gain or (shift.net > 0 and "trades" in rules.allow))


def _stages(base: Measurement) -> Iterator[frozenset[str]]:
    """The cases to have answered before all are: a random few, and then those and all that fail."""
    cases = sorted(case_scores(base))
    if len(cases) >= 2 * FIRST_CASES:
        few = frozenset(shuffled(cases, base.draft.digest)[:FIRST_CASES])
        yield few
        if len(few | _failing(base)) < len(cases):
            yield few | _failing(base)


def _is_lost(base: Measurement, answered: Collection[str], shift: Shift, rules: Rules) -> bool:
    """Whether these cases show a clear loser, or one that could not be kept however the others went."""
    has_only_misses = len(base.gradient) == len(_failing(base))
    to_gain = [case for case in _failing(base) if case not in answered]
    at_best = replace(shift, gained=[*shift.gained, *to_gain], net=shift.net + len(to_gain))
    return shift.is_clear_loss or (not is_kept(at_best, rules) and (has_only_misses or bool(shift.lost)))


def _kind_of_rejection(shift: Shift) -> RejectionKind:
    if shift.net > 0:
        return "traded"
    return "harmful" if shift.lost else "no_gain"


def _failing(measured: Measurement) -> frozenset[str]:
    return frozenset(d.finding.rule or "" for d in measured.defects if isinstance(d.finding, Miss))


def _shift(old: Measurement, new: Measurement) -> Shift:
    return Shift.between(case_scores(old), case_scores(new))


def _as_one_edit(offer: Offer, edits: Collection[Edit], outcome: _Outcome) -> JudgedEdit:
    pieces = [piece for edit in offer.in_order(edits) for piece in offer.pieces[edit]]
    first, kind = pieces[0], outcome.rejected_as
    old, new = texts_of(pieces)
    return JudgedEdit(
        first.hunk.path,
        first.file.line_at(first.hunk.span.start),
        kept=kind is None,
        verdict="fixes" if kind is None else "unmeasured" if kind == "no_gain" else "harmful",
        reason=outcome.reason,
        places=tuple((piece.hunk.path, *piece.hunk.span) for piece in pieces),
        against=offer.base.draft,
        old=old,
        new=new,
    )
