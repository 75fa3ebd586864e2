"""Read the outline of Markdown with markdown-it-py.

The parser gives lines for blocks, and no places at all within them. So each block's own source
is parsed for inline markup, by rules that note where they matched.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from burnish.text.draft import File, Span
from burnish.text.outlines import html
from burnish.text.outlines.outline import Link, LinkTarget, Outline, Pair, Table, blanked, normal_name, slug, trimmed
from burnish.text.patterns import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_Rule = Callable[["StateInline", bool], bool]

_FRONT_MATTER = regex(r"\A---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.S | re.M)
_FENCE = regex(r"(?<![^\n])[ \t>]*+(?P<item>(?:[-*+:]|\d+[.)]) +)?(?P<mark>`{3,}+|~{3,}+)(?P<info>[^`\n]*+)(?!`)")
_QUOTE_MARKS = regex(r"^(?:[ \t]*>)+", re.M)
_MARKUP = regex(r"[\[`*_<~]")
_FOOTNOTE = regex(r"\[(\^[^\[\]\s]{1,200})\](:?)")
_REFERENCE = regex(r"!?\[([^\[\]]{1,999})\](?:\[([^\[\]]{0,999})\])?")
_LABEL = regex(r"\[(?:\\.|[^\\\]])*\]", re.S)
# Anchors that site generators add: `{#name}` after a heading or paragraph, and MyST's `(name)=`.
_CUSTOM_ANCHOR = regex(r"\{:? ?#([\w.:-]+)[^{}\n]{0,200}\}")
_MYST_LABEL = regex(r"^\(([^()\n]+)\)= *$", re.M)
_MYST_REFERENCE = regex(r"\{ref\}`(?:[^`<]*<)?([^`<>]+)>?`")


class Fence(NamedTuple):
    """A fenced block of code."""

    span: Span
    mark: str
    language: str
    is_closed: bool


def fences(text: str) -> list[Fence]:
    """The fenced blocks, by their marks alone, since in MDX and within HTML they may stand at any depth."""
    found = []
    opening = None
    for line in _FENCE.finditer(text):
        if opening is None:
            opening = line
        elif line["mark"].startswith(opening["mark"]) and not line["info"].strip() and not line["item"]:
            found.append(_fence(opening, line.end(), is_closed=True))
            opening = None
    if opening:
        found.append(_fence(opening, len(text), is_closed=False))
    return found


def _fence(opening: re.Match[str], end: int, *, is_closed: bool) -> Fence:
    language = opening["info"].strip().lower().partition(" ")[0]
    return Fence(Span(opening.start(), end), opening["mark"], language, is_closed)


def outline(text: str) -> Outline:
    return _Reader(text).read()


class _Reader:
    def __init__(self, text: str) -> None:
        self._file = File(text)
        self._source = _FRONT_MATTER.sub(lambda found: blanked(found[0]), text)
        self._unquoted = _QUOTE_MARKS.sub(lambda found: blanked(found[0]), self._source)
        self._env: dict[str, Any] = {"references": {}}
        self._outline = Outline()
        self._html = html.Reader(self._unquoted, self._outline, names_headings=True)
        self._slugs: Counter[str] = Counter()
        self._definitions: dict[str, Link] = {}

    def read(self) -> Outline:
        tokens = _parser().parse(self._source, self._env)
        for index, token in enumerate(tokens):
            if token.map:
                self._read_block(tokens, index)
        used = {normal_name(link.target) for link in self._outline.links if link.scope == "file"}
        self._outline.links += [link for name, link in self._definitions.items() if name in used]
        return self._outline

    def _lines(self, token: "Token") -> Span:
        first, end = token.map or (0, 0)
        return trimmed(self._source, self._file.lines(first + 1, end))

    def _read_block(self, tokens: Sequence["Token"], index: int) -> None:
        token = tokens[index]
        span = self._lines(token)
        match token.type:
            case "heading_open":
                self._read_heading(tokens[index + 1], span)
            case "paragraph_open" | "tr_open":
                self._read_inline(span)
            case "definition":
                self._read_definition(token, span)
            case "fence":
                self._outline.code.append(span)
            case "html_block":
                self._html.read(span)
            case "table_open":
                self._read_table(tokens, index, span)
            case "list_item_open":
                self._read_item(span)

    def _read_item(self, span: Span) -> None:
        items = self._outline.items
        if items and items[-1].end > span.start:
            items[-1] = trimmed(self._source, Span(items[-1].start, span.start))
        items.append(span)

    def _read_table(self, tokens: Sequence["Token"], index: int, span: Span) -> None:
        columns = []
        while tokens[index].type != "thead_close":
            if tokens[index].type == "inline":
                columns.append(tokens[index].content)
            index += 1
        first = self._file.line_at(span.start)
        self._outline.tables.append(Table(span, self._file.lines(first, first + 1), tuple(columns)))

    def _read_heading(self, content: "Token", span: Span) -> None:
        parts = self._parse_inline(content.content)
        name = slug("".join(part.content for part in parts if part.type in ("text", "text_special", "code_inline")))
        earlier = self._slugs[name]
        self._slugs[name] += 1
        self._outline.headings.append(span)
        self._outline.targets.append(LinkTarget("url", f"{name}-{earlier}" if earlier else name, span))
        self._read_inline(span)

    def _read_definition(self, token: "Token", span: Span) -> None:
        label = _LABEL.search(self._source, *span)
        if token.meta["label"].startswith("^") or label is None:
            self._read_inline(span)
            return
        name = normal_name(token.meta["label"])
        self._outline.targets.append(LinkTarget("file", name, Span(*label.span())))
        self._definitions.setdefault(name, Link("url", token.meta["url"], label[0], Span(label.end(), span.end)))

    def _parse_inline(self, source: str) -> list["Token"]:
        return _parser().inline.parse(source, _parser(), self._env, [])

    def _read_inline(self, block: Span) -> None:
        self._read_extensions(block)
        source = block.of(self._unquoted)
        if not _MARKUP.search(source):
            return
        opened: list[Span] = []
        for token in self._parse_inline(source):
            start, end = token.meta.get("span", (0, 0))
            span = Span(block.start + start, block.start + end)
            if token.type in ("em_open", "strong_open", "s_open"):
                opened.append(span)
            elif token.type in ("em_close", "strong_close", "s_close"):
                self._outline.pairs.append(Pair(token.markup, opened.pop(), span))
            else:
                self._read_token(token, span)

    def _read_extensions(self, block: Span) -> None:
        for found in _CUSTOM_ANCHOR.finditer(self._source, *block):
            self._outline.targets.append(LinkTarget("url", found[1].lower(), Span(*found.span())))
        for found in _MYST_LABEL.finditer(self._source, *block):
            self._outline.targets.append(LinkTarget("url", found[1].lower(), Span(*found.span())))
            self._outline.targets.append(LinkTarget("project", normal_name(found[1]), Span(*found.span())))
        for found in _MYST_REFERENCE.finditer(self._source, *block):
            self._outline.links.append(Link("project", found[1], "", Span(*found.span())))

    def _read_token(self, token: "Token", span: Span) -> None:
        ends = Span(span.start, span.start + 1), Span(span.end - 1, span.end)
        match token.type:
            case "code_inline":
                self._outline.pairs.append(Pair(token.markup, *ends))
            case "html_inline":
                self._html.read(span)
            case "footnote":
                self._outline.targets.append(LinkTarget("file", normal_name(token.meta["label"]), span))
            case "link_open" | "image" | "reference" if token.markup != "autolink":
                self._outline.pairs.append(Pair("[", *ends))
                self._outline.links.append(self._link(token, span))

    def _link(self, token: "Token", span: Span) -> Link:
        source = span.of(self._unquoted)
        parts = _REFERENCE.match(source)
        text = parts[1] if parts else ""
        if "label" not in token.meta:
            return Link("url", str(token.attrs.get("href", token.attrs.get("src"))), text, span)
        # The parser's own form of a label is in capitals.
        written = source.removesuffix("[]").rpartition("[")[2].removesuffix("]")
        return Link("file", written, text, span)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt, rules_inline

    parser = MarkdownIt("commonmark", {"inline_definitions": True, "store_labels": True, "maxNesting": 50})
    parser.enable(["table", "strikethrough"]).disable(["inline", "text_join"])
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    rules: dict[str, _Rule] = {
        "backticks": rules_inline.backtick,
        "strikethrough": rules_inline.strikethrough.tokenize,
        "emphasis": rules_inline.emphasis.tokenize,
        "link": rules_inline.link,
        "image": rules_inline.image,
        "html_inline": rules_inline.html_inline,
    }
    for name, rule in rules.items():
        parser.inline.ruler.at(name, _noting_place(rule))
    parser.inline.ruler.before("link", "footnote", _noting_place(_footnote))
    parser.inline.ruler.after("image", "undefined", _undefined_reference)
    return parser


def _noting_place(rule: _Rule) -> _Rule:
    """Make a rule put the span that it matched on the tokens that it adds."""

    def noting(state: "StateInline", silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        for token in state.tokens[count:]:
            token.meta.setdefault("span", (start, state.pos))
        return matched

    return noting


def _footnote(state: "StateInline", silent: bool) -> bool:
    """Read `[^name]`, and `[^name]:` at the start of a line."""
    found = _FOOTNOTE.match(state.src, state.pos, state.posMax)
    if silent or not found or state.src.startswith("(", found.end(1) + 1):
        return False
    lead = state.src[max(0, state.pos - 40) : state.pos].rpartition("\n")[2]
    defines = found[2] and not lead.strip()
    state.push("footnote" if defines else "reference", "", 0).meta["label"] = found[1]
    state.pending += found[1]
    state.pos = found.end(1) + 1
    return True


def _undefined_reference(state: "StateInline", silent: bool) -> bool:
    """Note brackets that would be a link if their label were defined. They are still read as plain text."""
    found = _REFERENCE.match(state.src, state.pos, state.posMax)
    if silent or not found or state.src.startswith("(", found.end()):
        return False
    if state.src[state.pos] == "[" and not state.src.endswith("]", 0, state.pos):
        state.push("reference", "", 0).meta.update(label=found[2] or found[1], span=found.span())
    return False
