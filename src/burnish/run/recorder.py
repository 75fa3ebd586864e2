"""Record a run as it goes. A store that fails costs the record, never the run."""

import json
import os
import secrets
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, TypeVar

from burnish.core.budget import Spend, worst_case
from burnish.core.chat import Price, Prompt, Reply
from burnish.core.decision import Rejection
from burnish.core.errors import EditedError, StoreError, UsageError
from burnish.core.events import Checkpoint, Emit, Event, Notice, RoundEnded
from burnish.core.history import History, Request, Revision
from burnish.metering.journal import Grant
from burnish.result import Result
from burnish.revisers.base import Reviser
from burnish.run.config import RunConfig
from burnish.run.serialize import destination_from, serialize
from burnish.run.summary import run_object
from burnish.store import runs
from burnish.store.calls import reply_from, reply_json
from burnish.store.database import Database
from burnish.store.drafts import put_draft
from burnish.store.rounds import defect_record, kind_of, step_record
from burnish.store.trust import seal, without_secrets
from burnish.text.draft import Draft
from burnish.workspace.writing import Destination

T = TypeVar("T")


def _document(value: object) -> str:
    return without_secrets(json.dumps(value, default=os.fspath))


@dataclass(frozen=True)
class Earlier:
    run: runs.StoredRun
    start: Draft | None
    destination: Destination | None


