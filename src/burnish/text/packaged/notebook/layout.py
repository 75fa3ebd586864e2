"""Change cells in a notebook's JSON, and leave every other character as it is."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from burnish.text.data.structured import Pointer, json_places
from burnish.text.draft import Span
from burnish.text.packaged.notebook.view import Cell
from burnish.text.patterns import regex

_LINE = regex(r"[^\n]*\n|[^\n]+")
_SURROGATE = regex("[\ud800-\udfff]")


def lines_of(source: str) -> list[str]:
    return _LINE.findall(source)


def source_of(record: dict[str, Any]) -> str:
    return "".join(record.get("source", ""))


def new_record(cell: Cell, position: int, document: dict[str, Any]) -> dict[str, Any]:
    """Make the JSON object of a cell that is added. Cells have ids from format 4.5 on."""
    record: dict[str, Any] = {"cell_type": "markdown", "metadata": {}, "source": lines_of(cell.source)}
    if cell.is_code:
        record |= {"cell_type": "code", "execution_count": None, "outputs": []}
    minor = document.get("nbformat_minor")
    if isinstance(minor, int) and minor >= 5:
        taken = [each.get("id") for each in document["cells"]]
        record["id"] = hashlib.sha256(ascii([position, cell, taken]).encode()).hexdigest()[:12]
    return dict(sorted(record.items()))


def dumped(value: object, *, escaped: bool = False, indent: str | None = None) -> str:
    """Write JSON that UTF-8 can hold."""
    text = json.dumps(value, ensure_ascii=escaped, indent=indent)
    return _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class Layout:
    """Rewrites cells in a notebook's JSON text, keeping its indentation, line ends and escapes."""

    def __init__(self, text: str, document: dict[str, Any]) -> None:
        self._text, self._document, self._places = text, document, json_places(text)
        self._escaped = text.isascii() and re.search(r"\\u(?!00[0-7])", text) is not None
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self._step = self._space_before(self._places[0, "cells"].lead).lstrip("\r\n")

    def with_cells(self, cells: Sequence[Cell]) -> str:
        spans = [self._span((0, "cells", index)) for index in range(len(self._document["cells"]))]
        lead = self._space_before(spans[0].start)
        parts = [self._text[: spans[0].start]]
        for position, cell in enumerate(cells):
            if 0 < position < len(spans):
                parts.append(self._text[spans[position - 1].end : spans[position].start])
            elif position:
                parts.append(f",{lead}")
            if cell.number:
                parts.append(self._cell(cell.number - 1, cell.source))
            else:
                parts.append(self._value(new_record(cell, position, self._document), lead))
        return "".join([*parts, self._text[spans[-1].end :]])

    def _cell(self, index: int, source: str) -> str:
        record, whole = self._document["cells"][index], self._span((0, "cells", index))
        if source == source_of(record):
            return whole.of(self._text)
        pointer = (0, "cells", index, "source")
        place = self._places[pointer]
        if isinstance(record["source"], str):
            written = dumped(source, escaped=self._escaped)
        elif record["source"] and source:
            written = self._lines(pointer, record["source"], lines_of(source))
        else:
            written = self._value(lines_of(source), self._space_before(place.lead))
        return self._text[whole.start : place.start] + written + self._text[place.end : whole.end]

    def _lines(self, pointer: Pointer, old: Sequence[str], new: Sequence[str]) -> str:
        """Write a list of lines. Those that were there before keep their escapes."""
        text, whole = self._text, self._span(pointer)
        spans = [self._span((*pointer, index)) for index in range(len(old))]
        spelling = {line: span.of(text) for line, span in zip(old, spans, strict=True)}
        comma = text[spans[0].end : spans[1].start] if spans[1:] else f",{self._space_before(spans[0].start)}"
        lines = comma.join(spelling.get(line) or dumped(line, escaped=self._escaped) for line in new)
        return text[whole.start : spans[0].start] + lines + text[spans[-1].end : whole.end]

    def _value(self, value: object, lead: str) -> str:
        """Write a new value, which stands after the white space `lead`."""
        if "\n" not in lead:
            return dumped(value, escaped=self._escaped)
        line_start = self._line_end + lead.rpartition("\n")[2]
        return dumped(value, escaped=self._escaped, indent=self._step).replace("\n", line_start)

    def _span(self, pointer: Pointer) -> Span:
        return Span(*self._places[pointer][1:])

    def _space_before(self, offset: int) -> str:
        before = self._text[max(0, offset - 200) : offset]
        return before[len(before.rstrip()) :]
