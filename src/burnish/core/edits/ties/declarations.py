"""Tie the hunks that declare a name in another way to the hunks that use it in another way.

A method that becomes a property is declared with a decorator, and is then used without brackets.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Literal

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.enclosing import imports_changed, units_changed
from burnish.core.edits.ties.scopes import Address, Scopes
from burnish.core.edits.ties.versions import ChangedFile, Version, together
from burnish.text.code import grammar
from burnish.text.code.declarations import declaration_of
from burnish.text.code.units import Unit
from burnish.text.code.words import WORD, Word, in_annotation
from burnish.text.draft import Span

NEAR = 60
_BEFORE = re.compile(r"(?:\b(?:new|await|with) |\b\w+\(|[*&/] ?)?(?:(?:\b\w+|\W)(?:\.|->|::))?#?\Z")
_AFTER = re.compile(r"(?:(?:\??\.|->|::)\w+){0,4}(?:[(\[<]|!(?!=)| ?(?:[*/+-]|\?\??))?")

Shift = Literal["manner", "any"]
"""How a use of a name changes: "manner" if it stays in another form, "any" for any change, even coming or going."""

_ATTRIBUTE = re.compile(r"\b(?:self|this)\.(\w+)[ \t]*(?::[^=\n]{1,80})?=(?!=)[ \t]*([^\n#]*[^\s#])")
_PACKAGE = re.compile(r"^package (\w+)", re.M)

_Concern = tuple[Shift, Address]
"""The uses that a changed declaration bears on."""


def shifted_uses(file: ChangedFile, names: Collection[str]) -> Iterator[tuple[Hunk, Shift, Address]]:
    """How each hunk changes its uses of these names, with the addresses at which they may be declared."""
    sides = Scopes(file, file.old), Scopes(file, file.new)
    for hunk in file.hunks:
        old, new = _uses(file.old, hunk, names), _uses(file.new, hunk, names)
        lost, gained = _surplus(old, new), _surplus(new, old)
        staying = {word.name for word in lost} & {word.name for word in gained}
        for scopes, words in zip(sides, (lost, gained), strict=True):
            for word in words:
                for shift in _shifts(word, scopes.version, stays=word.name in staying):
                    yield from ((hunk, shift, address) for address in _addresses(word, scopes))


def _uses(version: Version, hunk: Hunk, names: Collection[str]) -> dict[tuple[str, str], list[Word]]:
    """The hunk's uses of these names, grouped by name and by the syntax around the use."""
    uses = defaultdict(list)
    for found in WORD.finditer(version.text, *version.spans[hunk]):
        if found[0] in names and (word := version.word(Span(*found.span()))):
            uses[word.name, _manner(word, version.text)].append(word)
    return uses


def _manner(word: Word, text: str) -> str:
    if word.statement:
        return word.statement.styles.get(word.name, "source")
    before = _BEFORE.search(text, max(0, word.start - NEAR), word.start)
    after = _AFTER.match(text, word.start + len(word.name))
    assert before
    assert after
    return f"{before[0]}_{after[0]}".replace(" ", "")


def _surplus(here: dict[tuple[str, str], list[Word]], there: dict[tuple[str, str], list[Word]]) -> list[Word]:
    return [word for key, words in here.items() if len(words) > len(there.get(key, ())) for word in words]


def _shifts(word: Word, version: Version, *, stays: bool) -> list[Shift]:
    """Classify a changed use. One that only comes or goes in an annotation does not depend on the declaration."""
    assert version.tree
    if stays:
        return ["manner", "any"]
    if in_annotation(version.tree.node_around(Span(word.start, word.start + len(word.name)))):
        return []
    return ["any"]


def _addresses(word: Word, scopes: Scopes) -> list[Address]:
    if word.defines == "name" and scopes.version.language in grammar.PROTOTYPED:
        return scopes.defined(word)
    return list(scopes.sought(word))


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    parsed = [file for file in files if file.old.tree and file.new.tree]
    changers: dict[_Concern, dict[Hunk, None]] = defaultdict(dict)
    for file in parsed:
        for rule in _redeclared, _imported_anew, _attributes_set_anew, _renamed_package:
            for hunk, concern in rule(file):
                changers[concern][hunk] = None
    names = {address.name for _, address in changers}
    users: dict[_Concern, dict[Hunk, None]] = defaultdict(dict)
    for file in parsed:
        for hunk, shift, address in shifted_uses(file, names):
            users[shift, address][hunk] = None
    for concern, hunks in changers.items():
        if users[concern] or _is_declared_repeatedly(concern, hunks):
            yield from together([*hunks, *users[concern]])


def _is_declared_repeatedly(concern: _Concern, hunks: dict[Hunk, None]) -> bool:
    """Whether these are changed C or C++ declarations, where a prototype must agree with its definition."""
    return concern[0] == "any" and all(grammar.language_of(hunk.path, "") in grammar.PROTOTYPED for hunk in hunks)


def _redeclared(file: ChangedFile) -> Iterator[tuple[Hunk, _Concern]]:
    """Yield the uses that each changed declaration affects, with one hunk of its unit: the rest are tied to that."""
    seen = set()
    scopes = Scopes(file, file.old)
    for version in file.old, file.new:
        for hunk in file.hunks:
            for unit in units_changed(version, hunk):
                partner = file.partner(unit)
                if partner is None or file.identity(unit) in seen:
                    continue
                seen.add(file.identity(unit))
                before, after = (unit, partner) if version is file.old else (partner, unit)
                for shift, declared in _changed_units(file.old.language or "", before, after):
                    yield from ((hunk, (shift, address)) for address in scopes.declared(declared))


def _changed_units(language: str, before: Unit, after: Unit) -> Iterator[tuple[Shift, Unit]]:
    """Yield the units whose uses a changed declaration affects. A class's header affects its fields, as in an enum."""
    if not (before.name and before.node and after.name and after.node) or before.kind == "import":
        return
    if before.name != after.name.lstrip("#"):
        return
    old, new = declaration_of(language, before.node, before.span), declaration_of(language, after.node, after.span)
    if old.header != new.header:
        yield "any", before
        if before.kind == "class":
            yield from (("manner", child) for child in before.children if child.kind == "statement" and child.name)
    elif old.value != new.value:
        yield "manner", before


def _imported_anew(file: ChangedFile) -> Iterator[tuple[Hunk, _Concern]]:
    """The names that stay imported and stand for something else, as after `from time import time`."""
    old_styles: dict[str, str] = {}
    for _, statement in imports_changed(file.old):
        old_styles.update(statement.styles)
    for hunk, statement in imports_changed(file.new):
        for name, style in statement.styles.items():
            if old_styles.get(name, style) != style:
                yield hunk, ("any", Address("scope", name, file.new.path))


def _attributes_set_anew(file: ChangedFile) -> Iterator[tuple[Hunk, _Concern]]:
    """The attributes to which a constructor gives another first value."""
    for hunk in filter(file.old.in_constructor, file.hunks):
        old_values = dict(_ATTRIBUTE.findall(hunk.span.of(file.old.text)))
        for name, value in _ATTRIBUTE.findall(hunk.text):
            if old_values.get(name, value) != value:
                yield hunk, ("manner", Address("member", name))


def _renamed_package(file: ChangedFile) -> Iterator[tuple[Hunk, _Concern]]:
    if file.old.language != "go":
        return
    for hunk in file.hunks:
        old, new = _PACKAGE.search(hunk.span.of(file.old.text)), _PACKAGE.search(hunk.text)
        if old and new and old[1] != new[1]:
            yield hunk, ("any", Address("export", old[1]))
