"""Files that people read, whatever their format.

Each format has a module with one subclass of `base.Document`. It says what is prose, what the units of a change are,
what is malformed, and which facts a rewording must carry over. A module is imported when a file first needs it.
"""

import posixpath
from collections import Counter
from functools import lru_cache
from importlib import import_module

from burnish.text.file_types import is_prose
from burnish.text.formats.base import Document, Loss

LONGEST_TEXT = 5_000_000
_FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".qmd"], "markdown.Markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html.Html"),
    **dict.fromkeys([".csv", ".tsv"], "csv.Csv"),
    **dict.fromkeys([".po", ".pot"], "po.Po"),
    ".mdx": "mdx.Mdx",
    ".rst": "rst.Rst",
    ".tex": "latex.Latex",
    ".srt": "srt.Srt",
}
_PACKAGED = {".ipynb", ".docx"}


def is_document(path: str, text: str) -> bool:
    """Whether the file is prose, or a structure that holds prose."""
    return is_readable(path, text) or _suffix(path) in _PACKAGED


def is_readable(path: str, text: str) -> bool:
    """Whether the file is a document whose prose stands in its text as it is, so that `document` can read it."""
    return is_prose(path, text) or _suffix(path) in _FORMATS


@lru_cache(maxsize=16)
def document(path: str, text: str) -> Document:
    """The file, read by its format. A file of no known format is read as plain prose."""
    if _suffix(path) not in _FORMATS:
        return Document(path, text)
    module, name = _FORMATS[_suffix(path)].split(".")
    kind: type[Document] = getattr(import_module(f"{__name__}.{module}"), name)
    return kind(path, text)


def damage(path: str, old: str, new: str) -> list[Loss]:
    """What a change did to the file's structure. What was wrong before is not counted."""
    if _suffix(path) not in _FORMATS or max(len(old), len(new)) > LONGEST_TEXT:
        return []
    before = document(path, old)
    after = before.revised(new)
    had, has = Counter(before.faults), Counter(after.faults)
    if any(fault.hides and has[fault] < had[fault] for fault in before.faults):
        return []
    customs = {fault for fault in before.faults if fault.may_be_custom}
    reasons = {fault.reason for fault in before.faults}
    found = [fault for fault in after.faults if has[fault] > had[fault] and fault not in customs]
    fresh = [fault for fault in found if fault.reason not in reasons]
    # The first fault is often the cause of the others.
    return [Loss((fresh or found)[0].reason)] if found else list(before.losses(after))


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1].lower()
