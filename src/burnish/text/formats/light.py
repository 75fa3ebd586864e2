"""AsciiDoc and Org: headings, blocks that must stay closed, and references that must keep their targets."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import ClassVar

from burnish.text.draft import Span
from burnish.text.formats.base import Document, Fault, shown
from burnish.text.formats.outline import Link, LinkTarget, Outline, normal_name, without_blocks
from burnish.text.patterns import regex


class _Light(Document):
    """A format that a pattern for each of its parts describes. The name of an anchor or a link is its last group."""

    heading: ClassVar[re.Pattern[str]]
    listing: ClassVar[re.Pattern[str]]
    delimiter: ClassVar[re.Pattern[str]]
    """A line that opens or closes a block. Its last group is the same for both."""
    anchor: ClassVar[re.Pattern[str]]
    link: ClassVar[re.Pattern[str]]

    @cached_property
    def outline(self) -> Outline:
        source = without_blocks(self.text, self.programs)
        return Outline(
            targets=[LinkTarget("project", _name(each), Span(*each.span())) for each in self.anchor.finditer(source)],
            links=[Link("project", _name(each), "", Span(*each.span())) for each in self.link.finditer(source)],
            headings=[Span(*each.span()) for each in self.heading.finditer(source)],
            code=self.programs,
        )

    def code_in(self, part: str) -> list[Span]:
        return [Span(*block.span()) for block in self.listing.finditer(part)]

    def find_faults(self) -> Iterator[Fault]:
        for mark, count in Counter(
            map(_name, self.delimiter.finditer(without_blocks(self.text, self.programs)))
        ).items():
            if count % 2:
                yield Fault("block", f"a {shown(mark)} block is not closed; keep both of its lines", hides=True)


def _name(found: re.Match[str]) -> str:
    return normal_name(found[found.lastindex or 0])


class AsciiDoc(_Light):
    markup = regex(
        r"\b(?:image|include|link|xref|video|ifn?def|endif)::?[^\s\[]+|^\[[^\]\n]+\]$|^//.*|\(\(\(.+?\)\)\)", re.M
    )
    heading = regex(r"^={1,6} \S.*", re.M)
    listing = regex(r"^(-{4,}|\.{4,}|\+{4,}|/{4,}) *\n(?s:.*?)^\1 *$", re.M)
    delimiter = regex(r"^(([-.+/=*_])\2{3,}|\|={3,}|--) *$", re.M)
    anchor = regex(r"\[\[([\w:.-]+)[,\]]|^\[#([\w:-]+)", re.M)
    link = regex(r"(?:<<|xref:)(?:[\w./-]*#)?([\w:.-]+)")


class Org(_Light):
    markup = regex(r"\[\[[^\]\n]+\]|^[ \t]*# .*", re.M)
    heading = regex(r"^\*+ \S.*", re.M)
    listing = regex(r"^[ \t]*#\+begin_(src|example|export)\b(?:(?!#\+begin_)(?s:.))*?#\+end_\1", re.M | re.I)
    delimiter = regex(r"^[ \t]*#\+(?:begin|end)_(\w+)", re.M | re.I)
    anchor = regex(r"<<([^<>\n]+)>>|^[ \t]*(?::CUSTOM_ID:|#\+NAME:) *(\S+)|^\*+ (.*\S)", re.M | re.I)
    link = regex(r"\[\[[#*]?([^\]\n]+)\]")
