"""LaTeX. Braces, environments and maths must pair up, and special characters stay escaped.

Formulas, citations, references, labels and comments are facts.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

from burnish.text.draft import Span
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.formats.outline import Link, LinkTarget, Outline, Pair, normal_name
from burnish.text.patterns import regex

# Text in which no character is special.
_VERBATIM = (
    r"\\begin\{(?P<listing>[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?)\}"
    r"(?s:.*?)(?:(?P<listing_end>\\end\{(?P=listing)\})|\Z)"
    r"|\\(?:verb\*?|lstinline|mintinline\{\w+\})(?P<bar>[^\sA-Za-z{\[]).{0,500}?(?P=bar)"
    r"|\\(?:url|href|path|nolinkurl|lstinline)\{[^{}\n]{0,2000}\}"
)
_TOKEN = regex(
    rf"""(?P<verbatim>{_VERBATIM})
    | (?P<comment>%[^\n]*)
    | \\begin\s*\{{(?P<begin>[^{{}}\s]{{1,80}})\}} | \\end\s*\{{(?P<end>[^{{}}\s]{{1,80}})\}}
    | \\label\s*\{{(?P<label>[^{{}}\#]{{1,200}})\}}
    | \\(?:eq|page|auto|name|[cCv])?ref\*?\{{(?P<ref>[^{{}}\#]{{1,400}})\}}
    | (?P<maths>\\[\[\]()]|\$)
    | (?P<command>\\[A-Za-z@]+\*?(?:\[[^\[\]{{}}$%\n]{{0,200}}\]){{0,2}}|\\[^\n])
    | (?P<brace>[{{}}]) | (?P<special>[&_^\#]) | (?P<blank>\n[ \t]*\n)
    """,
    re.X,
)
_OPENER_OF = {"}": "{", r"\]": r"\[", r"\)": r"\("}
_HEADING = regex(r"^\\(?:part|chapter|(?:sub){0,2}section)\*?\{.*?\}(?=\\label|[ %]*$)", re.M)
_IN_PARAGRAPH = r"(?:\\.|[^$\\\n]|\n(?![ \t]*\n))"
_MARKUP = regex(
    rf"""(?P<escaped>\\[\\$%&_\#]) | {_VERBATIM} | %[^\n]*
    | (?P<formula>\$\${_IN_PARAGRAPH}{{1,3000}}+\$\$ | \${_IN_PARAGRAPH}{{1,1000}}+\$
      | \\\((?s:.{{1,1000}}?)\\\) | \\\[(?s:.{{1,3000}}?)\\\]
      | \\begin\{{(?P<name>(?:equation|align|alignat|gather|multline|eqnarray|displaymath)\*?)\}}
        (?s:.{{1,3000}}?)\\end\{{(?P=name)\}})
    | \\(?P<command>[A-Za-z]{{0,12}}(?:cite[a-z]*|ref)|label|input|include\w*|usepackage|bibliography\w*)\*?
      (?:\[[^\[\]]{{0,200}}\]){{0,2}}\{{(?P<keys>[^{{}}]{{1,1000}})\}}
    """,
    re.X,
)
# Only in these is text known to be text. Any other environment or command may be maths, a table or a file name.
_TEXT_ENVIRONMENT = regex(
    "document|abstract|itemize|enumerate|description|quote|quotation|center|figure|table|frame|minipage"
    "|theorem|lemma|proof|definition|remark|example|corollary|proposition"
)
_TEXT_COMMAND = regex(
    r"\\(?:emph|text(?:bf|it|tt|sc)|(?:sub)*(?:section|paragraph)|chapter|title|caption|footnote)\b.*"
)
_WORDS_IN_COMMAND = regex(rf"({_TEXT_COMMAND.pattern.removesuffix('.*')})\*?\{{")
_DEFINITION = regex(r"\\(?:(?:re)?new(?:command|environment)|providecommand|[gex]?def|(?:New|Renew)Document\w+)\b.*")
_AFTER_NUMBER = regex(r"(?<=\d)%[^\n]*?\w")
# A % that ends its line before a command, such as \footnote, is there to swallow the line end.
_AFTER_NUMBER_IN_TEXT = regex(r"(?:(?<=\d)|(?<=\d[ ~\xa0])|(?<=\d\\,))%(?!\s*\\)")
_TWO_PRICES = regex(r"\$\d[^$\\]*\$\d")
_PERCENT = regex(r"\\\\|(\\%)|(?<=[^\s%])[ ~]?(%)(?= ?[\w.,)])")
_SHORTHAND = regex(r"\\(?:be|ee|b[e]?q[an]?|e[e]?q[an]?|bea|eea|catcode|halign|ExplSyntaxOn)(?![A-Za-z])")


class _Group(NamedTuple):
    mark: str
    """What opened it: a brace, a sign for maths, or an environment's name."""
    is_text: bool
    start: int = 0
    defines: bool = False
    """It is part of a definition, which may open what another one closes."""


class Latex(Document):
    markup = _MARKUP
    unit_start = regex(r"\n[ \t]*(?=\\(?:begin|end|item|(?:sub)*section|chapter|paragraph|caption)\b|%)|\\\\[ \t]*\n")

    @cached_property
    def _read(self) -> "_Reader":
        return _Reader(self.text)

    @cached_property
    def outline(self) -> Outline:
        return self._read.outline

    def title(self, heading: Span) -> str:
        return heading.of(self.text).partition("{")[2].removesuffix("}")

    def find_faults(self) -> Iterator[Fault]:
        return iter(self._read.faults)

    def losses(self, new: Self) -> Iterator[Loss]:
        (escaped, comments), (still_escaped, now_comments) = _percent_signs(self.text), _percent_signs(new.text)
        if still_escaped < escaped and now_comments > comments:
            yield Loss("a % turns the rest of its line into a comment; write \\% for a percent sign")

    def prose(self, part: str) -> str:
        return _WORDS_IN_COMMAND.sub(r"\1 ", super().prose(part))

    def facts_of_markup(self, markup: re.Match[str]) -> list[str]:
        if markup["escaped"] or not markup[0].strip("% \t"):
            return []
        if markup["formula"]:
            return ["".join(markup[0].split())]
        if markup["command"]:
            command = "cite" if "cite" in markup["command"] else markup["command"]
            return [f"\\{command}{{{key.strip()}}}" for key in markup["keys"].split(",")]
        return super().facts_of_markup(markup)

    def slots(self, part: str) -> list[str]:
        """The template slots, of which only `{{name}}` counts: single braces are a group, and `%` a comment."""
        return [slot for slot in super().slots(self.prose(part)) if slot.startswith("{{") and slot not in self._doubled]

    @cached_property
    def _doubled(self) -> set[str]:
        return set(re.findall(r"(?<=[\w}\]])\{\{[\w.|-]{1,80}\}\}", self.text))


def _percent_signs(text: str) -> tuple[int, int]:
    """Count the percent signs that are escaped, and those that start a comment after other text."""
    found = _PERCENT.findall(text)
    return sum(bool(escaped) for escaped, _ in found), sum(bool(comment) for _, comment in found)


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._stack = [_Group("", is_text=not _SHORTHAND.search(text))]
        self._command = ""
        """The command whose arguments are being read."""
        self.faults: list[Fault] = []
        self.outline = Outline(headings=[Span(*heading.span()) for heading in _HEADING.finditer(text)])
        reached = 0
        for token in _TOKEN.finditer(text):
            if self._text[reached : token.start()].strip():
                self._command = self._command if _DEFINITION.match(self._command) else ""
            reached = token.end()
            self._read(token)
        for group in self._stack[1:]:
            self._unclosed(group)

    def _read(self, token: re.Match[str]) -> None:
        top, mark = self._stack[-1], token[0]
        if token["listing"] and not token["listing_end"]:
            self._unclosed(_Group(token["listing"], False, token.start()))
        elif token["listing"] or token["label"] or token["ref"]:
            self._note(token)
        elif token["command"]:
            self._command = self._command if _DEFINITION.match(self._command) else mark
        elif token["brace"]:
            self._read_brace(token)
        elif token["blank"]:
            self._command = ""
            if top.mark in ("$", r"\(", r"\["):
                self._unclosed(self._stack.pop())
        elif not top.defines and not _DEFINITION.match(self._command):
            self._read_in_use(token)

    def _note(self, token: re.Match[str]) -> None:
        span = Span(*token.span())
        if token["label"]:
            self.outline.targets.append(LinkTarget("project", normal_name(token["label"]), span))
        elif token["ref"]:
            self.outline.links += [Link("project", name.strip(), "", span) for name in token["ref"].split(",")]
        else:
            self.outline.code.append(span)

    def _read_brace(self, token: re.Match[str]) -> None:
        top = self._stack[-1]
        if token[0] == "}":
            self._close("{", token)
            self._command = r"\def" if top.defines and self._text.startswith(("{", "["), token.end()) else ""
            return
        is_text = top.is_text and _TEXT_COMMAND.match(self._command) is not None
        defines = top.defines or _DEFINITION.match(self._command) is not None
        self._stack.append(_Group("{", is_text, token.start(), defines))
        self._command = ""

    def _read_in_use(self, token: re.Match[str]) -> None:
        """Read a token that stands outside any definition."""
        top, mark, start = self._stack[-1], token[0], token.start()
        if mark == "$":
            self._read_dollar(token)
        elif token["end"] or mark in _OPENER_OF:
            self._close(token["end"] or _OPENER_OF[mark], token)
        elif token["begin"] or token["maths"]:
            is_text = top.is_text and _TEXT_ENVIRONMENT.fullmatch(token["begin"] or "") is not None
            self._stack.append(_Group(token["begin"] or mark, is_text, start))
        elif token["special"] and top.is_text:
            escape = r"\^{}" if mark == "^" else f"\\{mark}"
            reason = f"{mark} is special in {self._around(start)}; write {escape} for it in text"
            self.faults.append(Fault(mark, reason, may_be_custom=True))
        elif token["comment"] and self._is_percent_sign(start):
            reason = f"% starts a comment in {self._around(start)}; write \\% for a percent sign"
            self.faults.append(Fault("%", reason, hides=True))

    def _is_percent_sign(self, at: int) -> bool:
        in_text = self._stack[-1].is_text and _AFTER_NUMBER_IN_TEXT.match(self._text, at)
        return bool(in_text or _AFTER_NUMBER.match(self._text, at))

    def _read_dollar(self, token: re.Match[str]) -> None:
        top = self._stack[-1]
        if top.mark != "$":
            self._stack.append(_Group("$", False, token.start()))
        elif top.start == token.start() - 1:
            self._stack[-1] = top._replace(mark="$$")
        else:
            self._stack.pop()
            if _TWO_PRICES.match(self._text, top.start):
                reason = f"$ starts a formula in {self._around(top.start)}; write \\$ for a dollar sign"
                self.faults.append(Fault("$", reason))
        if top.mark == "$$" and self._text.startswith("$", token.end()):
            self._stack[-2:] = [_Group("$", False, top.start)]

    def _close(self, mark: str, token: re.Match[str]) -> None:
        if not any(group.mark == mark for group in self._stack[-20:]):
            reason = f"{token[0]} closes nothing in {self._around(token.start())}; keep what opened it"
            self.faults.append(Fault("pairs", reason, hides=True))
            return
        while (group := self._stack.pop()).mark != mark:
            self._unclosed(group)
        self.outline.pairs.append(Pair(mark, Span(group.start, group.start + 1), Span(*token.span())))

    def _unclosed(self, group: _Group) -> None:
        advice = "close it, or write \\$ for a dollar sign" if group.mark == "$" else "close it"
        reason = f"the {group.mark} in {self._around(group.start)} is not closed; {advice}"
        self.faults.append(Fault("pairs", reason, hides=True))

    def _around(self, offset: int) -> str:
        return shown(self._text[max(0, offset - 20) : offset + 25])
