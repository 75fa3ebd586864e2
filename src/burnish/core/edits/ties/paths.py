"""Tie hunks by their files' paths: a file to the folder that takes its name, and a link to what it leads to."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.text.draft import Draft, File


def reshaped(paths: Collection[str]) -> dict[str, str]:
    """Find the names that are a file on one side and a folder on the other. Map each path concerned to that name."""
    known, found = set(paths), {}
    for path in paths:
        for folder in known.intersection(_folders_of(path)):
            found[path] = found[folder] = folder
    return found


def ties(draft: Draft, hunks: Sequence[Hunk]) -> Iterator[Tie]:
    within: dict[str, list[Hunk]] = defaultdict(list)
    for hunk in hunks:
        for path in hunk.path, *_folders_of(hunk.path):
            within[path].append(hunk)
    for name in dict.fromkeys(reshaped([hunk.path for hunk in hunks]).values()):
        first, *others = within[name]
        yield from (Tie(first, other) for other in others)
    for hunk in hunks:
        new, old = _led_to(hunk.path, hunk.becomes), _led_to(hunk.path, draft.files.get(hunk.path))
        yield from (Tie(hunk, other, "uses") for other in within.get(new, ()) if other.path not in draft.files)
        yield from (Tie(other, hunk, "outlives") for other in within.get(old, ()) if other.removes)


def _led_to(path: str, file: File | None) -> str:
    """The path that a link leads to, or "" if the file is no link."""
    if file is None or file.link is None:
        return ""
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), file.link.target))


def _folders_of(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
