"""Find the parts of a file of code: a definition by its name, the imports, the constants and a docstring."""

import re
from functools import lru_cache

from burnish.text.code import grammar, indentation, structure
from burnish.text.code.enclosing import statement_around, trimmed
from burnish.text.code.imports import import_at
from burnish.text.code.tree import Node, tree_of
from burnish.text.draft import File, Span

LINES_WITHOUT_IMPORTS = 5


def defined_as(path: str, file: File, name: str) -> list[Span]:
    """The whole statements that define a name. `Class.method` and `Type::method` narrow it to that owner's."""
    *owners, own = re.split(r"\.|::|#", name.strip().removesuffix("()"))
    if not own:
        return []
    places = [Span(*found.span()) for found in re.finditer(rf"(?<![\w$]){re.escape(own)}(?![\w$])", file.text)]
    tree = tree_of(path, file.text)
    if tree is None:
        starts = [file.lines_around(place) for place in places]
        lines = [line for line in starts if indentation.name_at(file, line.start) == own]
        return list(dict.fromkeys(indentation.statement_around(file, line, None) for line in lines))
    nodes = [node for node in map(tree.node_around, places) if _is_defined_name(node)]
    if owners:
        nodes = [node for node in nodes if _is_owned_by(node, owners[-1])] or nodes
    return list(dict.fromkeys(statement_around(path, file, node.span, longest=None) for node in nodes))


def head_of(path: str, file: File, longest: int) -> Span:
    """A file's imports at the top level, or else its first few lines, in about `longest` characters at most."""
    tree = tree_of(path, file.text)
    statements = tree.root.children if tree else []
    imports = [each for each in statements if _is_import(each)]
    if not imports:
        return Span(0, min(longest, file.lines(1, LINES_WITHOUT_IMPORTS).end))
    start = imports[0].start
    end = max((each.end for each in imports if each.end - start <= longest), default=start + longest)
    return Span(file.lines_around(Span(start, start)).start, end)


@lru_cache(maxsize=16)
def constants(path: str, file: File) -> list[tuple[str, Span]]:
    """The names that are assigned outside any function, in the file or in its classes, each with its statement."""
    tree = tree_of(path, file.text)
    found, bodies = [], [tree.root] if tree else []
    while bodies:
        for statement in bodies.pop().children:
            declared, name = structure.unwrapped(statement), structure.name_node(statement)
            if declared.kind in grammar.CLASSES:
                bodies += filter(None, [declared.field("body")])
            elif name and not structure.is_function(declared) and not _is_import(statement):
                found.append((name.text, file.lines_around(statement.span)))
    return found


def docstring_of(path: str, file: File, span: Span) -> Span | None:
    """The docstring of the function or class that the span holds."""
    tree = tree_of(path, file.text)
    body = structure.unwrapped(tree.node_around(trimmed(file.text, span))).field("body") if tree else None
    first = next(iter(body.children), None) if body else None
    return first.span if first and structure.unwrapped(first).kind == "string" else None


def _is_import(node: Node) -> bool:
    return import_at(node) is not None or node.kind in ("import_list", "package_clause")


def _is_defined_name(node: Node) -> bool:
    holders = [each for each in node.lineage() if each is not node][:3]
    return any(each.kind not in grammar.IMPORTS and structure.name_node(each) is node for each in holders)


def _is_owned_by(node: Node, owner: str) -> bool:
    """Whether the first line of something around it names the owner, as a class, an `impl` or a receiver does."""
    headers = (each.text.partition("\n")[0] for each in node.lineage() if each.parent and not structure.is_body(each))
    return any(owner in re.findall(r"[\w$]+", header) for header in headers)
