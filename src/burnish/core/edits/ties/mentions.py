"""Tie the hunks that add or remove a name to those whose comments or doctests speak of it.

The language itself calls a method such as `__eq__`, so a comment may be the only sign that other code relies on it.
A doctest runs with the names of its module.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.versions import FEW, ChangedFile, Version
from burnish.text.code.words import Word

_REACH = 200


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    for file in files:
        old, new = _definers(file.old), _definers(file.new)
        added = {name: hunks for name, hunks in new.items() if name not in file.old.vocabulary}
        removed = {name: hunks for name, hunks in old.items() if name not in new}
        for hunk, word in _remarks(file.new, added):
            if hunk not in added[word.name] and (_in_doctest(word, file.new) or not _may_be_prose(word.name)):
                yield from (Tie(hunk, adder, "mentions") for adder in added[word.name])
        for version in file.old, file.new:
            for hunk, word in _remarks(version, removed):
                if _in_doctest(word, version):
                    yield from (Tie(remover, hunk, "mentions") for remover in removed[word.name])


def _definers(version: Version) -> Mapping[str, list[Hunk]]:
    """For each name, the first few hunks that define it in this version alone."""
    definers: dict[str, list[Hunk]] = defaultdict(list)
    for hunk, words in version.own_words.items():
        for word in words:
            if word.defines and len(definers[word.name]) < FEW:
                definers[word.name].append(hunk)
    return definers


def _remarks(version: Version, names: Container[str]) -> Iterator[tuple[Hunk, Word]]:
    """Each place where a hunk has one of these names in a comment or a docstring."""
    for hunk, words in version.own_words.items():
        yield from ((hunk, word) for word in words if word.form == "remark" and word.name in names)


def _in_doctest(word: Word, version: Version) -> bool:
    line = version.text[max(0, word.start - _REACH) : word.start].rpartition("\n")[2]
    return line.lstrip().startswith((">>> ", "... "))


def _may_be_prose(name: str) -> bool:
    """Whether the name could be an ordinary word in a comment, as `total` or `Total` could."""
    return "_" not in name and name[1:] == name[1:].lower()
