"""Where the comments and the string literals are."""

from array import array
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from burnish.text.code import grammar
from burnish.text.code.tree import tree_of
from burnish.text.draft import Span
from burnish.text.patterns import regex

_LITERAL = regex(
    r"""(?P<comment>(?<!\S)(?:\#|//)[^\n]*)"""
    r"""|"(?:[^"\\\n]|\\.)*+"|(?<!\w)'(?:[^'\\\n]|\\.)*+'"""
)


@lru_cache(maxsize=4)
def comments(path: str, text: str) -> Sequence[Span]:
    """Each comment with its marks, in order. Without a parser, those that start with `#` or `//`."""
    tree = tree_of(path, text)
    if tree is None:
        return [Span(*found.span()) for found in _LITERAL.finditer(text) if found["comment"]]
    spans = tree.spans_of(grammar.COMMENTS)
    return [Span(span.start, span.start + len(span.of(text).rstrip("\n"))) for span in spans]


def string_around(path: str, text: str, span: Span) -> Span | None:
    """The innermost string literal that holds the span, with its prefix and quotes."""
    tree = tree_of(path, text)
    if tree is None:
        return _quoted_around(text, span)
    for node in tree.node_around(span).lineage():
        if node.named and node.kind in grammar.STRINGS:
            return node.span
    return None


def _quoted_around(text: str, span: Span) -> Span | None:
    starts, ends = _strings_of_line(text, text.rfind("\n", 0, span.start) + 1)
    index = bisect_right(starts, span.start) - 1
    return Span(starts[index], ends[index]) if index >= 0 and span.end <= ends[index] else None


@lru_cache(maxsize=4)
def _strings_of_line(text: str, start: int) -> tuple[Sequence[int], Sequence[int]]:
    """The starts and the ends of the string literals in one line, as arrays: a minified line may hold millions."""
    line_end = text.find("\n", start)
    starts, ends = array("q"), array("q")
    for found in _LITERAL.finditer(text, start, line_end if line_end >= 0 else len(text)):
        if not found["comment"]:
            starts.append(found.start())
            ends.append(found.end())
    return starts, ends
