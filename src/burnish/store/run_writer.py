"""Write a run to the store as it goes: its settings, rounds, checkpoints, calls and summary."""

import json
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from burnish.core.budget import Spend
from burnish.core.chat import Reply
from burnish.core.history import Attempt, History, RoundRecord
from burnish.store.calls import reply_json
from burnish.store.checkpoints import CHECKPOINT, StoredAttempt, StoredCheckpoint
from burnish.store.database import Database
from burnish.store.drafts import put_draft
from burnish.store.migrations.old_offsets import PLAIN_OFFSETS
from burnish.store.rounds import step_record
from burnish.store.trust import seal, without_secrets
from burnish.text.draft import Draft

LONGEST_TITLE = 200


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def _document(value: object) -> str:
    """Turn a value into JSON text that holds none of the environment's secrets."""
    return without_secrets(json.dumps(value, default=os.fspath))


@contextmanager
def writing(database: Database, run: str, start: Draft | None = None) -> Iterator["RunWriter"]:
    """Open a transaction on one run. Drafts are stored as their differences from `start`, the run's first draft."""
    with database.transaction() as connection:
        yield RunWriter(database, connection, run, start)


class RunWriter:
    """The changes that can be made to a stored run. Get one from `writing`."""

    def __init__(self, database: Database, connection: sqlite3.Connection, run: str, start: Draft | None) -> None:
        self._folder = database.folder
        self._connection = connection
        self._run = run
        self._start = start

    def create(self, title: str, settings: Mapping[str, Any], kind: str = "refine") -> None:
        """Add the run, with its first draft if it has one."""
        started = time.strftime("%Y-%m-%dT%H:%M:%S%z")
        title = title[:LONGEST_TITLE].encode("utf-8", "replace").decode()
        title = json.loads(_document(title))
        document = _document(settings)
        self._connection.execute(
            "INSERT INTO runs (id, started, subject, recipe, seal, start, kind) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (self._run, started, title, document, self._seal(document), self._start and self._start.digest, kind),
        )
        if self._start:
            put_draft(self._connection, self._run, self._start, None)

    def mark_annotated(self) -> None:
        self._update("annotated = 1")

    def reopen(self, settings: Mapping[str, Any]) -> None:
        """Mark the run as not ended, and replace its settings."""
        document = _document(settings)
        self._update("summary = NULL, recipe = ?, seal = ?", document, self._seal(document))

    def add_round(self, attempt: Attempt, candidate: Draft) -> None:
        """Store the attempt's last round, its candidate, and the newest draft of its archive."""
        self.add_step(attempt.number, len(attempt.rounds), attempt.rounds[-1], candidate)
        if attempt.archive:
            self.put(attempt.archive[-1].draft)

    def add_step(self, attempt: int, number: int, step: RoundRecord, candidate: Draft) -> None:
        record = _document(step_record(step) | {PLAIN_OFFSETS: True})
        values = self._run, attempt, number, self.put(candidate), record
        self._connection.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?)", values)

    def set_checkpoint(self, history: History) -> None:
        """Store where the run stands, with the drafts that resuming needs."""
        winner = history.winner
        checkpoint = StoredCheckpoint(
            attempts=[self._put_attempt(attempt) for attempt in history.attempts],
            blanks=history.blanks,
            winner=winner.number if winner else None,
            remaining=winner.best.gradient if winner else (),
        )
        self.put_checkpoint(checkpoint, winner.best.draft.digest if winner else None)

    def put_checkpoint(self, checkpoint: StoredCheckpoint, best: str | None) -> None:
        self._update("checkpoint = ?, best = ?", _document(CHECKPOINT.write(checkpoint) | {PLAIN_OFFSETS: True}), best)

    def set_best(self, draft: Draft) -> None:
        self._update("best = ?", self.put(draft))

    def set_summary(self, summary: Mapping[str, Any]) -> None:
        self._update("summary = ?", _document(summary))

    def set_seconds(self, seconds: float) -> None:
        self._update("seconds = ?", seconds)

    def mark_files(self, state: str) -> None:
        """Record the state of the user's files: unwritten, writing, written or undone."""
        self._update("files = ?", state)

    def mark_written(self) -> None:
        """Note that the best draft was written whole to the user's files."""
        self._update("files = 'written', written = best")

    def mark_write_refused(self) -> None:
        """Note that a write changed nothing, so the files hold what was last written, if anything was."""
        self._update("files = iif(written IS NULL, 'unwritten', 'written')")

    def open_call(self, worst: Spend) -> int:
        """Add a call that counts as `worst` until it is settled, and return its number."""
        sql = "INSERT INTO calls (run, tokens, cost) VALUES (?, ?, ?)"
        return self._connection.execute(sql, (self._run, worst.tokens, worst.cost)).lastrowid or 0

    def settle_call(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None:
        """Store what a call really spent, and its reply under its request's key."""
        sql = "UPDATE calls SET request = ?, tokens = ?, cost = ?, reply = ? WHERE number = ?"
        self._connection.execute(sql, (key, spend.tokens, spend.cost, reply and reply_json(reply), call))

    def forget_replies(self, key: str | None) -> None:
        """Stop the reply to this request from being reused; with no key, every reply. They still count as spent."""
        sql = "UPDATE calls SET request = '' WHERE run = ?1 AND request = coalesce(?2, request) AND tokens > 0"
        self._connection.execute(sql, (self._run, key))

    def _put_attempt(self, attempt: Attempt) -> StoredAttempt:
        return StoredAttempt(
            number=attempt.number,
            lesson=attempt.lesson,
            flaky=sorted(attempt.best.flaky),
            start=self.put(attempt.start.draft),
            best=self.put(attempt.best.draft),
            working=self.put(attempt.working.draft),
            start_loss=attempt.start.loss,
            start_score=attempt.start.score,
        )

    def put(self, draft: Draft) -> str:
        """Store a draft, and return its digest."""
        return put_draft(self._connection, self._run, draft, self._start)

    def _seal(self, document: str) -> str:
        return seal(self._folder, self._run, document)

    def _update(self, assignments: str, *values: object) -> None:
        self._connection.execute(f"UPDATE runs SET {assignments} WHERE id = ?", (*values, self._run))
