"""Stored runs: finding, reading, locking and pruning them."""

import fcntl
import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal

from burnish.core.budget import Spend, Usage, charge
from burnish.core.chat import Reply
from burnish.core.errors import UsageError
from burnish.core.history import RoundRecord
from burnish.core.word_comments import with_causes
from burnish.store.calls import reply_from
from burnish.store.checkpoints import CHECKPOINT, StoredAttempt, StoredCheckpoint
from burnish.store.database import NAME, Database
from burnish.store.drafts import drop_unused_texts, get_draft
from burnish.store.forms import Record
from burnish.store.migrations.old_offsets import PLAIN_OFFSETS, converted_defects, converted_rounds
from burnish.store.migrations.old_points import with_point_numbers
from burnish.store.rounds import step_from
from burnish.store.trust import seal
from burnish.text.draft import Draft

Among = Literal["all", "with a result", "resumable"]
_IDLE_VET = "(kind = 'vet' AND files = 'unwritten')"
_CONDITIONS: dict[Among, str] = {"all": "1", "with a result": f"NOT {_IDLE_VET}", "resumable": "kind = 'refine'"}


@dataclass(frozen=True)
class StoredRound:
    """One round of a stored run. `candidate` is the digest of the draft that was offered."""

    attempt: int
    round: int
    candidate: str
    step: RoundRecord


class StoredRun:
    """A run as it stood in the store when it was looked up. Its parts are decoded on first use."""

    def __init__(self, database: Database, row: sqlite3.Row) -> None:
        self.database, self._row = database, row
        self.id = str(row["id"])
        self.started = str(row["started"])
        self.title = str(row["subject"])
        """The run's paths, or else its task."""
        self.seconds: float = row["seconds"]
        self.files: str = row["files"]
        """Whether the result is in the user's files: unwritten, writing, written or undone."""
        self.is_vet: bool = row["kind"] == "vet"
        self.annotated = bool(row["annotated"])
        """Whether the run had `--annotate`: its Word files give feedback and criteria as the reasons for changes."""

    @property
    def trusted(self) -> bool:
        """Whether this user made the run in this folder, and its settings are unchanged since."""
        return bool(self._row["seal"]) and self._row["seal"] == seal(self.database.folder, self.id, self._row["recipe"])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The run's config, folder and destination, as `run/options/serialize.py` wrote them."""
        return self._object("recipe")

    @cached_property
    def checkpoint(self) -> StoredCheckpoint:
        with self.database.explained():
            record = self._numbered(self._object("checkpoint"), "open")
            checkpoint = CHECKPOINT.read(record)
            if PLAIN_OFFSETS in record or not checkpoint.remaining:
                return checkpoint
            best = {attempt.number: attempt.best for attempt in checkpoint.attempts}[checkpoint.winner or 0]
            return replace(checkpoint, remaining=converted_defects(checkpoint.remaining, self.draft(best)))

    @property
    def winner(self) -> StoredAttempt | None:
        """The best attempt at the last checkpoint."""
        checkpoint = self.checkpoint
        return next((attempt for attempt in checkpoint.attempts if attempt.number == checkpoint.winner), None)

    @property
    def winning_rounds(self) -> list[StoredRound]:
        """The rounds of the best attempt."""
        return [each for each in self.rounds if each.attempt == self.checkpoint.winner]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The object that `--json` printed. Empty until the run has ended."""
        return self._object("summary")

    @cached_property
    def start(self) -> Draft | None:
        return get_draft(self.database, self.id, self._row["start"], None) if self._row["start"] else None

    @cached_property
    def best(self) -> Draft | None:
        return self._result(self._row["best"]) if self._row["best"] else self.start

    @cached_property
    def written(self) -> Draft | None:
        """The last draft that was written whole to the user's files."""
        return self._result(self._row["written"]) if self._row["written"] else None

    @cached_property
    def rounds(self) -> list[StoredRound]:
        rows = self.database.query("SELECT * FROM rounds WHERE run = ? ORDER BY attempt, round", self.id)
        with self.database.explained():
            records = [self._numbered(json.loads(row["record"]), "defects") for row in rows]
            rounds = [
                StoredRound(row["attempt"], row["round"], row["candidate"], step_from(record))
                for row, record in zip(rows, records, strict=True)
            ]
            old = [each for each, record in zip(rounds, records, strict=True) if PLAIN_OFFSETS not in record]
            converted = {(each.attempt, each.round): each for each in self._with_plain_offsets(old)}
            return [converted.get((each.attempt, each.round), each) for each in rounds]

    def _numbered(self, record: Record, key: str) -> Record:
        """The record, with the number of its point in each finding of feedback that it lists under `key`."""
        feedback = self.settings.get("order", {}).get("feedback")
        return record | {key: with_point_numbers(record[key], feedback)} if feedback and key in record else record

    def _with_plain_offsets(self, rounds: list[StoredRound]) -> Iterator[StoredRound]:
        """Convert rounds from before format 6. Those of a draft with only plain text need nothing, and are left out."""
        for attempt in self.checkpoint.attempts if rounds else ():
            start = self.draft(attempt.start)
            if any(file.saved for file in start.files.values()):
                own = [each for each in rounds if each.attempt == attempt.number]
                steps = converted_rounds([(each.step, each.candidate) for each in own], start, self.draft)
                yield from (replace(each, step=step) for each, step in zip(own, steps, strict=True))

    @property
    def running(self) -> bool:
        """Whether a process holds the run's lock."""
        held = lock(self.database, self.id)
        if held:
            release(held)
        return held is None

    def draft(self, digest: str) -> Draft:
        return get_draft(self.database, self.id, digest, self.start)

    def _result(self, digest: str) -> Draft:
        """Read a draft as it is written to its files."""

        def attempts() -> Iterator[tuple[Draft, list[RoundRecord]]]:
            for attempt in self.checkpoint.attempts:
                yield self.draft(attempt.start), [each.step for each in self.rounds if each.attempt == attempt.number]

        author = self.settings.get("order", {}).get("author")
        return with_causes(self.draft(digest), attempts(), annotated=self.annotated, author=author)

    def spending(self) -> tuple[Usage, Spend]:
        """Add up the run's model calls. One that never ended counts as all that it reserved."""
        usage, spent = Usage(), Spend()
        sql = (
            "SELECT * FROM calls WHERE run = ? "
            "AND coalesce(request, '') NOT LIKE 'revision %' AND coalesce(request, '') NOT LIKE 'room %'"
        )
        with self.database.explained():
            for row in self.database.query(sql, self.id):
                spent += Spend(row["tokens"], row["cost"])
                if row["reply"]:
                    usage = charge(usage, reply_from(row["reply"]))
        return replace(usage, seconds=round(self.seconds, 3)), spent

    def _object(self, column: str) -> dict[str, Any]:
        with self.database.explained():
            return dict(json.loads(self._row[column] or "{}"))


