"""Read a declaration's header and assigned value, leaving out its parameters and its statements."""

from typing import NamedTuple

from burnish.text.code import grammar, structure
from burnish.text.code.tree import Node
from burnish.text.diff import TOKEN
from burnish.text.draft import Span

_WITHOUT_EFFECT = {",", ";", ":", "->", "=", "=>", "(", ")", "@", "var", "let", "object", "override", "Override"}
_LAYOUT = {",", "'", '"'}


class Declaration(NamedTuple):
    header: list[str]
    """Its keywords, modifiers, decorators and bases, and its type in a language that enforces types."""
    value: list[str]
    """The tokens of what is assigned to it, or of an enum's list."""


def declaration_of(language: str, node: Node, span: Span) -> Declaration:
    """Split a declaration's tokens into header and value. `span` holds the node with its decorators."""
    declaration = Declaration([], [])
    waiting = (node.parent or node).overlapping(span)[::-1]
    while waiting:
        part = waiting.pop()
        if _is_left_out(language, part):
            continue
        if _is_value(part):
            declaration.value.extend(token for token in TOKEN.findall(part.text) if token not in _LAYOUT)
        elif part.children:
            waiting += part.children[::-1]
        elif part.text not in _WITHOUT_EFFECT:
            declaration.header.append(part.text)
    return declaration


def _is_left_out(language: str, part: Node) -> bool:
    if part.kind in grammar.COMMENTS or structure.is_body(part) or part.parent is None:
        return True
    if language in grammar.GRADUALLY_TYPED and part.kind in ("type", "type_annotation", "const"):
        return True
    if part.parent.kind in grammar.CALLBACKS and part is part.parent.field("body", "parameter"):
        return True
    return part is part.parent.field("parameters")


def _is_value(part: Node) -> bool:
    if part.parent is None or part.kind in grammar.CALLBACKS:
        return False
    return part is part.parent.field("value", "right", "body")
