"""HTML. The text between tags is prose. Tags must pair up and keep their quotes; attributes and scripts are facts."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from burnish.text.draft import Span
from burnish.text.formats import elements, front_matter, templates
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.outlines.html import ATTRIBUTE, TAG
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts, slots
from burnish.text.prose.sentences import overlapping

_SCRIPT = r"<(?P<raw>script|style|textarea)\b(?:[^<>]*+(?<!/)>)(?P<source>.*?)(?:(?P<raw_end></(?P=raw)\s*>)|\Z)"
_MARKUP = regex(rf"{_SCRIPT}|<!\[CDATA\[.*?(?:\]\]>|\Z)|{TAG.pattern}|{templates.TAG}", re.S | re.I)
_TAG_OR_START = regex(rf"{_MARKUP.pattern}|(?P<unended></?[a-z][\w-]*)", re.S | re.I)
_FILLED_IN = regex(rf"{templates.TAG}|\{{\{{[^{{}}]{{0,500}}\}}\}}|<[?%](?:[^<]|<(?![?%])){{0,2000}}?[?%]>")
_OTHER_BRANCH = regex(
    r"\{%-? *el(?:se|s?if)\b(?:(?!\{%-? *(?:if|el|end(?:if|for|unless|case))).)*+(?=\{%-? *(?:el|end))", re.S
)
_QUOTED_WELL = regex(r"""(?:[^"'=]++|=\s*+(?:"[^"]*+"|'[^']*+')(?![^\s/])|=\s*+[^\s"']*+)*+""")
_BLOCKS = "p|div|li|ul|ol|d[dlt]|h[1-6]|t[dhr]|table|section|article|header|footer|nav|blockquote|pre|title|option"
_CONTENT = frozenset(
    ["a", "img", "input", "iframe", "video", "audio", "source", "embed", "object", "link", "meta", "script", "style"]
)
_WORDED = frozenset(["alt", "title", "placeholder", "aria-label", "label", "content"])
_SAYS_LESS_THAN = "write &lt; for a < that is text, and &quot; for a quote within a value"


class Html(Document):
    markup = _MARKUP
    unit_start = regex(rf"</(?:{_BLOCKS})>\s*(?=<[a-z]|[^<\s])", re.I)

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
            return f" {name} " if name in _CONTENT and not markup["closes"] else " "

        return " ".join(_MARKUP.sub(stand_in, part).split())

    def facts_of_markup(self, markup: re.Match[str]) -> list[str]:
        if not markup["name"]:
            return super().facts_of_markup(markup)
        return attribute_facts(markup["attributes"])

    def slots(self, part: str) -> list[str]:
        return slots(_MARKUP.sub(lambda markup: " " if markup["raw"] else markup[0], part))

    def is_code(self, span: Span) -> bool:
        return any(script.start <= span.start and span.end <= script.end for script in overlapping(self._scripts, span))

    @cached_property
    def _scripts(self) -> list[Span]:
        return [Span(*found.span()) for found in _MARKUP.finditer(self.text) if found["raw"]]


def attribute_facts(attributes: str) -> list[str]:
    """List each attribute with its value as a fact. A value that people read, such as `alt`, may be reworded."""
    found = []
    for attribute in ATTRIBUTE.finditer(attributes.removesuffix("/")):
        name, value = attribute[1].lower(), attribute[2] or attribute[3] or attribute[4] or ""
        if name in _WORDED:
            found += [f"{name}=", *facts(value)]
        else:
            found.append(f'{name}="{" ".join(value.split())}"')
    return found


def tag_faults(text: str, *, strict: bool = False, only: frozenset[str] | None = None) -> Iterator[Fault]:
    """Yield the faults of HTML tags. With `strict`, no end tag may be omitted. With `only`, other names are text."""
    tags = []
    for tag in _TAG_OR_START.finditer(text):
        name = (tag["name"] or tag["unended"] or "").lower().lstrip("</")
        if tag["raw"] and not tag["raw_end"]:
            yield Fault(f"<{tag['raw']}>", f"<{tag['raw']}> is not closed; keep its end tag", hides=True)
        elif tag[0].startswith("<!--") and not tag[0].endswith("-->"):
            yield Fault("comment", "a comment is not closed; end it with -->", hides=True)
        elif not name or (only is not None and name not in only):
            continue
        elif tag["unended"] or not _QUOTED_WELL.fullmatch(tag["attributes"]):
            start = shown(text[tag.start() : tag.start() + 60])
            yield Fault("tag", f"the tag {start} lacks its > or a quote; {_SAYS_LESS_THAN}", hides=True)
        elif _needs_partner(name, strict) and not tag["attributes"].endswith("/"):
            tags.append((name, bool(tag["closes"])))
    yield from elements.faults(tags)


def _needs_partner(name: str, strict: bool) -> bool:
    return strict or not (name in elements.VOID or name in elements.END_IS_OPTIONAL)
