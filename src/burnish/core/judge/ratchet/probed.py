"""Probe what the ratchet is about to keep, and act on the differences that nothing asked for.

An edit for a linter, a type checker or a score should change no behaviour, so it is dropped, and the rest is judged
again. A fix for a failing test or for feedback is kept whatever it changes, and its side effects get one more round.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from burnish.core.causes import placed_in
from burnish.core.deciding import Deciding
from burnish.core.decision import Decision, Difference, JudgedEdit, Rejection, Rules, carried
from burnish.core.edits.edit import Edit, without
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Gap
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.guards.screening import Screening
from burnish.core.history import Attempt
from burnish.core.judge.harm import gains
from burnish.core.judge.probing.as_check import Expectation, ProbeCheck, without_probes
from burnish.core.judge.probing.examination import Differences, Examination
from burnish.core.judge.ratchet.decide import ratchet
from burnish.core.judge.ratchet.explain import Explanation, texts_of
from burnish.core.judge.ratchet.selection import Selection, trimming_for, without_idle_names
from burnish.core.judge.trials import Trials
from burnish.core.offer import Offer, offer_of
from burnish.core.probes import Probe
from burnish.core.side_effects import PROBES
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_data

MOST_AIMS = 40


def probed_ratchet(
    attempt: Attempt, best: Measurement, working: Measurement, candidate: Draft, rules: Rules
) -> Deciding[Decision]:
    """Decide as `ratchet` does, and with probes where the rules or the attempt's side effects call for them."""
    effects = attempt.side_effects
    if not (rules.probe or effects):
        return (yield from ratchet(best, working, candidate, rules))
    examination = Examination(best, _that_caught_harm(attempt), attempt.start.draft)
    deciding = _Probed(examination, rules).decide
    if not effects:
        return (yield from deciding(best, working, candidate))

    # Each side effect is a failing test for this round, so an edit that undoes it is a fix like any other.
    tests = {
        each.failure.rule or "": Expectation(
            Probe(each.difference.input, each.path), each.difference.before, each.failure
        )
        for each in effects
    }
    check = ProbeCheck(tests, examination.run)
    best, working = (check.added_to(each, list(tests)) for each in (best, working))
    decision = yield from check.beside(deciding(best, working, candidate))
    undone = [tests[name].probe.code for name in sorted(decision.best.cases[PROBES].passed)]
    return replace(
        decision,
        best=without_probes(decision.best),
        working=without_probes(decision.working),
        probes=replace(decision.probes, undone=tuple(undone)),
    )


def _that_caught_harm(attempt: Attempt) -> list[Probe]:
    """The probes for which an earlier edit was dropped. Its next version may be wrong in the same way."""
    edits = (edit for record in attempt.rounds for edit in record.edits if not edit.kept)
    return [Probe(each.input, edit.path) for edit in edits for each in edit.differences if not each.asked]


