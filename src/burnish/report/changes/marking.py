"""Mark the words that differ between two texts, and choose the form in which the difference is easiest to read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal, NamedTuple

from burnish.text.diff import Change, runs
from burnish.text.draft import Span
from burnish.text.patterns import regex
from burnish.text.prose.sentences import split_sentences

Mark = Literal["same", "old", "new", "moved", "flagged", "context"]

# Chinese and Japanese have no spaces, so each of their characters is a word. A letter is whatever is no space and no
# punctuation, since `\w` would cut Arabic and Hindi words at their vowel signs.
_IDEOGRAPH = r"\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_LETTER = rf"[^\s!-/:-@\[-^`{{-~¡«»¿،؛؟।\u2010-\u2027{_IDEOGRAPH}]"
_PROSE_WORD = regex(rf"{_LETTER}+(?:['’.,:-]{_LETTER}+)*|\S")
_CODE_WORD = regex(rf"{_LETTER}+|\S")
_SPACE = regex(r"\s+")
_SIGNS = str.maketrans(" \t\n", "·→¶")

MOST_IN_PLACE = 3
"""A sentence with more changes than this is shown twice, as it was and as it is."""
LIGHT, HEAVY = 0.4, 0.6
"""Shares of changed characters. Up to the first, changes are shown in place. Past the second, no word is marked."""
LONGEST_COMPARED = 200_000
LONGEST_UNMARKED, LONGEST_MARKED = 3000, 20_000


class Piece(NamedTuple):
    mark: Mark
    text: str


@dataclass(frozen=True)
class Comparison:
    """Two texts, with the words that differ marked."""

    old: Sequence[Piece]
    new: Sequence[Piece]
    merged: Sequence[Piece] = ()
    """Both texts as one, with the changes marked in place. Empty unless they are so few that it still reads well."""


def compared(old: str, new: str, *, is_code: bool) -> Comparison:
    """Compare two texts word by word."""
    changes = marked_changes(old, new, is_code=is_code)
    if not changes:
        return Comparison(pieces(old, ()), pieces(new, ()))
    merged = []
    if not is_code and _reads_in_place(old, new, changes):
        merged = list(_merged(old, new, changes))
    was = pieces(old, [(change.old, "old") for change in changes])
    return Comparison(was, pieces(new, [(change.new, "new") for change in changes]), merged)


def compared_spacing(old: str, new: str) -> Comparison:
    """Compare two texts with the same words, with signs for the spaces and line ends that differ."""
    return Comparison(_with_visible_gaps(old, new, "old"), _with_visible_gaps(new, old, "new"))


def marked_changes(old: str, new: str, *, is_code: bool) -> list[Change]:
    """List the runs of changed words. There are none where so much changed that marks would not help."""
    if not old or not new or len(old) + len(new) > LONGEST_COMPARED:
        return []
    word = _CODE_WORD if is_code else _PROSE_WORD
    left, right = ([Span(*found.span()) for found in word.finditer(text)] for text in (old, new))
    joined: list[Change] = []
    for run in runs([span.of(old) for span in left], [span.of(new) for span in right]):
        if joined and not is_code and _is_stray(left[joined[-1].old.end : run.old.start]):
            last = joined.pop()
            run = Change(Span(last.old.start, run.old.end), Span(last.new.start, run.new.end))
        joined.append(run)
    changes = [Change(_offsets(left, run.old, len(old)), _offsets(right, run.new, len(new))) for run in joined]
    if _share(old, new, changes) > HEAVY and min(len(left), len(right)) > MOST_IN_PLACE:
        return []
    return changes


def pieces(text: str, marks: Iterable[tuple[Span, Mark]], rest: Mark = "same") -> list[Piece]:
    """Cut a text at the edges of its marks, which are in order. The middle of a very long piece is left out."""
    found, at = [], 0
    for span, mark in marks:
        found += [Piece(rest, text[at : span.start]), Piece(mark, span.of(text))]
        at = span.end
    found.append(Piece(rest, text[at:]))
    longest = LONGEST_UNMARKED if at else LONGEST_MARKED
    return [
        Piece(mark, abridged(part, longest if mark == rest else LONGEST_MARKED)) for mark, part in found if part != ""
    ]


def abridged(text: str, longest: int) -> str:
    """Leave out the middle of a text that is too long, and say how much is left out."""
    if len(text) <= longest * 1.2:
        return text
    half = longest // 2
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters …] {text[-half:]}"


def _is_stray(words: Sequence[Span]) -> bool:
    """Whether what two changes have between them is one short word, which reads better as a part of one change."""
    return len(words) == 1 and words[0].end - words[0].start <= 3


def _offsets(words: Sequence[Span], run: Span, limit: int) -> Span:
    start = words[run.start].start if run.start < len(words) else limit
    return Span(start, words[run.end - 1].end if run.end > run.start else start)


def _share(old: str, new: str, changes: Sequence[Change]) -> float:
    return sum(b - a + d - c for (a, b), (c, d) in changes) / (len(old) + len(new))


def _reads_in_place(old: str, new: str, changes: Sequence[Change]) -> bool:
    if len(changes) > MOST_IN_PLACE or len(split_sentences(old)) != len(split_sentences(new)):
        return False
    one_word = len(changes) == 1 and " " not in changes[0].old.of(old) + changes[0].new.of(new)
    return one_word or _share(old, new, changes) <= LIGHT


def _merged(old: str, new: str, changes: Sequence[Change]) -> Iterator[Piece]:
    at = 0
    for was, now in changes:
        same, cut = new[at : now.start], was.of(old)
        if cut and old[was.start - 1 : was.start] == " " and not same.endswith(" "):
            same += " "
        elif cut and now.start == now.end and old[was.end : was.end + 1] == " " and old[was.start - 1] != " ":
            same = same.removesuffix(" ")  # a comma that was cut stays beside its word
        if same:
            yield Piece("same", abridged(same, LONGEST_UNMARKED))
        if cut:
            yield Piece("old", cut)
        if now.end > now.start:
            yield Piece("new", now.of(new))
        elif old[was.end : was.end + 1] == " ":
            yield Piece("same", " ")
        at = now.end
    yield Piece("same", abridged(new[at:], LONGEST_UNMARKED))


def _with_visible_gaps(text: str, other: str, mark: Mark) -> list[Piece]:
    """Mark each gap between words that is not the same in the other text."""
    gaps = zip_longest(_SPACE.finditer(text), _SPACE.findall(other))
    marks = [(Span(*gap.span()), mark) for gap, others in gaps if gap and gap[0] != others]
    return [
        Piece(mark, part.translate(_SIGNS)) if kind == mark else Piece(kind, part) for kind, part in pieces(text, marks)
    ]
