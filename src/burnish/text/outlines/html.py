"""Read the links, ids and elements of HTML, in a file of its own or within Markdown."""

import re
from collections import defaultdict
from html import unescape

from burnish.text.draft import Span
from burnish.text.outlines.outline import Link, LinkTarget, Outline, Pair, slug
from burnish.text.patterns import regex

TAG = regex(
    r"<!--.*?(?:-->|\Z)|<(?P<closes>/?)(?P<name>[a-zA-Z][\w-]*+)(?P<attributes>(?:\"[^\"]*+\"|'[^']*+'|[^'\"<>])*+)>",
    re.S,
)
ATTRIBUTE = regex(r"([^\s=\"']++)(?:\s*=\s*(?:\"([^\"]*)\"|'([^']*)'|([^\s\"']+)))?")
_TEXT = regex(r"[^<]{0,200}")
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_UNPARSED = {"script", "style", "textarea"}


def outline(text: str) -> Outline:
    found = Outline()
    reader = Reader(text, found, names_headings=False)
    reader.read(Span(0, len(text)))
    if reader.has_base:
        found.links.clear()
    return found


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
        while tag := TAG.search(self._text, at, span.end):
            at = tag.end()
            name = (tag["name"] or "").lower()
            if not name:
                self._outline.pairs.append(Pair("<!--", Span(tag.start(), tag.start() + 4), Span(at - 3, at)))
            elif tag["closes"]:
                self._close(name, Span(*tag.span()))
            else:
                self._open[name].append(Span(*tag.span()))
                self._read_attributes(name, tag)
                if name in _UNPARSED:
                    closing = re.compile(f"</{name}", re.I).search(self._text, at, span.end)
                    at = closing.start() if closing else span.end

    def _close(self, name: str, closing: Span) -> None:
        if not self._open[name]:
            return
        opening = self._open[name].pop()
        self._outline.pairs.append(Pair(name, opening, closing))
        if self._names_headings and name in _HEADINGS:
            title = Span(opening.end, closing.start)
            self._outline.targets.append(LinkTarget("url", slug(unescape(TAG.sub("", title.of(self._text)))), title))

    def _read_attributes(self, name: str, tag: re.Match[str]) -> None:
        self.has_base |= name == "base"
        for attribute in ATTRIBUTE.finditer(self._text, *tag.span("attributes")):
            key, span = attribute[1].lower(), Span(*attribute.span())
            value = unescape(attribute[2] or attribute[3] or attribute[4] or "").strip()
            if key == "id" or (key, name) == ("name", "a"):
                self._outline.targets.append(LinkTarget("url", value.lower(), span))
            elif key in ("href", "src"):
                following = _TEXT.match(self._text, tag.end()) if name == "a" else None
                self._outline.links.append(Link("url", value, following[0].strip() if following else "", span))
