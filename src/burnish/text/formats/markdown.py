"""Markdown. Front matter, fences, tables, alerts, maths, shortcodes and embedded HTML must stay well formed.

Fences and tables are read by their marks alone, since in MDX, in HTML and in admonitions they may stand at any depth.
pyromark reads the rest.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

import pyromark

from burnish.text.draft import Span
from burnish.text.formats import front_matter, html, templates
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.formats.outline import (
    Link,
    LinkTarget,
    Outline,
    Pair,
    Scope,
    Table,
    blanked,
    normal_name,
    slug,
    trimmed,
    without_blocks,
)
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts, without_code_spans

_IN_PARAGRAPH = r"(?:[^$\n]|\n(?![ \t]*\n))"
# A price is no formula: the closing dollar follows no space, and no digit follows it.
MATHS = rf"(?<!\\)\$\${_IN_PARAGRAPH}{{1,3000}}+\$\$|(?<![\\$\w])\$(?=[^\s{{])[^$`\n]{{1,300}}+(?<=[^\s\\])\$(?![\w{{])"
TAG = r"<[A-Za-z][\w.-]*+(?P<attributes>\s(?:\"[^\"<]{0,1000}+\"|'[^'<]{0,1000}+'|[^'\"<>]){1,1000}+)>"
CODE_SPAN = r"(?P<code>(?<![`\\])(?P<ticks>`++)(?:[^\n]|\n(?![ \t]*\n)){1,1000}?(?<!`)(?P=ticks)(?!`))"
_NOT_READ = regex(rf"{CODE_SPAN}|\\[!-/:-@\[-`{{-~]|<!--(?s:.{{0,20000}}?)-->")
_MYST_NAME = regex(r"(?<=```|:::)\{[\w:-]+\}|(?<!`)\{[\w:-]+\}(?=`)")
"""That of a directive or a role, as in Sphinx's Markdown."""
_MATHS = regex(MATHS)
_DISPLAY_LINE = regex(r"^[ \t>]*\$\$(?!\$).*|^.*(?<!\$)\$\$ *$", re.M)
_TABLE = regex(r"^(?P<head>.*\|.*\n(?=.*\|)[ \t>]*+\|? *+:?-++:? *+(?:\| *+:?-++:? *+)*+\|? *+$)(?:\n.*\|.*)*", re.M)
_ALERT = regex(r"^[ \t>]*> *\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]", re.M | re.I)
_QUOTATION = regex(r"(?:^[ \t]*>.*\n?)+", re.M)
_FENCE = regex(r"(?<![^\n])[ \t>]*+(?P<item>(?:[-*+:]|\d+[.)]) +)?(?P<mark>`{3,}+|~{3,}+)(?P<info>[^`\n]*+)(?!`)")
_REFERENCE = regex(r"!?\[([^\[\]]{1,999})\]")
_FOOTNOTE = regex(r"(?P<defines>^[ \t>]*(?=[^\]]*\]:))?\[(?P<name>\^[^\[\]\s]{1,200})\](?!\()", re.M)
# Anchors that site generators add: `{#name}` after a heading or paragraph, and MyST's `(name)=`.
_CUSTOM_ANCHOR = regex(r"\{:? ?#([\w.:-]+)[^{}\n]{0,200}\}")
_MYST_LABEL = regex(r"^\(([^()\n]+)\)= *$", re.M)
_MYST_REFERENCE = regex(r"\{ref\}`(?:[^`<]*<)?([^`<>]+)>?`")
_MAIL_LINK = regex(r"<[\w.+-]+@[\w.-]+>")
_CONTAINER = regex(r"^[ \t>]*:{3,}+[ \t]*(\S?)", re.M)
_PIPE = regex(r"(?<!\\)\|")
_FRONT_MATTER_KEY = regex(r"^[a-z][\w-]*(?=: | = )", re.M)
_NOT_PROGRAMS = frozenset(["", "text", "txt", "plain", "json", "xml", "md", "markdown", "jinja", "jinja2", "prompt"])
_ELEMENTS = regex(
    "[abiu]|em|strong|span|div|details|summary|table|[ou]l|img|figure|su[bp]|kbd|code|pre|center|video|picture"
)
_EXTENSIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES | pyromark.Options.ENABLE_STRIKETHROUGH


