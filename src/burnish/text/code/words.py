"""The part that a word plays in code: how it refers to a name, and whether it defines that name."""

import re
from typing import Literal, NamedTuple

from burnish.text.code import grammar
from burnish.text.code.imports import Import, import_at, read_import
from burnish.text.code.tree import Node, Tree
from burnish.text.draft import Span
from burnish.text.patterns import regex

WORD = regex(r"(?<![\w$])(?!\d)[\w$]+")
_QUALIFIER = regex(r"([\w$]*)(?:(?<!\.)\??\.|->(?=$)|(::))\s*$")
_NAME_LIKE = regex(r"""\w{0,2}["'`][^\s"'`]{1,200}["'`]""")
_KEYED_CALL = regex(
    r"(?i)(?:attr\([\w.]+, *|(?:\b(?:get|set|has|put|pop|add|remove|delete|insert|contains|lookup|register)\w*"
    r"|\b(?:on|off|once|emit|var|getenv))\()$"
)
_DECLARED_AFTER = regex(r"\b(?:def|fn|func|function|class|for|as|let|const|var|local) +$")
_PATTERNS = ("pattern", "_declarator", "pattern_list", "expression_list", "qualified_identifier")
_PLAIN_NAMES = {"identifier", "simple_identifier"}
_KEYWORD_HOLDERS = {"keyword_argument", "keyword_pattern", "field_initializer", "field_pattern", "jsx_attribute"}
_ANNOTATIONS = {"type", "type_annotation", "type_parameters", "type_arguments"}

Form = Literal["bare", "dotted", "keyword", "shorthand", "import", "string", "key", "remark"]
Defines = Literal["name", "import", "member", "attribute", "key"]

_SHORTHAND_DEFINES: dict[str, Defines] = {
    "shorthand_property_identifier": "key",
    "shorthand_property_identifier_pattern": "name",
    "shorthand_field_identifier": "name",
}


class Word(NamedTuple):
    """One occurrence of a word in code, with its role. Its `form` is one of:

    - bare, dotted, keyword: as in `name`, `thing.name` and `call(name=1)`.
    - shorthand: both a field and a variable, as in `{name}`.
    - import: within an import statement.
    - string: within a string that could name something, such as a path. A key is one that is looked up.
    - remark: within a comment or a sentence.
    """

    name: str
    start: int
    form: Form
    defines: Defines | None = None
    source: tuple[str, ...] = ()
    """What it is taken from: the word before its dot, or the path of its import."""
    statement: Import | None = None


def qualifier(text: str, start: int) -> str | None:
    """The word before the dot that stands before `start`. It is "::" for a path, and None if there is no dot."""
    if text[start - 1 : start] not in (".", ">", ":"):
        return None
    found = _QUALIFIER.search(text[max(0, start - 60) : start])
    return (found[2] or found[1]) if found else None


def read_word(tree: Tree, text: str, span: Span) -> Word | None:
    """Classify the word at `span` by the parse tree. None for a keyword of the language."""
    name = span.of(text)
    node = tree.node_around(span)
    near = _up_to_body(node)
    if any(each.kind in grammar.COMMENTS for each in near):
        return Word(name, span.start, "remark")
    if not node.named:
        return None
    if statement := next(filter(None, map(import_at, filter(_may_import, near))), None):
        imported = read_import(tree.language, statement.text)
        defines: Defines | None = "import" if name in imported.names else None
        return Word(name, span.start, "import", defines, imported.source, imported)
    strings = [each for each in near[:2] if each.kind in grammar.STRINGS]
    if strings:
        return _in_string(strings[0], text, span)
    return _in_code(tree.language, node, text, span)


def in_annotation(node: Node) -> bool:
    return any(each.named and each.kind in _ANNOTATIONS for each in _up_to_body(node))


def _may_import(node: Node) -> bool:
    return node.kind in grammar.IMPORTS or node.kind in ("variable_declarator", "export_statement", "mod_item")


def _up_to_body(node: Node) -> list[Node]:
    near: list[Node] = []
    for each in node.lineage():
        if each.kind in grammar.BODIES or len(near) > 30:
            break
        near.append(each)
    return near


