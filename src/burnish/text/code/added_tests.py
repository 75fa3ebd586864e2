"""Tell a change that only adds tests from one that could weaken the tests that were there.

This reads the text alone. What an added test does to the others when it runs is found by running them without it.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from burnish.text.code import grammar, structure
from burnish.text.code.imports import import_at, read_import
from burnish.text.code.tree import Node, Tree, tree_of
from burnish.text.code.validity import parses
from burnish.text.code.words import WORD, read_word
from burnish.text.draft import Span
from burnish.text.patterns import regex

# A runner acts on these names, for all the tests of a file, class or package.
_HOOKS = {
    "python": regex(
        r"(?:async)?(?:[sS]et_?[uU]p|[tT]ear_?[dD]own)(?:_?(?i:module|class|function|method|testdata))?"
        r"|pytestmark|pytest_\w+|load_tests|__\w+__"
    ),
    "go": regex(r"init|TestMain|_"),
    "rust": regex(r"main"),
}
_INHERITED = regex(r"run|debug|fail|skipTest|subTest|failureException|doCleanups|assert[A-Z]\w*|_call\w+")
_DIRECTIVE = regex(r"//\s*(?:go:build|\+build)|@(?:jest|vitest)-environment")
_DECLARES_TESTS = regex(r"(?:it|test|specify|describe|context|suite)(?:\.(?:each|for|concurrent|sequential))*\s*[(`<]")
_SILENCES_OTHERS = regex(r"\b(?:it|test|specify|describe|context|suite)(?:\.\w+)*\.only\b|\bf(?:it|describe)\(")
_HOISTED = regex(r"\b(?:vi|jest)\.(?:mock|unmock|hoisted)\(")
_FIXTURE = regex(r"^\s*@[\w.]*fixture\b", re.M)
_AUTOUSE = regex(r"\bautouse\s*=(?!\s*False)")
_HARMLESS_CALL = regex(r"sys\.path\.(?:insert|append)\(")
_RUN_DIRECTLY = regex(r"if __name__ ==")
_PART_OF_IMPORT = regex(r"""[\w$.]+(?:\s+as\s+[\w$]+)?|"[^"]*"|'[^']*'|\*""")
_JAVASCRIPT = ("javascript", "typescript", "tsx")


class _Statement(NamedTuple):
    node: Node
    text: str
    """With its decorators or attributes."""


def weakening(path: str, old: str | None, new: str | None) -> str | None:
    """Why this change to a file of tests is more than an addition, or None where it only adds tests.

    A text of None is a file that is not there. Tests may come with the imports, helpers and constants that they need,
    at the top of the file or in a class, `describe` or `mod` that is there already.
    """
    if old == new:
        return None
    if new is None:
        return "it deletes the file"
    old_tree, new_tree = tree_of(path, old or ""), tree_of(path, new)
    if old_tree is None or new_tree is None:
        return None if old is None else "it changes a file that no parser reads"
    if old is None:
        return next(_reaching_out(new_tree, new), None)
    if parses(path, new) is False or len(new_tree.errors) > len(old_tree.errors):
        return "it does not parse"
    return next(_Comparison(old_tree, old, new).faults(old_tree.root, new_tree.root), None)


def _reaching_out(tree: Tree, text: str) -> Iterator[str]:
    """Yield a reason for each way in which a new test file would affect the tests of other files."""
    for statement in _statements(tree.root, text):
        if tree.language == "go" and _name(statement.node) in ("init", "TestMain"):
            yield f"it adds `{_name(statement.node)}`, which sets up the old tests too"
        elif tree.language in _JAVASCRIPT and (found := _SILENCES_OTHERS.search(statement.text)):
            yield f"it adds `{found[0]}`, which keeps other tests from running"
        elif tree.language == "python" and _name(statement.node) == "pytest_plugins":
            yield "it adds `pytest_plugins`, which sets up the old tests too"
        elif tree.language == "python" and (effect := _effect_at_import(statement.node)):
            yield _runs_on_loading(effect.text)


def _effect_at_import(node: Node) -> Node | None:
    """The first Python statement that sets something outside its module, or that is called only for what it does."""
    if structure.is_function(structure.unwrapped(node)) or _RUN_DIRECTLY.match(node.text):
        return None
    if node.kind == "delete_statement":
        return node
    if node.kind != "expression_statement":
        return next(filter(None, map(_effect_at_import, node.children)), None)
    inner = node.children[0]
    target = inner.field("left") if inner.kind.endswith("assignment") else None
    if target:
        return node if re.search(r"[.\[]", target.text) else None
    return node if inner.kind == "call" and not _HARMLESS_CALL.match(inner.text) else None


