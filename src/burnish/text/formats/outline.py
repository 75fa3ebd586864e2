"""The structure of a marked-up text, in exact offsets: its links, what they can lead to, and its blocks."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from burnish.text.draft import Span

Scope = Literal["url", "file", "project"]
"""How a target is reached: by a URL's fragment, by a name in its own file, or by a label from any file."""


class LinkTarget(NamedTuple):
    scope: Scope
    name: str
    """In lower case."""
    span: Span
    """The text that gives it this name."""


class Link(NamedTuple):
    scope: Scope
    target: str
    """A URL, or a name as it is written."""
    text: str
    span: Span


class Pair(NamedTuple):
    """The two ends of emphasis, a code span, a link or an HTML element."""

    mark: str
    opening: Span
    closing: Span


class Table(NamedTuple):
    span: Span
    head: Span
    """The header row and the delimiter row."""
    columns: tuple[str, ...]


@dataclass
class Outline:
    targets: list[LinkTarget] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    headings: list[Span] = field(default_factory=list)
    """The headings, each with its underline and overline."""
    code: list[Span] = field(default_factory=list)
    """Code blocks, with their fences."""
    tables: list[Table] = field(default_factory=list)
    items: list[Span] = field(default_factory=list)
    """List items, each up to the first list inside it."""
    includes: bool = False
    """Whether the text includes other files, which may define more names."""


def slug(title: str) -> str:
    """The anchor that GitHub gives a heading."""
    kept = (char for char in title.strip().lower() if char in " -_" or unicodedata.category(char)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def normal_name(name: str) -> str:
    """The form in which names are compared."""
    return " ".join(name.split()).lower()


def blanked(text: str) -> str:
    """Spaces in place of everything but line feeds."""
    return re.sub(r"[^\n]", " ", text)


def without_blocks(text: str, blocks: Sequence[Span]) -> str:
    """The text with spaces in place of these blocks, which are in order."""
    pieces: list[str] = []
    at = 0
    for block in blocks:
        pieces += text[at : block.start], blanked(block.of(text))
        at = block.end
    return "".join(pieces) + text[at:]


def overlapping(blocks: Sequence[Span], span: Span) -> Sequence[Span]:
    """Those of the blocks that the span reaches into. The blocks are in order."""
    first = bisect_right(blocks, span.start, key=lambda block: block.end)
    return blocks[first : bisect_left(blocks, span.end, key=lambda block: block.start)]


def trimmed(text: str, span: Span) -> Span:
    """The span without the space at its end."""
    return Span(span.start, span.start + len(span.of(text).rstrip()))
