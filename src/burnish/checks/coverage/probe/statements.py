"""Find the statements of a Python file, and make each one set a mark when it runs."""

from __future__ import annotations

import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PLACEHOLDER = "\0the marks of Burnish's probe"
"""A constant that stands for the marks until the code is compiled."""
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def most_slots(source: bytes) -> int:
    """No file has more statements than this."""
    return sum(map(source.count, (b"\n", b"\r", b";", b":"))) + 1


class Marked:
    """A file's syntax tree, with a mark before each statement. Lines and columns stay as they were."""

    def __init__(self, source: bytes, first_slot: int) -> None:
        self.tree = ast.parse(source)
        self.statements: list[list[int]] = []
        """The first line, last line and slot of each. A compound statement spans only its header."""
        self._lines, self._next_slot = source.splitlines(), first_slot
        self._mark_within(self.tree, first_slot, in_function=False)

    def _mark_within(self, node: Any, slot: int, *, in_function: bool) -> None:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            in_function = not isinstance(node, ast.ClassDef)
        for field in _BLOCKS:
            if not hasattr(node, field):
                continue
            block = []
            for child in getattr(node, field):
                if field == "cases":  # a pattern has no room for a mark, so it counts as run with its `match`
                    self.statements.append([_start(child), self._end(child), slot])
                    self._mark_within(child, slot, in_function=in_function)
                elif field == "handlers":
                    self._mark_handler(child, in_function=in_function)
                elif _does_something(child, in_function=in_function):
                    own = self._add(child)
                    block.append(_mark(own, child))
                    self._mark_within(child, own, in_function=in_function)
                block.append(child)
            setattr(node, field, block)

    def _mark_handler(self, handler: ast.ExceptHandler, *, in_function: bool) -> None:
        """Mark an `except` clause as run when an exception reaches it, whether or not that is caught there."""
        slot = self._add(handler)
        self._mark_within(handler, slot, in_function=in_function)
        if handler.type is None:
            handler.body.insert(0, _mark(slot, handler))
            return
        at = _place(handler.type.lineno, handler.type)
        setter = ast.Attribute(ast.Constant(PLACEHOLDER, **at), "__setitem__", ast.Load(), **at)
        call = ast.Call(setter, [ast.Constant(slot, **at), ast.Constant(1, **at)], [], **at)
        handler.type = ast.BoolOp(ast.Or(), [call, handler.type], **at)

    def _add(self, node: ast.AST) -> int:
        slot = self._next_slot
        self._next_slot += 1
        self.statements.append([_start(node), self._end(node), slot])
        return slot

    def _end(self, node: Any) -> int:
        inside = getattr(node, "body", None) or getattr(node, "cases", None)
        if not inside:
            return int(node.end_lineno)
        line = _start(inside[0])
        if hasattr(node, "body") and self._lines[line - 1][: inside[0].col_offset].strip(b" \t\f@"):
            return line  # the body is on the header's line
        line -= 1
        while line > _start(node) and self._lines[line - 1].strip()[:1] in (b"", b"#"):
            line -= 1
        return max(line, _start(node))


def _start(node: Any) -> int:
    first = node.pattern if hasattr(node, "pattern") else next(iter(getattr(node, "decorator_list", ())), node)
    return int(first.lineno)


def _does_something(node: ast.stmt, *, in_function: bool) -> bool:
    """Whether the statement is more than a docstring, a `...` or a word to the compiler."""
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    if isinstance(node, ast.AnnAssign):
        return node.value is not None or not in_function
    if isinstance(node, ast.ImportFrom):
        return node.module != "__future__"
    return not isinstance(node, (ast.Global, ast.Nonlocal))


def _mark(slot: int, before: ast.AST) -> ast.stmt:
    """`marks[slot] = 1`, on the statement's own line, so that another tracer sees no new line or branch."""
    at = _place(_start(before), before)
    target = ast.Subscript(ast.Constant(PLACEHOLDER, **at), ast.Constant(slot, **at), ast.Store(), **at)
    return ast.Assign([target], ast.Constant(1, **at), **at)


def _place(line: int, node: Any) -> dict[str, Any]:
    return {"lineno": line, "end_lineno": line, "col_offset": node.col_offset, "end_col_offset": node.col_offset}
