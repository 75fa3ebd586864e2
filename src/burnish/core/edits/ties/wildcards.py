"""Tie an import that does not state what it brings in, such as a header or a wildcard, to the hunks that may use it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.enclosing import imports_changed
from burnish.core.edits.ties.scopes import module_name
from burnish.core.edits.ties.versions import FEW, ChangedFile, Version, together
from burnish.text.code.imports import Import
from burnish.text.code.tree import Tree
from burnish.text.code.words import Word


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    homes: dict[str, set[str]] = defaultdict(set)
    for file in files:
        for name in _defined(file.old) | _defined(file.new):
            homes[name].add(module_name(file.old.path))
    for file in files:
        for version, other in (file.new, file.old), (file.old, file.new):
            yield from _replaced_wildcards(version, other)
            for importers, users in _imports_and_users(version, other, homes):
                if len(importers) > FEW and users:
                    yield from together(importers)
                for importer, user in product(importers[:FEW], users):
                    yield Tie(user, importer, "uses") if version is file.new else Tie(importer, user, "outlives")


def _replaced_wildcards(version: Version, other: Version) -> Iterator[Tie]:
    """Tie a wildcard that only this version has to the imports that stand for it in the other."""
    others = list(imports_changed(other))
    staying = {statement.source for _, statement in others if statement.is_wildcard}
    wildcards = [(hunk, each) for hunk, each in imports_changed(version) if each.is_wildcard]
    wildcards = [(hunk, each) for hunk, each in wildcards if each.source not in staying]
    if len(wildcards) > FEW and any(statement.names for _, statement in others):
        yield from together(hunk for hunk, _ in [*wildcards, *others])
        return
    named = [(hunk, statement) for hunk, statement in others if statement.names]
    for (hunk, wildcard), (replacer, statement) in product(wildcards, named):
        if _stands_for(statement, wildcard, version):
            yield Tie(hunk, replacer)


def _stands_for(statement: Import, wildcard: Import, version: Version) -> bool:
    """Whether it is from the same module, or binds a name that the wildcard's version uses without stating it."""
    if any(name in version.vocabulary and name not in version.imported for name in statement.names):
        return True
    return bool(wildcard.source) and statement.names.union(statement.source).issuperset(wildcard.source)


def _defined(version: Version) -> set[str]:
    return {word.name for words in version.own_words.values() for word in words if word.defines}


def _imports_and_users(
    version: Version, other: Version, homes: Mapping[str, set[str]]
) -> Iterator[tuple[list[Hunk], list[Hunk]]]:
    """Pair the hunks that have wildcard-like imports with their likely users. `homes` maps names to their modules."""
    if version.tree is None:
        return
    words = version.own_words
    if importers := [hunk for hunk in words if any(_is_opaque(word, version) for word in words[hunk])]:
        sources = {part for hunk in importers for word in words[hunk] for part in word.source}
        known = _defined(version) | other.vocabulary.keys()
        known |= {word.name for hunk in words for word in words[hunk] if _lives_elsewhere(word, homes, sources)}
        users = [hunk for hunk in words if any(_is_unknown(word, known) for word in words[hunk])]
        yield importers, users + [hunk for hunk in words if _is_qualified(words[hunk], other.own_words[hunk])]
    if importers := [hunk for hunk in words if any(map(_postpones_annotations, words[hunk]))]:
        yield importers, list(_annotated(version, version.tree))


def _is_opaque(word: Word, version: Version) -> bool:
    """Whether an import brings in unstated names: a wildcard, or a Rust trait or Go package not used by its name."""
    if word.statement is None:
        return False
    is_unused = word.defines == "import" and version.vocabulary[word.name] == 1
    return word.statement.is_wildcard or (is_unused and version.language in ("rust", "go"))


def _lives_elsewhere(word: Word, homes: Mapping[str, set[str]], sources: set[str]) -> bool:
    return word.name in homes and homes[word.name].isdisjoint(sources)


def _is_unknown(word: Word, known: set[str]) -> bool:
    return word.form in ("bare", "dotted") and word.name not in known


def _is_qualified(words: Sequence[Word], others: Sequence[Word]) -> bool:
    """Whether a name that stands alone here has a dot before it in the other version."""
    dotted = {word.name for word in others if word.form == "dotted"}
    return any(word.form == "bare" and word.name in dotted for word in words)


def _postpones_annotations(word: Word) -> bool:
    return word.name == "annotations" and "__future__" in word.source


def _annotated(version: Version, tree: Tree) -> Iterator[Hunk]:
    ends = sorted(span.end for span in tree.spans_of(["type"]))
    for hunk, span in version.spans.items():
        if bisect_right(ends, span.start) < bisect_right(ends, span.end):
            yield hunk
