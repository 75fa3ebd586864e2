"""A Word file. Its text is its paragraphs, and edits to that are written as tracked changes.

- `archive` opens the zip file and writes it again.
- `parsing` turns the XML into blocks, one for each line of the text, with the `markers` that `styles` gives them.
- `planning` compares the blocks with an edited text, through `alignment` and `rewording`, or refuses the edit.
- `tracking` makes the planned changes in the XML, through `runs`, with comments that say why each was made.
- `threads` reads people's comments, and replies to them.
- `reading_back` refuses a result that does not read as the text. `renumbering` keeps references to `clauses` right.

They need the extra `docx`, so they are imported only when a Word file is met.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from burnish.text.draft import Cause, Package, PackageError, Replies

if TYPE_CHECKING:
    from burnish.text.packaged.word.clauses import Clauses
    from burnish.text.packaged.word.parsing import Document
    from burnish.text.packaged.word.renumbering import Renumbering
    from burnish.text.packaged.word.threads import Thread


class WordFile(Package):
    kind = "word"

    @classmethod
    def read(cls, data: bytes) -> "WordFile":
        return cls(data, _document_in(data).text)

    def pack(self, text: str, causes: Sequence[Cause], author: str | None = None, replies: Replies = ()) -> bytes:
        document = self._parsed()
        from burnish.text.packaged.word.planning import plan
        from burnish.text.packaged.word.tracking import track

        steps = plan(document, text)
        return track(document, steps, causes, author, replies) if steps or replies else self.data

    @property
    def threads(self) -> "list[Thread]":
        from burnish.text.packaged.word.threads import open_threads

        return open_threads(self._document)

    def require_writable(self, text: str) -> None:
        _read_back(self, text)

    def without_renumbering(self, old: str, new: str) -> str:
        renumbering, printed = self._renumbering(old, new), None
        if not renumbering.is_due:
            return new
        with suppress(PackageError):
            printed = _clauses(self, _read_back(self, new))
        return renumbering.taken_out(printed)

    def renumbered(self, old: str, new: str) -> str:
        with suppress(PackageError):
            if self.clauses(old).numbered and self._renumbering(old, new).is_due:
                return self._renumbering(old, _read_back(self, new)).followed()
        return new

    def lost_reference(self, old: str, new: str) -> str | None:
        renumbering = self._renumbering(old, new)
        return renumbering.dangling() if renumbering.is_due else None

    def without_numbers(self, lines: str) -> list[str]:
        """The words of these lines, without the numbers that Word puts before them."""
        words = (self._document.markers.numbered(f"{line} ") or ("", line) for line in lines.split("\n"))
        return [word for _, rest in words for word in rest.split()]

    def left_alone(self, text: str) -> list[str]:
        """Quote the references in an edited text that were not renumbered, since they seem to be to other works."""
        renumbering = self._renumbering(self.text, text)
        return list(renumbering.left_alone()) if renumbering.is_due else []

    def for_commands(self, text: str) -> bytes:
        return text.encode("utf-8", "replace")

    def from_commands(self, data: bytes, before: str) -> str:
        if data.startswith(b"PK\3\4"):
            return _document_in(data).text
        return data.decode("utf-8-sig")

    def clauses(self, text: str) -> "Clauses":
        return _clauses(self, text)

    def _renumbering(self, old: str, new: str) -> "Renumbering":
        from burnish.text.packaged.word.renumbering import Renumbering

        return Renumbering(self.clauses(old), self.clauses(new))

    def _parsed(self) -> "Document":
        return _document_in(self.data)

    @cached_property
    def _document(self) -> "Document":
        return self._parsed()


class StoredWordFile(WordFile):
    """A Word file in a run whose text has the body alone. `undo` and `apply` must give the bytes that it wrote."""

    kind = "docx"

    def require_writable(self, text: str) -> None:
        self.pack(text, ())

    def without_renumbering(self, old: str, new: str) -> str:
        return new

    def renumbered(self, old: str, new: str) -> str:
        return new

    def _parsed(self) -> "Document":
        return _document_in(self.data, stored_text=self.text)


def _document_in(data: bytes, stored_text: str | None = None) -> "Document":
    if not (find_spec("docx") and find_spec("lxml")):
        raise PackageError("is a Word file, which needs the extra `docx`: pip install 'burnish[docx]'")
    from burnish.text.packaged.word.parsing import Document

    return Document(data, stored_text)


@lru_cache(maxsize=8)
def _read_back(package: WordFile, text: str) -> str:
    """Write the text to a copy of the file, and give what that reads as. Raises `PackageError` if it differs."""
    written = _document_in(package.pack(text, ()))
    from burnish.text.packaged.word.reading_back import require_faithful

    require_faithful(package._document, written, text)
    return written.text


@lru_cache(maxsize=8)
def _clauses(package: WordFile, text: str) -> "Clauses":
    from burnish.text.packaged.word.clauses import Clauses

    return Clauses(text, package._document.markers)
