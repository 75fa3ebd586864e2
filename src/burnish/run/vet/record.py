"""Store a vetting, and write the working tree without its harmful edits."""

import os
from dataclasses import replace
from pathlib import Path

from burnish.core.errors import EditedError, StoreError
from burnish.core.events import Emit, Notice
from burnish.run.vet.diff import Diff
from burnish.run.vet.result import Vetting, vet_summary
from burnish.store.database import Database
from burnish.store.run_writer import new_run_id, writing
from burnish.workspace.files.writing import Destination, write


def open_store(folder: Path, emit: Emit, *, required: bool) -> Database | None:
    try:
        database = Database(folder)
        with database.transaction() as connection:  # a store that can only be read fails here
            connection.execute("DELETE FROM runs WHERE id = ''")
        return database
    except StoreError as error:
        if required:
            raise StoreError(
                f"{error}. --drop-harmful is refused, since `burnish undo` could not take it back"
            ) from None
        emit(Notice(f"{error}. The result is not recorded."))
        return None


def record(database: Database, vetting: Vetting, diff: Diff, title: str) -> Vetting:
    """Store a vetting as a run that starts from the working tree and has changed nothing. Return it with its name."""
    vetting = replace(vetting, run=new_run_id())
    settings = {
        "cwd": os.path.relpath(Path.cwd(), database.folder.parent),
        "destination": {"output": None, "top": None, "found": {}},
        "base": diff.base.digest,
    }
    with writing(database, str(vetting.run), diff.working) as writer:
        writer.create(title, settings, kind="vet")
        writer.put(diff.base)
        writer.set_summary(vet_summary(vetting).to_json())
    return vetting


def drop_harmful(database: Database, vetting: Vetting, diff: Diff) -> Vetting:
    """Take the harmful edits of a stored vetting out of the working tree. The store is written first, for `undo`."""
    verdicts = vetting._verdicts
    if verdicts is None or diff.storable(verdicts.harmless) == diff.working:
        return vetting
    run, harmless = str(vetting.run), diff.storable(verdicts.harmless)
    with writing(database, run, diff.working) as writer:
        writer.set_best(harmless)
        writer.mark_files("writing")
    where = Destination(Path.cwd())
    changes = where.changes(diff.working, harmless)
    try:
        write(changes, where.untouched(diff.working, changes))
    except EditedError:
        with writing(database, run) as writer:
            writer.mark_write_refused()
        raise
    edits = [replace(edit, kept=edit.kept or edit.path in diff.never_dropped) for edit in verdicts.edits]
    vetting = replace(vetting, edits=edits, changed=harmless.changed_from(diff.working))
    with writing(database, run) as writer:
        writer.mark_written()
        writer.set_summary(vet_summary(vetting).to_json())
    return vetting