class _Probed:
    def __init__(self, examination: Examination, rules: Rules) -> None:
        self._examination, self._rules = examination, rules
        self._dropped: list[JudgedEdit] = []
        self._rejections: list[Rejection] = []

    def decide(self, best: Measurement, working: Measurement, candidate: Draft) -> Deciding[Decision]:
        decision = yield from ratchet(best, working, candidate, self._rules)
        while decision.best.draft != best.draft:
            if all(map(is_data, decision.best.draft.changed_from(best.draft))):
                break
            offer = offer_of(best, decision.best.draft, self._rules)
            gained = gains(best, decision.best)
            if not self._dropped:
                yield from self._examination.write(offer, list(filter(_asks_for_behaviour, gained)))
            found = yield from self._examination.differences(offer, _aims(offer, gained))
            harmful = yield from self._harmful(offer, found, gained)
            if not harmful:
                decision = replace(decision, edits=_with_differences(decision.edits, offer, found))
                break
            rest = self._drop(decision, offer, harmful)
            best, working = (each.without(decision.best.flaky) for each in (best, working))
            decision = Decision("rejected", best, working)
            if rest:
                decision = yield from ratchet(best, working, offer.draft_with(rest), self._rules)
        return self._with_what_was_dropped(decision, best)

    def _harmful(self, offer: Offer, found: Differences, gained: Sequence[Defect]) -> Deciding[Differences]:
        """Pick the edits to drop. Where nothing is known of an edit's purpose, only the critic's word drops it."""
        has_no_purpose = self._rules.takes_harmless and not gained
        unasked = (False,) if has_no_purpose else (False, None)
        harmful, trials = {}, Trials(offer)
        for edit, its in found.items():
            if any(each.asked in unasked for each in its) and not (yield from _is_a_fix(trials, edit, gained)):
                harmful[edit] = its
        return harmful

    def _drop(self, decision: Decision, offer: Offer, harmful: Differences) -> frozenset[Edit]:
        """Note the edits that this decision dropped, the harmful ones and those that fall with them. Give the rest."""
        rest = without_idle_names(offer, without(offer.edits, harmful))
        rest = rest if trimming_for(self._rules).in_parts else frozenset()
        screening = Screening(rest, {edit: _reason(its) for edit, its in harmful.items()})
        explanation = Explanation(Selection(offer, screening, decision.best, kept=rest, harmless=rest), decision.best)
        self._dropped += [edit for edit in decision.edits if not edit.kept]
        self._rejections += carried(
            decision.rejections, {now: was for was, now in compare(offer.base, decision.best).standing}
        )
        for edit, judged in zip(offer.edits, explanation.edits(), strict=True):
            if edit in harmful:
                self._dropped.append(replace(judged, verdict="harmful", differences=harmful[edit]))
                shown = min((each for each in harmful[edit] if not each.asked), key=lambda each: len(each.input))
                aims = offer.touched(edit) or offer.unplaced
                self._rejections.append(Rejection(judged.reason, aims, judged.new, kind="harmful", evidence=str(shown)))
            elif not judged.kept:
                self._dropped.append(judged)
        return rest

    def _with_what_was_dropped(self, decision: Decision, best: Measurement) -> Decision:
        tally = self._examination.tally(each for edit in self._dropped for each in edit.differences)
        if not self._dropped:
            return replace(decision, probes=tally)
        return replace(
            decision,
            outcome="trimmed" if decision.outcome == "kept" else decision.outcome,
            edits=sorted([*decision.edits, *self._dropped], key=lambda edit: (edit.path, edit.line)),
            rejections=[*decision.rejections, *carried(self._rejections, dict(compare(best, decision.best).standing))],
            probes=tally,
        )


def _asks_for_behaviour(defect: Defect) -> bool:
    """Whether the finding is a failing test, or what a person or a critic wants, and not lint, layout or a score."""
    if defect.is_judged:
        return True
    return defect.span is None and defect.finding.intent != "layout" and not isinstance(defect.finding, Gap)


def _aims(offer: Offer, gained: Sequence[Defect]) -> list[Defect]:
    """The findings that a difference may have been made for: those with no place first, since they concern any."""
    return [*[defect for defect in gained if defect.span is None][:MOST_AIMS], *(d for d in gained if d.span)]


def _is_a_fix(trials: Trials, edit: Edit, gained: Sequence[Defect]) -> Deciding[bool]:
    """Whether the edit was made for a failing test or feedback. Where lint was cleared too, it is taken out, to see."""
    touched = trials.offer.touched(edit)
    wishes = {defect for defect in gained if _asks_for_behaviour(defect) and (defect.span is None or defect in touched)}
    lint = {defect for defect in gained if not _asks_for_behaviour(defect)}
    if not wishes or not lint or any(defect.is_judged for defect in wishes):
        return bool(wishes)
    checks = {defect.finding.check or "" for defect in (*wishes, *lint)}
    left = set(gains(trials.base, (yield from trials.measure(without(trials.offer.edits, [edit]), checks))))
    return not wishes <= left or lint <= left


def _reason(differences: Collection[Difference]) -> str:
    if any(each.asked is False for each in differences):
        return "it changes a result that no finding asked to change"
    return "it changes a result, and no critic has said that a finding asked for that"


def _with_differences(edits: Sequence[JudgedEdit], offer: Offer, found: Differences) -> list[JudgedEdit]:
    """Give each difference to the kept edit at its place. Respelt words make the ratchet's cut differ from this one."""
    judged = list(edits)
    placed = {
        index: each.places
        for index, each in enumerate(placed_in(offer.base.draft, offer.base.draft, edits))
        if each.kept
    }

    def nearness(edit: Edit, index: int) -> tuple[int, bool]:
        places = [(path, Span(start, end)) for path, start, end in placed[index]]
        touches = any(hunk.path == path and hunk.span.touches(span) for hunk in edit.hunks for path, span in places)
        return sum((hunk.path, hunk.span) in places for hunk in edit.hunks), touches

    for edit, its in found.items():
        _, index = max((nearness(edit, index), index) for index in placed)
        old, new = texts_of(offer.pieces[edit])
        judged[index] = replace(judged[index], differences=[*judged[index].differences, *its], old=old, new=new)
    return judged
