"""Resolve names to scopes. Each definition is filed under some `Address`es, and each use looks some up."""

import re
from collections.abc import Hashable, Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from burnish.core.edits.ties.versions import ChangedFile, Version
from burnish.text.code import grammar
from burnish.text.code.structure import unwrapped
from burnish.text.code.units import Unit
from burnish.text.code.words import WORD, Word
from burnish.text.draft import Span

_FOLDER_MODULES = {"__init__", "index", "mod", "lib"}
_SCOPES = ("function", "class")
_TEST_OR_FIXTURE = re.compile(r"\bdef test|@[\w.]*fixture\b")
_GLOBAL = re.compile(r"\b(?:global|nonlocal) +(\w+(?: *, *\w+)*)")


class Address(NamedTuple):
    """A name with where it is visible, by which a use is matched to its definition. The kinds are:

    - scope: within one function, class or file, which `place` stands for.
    - export: at the top of any file.
    - import: imported by the module `place`, and so by those that import from it.
    - member: of any class or object.
    - key: of any mapping. `place` is "data" for a key in a data file, or "code".
    - module: the name of a file.
    - remark: anything that a comment or a document could name.
    """

    kind: Literal["scope", "export", "import", "member", "key", "module", "remark"]
    name: str
    place: Hashable = None


def module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem in _FOLDER_MODULES else file.stem


def is_special(name: str) -> bool:
    """Whether the language itself calls this method, so that unrelated classes share the name."""
    return name in grammar.CONSTRUCTORS or name[:2] == name[-2:] == "__"


