"""A suite's cases, from a file or a list, and the slots of a prompt that they fill."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from burnish.core.errors import UsageError
from burnish.text.draft import Draft
from burnish.text.patterns import regex
from burnish.workspace.files.records import Record, as_record, read_records

OWN_COLUMNS = ("id", "input", "expected")
_SLOT = regex(r"\{\{ *([^{}\n]{1,100}?) *\}\}|\{([^{}\n]{1,100})\}")


@dataclass(frozen=True)
class Case:
    """An input, and the reply that is expected for it."""

    id: str
    input: str
    expected: str
    slots: Mapping[str, str] = field(default_factory=dict)
    """Every column but `expected`, as text."""
    values: Mapping[str, object] = field(default_factory=dict)
    """Every column, as it was read."""
    place: str = ""
    """Its file and line."""

    @property
    def columns(self) -> dict[str, object]:
        """The case as users' functions and commands get it."""
        return {**self.values, "id": self.id}


def load_cases(
    given: str | os.PathLike[str] | Sequence[object], name: str, encoding: str | None, *, judged: bool
) -> list[Case]:
    """Read a file of cases, or a list that messages call `name`. Cases that are `judged` need nothing expected."""
    cases: dict[str, Case] = {}
    if given == "-":
        raise UsageError("cases must be in a file, so that the run can be resumed")
    if isinstance(given, str | os.PathLike):
        name, unit, records = os.fspath(given), "line", list(read_records(given, encoding, OWN_COLUMNS))
    else:
        unit, records = "case", [as_record(number, values) for number, values in enumerate(given, 1)]
    columns = dict.fromkeys(_column_name(column) for record in records for column in record.values)
    slots = [column for column in columns if column and column != "expected"]
    needs_input = "input" in slots or not set(slots) - {"id"}
    for number, record in enumerate(records, 1):
        case = Case(
            id=_text(record, "id").strip() or str(number),
            input=_text(record, "input"),
            expected=_text(record, "expected"),
            slots={slot: _text(record, slot) for slot in slots},
            values={_column_name(column): value for column, value in record.values.items()},
            place=f"{name}, {unit} {record.line}",
        )
        faults = (
            (record.fault, record.fault),
            (needs_input and record.get("input") is None, "it has no input"),
            (not case.expected.strip() and not judged, "it has nothing under expected"),
            (case.id in cases, f"the id {case.id[:60]!r} is used twice"),
        )
        if fault := next((message for applies, message in faults if applies), None):
            raise UsageError(f"{case.place}: {fault}")
        cases[case.id] = case
    if not cases:
        raise UsageError(f"{name} holds no cases; each needs an id, an input and what is expected")
    return list(cases.values())


def _column_name(column: str) -> str:
    folded = column.strip().casefold()
    return folded if folded in OWN_COLUMNS else column.strip()


def _text(record: Record, column: str) -> str:
    value = record.get(column)
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return text.encode("utf-8", "replace").decode()


def filled(method: str, case: Case) -> str:
    """Fill the prompt's `{column}` and `{{column}}` slots. If it has none for the input, that is appended."""
    by_name = {name.casefold(): value for name, value in case.slots.items()}
    text = _SLOT.sub(lambda slot: by_name.get((slot[1] or slot[2]).casefold(), slot[0]), method)
    if "input" in case.slots and not slots_in(method, ["input"]):
        return text.rstrip("\r\n") + "\n\n" + case.input
    return text


def require_a_slot(cases: Sequence[Case], draft: Draft | None) -> None:
    """Refuse cases with no input, unless the prompt asks for none and has a slot for another of their columns."""
    if not cases or "input" in cases[0].slots:
        return
    method, first = method_of(draft or Draft({})), cases[0]
    if slots_in(method, ["input"]):
        raise UsageError(f"{first.place}: it has no input")
    if not slots_in(method, first.slots):
        columns = ", ".join(name for name in first.slots if name != "id")
        raise UsageError(f"{first.place}: it has no input, and the prompt has no slot for {columns}")


def slots_in(method: str, columns: Iterable[str]) -> list[str]:
    """List the slots in the prompt that these columns fill, spelt as the prompt has them."""
    names = {name.casefold() for name in columns}
    return list(dict.fromkeys(slot[0] for slot in _SLOT.finditer(method) if (slot[1] or slot[2]).casefold() in names))


def method_of(draft: Draft) -> str:
    return "\n".join(file.saved_text for file in draft.files.values())