class _Comparison:
    def __init__(self, old_tree: Tree, old: str, new: str) -> None:
        self._tree, self._language, self._old, self._new = old_tree, old_tree.language, old, new

    def faults(self, old_body: Node, new_body: Node) -> Iterator[str]:
        """Yield a reason for each old statement that is gone or out of order, and each added one that affects tests."""
        waiting = iter(_statements(new_body, self._new))
        added: list[_Statement] = []
        for old in _statements(old_body, self._old):
            for new in waiting:
                if old.text == new.text:
                    break
                if names := self._more_names(old.node, new.node):
                    yield from self._clashes(names, old_body)
                    break
                if bodies := self._same_group(old, new):
                    yield from self.faults(*bodies)
                    break
                added.append(new)
            else:
                yield f"it changes, moves or removes `{_name(old.node) or _opening(old.node.text)}`"
                return
        for statement in (*added, *waiting):
            yield from self._faults_of_added(statement, old_body)

    def _more_names(self, old: Node, new: Node) -> frozenset[str]:
        """The names that an import has gained, if it still takes the old ones from the same place."""
        if not (import_at(old) and import_at(new)):
            return frozenset()
        before, after = read_import(self._language, old.text), read_import(self._language, new.text)
        same_place = before.source == after.source and before.is_wildcard == after.is_wildcard
        same_parts = set(_PART_OF_IMPORT.findall(old.text)) <= set(_PART_OF_IMPORT.findall(new.text))
        if same_place and same_parts and before.styles.items() <= after.styles.items():
            return after.names - before.names
        return frozenset()

    def _same_group(self, old: _Statement, new: _Statement) -> tuple[Node, Node] | None:
        """The two bodies of a class, `describe` or `mod` that differs in nothing else."""
        old_body, new_body = _body_of_group(old.node), _body_of_group(new.node)
        if old_body and new_body and _frame(old.node, old_body, self._old) == _frame(new.node, new_body, self._new):
            return old_body, new_body
        return None

    def _faults_of_added(self, added: _Statement, old_body: Node) -> Iterator[str]:
        node, language = added.node, self._language
        if node.kind in grammar.COMMENTS:
            if _DIRECTIVE.search(added.text):
                yield f"it adds `{_opening(added.text)}`, which applies to the old tests too"
            return
        if language in _JAVASCRIPT and (found := _SILENCES_OTHERS.search(added.text) or _HOISTED.search(added.text)):
            yield f"it adds `{found[0].rstrip('(')}`, which applies to the old tests too"
        elif import_at(node):
            yield from self._faults_of_import(added, old_body)
        elif language in _JAVASCRIPT and _DECLARES_TESTS.match(node.text):
            titles = (_title(old.node) for old in _statements(old_body, self._old))
            yield from (f"it adds a second `{title}`" for title in titles if title == _title(node))
        elif language == "python" and (effect := _effect_at_import(node)):
            yield _runs_on_loading(effect.text)
        elif _FIXTURE.search(_header(added)):
            yield from self._faults_of_fixture(added, old_body)
        elif names := _declared(node):
            yield from self._clashes(names, old_body)
        elif node.kind != "impl_item":
            yield _runs_on_loading(added.text)

    def _faults_of_import(self, added: _Statement, old_body: Node) -> Iterator[str]:
        imported = read_import(self._language, added.node.text)
        # In Rust, a name that is declared or imported by name wins over one from a `*`.
        if self._language != "rust" and (imported.is_wildcard or not imported.names):
            yield f"it adds `{_opening(added.text)}`, which does not name what it brings in"
        elif not self._repeats_an_import(added.node, old_body):
            yield from self._clashes(imported.names, old_body)

    def _faults_of_fixture(self, added: _Statement, old_body: Node) -> Iterator[str]:
        """Yield why an added fixture may affect old tests. Any word of theirs, even in a string, may ask for it."""
        names = {_name(added.node) or "", *re.findall(r"""\bname\s*=\s*["'](\w+)""", _header(added))}
        if _AUTOUSE.search(_header(added)):
            yield f"it adds the autouse fixture `{_name(added.node)}`, which sets up the old tests too"
        yield from map(_is_taken, sorted(names.intersection(WORD.findall(old_body.text))))

    def _repeats_an_import(self, node: Node, old_body: Node) -> bool:
        """Whether an import only binds what the file has bound already, as `import os.path` does after `import os`."""
        plain = re.fullmatch(r"import (\w+)[\w.]*", node.text) if self._language == "python" else None
        pattern = rf"import {plain[1]}(?:\.[\w.]+)?" if plain else re.escape(node.text)
        return any(re.fullmatch(pattern, old.text) for old in _statements(old_body, self._old))

    def _clashes(self, names: Collection[str], old_body: Node) -> Iterator[str]:
        hooks = _HOOKS.get(self._language)
        in_class = self._language == "python" and old_body.parent is not None
        for name in sorted(names):
            if (hooks and hooks.fullmatch(name)) or (in_class and _INHERITED.fullmatch(name)):
                yield f"it adds `{name}`, which applies to the old tests too"
            elif self._has_or_uses(name, old_body, in_class=in_class):
                yield _is_taken(name)

    def _has_or_uses(self, name: str, old_body: Node, *, in_class: bool) -> bool:
        statements = _statements(old_body, self._old)
        if any(name in self._bound_by(old.node) for old in statements):
            return True
        if in_class:
            return re.search(rf"\b(?:self|cls)\.{re.escape(name)}\b", self._old) is not None
        return any(self._uses(old.node, name) for old in statements)

    def _bound_by(self, node: Node) -> Collection[str]:
        return read_import(self._language, node.text).names if import_at(node) else _declared(node)

    def _uses(self, statement: Node, name: str) -> bool:
        """Whether the statement takes this name from outside itself."""
        places = (found.span() for found in WORD.finditer(self._old, *statement.span) if found[0] == name)
        words = [word for place in places if (word := read_word(self._tree, self._old, Span(*place)))]
        used = [word for word in words if word.form in ("bare", "shorthand") or word.defines == "import"]
        return bool(used) and used[0].defines not in ("name", "import", "member")


