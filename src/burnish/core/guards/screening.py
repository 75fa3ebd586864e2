"""Apply the guards to a candidate's edits, before any check runs."""

from collections.abc import Mapping
from dataclasses import dataclass

from burnish.core.decision import Doubt
from burnish.core.edits.edit import Edit, without
from burnish.core.edits.respelling import named_choice, replaced
from burnish.core.guards import certain, deletions
from burnish.core.guards.faithfulness import facts_written, unfaithfulness
from burnish.core.offer import Offer
from burnish.core.review import Opinion
from burnish.text.prose.sentences import is_word


@dataclass(frozen=True)
class Screening:
    """Which edits the guards let through, and which they refused."""

    passed: frozenset[Edit]
    refused: Mapping[Edit, str]
    """Each refused edit with the reason. An edit that is in neither field depends on one that was refused."""


class Guards:
    """Screens one offer, more or less strictly. What the screenings have in common is worked out once."""

    def __init__(self, offer: Offer) -> None:
        self._offer = offer
        self._certain = certain.refusals(offer)
        self._faulty: dict[frozenset[Edit], dict[Edit, str]] = {}

    def screen(self, *, doubts: bool) -> Screening:
        """Apply the guards. Without `doubts`, skip those that are waived for a code fix to a finding with no place."""
        offer = self._offer
        refused = dict(self._certain)
        if doubts and (doubted := _doubted(offer)):
            # A doubt names a flag, which would be of no use for an edit that is refused for certain too.
            for_certain = self.screen_certain().refused
            refused = {edit: for_certain.get(edit, reason) for edit, reason in doubted.items()} | refused
        edits = without(offer.edits, refused)
        if doubts or len(offer.base.draft.files) == 1:
            refused |= deletions.emptied_files(offer, edits)
        if "deletions" not in offer.rules.allow and (doubts or _only_pass_or_fail(offer)):
            gutted = deletions.gutted_files(offer, [edit for edit in edits if not offer.passed_review(edit)])
            refused = {edit: _with_flag(reason, "deletions") for edit, reason in gutted.items()} | refused
        return self._without_faults(refused)

    def screen_certain(self) -> Screening:
        """Apply only the guards that nothing overrules."""
        return self._without_faults(self._certain)

    def _without_faults(self, refused: dict[Edit, str]) -> Screening:
        """Also refuse those of the remaining edits that leave a fault in the draft."""
        edits = without(self._offer.edits, refused)
        if edits not in self._faulty:
            self._faulty[edits] = certain.faulty(self._offer, edits)
        refused = refused | self._faulty[edits]
        return Screening(without(self._offer.edits, refused), refused)


def _doubted(offer: Offer) -> dict[Edit, str]:
    allowed, reasons = offer.rules.allow, {}
    written = facts_written(offer)
    for edit in offer.edits:
        if reason := _wrong_word(offer, edit):
            reasons[edit] = reason
        elif edit in offer.review:
            if not offer.passed_review(edit):
                reasons[edit] = _why_refused(offer.review[edit])
        elif reason := certain.lost_slot(offer, offer.pieces[edit], if_reviewed=False):
            reasons[edit] = reason
        elif "deletions" not in allowed and (reason := deletions.deletion(offer, edit)):
            reasons[edit] = _with_flag(reason, "deletions")
        elif "facts" not in allowed and (reason := unfaithfulness(offer, edit, written)):
            reasons[edit] = _with_flag(reason, "facts")
    return reasons


def _why_refused(opinion: Opinion) -> str:
    why = f": {opinion.why[:300].rstrip('.')}" if opinion.why else ""
    if opinion.cause is None:
        return f"the critic finds that nothing asked for it{why}"
    return f"the critic finds that it changes more than was asked{why}"


def _with_flag(reason: str, doubt: Doubt) -> str:
    return f"{reason} (--allow {doubt} permits that)"


def _only_pass_or_fail(offer: Offer) -> bool:
    """Whether the findings with no place all come from pass-or-fail checks, which half a file may satisfy too."""
    base = offer.base
    return not any(
        defect.finding.check in base.cases or defect.finding.check in base.scores or defect.is_judged
        for defect in offer.unplaced
    )


def _wrong_word(offer: Offer, edit: Edit) -> str | None:
    """Give the reason if a word with named replacements became something else, which passes but changes the sense."""
    rewriting = bool(offer.unplaced) or any(not defect.choices for defect in offer.touched(edit))
    for piece in offer.pieces[edit]:
        for defect in piece.touched:
            word = replaced(piece.hunk, piece.file.text, defect) if defect.choices else None
            if word is None or (rewriting and not is_word(word)):
                continue
            if not named_choice(piece.hunk, piece.file.text, defect, reworded=rewriting):
                choices = " or ".join(f"'{choice}'" for choice in defect.choices)
                return f"it did not replace '{defect.finding.quote}' with {choices}, word for word"
    return None