class Scopes:
    """The scopes of one version of a file."""

    def __init__(self, file: ChangedFile, version: Version) -> None:
        self.file = file
        self.version = version
        self._places: dict[Unit, dict[str, list[Span]]] = {}
        self._defined: dict[int, list[Address]] = {}
        self._bound: dict[tuple[Unit, str], bool] = {}
        self._globals: dict[Unit, set[str]] = {}

    def defined(self, word: Word) -> list[Address]:
        """The addresses under which the word defines a name. The first is the narrowest."""
        if word.defines is None or word.name == "_":
            return []
        if word.start not in self._defined:
            self._defined[word.start] = self._find_defined(word)
        return self._defined[word.start]

    def _find_defined(self, word: Word) -> list[Address]:
        name = word.name
        if word.defines == "key":
            return [Address("key", name, self.version.content)]
        if word.defines == "attribute":
            return [Address("member", name)]
        scope = self.scope_of(word)
        if scope is None and word.defines == "member":
            return [Address("member", name)]
        if scope is None and word.defines == "import":
            return [self._in(None, name), Address("import", name, module_name(self.version.path))]
        return self._addresses(scope, name)

    def declared(self, unit: Unit) -> list[Address]:
        """The addresses of the name that a unit declares."""
        name = unit.name or ""
        if unit.node and unit.node.kind in grammar.FIELDS and self.version.language == "go":
            return [Address("member", name)]
        scope = next((each for each in unit.lineage() if each is not unit and each.kind in _SCOPES), None)
        return self._addresses(scope, name)

    def class_at(self, offset: int) -> Unit | None:
        return next((scope for scope in self._scopes_around(offset) if scope.kind == "class"), None)

    def _addresses(self, scope: Unit | None, name: str) -> list[Address]:
        if scope and scope.kind == "function":
            return [] if self._is_global(scope, name) else [self._in(scope, name)]
        if is_special(name):
            return [self._in(scope, name)]
        if scope:
            return [self._in(scope, name), Address("member", name)]
        return [self._in(None, name), Address("export", name)]

    def sought(self, word: Word) -> Iterator[Address]:
        """The addresses at which the word's definition may be."""
        name = word.name
        if word.form == "remark":
            yield Address("remark", name)
        elif word.form == "bare":
            yield from self._sought_bare(word)
        elif word.form == "import":
            yield from self._sought_by_import(word)
        elif word.form == "dotted":
            yield from (Address("member", name), *self._keys(name))
            if self._may_be_foreign(word.source[0]) or word.source[0] in ("::", ""):
                yield from (Address("export", name), Address("module", name), Address("import", name, word.source[0]))
        elif word.form == "keyword":
            yield from (Address("member", name), *self._keys(name))
        elif word.form == "shorthand":
            yield from (Address("member", name), *self._keys(name), *self._sought_bare(word._replace(defines=None)))
        elif self.version.content == "data" and word.form == "key":
            yield from (Address("member", name), Address("key", name, "code"))
        else:
            yield from (self._in(None, name), Address("export", name), Address("module", name))
            yield from (Address("member", name), *self._keys(name))

    def _sought_by_import(self, word: Word) -> Iterator[Address]:
        yield from (Address("export", word.name), Address("module", word.name), Address("member", word.name))
        for module in (*word.source[-2:], PurePosixPath(self.version.path).parent.name):
            if module != module_name(self.version.path):
                yield Address("import", word.name, module)

    def _sought_bare(self, word: Word) -> Iterator[Address]:
        name = word.name
        own = self.defined(word)
        if own:
            yield own[0]
            if self._may_be_fixture(word):
                yield Address("export", name)
            return
        for scope in self._scopes_around(word.start):
            yield self._in(scope, name)
            if scope.kind == "function" and self._binds(scope, word):
                return
        yield self._in(None, name)
        outline = self.version.outline
        is_own = self.version.language in grammar.EXPLICIT and outline and self._binds(outline, word)
        if self._may_be_foreign(name) and not is_own:
            yield Address("export", name)
        if self.version.language not in grammar.GRADUALLY_TYPED:
            yield Address("member", name)
        if self.version.language is None:
            yield from self._keys(name)

    def _may_be_fixture(self, word: Word) -> bool:
        """Whether the word is a parameter of a Python test or fixture, which the fixture of that name fills."""
        scope = self.scope_of(word)
        if self.version.language != "python" or scope is None or not self._is_in_header(scope, word.start):
            return False
        return _TEST_OR_FIXTURE.search(self.version.text, scope.span.start, word.start) is not None

    def _keys(self, name: str) -> list[Address]:
        if self.version.content == "data":
            return [Address("key", name, "code")]
        return [Address("key", name, "code"), Address("key", name, "data")]

    def _may_be_foreign(self, name: str) -> bool:
        if self.version.language not in grammar.EXPLICIT:
            return True
        imported = self.version.imported
        is_script = self.version.language == "javascript" and not imported
        return is_script or name in imported or "*" in imported

    def _in(self, scope: Unit | None, name: str) -> Address:
        return Address("scope", name, self.file.identity(scope) if scope else self.version.path)

    def _scopes_around(self, offset: int) -> list[Unit]:
        if self.version.outline is None:
            return []
        return [unit for unit in self.version.outline.at(offset).lineage() if unit.kind in _SCOPES]

    def scope_of(self, word: Word) -> Unit | None:
        """The function or class that a defined name belongs to."""
        scopes = self._scopes_around(word.start)
        if scopes and scopes[0].name == word.name and self._first_definition(scopes[0], word.name) == word.start:
            del scopes[0]
        return scopes[0] if scopes else None

    def words_in(self, unit: Unit, name: str) -> Iterator[Word]:
        if unit not in self._places:
            places = self._places[unit] = {}
            for found in WORD.finditer(self.version.text, *unit.span):
                places.setdefault(found[0], []).append(Span(*found.span()))
        return filter(None, map(self.version.word, self._places[unit].get(name, ())))

    def _definitions(self, unit: Unit, name: str) -> Iterator[Word]:
        return (word for word in self.words_in(unit, name) if word.defines in ("name", "member", "import"))

    def _first_definition(self, unit: Unit, name: str) -> int | None:
        return next((word.start for word in self._definitions(unit, name)), None)

    def _binds(self, unit: Unit, word: Word) -> bool:
        """Whether a function or a file has a definition of its own for the word, which hides any other."""
        key = unit, word.name
        if key not in self._bound:
            scope = None if unit.kind == "file" else unit
            own = [each for each in self._definitions(unit, word.name) if self.scope_of(each) is scope]
            if scope:
                self._bound[key] = bool(own) and not self._is_global(unit, word.name)
            else:
                self._bound[key] = any(each.defines != "import" for each in own)
        return self._bound[key] and not self._is_in_header(unit, word.start)

    def _is_in_header(self, unit: Unit, offset: int) -> bool:
        """Whether the offset is before the unit's body, where names are read in the outer scope: `date: date`."""
        body = unwrapped(unit.node).field("body") if unit.node else None
        return body is not None and offset < body.start

    def _is_global(self, function: Unit, name: str) -> bool:
        if self.version.language != "python":
            return False
        if function not in self._globals:
            statements = _GLOBAL.findall(self.version.text, *function.span)
            self._globals[function] = set(WORD.findall(" ".join(statements)))
        return name in self._globals[function]