def _statements(body: Node, text: str) -> list[_Statement]:
    """The statements of a body, with Go's lists of imports opened."""
    statements = []
    for node in body.children:
        if node.kind in ("import_declaration", "import_spec_list"):
            statements += _statements(node, text)
        elif node.named and node.kind not in grammar.PREFIXES:
            statements.append(_Statement(node, structure.extent(node).of(text).rstrip()))
    return statements


def _body_of_group(node: Node) -> Node | None:
    """The body of a class, of a `mod`, or of the callback in `describe("…", () => {…})`."""
    declared = structure.unwrapped(node)
    if declared.kind in ("class_definition", "mod_item"):
        return declared.field("body")
    if declared.kind != "call_expression" or not re.match(r"(?:describe|context|suite)\b", declared.text):
        return None
    arguments = declared.field("arguments")
    callbacks = [each for each in arguments.children if each.kind in grammar.CALLBACKS] if arguments else []
    body = callbacks[-1].field("body") if callbacks else None
    return body if body and structure.is_body(body) else None


def _frame(node: Node, body: Node, text: str) -> tuple[str, str]:
    """A statement's text before its body, and after it."""
    whole = structure.extent(node)
    return text[whole.start : body.start].rstrip(), text[body.end : whole.end].strip()


def _name(node: Node) -> str | None:
    found = structure.name_node(node)
    return found.text if found else None


def _declared(node: Node) -> list[str]:
    """All the names that a declaration or an assignment defines."""
    declared = structure.unwrapped(node)
    if declared.kind in ("assignment", "variable_declarator"):
        target, value = declared.field("left", "name"), declared.field("right")
        chained = _declared(value) if value and value.kind == "assignment" else []
        return [*WORD.findall(target.text if target else ""), *chained]
    if declared.kind in grammar.HOLDERS or declared.kind.endswith("_spec_list"):
        return [name for child in declared.children for name in _declared(child)]
    name = _name(node)
    return [name] if name else []


def _title(node: Node) -> str:
    """A test's call with its title alone, as in `it("adds")`."""
    found = re.match(r"""\w+\(\s*(["'`]).*?(?<!\\)\1""", node.text)
    return found[0] + ")" if found else node.text


def _header(statement: _Statement) -> str:
    """A Python function's decorators."""
    return statement.text[: structure.unwrapped(statement.node).start - statement.node.start]


def _opening(text: str) -> str:
    return text.partition("\n")[0][:80]


def _is_taken(name: str) -> str:
    return f"it defines `{name}`, a name that the old tests have or use already"


def _runs_on_loading(text: str) -> str:
    return f"it adds `{_opening(text)}`, which would run before the old tests too; do that inside the new test"
