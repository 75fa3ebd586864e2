"""Cut a candidate, given as texts by path, into hunks and edits."""

from burnish.core.edits.edit import edits_of
from burnish.core.edits.hunks import split
from burnish.core.findings.gradient import Measurement
from burnish.text.draft import Draft, File


def draft_from(files, path="a.md"):
    """From texts by path, or from the text of one file."""
    files = {path: files} if isinstance(files, str) else files
    return Draft({name: File(text) for name, text in files.items()})


def cut(old, new, path="a.md"):
    draft = draft_from(old, path)
    return draft, split(Measurement(draft, {}, ()), draft_from(new, path))


def tied(ties, old, new, path="a.md"):
    """The edits that the function `ties` makes of a candidate."""
    draft, hunks = cut(old, new, path)
    return edits_of(hunks, ties(draft, hunks))


def sizes(edits):
    return [len(edit.hunks) for edit in edits]
