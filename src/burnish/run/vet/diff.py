"""The difference between a tree and the working tree, as two drafts of the files that changed."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from burnish.core.edits.ties.paths import reshaped
from burnish.core.errors import UsageError
from burnish.run.options.declared import StrPath
from burnish.text.draft import Draft, File, LargeFile, Link, if_executable
from burnish.workspace.confinement.policy import holds_code, is_code
from burnish.workspace.files.reading import decode, mode_of
from burnish.workspace.files.secret_files import is_secret_file
from burnish.workspace.files.snapshots import (
    ABSENT,
    EXECUTABLE,
    LARGEST,
    LINK,
    PLAIN,
    UNRECORDED,
    ChangedFile,
    Snapshot,
    Snapshots,
)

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
    pinned: Sequence[str] = ()
    """The large files, and those of a file that became a folder or the reverse. They too are judged and not stored."""
    unjudged: Sequence[str] = ()
    """The changes that were asked about and cannot be judged. They are left in place."""
    trees: tuple[str | None, str | None] = None, None
    """git's names for the whole project with the base's files and with the working ones, where it has any."""
    unstaged: Mapping[str, File | None] = field(default_factory=dict)
    """Where the index is judged: its version, if any, of each other file that the working tree has otherwise."""

    @property
    def never_dropped(self) -> set[str]:
        """The files that are not stored, so that `undo` could not put them back."""
        return {*self.key_files, *self.pinned}

    def storable(self, draft: Draft) -> Draft:
        return draft.with_texts(dict.fromkeys(self.never_dropped))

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
    base = snapshots.tree_of(base)
    changes = [_with_true_mode(snapshots, change) for change in snapshots.changes(base, now.tree)]
    stale = {change.path for change in snapshots.changes(now.tree, now.on_disk)} if now.on_disk else set()
    wanted = [_within(root, path, changes) for path in paths] or [PurePosixPath()]
    # A file and the folder that takes its name cannot both be there, so they are judged together or not at all.
    top_of = {change.path: change.path for change in changes}
    top_of |= (of_folders := reshaped(top_of))
    asked = {top for path, top in top_of.items() if any(map(PurePosixPath(path).is_relative_to, wanted))}
    unrecorded = {top_of[change.path] for change in changes if UNRECORDED in (change.old_mode, change.new_mode)}
    judged = [change for change in changes if top_of[change.path] in asked and top_of[change.path] not in unrecorded]
    large_blobs = snapshots.large_among([blob for change in judged for blob in (change.old_blob, change.new_blob)])

    old_files, new_files, keys, pinned = {}, {}, [], []
    for change in judged:
        name = os.path.relpath(root / change.path)
        on_disk = change.path not in stale
        is_large = not large_blobs.isdisjoint([change.old_blob, change.new_blob])
        is_large |= on_disk and change.new_mode != ABSENT and snapshots.is_large(change.path)
        old, new = _versions(snapshots, change, name, encoding, is_large=is_large, on_disk=on_disk)
        if change.path in of_folders:
            old = _with_mode(old, change.old_mode)  # what has its name in the working tree is something else
        if PurePosixPath(change.path) not in wanted and _holds_keys(name, old, new):
            if new is None and os.path.lexists(name) and not now.on_disk:
                continue  # it is there, and only left out of the snapshot
            keys.append(name)
        if is_large or change.path in of_folders:
            pinned.append(name)
        if old:
            old_files[name] = old
        if new:
            new_files[name] = new
    in_place = sorted({os.path.relpath(root / path) for path in top_of} - old_files.keys() - new_files.keys())
    unjudged = sorted(os.path.relpath(root / top) for top in asked & unrecorded)
    trees = None if in_place else base, None if pinned or unrecorded else now.tree
    diff = Diff(Draft(old_files), Draft(new_files), _notes(keys, pinned), in_place, keys, pinned, unjudged, trees)
    return _without_the_unstaged(diff, read_diff(snapshots, now.tree, Snapshot(now.on_disk))) if now.on_disk else diff


def _without_the_unstaged(diff: Diff, later: Diff) -> Diff:
    """`later` leads from the index to the working tree."""
    judged = set(diff.names)
    unstaged = {name: later.base.files.get(name) for name in later.names if name not in judged}
    notes = [f"Only what is staged was judged, and not the other changes to {_some(later.names)}."] * bool(later.names)
    return replace(diff, unstaged=unstaged, notes=[*diff.notes, *notes])


def _with_true_mode(snapshots: Snapshots, change: ChangedFile) -> ChangedFile:
    """Give a large file, which a snapshot does not record, the mode that it has in the working tree."""
    if change.new_mode != UNRECORDED or not snapshots.is_large(change.path):
        return change
    is_executable = if_executable(mode_of(snapshots.root / change.path) or 0)
    return replace(change, new_mode=EXECUTABLE if is_executable else PLAIN)


def unjudged_in_words(names: Sequence[str]) -> str:
    return (
        f"the change to {_some(names)} was not judged. A submodule that is not checked out, or a file of over "
        f"{LARGEST >> 20} MB whose earlier version was never committed, stays as it is on both sides. "
        "Check it yourself, or name the other paths"
    )


def _notes(keys: Sequence[str], pinned: Sequence[str]) -> list[str]:
    notes, large = [], f"a file of over {LARGEST >> 20} MB"
    if keys:
        notes.append(f"Judged, but never stored, shown or changed, since it may hold keys: {_some(keys)}.")
    if pinned:
        notes.append(f"Judged, but never stored or dropped, as {large} or a folder in a file's place: {_some(pinned)}.")
    return notes


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


def _holds_keys(name: str, *versions: File | None) -> bool:
    return any(is_secret_file(name, file.text) for file in versions if file)


def _within(root: Path, path: StrPath, changes: Sequence[ChangedFile]) -> PurePosixPath:
    """Return the path relative to the repository's root, or raise `UsageError`. It may name what the diff deletes."""
    if not os.fspath(path) or "\0" in os.fspath(path):
        raise UsageError(f"{os.fspath(path)!r} is not a path")
    real, itself = Path(os.path.realpath(path)), Path(os.path.realpath(Path(path).parent), Path(path).name)
    if any(root / change.path == itself for change in changes):  # a changed link is meant, and not what it leads to
        real = itself
    if not real.is_relative_to(root):
        raise UsageError(f"{os.fspath(path)} is outside this repository")
    inner = PurePosixPath(real.relative_to(root))
    if not real.exists() and not any(PurePosixPath(change.path).is_relative_to(inner) for change in changes):
        raise UsageError(f"cannot read {os.fspath(path)}: it is neither here nor in the base")
    return inner


