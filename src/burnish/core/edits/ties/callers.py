"""Tie the hunks that give a function another signature to the hunks that change its calls."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.enclosing import units_changed
from burnish.core.edits.ties.scopes import Address, Scopes, is_special
from burnish.core.edits.ties.versions import ChangedFile, Version, together
from burnish.text.code import grammar
from burnish.text.code.signatures import Signature, callees, signature_of
from burnish.text.code.units import Unit
from burnish.text.code.words import WORD, in_annotation
from burnish.text.diff import Change, word_changes
from burnish.text.draft import Span

LONGEST_COMPARED = 50_000
_VARIANT = re.compile(r"\b(\w+) ?[({]")
_SPELLING = {"typing", "t", "optional", "union", "none", "collections", "abc"}

Reach = Literal["call", "line", "function", "override"]
"""Which hunks a changed signature concerns: those that change a call of it, a line that names it,
a function that names it, or the signature of a member with its name."""


class _Use(NamedTuple):
    """A hunk's use of a function, in the old version or the new."""

    hunk: Hunk
    is_new: bool
    text: str
    """The hunk's text in that version, whatever its spacing."""


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    parsed = [file for file in files if file.old.tree and file.new.tree]
    changers: dict[tuple[Reach, Address], dict[Hunk, None]] = defaultdict(dict)
    for file in parsed:
        for hunk, reach, address in [*_changed_signatures(file), *_changed_variants(file)]:
            changers[reach, address][hunk] = None
    if not changers:
        return
    names = {(reach, address.name) for reach, address in changers}
    uses: dict[tuple[Reach, Address], list[_Use]] = defaultdict(list)
    for file in parsed:
        for key, use in _changed_uses(file, names):
            if use.hunk not in changers.get(key, [use.hunk]):
                uses[key].append(use)
    for key, hunks in changers.items():
        if uses[key] or key[0] == "override":
            yield from _ties_of(list(hunks), _without_moved(uses[key]))


def _without_moved(uses: Sequence[_Use]) -> list[_Use]:
    """Leave out the uses in hunks that only carry their text elsewhere. Those suit both signatures."""
    gone = {use.text for use in uses if not use.is_new and not use.hunk.text.strip()}
    come = {use.text for use in uses if use.is_new and use.hunk.span.start == use.hunk.span.end}
    return [use for use in uses if use.text not in gone or use.text not in come]


def _ties_of(changers: Sequence[Hunk], uses: Sequence[_Use]) -> Iterator[Tie]:
    """A changed call and its signature need each other. An added call needs the signature, but not the reverse.

    Where some call is removed, an added one may take its place, and so counts as changed.
    """
    old = dict.fromkeys(use.hunk for use in uses if not use.is_new)
    new = dict.fromkeys(use.hunk for use in uses if use.is_new)
    changed = old if old.keys() <= new.keys() else old | new
    yield from together([*changers, *changed])
    yield from (Tie(hunk, changers[0], "calls") for hunk in new if hunk not in changed)


def _changed_signatures(file: ChangedFile) -> Iterator[tuple[Hunk, Reach, Address]]:
    scopes = {version: Scopes(file, version) for version in (file.old, file.new)}
    seen = set()
    for version, hunk in product(scopes, file.hunks):
        for unit in units_changed(version, hunk):
            if file.identity(unit) in seen:
                continue
            seen.add(file.identity(unit))
            for reach in _reaches(file, version, unit):
                for address in _addresses(unit, reach, scopes[version]):
                    yield hunk, reach, address
            if _is_unpaired_field(file, unit) and unit.parent:
                yield from ((hunk, "call", address) for address in scopes[version].declared(unit.parent))


def _changed_variants(file: ChangedFile) -> Iterator[tuple[Hunk, Reach, Address]]:
    """A variant of a Rust enum is called with the values that it holds."""
    if file.old.language != "rust":
        return
    for hunk in file.hunks:
        for found in _VARIANT.finditer(file.old.text, *hunk.span):
            word = file.old.word(Span(*found.span(1)))
            if word and word.defines == "member":
                yield hunk, "call", Address("member", word.name)


