"""What each item puts in its row of a table: the cells that refining changed, and its status."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from burnish.batch.cells import cell_of, kept_as_text
from burnish.batch.index import Entry, State, state_of
from burnish.batch.items import ColumnMapping
from burnish.batch.results import ItemResult
from burnish.core.errors import UsageError
from burnish.text.tables import fold
from burnish.workspace.records import Record

_STATUS_COLUMNS = ("burnish_status", "burnish_changed", "burnish_message")
MOST_FINDINGS, LONGEST_MESSAGE = 3, 500


@dataclass(frozen=True)
class RowUpdate:
    """What is to be written in one item's row."""

    state: State
    message: str = ""
    cells: Mapping[str, str] = field(default_factory=dict)
    """The new text of each cell that changes, by its column's name."""
    unwritten: State | None = None
    """Where the table cannot hold the item's result: the state of that result. The row then counts as bad."""

    def status(self, encoding: str) -> list[str]:
        """Give the cells of the status columns. A character that the encoding lacks becomes its escape."""
        message = " ".join(self.message.split())
        if len(message) > LONGEST_MESSAGE:
            message = message[: LONGEST_MESSAGE - 3] + "..."
        cells = self.state, ", ".join(self.cells), message
        return [kept_as_text(cell.encode(encoding, "backslashreplace").decode(encoding)) for cell in cells]


def status_names(columns: Collection[str]) -> list[str]:
    """Name the status columns. They get a number where any of their names is among `columns`."""
    taken = set(map(fold, columns))
    names = list(_STATUS_COLUMNS)
    number = 1
    while taken.intersection(names):
        number += 1
        names = [f"{name}_{number}" for name in _STATUS_COLUMNS]
    return names


def update_of(entry: Entry, mapping: ColumnMapping, encoding: str) -> RowUpdate:
    """Work out what an item's latest result changes in its row."""
    result = entry.result
    if result is None:
        return RowUpdate("waiting")
    state = state_of(result) if entry.key else "bad"
    if result["text"] is None:
        return RowUpdate(state, _message(result))
    try:
        cells = _changed_cells(entry.record, mapping.refined_values(entry.record, result["text"]))
        _require_encodable("".join([*cells, *cells.values()]), encoding)
    except UsageError as error:
        return RowUpdate("bad", f"line {entry.record.line} is left as it was: {error}", unwritten=state)
    return RowUpdate(state, _message(result), cells)


def _changed_cells(record: Record, values: Mapping[str, object]) -> dict[str, str]:
    cells = {}
    for column, value in values.items():
        old, new = cell_of(record.values.get(column)), cell_of(value)
        if record.decimal_comma and isinstance(value, float) and re.search(r"\d,\d+(?![\d.])", old):
            new = new.replace(".", ",")
        if new != old:
            cells[column] = kept_as_text(new)
    return cells


def _require_encodable(text: str, encoding: str) -> None:
    try:
        text.encode(encoding)
    except UnicodeEncodeError as error:
        cause = f"its result has the character U+{ord(text[error.start]):04X}, which {encoding} cannot hold"
        if not encoding.startswith("utf"):
            cause += '; save the items as "CSV UTF-8", with a byte-order mark, and run the same command again'
        raise UsageError(cause) from None


def _message(result: ItemResult) -> str:
    """Say why an item did not pass: its error, or the first findings that are left."""
    if result["error"]:
        return result["error"]
    if state_of(result) == "passed":
        return ""
    findings = sorted(result.get("findings", []), key=lambda finding: finding["severity"] != "blocker")
    messages = [finding["message"] for finding in findings[:MOST_FINDINGS]]
    if len(findings) > MOST_FINDINGS:
        messages.append(f"and {len(findings) - MOST_FINDINGS} more")
    return "; ".join(messages) or result.get("reason", "")
