"""reStructuredText. Underlines, directives, inline markup and tables must stay well formed; roles are facts."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Self

from burnish.text.draft import Span, indent_of
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.outlines.rst import GRID_TABLE, RULE, SIMPLE_TABLE, code_blocks, without_blocks
from burnish.text.patterns import regex
from burnish.text.prose.sentences import overlapping, width_of

_WRAPPED = r"(?:[^`\n]|\n(?![ \t]*\n))"
_LITERAL = r"``(?=\S)(?:.|\n(?![ \t]*\n)){1,1000}?(?<=\S)``+"
_ROLE = rf"(?P<role>:[\w:.+-]{{1,40}}:)`(?P<content>{_WRAPPED}{{1,1000}}+)`"
_WORDED = "note|warning|tip|hint|important|caution|danger|attention|error|seealso"
_DIRECTIVE = rf"^[ \t]*\.\. (?:(?:{_WORDED}|admonition|rubric|topic|sidebar|todo|\w*table)::|[\w:-]+::.*)"
_CLOSED = regex(
    rf"{_LITERAL}|\\.|`(?=\S){_WRAPPED}{{1,1000}}+(?<=\S)`|\*\*(?=\S)(?:.|\n(?! *\n)){{1,1000}}?(?<=\S)\*\*"
)
_OPENS = regex(r"(?<![^\s(\[])(?::[\w:.+-]{1,40}:)?(?:`+|\*\*)(?=[^\s`*'\")\]])")
_SPOILT_ROLE = regex(r"(?<![\w:`])(?::(?:ref|doc|func|class|meth|mod|term|math) ?|(?:ref|doc|func|meth):)`\w")
_SPOILT_DIRECTIVE = regex(
    rf"^ *(?:\.\. (?:{_WORDED}|code-block|image|figure|toctree|include|math):(?!:)|\.\.[\w-]+::|\.\. [\w-]+::[^\s:])",
    re.M,
)
_NEEDS_BODY = regex(rf" *\.\. (?:(?:{_WORDED}|math)::|(?:code-block|code|admonition)::.*)")
_COMMENT = regex(r"^( *)\.\.(?: (?![\w:-]+::|[_\[|]).*)?$(?:\n(?:\1 .*| *$))*", re.M)
_SIGNATURE_OR_DOCTEST = regex(
    r"^ *(?:\.\. (?:\w+:)?(?:auto)?(?:function|class|\w*method|decorator)::|>>> ).*(?:\n *[^\s].*)*", re.M
)


class Rst(Document):
    markup = regex(rf"{_LITERAL}|{_ROLE}|{_DIRECTIVE}|(?<![^\s(])\|\w[\w -]{{0,40}}(?<=\w)\|", re.M)

    @cached_property
    def _code(self) -> list[Span]:
        return list(code_blocks(self.text))

    @cached_property
    def _source(self) -> str:
        """The text without its blocks of code."""
        return without_blocks(self.text, self._code)

    @cached_property
    def _listings(self) -> Counter[str]:
        return Counter(block for span in self._code if (block := span.of(self.text)).strip())

    def find_faults(self) -> Iterator[Fault]:
        source = self._source
        yield from _underline_faults(source.split("\n"))
        yield from _body_faults(source.split("\n"), self.text.split("\n"))
        for found in _SPOILT_DIRECTIVE.finditer(source):
            yield Fault("directive", f'{shown(found[0])} is no directive; write two dots, a space, its name and ":: "')
        yield from _table_faults(source)
        for not_prose in (GRID_TABLE, SIMPLE_TABLE, _COMMENT, _SIGNATURE_OR_DOCTEST):
            source = not_prose.sub("", source)
        yield from _inline_faults(source)

    def losses(self, new: Self) -> Iterator[Loss]:
        for block in self._listings - new._listings:
            if new._source.count(block) > self._source.count(block):
                yield Loss(f"{shown(block)} is no longer a block of code; keep the :: before it")

    def facts_of_markup(self, markup: re.Match[str]) -> list[str]:
        """The facts in one piece of markup. Of a role such as :ref:`words <target>`, the words may be reworded."""
        if markup["role"] and markup["content"].endswith(">") and "<" in markup["content"]:
            return [f"{markup['role']}`{markup['content'][:-1].rpartition('<')[2]}`"]
        return super().facts_of_markup(markup)

    def is_code(self, span: Span) -> bool:
        return any(span.start >= block.start for block in overlapping(self._code, span))


def _underline_faults(lines: list[str]) -> Iterator[Fault]:
    lines = ["", "", *(line.rstrip() for line in lines)]
    for above, title, rule in zip(lines, lines[1:], lines[2:], strict=False):
        if len(rule) < 3 or not title or not RULE.fullmatch(rule) or RULE.fullmatch(title):
            continue
        has_overline = above[:1] == rule[0] and RULE.fullmatch(above)
        if above and not RULE.fullmatch(above) and not above.startswith(".. _"):
            continue
        if len(rule) < width_of(title) or (has_overline and above != rule):
            reason = f"the underline of {shown(title)}, and any overline, must be {width_of(title)} characters long"
            yield Fault("underline", reason)


def _body_faults(lines: list[str], with_code: list[str]) -> Iterator[Fault]:
    """Yield a fault for each directive whose content lost its indentation."""
    for number, line in enumerate(lines):
        if _NEEDS_BODY.fullmatch(line.rstrip()):
            body = next((each for each in with_code[number + 1 : number + 10] if each.strip()), "")
            if len(indent_of(body).expandtabs()) <= len(indent_of(line)):
                yield Fault("content", f"{shown(line)} has no content; indent its text below it")


def _table_faults(source: str) -> Iterator[Fault]:
    advice = "pad each cell so that the columns line up, or widen the column in every line"
    for table in GRID_TABLE.finditer(source):
        border, *rows = (line.rstrip() for line in table[0].split("\n"))
        for row in rows:
            if width_of(row) != len(border) or row[-1] not in "+|":
                yield Fault("table", f"the row {shown(row)} does not fit its table; {advice}")
    for table in SIMPLE_TABLE.finditer(source):
        border, *rows = table[0].split("\n")
        margins = [gap.span() for gap in re.finditer(r"(?<==) +(?==)", border)]
        for row, below in zip(rows, [*rows[1:], ""], strict=True):
            spans_columns = not row.strip("-= ") or (below.strip() and not below.strip("- "))
            if not spans_columns and width_of(row) == len(row) and any(row[a:b].strip() for a, b in margins):
                yield Fault("table", f"the row {shown(row)} does not fit its table; {advice}")


def _inline_faults(source: str) -> Iterator[Fault]:
    for found in _SPOILT_ROLE.finditer(source):
        yield Fault("role", f"{shown(found[0])} is no role; write it as :name:`text`")
    for found in _CLOSED.finditer(source):
        around = source[max(0, found.start() - 1) : found.end() + 1]
        if found[0][0] == "`" and (around[0].isalnum() or around[-1].isalnum()):
            reason = f'the markup in {shown(around)} touches a word; put a space or "\\ " between them'
            yield Fault("touching", reason, may_be_custom=True)
    rest = _CLOSED.sub("x", source)
    for found in _OPENS.finditer(rest):
        start = shown(rest[found.start() : found.start() + 30])
        yield Fault("inline", f"the markup at {start} is not closed; end it with the same mark, after no space")
