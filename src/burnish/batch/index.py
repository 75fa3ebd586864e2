"""Every item and its latest result, in a temporary database, so that memory does not grow with the batch."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from burnish.batch.items import ColumnMapping
from burnish.batch.results import OWN, VERSION, ItemResult, OwnRecord, Results, item_result, row_of
from burnish.core.budget import Spend
from burnish.core.errors import UsageError
from burnish.run.summary import refusal
from burnish.workspace.files.records import Record

State = Literal["waiting", "bad", "passed", "blocked", "unverified", "error"]
NOT_PASSED: tuple[State, ...] = ("blocked", "unverified", "error")
REFINED: tuple[State, ...] = ("passed", "blocked", "unverified")
_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE items (
    number INTEGER PRIMARY KEY, line, id TEXT, key TEXT, record TEXT, state TEXT, result TEXT, drafts INTEGER
);
CREATE INDEX items_by_key ON items (key);
CREATE INDEX items_by_id ON items (id);
CREATE TABLE twins (digest TEXT PRIMARY KEY, count INTEGER);
CREATE TABLE outdated (line BLOB, why TEXT);
"""


@dataclass(frozen=True)
class Entry:
    """One item in the index: its position, its key, its record and its latest result."""

    number: int
    key: str
    record: Record
    result: ItemResult | None

    @property
    def id(self) -> object:
        given = self.record.get("id")
        return self.number if given in (None, "") else given


def state_of(result: ItemResult) -> State:
    """Classify a result. With no checks there is nothing to fail, so any text passes."""
    if result["error"]:
        return "error"
    if result["stop"] == "unverified":
        return "unverified"
    unchecked = not (result["verified"] or result.get("findings")) and result["text"] is not None
    return "passed" if result["passed"] or unchecked else "blocked"


