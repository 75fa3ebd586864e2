"""A guard on facts: reworded prose must keep the same numbers, links, citations and code.

Each format adds its own facts, such as formulas, attributes and timings.
"""

import re
from collections import Counter
from collections.abc import Sequence

from burnish.core.edits.edit import Edit
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Feedback, Verdict
from burnish.core.guards.deletions import protected_text
from burnish.core.offer import Offer, Piece
from burnish.text.formats import document, outline_of
from burnish.text.formats.outline import overlapping
from burnish.text.prose.facts import facts, without_facts

_WORD = re.compile(r"\w+")
_EMPHASIS = re.compile(r"(?<![\w*])(\*\*?|__?)([^\s*_][^*_]{0,200})\1(?![\w*])")


def facts_written(offer: Offer) -> Counter[str]:
    """The facts in all of the candidate's hunks."""
    return Counter(fact for pieces in offer.pieces.values() for piece in pieces for fact in _facts(piece, piece.new))


def unfaithfulness(offer: Offer, edit: Edit, written: Counter[str]) -> str | None:
    """Give the reason if an edit to a document loses, alters or adds a fact, or loses emphasis, unasked.

    `written` counts the facts in all of the candidate's hunks, to which one of this edit's may have moved.
    """
    pieces = [piece for piece in offer.pieces[edit] if piece.document and not piece.hunk.removes]
    touched = [defect for piece in pieces for defect in piece.touched]
    # A check with no place may be about a figure without saying so. An opinion says what it is about.
    opinions = bool(offer.unplaced) and all(isinstance(defect.finding, Verdict) for defect in offer.unplaced_condensed)
    if not pieces or not (touched or opinions or not offer.base.reports):
        return None
    asked = [*touched, *offer.unplaced_condensed]
    old = [protected_text(offer, piece, for_facts=True) for piece in pieces]
    flagged = {fact for piece in pieces for fact in _flagged_markup(piece)}
    if any(overlapping(outline_of(piece.hunk.path, piece.file.text).headings, piece.hunk.span) for piece in pieces):
        # A link follows its heading, and a certain guard sees that it still leads there.
        flagged |= {fact for piece in pieces for fact in _facts(piece, f"{piece.old} {piece.new}") if "#" in fact}

    def unasked(found: list[str]) -> list[str]:
        return [fact for fact in found if fact not in flagged and not any(_is_about(each, fact) for each in asked)]

    lost = _lost(pieces, old, Counter() if touched else written)
    if (missed := unasked(lost)) and len(missed) > _values_given(asked, pieces):
        return f"it loses or alters {missed[0][:200]}"
    # A critic or a person may ask for more detail in any words, so only a check's fix is held to adding nothing.
    if touched and not any(isinstance(defect.finding, Verdict) or defect.finding.intent == "add" for defect in asked):
        added = unasked(_added(pieces))
        if len(added) > len(lost):
            return f"it adds {added[-1][:200]}, which the draft does not hold"
    if any("markup" in defect.topics for defect in asked) or not all(piece.is_prose for piece in pieces):
        return None
    return _lost_emphasis("\n".join(old), "\n".join(piece.new for piece in pieces))


def _facts(piece: Piece, text: str) -> list[str]:
    return piece.document.facts(text) if piece.document else []


def _flagged_markup(piece: Piece) -> set[str]:
    """The facts in the piece's markup, old and new, that may change because a check's finding is about the markup.

    A finding is about the markup if it quotes something there, or if its fix leaves the prose as it was: a validator
    seldom names a value.
    """
    checked = [defect for defect in piece.touched if not isinstance(defect.finding, Verdict)]
    if piece.document is None or not checked:
        return set()
    old, new = (" ".join(piece.document.prose(text).split()) for text in (piece.old, piece.new))
    quotes = [" ".join(defect.finding.quote.split()) for defect in checked if defect.finding.quote]
    if old != new and all(any(word in old for word in _WORD.findall(quote)) for quote in quotes):
        return set()
    return {*_facts(piece, piece.old), *_facts(piece, piece.new)} - {*facts(old), *facts(new)}


def _lost(pieces: Sequence[Piece], old: Sequence[str], elsewhere: Counter[str]) -> list[str]:
    """List the facts that the pieces lose or alter. `old` is the protected text of each piece."""
    before = [fact for piece, text in zip(pieces, old, strict=True) for fact in _facts(piece, text)]
    after = [fact for piece in pieces for fact in _facts(piece, piece.new)]
    left = Counter(after)
    lost = {fact for fact, count in Counter(before).items() if count > max(left[fact], elsewhere[fact])}
    # With the words around them unchanged, figures that changed places have been altered too, unless their lines moved.
    was, now = "\n".join(old), "\n".join(piece.new for piece in pieces)
    if without_facts(was) == without_facts(now) and set(was.splitlines()) != set(now.splitlines()):
        lost.update(one for one, other in zip(before, after, strict=False) if one != other)
    return sorted(lost)


def _added(pieces: Sequence[Piece]) -> list[str]:
    old = {fact for piece in pieces for fact in _facts(piece, piece.old)}
    new = [(fact, piece) for piece in pieces for fact in _facts(piece, piece.new) if fact not in old]
    return [fact for fact, piece in new if not _holds(piece.file.text, fact.strip("`"))]


def _holds(text: str, fact: str) -> bool:
    return fact in text and re.search(rf"(?<!\d){re.escape(fact)}(?!\d)", text) is not None


def _values_given(asked: Sequence[Defect], pieces: Sequence[Piece]) -> int:
    """How many of the facts that the edit writes stand in a person's feedback. Each may take an old one's place."""
    given = {fact for defect in asked if isinstance(defect.finding, Feedback) for fact in defect.mentions}
    old = {fact for piece in pieces for fact in _facts(piece, piece.old)}
    return len({fact for piece in pieces for fact in _facts(piece, piece.new) if fact in given} - old)


def _is_about(defect: Defect, fact: str) -> bool:
    """Whether the finding lets this fact change. Feedback or a critic may name one in order to have it kept."""
    finding, bare = defect.finding, fact.strip("`")
    if not defect.is_judged and ("facts" in defect.topics or fact in defect.mentions or bare in defect.mentions):
        return True
    # An opinion on a whole sentence or section quotes all of it, and singles nothing out.
    if finding.quote is None or (defect.is_judged and not (defect.is_word or _is_one_fact(finding.quote))):
        return False
    named = (" ".join(finding.quote.split()), *finding.replacements)
    read = document(defect.path or "", "").facts
    return any(_holds(each, bare) or fact in read(each) or (defect.is_word and each in fact) for each in named)


def _is_one_fact(quote: str) -> bool:
    return len(facts(quote)) == 1 and len(_WORD.findall(without_facts(quote))) <= 1


def _lost_emphasis(old: str, new: str) -> str | None:
    for marked in _EMPHASIS.finditer(old):
        mark = marked[1][0]
        if marked[2] in new and new.count(mark) < old.count(mark):
            return f"it loses the markup of {marked[0]}"
    return None
