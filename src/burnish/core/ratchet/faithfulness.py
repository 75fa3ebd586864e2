"""Doubts about facts: prose that is reworded must still say the same numbers, links, citations and code."""

import re
from collections import Counter
from collections.abc import Sequence

from burnish.core.defect import Defect
from burnish.core.edits import Edit
from burnish.core.finding import Verdict
from burnish.core.ratchet.deletions import protected_text
from burnish.core.ratchet.offer import Offer, Piece
from burnish.text.facts import facts, without_facts

_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?|__?)([^\s*_][^*_]{0,200})\1(?![\w*])")


def unfaithfulness(offer: Offer, edit: Edit, written: Counter[str]) -> str | None:
    """`written` counts the facts in all of the candidate's hunks, to which one of this edit's may have moved."""
    pieces = [piece for piece in offer.pieces[edit] if piece.is_prose and not piece.hunk.removes]
    touched = [defect for piece in pieces for defect in piece.touched]
    # A check with no place may be about a figure without saying so. An opinion says what it is about.
    opinions = bool(offer.unplaced) and all(isinstance(defect.finding, Verdict) for defect in offer.unplaced_condensed)
    if not pieces or not (touched or opinions or not offer.base.reports):
        return None
    asked = [*touched, *offer.unplaced_condensed]
    old = "\n".join(protected_text(offer, piece) for piece in pieces)
    new = "\n".join(piece.new for piece in pieces)
    lost = _lost(old, new, Counter() if touched else written)
    for fact in lost:
        if not any(_is_about(defect, fact) for defect in asked):
            return f"it loses or alters {fact}"
    # A critic or a person may ask for more detail in any words, so only a check's fix is held to adding nothing.
    if touched and not any(isinstance(defect.finding, Verdict) or defect.finding.intent == "add" for defect in asked):
        added = [fact for fact in _added(pieces) if not any(_is_about(defect, fact) for defect in asked)]
        if len(added) > len(lost):
            return f"it adds {added[-1]}, which the draft does not hold"
    return None if any("markup" in defect.topics for defect in asked) else _lost_emphasis(old, new)


def _lost(old: str, new: str, elsewhere: Counter[str]) -> list[str]:
    before, after = facts(old), facts(new)
    left = Counter(after)
    lost = {fact for fact, count in Counter(before).items() if count > max(left[fact], elsewhere[fact])}
    # With the words around them unchanged, figures that changed places have been altered too.
    if without_facts(old) == without_facts(new):
        lost.update(was for was, now in zip(before, after, strict=False) if was != now)
    return sorted(lost)


def _added(pieces: Sequence[Piece]) -> list[str]:
    old = {fact for piece in pieces for fact in facts(piece.old)}
    new = [(fact, piece) for piece in pieces for fact in facts(piece.new) if fact not in old]
    return [fact for fact, piece in new if not _holds(piece.file.text, fact.strip("`"))]


def _holds(text: str, fact: str) -> bool:
    return fact in text and re.search(rf"(?<!\d){re.escape(fact)}(?!\d)", text) is not None


def _is_about(defect: Defect, fact: str) -> bool:
    finding, bare = defect.finding, fact.strip("`")
    if "facts" in defect.topics or fact in defect.mentions or bare in defect.mentions:
        return True
    # A verdict on a whole section quotes all of it, and singles nothing out.
    if finding.quote is None or (isinstance(finding, Verdict) and finding.section == defect.span):
        return False
    named = (" ".join(finding.quote.split()), *finding.replacements)
    return any(_holds(each, bare) or (defect.is_word and each in fact) for each in named)


def _lost_emphasis(old: str, new: str) -> str | None:
    for marked in _EMPHASIS.finditer(old):
        mark = marked[1][0]
        if marked[2] in new and new.count(mark) < old.count(mark):
            return f"it loses the markup of {marked[0]}"
    return None
