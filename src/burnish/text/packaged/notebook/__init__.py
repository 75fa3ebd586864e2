"""A Jupyter notebook. Its text is its cells' sources, and commands get it as JSON without outputs."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from burnish.text.data.structured import json_places
from burnish.text.draft import Cause, Package, PackageError, Replies
from burnish.text.line_ends import plain_offsets
from burnish.text.packaged.notebook import view
from burnish.text.packaged.notebook.layout import Layout, dumped, lines_of, new_record, source_of
from burnish.text.packaged.notebook.view import Cell
from burnish.text.patterns import regex

_LANGUAGE = regex(r"[\w+#-]{1,30}")
_CHARACTER_IN_JSON = regex(r"\\u....|\\.|[^\\]")
_ADDING = "a cell is added with the line <!-- cell new -->"


class Notebook(Package):
    kind = "ipynb"

    @classmethod
    def read(cls, data: bytes) -> "Notebook":
        original = cls(data, "")
        return cls(data, original._text_of(original._cells))

    def pack(self, text: str, causes: Sequence[Cause], author: str | None = None, replies: Replies = ()) -> bytes:
        self.require_writable(text)
        return Layout(self.data.decode(), self._document).with_cells(self._cells_in(text)).encode()

    def require_writable(self, text: str) -> None:
        shown = view.cells_in(text)
        if not self._cells:
            raise PackageError("has no cell to edit")
        counts = Counter(cell.number for cell in shown if cell.number)
        for number in range(1, len(self._cells) + 1):
            if counts.pop(number, 0) != 1:
                raise PackageError(f"must keep the line <!-- {self._label} {number} -->, once; {_ADDING}")
        if counts:
            raise PackageError(f"has no cell {min(counts)}; {_ADDING}")
        for each, cell in zip(shown, self._cells_in(text), strict=True):
            if cell.number and cell.source and "source" not in self._document["cells"][cell.number - 1]:
                raise PackageError(f"has no source in cell {cell.number} to edit")
            if cell.is_code and not each.fenced:
                raise PackageError(f"must keep all of cell {cell.number} within its code fence; {_ADDING}")
            if cell.is_code and cell.number and self._stops_parsing(self._cells[cell.number - 1].source, cell.source):
                raise PackageError(f"would no longer parse in cell {cell.number}")
            if cell.is_code and not cell.number and self._stops_parsing("", cell.source):
                raise PackageError("would have a new code cell that does not parse; give each cell its own mark")

    def for_commands(self, text: str) -> bytes:
        """Give the notebook without outputs and attachments, with each line of a source on a line of its own."""
        document, records = self._document, []
        for position, cell in enumerate(self._cells_in(text)):
            record = dict(document["cells"][cell.number - 1] if cell.number else new_record(cell, position, document))
            record.pop("attachments", None)
            record["source"] = lines_of(cell.source)
            if "outputs" in record:
                record["outputs"] = []
            records.append(record)
        bare = document | {"cells": records}
        if isinstance(document.get("metadata"), dict):  # the state of widgets is output too
            bare["metadata"] = {key: value for key, value in document["metadata"].items() if key != "widgets"}
        return f"{dumped(bare, indent=' ')}\n".encode()

    def from_commands(self, data: bytes, before: str) -> str:
        document = _document_in(data)
        shown = json.loads(self.for_commands(before))["cells"]
        numbers = [cell.number for cell in self._cells_in(before)]
        partners = _partners(shown, document["cells"])
        cells = [
            cell._replace(number=numbers[partners[index]] if index in partners else None)
            for index, cell in enumerate(_cells_of(document))
        ]
        return self._text_of(cells)

    def _cells_in(self, text: str) -> list[Cell]:
        cells = []
        for shown in view.cells_in(text):
            if shown.number is None or shown.number > len(self._cells):
                cells.append(shown.cell(text, shown.fenced is not None)._replace(number=None))
                continue
            was = self._cells[shown.number - 1]
            cell = shown.cell(text, was.is_code)
            if not was.is_code:  # the text does not show its final line ends
                cell = cell._replace(source=cell.source + was.source[len(was.source.rstrip("\n")) :])
            cells.append(cell)
        return cells

    def _text_of(self, cells: Sequence[Cell]) -> str:
        return view.text_of(cells, self._language, self._label)

    def _stops_parsing(self, old: str, new: str) -> bool:
        if old == new or self._language != "python":
            return False
        from burnish.text.code import parses

        old, new = (view.as_python(self._text_of([Cell(1, True, source)])) for source in (old, new))
        return parses("cell.py", new) is False and parses("cell.py", old) is True

    @cached_property
    def _document(self) -> dict[str, Any]:
        return _document_in(self.data)

    @cached_property
    def _cells(self) -> list[Cell]:
        return _cells_of(self._document)

    @cached_property
    def _label(self) -> str:
        return view.label_for(cell.source for cell in self._cells)

    @cached_property
    def _language(self) -> str:
        metadata = self._document.get("metadata")
        for section, key in ("language_info", "name"), ("kernelspec", "language"):
            stated = metadata.get(section) if isinstance(metadata, dict) else None
            if isinstance(stated, dict) and _LANGUAGE.fullmatch(str(stated.get(key) or "")):
                return str(stated[key]).lower()
        return "python"


class Places:
    """Maps offsets in the JSON that commands see to offsets in the notebook's plain text. `text` is the saved text."""

    def __init__(self, notebook: Notebook, text: str) -> None:
        self._json = notebook.for_commands(text).decode()
        self._in_plain_text = plain_offsets(text)
        self._lines: list[tuple[int, int, int]] = []
        """For each line of a source: its start and end in the JSON, and its start in the text."""
        places = json_places(self._json)
        for index, (shown, cell) in enumerate(zip(view.cells_in(text), notebook._cells_in(text), strict=True)):
            span = shown.fenced if cell.is_code and shown.fenced else shown.body
            starts = list(accumulate(map(len, lines_of(cell.source)), initial=span.start))
            for number, start in enumerate(starts[:-1]):
                place = places[0, "cells", index, "source", number]
                line_start = self._json.rfind("\n", 0, place.start) + 1
                self._lines.append((line_start, self._json.index("\n", place.end), min(start, span.end)))

    def in_text(self, offset: int) -> int | None:
        """Map an offset in the JSON to the plain text. None where it is in no cell's source."""
        index = bisect_right(self._lines, offset, key=lambda line: line[0]) - 1
        if index < 0 or offset > self._lines[index][1]:
            return None
        line_start, line_end, start = self._lines[index]
        first, last = self._json.index('"', line_start) + 1, self._json.rindex('"', 0, line_end)
        before = [found for found in _CHARACTER_IN_JSON.finditer(self._json, first, last) if found.end() <= offset]
        return self._in_plain_text(start + sum(found[0] != "\\n" for found in before))


