"""The manner in which code uses a name, such as by calling or indexing it, and the hunks that change that."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Literal

from burnish.core.hunks import Hunk
from burnish.core.ties.scopes import Address, Scopes
from burnish.core.ties.versions import ChangedFile, Version
from burnish.text.draft import Span
from burnish.text.syntax import grammar
from burnish.text.syntax.words import WORD, Word, in_annotation

NEAR = 60
_BEFORE = re.compile(r"(?:\b(?:new|await|with) |\b\w+\(|[*&/] ?)?(?:(?:\b\w+|\W)(?:\.|->|::))?#?\Z")
_AFTER = re.compile(r"(?:(?:\??\.|->|::)\w+){0,4}(?:[(\[<]|!(?!=)| ?(?:[*/+-]|\?\??))?")

Shift = Literal["manner", "any"]
"""How a hunk changes a use: it stays in another manner, or it changes in any way, which includes coming and going."""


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
    """The words by name and manner."""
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
    """A name may come and go in annotations however it is declared."""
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
