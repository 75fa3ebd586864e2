"""Widen a span of a document to whole units."""

from bisect import bisect_left, bisect_right

from burnish.text.draft import Span
from burnish.text.file_types import is_prose
from burnish.text.formats import document
from burnish.text.prose.sentences import overlapping, sentences_around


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
