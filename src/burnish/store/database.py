"""Open the store, bring it up to date, and turn SQLite's failures into messages.

The format's version is SQLite's `user_version`. Each change to it is a numbered file in `migrations/`, and adds a
sample to `tests/store/samples`. A store that is damaged or from a later release is left alone.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from burnish.core.errors import StoreError

NAME = "store.db"
WAIT = 30


def migrations() -> list[str]:
    """Read the migration scripts, in order. A store's version is how many of them it has had."""
    found = sorted((files("burnish.store") / "migrations").iterdir(), key=lambda file: file.name)
    return [file.read_text(encoding="utf-8") for file in found if file.name.endswith(".sql")]


class Database:
    """A connection to the store in a folder. The store is made, or migrated, on opening."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / NAME
        with self.explained():
            # A link that came with a cloned repository would send these writes anywhere.
            if any(path.is_symlink() for path in (folder, *(folder.iterdir() if folder.is_dir() else ()))):
                raise StoreError(f"{os.path.relpath(folder)} is or holds a link, so it is not used as a store")
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not (folder / ".gitignore").exists():
                (folder / ".gitignore").write_text("*\n")
            self._connection = sqlite3.connect(self.path, timeout=WAIT, isolation_level=None, check_same_thread=False)
            self._connection.row_factory = sqlite3.Row
            self._migrate()

    def _migrate(self) -> None:
        steps, run = migrations(), self._connection.execute
        if (version := run("PRAGMA user_version").fetchone()[0]) > len(steps):
            raise StoreError(
                f"{os.path.relpath(self.path)} is from a later release of Burnish (format {version}; this one reads "
                f"up to {len(steps)}). It is left as it is: upgrade Burnish to use it"
            )
        for turn in range(100):
            try:
                run("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:  # this one statement does not wait for a lock
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or turn == 99:
                    raise
                time.sleep(0.05)
        for setting in ("synchronous = NORMAL", "foreign_keys = ON", "trusted_schema = OFF"):
            run(f"PRAGMA {setting}")
        if version < len(steps):
            with self.transaction():  # another process may have got there first
                for number in range(run("PRAGMA user_version").fetchone()[0], len(steps)):
                    for statement in steps[number].split(";\n"):
                        run(statement)
                    run(f"PRAGMA user_version = {number + 1}")

    def query(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self.explained():
            return self._connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn failures into a `StoreError`. Use it around decoding too, since a damaged store can hold anything."""
        try:
            yield
        except (sqlite3.Error, OSError, zlib.error, ValueError, LookupError, TypeError, AttributeError) as error:
            name, code = os.path.relpath(self.path), getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_FULL or getattr(error, "errno", 0) == 28:
                raise StoreError(f"{name} cannot be written: the disk is full") from error
            if isinstance(error, OSError) or code in (
                sqlite3.SQLITE_BUSY,
                sqlite3.SQLITE_IOERR,
                sqlite3.SQLITE_READONLY,
                sqlite3.SQLITE_CANTOPEN,
            ):
                raise StoreError(f"{name} cannot be used: {getattr(error, 'strerror', None) or error}") from error
            raise StoreError(f"{name} is damaged ({error}); move it away, and a new one is made") from error

    def close(self) -> None:
        self._connection.close()
