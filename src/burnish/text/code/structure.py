"""Statements, functions and their names in a parse tree."""

from burnish.text.code import grammar
from burnish.text.code.tree import Node
from burnish.text.draft import Span

_NAME_FIELDS = ("name", "declarator", "definition", "declaration", "left", "property", "key", "field", "attribute")


def is_body(node: Node) -> bool:
    return node.named and (node.kind in grammar.BODIES or node.kind in grammar.LABELLED_BODIES)


def is_statement(node: Node) -> bool:
    """Whether it is a whole statement, declaration or member, or a comment among them."""
    parent = node.parent
    if parent is None or not node.named or node.kind in grammar.CLAUSES:
        return False
    if parent.kind in grammar.LABELLED_BODIES:
        return node.kind.endswith(("statement", "declaration", "definition", "_def", "include", "comment"))
    return parent.kind in grammar.BODIES


def statement_of(node: Node) -> Node | None:
    return next(filter(is_statement, node.lineage()), None)


def extent(node: Node) -> Span:
    """A statement's span with its decorators and attributes. For one of those, the span of its statement."""
    first = last = node
    while (before := first.sibling(-1)) and before.kind in grammar.PREFIXES:
        first = before
    while last.kind in grammar.PREFIXES and (after := last.sibling(1)) and after.named:
        last = after
    return Span(first.start, last.end)


def is_function(node: Node) -> bool:
    """Whether it declares a function, or gives a name to an anonymous one."""
    return node.kind in grammar.FUNCTIONS or (node.kind in grammar.BINDINGS and _binds_function(node))


def function_of(node: Node) -> Node | None:
    """The innermost function with a name that holds the node, or that the node declares or decorates."""
    return next(filter(is_function, map(unwrapped, node.lineage())), None)


def unwrapped(node: Node) -> Node:
    """The declaration itself, without its decorators, `export`, `const` or the like."""
    while node.kind in grammar.PREFIXES and (after := node.sibling(1)):
        node = after
    while node.kind in grammar.WRAPPERS or node.kind in grammar.HOLDERS:
        inner = [child for child in node.children if child.named and child.kind not in grammar.COMMENTS]
        if not inner or (len(inner) > 1 and node.kind in grammar.HOLDERS):
            break
        node = inner[-1]
    return node


def wrapped(node: Node) -> Node:
    """The declaration with all that `unwrapped` takes off."""
    declared = node
    while node.parent and unwrapped(node.parent) is declared:
        node = node.parent
    return node


def name_node(node: Node) -> Node | None:
    """The name that a declaration or an assignment defines."""
    found: Node | None = unwrapped(node)
    if found and not found.kind.endswith(grammar.DECLARING) and found.kind not in grammar.BINDINGS:
        return None
    while found and found.children:
        named = (child for child in found.children if child.kind.endswith(("identifier", "declarator")))
        found = found.field(*_NAME_FIELDS) or next(named, None)
    return found


def _binds_function(binding: Node) -> bool:
    value = binding.field("value", "right")
    if value is None or value.kind not in grammar.CALLBACKS or value.kind == "lambda":
        return False
    # Among the options of a call, as in `{onDone: () => ...}`, it is a callback.
    holder = binding.parent and binding.parent.parent
    return not (binding.kind == "pair" and holder and holder.kind == "arguments")
