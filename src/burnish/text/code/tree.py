"""A parse tree whose nodes are read from the parser only when they are asked for."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from burnish.text.code.grammar import language_of
from burnish.text.draft import Span
from burnish.text.patterns import regex

if TYPE_CHECKING:
    from ast_grep_py import SgNode

LARGEST = 2_000_000
MOST_CROWDED = 500_000_000
_UNREADABLE = regex(r"[\ud800-\udfff]")
_LONG_LINE = regex(r"^.{5000,}", re.M)


class Node:
    __slots__ = ("_children", "_raw", "end", "index", "kind", "named", "parent", "start")

    def __init__(self, raw: "SgNode", parent: "Node | None" = None, index: int = 0) -> None:
        place = raw.range()
        self._raw = raw
        self._children: list[Node] | None = None
        self.kind = raw.kind()
        self.named = raw.is_named()
        self.start = place.start.index
        self.end = place.end.index
        self.parent = parent
        self.index = index

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def text(self) -> str:
        return self._raw.text()

    @property
    def children(self) -> list["Node"]:
        if self._children is None:
            self._children = [Node(raw, self, index) for index, raw in enumerate(self._raw.children())]
        return self._children

    def field(self, *names: str) -> "Node | None":
        """The child in the first of these roles that the node has."""
        for name in names:
            if raw := self._raw.field(name):
                place = raw.range()
                return next(iter(self.overlapping(Span(place.start.index, place.end.index))), None)
        return None

    def sibling(self, step: int) -> "Node | None":
        if self.parent and 0 <= self.index + step < len(self.parent.children):
            return self.parent.children[self.index + step]
        return None

    def overlapping(self, span: Span) -> list["Node"]:
        """The children that share a character with the span, or that have an empty span inside them."""
        first = bisect_right(self.children, span.start, key=lambda child: child.end)
        last = bisect_left(self.children, span.end, key=lambda child: child.start)
        return self.children[first:last]

    def lineage(self) -> Iterator["Node"]:
        """Yield the node itself, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent


class Tree:
    def __init__(self, language: str, text: str) -> None:
        from ast_grep_py import SgRoot

        self.language = language
        self._raw = SgRoot(readable(text), language).root()
        self.root = Node(self._raw)

    def node_around(self, span: Span) -> Node:
        """The smallest node that holds the span."""
        node = self.root
        while len(inner := node.overlapping(span)) == 1 and inner[0].start <= span.start and span.end <= inner[0].end:
            node = inner[0]
        return node

    def spans_of(self, kinds: Iterable[str]) -> list[Span]:
        """Where the nodes of these kinds are, in order."""
        known = [kind for kind in kinds if _has_kind(self.language, kind)]
        return sorted(_span(raw) for kind in known for raw in self._raw.find_all(kind=kind))

    @cached_property
    def errors(self) -> list[Span]:
        """The spans that the parser could not read, and empty spans where a token is missing. Sorted and disjoint."""
        missing = [raw for raw in self._raw.find_all(regex=r"\A\z") if _is_missing(raw)]
        errors: list[Span] = []
        for span in sorted([*self.spans_of(["ERROR"]), *map(_span, missing)]):
            if errors and span.start <= errors[-1].end:
                errors[-1] = Span(errors[-1].start, max(errors[-1].end, span.end))
            else:
                errors.append(span)
        return errors

    def has_error(self, span: Span) -> bool:
        first = bisect_left(self.errors, span.start, key=lambda error: error.end)
        return any(error.touches(span) for error in self.errors[first : first + 2])


def tree_of(path: str, text: str) -> Tree | None:
    """Parse a file of code. None where the language has no parser, or the text is too large for it."""
    language = language_of(path, text)
    if language is None or len(text) > LARGEST:
        return None
    return _parse(language, text)


def readable(text: str) -> str:
    """The text at the same length, without the lone surrogates that parsers misread."""
    return _UNREADABLE.sub("x", text)


@lru_cache(maxsize=8)
def _parse(language: str, text: str) -> Tree | None:
    # To place a node, the parser counts from the start of its line, so minified code takes quadratic time.
    crowding = sum(len(line) * len(re.findall(r"[,;(\[{.+]", line)) for line in _LONG_LINE.findall(readable(text)))
    return Tree(language, text) if crowding <= MOST_CROWDED else None


@cache
def _has_kind(language: str, kind: str) -> bool:
    from ast_grep_py import SgRoot

    try:
        SgRoot("", language).root().find(kind=kind)
    except RuntimeError:
        return False
    return True


def _is_missing(raw: "SgNode") -> bool:
    return raw.parent() is not None and (not raw.is_named() or raw.kind().endswith("identifier"))


def _span(raw: "SgNode") -> Span:
    place = raw.range()
    return Span(place.start.index, place.end.index)
