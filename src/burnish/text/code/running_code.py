"""The part of a text that runs: its tokens, without comments, docstrings or layout."""

from collections.abc import Iterator
from typing import NamedTuple

from burnish.text.code import grammar
from burnish.text.code.tree import Node, tree_of
from burnish.text.draft import File, Span

_TYPES = {"type", "type_annotation", "type_parameters", "type_arguments", "type_alias_declaration"}


class Token(NamedTuple):
    text: str
    within: tuple[str, ...]
    """The kinds of the nodes that hold it, from the outermost."""
    span: Span


def changed_lines(path: str, old: File, was: Span, new: File, now: Span) -> list[int] | None:
    """The lines of `now` that hold code, where `now` replaces `was`. None if both run alike.

    A deletion of code gives an empty list. Without a parser, every line is taken for code.
    """
    before, after = _tokens(path, old, was), _tokens(path, new, now)
    if before is None or after is None:
        return list(_lines(new, now))
    if [token[:2] for token in before] == [token[:2] for token in after]:
        return None
    changed = (Span(max(token.span.start, now.start), min(token.span.end, now.end)) for token in after)
    return sorted({line for span in changed for line in _lines(new, span)})


def differs_only_in_types(path: str, old: File, was: Span, new: File, now: Span) -> bool:
    """Whether the two have the same tokens outside type annotations. Some programs do read those as they run."""

    def untyped(tokens: list[Token]) -> list[str]:
        return [each.text for each in tokens if _TYPES.isdisjoint(each.within) and each.text not in (":", "->")]

    before, after = _tokens(path, old, was), _tokens(path, new, now)
    return before is not None and after is not None and untyped(before) == untyped(after)


def holds_only_imports(path: str, file: File, span: Span) -> bool:
    tokens = _tokens(path, file, span)
    return tokens is not None and all(not grammar.IMPORTS.isdisjoint(token.within) for token in tokens)


def is_docstring(node: Node) -> bool:
    """Whether the node is a statement of Python that is only a string."""
    *_, root = node.lineage()
    only_a_string = node.kind == "expression_statement" and [child.kind for child in node.children] == ["string"]
    return root.kind == "module" and only_a_string


def _lines(file: File, span: Span) -> range:
    return range(file.line_at(span.start), file.line_at(span.end - 1) + 1) if span.end > span.start else range(0)


def _tokens(path: str, file: File, span: Span) -> list[Token] | None:
    if span.start == span.end:
        return []
    tree = tree_of(path, file.text)
    return None if tree is None or tree.has_error(span) else list(_leaves(tree.root, span))


def _leaves(root: Node, span: Span) -> Iterator[Token]:
    waiting: list[tuple[Node, tuple[str, ...]]] = [(node, ()) for node in reversed(root.overlapping(span))]
    while waiting:
        node, within = waiting.pop()
        if node.kind in grammar.COMMENTS or (node.kind == "expression_statement" and is_docstring(node)):
            continue
        if node.named and node.kind in grammar.STRINGS:
            yield Token(_with_one_kind_of_quote(node.text), within, node.span)
        elif node.children:
            inner = within if node.kind == "parenthesized_expression" else (*within, node.kind)
            waiting += [(child, inner) for child in reversed(node.overlapping(span))]
        elif not _is_layout(node):
            yield Token(node.text, within, node.span)


def _is_layout(leaf: Node) -> bool:
    """Whether the leaf is punctuation whose effect shows in the nodes around the other tokens."""
    if leaf.text == ",":
        following = leaf.sibling(1)
        return following is None or (
            following.text in ")]}" and leaf.parent is not None and leaf.parent.kind != "subscript"
        )
    if leaf.text in ("(", ")"):
        return leaf.parent is not None and leaf.parent.kind in (
            "parenthesized_expression",
            "import_from_statement",
            "tuple",
        )
    return leaf.text.strip() in (";", "\\", "")


def _with_one_kind_of_quote(string: str) -> str:
    """A shell expands `$` only between double quotes, so a string with one keeps its own."""
    if "$" in string or not string.endswith("'"):
        return string
    return string[:-1].replace("'", '"', 1) + '"'
