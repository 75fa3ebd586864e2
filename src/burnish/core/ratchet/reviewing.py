"""Have the critic review the edits that an opinion or a person's feedback led to in a document."""

from collections.abc import Collection, Sequence
from itertools import chain

from burnish.core.defect import Defect
from burnish.core.edits import Edit
from burnish.core.hunks import apply
from burnish.core.ratchet.offer import Offer, Piece
from burnish.core.review import Deciding, Opinion, ProposedChange, Review, ReviewRequest
from burnish.text.draft import Span

ONE_PIECE = 3000
"""An edit whose hunks lie within this many characters is shown with all that stands between them."""
ANCHOR = 80
MOST_OF_CHECKS = 30


def to_review(offer: Offer) -> list[Edit]:
    """List the edits to documents that a critic or a person may have asked for.

    Where all that they said has a place, an edit that touches only a check's finding is that check's to judge.
    """
    opinions = [defect for defect in offer.base.gradient if defect.is_judged and defect.revisable]
    if not opinions:
        return []
    anywhere = any(defect.span is None for defect in opinions)

    def is_for_a_check(edit: Edit) -> bool:
        touched = offer.touched(edit)
        return bool(touched) and not anywhere and not any(defect.is_judged for defect in touched)

    return [edit for edit in offer.edits if offer.is_in_documents(edit) and not is_for_a_check(edit)]


def review(offer: Offer, edits: Sequence[Edit]) -> Deciding[dict[Edit, Opinion]]:
    """Give the critic's opinion of each edit that it could review."""
    if not edits:
        return {}
    changes = {edit: _change(offer, edit) for edit in edits}
    opinions: Review = yield ReviewRequest(offer.base.draft, _findings(offer, edits), list(changes.values()))
    return {edit: opinions[change] for edit, change in changes.items() if change in opinions}


def _findings(offer: Offer, edits: Collection[Edit]) -> list[Defect]:
    """All the opinions, and after them those of the checks' findings that the edits may be for."""
    opinions = [defect for defect in offer.base.gradient if defect.is_judged and defect.revisable]
    others = dict.fromkeys(chain(offer.unplaced, *map(offer.touched, edits)))
    return [*opinions, *[defect for defect in others if not defect.is_judged][:MOST_OF_CHECKS]]


def _change(offer: Offer, edit: Edit) -> ProposedChange:
    pieces = offer.pieces[edit]
    first, last = edit.hunks[0], edit.hunks[-1]
    if len(pieces) == 1:
        return ProposedChange(first.path, first.span, pieces[0].old, pieces[0].new)
    if first.path != last.path or last.span.end - first.span.start > ONE_PIECE:
        old = "\n[…]\n".join(_anchor(piece) + piece.old for piece in pieces)
        new = "\n[…]\n".join(_anchor(piece) + piece.new for piece in pieces)
        return ProposedChange(first.path, first.span, old, new)
    span = Span(first.span.start, last.span.end)
    text, edited = pieces[0].file.text, apply(offer.base.draft, edit.hunks).text(first.path)
    return ProposedChange(first.path, span, span.of(text), edited[span.start : span.end + len(edited) - len(text)])


def _anchor(piece: Piece) -> str:
    """The words before a hunk. Without them, text that moved would read the same on both sides."""
    start = piece.hunk.span.start
    return piece.file.text[max(0, start - ANCHOR) : start]
