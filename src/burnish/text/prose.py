"""Sentences and paragraphs, found by punctuation and layout. Offsets are exact; the grammar is a heuristic."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise

from burnish.text.draft import File, Span
from burnish.text.links import outline_of
from burnish.text.outline import Outline, Table
from burnish.text.patterns import regex

_GAP = regex(r"(?<=[.!?…])[\"'”’)\]*_]*\s+|(?<=[。！？])\s*|[\r\n]\s*")
_ABBREVIATION = regex(r"(?:\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|St|No|Fig|[A-Z])|(?:^|\n)[ \t]*\d+)\.$")
_BLOCK = regex(r"[-*+•] |\d+[.)] |#|\||```|~~~|\.\. |[=~^-]{3}|\[[^\]\n]{1,80}\]: |<")
_BLANK_LINE = regex(r"(?:\r\n|\n|\r(?!\n))[ \t]*[\r\n]")
_WORD = regex(r"\w(?:[\w'’-]*\w)?")
# Between an article and its word there may be markup, or the start of the next line of a comment.
_ARTICLE = regex(r"(?<![\w'’-])(an?)[*_]*\s[\s*_`\"'“‘\[(>#/]*\Z", re.I)
_SENTENCE_START = regex(
    r"(?:\0|[.!?|][\"'”’)*_]*\s|\n[ \t\r]*\n|[\n\0][ \t]*(?:[-*+>]|#+|//+|\d+[.)])\s)[\s*_`\"'“‘\[(]*\Z"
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


def _breaks(text: str, begin: int = 0) -> Iterator[int]:
    for gap in _GAP.finditer(text, begin):
        start, end = gap.span()
        following = text[end : end + 1]
        stopped = start > 0 and text[start - 1] in ".!?…。！？"
        stopped = stopped and not following.islower() and not _ABBREVIATION.search(text[max(0, start - 8) : start])
        if not stopped and ("\n" in gap[0] or "\r" in gap[0]):
            line = text[max(0, start - 200) : start].rpartition("\n")[2].lstrip()
            stopped = bool(
                _BLANK_LINE.search(gap[0])
                or _BLOCK.match(text, end)
                or line.startswith(("#", "|", "```", "===", "---"))
                or (len(line) < WRAP_WIDTH and not following.islower())
            )
        if stopped and end < len(text):
            yield end


def split_sentences(text: str) -> list[str]:
    """Each sentence with the space after it, so that joining them gives the text back."""
    return [text[start:end] for start, end in pairwise([0, *_breaks(text), len(text)]) if end > start]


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
    near: Iterator[int] = islice(_breaks(text, max(0, span.start - NEAR)), 1, None)
    start = next(near, len(text) + 1)
    if start > span.start:
        start, near = 0, _breaks(text)
    for cut in near:
        if cut <= span.start:
            start = cut
        elif cut >= span.end:
            return Span(start, cut)
    return Span(start, len(text))


def with_whole_blocks(path: str, file: File, span: Span) -> Span:
    """The span, widened to hold all of each table row and code block that it reaches into."""
    outline = outline_of(path, file.text)
    if tables := _tables_in(outline, span):
        span = _widened(file.lines_around(span), [table.head for table in tables])
    return _widened(span, outline.code)


def paragraph_around(path: str, file: File, span: Span) -> Span:
    """The paragraph, list item, table row or code block, as whole lines."""
    outline = outline_of(path, file.text)
    if _tables_in(outline, span):
        return with_whole_blocks(path, file, span)
    return file.lines_around(_widened(_widened(_lines_around(file, span), outline.code), outline.items))


def _tables_in(outline: Outline, span: Span) -> list[Table]:
    first = bisect_right(outline.tables, span.start, key=lambda table: table.span.end)
    return outline.tables[first : bisect_left(outline.tables, span.end, key=lambda table: table.span.start)]


def _widened(span: Span, blocks: Sequence[Span]) -> Span:
    """The span with the blocks that it reaches into, apart from very long ones. The blocks are in order."""
    first = bisect_right(blocks, span.start, key=lambda block: block.end)
    last = bisect_left(blocks, span.end, key=lambda block: block.start)
    spans = [span, *(block for block in blocks[first:last] if block.end - block.start <= REACH)]
    return Span(min(each.start for each in spans), max(each.end for each in spans))


def _lines_around(file: File, span: Span) -> Span:
    """Whole lines, up to a blank line, a heading or the next list item."""

    def line(number: int) -> str:
        return file.lines(number).of(file.text).strip()

    def joined(upper: int) -> bool:
        above, below = line(upper), line(upper + 1)
        return bool(above and below) and not _BLOCK.match(below) and not above.startswith(("#", "```", "==="))

    first, last = file.line_at(span.start), file.line_at(max(span.start, span.end - 1))
    while first > 1 and joined(first - 1) and span.start - file.lines(first - 1).start < REACH // 3:
        first -= 1
    while last < len(file.line_starts) and joined(last) and file.lines(last + 1).end - span.end < REACH // 3:
        last += 1
    return file.lines(first, last)