class Recorder:
    def __init__(self, folder: Path, emit: Emit, resumed: runs.StoredRun | None = None) -> None:
        self.folder, self._emit = folder.absolute(), emit
        self.id = resumed.id if resumed else f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        self.earlier = resumed and Earlier(resumed, resumed.start, destination_of(resumed))
        self._database = resumed and resumed.database
        self._start = resumed.start if resumed else None
        self._lock: IO[bytes] | None = None
        self._round: RoundEnded | None = None
        self._began = time.monotonic() - (resumed.seconds if resumed else 0)

    def begin(self, config: RunConfig, start: Draft | None, where: Destination | None) -> None:
        """Opening the store waits for this, so that bad usage leaves none behind."""
        try:
            self._database = Database(self.folder)
            self._lock = runs.lock(self._database, self.id)
        except StoreError as error:
            self._give_up(error)
        self._start, recipe = start, _document(serialize(config, where, self.folder))
        subject = " ".join(map(str, config.paths)) or " ".join((config.task or "standard input").split())
        row = (
            self.id,
            time.strftime("%Y-%m-%dT%H:%M:%S%z"),
            json.loads(_document(subject[:200].encode("utf-8", "replace").decode())),
            recipe,
        )

        def write(writing: sqlite3.Connection) -> None:
            sql = "INSERT INTO runs (id, started, subject, recipe, seal, start) VALUES (?, ?, ?, ?, ?, ?)"
            writing.execute(sql, (*row, seal(self.folder, self.id, recipe), start and start.digest))
            if start:
                put_draft(writing, self.id, start, None)

        self._write(write)

    def note(self, event: Event) -> None:
        """A round and the checkpoint after it are committed together."""
        if isinstance(event, RoundEnded):
            self._round = event
        elif isinstance(event, Checkpoint):
            self._write(lambda writing: self._checkpoint(writing, event.history))
            self._round = None

    def _checkpoint(self, writing: sqlite3.Connection, history: History) -> None:
        def put(draft: Draft) -> str:
            return put_draft(writing, self.id, draft, self._start)

        if ended := self._round:
            place = self.id, ended.attempt.number, len(ended.attempt.steps)
            record = _document(step_record(ended.attempt.steps[-1]))
            writing.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?)", (*place, put(ended.candidate), record))
            for member in ended.attempt.archive[-1:]:
                put(member.draft)
        attempts = [
            {"number": each.number, "lesson": each.lesson, "flaky": sorted(each.best.flaky), "loss": each.start.loss}
            | {name: put(getattr(each, name).draft) for name in ("start", "best", "working")}
            | {"score": each.start.score}
            for each in history.attempts
        ]
        winner = history.winner
        state = {"attempts": attempts, "blanks": history.blanks, "winner": winner and winner.number}
        state["open"] = [defect_record(defect) for defect in winner.best.gradient] if winner else []
        best = winner and winner.best.draft.digest
        writing.execute("UPDATE runs SET checkpoint = ?, best = ? WHERE id = ?", (_document(state), best, self.id))

    def finish(self, result: Result) -> Result:
        result = replace(result, run=self.id, _applying=self._applying)
        summary = _document(run_object(result) | {"text": None})
        self._write(lambda writing: writing.execute("UPDATE runs SET summary = ? WHERE id = ?", (summary, self.id)))
        return result if self._database else replace(result, run=None)

    def release(self) -> None:
        if self._lock:
            runs.release(self._lock)
            self._lock = None

    def _applying(self, write: Callable[[], None]) -> None:
        self._write(lambda writing: writing.execute("UPDATE runs SET files = 'writing' WHERE id = ?", (self.id,)))
        try:
            write()
        except EditedError:
            sql = "UPDATE runs SET files = iif(written IS NULL, 'unwritten', 'written') WHERE id = ?"
            self._write(lambda writing: writing.execute(sql, (self.id,)))
            raise
        self._write(
            lambda writing: writing.execute(
                "UPDATE runs SET files = 'written', written = best WHERE id = ?", (self.id,)
            )
        )

    def recorded(self, key: str) -> Reply | None:
        sql = "SELECT reply FROM calls WHERE run = ? AND request = ? AND reply IS NOT NULL"
        rows = self._database.query(sql, self.id, key) if self._database and self.earlier else ()
        return reply_from(rows[0][0]) if rows else None

    def forget(self, key: str | None) -> None:
        """With no key, every reply. They still count as spent."""
        sql = "UPDATE calls SET request = '' WHERE run = ?1 AND request = coalesce(?2, request) AND tokens > 0"
        self._write(lambda writing: writing.execute(sql, (self.id, key)))

    async def reserve(self, prompt: Prompt, price: Price | None) -> Grant:
        return Grant(self.open_call(worst_case(prompt, price)), prompt)

    def slow_down(self, seconds: float) -> None:
        """No other run shares this one's server."""

    def open_call(self, worst: Spend) -> int:
        sql = "INSERT INTO calls (run, tokens, cost) VALUES (?, ?, ?)"
        return self._write(lambda writing: writing.execute(sql, (self.id, worst.tokens, worst.cost)).lastrowid) or 0

    def settle(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None:
        values = key, spend.tokens, spend.cost, reply and reply_json(reply), call
        self._write(
            lambda w: w.execute(
                "UPDATE calls SET request = ?, tokens = ?, cost = ?, reply = ? WHERE number = ?", values
            )
        )

    def remembering(self, reviser: Reviser) -> Reviser:
        return _Remembering(reviser, self)

    def take_over(self, run: runs.StoredRun) -> None:
        self._lock = runs.lock(run.database, self.id)
        if self._lock is None:
            raise UsageError(f"run {self.id} is still going in another process")

    def reopen(self, run: runs.StoredRun, config: RunConfig) -> None:
        """New caps are part of the run from now on."""
        recipe = _document(run.recipe | {"order": serialize(config, None, self.folder)["order"]})
        values = recipe, seal(self.folder, self.id, recipe), self.id
        sql = "UPDATE runs SET summary = NULL, recipe = ?, seal = ? WHERE id = ?"
        self._write(lambda writing: writing.execute(sql, values))

    def _write(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            if self._database:
                with self._database.transaction() as writing:
                    done = work(writing)
                    writing.execute(
                        "UPDATE runs SET seconds = ? WHERE id = ?", (time.monotonic() - self._began, self.id)
                    )
                    return done
        except StoreError as error:
            self._give_up(error)
        return None

    def _give_up(self, error: StoreError) -> None:
        self._database = None
        self._emit(Notice(f"{error}. The run goes on, and is not recorded."))


def destination_of(run: runs.StoredRun) -> Destination | None:
    with run.database.explained():
        where = destination_from(run.recipe, run.database.folder)
    return where and replace(where, written=run.written)


@dataclass(frozen=True)
class _Remembering:
    """An agent's work is recorded like a reply, so that a crash while it is measured does not repeat it."""

    reviser: Reviser
    recorder: Recorder

    async def revise(self, request: Request) -> Revision:
        key = f"revision {request.attempt} {request.round} {request.draft.digest}"
        if reply := self.recorder.recorded(key):
            texts, refused, *later = json.loads(reply.text)
            modes = later[0] if later else {}  # formats 1 and 2 hold no modes, and no kinds
            rejections = [
                Rejection(reason, request.gradient, dropped=dropped, kind=kind[0] if kind else kind_of(reason))
                for reason, dropped, *kind in refused
            ]
            return Revision(request.draft.with_texts(texts).with_modes(modes), rejections)
        revision = await self.reviser.revise(request)
        files = revision.draft.files
        texts = {
            path: files[path].text if path in files else None for path in revision.draft.changed_from(request.draft)
        }
        modes = {path: file.given_mode for path, file in files.items() if file.given_mode}
        record = json.dumps([texts, [(each.reason, each.dropped, each.kind) for each in revision.rejections], modes])
        self.recorder.settle(self.recorder.open_call(Spend()), key, Spend(), Reply(record))
        return revision
