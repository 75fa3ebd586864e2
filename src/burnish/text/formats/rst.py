"""reStructuredText. docutils finds its faults. It gives no offsets, so the outline is read from the layout."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, pairwise
from typing import Self

from burnish.text.draft import File, Span, indent_of
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.formats.outline import (
    Link,
    LinkTarget,
    Outline,
    Pair,
    Table,
    normal_name,
    overlapping,
    slug,
    trimmed,
    without_blocks,
)
from burnish.text.formats.rst_faults import faults_in
from burnish.text.patterns import regex

RULE = regex(r"(?<![^\n])([!-/:-@\[-`{-~])\1++(?= *(?:\n|\Z))")
"""An underline or an overline."""

_CODE = r"code|code-block|sourcecode|doctest|test\w+|math|raw|toctree|productionlist|graphviz|mermaid|ipython|plot"
_OPENS_CODE = regex(rf" *(?:\.\. (?:{_CODE})::.*|(?!\.\. ).*::)")
_GRID_TABLE = regex(r"^ *\+[-=+]{3,} *(?:\n *[+|].*)+", re.M)
_SIMPLE_TABLE = regex(r"^( *=+(?: +=+)+) *\n(?:.*\n){1,500}?\1(?= *(?:\n *\n|\s*\Z))", re.M)
_NAME = r"[^\W_]++(?:[-_.:+][^\W_]++)*+"
_WRAPPED = r"(?:[^`\n]|\n(?![ ]*\n))"
_INLINE = regex(
    rf"""
    ^\ *\.\.\ +_(?P<target>`[^`\n]+`|(?:\\.|[^:\\\n])+):(?:\ +|\ *\n\ +(?=\S+\ *$)|$)(?P<address>.*)
    | ^\ *\.\.\ +\[(?P<note>[^\]\s]+)\]
    | ^\ *\.\.\ +(?:\|[^|\n]+\|\ +)?(?P<directive>image|figure|include|literalinclude)::\ +(?P<file>\S+)
    | (?<![\w`\\])(?P<literal>``(?=\S)(?:.|\n(?!\ *\n)){{1,1000}}?``)
    | (?<![\w`\\])(?P<role>:[\w:.+-]{{1,40}}:|_)?`(?P<phrase>(?=\S){_WRAPPED}{{1,1000}}+)`(?P<tail>_{{0,2}})
    | (?<![\w*\\])(?P<stars>\*\*?)(?=[^\s*])(?:[^*\n]|\n(?!\ *\n)){{1,1000}}+(?<=\S)(?P=stars)
    | (?<![\w\]])\[(?P<cited>[^\[\]\s]{{1,100}})\]_
    | \|(?P<substituted>[^|\s][^|\n]{{0,100}})\|_(?!\w)
    | (?<![^\s(\[<"'])(?P<word>{_NAME})_(?![^\s.,;:!?)\]>"'/-])
    """,
    re.M | re.X,
)
_EMBEDDED = regex(r"([^<]*)<([^<>]+)>")
_LITERAL = r"``(?=\S)(?:.|\n(?![ \t]*\n)){1,1000}?(?<=\S)``+"
_ROLE = rf"(?P<role>:[\w:.+-]{{1,40}}:)`(?P<content>{_WRAPPED}{{1,1000}}+)`"
_WORDED = r"note|warning|tip|hint|important|caution|danger|attention|error|seealso|admonition|rubric|topic|sidebar|todo"
_DIRECTIVE = rf"^[ \t]*\.\. (?:(?:{_WORDED}|\w*table)::|[\w:-]+::.*)"
# What follows a blank line at the margin does not depend on what came before, unless that is a table or ends in "::".
_GAP = regex(r"(?<![:\n]):?\n\n+(?=\S)")


class Rst(Document):
    markup = regex(rf"{_LITERAL}|{_ROLE}|{_DIRECTIVE}|(?<![^\s(])\|\w[\w -]{{0,40}}(?<=\w)\|", re.M)

    @cached_property
    def outline(self) -> Outline:
        found, source = Outline(code=self.programs), self._source
        _read_headings(File(source), found)
        for pattern in (_GRID_TABLE, _SIMPLE_TABLE):
            # Every line of these tables has to line up with the others, so all of it counts as the head.
            spans = [trimmed(source, Span(*table.span())) for table in pattern.finditer(source)]
            found.tables += [Table(span, span, ()) for span in spans]
        found.tables.sort()
        for markup in _INLINE.finditer(source):
            _read_inline(markup, found)
        return found

    def code_in(self, part: str) -> list[Span]:
        return list(_code_blocks(part))

    @cached_property
    def _source(self) -> str:
        return without_blocks(self.text, self.programs)

    @cached_property
    def _parts(self) -> Counter[str]:
        """The stretches that docutils can read apart, and the headings together, whose levels must follow in order."""
        cuts = [gap.end() for gap in _GAP.finditer(self.text) if not overlapping(self._tables, Span(*gap.span()))]
        parts = [self.text[start:end] for start, end in pairwise([0, *cuts, len(self.text)])]
        return Counter([*parts, "".join(map(self._as_level, self.outline.headings))])

    @cached_property
    def _tables(self) -> list[Span]:
        return [table.span for table in self.outline.tables]

    def _as_level(self, heading: Span) -> str:
        *over, _, under = heading.of(self.text).split("\n")
        return "\n".join([under[0] * 7] * len(over) + ["Heading", under[0] * 7, "\n"])

    def find_faults(self) -> Iterator[Fault]:
        return (fault for part in self._parts.elements() for fault in faults_in(part))

    def faults_beside(self, new: Self) -> tuple[list[Fault], list[Fault]]:
        was, now = self._parts - new._parts, new._parts - self._parts
        return list(chain(*map(faults_in, was.elements()))), list(chain(*map(faults_in, now.elements())))

    @cached_property
    def _listings(self) -> Counter[str]:
        return Counter(block for span in self.programs if (block := span.of(self.text)).strip())

    def losses(self, new: Self) -> Iterator[Loss]:
        for block in self._listings - new._listings:
            if new._source.count(block) > self._source.count(block):
                yield Loss(f"{shown(block)} is no longer a block of code; keep the :: before it")

    def facts_of_markup(self, markup: re.Match[str]) -> list[str]:
        """The facts in one piece of markup. Of a role such as :ref:`words <target>`, the words may be reworded."""
        if markup["role"] and markup["content"].endswith(">") and "<" in markup["content"]:
            return [f"{markup['role']}`{markup['content'][:-1].rpartition('<')[2]}`"]
        return super().facts_of_markup(markup)


def _code_blocks(text: str) -> Iterator[Span]:
    """The indented lines after `::` or a directive for code."""
    file = File(text)
    lines = file.text.split("\n")
    index = 0
    while index < len(lines):
        opening = lines[index].rstrip()
        index += 1
        if not _OPENS_CODE.fullmatch(opening):
            continue
        depth, first = len(opening) - len(re.sub(r"^\s*(?:(?:[-*+]|[\d#]+\.) +)?", "", opening)), index
        while index < len(lines) and (not lines[index].strip() or len(indent_of(lines[index])) > depth):
            index += 1
        if index > first:
            yield trimmed(file.text, file.lines(first + 1, index))


def _read_headings(file: File, into: Outline) -> None:
    def line(number: int) -> str:
        return file.lines(number).of(file.text).rstrip() if number >= 1 else ""

    for rule in RULE.finditer(file.text):
        number = file.line_at(rule.start())
        title, above = line(number - 1).strip(), line(number - 2)
        if not title or RULE.match(title) or len(rule[0]) < min(len(title), 4):
            continue
        if above and not RULE.match(above) and not above.startswith((".. ", " ")):
            continue
        first = file.lines(number - 1).start
        closes_another = into.headings and into.headings[-1].end > file.lines(number - 2).start
        if above[:1] == rule[1] and RULE.match(above) and not closes_another:
            first = file.lines(number - 2).start
        span = Span(first, rule.end())
        into.headings.append(span)
        plain = re.sub(r":[\w:]+:(?=`)|[`*]", "", title)
        into.targets.append(LinkTarget("file", normal_name(plain), span))
        for anchor in dict.fromkeys([slug(plain), "-".join(re.findall(r"[^\W_]+", plain.lower()))]):
            into.targets.append(LinkTarget("url", anchor, span))


def _read_inline(markup: re.Match[str], into: Outline) -> None:
    span = Span(*markup.span())
    if markup["target"]:
        _read_target(markup, into)
    elif markup["note"]:
        into.targets.append(LinkTarget("file", normal_name(markup["note"].lstrip("#") or "#"), span))
    elif markup["file"]:
        into.includes |= markup["directive"] == "include"
        into.links.append(Link("url", markup["file"], "", span))
    elif name := markup["cited"] or markup["substituted"] or markup["word"]:
        into.links.append(Link("file", name.lstrip("#") or "#", name, span))
    else:
        mark = markup["stars"] or ("``" if markup["literal"] else "`")
        into.pairs.append(Pair(mark, Span(span.start, span.start + 1), Span(span.end - 1, span.end)))
        if markup["phrase"]:
            _read_phrase(markup, span, into)


def _read_target(markup: re.Match[str], into: Outline) -> None:
    """Read `.. _name: address`. With no address, it names the place where it stands."""
    name, span = normal_name(markup["target"].strip("`").replace("\\", "")), Span(*markup.span("target"))
    into.targets.append(LinkTarget("file", name, span))
    if address := markup["address"].strip():
        into.links.append(_link_to(address, name, Span(*markup.span("address"))))
    else:
        into.targets += LinkTarget("project", name, span), LinkTarget("url", slug(name), span)


def _read_phrase(markup: re.Match[str], span: Span, into: Outline) -> None:
    """Read text in single backquotes."""
    text = address = markup["phrase"]
    if embedded := _EMBEDDED.fullmatch(text):
        text, address = embedded[1].strip(), embedded[2]
    if markup["role"] == "_":
        into.targets.append(LinkTarget("file", normal_name(text), span))
    elif markup["role"] == ":ref:":
        into.links.append(Link("project", address, text, span))
    elif markup["role"] in (":doc:", ":download:"):
        into.links.append(Link("url", address, text, span))
    elif embedded and markup["tail"]:
        into.links.append(_link_to(address, text, span))
        if markup["tail"] == "_":
            into.targets.append(LinkTarget("file", normal_name(text), Span(span.start, span.start + 1 + len(text))))
    elif markup["tail"] == "_":
        into.links.append(Link("file", text, text, span))


def _link_to(address: str, text: str, span: Span) -> Link:
    """Make a link to a reST address: a URL or, with a final underscore, the name of another target."""
    if address.endswith("_") and "/" not in address:
        return Link("file", address[:-1].strip("`"), text, span)
    return Link("url", "".join(address.split()), text, span)