def _is_unpaired_field(file: ChangedFile, unit: Unit) -> bool:
    """A field or a constructor that comes or goes may change what its class is called with."""
    is_field = unit.kind == "statement" or _is_constructor(unit)
    return bool(is_field and unit.name and unit.parent and unit.parent.kind == "class" and not file.partner(unit))


def _is_constructor(unit: Unit) -> bool:
    return unit.name in grammar.CONSTRUCTORS or (unit.parent is not None and unit.name == unit.parent.name)


def _reaches(file: ChangedFile, version: Version, unit: Unit) -> Iterator[Reach]:
    partner = file.partner(unit)
    if not (partner and unit.name and version.language) or unit.has_members:
        return
    other = file.new if version is file.old else file.old
    one, two = _signature(version, unit), _signature(other, partner)
    if one is None or two is None:
        return
    is_gradual = version.language in grammar.GRADUALLY_TYPED
    retyped = any(_retyped(one.types[name], two.types.get(name, ())) for name in one.types)
    if one.shape != two.shape or one.defaults != two.defaults or retyped:
        yield "call"
    if one.is_async != two.is_async or (one.result != two.result and not is_gradual):
        yield from ("function", "override")
    elif _retyped(one.result, two.result):
        yield "line"
    if one.shape != two.shape:
        yield "override"


def _retyped(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether an annotation names other types. One that is added, dropped or only respelt changes no call."""
    types = [{word.lower() for word in side if WORD.match(word)} - _SPELLING for side in (one, other)]
    return all(types) and types[0] != types[1]


def _signature(version: Version, unit: Unit) -> Signature | None:
    if version.tree is None or unit.node is None:
        return None
    return signature_of(version.tree.language, unit.node)


def _addresses(unit: Unit, reach: Reach, scopes: Scopes) -> list[Address]:
    name = unit.name or ""
    if reach == "override":
        is_member = any(address.kind == "member" for address in scopes.declared(unit))
        has_prototypes = scopes.version.language in grammar.PROTOTYPED
        is_shared = (is_member or has_prototypes) and not is_special(name) and not _is_constructor(unit)
        return [Address("member", name)] if is_shared else []
    if _is_constructor(unit) and unit.parent:
        return [*scopes.declared(unit.parent), Address("member", name), Address("member", "super")]
    return scopes.declared(unit)


def _changed_uses(file: ChangedFile, names: set[tuple[Reach, str]]) -> Iterator[tuple[tuple[Reach, Address], _Use]]:
    changes = {hunk: _word_changes(file, hunk) for hunk in file.hunks}
    for side, version in enumerate((file.old, file.new)):
        scopes = Scopes(file, version)
        seen: set[Unit] = set()
        for hunk in file.hunks:
            use = _Use(hunk, version is file.new, " ".join(version.spans[hunk].of(version.text).split()))
            for reach, span in _named(version, hunk, [change[side] for change in changes[hunk]], seen):
                word = version.word(span) if (reach, span.of(version.text)) in names else None
                if word and word.form in ("bare", "dotted") and word.defines in (None, "attribute"):
                    yield from (((reach, address), use) for address in scopes.sought(word))


def _word_changes(file: ChangedFile, hunk: Hunk) -> list[Change]:
    whole = Change(hunk.span, file.new.spans[hunk])
    if max(end - start for start, end in whole) > LONGEST_COMPARED:
        return [whole]
    return list(word_changes(file.old.text, file.new.text, whole))


def _named(version: Version, hunk: Hunk, changed: list[Span], seen: set[Unit]) -> Iterator[tuple[Reach, Span]]:
    """Yield the names whose use a hunk may change. `seen` holds the functions whose names were yielded already."""
    assert version.tree
    changes_code = False
    for span in changed:
        node = version.tree.node_around(span)
        if in_annotation(node) or node.kind in grammar.COMMENTS:
            continue
        changes_code = True
        for name in [*callees(node, version.text), *_words(version, span)]:
            yield "call", name
            yield "line", name
    if changes_code:
        yield from (("line", name) for name in _words(version, version.spans[hunk]))
    for unit in units_changed(version, hunk):
        if unit not in seen and not unit.has_members:
            seen.add(unit)
            yield from (("function", name) for name in _words(version, unit.span))


def _words(version: Version, span: Span) -> list[Span]:
    return [Span(*found.span()) for found in WORD.finditer(version.text, *span)]
