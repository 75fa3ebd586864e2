"""HTML. The text between tags is prose. Tags must pair up and keep their quotes; attributes and scripts are facts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from html import unescape
from typing import Self

from burnish.text.draft import Span
from burnish.text.formats import elements, front_matter, templates
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.formats.outline import Link, LinkTarget, Outline, Pair, slug
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts

_TAG = regex(
    r"<!--.*?(?:-->|\Z)|<(?P<closes>/?)(?P<name>[a-zA-Z][\w-]*+)(?P<attributes>(?:\"[^\"]*+\"|'[^']*+'|[^'\"<>])*+)>",
    re.S,
)
_ATTRIBUTE = regex(r"([^\s=\"']++)(?:\s*=\s*(?:\"([^\"]*)\"|'([^']*)'|([^\s\"']+)))?")
_TEXT = regex(r"[^<]{0,200}")
_SCRIPT = r"<(?P<raw>script|style|textarea)\b(?:[^<>]*+(?<!/)>)(?P<source>.*?)(?:(?P<raw_end></(?P=raw)\s*>)|\Z)"
_MARKUP = regex(rf"{_SCRIPT}|<!\[CDATA\[.*?(?:\]\]>|\Z)|{_TAG.pattern}|{templates.TAG}", re.S | re.I)
_TAG_OR_START = regex(rf"{_MARKUP.pattern}|(?P<unended></?[a-z][\w-]*)", re.S | re.I)
_FILLED_IN = regex(rf"{templates.TAG}|\{{\{{[^{{}}]{{0,500}}\}}\}}|<[?%](?:[^<]|<(?![?%])){{0,2000}}?[?%]>")
_OTHER_BRANCH = regex(
    r"\{%-? *el(?:se|s?if)\b(?:(?!\{%-? *(?:if|el|end(?:if|for|unless|case))).)*+(?=\{%-? *(?:el|end))", re.S
)
_QUOTED_WELL = regex(r"""(?:[^"'=]++|=\s*+(?:"[^"]*+"|'[^']*+')(?![^\s/])|=\s*+[^\s"']*+)*+""")
_BLOCKS = "p|div|li|ul|ol|d[dlt]|h[1-6]|t[dhr]|table|section|article|header|footer|nav|blockquote|pre|title|option"
_CONTENT = regex("a|img|input|iframe|video|audio|source|embed|object|link|meta|script|style")
_WORDED = frozenset(["alt", "title", "placeholder", "aria-label", "label", "content"])
_NEEDS_NO_END = regex(
    "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
    "|html|head|body|p|li|d[dt]|t[dhr]|thead|tbody|tfoot|caption|colgroup|option|optgroup|r[pt]"
)
_SAYS_LESS_THAN = "write &lt; for a < that is text, and &quot; for a quote within a value"


class Html(Document):
    markup = _MARKUP
    unit_start = regex(rf"</(?:{_BLOCKS})>\s*(?=<[a-z]|[^<\s])", re.I)

    @cached_property
    def outline(self) -> Outline:
        found = Outline()
        reader = Reader(self.text, found, names_headings=False)
        reader.read(Span(0, len(self.text)))
        if reader.has_base:
            found.links.clear()
        return found

    def code_in(self, part: str) -> list[Span]:
        return [Span(*found.span()) for found in _MARKUP.finditer(part) if found["raw"]]

    def find_faults(self) -> Iterator[Fault]:
        yield from front_matter.faults(self.text)
        yield from templates.faults(self.text)
        # Each branch of a template may open the same element, so only the first is read.
        yield from tag_faults(_FILLED_IN.sub(" ", _OTHER_BRANCH.sub("", self.text)), strict=self._is_xml)

    @property
    def _is_xml(self) -> bool:
        return self.path.lower().endswith(".xhtml")

    def losses(self, new: Self) -> Iterator[Loss]:
        yield from front_matter.losses(self.text, new.text)
        yield from templates.losses(self.text, new.text)

    def prose(self, part: str) -> str:
        """The words without the markup. An element that is content in itself, such as an image, stands as its name."""

        def stand_in(markup: re.Match[str]) -> str:
            name = (markup["raw"] or markup["name"] or "").lower()
            return f" {name} " if _CONTENT.fullmatch(name) and not markup["closes"] else " "

        return " ".join(_MARKUP.sub(stand_in, part).split())

    def facts_of_markup(self, markup: re.Match[str]) -> list[str]:
        if not markup["name"]:
            return super().facts_of_markup(markup)
        return attribute_facts(markup["attributes"])


class Reader:
    """Reads HTML into an outline. An element may open in one stretch of the text and close in a later one."""

    def __init__(self, text: str, into: Outline, *, names_headings: bool) -> None:
        self._text = text
        self._outline = into
        self._names_headings = names_headings
        self._open: dict[str, list[Span]] = defaultdict(list)
        self.has_base = False
        """A `<base>` element makes every link relative to some other place."""

    def read(self, span: Span) -> None:
        at = span.start
        while tag := _TAG.search(self._text, at, span.end):
            at = tag.end()
            name = (tag["name"] or "").lower()
            if not name:
                self._outline.pairs.append(Pair("<!--", Span(tag.start(), tag.start() + 4), Span(at - 3, at)))
            elif tag["closes"]:
                self._close(name, Span(*tag.span()))
            else:
                self._open[name].append(Span(*tag.span()))
                self._read_attributes(name, tag)
                if name in ("script", "style", "textarea"):
                    closing = re.compile(f"</{name}", re.I).search(self._text, at, span.end)
                    at = closing.start() if closing else span.end

    def _close(self, name: str, closing: Span) -> None:
        if not self._open[name]:
            return
        opening = self._open[name].pop()
        self._outline.pairs.append(Pair(name, opening, closing))
        if self._names_headings and re.fullmatch("h[1-6]", name):
            title = Span(opening.end, closing.start)
            self._outline.targets.append(LinkTarget("url", slug(unescape(_TAG.sub("", title.of(self._text)))), title))

    def _read_attributes(self, name: str, tag: re.Match[str]) -> None:
        self.has_base |= name == "base"
        for attribute in _ATTRIBUTE.finditer(self._text, *tag.span("attributes")):
            key, span = attribute[1].lower(), Span(*attribute.span())
            value = unescape(attribute[2] or attribute[3] or attribute[4] or "").strip()
            if key == "id" or (key, name) == ("name", "a"):
                self._outline.targets.append(LinkTarget("url", value.lower(), span))
            elif key in ("href", "src"):
                following = _TEXT.match(self._text, tag.end()) if name == "a" else None
                self._outline.links.append(Link("url", value, following[0].strip() if following else "", span))


def attribute_facts(attributes: str) -> list[str]:
    """List each attribute with its value as a fact. A value that people read, such as `alt`, may be reworded."""
    found = []
    for attribute in _ATTRIBUTE.finditer(attributes.removesuffix("/")):
        name, value = attribute[1].lower(), attribute[2] or attribute[3] or attribute[4] or ""
        if name in _WORDED:
            found += [f"{name}=", *facts(value)]
        else:
            found.append(f'{name}="{" ".join(value.split())}"')
    return found


def tag_faults(text: str, *, strict: bool = False, only: re.Pattern[str] | None = None) -> Iterator[Fault]:
    """Yield the faults of HTML tags. With `strict`, no end tag may be omitted. With `only`, other names are text."""
    tags = []
    for tag in _TAG_OR_START.finditer(text):
        name = (tag["name"] or tag["unended"] or "").lower().lstrip("</")
        if tag["raw"] and not tag["raw_end"]:
            yield Fault(f"<{tag['raw']}>", f"<{tag['raw']}> is not closed; keep its end tag", hides=True)
        elif tag[0].startswith("<!--") and not tag[0].endswith("-->"):
            yield Fault("comment", "a comment is not closed; end it with -->", hides=True)
        elif not name or (only and not only.fullmatch(name)):
            continue
        elif tag["unended"] or not _QUOTED_WELL.fullmatch(tag["attributes"]):
            start = shown(text[tag.start() : tag.start() + 60])
            yield Fault("tag", f"the tag {start} lacks its > or a quote; {_SAYS_LESS_THAN}", hides=True)
        elif (strict or not _NEEDS_NO_END.fullmatch(name)) and not tag["attributes"].endswith("/"):
            tags.append((name, bool(tag["closes"])))
    yield from elements.faults(tags)
