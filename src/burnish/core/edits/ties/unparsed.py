"""Tie the hunks of files that no parser reads: by the words that they change, and by their shape."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.versions import ChangedFile, together
from burnish.text.draft import indent_of

_STARTS_BLOCK = re.compile(r"(?<![^\n])[^\s)\]}{]")
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    changers: dict[str, dict[Hunk, None]] = defaultdict(dict)
    for file in files:
        if file.old.content == "data":
            yield from _by_nesting(file)
        if file.old.content != "code" or (file.old.tree and file.new.tree):
            continue
        if file.old.outline is None:
            yield from _by_block(file)
        for hunk in file.hunks:
            for word in file.old.own_words[hunk] + file.new.own_words[hunk]:
                if word.form != "remark":
                    changers[word.name][hunk] = None
    for hunks in changers.values():
        yield from together(hunks)


def _by_block(file: ChangedFile) -> Iterator[Tie]:
    """In a file too large to outline, tie the hunks that no unindented line parts."""
    for one, other in pairwise(file.hunks):
        if not _STARTS_BLOCK.search(file.old.text, one.span.end, other.span.start + 1):
            yield Tie(one, other)


def _by_nesting(file: ChangedFile) -> Iterator[Tie]:
    """In data, tie a hunk that opens a bracket to those up to its close, and a run of hunks that shift lines."""
    depth = 0
    for one, other in pairwise(file.hunks):
        depth += _opened(one.text) - _opened(one.span.of(file.old.text))
        if depth or (_shifts(one, file.old.text) and _shifts(other, file.old.text)):
            yield Tie(one, other)


def _opened(text: str) -> int:
    bare = _STRING.sub("", text)
    return sum(map(bare.count, "[{")) - sum(map(bare.count, "]}"))


def _shifts(hunk: Hunk, text: str) -> bool:
    """Whether it changes only the indentation of its last line."""
    old, new = (side.rstrip().rpartition("\n")[2] for side in (hunk.span.of(text), hunk.text))
    return old.strip() == new.strip() and indent_of(old) != indent_of(new)
