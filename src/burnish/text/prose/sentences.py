"""Sentences, found by punctuation and layout. Offsets are exact; the grammar is a heuristic."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise

from burnish.text.draft import Span
from burnish.text.patterns import regex
from burnish.text.prose.sentence_ends import ends_sentence

_STOPS, _WIDE_STOPS = ".!?…؟۔।॥։።။។", "。！？｡"
# What may follow a stop within its sentence: quotes, brackets, emphasis, an end tag, a footnote. French spaces its ».
_CLOSERS = r"(?:[\"'”’“‘«»)\]}*_]|[ \u00a0\u202f]»(?!\w)|</\w{1,10}>|\[\^\w{1,20}\]){0,8}+"
_GAP = regex(
    rf"(?<=[{_STOPS}]){_CLOSERS}(?![\u00a0\u202f]\S)\s+"
    rf"|(?:(?<=[{_WIDE_STOPS}])|(?<=\D．))(?:[」』）】》”’]|\*+(?!\w)|</\w{{1,10}}>){{0,8}}+(?![{_WIDE_STOPS}]|(?<=[」』）])[とっのをがは、])\s*"
    r"|\n\s*"
)
# In any format, a line that opens with marks in place of a word is no part of the line above. Some also end with it.
_LINE_ALONE = regex(r"[#|]|=+ |([`~=^-])\1\1")
_BLOCK = regex(rf"{_LINE_ALONE.pattern}|(?:[-+•]|\*+|\d+[.)]|\.+|\[[^\]\n]{{1,80}}\]:) |<")
_BLANK_LINE = regex(r"\n[ \t]*\n")
_WORD = regex(r"\w(?:[\w'’-]*\w)?")
# Between an article and its word there may be markup, or the start of the next line of a comment.
_ARTICLE = regex(r"(?<![\w'’-])(an?)[*_]*\s[\s*_`\"'“‘\[(>#/]*\Z", re.I)
_SENTENCE_START = regex(
    r"(?:\0|[.!?|][\"'”’)*_]*\s|\n[ \t]*\n|[\n\0][ \t]*(?:[-*+>]|#+|//+|\d+[.)])\s)[\s*_`\"'“‘\[(]*\Z"
)
# A line shorter than this was ended on purpose, unless the next one plainly carries on.
WRAP_WIDTH = 50
REACH = 3000
NEAR = 250


def is_word(text: str) -> bool:
    return _WORD.fullmatch(text) is not None


def article_before(text: str, offset: int) -> Span | None:
    """The "a" or "an" that belongs to the word at `offset`."""
    found = _ARTICLE.search(text, max(0, offset - 80), offset)
    return Span(*found.span(1)) if found else None


def starts_sentence(text: str, offset: int) -> bool:
    """Whether the word at `offset` opens a sentence, a heading, a list item or a cell."""
    before = text[max(0, offset - 80) : offset]
    return _SENTENCE_START.search(before if offset > 80 else f"\0{before}") is not None


def opens_block(line: str) -> bool:
    return _BLOCK.match(line) is not None


def width_of(line: str) -> int:
    """The line's display width in columns. A Chinese or Japanese character takes two."""
    if line.isascii():
        return len(line)
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in line if not unicodedata.combining(char))


def _is_stopped(text: str, start: int, end: int) -> bool:
    """Whether punctuation ends a sentence before the gap from `start` to `end`."""
    stop, following = text[max(0, start - 1) : start], text[end : end + 1]
    if not stop or stop not in f"{_STOPS}{_WIDE_STOPS}．" or following in ("?", "!", ":", ";", ","):
        return False
    if stop in ".!?…" and following.islower():
        return False
    return stop != "." or ends_sentence(text, start - 1, end)


def sentence_starts(text: str, begin: int = 0) -> Iterator[int]:
    """Where each sentence after the first starts, by punctuation or by layout."""
    for gap in _GAP.finditer(text, begin):
        start, end = gap.span()
        following = text[end : end + 1]
        stopped = _is_stopped(text, start, end)
        if not stopped and "\n" in gap[0]:
            line = text[max(0, start - 200) : start].rpartition("\n")[2].lstrip()
            stopped = bool(
                _BLANK_LINE.search(gap[0])
                or _BLOCK.match(text, end)
                or _LINE_ALONE.match(line)
                or (width_of(line) < WRAP_WIDTH and not following.islower())
            )
        if stopped and end < len(text):
            yield end


def split_sentences(text: str) -> list[str]:
    """Each sentence with the space after it, so that joining them gives the text back."""
    return [text[start:end] for start, end in pairwise([0, *sentence_starts(text), len(text)]) if end > start]


@lru_cache(maxsize=4)  # findings that have only a line share their span
def sentences_around(text: str, span: Span) -> Span:
    """The whole sentences that `span` touches, without the space at either end."""
    low, high = max(0, span.start - REACH), min(len(text), span.end + REACH)
    start, end = (low + cut for cut in _cuts_around(text[low:high], Span(span.start - low, span.end - low)))
    found = text[start:end]
    start, end = end - len(found.lstrip()), start + len(found.rstrip())
    return Span(min(start, span.start), max(end, span.end))


def _cuts_around(text: str, span: Span) -> Span:
    """From the last break before the span to the first one after it. Only as much is read as that takes."""
    # The first break that is found from the middle of a text may come from part of a gap, so it is passed over.
    near: Iterator[int] = islice(sentence_starts(text, max(0, span.start - NEAR)), 1, None)
    start = next(near, len(text) + 1)
    if start > span.start:
        start, near = 0, sentence_starts(text)
    for cut in near:
        if cut <= span.start:
            start = cut
        elif cut >= span.end:
            return Span(start, cut)
    return Span(start, len(text))
