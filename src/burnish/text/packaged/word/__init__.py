"""A Word file. Its text is its paragraphs, and edits to that are written as tracked changes.

- `archive` opens the zip file and writes it again.
- `parsing` turns the XML into blocks, one for each line of the text, as `blocks` defines them.
- `planning` compares the blocks with an edited text, through `alignment` and `rewording`. Only this step refuses edits.
- `tracking` makes the planned changes in the XML, through `runs`, with comments that say why each was made.

They need the extra `docx`, so they are imported only when a Word file is met.
"""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from burnish.text.draft import Cause, Package, PackageError

if TYPE_CHECKING:
    from burnish.text.packaged.word.parsing import Document


class WordFile(Package):
    kind = "docx"

    @classmethod
    def read(cls, data: bytes) -> "WordFile":
        return cls(data, _document_in(data).text)

    def pack(self, text: str, causes: Sequence[Cause]) -> bytes:
        document = _document_in(self.data)
        from burnish.text.packaged.word.planning import plan
        from burnish.text.packaged.word.tracking import track

        steps = plan(document.blocks, text)
        return track(document, steps, causes) if steps else self.data

    def require_writable(self, text: str) -> None:
        blocks = self._document.blocks
        from burnish.text.packaged.word.planning import plan

        plan(blocks, text)

    def for_commands(self, text: str) -> bytes:
        return text.encode("utf-8", "replace")

    def from_commands(self, data: bytes, before: str) -> str:
        if data.startswith(b"PK\3\4"):
            return _document_in(data).text
        return data.decode("utf-8-sig")

    @cached_property
    def _document(self) -> "Document":
        return _document_in(self.data)


def _document_in(data: bytes) -> "Document":
    if not (find_spec("docx") and find_spec("lxml")):
        raise PackageError("is a Word file, which needs the extra `docx`: pip install 'burnish[docx]'")
    from burnish.text.packaged.word.parsing import Document

    return Document(data)
