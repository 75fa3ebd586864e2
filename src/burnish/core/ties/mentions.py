"""Tie a hunk to the hunk that adds a name of which its new comment speaks.

The language itself calls a method such as `__eq__`, so a comment may be the only sign that other code relies on it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from burnish.core.edits import Tie
from burnish.core.hunks import Hunk
from burnish.core.ties.versions import FEW, ChangedFile


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    for file in files:
        adders: dict[str, list[Hunk]] = defaultdict(list)
        for hunk, words in file.new.own_words.items():
            for word in words:
                if word.defines and not _may_be_prose(word.name) and word.name not in file.old.vocabulary:
                    adders[word.name].append(hunk)
        for hunk, words in file.new.own_words.items():
            for name in dict.fromkeys(word.name for word in words if word.form == "remark"):
                if hunk not in adders[name][:FEW]:
                    yield from (Tie(hunk, adder, "mentions") for adder in adders[name][:FEW])


def _may_be_prose(name: str) -> bool:
    """A name such as `total` or `Total` is also an ordinary word."""
    return "_" not in name and name[1:] == name[1:].lower()
