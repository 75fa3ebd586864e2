"""The statement and the function around a place in code."""

from functools import lru_cache

from burnish.text.code import grammar, indentation, structure
from burnish.text.code.tree import Node, Tree, tree_of
from burnish.text.draft import File, Span

MAX_LINES = 80


def statement_around(path: str, file: File, span: Span, longest: int | None = MAX_LINES) -> Span:
    """The whole lines of the smallest statement, declaration or member that holds the span.

    Where that is over `longest` lines, give its header or the part of it that holds the span.
    """
    tree = tree_of(path, file.text)
    found = _whole_statements(tree, file, file.lines_around(span)) if tree else None
    if tree is None or found is None:
        return indentation.statement_around(file, span, longest)
    if longest and _height(file, found) > longest:
        return _part(tree, file, file.lines_around(span), longest)
    return found


def function_around(path: str, file: File, span: Span) -> Span:
    """The innermost named function with its decorators, else the outermost statement that is not too long."""
    tree = tree_of(path, file.text)
    node = _node_at(tree, file, span)
    if node is None:
        return indentation.function_around(file, span, MAX_LINES)
    if function := structure.function_of(node):
        return _with_lines(file, structure.extent(structure.wrapped(function)), span)
    found = statement_around(path, file, span)
    for statement in filter(structure.is_statement, node.lineage()):
        if _height(file, statement.span) <= MAX_LINES:
            lines = file.lines_around(structure.extent(statement))
            found = Span(min(lines.start, found.start), max(lines.end, found.end))
    return found


def function_name(path: str, file: File, span: Span) -> str | None:
    """The name of the innermost named function, else of what the statement there defines."""
    node = _node_at(tree_of(path, file.text), file, span)
    if node is None:
        return indentation.name_at(file, indentation.function_around(file, span, MAX_LINES).start)
    defining = structure.function_of(node) or structure.statement_of(node)
    name = structure.name_node(defining) if defining else None
    return name.text if name else None


def names_around(path: str, file: File, span: Span) -> list[str]:
    """The names of the classes and functions that hold the span, the outermost first."""
    node = _node_at(tree_of(path, file.text), file, span)
    holders = dict.fromkeys(structure.unwrapped(each) for each in node.lineage() if each.parent) if node else {}
    defining = [each for each in holders if structure.is_function(each) or "class" in each.kind.split("_")]
    return [name.text for name in map(structure.name_node, reversed(defining)) if name]


def trimmed(text: str, span: Span) -> Span:
    """The span without the white space at its ends."""
    inner = span.of(text)
    start = span.end - len(inner.lstrip())
    return Span(start, start + len(inner.strip()))


def _node_at(tree: Tree | None, file: File, span: Span) -> Node | None:
    """The smallest node that holds the span, less any comment at its end. None where that part does not parse."""
    if tree is None:
        return None
    span = trimmed(file.text, span if span.of(file.text).strip() else file.lines_around(span))
    node = tree.node_around(span)
    while len(parts := node.overlapping(span)) > 1 and (parts[-1].kind in grammar.COMMENTS or parts[-1].kind == ";"):
        span = Span(span.start, parts[-2].end)
        node = tree.node_around(span)
    if any(each.kind == "ERROR" for each in node.lineage()):
        return None
    if (function := structure.function_of(node)) and tree.has_error(function.span):
        # Recovery from an error can take in the functions that follow.
        by_indentation = indentation.statement_around(file, Span(function.start, function.start), None)
        if by_indentation.end < function.end and tree.language not in ("c", "cpp"):
            return None
    return node


@lru_cache(maxsize=4)  # the findings of one line come one after another
def _whole_statements(tree: Tree, file: File, lines: Span) -> Span | None:
    """Grow the lines until they cut no statement. None where those do not parse."""
    while True:
        grown = _with_lines(file, _statements(tree, trimmed(file.text, lines)), lines)
        if grown == lines:
            return None if tree.has_error(lines) else lines
        lines = grown


def _statements(tree: Tree, span: Span) -> Span:
    """The run of sibling statements that holds the span."""
    for node in tree.node_around(span).lineage():
        parts = node.overlapping(span)
        code = [part for part in parts if part.kind not in grammar.COMMENTS]
        if not code and any(map(structure.is_body, [node, *node.children])):
            return Span(parts[0].start, parts[-1].end) if parts else span
        if code and all(structure.is_statement(part) or not part.text.strip(";\n") for part in code):
            return Span(structure.extent(parts[0]).start, structure.extent(parts[-1]).end)
    return tree.root.span


@lru_cache(maxsize=4)
def _part(tree: Tree, file: File, lines: Span, longest: int) -> Span:
    """The largest part of a long statement that holds the lines and is short enough."""
    inner = trimmed(file.text, lines)
    found = lines
    for node in tree.node_around(inner).lineage():
        parts = node.overlapping(inner) or [node]
        for part in Span(parts[0].start, parts[-1].end), _header(node, inner), node.span:
            if _height(file, part) <= longest:
                found = _with_lines(file, part, found)
        if structure.is_statement(node):
            break
    return found


def _header(node: Node, span: Span) -> Span:
    """From the node's start to its body, if that comes after the start of the span."""
    for child in node.children:
        if structure.is_body(child) and child.start > span.start and (before := child.sibling(-1)):
            return Span(node.start, before.end)
    return span


def _with_lines(file: File, one: Span, other: Span) -> Span:
    """The whole lines from the first of two spans to the last."""
    one, other = file.lines_around(one), file.lines_around(other)
    return Span(min(one.start, other.start), max(one.end, other.end))


def _height(file: File, span: Span) -> int:
    return file.line_at(max(span.start, span.end - 1)) - file.line_at(span.start) + 1
