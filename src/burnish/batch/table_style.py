"""Spell the rows of an output table in the style of the input, leaving the user's own cells as they were spelt."""

from dataclasses import dataclass

from burnish.text.tables import Dialect, Row


@dataclass(frozen=True)
class TableStyle:
    """How the input separates and quotes its cells, and the delimiter of the output."""

    source: Dialect
    delimiter: str
    quotes_all: bool = False
    """Whether a new cell gets quotation marks even where it needs none."""

    def own_cells(self, row: Row) -> list[str]:
        """Spell a row's cells as the input does, adding only the quotation marks that the output needs."""
        if row.cells is None:
            # An unpaired quotation mark becomes part of its cell, or it would swallow the rows below.
            pieces = row.pieces(self.source)
            return [_quoted(piece) if '"' in piece or self.delimiter in piece else piece for piece in pieces]
        spellings = row.spellings(self.source)
        for position, cell in enumerate(row.cells):
            if self.delimiter in cell and not self.is_quoted(spellings[position]):
                spellings[position] = self.new_cell(cell, position)
        return spellings

    def new_cell(self, cell: str, position: int, replaces: str = "") -> str:
        """Spell a cell that the input did not have. It is quoted if it needs that, or if the one it replaces was."""
        needs_quotes = cell != cell.strip() or any(mark in cell for mark in (self.delimiter, '"', "\r", "\n"))
        usually_quoted = self.is_quoted(replaces) if replaces else self.quotes_all
        if needs_quotes or usually_quoted:
            cell = _quoted(cell)
        if self.source.spaced and position > 0:
            return f" {cell}"
        return cell

    def is_quoted(self, spelling: str) -> bool:
        if self.source.spaced:
            spelling = spelling.lstrip(" ")
        return spelling.startswith('"')


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
