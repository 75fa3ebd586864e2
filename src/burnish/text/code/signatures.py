"""Read a function's parameters and return type, and find the calls that a change lies in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from burnish.text.code import grammar, structure
from burnish.text.code.tree import Node
from burnish.text.code.words import WORD
from burnish.text.diff import TOKEN
from burnish.text.draft import Span
from burnish.text.patterns import regex

_CALLEE = regex(r"([\w$]+)(?:(?:::)?<[^()]*>|\[[^()]*\])?[!\s]*$")

Tokens = tuple[str, ...]


class Signature(NamedTuple):
    shape: Tokens
    """The parameters' names, with their types in a language that enforces them."""
    defaults: Tokens
    types: dict[str, Tokens]
    """The annotations that the language does not enforce, by parameter."""
    result: Tokens
    """The return type, or the type of a field or constant."""
    is_async: bool


def signature_of(language: str, node: Node) -> Signature:
    declared = structure.unwrapped(node)
    chain = [declared]
    while not chain[-1].field("parameters") and (inner := chain[-1].field("declarator", "value", "right")):
        chain.append(inner)
    function = chain[-1] if chain[-1].field("parameters") else declared
    result = _tokens(function.field("return_type", "result") or declared.field("type"))
    result += tuple("*" for each in chain if each.kind == "pointer_declarator")
    result += tuple(child.text for child in declared.children if child.kind == "throws")
    is_async = any(child.kind == "async" or child.kind == "function_modifiers" for child in function.children)
    parameters = function.field("parameters")
    if parameters is None:  # Some grammars give the parameters no field.
        listed = (_tokens(child) for child in function.children if "parameter" in child.kind)
        return Signature(tuple(token for tokens in listed for token in tokens), (), {}, result, is_async)
    if language not in grammar.GRADUALLY_TYPED:
        return Signature(_tokens(parameters), (), {}, result, is_async)
    shape: Tokens = ()
    defaults: Tokens = ()
    types = {}
    for parameter in parameters.children:
        annotation, default = parameter.field("type"), parameter.field("value", "right")
        name = parameter.children[0] if annotation or default else parameter
        if parameter.named:
            shape += _tokens(name)
            defaults += _tokens(default)
            types[name.text] = _tokens(annotation)
    return Signature(shape, defaults, types, result, is_async)


def callees(node: Node, text: str) -> Iterator[Span]:
    """Yield the name of each call whose brackets hold the node, and its first argument, which may be a function."""
    for each in node.lineage():
        if structure.is_body(each):
            return
        if not each.children or "parameter" in each.kind:
            continue
        opening = each.children[0].kind
        if opening in ("(", "{") and (found := _CALLEE.search(text, max(0, each.start - 80), each.start)):
            yield Span(*found.span(1))
        is_handed = opening == "(" and len(each.children) > 3
        if (is_handed or each.kind.startswith("jsx_")) and (found := WORD.match(text, each.start + 1)):
            yield Span(*found.span())


def _tokens(node: Node | None) -> Tokens:
    """The node's tokens, without commas and comments, which a formatter may add."""
    if node is None or node.kind in grammar.COMMENTS:
        return ()
    code = re.sub(r"//.*|/\*[\s\S]*?\*/", "", node.text)
    return tuple(token for token in TOKEN.findall(code) if token != ",")
