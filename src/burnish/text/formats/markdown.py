"""Markdown. Front matter, fences, tables, maths, shortcodes and embedded HTML must stay well formed."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Self

from burnish.text.draft import Span
from burnish.text.formats import front_matter, html, templates
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.outlines.markdown import Fence, fences
from burnish.text.outlines.outline import blanked
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts
from burnish.text.prose.sentences import overlapping

_IN_PARAGRAPH = r"(?:[^$\n]|\n(?![ \t]*\n))"
# A price is no formula: the closing dollar follows no space, and no digit follows it.
MATHS = rf"(?<!\\)\$\${_IN_PARAGRAPH}{{1,3000}}+\$\$|(?<![\\$\w])\$(?=[^\s{{])[^$`\n]{{1,300}}+(?<=[^\s\\])\$(?![\w{{])"
TAG = r"<[A-Za-z][\w.-]*+(?P<attributes>\s(?:\"[^\"<]{0,1000}+\"|'[^'<]{0,1000}+'|[^'\"<>]){1,1000}+)>"
CODE_SPAN = r"(?P<code>(?<![`\\])(?P<ticks>`++)(?:[^\n]|\n(?![ \t]*\n)){1,1000}?(?<!`)(?P=ticks)(?!`))"
_NOT_READ = regex(rf"{CODE_SPAN}|\\[!-/:-@\[-`{{-~]|<!--(?s:.{{0,20000}}?)-->")
_MATHS = regex(MATHS)
_DISPLAY_LINE = regex(r"^[ \t>]*\$\$(?!\$).*|^.*(?<!\$)\$\$ *$", re.M)
_DELIMITER_ROW = regex(r"\|? *:?-+:? *(?:\| *:?-+:? *)*\|? *")
_MAIL_LINK = regex(r"<[\w.+-]+@[\w.-]+>")
_CONTAINER = regex(r"^[ \t>]*:{3,}+[ \t]*(\S?)", re.M)
_PIPE = regex(r"(?<!\\)\|")
_FRONT_MATTER_KEY = regex(r"^[a-z][\w-]*(?=: | = )", re.M)
_NOT_PROGRAMS = frozenset(["", "text", "txt", "plain", "json", "xml", "md", "markdown", "jinja", "jinja2", "prompt"])
_ELEMENTS = frozenset(
    [
        "a",
        "b",
        "i",
        "u",
        "em",
        "strong",
        "span",
        "div",
        "details",
        "summary",
        "table",
        "ul",
        "ol",
        "img",
        "figure",
        "sub",
        "sup",
        "kbd",
        "code",
        "pre",
        "center",
        "video",
        "picture",
    ]
)


class Markdown(Document):
    markup = regex(rf"{CODE_SPAN}|{MATHS}|{templates.TAG}|{TAG}")

    def find_faults(self) -> Iterator[Fault]:
        yield from front_matter.faults(self.text)
        for fence in self._fences:
            if not fence.is_closed:
                reason = f"a code block is not closed; end it with {fence.mark} on a line of its own"
                yield Fault("fence", reason, hides=True)
        yield from templates.faults(self.body)
        yield from self._table_faults()
        without_maths = _MATHS.sub(" ", self.body)
        if sum(line.count("$$") for line in _DISPLAY_LINE.findall(without_maths)) % 2:
            yield Fault("maths", "a formula is not closed; keep the $$ on both sides of it")
        yield from self.tag_faults(without_maths)

    def tag_faults(self, body: str) -> Iterator[Fault]:
        return html.tag_faults(_MAIL_LINK.sub(" ", body), only=_ELEMENTS)

    def losses(self, new: Self) -> Iterator[Loss]:
        yield from front_matter.losses(self.text, new.text)
        yield from templates.losses(self.body, new.body)
        if ":::" in self._outside_blocks and self._containers_pair_up and not new._containers_pair_up:
            yield Loss("its ::: lines no longer pair up; keep both the opening and the closing one")
        if new._swallowed_fences > self._swallowed_fences:
            yield Loss("a code block runs on into the next one; close it with a fence on a line of its own")

    @cached_property
    def _fences(self) -> list[Fence]:
        return fences(self.text)

    @property
    def _containers_pair_up(self) -> bool:
        """Whether each `:::note` has its `:::`."""
        names = _CONTAINER.findall(self._outside_blocks)
        return 2 * names.count("") == len(names)

    @cached_property
    def _swallowed_fences(self) -> int:
        """How many lines within code blocks were meant to open a block."""
        count = 0
        for fence in self._fences:
            count += len(re.findall(rf"\n {{0,3}}{fence.mark}[A-Za-z]", fence.span.of(self.text)))
        return count

    @cached_property
    def _outside_blocks(self) -> str:
        text = self.text
        matter = front_matter.block_of(self.text)
        pieces, at = [], matter.end() if matter else 0
        for fence in self._fences:
            pieces.append(text[at : fence.span.start])
            at = max(at, fence.span.end)
        return "\n".join([*pieces, text[at:]])

    @cached_property
    def body(self) -> str:
        """The text without its front matter, code, comments and escaped marks."""
        return _NOT_READ.sub(lambda found: blanked(found[0]), self._outside_blocks)

    def _table_faults(self) -> Iterator[Fault]:
        width = 0
        for above, line in pairwise(each.lstrip(" \t>") for each in self._outside_blocks.split("\n")):
            if "|" not in line:
                width = 0
            elif not width and "|" in above and _DELIMITER_ROW.fullmatch(line):
                width = len(_cells(line))
                if len(_cells(above)) != width:
                    reason = f"the table's header {shown(above)} needs as many cells as the row of dashes below it"
                    yield Fault("table head", reason, hides=True)
            elif width and any(_cells(line)[width:]):
                yield Fault("table row", f"the row {shown(line)} has more cells than its table; write \\| for a |")
            elif len(_cells(line)) < width:
                reason = f"the row {shown(line)} has fewer cells than its table; keep all {width} on one line"
                yield Fault("short row", reason, may_be_custom=True)

    def facts(self, part: str) -> list[str]:
        keys = [f"{key}:" for key in _FRONT_MATTER_KEY.findall(part) if key in self._keys]
        return [*keys, *super().facts(part)]

    @cached_property
    def _keys(self) -> set[str]:
        matter = front_matter.block_of(self.text)
        return set(front_matter.KEY.findall(matter["body"])) if matter else set()

    def facts_of_markup(self, markup: re.Match[str]) -> list[str]:
        if markup["code"]:
            return facts(markup[0])
        if markup["attributes"]:
            return html.attribute_facts(markup["attributes"]) if "=" in markup[0] else facts(markup[0])
        return super().facts_of_markup(markup)

    def slots(self, part: str) -> list[str]:
        return super().slots(_MATHS.sub(" ", part))

    def is_code(self, span: Span) -> bool:
        return any(span.start >= block.start for block in overlapping(self._programs, span))

    @cached_property
    def _programs(self) -> list[Span]:
        return [fence.span for fence in self._fences if fence.language not in _NOT_PROGRAMS]


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _PIPE.split(row.strip().removeprefix("|").removesuffix("|"))]