class _Fence(NamedTuple):
    span: Span
    mark: str
    language: str
    is_closed: bool


class Markdown(Document):
    markup = regex(rf"{CODE_SPAN}|{MATHS}|{templates.TAG}|{TAG}")

    @cached_property
    def outline(self) -> Outline:
        found = _Reader(self._outside_blocks).outline
        found.code = [fence.span for fence in self._fences]
        for table in _TABLE.finditer(self._outside_blocks):
            columns = tuple(_cells(table["head"].partition("\n")[0]))
            found.tables.append(Table(Span(*table.span()), Span(*table.span("head")), columns))
        return found

    def code_in(self, part: str) -> list[Span]:
        return [fence.span for fence in _fences(part)]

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
        if self._count(_ALERT) > new._count(_ALERT) and self._count(_QUOTATION) <= new._count(_QUOTATION):
            yield Loss("an alert loses its keyword, such as [!NOTE], which is never translated", is_markup=True)

    def _count(self, pattern: re.Pattern[str]) -> int:
        return len(pattern.findall(self._outside_blocks))

    @cached_property
    def _fences(self) -> list[_Fence]:
        return _fences(self.text)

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
        matter = front_matter.block_of(self.text)
        text = without_blocks(self.text, [fence.span for fence in self._fences])
        return blanked(matter[0]) + text[matter.end() :] if matter else text

    @cached_property
    def body(self) -> str:
        """The text without its front matter, code, comments and escaped marks."""
        return _NOT_READ.sub(lambda found: blanked(found[0]), self._outside_blocks)

    def table_source(self, table: Table) -> str:
        return table.span.of(self.text)

    def _table_faults(self) -> Iterator[Fault]:
        for table in self.outline.tables:
            head, rule, *rows = self.table_source(table).split("\n")
            width = len(_cells(rule))
            if len(_cells(head)) != width:
                reason = f"the table's header {shown(head)} needs as many cells as the row of dashes below it"
                yield Fault("table head", reason, hides=True)
            for row in rows:
                if any(_cells(row)[width:]):
                    yield Fault("table row", f"the row {shown(row)} has more cells than its table; write \\| for a |")
                elif len(_cells(row)) < width:
                    reason = f"the row {shown(row)} has fewer cells than its table; keep all {width} on one line"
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
        return super().slots(_MATHS.sub(" ", _MYST_NAME.sub("", part)))

    @cached_property
    def programs(self) -> list[Span]:
        return [fence.span for fence in self._fences if fence.language not in _NOT_PROGRAMS]


class Pandoc(Markdown):
    """Quarto and R Markdown, in which a | within code does not end a cell."""

    def table_source(self, table: Table) -> str:
        return without_code_spans(super().table_source(table))


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _PIPE.split(row.lstrip(" \t>").rstrip().removeprefix("|").removesuffix("|"))]


def _fences(text: str) -> list[_Fence]:
    found: list[_Fence] = []
    for line in _FENCE.finditer(text):
        if not found or found[-1].is_closed:
            language = line["info"].strip().lower().partition(" ")[0]
            found.append(_Fence(Span(line.start(), len(text)), line["mark"], language, is_closed=False))
        elif line["mark"].startswith(found[-1].mark) and not line["info"].strip() and not line["item"]:
            found[-1] = found[-1]._replace(span=Span(found[-1].span.start, line.end()), is_closed=True)
    return found


