"""Where the comments and the string literals are."""

import re

from burnish.core.draft import Span
from burnish.core.syntax import grammar
from burnish.core.syntax.tree import tree_of

_LITERAL = re.compile(
    r"""(?P<comment>(?<!\S)(?:\#|//)[^\r\n]*)"""
    r"""|"(?:[^"\\\r\n]|\\.)*+"|(?<!\w)'(?:[^'\\\r\n]|\\.)*+'"""
)


def comments(path: str, text: str) -> list[Span]:
    """Each comment with its marks, in order. Without a parser, those that start with `#` or `//`."""
    tree = tree_of(path, text)
    if tree is None:
        return [Span(*found.span()) for found in _LITERAL.finditer(text) if found["comment"]]
    spans = tree.spans_of(grammar.COMMENTS)
    return [Span(span.start, span.start + len(span.of(text).rstrip("\r\n"))) for span in spans]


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
    line_start = max(text.rfind(end, 0, span.start) for end in "\r\n") + 1
    for found in _LITERAL.finditer(text, line_start):
        if found.start() > span.start:
            break
        if span.end <= found.end() and not found["comment"]:
            return Span(*found.span())
    return None
