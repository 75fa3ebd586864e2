"""Files that people read, whatever their format.

Each format has a module with one subclass of `base.Document`. It gives the outline, what is prose, the units of a
change, and what is malformed. `file_types.DOCUMENTS` names it by ending, and it is imported when a file first needs it.

Known gaps: LaTeX macros are not expanded, and a bare `&` or `_` is caught only in the usual text environments. Typst's
scripting is not parsed. In Markdown a lost `**` or `[` is not caught, in reST an unknown directive is not read, and in
an HTML template the tags of an `else` branch are not paired. Numbers in words are no facts, but for Chinese and
Japanese numerals before a unit.
"""

from collections import Counter
from functools import lru_cache
from importlib import import_module

from burnish.text.draft import Draft, File
from burnish.text.file_types import DOCUMENTS, ending_of, is_prose, shape_of
from burnish.text.formats.base import Document, Loss
from burnish.text.formats.outline import Outline

SHORT_TEXT, LONGEST_TEXT = 100_000, 5_000_000


def is_document(path: str, text: str) -> bool:
    """Whether the file is prose, or a structure that holds prose."""
    return is_readable(path, text) or shape_of(path) == "package"


def documents_in(draft: Draft) -> dict[str, File]:
    return {path: file for path, file in draft.files.items() if is_document(path, file.text)}


def is_mostly_documents(draft: Draft) -> bool:
    """Whether its other files, such as a stylesheet, are small enough to be read along with the documents."""
    size = sum(len(file.text) for file in documents_in(draft).values())
    return sum(len(file.text) for file in draft.files.values()) - size <= size // 4


def is_readable(path: str, text: str) -> bool:
    """Whether the file is a document whose prose stands in its text as it is, so that `document` can read it."""
    return is_prose(path, text) or shape_of(path) in ("page", "records")


def document(path: str, text: str) -> Document:
    """The file, read by its format. A file of no known format is read as plain prose."""
    return _short(path, text) if len(text) <= SHORT_TEXT else _long(path, text)


def _read(path: str, text: str) -> Document:
    module, name = DOCUMENTS.get(ending_of(path), DOCUMENTS[".txt"]).reader.split(".")
    kind: type[Document] = getattr(import_module(f"{__name__}.{module}"), name)
    return kind(path, text)


_short, _long = lru_cache(maxsize=128)(_read), lru_cache(maxsize=8)(_read)


def outline_of(path: str, text: str) -> Outline:
    """A file's outline, which is cached and must not be changed. It is empty for code, and for a very long text."""
    return document(path, text).outline if len(text) <= LONGEST_TEXT and is_readable(path, text) else Outline()


def damage(path: str, old: str, new: str) -> list[Loss]:
    """What a change did to the file's structure. What was wrong before is not counted."""
    if not is_readable(path, old) or max(len(old), len(new)) > LONGEST_TEXT:
        return []
    before, after = document(path, old), document(path, new)
    was, now = before.faults_beside(after)
    had, has = Counter(was), Counter(now)
    if any(fault.hides and has[fault] < had[fault] for fault in was):
        return []
    customs = {fault for fault in was if fault.may_be_custom}
    reasons = {fault.reason for fault in was}
    found = [fault for fault in now if has[fault] > had[fault] and fault not in customs]
    fresh = [fault for fault in found if fault.reason not in reasons]
    # The first fault is often the cause of the others.
    return [Loss((fresh or found)[0].reason)] if found else list(before.losses(after))