class _Reader:
    """Reads the outline from pyromark's events."""

    def __init__(self, text: str) -> None:
        data = text.encode("utf-8", "replace")
        self._text = data.decode()
        self._extra_bytes = [found.start() for found in re.finditer(rb"[\x80-\xbf]", data)]
        self.outline = Outline()
        self._html = html.Reader(text, self.outline, names_headings=True)
        self._slugs: Counter[str] = Counter()
        self._words: list[str] = []
        """The text since the last heading began."""
        for event, place in pyromark.events_with_range(
            self._text, options=_EXTENSIONS, broken_link_callback=self._undefined
        ):
            self._read(event, place)
        self._read_definitions()
        self._read_extensions()

    def _span(self, place: Any) -> Span:
        """Turn pyromark's offsets, which count bytes, into ours."""
        return Span(*(at - bisect_left(self._extra_bytes, at) for at in (place["start"], place["end"])))

    def _read(self, event: Any, place: Any) -> None:
        match event:
            case {"Text": words}:
                self._words.append(words)
            case {"Code": words}:
                self._words.append(words)
                self._pair(self._span(place))
            case {"Start": "Emphasis" | "Strong" | "Strikethrough" as mark}:
                self._pair(span := self._span(place), mark + self._text[span.start])
            case {"Start": {"Heading": _}}:
                self._words.clear()
            case {"End": {"Heading": _}}:
                self._read_heading(trimmed(self._text, self._span(place)))
            case {"Start": "Item"}:
                self._read_item(trimmed(self._text, self._span(place)))
            case {"Start": "HtmlBlock"} | {"InlineHtml": _}:
                self._html.read(self._span(place))
            case {"Start": {"Link": link} | {"Image": link}} if link["link_type"] not in ("Autolink", "Email"):
                self._link("file" if link["id"] else "url", link["id"] or link["dest_url"], self._span(place))

    def _undefined(self, link: Any) -> None:
        """Note brackets that would be a link if their label were defined. They are still read as plain text."""
        span = self._span(link["span"])
        if not self._text.startswith("(", span.end):
            self._link("file", link["reference"], span)

    def _link(self, scope: Scope, target: str, span: Span) -> None:
        parts = _REFERENCE.match(self._text, *span)
        self.outline.links.append(Link(scope, target, parts[1] if parts else "", span))
        self._pair(span, "[")

    def _pair(self, span: Span, mark: str = "`") -> None:
        self.outline.pairs.append(Pair(mark, Span(span.start, span.start + 1), Span(span.end - 1, span.end)))

    def _read_heading(self, span: Span) -> None:
        name = slug("".join(self._words))
        self.outline.headings.append(span)
        self.outline.targets.append(
            LinkTarget("url", f"{name}-{self._slugs[name]}" if self._slugs[name] else name, span)
        )
        self._slugs[name] += 1

    def _read_item(self, span: Span) -> None:
        items = self.outline.items
        if items and items[-1].end > span.start:
            items[-1] = trimmed(self._text, Span(items[-1].start, span.start))
        items.append(span)

    def _read_definitions(self) -> None:
        used = {normal_name(link.target) for link in self.outline.links if link.scope == "file"}
        for label, definition in pyromark.reference_definitions(self._text, options=_EXTENSIONS).items():
            start, end = self._span(definition["span"])
            middle = self._text.find("]:", start) + 1
            self.outline.targets.append(LinkTarget("file", normal_name(label), Span(start, middle)))
            if normal_name(label) in used:
                self.outline.links.append(Link("url", definition["dest"], f"[{label}]", Span(middle, end)))

    def _read_extensions(self) -> None:
        for found in _CUSTOM_ANCHOR.finditer(self._text):
            self.outline.targets.append(LinkTarget("url", found[1].lower(), Span(*found.span())))
        for found in _MYST_LABEL.finditer(self._text):
            self.outline.targets.append(LinkTarget("url", found[1].lower(), Span(*found.span())))
            self.outline.targets.append(LinkTarget("project", normal_name(found[1]), Span(*found.span())))
        for found in _FOOTNOTE.finditer(_NOT_READ.sub(lambda found: blanked(found[0]), self._text)):
            if found["defines"] is not None:
                self.outline.targets.append(LinkTarget("file", normal_name(found["name"]), Span(*found.span())))
            else:
                self.outline.links.append(Link("file", found["name"], found["name"], Span(*found.span())))
        for found in _MYST_REFERENCE.finditer(self._text):
            self.outline.links.append(Link("project", found[1], "", Span(*found.span())))
