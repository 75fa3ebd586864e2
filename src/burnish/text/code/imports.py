"""What an import statement binds, and where from."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from burnish.text.code import grammar
from burnish.text.code.structure import unwrapped
from burnish.text.code.tree import Node
from burnish.text.patterns import regex

_KEYWORD = regex(r"import|from|as|use|pub|type|typeof|static|extern|crate|mod|self|super|require|await|_")
_COMMENT = regex(r"(?<!\S)(?:#|//)[^\n]*|/\*.*?\*/", re.S)
_QUOTED = regex(r"""["'`]([^"'`]*)["'`]""")
_BOUND = regex(r"(?<![\w$])([\w$]++)(?!\s*[.\\]|\s+(?:as|import)\b|\s*:(?!:\s*\{\s*self\b))")
_REQUIRE = regex(r"require\s*\(")
_BRACED = regex(r"\{([^{}]*)\}")

Style = Literal["whole", "part", "namespace"]
"""What a name stands for: a module or its default export, something in it, or all its exports as with `* as`."""


class Import(NamedTuple):
    names: frozenset[str]
    """The names that it binds."""
    source: tuple[str, ...]
    """The other words, such as those of the module's path."""
    is_wildcard: bool
    """It brings in names that it does not state, as a header does."""
    styles: Mapping[str, Style]
    """How it binds each name."""


def import_at(node: Node) -> Node | None:
    """The import that the node is, or that it alone declares."""
    node = unwrapped(node) if node.kind != "export_statement" else node
    if node.kind in grammar.IMPORTS:
        return node
    if node.kind == "variable_declarator" and (value := node.field("value")) and value.kind.endswith("_expression"):
        return node if _REQUIRE.match(value.text) else None
    if node.kind == "export_statement" and node.field("source"):
        return node
    return node if node.kind == "mod_item" and not node.field("body") else None


@lru_cache(maxsize=256)
def read_import(language: str, text: str) -> Import:
    words = re.findall(r"[\w$]+", text)
    if language in ("c", "cpp", "csharp"):
        return Import(frozenset(), tuple(words), is_wildcard=True, styles={})
    text = _COMMENT.sub("", text)
    names = frozenset(name for name in _bound(language, text) if not _KEYWORD.fullmatch(name))
    source = tuple(word for word in words if word not in names and not _KEYWORD.fullmatch(word))
    wildcard = re.search(r"\*(?!\s*as\b)", text) is not None
    return Import(names, source, wildcard, _styles(language, text, names))


def _styles(language: str, text: str, names: frozenset[str]) -> dict[str, Style]:
    if language in ("rust", "java") or text.startswith("from"):
        return dict.fromkeys(sorted(names), "part")
    braced = set(re.findall(r"[\w$]+", " ".join(_BRACED.findall(text))))
    others: Style = "namespace" if re.search(r'\*\s*as\b|(?<!\S)\. +"', text) else "whole"
    return {name: "part" if name in braced else others for name in sorted(names - {"export"})}


def _bound(language: str, text: str) -> list[str]:
    if language == "python" and text.startswith("import"):
        return [alias or first for first, alias in re.findall(r"(\w+)[\w.]*(?:\s+as\s+(\w+))?", text[6:])]
    if language == "go":
        return [alias or _go_package(path) for alias, path in re.findall(r'(?:\b(?!import)(\w+) +)?"([^"]*)"', text)]
    return _BOUND.findall(_QUOTED.sub("", text))


def _go_package(path: str) -> str:
    return re.split(r"\W", re.sub(r"[./]v\d+$", "", path))[-1]
