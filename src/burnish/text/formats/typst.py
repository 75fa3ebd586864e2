"""Typst. Emphasis, maths, raw text, strings and brackets must pair up, and labels that are referred to must stay."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

from burnish.text.draft import Span
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.formats.outline import Link, LinkTarget, Outline, Pair
from burnish.text.patterns import regex

_RAW = r"(?P<fence>`{3,}+)(?s:.*?)(?P=fence)|`[^`]*`"
_ANYWHERE = rf"\\.|//.*|/\*(?s:.*?)\*/|{_RAW}|(?P<stray>`|/\*)|(?P<mark>\$|MARKS)"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_STATEMENT = r"#(?:let|set|show|import|include|if|for|while|context)\b"
_EXPRESSION = rf"{_STATEMENT}|#(?:[^\W\d][\w-]*(?:\.[^\W\d][\w-]*)*[(\[]?|[({{\[]|{_STRING}|\d)"
_IN_TEXT = regex(
    r"https?://[^\s\]\[)]*|<(?P<label>[\w:.-]+)>|@(?P<ref>[\w:.-]*\w)|^[ \t]*(?P<heading>=+ )|"
    + _ANYWHERE.replace("MARKS", rf"{_EXPRESSION}|[#\[\]]|(?<![^\W_])[*_]|[*_](?![^\W_])|\n(?=[ \t]*(?:\n|=+ |[-+] ))"),
    re.M,
)
_IN_CODE = regex(rf"{_STRING}|<(?P<label>[\w:.-]+)>|" + _ANYWHERE.replace("MARKS", r'[(){}\[\]"\n]'))
_IN_MATHS = regex(rf'{_STRING}|\\.|(?P<mark>[$"])')
_OPENER_OF = {")": "(", "}": "{", "]": "["}


class Typst(Document):
    markup = regex(rf"(?P<code>{_RAW})|(?<!\\)\$(?:[^$\\]|\\[\s\S]){{1,3000}}\$|(?<![:\\])//.*|{_STATEMENT}[^\n\[]*")

    @cached_property
    def _read(self) -> "_Reader":
        return _Reader(self.text)

    @cached_property
    def outline(self) -> Outline:
        return self._read.outline

    def find_faults(self) -> Iterator[Fault]:
        return iter(self._read.faults)

    def losses(self, new: Self) -> Iterator[Loss]:
        for name in sorted(new._read.variables - self._read.variables):
            if name not in self.text and f"let {name}" not in new.text and "." not in name:
                yield Loss(f"#{name} would be run as code; write \\# for a # that is text")

    def slots(self, part: str) -> list[str]:
        """None, since braces are code."""
        return []


class _Group(NamedTuple):
    mark: str
    """What opened it. A statement, which ends with its line, has "#"."""
    start: int
    must_close: bool = True


class _Reader:
    def __init__(self, text: str) -> None:
        self._text, self._stack = text, [_Group("", 0, must_close=False)]
        self.outline = Outline()
        self.faults: list[Fault] = []
        self.variables: set[str] = set()
        """The names that stand in the text after a #, and are not called."""
        at = 0
        while token := self._pattern.search(text, at):
            at = token.end()
            self._read(token)
        self._close_all_above(0)

    @property
    def _pattern(self) -> re.Pattern[str]:
        mark = self._stack[-1].mark
        return _IN_CODE if mark in ("(", "{", "#") else _IN_MATHS if mark == "$" else _IN_TEXT

    def _read(self, token: re.Match[str]) -> None:
        span = Span(*token.span())
        match token.lastgroup:
            case "label":
                self.outline.targets.append(LinkTarget("project", token["label"].lower(), span))
            case "ref":
                self.outline.links.append(Link("project", token["ref"], "", span))
                if re.fullmatch(r"\w@\w+\.[a-z]{2,4}", self._text[span.start - 1 : span.end]):
                    self._fault(span.start, "@ starts a reference", "write \\@ in an address")
            case "heading":
                self.outline.headings.append(Span(span.start, (self._text + "\n").index("\n", span.end)))
            case "fence":
                self.outline.code.append(span)
            case "stray":
                self._fault(span.start, f"the {token[0]} is not closed", "close it, or put a \\ before it")
            case "mark" if token[0][0] == "#":
                self._read_expression(token[0], span)
            case "mark":
                self._read_mark(token[0], span)

    def _read_expression(self, code: str, span: Span) -> None:
        if code == "#":
            self._fault(span.start, "# starts code", "write \\# for it in text")
        elif code[-1] in "({[":
            self._stack.append(_Group(code[-1], span.end - 1))
        elif re.fullmatch(_STATEMENT, code):
            self._stack.append(_Group("#", span.start, must_close=False))
        elif code[1].isalpha():
            self.variables.add(code[1:])

    def _read_mark(self, mark: str, span: Span) -> None:
        top = self._stack[-1].mark
        if mark == "\n":
            while self._stack[-1].mark in ("#", "*", "_"):
                self._close_all_above(len(self._stack) - 2)
        elif mark == '"':
            self._fault(span.start, "a string is not closed", 'write \\" for a quote within one')
        elif mark in _OPENER_OF or (mark == top and mark in "*_$"):
            self._close(_OPENER_OF.get(mark, mark), span)
        else:  # a [ in text is only text, unless it holds what a function is given
            is_text = mark == "[" and self._pattern is _IN_TEXT and self._text[span.start - 1] not in ")]"
            self._stack.append(_Group(mark, span.start, must_close=not is_text))

    def _close(self, mark: str, span: Span) -> None:
        index = next((at for at in range(len(self._stack) - 1, 0, -1) if self._stack[at].mark == mark), None)
        if index is None:
            self._fault(span.start, f"{span.of(self._text)} closes nothing", "keep what opened it")
            return
        self._close_all_above(index)
        start = self._stack.pop().start
        self.outline.pairs.append(Pair(mark, Span(start, start + 1), span))

    def _close_all_above(self, index: int) -> None:
        while len(self._stack) > index + 1:
            if (group := self._stack.pop()).must_close:
                self._fault(group.start, f"the {group.mark} is not closed", "close it, or put a \\ before it")

    def _fault(self, at: int, what: str, advice: str) -> None:
        around = shown(self._text[max(0, at - 20) : at + 25])
        self.faults.append(Fault(what, f"{what} in {around}; {advice}"))
