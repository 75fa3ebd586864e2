"""The calls made for items that have no row yet, kept beside the results so that a crash repeats none."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from burnish.core.budget import Spend
from burnish.core.chat import Reply
from burnish.core.errors import StoreError
from burnish.store.calls import reply_from, reply_json

VERSION = 1
_TABLES = f"""
CREATE TABLE IF NOT EXISTS calls (number INTEGER PRIMARY KEY, item TEXT, request TEXT, tokens, cost, reply TEXT);
CREATE INDEX IF NOT EXISTS calls_by_item ON calls (item);
CREATE TABLE IF NOT EXISTS rooms (model TEXT PRIMARY KEY, tokens INTEGER);
PRAGMA user_version = {VERSION};
"""


class CallLog:
    """A SQLite log of unfinished items' model calls. Until a call is settled, it counts as all that it reserved."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            if path.is_symlink():
                raise sqlite3.Error("it is a link")
            self._connection = sqlite3.connect(path, isolation_level=None)
            if self._connection.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise StoreError(f"{path} is from a later release of Burnish; upgrade Burnish to go on with this batch")
            self._connection.executescript(
                f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_TABLES}"
            )
        except sqlite3.Error as error:
            raise StoreError(f"{path} cannot be used ({error}); deleting it loses only unfinished items") from error

    def of(self, item: str) -> tuple[Spend, list[tuple[str, Reply]]]:
        rows = self._run("SELECT tokens, cost, request, reply FROM calls WHERE item = ?", item).fetchall()
        replies = [(request, reply_from(reply)) for _, _, request, reply in rows if reply]
        return sum((Spend(*row[:2]) for row in rows), Spend()), replies

    def items(self) -> list[str]:
        return [item for (item,) in self._run("SELECT DISTINCT item FROM calls")]

    def open(self, item: str, worst: Spend) -> int:
        sql = "INSERT INTO calls (item, tokens, cost) VALUES (?, ?, ?)"
        return self._run(sql, item, worst.tokens, worst.cost).lastrowid or 0

    def settle(self, number: int, request: str, spend: Spend, reply: Reply | None) -> None:
        sql = "UPDATE calls SET request = ?, tokens = ?, cost = ?, reply = ? WHERE number = ?"
        self._run(sql, request, spend.tokens, spend.cost, reply and reply_json(reply), number)

    def forget(self, item: str, request: str) -> None:
        self._run("UPDATE calls SET request = '' WHERE item = ? AND request = ?", item, request)

    def rooms(self) -> dict[str, int]:
        """The tokens that each model was found to need for thinking."""
        return dict(self._run("SELECT model, tokens FROM rooms").fetchall())

    def set_room(self, model: str, tokens: int) -> None:
        self._run("INSERT OR REPLACE INTO rooms VALUES (?, ?)", model, tokens)

    def drop(self, item: str) -> None:
        self._run("DELETE FROM calls WHERE item = ?", item)

    def keep_only(self, wanted: Callable[[str], bool]) -> None:
        for item in self.items():
            if not wanted(item):
                self.drop(item)

    def close(self) -> None:
        empty = not self.items()
        self._connection.close()
        if empty:
            self._path.unlink(missing_ok=True)

    def _run(self, sql: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, values)
        except sqlite3.Error as error:
            raise StoreError(f"{self._path} cannot be used: {error}") from error