def _in_string(string: Node, text: str, span: Span) -> Word:
    name = span.of(text)
    if string.parent and string.parent.kind == "literal_type":
        return Word(name, span.start, "key", "key")
    if text[span.start - 1] == "{" or in_annotation(string):
        return Word(name, span.start, "bare")
    if not _NAME_LIKE.fullmatch(text, string.start, string.end):
        return Word(name, span.start, "remark")
    before = text[max(0, string.start - 40) : string.start]
    after = text[string.end : string.end + 8]
    if re.match(r"\]\s*=(?!=)|\s*=>", after) or (after.startswith(":") and before.rstrip()[-1:] in "{,"):
        return Word(name, span.start, "key", "key")
    is_key = re.search(r"[\w)\]]\[$|json:$", before) or after.startswith(" in ") or _KEYED_CALL.search(before)
    return Word(name, span.start, "key" if is_key else "string")


def _in_code(language: str, node: Node, text: str, span: Span) -> Word:
    name = span.of(text)
    parent = node.parent or node
    owner = qualifier(text, span.start)
    if owner is not None:
        assigned = parent.end == span.end and _is_assigned(parent)
        return Word(name, span.start, "dotted", "attribute" if assigned else None, (owner,))
    if "shorthand" in node.kind or "shorthand" in parent.kind:
        return Word(name, span.start, "shorthand", _SHORTHAND_DEFINES.get(node.kind))
    if _is_parameter_property(parent) and node is parent.field("pattern"):
        return Word(name, span.start, "bare", "attribute")
    if parent.kind in ("pair", "pair_pattern") and node.index == 0 and language != "python":
        return Word(name, span.start, "keyword", "key" if parent.kind == "pair" else None)
    if parent.kind in _KEYWORD_HOLDERS and node.index == 0:
        return Word(name, span.start, "keyword", "key" if _is_in_dict_call(parent) else None)
    if declaration := _declaration(language, node):
        return Word(name, span.start, "bare", "member" if declaration.kind in grammar.FIELDS else "name")
    declared = _DECLARED_AFTER.search(text[max(0, span.start - 12) : span.start]) and "type" not in node.kind
    return Word(name, span.start, "bare", "name" if declared and not text.startswith((".", "::"), span.end) else None)


def _is_parameter_property(parameter: Node) -> bool:
    """Whether the parameter also declares a property, as in TypeScript's `constructor(private db: Db)`."""
    return parameter.kind.endswith("_parameter") and parameter.children[0].kind in (
        "accessibility_modifier",
        "readonly",
    )


def _is_assigned(target: Node) -> bool:
    if target.parent and target.parent.kind in ("pattern_list", "expression_list"):
        target = target.parent
    holder = target.parent
    return bool(holder and holder.kind in ("assignment", "assignment_expression") and target.index == 0)


def _is_in_dict_call(argument: Node) -> bool:
    callee = argument.parent and argument.parent.sibling(-1)
    return bool(callee and callee.text == "dict")


def _declaration(language: str, node: Node) -> Node | None:
    """What declares the name at this node, or takes it as a parameter."""
    while (parent := node.parent) and parent.kind.endswith(_PATTERNS):
        if node in (parent.field("value"), parent.field("right"), parent.field("scope"), parent.field("type")):
            return parent if parent.kind == "pair_pattern" else None
        node = parent
    return parent if parent and _declares(language, parent, node) else None


def _declares(language: str, parent: Node, node: Node) -> bool:
    if parent.kind.endswith("parameters") or parent.kind == "enum_body" or node.kind.endswith("_declarator"):
        return True
    if parent.kind == "type_parameter":
        return node.index == 0 and language != "python"
    if parent.kind in ("struct_specifier", "enum_specifier") and not parent.field("body"):
        return False
    if parent.kind == "assignment":
        return language in ("python", "ruby") and node.index == 0
    if not parent.kind.endswith((*grammar.DECLARING, "parameter", "variable_assignment", "enum_assignment")):
        return parent.kind in grammar.FIELDS and node is parent.field("name")
    if named := parent.field("name", "declarator", "left", "pattern", "property"):
        is_listed = language == "go" and node.kind == named.kind and _follows_comma(node)
        return node is named or is_listed
    return node is next((child for child in parent.children if child.kind in _PLAIN_NAMES), None)


def _follows_comma(node: Node) -> bool:
    before = node.sibling(-1)
    return before is not None and before.kind == ","
