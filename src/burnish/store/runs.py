"""Stored runs: finding, reading, locking and pruning them."""

import fcntl
import hashlib
import json
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from burnish.core.errors import UsageError
from burnish.core.history import RoundRecord
from burnish.store.database import NAME, Database
from burnish.store.drafts import drop_unused_texts, get_draft
from burnish.store.rounds import step_from
from burnish.store.trust import seal
from burnish.text.draft import Draft


@dataclass(frozen=True)
class StoredRound:
    attempt: int
    round: int
    candidate: str
    step: RoundRecord


class StoredRun:
    def __init__(self, database: Database, row: Any) -> None:
        self.database, self._row = database, row
        self.id, self.started, self.subject = str(row["id"]), str(row["started"]), str(row["subject"])
        self.seconds: float = row["seconds"]
        self.files: str = row["files"]
        """One of unwritten, writing, written and undone."""

    @property
    def trusted(self) -> bool:
        return bool(self._row["seal"]) and self._row["seal"] == seal(self.database.folder, self.id, self._row["recipe"])

    @cached_property
    def recipe(self) -> dict[str, Any]:
        return self._object("recipe")

    @cached_property
    def checkpoint(self) -> dict[str, Any]:
        return self._object("checkpoint")

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Empty until the run has ended."""
        return self._object("summary")

    @cached_property
    def start(self) -> Draft | None:
        return get_draft(self.database, self.id, self._row["start"], None) if self._row["start"] else None

    @cached_property
    def best(self) -> Draft | None:
        return self.draft(self._row["best"]) if self._row["best"] else self.start

    @cached_property
    def written(self) -> Draft | None:
        """The last draft that was written whole to the user's files."""
        return self.draft(self._row["written"]) if self._row["written"] else None

    @cached_property
    def rounds(self) -> list[StoredRound]:
        rows = self.database.query("SELECT * FROM rounds WHERE run = ? ORDER BY attempt, round", self.id)
        with self.database.explained():
            return [
                StoredRound(r["attempt"], r["round"], r["candidate"], step_from(json.loads(r["record"]))) for r in rows
            ]

    @property
    def running(self) -> bool:
        held = lock(self.database, self.id)
        if held:
            release(held)
        return held is None

    def draft(self, digest: str) -> Draft:
        return get_draft(self.database, self.id, digest, self.start)

    def _object(self, column: str) -> dict[str, Any]:
        with self.database.explained():
            return dict(json.loads(self._row[column] or "{}"))


def existing(folder: Path) -> Database:
    if not (folder / NAME).exists():
        raise UsageError(f"there are no runs yet in {os.path.relpath(folder)}")
    return Database(folder)


def latest(database: Database, count: int) -> list[StoredRun]:
    return [
        StoredRun(database, row) for row in database.query("SELECT * FROM runs ORDER BY number DESC LIMIT ?", count)
    ]


def find(database: Database, name: str | None) -> StoredRun:
    """By its name, or the start or end of it; with none, the latest."""
    if name is None:
        runs = latest(database, 1)
    else:
        name = name.encode("utf-8", "replace").decode()
        partly = "SELECT * FROM runs WHERE substr(id, 1, ?2) = ?1 OR substr(id, -?2) = ?1 LIMIT 2"
        rows = database.query("SELECT * FROM runs WHERE id = ?", name) or database.query(partly, name, len(name))
        runs = [StoredRun(database, row) for row in rows]
    if len(runs) != 1:
        problem = (
            "there are no runs yet"
            if name is None
            else f"{'several runs match' if runs else 'there is no run'} {name!r}"
        )
        raise UsageError(f"{problem}; `burnish runs` lists them")
    return runs[0]


def lock(database: Database, run: str) -> IO[bytes] | None:
    """None where another process holds it. The system lets go however that process ends."""
    path = database.folder / f"{hashlib.sha256(run.encode()).hexdigest()[:16]}.lock"
    with database.explained():
        while True:
            held = path.open("ab")
            try:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                held.close()
                return None
            if os.fstat(held.fileno()).st_nlink:  # otherwise it was released and removed meanwhile
                return held
            held.close()


def release(held: IO[bytes]) -> None:
    Path(held.name).unlink(missing_ok=True)
    held.close()


def prune(database: Database, keep: int) -> list[str]:
    """Delete all but the latest runs, and give the space back. One that is still going stays."""
    rows = database.query("SELECT * FROM runs ORDER BY number DESC LIMIT -1 OFFSET ?", keep)
    doomed = [row["id"] for row in rows if row["summary"] or not StoredRun(database, row).running]
    with database.transaction() as writing:
        writing.executemany("DELETE FROM runs WHERE id = ?", ((run,) for run in doomed))
        drop_unused_texts(writing)
    database.query("VACUUM")
    return doomed
