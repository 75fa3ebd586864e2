"""The names that hunks define and use on one side of a candidate: only before it, or only after it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from burnish.core.hunks import Hunk
from burnish.core.ties.scopes import Address, Scopes, module_name
from burnish.text.draft import Span
from burnish.text.syntax.units import Unit
from burnish.text.syntax.words import WORD, Word

_GIVEN_A_VALUE = {
    "attribute": re.compile(r"\.(\w+)[ \t]*(?::[^=\n]{1,80})?=(?!=)"),
    "key": re.compile(r"""(?<!\w)(\w++)["']?\]?[ \t]*[:=](?!=)"""),
}


class Use(NamedTuple):
    hunk: Hunk
    word: Word
    scopes: Scopes


class NameUsage:
    def __init__(self) -> None:
        self.uses: dict[str, list[Use]] = defaultdict(list)
        self.definers: dict[Address, dict[Hunk, None]] = defaultdict(dict)
        self.overriders: dict[str, dict[Hunk, None]] = defaultdict(dict)
        """The hunks that define a member of this name in a class that both sides have."""

    def read(self, scopes: Scopes, others: Scopes) -> None:
        """Take in one version of a file. `others` are the scopes of its other version."""
        file, version = scopes.file, scopes.version
        values = _FirstValues(scopes, others)
        for hunk in sorted(file.hunks, key=lambda each: not version.in_constructor(each)):
            for word in [*version.own_words[hunk], *_unhidden(hunk, scopes, others)]:
                self.uses[word.name].append(Use(hunk, word, scopes))
            if file.comes_or_goes and (version is file.old) == hunk.removes:
                for name in WORD.findall(module_name(version.path)):
                    self.definers[Address("module", name)][hunk] = None
            on_both_sides = {others.defined(word)[0] for word in _defining(hunk, others)}
            for word in _defining(hunk, scopes):
                if scopes.defined(word)[0] not in on_both_sides and values.is_first(word):
                    self._define(hunk, word, scopes)

    def _define(self, hunk: Hunk, word: Word, scopes: Scopes) -> None:
        addresses = scopes.defined(word)
        for address in addresses:
            self.definers[address][hunk] = None
        if addresses[-1].kind == "member" and word.defines != "attribute":
            owner = scopes.class_at(word.start)
            if owner is None or scopes.file.partner(owner):
                self.overriders[word.name][hunk] = None


class _FirstValues:
    """Tells an attribute's or a key's first value from a later one."""

    def __init__(self, scopes: Scopes, others: Scopes) -> None:
        self._scopes = scopes
        self._other_text = others.version.text
        self._valued: dict[tuple[str, Unit | None], set[str]] = {}

    def is_first(self, word: Word) -> bool:
        if word.defines not in _GIVEN_A_VALUE:
            return True
        owner = self._scopes.class_at(word.start) if word.defines == "attribute" else None
        key = word.defines, owner
        if key not in self._valued:
            self._valued[key] = set(_GIVEN_A_VALUE[word.defines].findall(self._other_text, *self._other_span(owner)))
        is_first = word.name not in self._valued[key]
        if word.defines == "attribute":
            self._valued[key].add(word.name)
        return is_first

    def _other_span(self, owner: Unit | None) -> Span:
        if owner is None:
            return Span(0, len(self._other_text))
        partner = self._scopes.file.partner(owner)
        return partner.span if partner else Span(0, 0)


def _defining(hunk: Hunk, scopes: Scopes) -> list[Word]:
    return [word for word in scopes.version.own_words[hunk] if scopes.defined(word)]


def _unhidden(hunk: Hunk, scopes: Scopes, others: Scopes) -> Iterator[Word]:
    """Where a function has a local name only in the other version, it uses the outer name in this one."""
    for word in _defining(hunk, others):
        scope = others.scope_of(word)
        partner = scopes.file.partner(scope) if scope and scope.kind == "function" else None
        if partner and word.defines in ("name", "import"):
            yield from islice((each for each in scopes.words_in(partner, word.name) if each.form == "bare"), 1)