def existing(folder: Path) -> Database:
    """Open the store in this folder, or raise `UsageError` rather than make one."""
    if not (folder / NAME).exists():
        raise UsageError(f"there are no runs yet in {os.path.relpath(folder)}")
    return Database(folder)


def latest(database: Database, count: int, among: Among = "all") -> list[StoredRun]:
    rows = database.query(f"SELECT * FROM runs WHERE {_CONDITIONS[among]} ORDER BY number DESC LIMIT ?", count)
    return [StoredRun(database, row) for row in rows]


def find(database: Database, name: str | None, among: Among = "all") -> StoredRun:
    """Find a run by its name, or by the start or end of its name. With no name, find the latest `among` those."""
    if name is None:
        if runs := latest(database, 1, among) or latest(database, 1):
            return runs[0]
        raise UsageError("there are no runs yet; `burnish runs` lists them")
    name = name.encode("utf-8", "replace").decode()
    partly = "SELECT * FROM runs WHERE substr(id, 1, ?2) = ?1 OR substr(id, -?2) = ?1 LIMIT 2"
    rows = database.query("SELECT * FROM runs WHERE id = ?", name) or database.query(partly, name, len(name))
    if len(rows) != 1:
        problem = "several runs match" if rows else "there is no run"
        raise UsageError(f"{problem} {name!r}; `burnish runs` lists them")
    return StoredRun(database, rows[0])


def recorded_reply(database: Database, run: str, key: str) -> Reply | None:
    """Look up the latest reply that a run has had to the request with this key."""
    sql = "SELECT reply FROM calls WHERE run = ? AND request = ? AND reply IS NOT NULL ORDER BY number DESC"
    rows = database.query(sql, run, key)
    return reply_from(rows[0][0]) if rows else None


def lock(database: Database, run: str) -> IO[bytes] | None:
    """Take a run's lock, or return None if another process holds it. It is freed however that process ends."""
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
    """Delete all but the latest runs, and give the space back. One that is still going stays.

    Vets that wrote nothing are counted apart, so that they displace no other run.
    """
    sql = "SELECT * FROM runs WHERE {} ORDER BY number DESC LIMIT -1 OFFSET ?"
    rows = [row for which in (_IDLE_VET, f"NOT {_IDLE_VET}") for row in database.query(sql.format(which), keep)]
    deleted = [row["id"] for row in rows if row["summary"] or not StoredRun(database, row).running]
    with database.transaction() as writing:
        writing.executemany("DELETE FROM runs WHERE id = ?", ((run,) for run in deleted))
        drop_unused_texts(writing)
    database.query("VACUUM")
    return deleted
