"""What a stretch of code defines, and how to empty its functions so that they exist but do nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence

from burnish.text.code import grammar, structure
from burnish.text.code.running_code import is_docstring
from burnish.text.code.tree import Node, tree_of
from burnish.text.draft import Span

# Each is conditional, so that a compiler still takes the rest of the body as used.
_RETURNS = {
    "javascript": "if (true) return;",
    "typescript": "if (true as boolean) return undefined as never;",
    "tsx": "if (true as boolean) return undefined as never;",
    "rust": "if true { return Default::default(); }",
    "php": "if (true) return null;",
}
_BLANK = (
    "(lambda same: ().__class__.__class__('Blank', (), {'__getattr__': same, '__getitem__': same, '__call__': same, "
    "'__next__': same, '__enter__': same, '__iter__': lambda self: ().__iter__(), '__len__': lambda self: 0, "
    "'__exit__': lambda *given: None})())(lambda *given, **named: given[0])"
)
"""A value that is empty and equals nothing, but can be used. With None, `list(f())` would fail with no assertion.

It names no built-in, since the function may have a parameter called `type`.
"""
_JAVA_VALUES = {"void_type": "", "boolean_type": "false", "integral_type": "0", "floating_point_type": "0"}


def defined_names(path: str, text: str) -> Counter[tuple[str, ...]]:
    """Count the names that other code can use. A parameter's comes after its function's, and any other stands alone."""
    tree = tree_of(path, text)
    names: Counter[tuple[str, ...]] = Counter()
    for node in _outside_functions(tree.root, Span(0, len(text))) if tree else ():
        if node.named and node is structure.unwrapped(node) and (name := structure.name_node(node)):
            names[name.text,] += 1
            parameters = _callable(node).field("parameters") if structure.is_function(node) else None
            named = [each for each in parameters.children if each.named] if parameters else []
            names.update((name.text, _first_word(each).text) for each in named)
    return names


def functions_at(path: str, text: str, span: Span) -> list[Node]:
    """The outermost functions that the span reaches into."""
    tree = tree_of(path, text)
    return list(filter(structure.is_function, _outside_functions(tree.root, span))) if tree else []


def functions_within(path: str, text: str, span: Span) -> list[Node]:
    """The outermost functions that lie wholly in the span."""
    return [node for node in functions_at(path, text, span) if span.start <= node.start and node.end <= span.end]


def bodies_at(path: str, text: str, span: Span) -> list[Span]:
    return [body.span for node in functions_at(path, text, span) if (body := _callable(node).field("body"))]


def name_of(function: Node) -> str:
    name = structure.name_node(function)
    return name.text if name else ""


def emptied(path: str, text: str, functions: Sequence[Node]) -> str:
    """Make these functions return at once. Beside others a constructor is spared, since they need it."""
    tree = tree_of(path, text)
    assert tree
    others = [node for node in functions if name_of(node) not in grammar.CONSTRUCTORS]
    for function in sorted(others or functions, key=lambda node: -node.start):
        if change := _early_return(tree.language, _callable(function), text):
            span, new = change
            text = text[: span.start] + new + text[span.end :]
    return text


def _outside_functions(root: Node, span: Span) -> Iterator[Node]:
    """Yield the nodes that the span reaches, in order, without going into a function."""
    waiting = root.overlapping(span)[::-1]
    while waiting:
        yield (node := waiting.pop())
        if not structure.is_function(node):
            waiting += node.overlapping(span)[::-1]


def _callable(function: Node) -> Node:
    """The node with the parameters and the body: the value, where a name is given to an anonymous function."""
    return (function.kind in grammar.BINDINGS and function.field("value", "right")) or function


def _first_word(node: Node) -> Node:
    while inner := next((child for child in node.children if child.named), None):
        node = node.field("name", "pattern") or inner
    return node


def _early_return(language: str, function: Node, text: str) -> tuple[Span, str] | None:
    body = function.field("body")
    if body is None:
        return None
    if language in ("python", "ruby"):
        code = (each for each in body.children if each.kind not in grammar.COMMENTS and not is_docstring(each))
        if (first := next(code, None)) is None:
            return None
        margin = text[text.rfind("\n", 0, first.start) + 1 : first.start]
        statement = f"return {_blanks(function)}".strip() if language == "python" else "return"
        return Span(first.start, first.start), f"{statement}; " if margin.strip() else f"{statement}\n{margin}"
    if function.kind == "arrow_function" and not structure.is_body(body):
        return body.span, f"{{ {_RETURNS[language]} return ({body.text}); }}"
    early = _returning(language, function)
    return (Span(body.start + 1, body.start + 1), f" {early} ") if early else None


def _blanks(function: Node) -> str:
    """As many blanks as a Python function returns values. A generator or a special method gets none."""
    inner = list(_outside_functions(function, function.span))
    if name_of(function).startswith("__") or any(node.kind == "yield" for node in inner):
        return ""
    values = [node.children[1] for node in inner if node.kind == "return_statement" and node.children[1:]]
    several = [each for each in values if each.kind in ("expression_list", "tuple")]
    count = sum(child.named for child in several[0].children) if several else len(values[:1])
    return ", ".join([_BLANK] * count)


def _returning(language: str, function: Node) -> str | None:
    if language == "java":
        kind = function.field("type")
        return f"if (true) return {_JAVA_VALUES.get(kind.kind, 'null')};" if kind else None
    if language in grammar.PROTOTYPED:
        return _returning_in_c(function, is_cpp=language == "cpp")
    if language != "go":
        return _RETURNS.get(language)
    result = function.field("result")
    types = [result] if result else []
    if result and result.kind == "parameter_list":
        types = [each for each in result.children if each.named and not each.field("name")]
    return f"if true {{ return {', '.join(f'*new({each.text})' for each in types)} }};"


def _returning_in_c(function: Node, *, is_cpp: bool) -> str | None:
    kind, declarator = function.field("type"), function.field("declarator")
    if not kind or not declarator or kind.text == "auto" or declarator.kind == "reference_declarator":
        return None
    if declarator.kind == "pointer_declarator":
        return "if (1) return 0;"
    if kind.text == "void":
        return "if (1) return;"
    return "if (1) return {};" if is_cpp else f"if (1) return ({kind.text}){{0}};"
