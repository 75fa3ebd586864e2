"""The difference between a tree and the working tree, as two drafts of the files that changed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from burnish.core.errors import UsageError
from burnish.run.options.declared import StrPath
from burnish.text.draft import Draft, File
from burnish.workspace.confinement.policy import holds_code, is_code
from burnish.workspace.files.reading import decode, mode_of
from burnish.workspace.files.secret_files import is_secret_file
from burnish.workspace.files.snapshots import ABSENT, EXECUTABLE, LARGEST, ChangedFile, Snapshot, Snapshots

_BYTES = "iso8859-1"
"""The encoding for binary files: any bytes can be read in it, and are written back as they were."""


@dataclass(frozen=True)
class Diff:
    """The changed files before and after, named from the current folder. A file that a side lacks is left out of it."""

    base: Draft
    working: Draft
    notes: list[str]
    left_in_place: Sequence[str] = ()
    """The changed files that are in neither draft, and so stay as they are on both sides."""
    key_files: Sequence[str] = ()
    """The changed files that may hold keys. They are in the drafts, so that harm is seen, but are never stored."""
    trees: tuple[str | None, str | None] = None, None
    """git's names for the whole project with the base's files and with the working ones, where it has any."""

    def storable(self, draft: Draft) -> Draft:
        return draft.with_texts(dict.fromkeys(self.key_files))

    @property
    def names(self) -> list[str]:
        return list({**self.base.files, **self.working.files})

    @property
    def has_code(self) -> bool:
        """Whether any changed file may be code that runs, counting the files that are left in place and not judged."""
        others = any(is_code(name, "#!") for name in self.left_in_place)
        return others or holds_code(self.base) or holds_code(self.working)


def read_diff(
    snapshots: Snapshots, base: str, now: Snapshot, paths: Sequence[StrPath] = (), encoding: str | None = None
) -> Diff:
    """Read the files that changed, within `paths` if any are given. Other changes stay in place on both sides."""
    root = snapshots.root
    changes = list(snapshots.changes(base, now.tree))
    wanted = [_within(root, path, changes) for path in paths] or [PurePosixPath()]

    def is_wanted(path: str) -> bool:
        return any(map(PurePosixPath(path).is_relative_to, wanted))

    changed = {change.path for change in changes}
    reshaped = changed & {str(parent) for path in changed for parent in PurePosixPath(path).parents}
    old_files, new_files, unread = {}, {}, [path for path in now.too_large if is_wanted(path)]
    keys: list[str] = []
    for change in changes:
        if not is_wanted(change.path) or change.path in unread:
            continue
        is_plain = all(mode == ABSENT or mode.startswith("100") for mode in (change.old_mode, change.new_mode))
        if not is_plain or any(map(PurePosixPath(change.path).is_relative_to, reshaped)):
            unread.append(change.path)
            continue
        name = os.path.relpath(root / change.path)
        old, new = _versions(snapshots, change, name, encoding)
        if PurePosixPath(change.path) not in wanted and _holds_keys(name, old, new):
            if new is None and os.path.lexists(name):  # it is there, and only left out of the snapshot
                continue
            keys.append(name)
        if old:
            old_files[name] = old
        if new:
            new_files[name] = new
    in_place = (
        {os.path.relpath(root / path) for path in (*changed, *now.too_large)} - old_files.keys() - new_files.keys()
    )
    trees = None if in_place else snapshots.tree_of(base), None if now.too_large else now.tree
    return Diff(Draft(old_files), Draft(new_files), _notes(unread, keys), sorted(in_place), keys, trees)


def _notes(unread: Sequence[str], keys: Sequence[str]) -> list[str]:
    notes = []
    if unread:
        notes.append(
            f"Not judged: {_some(unread)}. A link, a submodule, a file that became a folder, or one "
            f"of over {LARGEST >> 20} MB stays as it is on both sides."
        )
    if keys:
        notes.append(f"Judged, but never stored, shown or changed, since it may hold keys: {_some(keys)}.")
    return notes


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


def _holds_keys(name: str, *versions: File | None) -> bool:
    return any(is_secret_file(name, file.text) for file in versions if file)


def _within(root: Path, path: StrPath, changes: Sequence[ChangedFile]) -> PurePosixPath:
    """Return the path relative to the repository's root, or raise `UsageError`. It may name what the diff deletes."""
    if not os.fspath(path) or "\0" in os.fspath(path):
        raise UsageError(f"{os.fspath(path)!r} is not a path")
    real = Path(path).resolve()
    if not real.is_relative_to(root):
        raise UsageError(f"{os.fspath(path)} is outside this repository")
    inner = PurePosixPath(real.relative_to(root))
    if not real.exists() and not any(PurePosixPath(change.path).is_relative_to(inner) for change in changes):
        raise UsageError(f"cannot read {os.fspath(path)}: it is neither here nor in the base")
    return inner


def _versions(
    snapshots: Snapshots, change: ChangedFile, name: str, encoding: str | None
) -> tuple[File | None, File | None]:
    old = None if change.old_mode == ABSENT else snapshots.checked_out(change.path, change.old_blob)
    try:
        new = None if change.new_mode == ABSENT else Path(name).read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if old and new and b"\r\n" in new and b"\r" not in old and b"\r" not in snapshots.stored(change.new_blob):
        old = old.replace(b"\n", b"\r\n")  # git is set to see no difference between the two line ends
    before, after = _decoded(name, encoding, old, new)
    if change.old_mode != change.new_mode:
        before, after = _with_mode(before, change.old_mode, after), _with_mode(after, change.new_mode, before)
    return before, after and replace(after, found_mode=mode_of(name))


def _decoded(name: str, encoding: str | None, *versions: bytes | None) -> list[File | None]:
    """Read the versions as text in one encoding, or else byte by byte."""
    with suppress(UsageError):
        files = [None if data is None else decode(data, name, encoding) for data in versions]
        if len({(file.encoding, file.bom) for file in files if file}) == 1:
            return files
    return [None if data is None else File(data.decode(_BYTES), _BYTES) for data in versions]


def _with_mode(file: File | None, mode: str, other: File | None) -> File | None:
    """Give a version its git mode if it is executable or the `other` version exists. Call it where the modes differ."""
    if file and (mode == EXECUTABLE or other):
        return replace(file, given_mode=int(mode, 8) & 0o777)
    return file
