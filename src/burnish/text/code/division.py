"""Divide two versions of a file into units: by their parse trees if both are sound, else by indentation."""

from collections.abc import Iterator
from functools import lru_cache

from burnish.text.code import grammar, indentation, structure
from burnish.text.code.imports import import_at, read_import
from burnish.text.code.tree import Node, Tree, tree_of
from burnish.text.code.units import Kind, Unit
from burnish.text.code.validity import parses
from burnish.text.draft import File, Span

LONGEST_ERROR = 2000


@lru_cache(maxsize=8)
def outlines(path: str, old: str, new: str) -> tuple[Unit, Unit]:
    """Divide both versions into units in the same way, so that a syntax error in one does not shift its borders."""
    before, after = tree_of(path, old), tree_of(path, new)
    if before and after and _is_sound(path, before, old) and _is_sound(path, after, new):
        newly_broken = old and len(after.errors) > len(before.errors) and not parses(path, new)
        if not newly_broken:
            return _Outline(before, old).whole(), _Outline(after, new).whole()
    return indentation.outline(old), indentation.outline(new)


def _is_sound(path: str, tree: Tree, text: str) -> bool:
    return parses(path, text) is not False and all(end - start <= LONGEST_ERROR for start, end in tree.errors)


class _Outline:
    def __init__(self, tree: Tree, text: str) -> None:
        self.tree = tree
        self.file = File(text)

    def whole(self) -> Unit:
        return Unit("file", Span(0, len(self.file.text)), None, self._children, node=self.tree.root)

    def _children(self, unit: Unit) -> list[Unit]:
        if unit.node is None or unit.kind in ("comment", "import"):
            return []
        if unit.kind == "file":
            return self._members(unit, unit.node)
        if unit.has_members and (body := self._member_list(unit.node)):
            return self._members(unit, body)
        return list(self._nested(unit, unit.node))

    def _members(self, parent: Unit, body: Node) -> list[Unit]:
        nodes = list(filter(structure.is_statement, body.children))
        if body.parent and nodes and structure.unwrapped(nodes[0]).kind == "string":
            del nodes[0]  # A docstring belongs to its class.
        members = []
        for group in self._groups(nodes):
            code = [node for node in group if node.kind not in grammar.COMMENTS | grammar.PREFIXES]
            span = Span(group[0].start, group[-1].end)
            if parent.kind != "file" and not self._has_own_lines(span):
                continue
            if len(code) == 1:
                members.append(self._unit(parent, code[0], span))
            else:
                kind: Kind = "statement" if code else "comment"
                members.append(Unit(kind, self._lines(span), parent, self._children, setting=self._setting(group[-1])))
        return members

    def _groups(self, nodes: list[Node]) -> list[list[Node]]:
        """Join the statements that share a line, and each to the comments and decorators just above it."""
        groups: list[list[Node]] = []
        leads_in = False
        for node in nodes:
            is_lead = node.kind in grammar.COMMENTS | grammar.PREFIXES
            if groups and self._belongs_with(groups[-1][-1], node, leads_in=leads_in):
                groups[-1].append(node)
                leads_in = leads_in and is_lead
            else:
                groups.append([node])
                leads_in = is_lead
        return groups

    def _belongs_with(self, before: Node, node: Node, *, leads_in: bool) -> bool:
        distance = self.file.line_at(node.start) - self.file.line_at(before.end - 1)
        return distance <= 0 or before.kind in grammar.PREFIXES or (leads_in and distance == 1)

    def _nested(self, parent: Unit, top: Node) -> Iterator[Unit]:
        """The outermost functions and classes within a statement."""
        itself = structure.unwrapped(top)
        in_function = structure.function_of(top) is not None
        waiting = itself.children[::-1]
        while waiting:
            node = waiting.pop()
            if not node.named or node.kind in grammar.PREFIXES:
                continue
            declared = structure.unwrapped(node)
            nests = structure.is_function(declared) or declared.kind in grammar.CLASSES
            if (nests or (not in_function and _label(declared))) and self._has_own_lines(span := self._led(node)):
                yield self._unit(parent, node, span)
            elif self._is_multiline(node):
                waiting += node.children[::-1]

    def _led(self, node: Node) -> Span:
        """The node's span, with the decorators and comments just above it."""
        first = node
        while (before := first.sibling(-1)) and before.kind in grammar.COMMENTS | grammar.PREFIXES:
            if not self._belongs_with(before, first, leads_in=True) or self._before(before.start).strip():
                break
            first = before
        return Span(first.start, node.end)

    def _unit(self, parent: Unit, node: Node, span: Span) -> Unit:
        kind, name = self._identity(node)
        return Unit(kind, self._lines(span), parent, self._children, name, self._setting(node), node)

    def _identity(self, node: Node) -> tuple[Kind, str | None]:
        declared = structure.unwrapped(node)
        name_node = structure.name_node(node)
        name = name_node.text if name_node else None
        if structure.is_function(declared):
            return "function", name
        if label := _label(declared):
            return "function", label
        if self._member_list(node):
            return "namespace" if {node.kind, declared.kind} & grammar.NAMESPACES else "class", name
        if statement := import_at(node):
            imported = read_import(self.tree.language, statement.text)
            if imported.names:
                return "import", " ".join(sorted(imported.names))
        return "statement", name

    def _member_list(self, node: Node) -> Node | None:
        """The body of a class, a namespace or the like."""
        while not structure.is_body(node) or node.kind in grammar.CLASSES:
            inner = [child for child in node.children if self._is_multiline(child) or structure.is_body(child)]
            if not inner or node.kind in grammar.CALLBACKS:
                return None
            node = inner[-1]
        is_list = node.kind in grammar.MEMBER_LISTS or (node.parent and node.parent.kind in grammar.CLASSES)
        return node if is_list else None

    def _setting(self, node: Node) -> tuple[str, ...]:
        indent = self._before(node.start) if self.tree.language == "python" else ""
        comma = "," if self._after(node.end).startswith(",") else ""
        return indent, comma, node.parent.kind if node.parent else ""

    def _has_own_lines(self, span: Span) -> bool:
        rest = self._after(span.end).lstrip(",; \t")
        return not self._before(span.start).strip() and (not rest or rest.startswith(("//", "#")))

    def _before(self, offset: int) -> str:
        return self.file.text[self.file.line_starts[self.file.line_at(offset) - 1] : offset]

    def _after(self, offset: int) -> str:
        return self.file.text[offset : self._lines(Span(offset - 1, offset)).end].strip()

    def _lines(self, span: Span) -> Span:
        starts = self.file.line_starts
        last = self.file.line_at(max(span.start, span.end - 1))
        end = starts[last] if last < len(starts) else len(self.file.text)
        return Span(starts[self.file.line_at(span.start) - 1], end)

    def _is_multiline(self, node: Node) -> bool:
        return self.file.line_at(node.start) < self.file.line_at(node.end - 1)


def _label(node: Node) -> str | None:
    """The text that names a callback, as in `test("adds", () => ...)`."""
    arguments = node.field("arguments") if node.kind in ("call", "call_expression") else None
    if arguments is None:
        return None
    parts = [part for part in [*arguments.children, node.children[-1]] if part.named]
    has_callback = any(part.kind in grammar.CALLBACKS for part in parts)
    return parts[0].text if has_callback and parts[0].kind in grammar.STRINGS else None
