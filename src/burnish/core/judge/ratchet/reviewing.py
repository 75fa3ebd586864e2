"""Have the critic review the edits that an opinion or a person's feedback led to."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from burnish.core.deciding import Deciding
from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import apply
from burnish.core.findings.defect import Defect
from burnish.core.offer import Offer, Piece
from burnish.core.review import Opinion, ProposedChange, Review, ReviewRequest
from burnish.text.draft import Span

NEAR = 400
"""An edit whose hunks lie this close together is shown with all that stands between them."""
ANCHOR = 80
MOST_OF_CHECKS = 30


def to_review(offer: Offer) -> list[Edit]:
    """List the edits to documents, or for comments, that a critic or a person may have asked for.

    Where all that they said has a place, an edit that touches only a check's finding is that check's to judge.
    """
    opinions = [defect for defect in offer.base.gradient if defect.is_judged and defect.revisable]
    if not opinions:
        return []
    anywhere = any(defect.span is None for defect in opinions)

    def is_for_a_check(edit: Edit) -> bool:
        touched = offer.touched(edit)
        return bool(touched) and not anywhere and not any(defect.is_judged for defect in touched)

    return [
        edit for edit in offer.edits if (offer.has_comments or offer.is_in_documents(edit)) and not is_for_a_check(edit)
    ]


def review(offer: Offer, edits: Sequence[Edit]) -> Deciding[dict[Edit, Opinion]]:
    """Give the critic's opinion of each edit that it could review."""
    spacing = {edit: beside for edit in edits if (beside := _spaces_out(offer, edit, edits))}
    changes = {edit: replace(_change(offer, edit), hunks=edit.hunks) for edit in edits if edit not in spacing}
    if not changes:
        return {}
    said: Review = yield ReviewRequest(offer.base.draft, _findings(offer, edits), list(changes.values()))
    opinions = {edit: said[change] for edit, change in changes.items() if change in said}
    return opinions | {edit: opinions[beside] for edit, beside in spacing.items() if beside in opinions}


def _spaces_out(offer: Offer, edit: Edit, edits: Sequence[Edit]) -> Edit | None:
    """If the edit changes only white space next to another edit, return that other. The two share one opinion."""

    def is_blank(each: Edit) -> bool:
        return all(piece.old.strip() == piece.new.strip() for piece in offer.pieces[each])

    if not is_blank(edit):
        return None
    path, (start, end) = edit.hunks[0].path, edit.hunks[0].span
    for other in edits:
        borders = any(hunk.path == path and (hunk.span.start == end or hunk.span.end == start) for hunk in other.hunks)
        if borders and not is_blank(other):
            return other
    return None


def _findings(offer: Offer, edits: Collection[Edit]) -> list[Defect]:
    """List the findings to show the critic: all opinions, then the checks' findings that the edits may be for."""
    opinions = [defect for defect in offer.base.gradient if defect.is_judged and defect.revisable]
    others = dict.fromkeys(chain(offer.unplaced, *map(offer.touched, edits)))
    return [*opinions, *[defect for defect in others if not defect.is_judged][:MOST_OF_CHECKS]]


def _change(offer: Offer, edit: Edit) -> ProposedChange:
    pieces = offer.pieces[edit]
    first, last = edit.hunks[0], edit.hunks[-1]
    if len(pieces) == 1:
        return ProposedChange(first.path, first.span, pieces[0].old, pieces[0].new)
    gaps = (later.span.start - earlier.span.end for earlier, later in pairwise(edit.hunks))
    if first.path != last.path or max(gaps) > NEAR:
        old = "\n[…]\n".join(_anchor(piece) + piece.old for piece in pieces)
        new = "\n[…]\n".join(_anchor(piece) + piece.new for piece in pieces)
        return ProposedChange(first.path, first.span, old, new, in_parts=True)
    span = Span(first.span.start, last.span.end)
    text, edited = pieces[0].file.text, apply(offer.base.draft, edit.hunks).text(first.path)
    return ProposedChange(first.path, span, span.of(text), edited[span.start : span.end + len(edited) - len(text)])


def _anchor(piece: Piece) -> str:
    """The words before a hunk. Without them, text that moved would read the same on both sides."""
    start = piece.hunk.span.start
    before = piece.file.text[max(0, start - ANCHOR) : start]
    return before if start <= ANCHOR else re.sub(r"\A\S*\s+(?=\S)", "", before)
