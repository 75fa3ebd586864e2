"""A changed file in its old and its new version, with where each hunk stands in both."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk, apply, landings
from burnish.text.code import grammar
from burnish.text.code.division import outlines
from burnish.text.code.imports import read_import
from burnish.text.code.pairing import pair_children
from burnish.text.code.plain import read_plain_word
from burnish.text.code.tree import LARGEST, Tree, tree_of
from burnish.text.code.units import Unit
from burnish.text.code.words import WORD, Word, qualifier, read_word
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_data
from burnish.text.formats import is_readable
from burnish.text.packaged import as_code

FEW = 8
"""Up to this many hunks that define a name are each tied to every user. More are chained, to keep the work linear."""

Content = Literal["code", "data", "prose"]
_FOLLOWER = re.compile(r" *(=(?![=>])|(?:as|import)\b)")
_QUOTED = re.compile(r"""["'][^\s"']{1,200}["']""")
_REQUIRED = re.compile(r"\b(?:const|let|var)\b([^=;]{1,500})=\s*(?:require|await import)\(")


@dataclass(eq=False)
class Version:
    path: str
    text: str
    content: Content
    spans: dict[Hunk, Span]
    """What each hunk takes out of the old version, or puts into the new one."""
    tree: Tree | None = None
    outline: Unit | None = None
    own_words: dict[Hunk, list[Word]] = field(default_factory=dict)
    """The words that a hunk has more of in this version than in the other."""
    _words: dict[Span, Word | None] = field(default_factory=dict)

    @property
    def language(self) -> str | None:
        return self.tree.language if self.tree else None

    def in_constructor(self, hunk: Hunk) -> bool:
        return self.outline is not None and self.outline.at(self.spans[hunk].start).name in grammar.CONSTRUCTORS

    def word(self, span: Span) -> Word | None:
        if span not in self._words:
            self._words[span] = self._read_word(span)
        return self._words[span]

    def _read_word(self, span: Span) -> Word | None:
        if self.content == "prose":
            return Word(span.of(self.text), span.start, "remark")
        if self.tree:
            return read_word(self.tree, self.text, span)
        return read_plain_word(self.text, span, is_data=self.content == "data")

    @cached_property
    def imported(self) -> set[str]:
        """The names that its imports bind, with "*" for a wildcard."""
        names = set(WORD.findall(" ".join(_REQUIRED.findall(self.text))))
        if self.tree:
            for span in self.tree.spans_of(grammar.IMPORTS):
                statement = span.of(self.text)
                names |= read_import(self.tree.language, statement).names | ({"*"} & set(statement))
        return names

    @cached_property
    def vocabulary(self) -> Counter[str]:
        return Counter(WORD.findall(self.text))


@dataclass(eq=False)
class ChangedFile:
    old: Version
    new: Version
    comes_or_goes: bool
    _partners: dict[Unit, Unit] = field(default_factory=dict)
    _paired: set[Unit] = field(default_factory=set)

    def __post_init__(self) -> None:
        if self.old.outline and self.new.outline:
            self._partners = {self.old.outline: self.new.outline, self.new.outline: self.old.outline}

    @property
    def hunks(self) -> list[Hunk]:
        return list(self.old.spans)

    def partner(self, unit: Unit) -> Unit | None:
        """The same unit in the other version."""
        if unit in self._partners:
            return self._partners[unit]
        lineage = list(unit.lineage())
        for parent in reversed(lineage[1:]):
            other = self._partners.get(parent)
            if other and parent not in self._paired:
                self._pair_children(*((parent, other) if lineage[-1] is self.old.outline else (other, parent)))
        return self._partners.get(unit)

    def identity(self, unit: Unit) -> frozenset[Unit]:
        """A key that is equal for a unit and for its partner in the other version."""
        return frozenset([unit, self.partner(unit) or unit])

    def _pair_children(self, before: Unit, after: Unit) -> None:
        self._paired |= {before, after}
        for i, j in pair_children(before, after, self.old.text, self.new.text):
            self._partners[before.children[i]] = after.children[j]
            self._partners[after.children[j]] = before.children[i]


def changed_files(draft: Draft, hunks: Sequence[Hunk]) -> list[ChangedFile]:
    candidate = apply(draft, hunks)
    landed: dict[str, dict[Hunk, Span]] = defaultdict(dict)
    for hunk, span in landings(hunks):
        landed[hunk.path][hunk] = span
    files = []
    for path in sorted(landed):
        content = _content(path, draft.text(path) or candidate.text(path))
        old = Version(path, draft.text(path), content, {hunk: hunk.span for hunk in landed[path]})
        new = Version(path, candidate.text(path), content, landed[path])
        if (before := as_code(path, draft)) and (after := as_code(path, candidate)):
            content = "code"
            old, new = Version(*before, content, old.spans), Version(*after, content, new.spans)
        if content == "code" and max(len(old.text), len(new.text)) <= LARGEST:
            old.tree, new.tree = tree_of(old.path, old.text), tree_of(new.path, new.text)
            old.outline, new.outline = outlines(old.path, old.text, new.text)
        for hunk in old.spans:
            _read_words(hunk, old, new)
        files.append(ChangedFile(old, new, comes_or_goes=(path in draft.files) != (path in candidate.files)))
    return files


def together(hunks: Iterable[Hunk]) -> Iterator[Tie]:
    """Tie all the hunks together with a chain of ties, which has the effect of tying every pair."""
    return (Tie(one, other) for one, other in pairwise(hunks))


def _content(path: str, text: str) -> Content:
    if is_readable(path, text):
        return "prose"
    return "data" if is_data(path) else "code"


def _read_words(hunk: Hunk, old: Version, new: Version) -> None:
    lost, gained = _places(old, hunk), _places(new, hunk)
    for version, here, there in (old, lost, gained), (new, gained, lost):
        spans = [span for key, spans in here.items() if len(spans) > len(there.get(key, ())) for span in spans]
        version.own_words[hunk] = list(filter(None, map(version.word, sorted(spans))))


def _places(version: Version, hunk: Hunk) -> dict[Hashable, list[Span]]:
    """Find the hunk's words, keyed by the word and the neighbours that decide its role, such as `x.` and `=`.

    A word in a path is filed with the whole path, since a file that moves may keep its name.
    """
    start, end = version.spans[hunk]
    end = min(end, start + LARGEST)
    paths: dict[int, str] = {}
    for quoted in _QUOTED.finditer(version.text, start, end):
        if "/" in quoted[0]:
            paths.update((found.start(), quoted[0][1:-1]) for found in WORD.finditer(version.text, *quoted.span()))
    places: dict[Hashable, list[Span]] = defaultdict(list)
    for found in WORD.finditer(version.text, start, end):
        follower = _FOLLOWER.match(version.text, found.end())
        owner = paths.get(found.start()) or qualifier(version.text, found.start())
        places[owner, found[0], follower and follower[1]].append(Span(*found.span()))
    return places
