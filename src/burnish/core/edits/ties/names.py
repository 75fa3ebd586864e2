"""Tie the hunks that add, remove or rename a name to the hunks that start or stop using it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.scopes import Address, Scopes, module_name
from burnish.core.edits.ties.versions import FEW, ChangedFile, together
from burnish.text.code.units import Unit
from burnish.text.code.words import WORD, Word
from burnish.text.draft import Span

_GIVEN_A_VALUE = {
    "attribute": re.compile(r"\.(\w+)[ \t]*(?::[^=\n]{1,80})?=(?!=)"),
    "key": re.compile(r"""(?<!\w)(\w++)["']?\]?[ \t]*[:=](?!=)"""),
}

_MATCH_ARM = re.compile(r"[^\n=]{0,200}=>")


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
        """Record the names that one version of a file defines and uses. `others` are its other version's scopes."""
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
    """Yield a use of each outer name that a function's local name hides only in the other version."""
    for word in _defining(hunk, others):
        scope = others.scope_of(word)
        partner = scopes.file.partner(scope) if scope and scope.kind == "function" else None
        if partner and word.defines in ("name", "import"):
            yield from islice((each for each in scopes.words_in(partner, word.name) if each.form == "bare"), 1)


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    old, new, renames = NameUsage(), NameUsage(), _Renames()
    for file in files:
        before, after = Scopes(file, file.old), Scopes(file, file.new)
        old.read(before, after)
        new.read(after, before)
        renames.read(before, after)
    renamed = list(renames.ties(old))
    yield from renamed
    settled = {(tie.hunk, tie.other) for tie in renamed}
    yield from _redefined(old, new)
    _forget_reimported(old, new)
    for usage in new, old:
        resolved = list(_resolved(usage))
        yield from _shared(usage, resolved)
        for use, address in resolved:
            for definer in islice(usage.definers[address], FEW):
                if (use.hunk, definer) not in settled:
                    yield _tie(use, address, definer)


def _tie(use: Use, address: Address, definer: Hunk) -> Tie:
    version = use.scopes.version
    if address.kind == "member" and version.language == "rust" and _MATCH_ARM.match(version.text, use.word.start):
        return Tie(use.hunk, definer)  # A match must have an arm for each variant.
    if version is use.scopes.file.new:
        return Tie(use.hunk, definer, "uses")
    return Tie(definer, use.hunk, "outlives")


def _redefined(old: NameUsage, new: NameUsage) -> Iterator[Tie]:
    """Tie the hunks that remove a name to those that define it again."""
    for address, adders in new.definers.items():
        if address in old.definers and address.kind in ("scope", "export", "member"):
            yield from together([*old.definers[address], *adders])


def _forget_reimported(old: NameUsage, new: NameUsage) -> None:
    """Forget the names that only move from one import to another, since other files can import them either way."""
    for address in old.definers.keys() & new.definers.keys():
        if address.kind == "import":
            del old.definers[address], new.definers[address]


def _shared(usage: NameUsage, resolved: list[tuple[Use, Address]]) -> Iterator[Tie]:
    """Tie a member to its overrides. Tie a name's definitions too where they are too many to tie to each user."""
    for hunks in usage.overriders.values():
        yield from together(hunks)
    for address in dict.fromkeys(address for _, address in resolved):
        if len(usage.definers[address]) > FEW:
            yield from together(usage.definers[address])


def _resolved(usage: NameUsage) -> Iterator[tuple[Use, Address]]:
    """Each use of a name that another hunk defines, with the address of that definition."""
    definers: dict[str, set[Hunk]] = defaultdict(set)
    for address, hunks in usage.definers.items():
        definers[address.name].update(hunks)
    for name in definers:
        for use in usage.uses[name]:
            hunk, word, scopes = use
            if definers[name] == {hunk}:
                continue
            for address in scopes.sought(word):
                if address not in usage.definers or _is_coincidence(word, address, scopes):
                    continue
                may_read_first = address.kind == "scope" and word.defines is None
                if hunk not in usage.definers[address] or may_read_first:
                    yield use, address


