"""The files that findings point into, for the checkers that count columns or lines in a way of their own."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Literal

from burnish.text.data import structured
from burnish.text.data.structured import Place, Pointer
from burnish.text.draft import File
from burnish.text.patterns import regex

Unit = Literal["utf-16", "bytes", "tab stops"]
_TOKEN = regex(r"""[\w$]{1,200}|"[^"]{0,200}"|'[^']{0,200}'|\S""")
_CHARACTER_IN_JSON = regex(r"\\ud[89ab]..\\u....|\\u....|\\.|[^\\]", re.I)
_ADVANCE: dict[Unit, Callable[[int, str], int]] = {
    "utf-16": lambda at, character: at + 1 + (character > "\uffff"),
    "bytes": lambda at, character: at + len(character.encode("utf-8", "replace")),
    "tab stops": lambda at, character: at + (8 - at % 8 if character == "\t" else 1),
}


class Sources:
    """Reads the project's files to convert checkers' positions into lines and columns, which count from 1.

    Each file, line and cell is worked through once, however many findings it has.
    """

    def __init__(self, read: Callable[[str], File] = lambda path: File("")) -> None:
        self.file = cache(read)
        self.line = cache(self._find_line)
        self._starts = cache(self._find_starts)
        self._places = cache(self._find_places)
        self._cell = cache(self._find_cell)

    def column(self, path: str, line: int | None, column: int | None, unit: Unit) -> int | None:
        """Convert a column that was counted in `unit` to one that is counted in characters."""
        if not line or not column:
            return column
        starts = self._starts(path, line, unit)
        return column if column - 1 > starts[-1] else bisect_left(starts, column - 1) + 1

    def token(self, path: str, line: int | None, column: int | None) -> str | None:
        """The word, string or mark that begins at this place."""
        found = _TOKEN.match(self.line(path, line), column - 1) if line and column else None
        return found[0] if found else None

    def place(self, path: str, cell: int | None, line: int | None, column: int | None) -> tuple[int | None, int | None]:
        """The line and column in the file, of a place that may be counted within a notebook's cell."""
        if not cell or not line:
            return line, column
        lines = self._cell(path, cell)
        if not lines:
            return None, None
        offsets = lines[min(line, len(lines)) - 1]
        offset, file = offsets[min(column or 1, len(offsets)) - 1], self.file(path)
        number = file.line_at(offset)
        return number, offset - file.line_starts[number - 1] + 1

    def _find_line(self, path: str, number: int) -> str:
        file = self.file(path)
        return file.lines(number).of(file.text) if number <= len(file.line_starts) else ""

    def _find_starts(self, path: str, line: int, unit: Unit) -> list[int]:
        return list(accumulate(self.line(path, line), _ADVANCE[unit], initial=0))

    def _find_places(self, path: str) -> dict[Pointer, Place]:
        try:
            return structured.parse(self.file(path).text, "json").places
        except structured.MalformedError:
            return {}

    def _find_cell(self, path: str, cell: int) -> list[list[int]]:
        """For each line of a cell's source, the offset in the file of each of its characters."""
        places, source = self._places(path), (0, "cells", cell - 1, "source")
        text = self.file(path).text
        strings: list[Place] = []
        while (*source, len(strings)) in places:
            strings.append(places[(*source, len(strings))])
        if not strings and source in places:
            strings.append(places[source])
        lines: list[list[int]] = [[]]
        for string in strings:
            for character in _CHARACTER_IN_JSON.finditer(text, string.start + 1, string.end - 1):
                lines[-1].append(character.start())
                if character[0] == "\\n":
                    lines.append([])
        return [line for line in lines if line]
