"""A Word document as the lines of its text: paragraphs and table rows, each tied to its XML."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from burnish.text.draft import Span
from burnish.text.patterns import regex

Element = Any
LINE_BREAK = "<br>"
NEXT_IN_CELL = "¶"
OBJECT = r"\[\^[0-9]{1,6}\]|\[(?:figure|equation|symbol)\]"
ROW = regex(r"\s*\|.*\|\s*")
RULE = regex(r"[\s|:]*-[\s|:-]*")


@dataclass(eq=False)
class Wrapper:
    """A link, a field or a content control. It reaches from its first element to its last, in one paragraph."""

    first: Element
    last: Element | None
    is_link: bool = False
    instruction: str = ""
    """The field's instruction, if it is a field."""
    is_locked: bool = False
    """Word fills it in, so an edit would not last."""
    is_number: bool = False
    """It is a cross-reference that shows a clause's number. It changes only whole, as a new field."""
    nodes: list[Element] = field(default_factory=list)
    """A field's marks and instruction."""


@dataclass(eq=False)
class Piece:
    """What one child of a run shows, such as its text, a tab or a picture."""

    text: str
    node: Element
    look: tuple[Hashable, ...]
    """The piece's formatting, as a key that is equal for pieces formatted alike."""
    wrapper: Wrapper | None = None
    is_object: bool = False

    @property
    def is_fixed(self) -> bool:
        return self.is_object or bool(self.wrapper and (self.wrapper.is_locked or self.wrapper.last is None))


@dataclass(eq=False)
class Paragraph:
    element: Element
    """The one with its mark. Where a tracked change joins several paragraphs, that is the last."""
    opening: Element
    pieces: list[Piece]
    style: str = ""
    is_title: bool = False
    marker: str = ""
    """What shows that it is a heading, an item of a list, or part of a note, a text box, a header or a footer."""
    role: str = ""
    """The kind of that marker, such as "#" or "-". A typed marker is part of the text."""
    is_cited: bool = False
    """A cross-reference or a link leads to a bookmark in it."""
    ends_in_field: bool = False
    """A field goes on after it, as a table of contents does."""
    joins_next: bool = False
    """Its mark can be deleted, which joins it to the paragraph that follows."""
    start: int = 0
    """The offset of its line, or of its part of a row, in the document's text."""

    @cached_property
    def whole(self) -> str:
        """All that its pieces show, with the white space at either end."""
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def body(self) -> Span:
        start = len(self.whole) - len(self.whole.lstrip())
        return Span(start, start + len(self.whole.strip()))

    @cached_property
    def owners(self) -> list[Piece]:
        """The piece of each character of `whole`."""
        return [piece for piece in self.pieces for _ in piece.text]

    @cached_property
    def line(self) -> str:
        return self.marker + self.whole.strip()

    @property
    def is_note(self) -> bool:
        """Whether it lies outside the body."""
        return self.marker.startswith("[") and self.marker.endswith("]: ")

    @cached_property
    def is_fixed(self) -> bool:
        return self.is_note or self.is_cited or self.ends_in_field or any(piece.is_fixed for piece in self.pieces)


@dataclass(eq=False)
class Row:
    table: Element
    cells: list[list[Paragraph]] = field(default_factory=list)
    """The paragraphs of each cell. A row with no cells stands for the rule under a table's first row."""
    columns: int = 0
    start: int = 0
    is_note = False
    is_fixed = True

    @cached_property
    def line(self) -> str:
        if not self.cells:
            return "|" + " --- |" * self.columns
        shown = (f" {NEXT_IN_CELL} ".join(paragraph.line for paragraph in cell) for cell in self.cells)
        return f"| {' | '.join(shown)} |"


Block = Paragraph | Row
