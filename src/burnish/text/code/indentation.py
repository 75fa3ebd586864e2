"""Statements and functions in code, found by indentation and brackets, for where no parser helps."""

from burnish.text.code.units import Kind, Unit
from burnish.text.draft import File, Span, indent_of, split_lines
from burnish.text.patterns import regex

_FUNCTION = regex(r"\s*(?:\w+ )*(?:def|fn|func|function|sub)\b")
_DEFINED = regex(r"[ \t]*(?:\w+ +)*?(?:(?:defp?|fn|func|function|sub|class) +(?:\w+[.:])?(\w+)|(\w+) *=(?!=))")
_CLASS = regex(r"\s*(?:[\w()]+ )*(?:class|module|defmodule|impl|namespace|object|trait|interface|mod)\b[^=]*$")
_CONTINUES = regex(r"\s*(?:[)\]}{]|(?:end\w*|fi|done|esac|else|elif|elsif|except|finally|catch|rescue|where)\b)")
_LEADS_IN = regex(r"\s*(?:@|#(?!\s*(?:include|define|if|endif))|//|/\*|--)")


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
    return _name(file.text[line_start : line_start + 200])


def outline(text: str) -> Unit:
    """Divide a file into units by indentation. Each line starts one, unless it is nested under another or closes it."""

    def children(parent: Unit) -> list[Unit]:
        if not parent.has_members:
            return []
        blocks = _blocks(text, parent.span if parent.kind == "file" else _inside(text, parent.span))
        return [Unit(_kind(head), span, parent, children, _name(head), (indent_of(head),)) for span, head in blocks]

    return Unit("file", Span(0, len(text)), None, children)


def _blocks(text: str, within: Span) -> list[tuple[Span, str]]:
    """Each block with its first line of code."""
    blocks: list[tuple[Span, str]] = []
    end = within.start
    for line in split_lines(within.of(text)):
        start, end = end, end + len(line)
        if not line.strip():
            continue
        span, head = blocks[-1] if blocks else (None, "")
        if span and (_indent(line) > _indent(head) or _CONTINUES.match(line)):
            blocks[-1] = Span(span.start, end), head
        elif span and span.end == start and _LEADS_IN.match(head):
            blocks[-1] = Span(span.start, end), line
        else:
            blocks.append((Span(start, end), line))
    return blocks


def _inside(text: str, block: Span) -> Span:
    """The lines that are indented under a block's first line of code."""
    lines = split_lines(block.of(text))
    depth = _indent(lines[0])
    inner = [index for index, line in enumerate(lines) if line.strip() and _indent(line) > depth]
    head = next((index for index, line in enumerate(lines) if _CLASS.match(line[:200])), 0)
    inner = [index for index in inner if index > head]
    if not inner:
        return Span(block.end, block.end)
    return Span(block.start + sum(map(len, lines[: inner[0]])), block.end - sum(map(len, lines[inner[-1] + 1 :])))


def _kind(head: str) -> Kind:
    if _LEADS_IN.match(head):
        return "comment"
    if _CLASS.match(head[:200]):
        return "class"
    return "function" if _FUNCTION.match(head[:200]) or head.rstrip().endswith(") {") else "statement"


def _name(head: str) -> str | None:
    found = _DEFINED.match(head[:200])
    return (found[1] or found[2]) if found else None


def _line(file: File, number: int) -> str:
    return file.lines(number).of(file.text)


def _indent(line: str) -> int:
    return len(indent_of(line).expandtabs())
