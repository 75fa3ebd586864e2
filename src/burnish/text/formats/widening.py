"""Widen a span of a document to whole units, blocks or paragraphs."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from burnish.text.draft import File, Span
from burnish.text.file_types import is_prose
from burnish.text.formats import document, outline_of
from burnish.text.formats.outline import Outline, Table, overlapping
from burnish.text.prose.sentences import REACH, opens_block, sentences_around


def units_around(path: str, text: str, span: Span, neighbours: int = 0) -> Span:
    """The whole sentences, rows, entries or cues that `span` touches, with some on either side if wanted."""
    if is_prose(path, text):
        sentences = sentences_around(text, span)
        wider = with_whole_markup(path, text, sentences)
        return sentences if wider == sentences else sentences_around(text, wider)
    starts = document(path, text).starts
    first = max(0, bisect_right(starts, span.start) - 1 - neighbours)
    after = bisect_left(starts, max(span.end, span.start + 1)) + neighbours
    end = starts[after] if after < len(starts) else len(text)
    line_ends = "\n" if document(path, text).has_records else None
    return Span(starts[first], max(span.end, starts[first] + len(text[starts[first] : end].rstrip(line_ends))))


def with_whole_markup(path: str, text: str, span: Span) -> Span:
    """The span, with all of each formula or tag that it reaches into."""
    spans = [span, *overlapping(document(path, text).unbroken, span)]
    return Span(min(each.start for each in spans), max(each.end for each in spans))


def with_whole_blocks(path: str, file: File, span: Span) -> Span:
    """The span, widened to hold all of each table row, code block and heading that it reaches into."""
    outline = outline_of(path, file.text)
    span = _widened(span, outline.headings)
    if tables := _tables_in(outline, span):
        span = _widened(file.lines_around(span), [table.head for table in tables])
    return _widened(span, outline.code)


def paragraph_around(path: str, file: File, span: Span) -> Span:
    """The paragraph, list item, table row or code block, as whole lines."""
    outline = outline_of(path, file.text)
    if _tables_in(outline, span):
        return with_whole_blocks(path, file, span)
    return file.lines_around(_widened(_widened(_lines_around(file, span, outline), outline.code), outline.items))


def _tables_in(outline: Outline, span: Span) -> list[Table]:
    first = bisect_right(outline.tables, span.start, key=lambda table: table.span.end)
    return outline.tables[first : bisect_left(outline.tables, span.end, key=lambda table: table.span.start)]


def _widened(span: Span, blocks: Sequence[Span]) -> Span:
    """The span with the blocks that it reaches into, apart from very long ones."""
    spans = [span, *(block for block in overlapping(blocks, span) if block.end - block.start <= REACH)]
    return Span(min(each.start for each in spans), max(each.end for each in spans))


def _lines_around(file: File, span: Span, outline: Outline) -> Span:
    """Whole lines, up to a blank line, a heading or the next list item."""

    def line(number: int) -> str:
        return file.lines(number).of(file.text).strip()

    def joined(upper: int) -> bool:
        above, below = line(upper), line(upper + 1)
        is_apart = any(overlapping(blocks, file.lines(upper)) for blocks in (outline.headings, outline.code))
        return bool(above and below) and not opens_block(below) and not is_apart

    first, last = file.line_at(span.start), file.line_at(max(span.start, span.end - 1))
    while first > 1 and joined(first - 1) and span.start - file.lines(first - 1).start < REACH // 3:
        first -= 1
    while last < len(file.line_starts) and joined(last) and file.lines(last + 1).end - span.end < REACH // 3:
        last += 1
    return file.lines(first, last)