def _versions(
    snapshots: Snapshots, change: ChangedFile, name: str, encoding: str | None, *, is_large: bool, on_disk: bool
) -> tuple[File | None, File | None]:
    was_plain, is_plain = (mode not in (ABSENT, LINK) for mode in (change.old_mode, change.new_mode))
    before = after = None
    if not is_large:
        before, after = _decoded(name, encoding, *_contents(snapshots, change, name, on_disk=on_disk))
    if is_large and was_plain:
        before = File.standing_for(
            LargeFile(change.old_blob, partial(snapshots.check_out, change.path, change.old_blob))
        )
    if is_large and is_plain:
        from_disk = partial(shutil.copyfile, snapshots.root / change.path)
        from_git = partial(snapshots.check_out, change.path, change.new_blob)
        after = File.standing_for(LargeFile(change.new_blob, from_disk if on_disk else from_git))
    if change.old_mode == LINK:
        before = File.standing_for(Link(os.fsdecode(snapshots.stored(change.old_blob))))
    if change.new_mode == LINK:
        after = File.standing_for(Link(os.fsdecode(snapshots.stored(change.new_blob))))
    if change.old_mode != change.new_mode:
        if after or change.old_mode == EXECUTABLE:
            before = _with_mode(before, change.old_mode)
        if before or change.new_mode == EXECUTABLE:
            after = _with_mode(after, change.new_mode)
    return before, replace(after, found_mode=mode_of(name)) if after and is_plain else after


def _contents(
    snapshots: Snapshots, change: ChangedFile, name: str, *, on_disk: bool
) -> tuple[bytes | None, bytes | None]:
    old = new = None
    if change.old_mode not in (ABSENT, LINK):
        old = snapshots.checked_out(change.path, change.old_blob)
    if change.new_mode not in (ABSENT, LINK):
        try:
            new = Path(name).read_bytes() if on_disk else snapshots.checked_out(change.path, change.new_blob)
        except OSError as error:
            raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if old and new and b"\r\n" in new and b"\r" not in old and b"\r" not in snapshots.stored(change.new_blob):
        old = old.replace(b"\n", b"\r\n")  # git is set to see no difference between the two line ends
    return old, new


def _decoded(name: str, encoding: str | None, *versions: bytes | None) -> list[File | None]:
    """Read the versions as text in one encoding, or else byte by byte."""
    with suppress(UsageError):
        files = [None if data is None else decode(data, name, encoding) for data in versions]
        if len({(file.encoding, file.bom) for file in files if file}) == 1:
            return files
    return [None if data is None else File(data.decode(_BYTES), _BYTES) for data in versions]


def _with_mode(file: File | None, mode: str) -> File | None:
    """Give a version its git mode. A link has none."""
    return replace(file, given_mode=int(mode, 8) & 0o777) if file and not file.link else file
