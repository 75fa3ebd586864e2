"""Record a run in the store as it goes. If the store fails, the run goes on without a record."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, TypeVar

from burnish.core.budget import Spend, worst_case
from burnish.core.chat import Price, Prompt, Reply
from burnish.core.decision import Rejection
from burnish.core.errors import EditedError, StoreError, UsageError, WriteError
from burnish.core.events import Checkpoint, Emit, Event, Notice, RoundEnded
from burnish.core.history import History, Request, Revision
from burnish.models.metering.journal import Grant
from burnish.result import Result
from burnish.revisers.base import Reviser
from burnish.run.options.config import RunConfig
from burnish.run.options.serialize import destination_from, serialize
from burnish.run.summary import summary_of
from burnish.store import runs
from burnish.store.database import Database
from burnish.store.drafts import file_from, stored_entry
from burnish.store.rounds import kind_of
from burnish.store.run_writer import RunWriter, new_run_id, writing
from burnish.text.draft import Draft
from burnish.workspace.files.writing import Changes, Destination, Target, replaces_a_file, write

T = TypeVar("T")


@dataclass(frozen=True)
class Earlier:
    """The stored run that is being resumed, with its first draft and where its result goes."""

    run: runs.StoredRun
    start: Draft | None
    destination: Destination | None


class Recorder:
    """Stores one run's events and model calls. It is also the journal of the run's meter."""

    def __init__(self, folder: Path, emit: Emit, resumed: runs.StoredRun | None = None) -> None:
        self.folder, self._emit = folder.absolute(), emit
        self.id = resumed.id if resumed else new_run_id()
        self.earlier = resumed and Earlier(resumed, resumed.start, destination_of(resumed))
        self._database = resumed.database if resumed else None
        self._start = resumed.start if resumed else None
        self._lock: IO[bytes] | None = None
        self._round: RoundEnded | None = None
        self._began = time.monotonic() - (resumed.seconds if resumed else 0)

    def begin(self, config: RunConfig, start: Draft | None, where: Destination | None) -> None:
        """Open the store and add the run. The store is not opened earlier, so that bad usage leaves none behind."""
        try:
            self._database = Database(self.folder)
            self._lock = runs.lock(self._database, self.id)
        except StoreError as error:
            self._give_up(error)
        self._start = start
        title = " ".join(map(str, config.paths)) or " ".join((config.task or "standard input").split())
        settings = serialize(config, where, self.folder)
        self._write(lambda writer: writer.create(title, settings))
        if config.annotate:
            self._write(RunWriter.mark_annotated)

    def note(self, event: Event) -> None:
        """Record an event. A round and the checkpoint after it are committed together."""
        if isinstance(event, RoundEnded):
            self._round = event
        elif isinstance(event, Checkpoint):
            self._write(lambda writer: self._checkpoint(writer, event.history))
            self._round = None

    def _checkpoint(self, writer: RunWriter, history: History) -> None:
        if self._round:
            writer.add_round(self._round.attempt, self._round.candidate)
        writer.set_checkpoint(history)

    def finish(self, result: Result) -> Result:
        """Store the run's summary, and return the result with the run's name if it was stored."""
        result = replace(result, run=self.id, _applying=self._applying)
        summary = replace(summary_of(result), text=None).to_json()
        self._write(lambda writer: writer.set_summary(summary))
        if any(file.replies for file in result._best.files.values()):
            self._write(lambda writer: writer.set_best(result._best))
        return result if self._database else replace(result, run=None)

    def release(self) -> None:
        if self._lock:
            runs.release(self._lock)
            self._lock = None

    def _applying(self, changes: Changes, untouched: Sequence[Target]) -> None:
        """Write the files, and record how far that got, so that `undo` knows what they hold."""
        self._write(lambda writer: writer.mark_files("writing"))
        if self._database is None and replaces_a_file(changes):
            raise WriteError(
                "nothing was written, since the run is not recorded and `burnish undo` could not take it back"
            )
        try:
            write(changes, untouched)
        except EditedError:
            self._write(RunWriter.mark_write_refused)
            raise
        self._write(RunWriter.mark_written)

    def recorded(self, key: str) -> Reply | None:
        """Look up the reply that this request had before the run was resumed."""
        if self._database and self.earlier:
            return runs.recorded_reply(self._database, self.id, key)
        return None

    def forget(self, key: str | None) -> None:
        """Stop a recorded reply from being reused; with no key, every reply. They still count as spent."""
        self._write(lambda writer: writer.forget_replies(key))

    async def reserve(self, prompt: Prompt, price: Price | None) -> Grant:
        return Grant(self.open_call(worst_case(prompt, price)), prompt)

    def room_to_think(self, model: str) -> int:
        note = self.recorded(f"room {model}")
        return note.thinking_tokens if note else 0

    def note_room_to_think(self, model: str, tokens: int) -> None:
        self._write(
            lambda writer: writer.settle_call(
                writer.open_call(Spend()), f"room {model}", Spend(), Reply("", thinking_tokens=tokens)
            )
        )

    def slow_down(self, seconds: float) -> None:
        """Do nothing, since no other run shares this one's server."""

    def open_call(self, worst: Spend) -> int:
        return self._write(lambda writer: writer.open_call(worst)) or 0

    def settle(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None:
        self._write(lambda writer: writer.settle_call(call, key, spend, reply))

    def remembering(self, reviser: Reviser) -> Reviser:
        """Wrap a reviser so that its revisions are recorded, and reused on resuming."""
        return _RecordedReviser(reviser, self)

    def take_over(self, run: runs.StoredRun) -> None:
        """Lock a run in order to resume it."""
        self._lock = runs.lock(run.database, self.id)
        if self._lock is None:
            raise UsageError(f"run {self.id} is still going in another process")

    def reopen(self, run: runs.StoredRun, config: RunConfig) -> None:
        """Mark a resumed run as going again. New caps in `config` are part of it from now on."""
        settings = run.settings | {"order": serialize(config, None, self.folder)["order"]}
        self._write(lambda writer: writer.reopen(settings))

    def _write(self, work: Callable[[RunWriter], T]) -> T | None:
        """Do `work` in one transaction. If the store fails, return None and record nothing further."""
        if self._database is None:
            return None
        try:
            with writing(self._database, self.id, self._start) as writer:
                done = work(writer)
                writer.set_seconds(time.monotonic() - self._began)
                return done
        except StoreError as error:
            self._give_up(error)
            return None

    def _give_up(self, error: StoreError) -> None:
        self._database = None
        self._emit(Notice(f"{error}. The run goes on, but is not recorded, and so will replace no file."))


def destination_of(run: runs.StoredRun) -> Destination | None:
    """Read where a stored run writes its result, if it has files."""
    with run.database.explained():
        where = destination_from(run.settings, run.database.folder)
    return where and replace(where, written=run.written)


@dataclass(frozen=True)
class _RecordedReviser:
    """Records an agent's work like a reply, so that a crash while it is measured does not repeat it."""

    reviser: Reviser
    recorder: Recorder

    async def revise(self, request: Request) -> Revision:
        key = f"revision {request.attempt} {request.round} {request.draft.digest}"
        if reply := self.recorder.recorded(key):
            return _revision_from(reply.text, request)
        revision = await self.reviser.revise(request)
        reply = Reply(_revision_json(revision, request))
        self.recorder.settle(self.recorder.open_call(Spend()), key, Spend(), reply)
        return revision


def _revision_json(revision: Revision, request: Request) -> str:
    files = revision.draft.files
    texts = revision.draft.saved_changes(request.draft)
    rejections = [(each.reason, each.dropped, each.kind) for each in revision.rejections]
    modes = {path: file.given_mode for path, file in files.items() if file.given_mode}
    tests = {path: stored_entry(files[path]) for path in texts if path in files and files[path].old_tests is not None}
    return json.dumps([texts, rejections, modes, tests, revision.notes])


def _revision_from(stored: str, request: Request) -> Revision:
    texts, refused, *later = json.loads(stored)
    # Formats 1 and 2 hold none of these, and no kinds.
    parts: list[Any] = [*later, {}, {}, {}]
    modes, tests, notes = parts[:3]
    joined = {path: file_from(texts[path], *entry[1:]) for path, entry in tests.items()}
    rejections = [
        Rejection(reason, request.gradient, dropped=dropped, kind=kind[0] if kind else kind_of(reason))
        for reason, dropped, *kind in refused
    ]
    draft = Draft({**request.draft.files, **joined})
    return Revision(draft.with_saved_texts(texts).with_modes(modes), rejections, notes=list(notes))
