"""A file as a person reads it: in sentences or lines, under headings, and without the line ends that mean nothing."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from burnish.text.draft import File, Span, split_lines
from burnish.text.file_types import is_prose, shape_of
from burnish.text.formats import document, front_matter, outline_of
from burnish.text.formats.outline import Outline
from burnish.text.patterns import regex
from burnish.text.prose.sentences import WRAP_WIDTH, split_sentences

_CARRIES_ON = regex(r"[ \t]*(?!\d+[.)] |```|\[[^\]]*\]:)(?:[\w(\"'“‘«„`\[]|\*+[^\s*])")


class Unit(NamedTuple):
    """A sentence of prose or a line of code, with the space after it."""

    span: Span
    key: str
    """What two units must share to count as the same. For a sentence, that leaves out its spacing."""
    is_code: bool


class Block(NamedTuple):
    """A part of a file that is set in one style."""

    style: Literal["heading", "paragraph", "code"]
    text: str


class Reading:
    """One version of one file."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text, self.file = path, text, File(text)
        self.is_prose = is_prose(path, text) or path.lower().endswith(".docx")

    @cached_property
    def flowing(self) -> str:
        """The text with a space for each line end that only wraps a paragraph. Every offset stays the same."""
        if shape_of(self.path) != "markup":
            return self.text
        lines, end = [], 0
        for line in split_lines(self.text):
            start, end = end, end + len(line)
            body = line.rstrip("\n")
            may_wrap = len(body) >= WRAP_WIDTH and not body.startswith(("#", "|")) and not body.endswith(("  ", "\\"))
            if may_wrap and _CARRIES_ON.match(self.text, end) and not self.is_code_at(start):
                line = body.ljust(len(line))
            lines.append(line)
        return "".join(lines)

    def units(self, within: Span) -> list[Unit]:
        """Cut a part of the file into sentences, and its code and tables into lines."""
        units = []
        for span, is_code in self._stretches(within):
            at, text = span.start, span.of(self.flowing)
            for piece in split_lines(text) if is_code else split_sentences(text):
                key = piece if is_code else " ".join(piece.split())
                units.append(Unit(Span(at, at + len(piece)), key, is_code))
                at += len(piece)
        return units

    def blocks(self) -> Iterator[Block]:
        """Cut the whole file into headings, paragraphs and code."""
        for span, is_code in self._stretches(Span(0, len(self.text))):
            if is_code:
                yield Block("code", span.of(self.text).rstrip())
                continue
            at, lines = span.start, ""
            for line in [*split_lines(span.of(self.flowing)), ""]:
                if lines and not line.strip():
                    heading = self._heading_before(at - len(lines))
                    is_heading = heading is not None and heading.end >= at - len(lines) + len(lines.rstrip())
                    yield Block("heading" if is_heading else "paragraph", lines.rstrip())
                lines = lines + line if line.strip() else ""
                at += len(line)

    def heading_at(self, offset: int) -> str:
        """Give the title of the section that holds this offset, or nothing."""
        heading = self._heading_before(offset)
        return document(self.path, self.text).title(heading) if heading else ""

    def is_code_at(self, offset: int) -> bool:
        """Whether this offset is in code, a table or front matter, which are read line by line."""
        after = bisect_right(self._code, offset, key=lambda span: span.start)
        return after > 0 and offset < self._code[after - 1].end

    def opens_line(self, offset: int) -> bool:
        """Whether only an indent stands before this offset on its line, as the line is shown."""
        before = self.flowing[max(0, offset - 80) : offset]
        return offset in (0, len(self.text)) or before.rstrip(" \t").endswith("\n")

    def _heading_before(self, offset: int) -> Span | None:
        headings = self._outline.headings
        after = bisect_right(headings, offset, key=lambda span: span.start)
        return headings[after - 1] if after else None

    @cached_property
    def _outline(self) -> Outline:
        return outline_of(self.path, self.text) if self.is_prose else Outline()

    @cached_property
    def _code(self) -> list[Span]:
        """The stretches of whole lines that are not prose, in order and apart from each other."""
        if not self.is_prose:
            return [Span(0, len(self.text))]
        found = [*self._outline.code, *(table.span for table in self._outline.tables)]
        if matter := front_matter.block_of(self.text):
            found.append(Span(*matter.span()))
        spans: list[Span] = []
        for span in sorted(found):
            start, end = self.file.lines_around(span)
            end = self.text.find("\n", end) + 1 or len(self.text)
            if not spans or start >= spans[-1].end:
                spans.append(Span(start, end))
        return spans

    def _stretches(self, within: Span) -> Iterator[tuple[Span, bool]]:
        """Cut a span where it passes between prose and code, and say of each part whether it is code."""
        at = within.start
        for code in self._code:
            start, end = max(code.start, at), min(code.end, within.end)
            if start < end:
                yield Span(at, start), False
                yield Span(start, end), True
                at = end
        yield Span(at, within.end), False
