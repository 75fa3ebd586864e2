"""From a record to the work that it asks for, and from the result back to a row."""

import hashlib
import json
import math
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from burnish.batch.cells import typed
from burnish.core.errors import UsageError
from burnish.text.data.tables import fold
from burnish.text.draft import File
from burnish.text.file_types import name_for
from burnish.text.line_ends import plain
from burnish.text.packaged import for_functions
from burnish.workspace.files.reading import file_of_text
from burnish.workspace.files.records import Record

_SLOT = re.compile(r"\{\{([^{}\n]+)\}\}|\{([^{}\n]+)\}")
_LOOKS_LIKE_A_COLUMN = re.compile(r"[^\W\d][\w -]*")


@dataclass(frozen=True)
class Item:
    """The work that one record asks for: a text, a task, or both, and any files that go with it."""

    text: str | None
    task: str | None
    name: str | None
    companions: Mapping[str, str]
    own_task: bool
    """Whether the task is this item's own, and not the same for every item."""

    @property
    def changes(self) -> dict[str, Any]:
        """The fields of the batch's `RunConfig` that this item replaces."""
        text = None if self.text is None else File(self.text)
        return {"text": text, "task": self.task, "name": self.name, "companions": self.companions}

    @property
    def afresh(self) -> dict[str, Any]:
        """The fields to replace for a fresh draft, which sees the text only where nothing else says what to write."""
        if self.text is None:
            return self.changes
        shown = for_functions(file_of_text(self.text))
        again = f"{self.task or ''}\n\nWrite a new and better version of this:\n\n{shown}".lstrip()
        name = self.name or name_for(plain(self.text))
        return self.changes | {"text": None, "task": self.task if self.own_task else again, "name": name}

    def digest(self, identity: object) -> str:
        """Hash the item's content together with its id."""
        content = json.dumps([identity, self.text, self.task, self.name, sorted(self.companions.items())])
        return hashlib.sha256(content.encode()).hexdigest()[:20]


