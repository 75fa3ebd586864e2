"""Statements and functions in code, found by indentation and brackets, for where no parser helps."""

import re

from burnish.core.draft import File, Span

_FUNCTION = re.compile(r"\s*(?:\w+ )*(?:def|fn|func|function|sub)\b")
_DEFINED = re.compile(r"[ \t]*(?:\w+ +)*?(?:(?:defp?|fn|func|function|sub|class) +(?:\w+[.:])?(\w+)|(\w+) *=(?!=))")


def statement_around(file: File, span: Span, longest: int | None) -> Span:
    """The lines of `span`, with what continues them or is nested under them."""
    first = file.line_at(span.start)
    flagged = last = file.line_at(max(span.start, span.end - 1))
    for number in range(last + 1, len(file.line_starts) + 1):
        line = _line(file, number)
        if not line.strip():
            continue
        closes = line.lstrip()[0] in ")]}" and _indent(line) == _indent(_line(file, first)) and last > flagged
        if _indent(line) <= _indent(_line(file, first)) and not closes:
            break
        if longest and number - first > longest:
            return file.lines(first, flagged)
        last = number
    return file.lines(first, last)


def function_around(file: File, span: Span, longest: int) -> Span:
    """The enclosing function, else the outermost enclosing block that is not too long."""
    found = statement_around(file, span, longest)
    first = top = file.line_at(span.start)
    for number in range(first - 1, max(0, first - longest), -1):
        if _FUNCTION.match(_line(file, top)):
            break
        line = _line(file, number)
        if line.strip() and line.lstrip()[0] not in ")]}{" and _indent(line) < _indent(_line(file, top)):
            top, block = number, statement_around(file, file.lines(number), longest)
            found = block if block.end >= found.end else found
    return found


def name_at(file: File, line_start: int) -> str | None:
    """The name that the line defines."""
    found = _DEFINED.match(file.text, line_start)
    return (found[1] or found[2]) if found else None


def _line(file: File, number: int) -> str:
    return file.lines(number).of(file.text)


def _indent(line: str) -> int:
    return len(line.expandtabs()) - len(line.expandtabs().lstrip())
