"""The units of a file: the runs of whole lines that can change apart from each other."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from burnish.text.code.tree import Node
from burnish.text.draft import Span

Kind = Literal["file", "namespace", "class", "function", "statement", "import", "comment"]


@dataclass(eq=False, repr=False)
class Unit:
    """A file, or a statement or member with the comments and decorators above it, or a named function anywhere."""

    kind: Kind
    span: Span
    """Whole lines, with the last line's end."""
    parent: "Unit | None"
    find_children: Callable[["Unit"], list["Unit"]]
    name: str | None = None
    """What it defines. For an import, the names that it binds, with spaces between."""
    setting: tuple[str, ...] = ()
    """What must stay the same for another version to fit in its place, such as its indentation or a comma."""
    node: Node | None = None

    @cached_property
    def children(self) -> list["Unit"]:
        """Its members if it has any, else the functions and classes that are nested in it."""
        return self.find_children(self)

    @property
    def has_members(self) -> bool:
        return self.kind in ("file", "namespace", "class")

    def overlapping(self, span: Span) -> list["Unit"]:
        first = bisect_right(self.children, span.start, key=lambda child: child.span.end)
        last = bisect_left(self.children, span.end, key=lambda child: child.span.start)
        return self.children[first:last]

    def at(self, offset: int) -> "Unit":
        """The innermost unit that holds the offset."""
        unit = self
        while inner := unit.overlapping(Span(offset, offset + 1)):
            unit = inner[0]
        return unit

    def lineage(self) -> Iterator["Unit"]:
        """Yield the unit itself, then the units around it."""
        unit: Unit | None = self
        while unit:
            yield unit
            unit = unit.parent