def _document_in(data: bytes) -> dict[str, Any]:
    try:
        document = json.loads(data.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        raise PackageError(f"is a damaged notebook: it is not valid JSON at line {error.lineno}") from None
    except UnicodeError:
        raise PackageError("is a damaged notebook: it is not UTF-8") from None
    except (ValueError, RecursionError):
        raise PackageError("is a damaged notebook: its JSON cannot be read") from None
    if isinstance(document, dict) and "worksheets" in document and "cells" not in document:
        raise PackageError("is a notebook of format 3 or older; open and save it in Jupyter first")
    if not isinstance(document, dict) or not isinstance(document.get("cells"), list):
        raise PackageError("is not a notebook: it has no list of cells")
    for number, record in enumerate(document["cells"], 1):
        if not isinstance(record, dict):
            raise PackageError(f"is a damaged notebook: cell {number} is not an object")
        source = record.get("source", "")
        if not isinstance(source, str | list) or not all(isinstance(line, str) for line in source):
            raise PackageError(f"is a damaged notebook: the source of cell {number} is not text")
    return document


def _cells_of(document: dict[str, Any]) -> list[Cell]:
    records = enumerate(document["cells"], 1)
    return [Cell(number, record.get("cell_type") == "code", source_of(record)) for number, record in records]


def _partners(old: Sequence[dict[str, Any]], new: Sequence[dict[str, Any]]) -> dict[int, int]:
    """Match new cells to old ones, by index: by id, else by source, else the most similar of the same type."""
    from rapidfuzz.fuzz import ratio

    partners: dict[int, int] = {}
    free = dict(enumerate(old))
    for identity in (lambda record: record.get("id"), source_of):
        for index, record in enumerate(new):
            wanted = identity(record), record.get("cell_type")
            same = (at for at, was in free.items() if (identity(was), was.get("cell_type")) == wanted)
            if index not in partners and wanted[0] and (at := next(same, None)) is not None:
                partners[index] = at
                del free[at]
    pairs = [
        (-ratio(source_of(was)[:2000], source_of(record)[:2000]), abs(index - at), index, at)
        for index, record in enumerate(new)
        for at, was in free.items()
        if index not in partners and was.get("cell_type") == record.get("cell_type")
    ]
    for *_, index, at in sorted(pairs):
        if index not in partners and free.pop(at, None) is not None:
            partners[index] = at
    return partners
