"""Drafts in the store. Each text is kept once, and a later draft lists only how it differs from the first."""

import hashlib
import json
import sqlite3
import zlib
from dataclasses import replace
from typing import Any

from burnish.store.database import Database
from burnish.text.draft import Draft, File, Link, Package
from burnish.text.packaged import KINDS

PACKAGE_AT = 6
"""Where a packaged file's entry holds its package: the kind, the digest of the bytes, and that of their text.
Its replies to comments follow, if it has any."""
LINK = "link"
"""What a symbolic link's entry has in place of an encoding."""


def stored_entry(file: File) -> list[object]:
    """A file's stored form: the digest of its text, then the other arguments of `file_from`."""
    encoding = LINK if file.link else file.encoding
    entry: list[object] = [file.digest.hex(), encoding, file.bom.hex(), file.found_mode, file.given_mode]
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

    Modes are cut to the permission bits: a store may come from anyone, and must not set a set-user-ID bit.
    """
    if encoding == LINK:
        return File.standing_for(Link(text.partition(" ")[2]))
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
        listed[path] = _put_file(writing, file) if file else None
    writing.execute(
        "INSERT INTO drafts VALUES (?, ?, ?, ?)", (run, draft.digest, base and base.digest, json.dumps(listed))
    )
    return draft.digest


def _put_file(writing: sqlite3.Connection, file: File) -> list[object]:
    _put_text(writing, file)
    if file.package is None:
        return stored_entry(file)
    package, digest = file.package, hashlib.sha256(file.package.data).hexdigest()
    if not writing.execute("SELECT 1 FROM packages WHERE digest = ?", (digest,)).fetchone():
        writing.execute("INSERT INTO packages VALUES (?, ?)", (digest, zlib.compress(package.data, 1)))
    stored = [package.kind, digest, _put_text(writing, File(package.text))]
    return [*stored_entry(file)[: PACKAGE_AT - 1], file.old_tests, stored, *([dict(file.replies)] * bool(file.replies))]


def _put_text(writing: sqlite3.Connection, file: File) -> str:
    if not writing.execute("SELECT 1 FROM texts WHERE digest = ?", (file.digest.hex(),)).fetchone():
        data = zlib.compress(file.saved_text.encode("utf-8", "surrogatepass"), 1)
        writing.execute("INSERT INTO texts VALUES (?, ?)", (file.digest.hex(), data))
    return file.digest.hex()


def _get_file(database: Database, entry: list[Any], earlier: File | None) -> File:
    """Read a file from its entry. `earlier` is its version in the run's first draft, whose package is reused."""
    file = file_from(_get_text(database, entry[0]), *entry[1:PACKAGE_AT])
    if not entry[PACKAGE_AT:]:
        return file
    package = (earlier and earlier.package) or _get_package(database, *entry[PACKAGE_AT])
    return replace(file, package=package, replies=tuple(entry[-1].items()) if entry[PACKAGE_AT + 1 :] else ())


def _get_text(database: Database, digest: str) -> str:
    [row] = database.query("SELECT data FROM texts WHERE digest = ?", digest)
    return zlib.decompress(row[0]).decode("utf-8", "surrogatepass")


def _get_package(database: Database, kind: str, digest: str, text: str) -> Package:
    [row] = database.query("SELECT data FROM packages WHERE digest = ?", digest)
    data = zlib.decompress(row[0])
    if hashlib.sha256(data).hexdigest() != digest:
        raise ValueError("a file does not match its checksum")
    return KINDS[kind](data, _get_text(database, text))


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
            files[path] = _get_file(database, entry, files.get(path))
        if (draft := Draft(files)).digest != digest:
            raise ValueError("a draft does not match its checksum")
        return draft


def drop_unused_texts(writing: sqlite3.Connection) -> None:
    """Delete the texts and packages that no draft holds."""
    used: set[str] = set()
    for row in writing.execute("SELECT files FROM drafts"):
        for entry in filter(None, json.loads(row[0]).values()):
            used.update([entry[0]], *entry[PACKAGE_AT:])
    for table in ("texts", "packages"):
        unused = [(row[0],) for row in writing.execute(f"SELECT digest FROM {table}") if row[0] not in used]
        writing.executemany(f"DELETE FROM {table} WHERE digest = ?", unused)
