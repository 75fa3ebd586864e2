"""Drafts in the store. Each text is kept once, and a later draft lists only how it differs from the first."""

import json
import sqlite3
import zlib

from burnish.store.database import Database
from burnish.text.draft import Draft, File


def stored_entry(file: File) -> list[object]:
    """A file's stored form: the digest of its text, then the other arguments of `file_from`."""
    entry: list[object] = [file.digest.hex(), file.encoding, file.bom.hex(), file.found_mode, file.given_mode]
    return entry if file.old_tests is None else [*entry, file.old_tests]


def file_from(
    text: str,
    encoding: str,
    bom: str,
    found_mode: int | None = None,
    given_mode: int | None = None,
    old_tests: str | None = None,
) -> File:
    """Build a file from its stored entry. The first release stored no modes.

    A store may be anyone's, so it cannot ask for a set-user-ID bit.
    """
    "".encode(encoding)  # an unknown encoding must fail here, where it is reported as damage
    found_mode, given_mode = found_mode and found_mode & 0o777, given_mode and given_mode & 0o777
    return File(text, encoding, bytes.fromhex(bom), found_mode, given_mode, old_tests)


def put_draft(writing: sqlite3.Connection, run: str, draft: Draft, base: Draft | None) -> str:
    """Store a draft as its differences from `base`, unless it is there already. Return its digest."""
    if writing.execute("SELECT 1 FROM drafts WHERE run = ? AND digest = ?", (run, draft.digest)).fetchone():
        return draft.digest
    listed: dict[str, list[object] | None] = {}
    for path in draft.changed_from(base or Draft({})):
        file = draft.files.get(path)
        listed[path] = stored_entry(file) if file else None
        if file and not writing.execute("SELECT 1 FROM texts WHERE digest = ?", (file.digest.hex(),)).fetchone():
            data = zlib.compress(file.text.encode("utf-8", "surrogatepass"), 1)
            writing.execute("INSERT INTO texts VALUES (?, ?)", (file.digest.hex(), data))
    writing.execute(
        "INSERT INTO drafts VALUES (?, ?, ?, ?)", (run, draft.digest, base and base.digest, json.dumps(listed))
    )
    return draft.digest


def get_draft(database: Database, run: str, digest: str, base: Draft | None) -> Draft:
    """Read a draft and verify its digest. `base` is the run's first draft, where that is at hand."""
    if base and base.digest == digest:
        return base
    with database.explained():
        [row] = database.query("SELECT base, files FROM drafts WHERE run = ? AND digest = ?", run, digest)
        files = dict(base.files) if base and row["base"] else {}
        for path, entry in json.loads(row["files"]).items():
            if entry is None:
                del files[path]
                continue
            [text] = database.query("SELECT data FROM texts WHERE digest = ?", entry[0])
            files[path] = file_from(zlib.decompress(text[0]).decode("utf-8", "surrogatepass"), *entry[1:])
        if (draft := Draft(files)).digest != digest:
            raise ValueError("a draft does not match its checksum")
        return draft


def drop_unused_texts(writing: sqlite3.Connection) -> None:
    used = {
        entry[0]
        for row in writing.execute("SELECT files FROM drafts")
        for entry in json.loads(row[0]).values()
        if entry
    }
    unused = [(row[0],) for row in writing.execute("SELECT digest FROM texts") if row[0] not in used]
    writing.executemany("DELETE FROM texts WHERE digest = ?", unused)