def _is_coincidence(word: Word, address: Address, scopes: Scopes) -> bool:
    """Whether the match is too weak to count, unless a rename bears it out."""
    is_python_attribute = word.form in ("dotted", "keyword") and scopes.version.language == "python"
    return address.kind == "remark" or (address.place == "code" and is_python_attribute)


class _Renames:
    """Detects renames: a hunk that loses one definition and gains another of the same kind may be one."""

    def __init__(self) -> None:
        self._renamers: dict[Address, dict[str, dict[Hunk, None]]] = defaultdict(lambda: defaultdict(dict))
        self._gained: dict[Hunk, set[str]] = {}
        self._importers: dict[str, dict[str, Hunk]] = defaultdict(dict)
        """By path, the hunk that starts to import each name."""

    def read(self, before: Scopes, after: Scopes) -> None:
        for hunk in before.file.hunks:
            self._gained[hunk] = {word.name for word in after.version.own_words[hunk]}
            imported = (word.name for word in after.version.own_words[hunk] if word.defines == "import")
            self._importers[hunk.path].update(dict.fromkeys(imported, hunk))
            gained = _by_kind(hunk, after)
            for kind, lost in _by_kind(hunk, before).items():
                is_small = max(len(lost), len(gained[kind])) <= FEW
                pairs = product(lost, gained[kind]) if is_small else zip(lost, gained[kind], strict=False)
                for old_name, new_name in pairs:
                    self._add(hunk, lost[old_name], new_name)

    def _add(self, hunk: Hunk, addresses: list[Address], new_name: str) -> None:
        for address in addresses:
            if address.name != new_name:
                self._renamers[address][new_name][hunk] = None

    def ties(self, old: NameUsage) -> Iterator[Tie]:
        """Tie each renaming hunk to the hunks that lose its old name and gain its new one."""
        chained: set[tuple[Address, str]] = set()
        for name in dict.fromkeys(address.name for address in self._renamers):
            for use in old.uses[name]:
                yield from self._reimported(use)
                for address, new_name in self._followed(use):
                    renamers = self._renamers[address][new_name]
                    if use.scopes.version.content == "prose":
                        yield Tie(use.hunk, next(iter(renamers)), "uses")
                        continue
                    yield Tie(use.hunk, next(iter(renamers)))
                    if (address, new_name) not in chained:
                        chained.add((address, new_name))
                        yield from together(renamers)

    def _reimported(self, use: Use) -> Iterator[Tie]:
        """Tie a rename to the separate hunks that import its old and its new name, even through a package."""
        if use.word.defines != "import":
            return
        importers = self._importers[use.hunk.path]
        for address in use.scopes.sought(use.word):
            for new_name in sorted(self._renamers.get(address, {}).keys() & importers.keys()):
                yield from together([use.hunk, importers[new_name], next(iter(self._renamers[address][new_name]))])

    def _followed(self, use: Use) -> Iterator[tuple[Address, str]]:
        for address in use.scopes.sought(use.word):
            for new_name in sorted(self._renamers.get(address, {}).keys() & self._gained[use.hunk]):
                if address.kind != "remark" or use.hunk not in self._renamers[address][new_name]:
                    yield address, new_name


def _by_kind(hunk: Hunk, scopes: Scopes) -> dict[Address, dict[str, list[Address]]]:
    """The names that only this version of the hunk defines or looks up as keys, by kind, each with its addresses."""
    kinds: dict[Address, dict[str, list[Address]]] = defaultdict(dict)
    for word in scopes.version.own_words[hunk]:
        addresses = scopes.defined(word)
        if word.form == "key" and not addresses:
            addresses = [Address("key", word.name, "code")]
        if addresses and addresses[-1].kind not in ("scope", "import"):
            addresses = [*addresses, Address("remark", word.name)]
        if addresses:
            kinds[addresses[0]._replace(name="")][word.name] = addresses
    return kinds