class ItemIndex:
    """The items of a batch, with the state and the latest result of each.

    An item's state is waiting, bad, or that of its result: passed, blocked, unverified or error.
    """

    def __init__(self, mapping: ColumnMapping, settings: str, lifted: list[str]) -> None:
        """`lifted` are the flags that lift the checks' confinement. They outdate only the results that did not pass."""
        self._lifted = lifted
        self._mapping, self._settings = mapping, settings
        self._connection = sqlite3.connect("", check_same_thread=False)
        self._connection.executescript(_TABLES)
        self._run = self._connection.execute
        self.foreign = 0
        """How many reused rows were made with other settings. They keep their old keys, so a later call can tell."""

    def load(self, records: Iterable[Record]) -> None:
        """Add the records. One that cannot be used is marked bad, with the reason as its result."""
        for number, record in enumerate(records, 1):
            given = record.get("id")
            identity = None if given in (None, "") else json.dumps(str(given))
            key = None
            state: State = "waiting"
            result = None
            try:
                key = self._key(record, identity)
            except UsageError as error:
                state = "bad"
                result = json.dumps(item_result(refusal(f"line {record.line}: {error}"), self.own("", record.line)))
            stored = json.dumps(vars(record) | {"values": dict(record.values)}, default=str)
            row = (number, record.line, identity, key, stored, state, result)
            self._run("INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, NULL)", row)

    def _key(self, record: Record, identity: str | None) -> str:
        """Make an item's key from its content, so that a result follows its item when rows are added, removed or
        sorted.
        """
        if record.fault:
            raise UsageError(record.fault)
        if first := identity and self._run("SELECT line FROM items WHERE id = ?", (identity,)).fetchone():
            raise UsageError(f"its id, {identity}, is already that of line {first[0]}")
        digest = self._mapping.item(record).digest(identity)
        occurrence = 1
        if not identity:
            counting = "INSERT INTO twins VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1 RETURNING count"
            occurrence = self._run(counting, (digest,)).fetchone()[0]
        return f"{self._settings}-{digest}-{occurrence}"

    def own(self, key: str, line: int) -> OwnRecord:
        """Start the record that a row holds under `burnish`."""
        own = OwnRecord(format=VERSION, key=key, line=line)
        if self._lifted:
            own["lifted"] = self._lifted
        return own

    def take_in(self, results: Results, *, any_settings: bool = False) -> Counter[str]:
        """Adopt the results that still hold, and count why the others do not: settings, items or damage."""
        for result, line in results.earlier():
            key = str(result[OWN].get("key")) if result else None
            failed_confined = result and key and state_of(result) != "passed" and not any_settings
            if result and failed_confined and not set(self._lifted) <= set(result[OWN].get("lifted", ())):
                self._run("INSERT INTO outdated VALUES (?, ?)", (line, "settings"))
                continue
            if result and (not key or self.update(key, result)):
                continue
            if result and key and any_settings and self.update(self._settings + key[len(self._settings) :], result):
                self.foreign += 1
                continue
            if not key:
                why = "damage"
            elif key.startswith(self._settings):
                why = "items"
            else:
                why = "settings"
            self._run("INSERT INTO outdated VALUES (?, ?)", (line, why))
        return Counter(dict(self._run("SELECT why, count(*) FROM outdated GROUP BY why")))

    def outdated(self) -> Iterator[bytes]:
        """Go through the lines of the output that `take_in` did not adopt."""
        return (line for (line,) in self._run("SELECT line FROM outdated"))

    def update(self, key: str, result: ItemResult) -> bool:
        """Store the result of the item with this key, and return whether there is such an item."""
        state = state_of(result)
        if baseline := result.get("baseline"):
            passed, drafts = baseline["passed"], baseline["drafts"]
        else:
            passed, drafts = result[OWN].get("first", (False, 0))[0], 1
        needs_fresh_draft = state != "error" and not passed
        sql = "UPDATE items SET state = ?, result = ?, drafts = ? WHERE key = ?"
        return bool(self._run(sql, (state, json.dumps(result), drafts if needs_fresh_draft else None, key)).rowcount)

    def holds(self, key: str) -> bool:
        return self._run("SELECT 1 FROM items WHERE key = ?", (key,)).fetchone() is not None

    def states(self) -> Counter[str]:
        return Counter(dict(self._run("SELECT state, count(*) FROM items GROUP BY state")))

    def entries(self, *states: State) -> Iterator[Entry]:
        """Go through the items that are in any of these states, in order."""
        return self._select(f"state IN ({', '.join('?' * len(states))})", *states)

    def all_entries(self) -> Iterator[Entry]:
        """Go through every item, in order."""
        return self._select("TRUE")

    def with_drafts(self, drafts: int) -> Iterator[Entry]:
        """Go through the items that have had this many fresh drafts, of which none passed."""
        return self._select("drafts = ?", drafts)

    def _select(self, condition: str, *values: object) -> Iterator[Entry]:
        """Go through the matching items a page at a time, since the rows change meanwhile."""
        sql = (
            f"SELECT number, key, record, result FROM items WHERE ({condition}) AND number > ? ORDER BY number LIMIT 64"
        )
        last = 0
        while page := self._run(sql, (*values, last)).fetchall():
            for last, key, record, result in page:
                yield Entry(last, key, Record(**json.loads(record)), result and json.loads(result))

    def count(self, *states: State) -> int:
        counts = self.states()
        return sum(counts[state] for state in states)

    def waiting_among_first(self, count: int | None) -> int:
        """Count the waiting items among the first `count` usable ones, or among all."""
        first = "SELECT state FROM items WHERE state != 'bad' ORDER BY number LIMIT ?"
        limit = -1 if count is None else min(count, 1 << 62)
        return int(self._run(f"SELECT count(*) FROM ({first}) WHERE state = 'waiting'", (limit,)).fetchone()[0])

    def spent(self) -> Spend:
        """Add up what the stored results count against the batch's caps."""
        sums = (f"total(json_extract(result, '$.{OWN}.spent[{index}]'))" for index in (0, 1))
        tokens, cost = self._run(f"SELECT {', '.join(sums)} FROM items").fetchone()
        return Spend(int(tokens), cost)

    def fewest_drafts(self) -> int | None:
        """Find the lowest number of fresh drafts among the items that no fresh draft has passed yet."""
        fewest: int | None = self._run("SELECT min(drafts) FROM items").fetchone()[0]
        return fewest

    def row(self, entry: Entry, result: ItemResult) -> dict[str, Any]:
        """Make an item's row of the output: its id, its columns and its result."""
        columns = self._mapping.columns(entry.record, result)
        own = result[OWN] | {"line": entry.record.line}
        return row_of(entry.id, columns, result | {OWN: own})

    def rows(self) -> Iterator[dict[str, Any]]:
        """Go through the output's rows, in the items' order."""
        return (self.row(entry, entry.result) for entry in self._select("result IS NOT NULL") if entry.result)

    def close(self) -> None:
        self._connection.close()
