"""Take from a candidate only the flagged words that it swapped, each with what it needs beside it."""

from collections.abc import Sequence
from functools import lru_cache

from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.respelling import code, markup
from burnish.core.edits.respelling.pieces import Pieces
from burnish.core.edits.respelling.rewrite import Rewrite, Swap
from burnish.core.findings.defect import Defect
from burnish.text.diff import Change
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_prose

__all__ = ["named_choice", "replaced", "respellings"]


def respellings(draft: Draft, hunks: Sequence[Hunk], defects: Sequence[Defect]) -> list[Edit]:
    """Extract an edit for each flagged word that the candidate respelt, with the changes that must go with it.

    `hunks` are all of the candidate's. The edits are made of word-sized hunks against `draft` that never overlap.
    """
    words = [defect for defect in defects if defect.is_word]
    if not words:
        return []
    pieces = Pieces(draft, hunks)
    for defect in sorted(words, key=lambda defect: not defect.choices):
        if defect.path and defect.span and (swap := _swap(pieces, defect.path, defect.span, defect.choices)):
            pieces.take_word(defect.path, swap)
    if pieces.words:
        code.take_other_uses(pieces)
        markup.take_links(pieces)
        code.take_quotes(pieces)
        markup.take_layout(pieces)
    return pieces.edits()


def replaced(hunk: Hunk, text: str, defect: Defect) -> str | None:
    """What the hunk puts where the flagged word stood, reworded neighbours included. None: it left the word."""
    span = _word_within(hunk, defect)
    return _rewrite(hunk, text).replaced(span) if span else None


def named_choice(hunk: Hunk, text: str, defect: Defect, *, reworded: bool = True) -> bool:
    """Whether the hunk puts one of the finding's choices where the word stood.

    Unless the sentence may be `reworded`, one of several choices counts only among the words that stood beside it.
    """
    span, rewrite = _word_within(hunk, defect), _rewrite(hunk, text)
    swap = rewrite.swap(span, defect.choices, anywhere=False) if span else None
    return swap is not None and (reworded or len(defect.choices) == 1 or not rewrite.among_new_words(swap))


def _swap(pieces: Pieces, path: str, span: Span, choices: Sequence[str]) -> Swap | None:
    rewrite = pieces.rewrite_at(path, span)
    if rewrite is None:
        return None
    if not choices:
        # In code, with no replacement named, another word is a rename or a change of logic.
        return rewrite.swap_for_any_word(span) if is_prose(path, rewrite.old) else None
    swap = rewrite.swap(span, choices)
    # A choice that was made for a reworded sentence need not fit the original one.
    if swap and len(choices) > 1 and rewrite.among_new_words(swap):
        return None
    return swap


def _word_within(hunk: Hunk, defect: Defect) -> Span | None:
    span = defect.span
    if span and defect.is_word and hunk.span.start <= span.start and span.end <= hunk.span.end:
        return span
    return None


@lru_cache(maxsize=16)
def _rewrite(hunk: Hunk, text: str) -> Rewrite:
    return Rewrite(text, hunk.text, Change(hunk.span, Span(0, len(hunk.text))))