@dataclass(frozen=True, kw_only=True)
class ColumnMapping:
    """The rules that turn a record's columns into an item, and a result back into columns."""

    column: str | None = None
    whole_row: bool = False
    task: str | None = None
    filename: str | None = None
    types: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The types that a schema allows for each column. Cells are converted to them, so no model is paid to do that."""
    judges: Collection[str] = ()

    @property
    def expected(self) -> list[str]:
        """The names of the columns that the file of items is expected to have."""
        slots = [found[2] for found in _SLOT.finditer(f"{self.task} {self.filename}") if found[2]]
        if self.whole_row:
            return ["id", *slots, *self.types]
        if self.column:
            return ["id", *slots, self.column]
        return ["id", *slots, "text", "task"]

    def item(self, record: Record) -> Item:
        """Read the item that a record asks for, or raise `UsageError`."""
        plain = self.column is None and not self.whole_row
        slots = self._columns_in_task(record)
        own = record.get("task") if plain and record.column("task") not in slots else None
        if own and not isinstance(own, str):
            raise UsageError(f"its task must be text, not {own!r:.40}")
        task = own or _filled(self.task, record)
        text = None if plain and record.column("text") in slots else self._text(record)
        if text is None and not (task or "").strip():
            if record.column(self.column or "text") is None and not (plain and record.column("task")):
                raise UsageError(f"it has no text or task, only {_columns(record)}; give --field NAME or --whole-row")
            raise UsageError(f"its {self.column or 'text'} is empty, and there is no task to write one from")
        name, companions = self._files(record, plain=plain)
        if any(re.search("[\0\ud800-\udfff]", each or "") for each in (text, task, *companions.values())):
            raise UsageError("it holds a NUL or half of a surrogate pair, which is not text")
        return Item(text, task, name, companions, own_task=bool(own or slots))

    def _columns_in_task(self, record: Record) -> set[str | None]:
        return {record.column(found[2]) for found in _SLOT.finditer(self.task or "") if found[2]} - {None}

    def _files(self, record: Record, *, plain: bool) -> tuple[str | None, dict[str, str]]:
        """Read the name of the item's own file, and its other files by name. `plain`: no column was named."""
        name = record.get("filename") if plain else None
        name = name or _filled(self.filename, record)
        files = record.get("files")
        companions = {}
        if plain or (isinstance(files, dict) and not self.whole_row and not record.cells):
            companions = _companions(files)
        names = [self._safe(each) for each in companions]
        own_name = self._safe(name) if name else None
        every = [*names, own_name] if own_name else names
        for each in every:
            if every.count(each) > 1 or any(other.startswith(f"{each}/") for other in every):
                raise UsageError(f"two of its files are in each other's way at {each}")
        return own_name, dict(zip(names, companions.values(), strict=True))

    def columns(self, record: Record, result: Mapping[str, Any]) -> Mapping[str, Any]:
        """The record's columns after refining, without those that the result itself holds."""
        values, text = dict(record.values), result["text"]
        if self.whole_row and isinstance(refined := _parsed(text), dict):
            values = refined
        elif self.column and text is not None and (column := record.column(self.column)):
            values[column] = text if isinstance(values[column], str | None) else _parsed(text)
        refines_text = text is not None and not self.whole_row and (self.column or "text").casefold() == "text"
        if refines_text and "{text}" not in (self.task or ""):
            values.pop(record.column("text") or "text", None)
        return values

    def refined_values(self, record: Record, text: str) -> dict[str, object]:
        """Give the values that a refined text changes or adds, by their columns' names, or raise `UsageError`."""
        if self.whole_row:
            return self._refined_fields(record, text)
        column = record.column(self.column or "text")
        if column is None:
            return {"text": text}
        if not self.column and column in self._columns_in_task(record):  # it is the task's input, and no draft
            column = "burnish_text"
            while record.column(column):
                column += "_new"
            return {column: text}
        if text == self._text(record):
            return {}
        return {column: text if isinstance(record.values[column], str | None) else _parsed(text)}

    def _refined_fields(self, record: Record, text: str) -> dict[str, object]:
        """Compare a refined whole row with its draft. A field that was taken out becomes None."""
        if text == self._text(record):
            return {}
        refined = _parsed(text)
        if not isinstance(refined, dict):
            raise UsageError("its result is not a JSON object")
        fields = _matched(record.values, refined)
        values: dict[str, object] = {}
        for column, before in zip(record.values, self._whole_row(record).values(), strict=True):
            after = refined.pop(fields[column], None)
            if after != before or isinstance(after, bool) != isinstance(before, bool):
                values[column] = after
        return values | refined

    def _whole_row(self, record: Record) -> Mapping[str, Any]:
        """Give a record as it is refined. A table's row takes the schema's spelling of names, and its types."""
        if not record.cells:
            return record.values
        values = {}
        for column, name in _matched(record.values, self.types).items():
            values[name] = typed(record.values[column], self.types.get(name, ()), decimal_comma=record.decimal_comma)
        return values

    def _text(self, record: Record) -> str | None:
        if self.whole_row:
            return json.dumps(self._whole_row(record), indent=2, ensure_ascii=False)
        if self.column and record.column(self.column) is None:
            raise UsageError(f"it has no column {self.column!r}, only {_columns(record)}")
        value = record.get(self.column or "text")
        if not isinstance(value, str | None):
            return json.dumps(value, indent=2, ensure_ascii=False)
        return value if value and value.strip() else None

    def _safe(self, name: object) -> str:
        path = PurePosixPath(name) if isinstance(name, str) and name.isprintable() else PurePosixPath()
        outside = path.is_absolute() or {"..", ".git", ".burnish"} & {part.lower() for part in path.parts}
        if outside or not path.parts or any(len(part.encode()) > 255 for part in path.parts):
            raise UsageError(f"{name!r:.80} cannot be a file's name: it must be a plain path inside the project")
        if str(path) in self.judges:
            raise UsageError(f"it would replace {path}, which the checks run")
        return str(path)


def _matched(columns: Collection[str], fields: Collection[str]) -> dict[str, str]:
    """Map each column to the field of the same name, ignoring case, or else to itself. No two share a field."""
    free = {fold(name): name for name in fields if name not in columns}
    return {column: column if column in fields else free.pop(fold(column), column) for column in columns}


def _columns(record: Record) -> str:
    return ", ".join(list(record.values)[:20]) or "an empty object"


def _filled(template: str | None, record: Record) -> str | None:
    """Put the record's values in the template's slots.

    Braces around anything but a name stay, since a task may well show JSON or code.
    """

    def fill(slot: re.Match[str]) -> str:
        if slot[1]:
            return f"{{{slot[1]}}}"
        if record.column(slot[2]) is not None:
            value = record.get(slot[2])
            if isinstance(value, str | None):
                return value or ""
            return json.dumps(value, ensure_ascii=False)
        if _LOOKS_LIKE_A_COLUMN.fullmatch(slot[2]):
            raise UsageError(f"it has no column for {slot[0]}, only {_columns(record)}; write {{{slot[0]}}} for braces")
        return slot[0]

    return template and _SLOT.sub(fill, template)


def _companions(files: object) -> dict[str, str]:
    files = _parsed(files) if isinstance(files, str) and files.strip() else files or {}
    if not isinstance(files, dict) or not all(isinstance(text, str) for text in files.values()):
        raise UsageError("its files must be an object that gives each file's name its text")
    return files


def _parsed(text: str | None) -> object:
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(text or "", parse_constant=lambda name: None, parse_float=_finite)
    return text


def _finite(figure: str) -> float | str:
    return float(figure) if math.isfinite(float(figure)) else figure
