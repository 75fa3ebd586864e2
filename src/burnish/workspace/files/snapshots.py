"""Snapshots of the working tree or the index as git trees, and what changed between two.

A submodule's files count as files of the project. The user's repository is only read.
"""

import os
import shutil
import stat
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from burnish.core.errors import UsageError
from burnish.workspace.files.listing import without_dependencies
from burnish.workspace.files.reading import holds_keys
from burnish.workspace.mirror import is_dependency
from burnish.workspace.project import environment, git, git_root

LARGEST = 5 << 20
"""The size above which a file is neither recorded in a snapshot nor read into memory."""
ABSENT, PLAIN, EXECUTABLE, LINK = "000000", "100644", "100755", "120000"
UNRECORDED = "160000"
"""The mode of an entry whose content a tree does not hold: a submodule that is not checked out, or a large file."""


@dataclass(frozen=True)
class Snapshot:
    tree: str
    on_disk: str | None = None
    """For a snapshot of the index, the working tree."""


@dataclass(frozen=True)
class ChangedFile:
    """A file that differs between two trees, with git's modes and names for its two versions."""

    path: str
    """From the repository's root."""
    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str


def repository_of(folder: Path) -> Path:
    root = git_root(folder)
    if root is None:
        raise UsageError(f"{folder} is not in a git repository, so there is nothing to compare its files with")
    if shutil.which("git") is None:
        raise UsageError("git is not installed, and is needed to compare the files")
    return root


def base_commit(root: Path, reference: str | None) -> str:
    """Find the commit to compare with: HEAD, or the merge base of HEAD and `reference`."""
    if git(root, "rev-parse", "--git-dir") is None:
        raise UsageError(f"git cannot read the repository in {root}; `git status` there says why")
    if git(root, "rev-parse", "--verify", "--quiet", "HEAD") is None:
        raise UsageError("this repository has no commit yet, so there is nothing to compare its files with")
    name = "HEAD" if reference is None else reference
    commit = "\0" not in name and git(
        root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"
    )
    if not commit:
        raise UsageError(f"--base names {name!r}, which is no commit or branch in this repository")
    fork = git(root, "merge-base", commit.strip(), "HEAD")
    if fork is None:
        raise UsageError(f"HEAD shares no history with {name}. If this is a shallow clone, fetch more of it")
    return fork.strip()


def is_merging(root: Path) -> bool:
    return git(root, "rev-parse", "--verify", "--quiet", "MERGE_HEAD") is not None


class Snapshots:
    """Takes and compares snapshots. Their git objects go in `folder`, and the repository's own are only read."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.root, self._folder = root, folder
        places = git(root, "rev-parse", "--git-path", "objects", "--git-path", "index")
        if places is None:
            raise UsageError(f"git cannot read the repository in {root}; `git status` there says why")
        objects, self._index = (root / place for place in places.splitlines())
        alternates = folder / "objects/info/alternates"
        alternates.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        known = alternates.read_bytes().splitlines() if alternates.exists() else []
        lenders = dict.fromkeys([*filter(os.path.isdir, known), os.fsencode(objects.resolve())])
        alternates.write_bytes(b"\n".join(lenders) + b"\n")
        self._submodules: dict[str, Snapshots] = {}

    @property
    def index_to_commit(self) -> Path | None:
        """The index that git is about to commit, if this runs in one of its hooks. `git commit FILE` makes its own."""
        named = os.environ.get("GIT_INDEX_FILE")
        index = self.root / named if named else None
        return index if index and index.parent.resolve() == self._index.parent.resolve() else None

    def take(self, named: Collection[str | os.PathLike[str]] = ()) -> Snapshot:
        """Record every file that git does not ignore, as it stands. New key files count only if they are `named`."""
        return Snapshot(self.with_submodules(self.working_tree(named), lambda inner, _: inner.working_tree(named)))

    def take_staged(self) -> Snapshot:
        """Record what a commit would hold."""
        self._start_from(self.index_to_commit or self._index)
        return Snapshot(self.tree_of(self._written()), on_disk=self.take().tree)

    def tree_of(self, commit: str) -> str:
        """The files of a commit or tree, with those of the commits that it pins its submodules to."""
        return self.with_submodules(self._line("rev-parse", f"{commit}^{{tree}}"), lambda inner, pin: inner.held(pin))

    def held(self, commit: str) -> str | None:
        """The commit, if this repository has it."""
        return commit if git(self.root, "cat-file", "-e", commit) is not None else None

    def with_submodules(self, tree: str, version: Callable[["Snapshots", str], str | None]) -> str:
        """Put the files of each submodule in place of its entry. `version` is given the submodule and its pin."""
        if not (self.root / ".gitmodules").exists():
            return tree
        for header, _, name in (entry.partition("\t") for entry in self._names("ls-tree", "-r", "-z", tree)):
            if not header.startswith(UNRECORDED) or not (self.root / name / ".git").exists():
                continue
            if name not in self._submodules:
                self._submodules[name] = Snapshots(self.root / name, self._folder)
            inner = self._submodules[name]
            if own := version(inner, header.split()[2]):
                files = inner.with_submodules(own, version)
                self._git("read-tree", tree)
                self._git("update-index", "--force-remove", "--", name)
                self._git("read-tree", "-i", f"--prefix={name}/", files)
                tree = self._written()
        return tree

    def working_tree(self, named: Collection[str | os.PathLike[str]] = ()) -> str:
        """This repository's own files. Of a large one, the tree holds only a name that changes when it does."""
        self._start_from(self._index)
        untracked = self._names("ls-files", "-z", "--others", "--exclude-standard")
        names = self._names("ls-files", "-z", "--modified")
        wanted = {Path(path).resolve() for path in named}
        for name in without_dependencies(self.root, untracked):
            path = self.root / name
            if not name.endswith("/") and not is_dependency(path) and (path in wanted or not holds_keys(path)):
                names.append(name)
        names = [name for name in names if not self._is_behind_a_link(name)]  # the link replaces their entries
        states = {name: self._state(name) for name in names if self.is_large(name)}
        if listing := os.fsencode("".join(f"{name}\0" for name in names if name not in states)):
            self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=listing)
        self._set_entries({name: (UNRECORDED, self._new_blob(state.encode())) for name, state in states.items()})
        return self._written()

    def carried(self, changes: Iterable[ChangedFile], old: str, onto: str) -> str:
        """Make the changes from the tree `old` in the tree `onto`. Where both changed a line, the changes win."""
        others = {each.path: each for each in self.changes(old, onto)}
        entries = {}
        for change in changes:
            other, blob = others.get(change.path), change.new_blob
            if other and {change.old_mode, change.new_mode, other.new_mode} <= {PLAIN, EXECUTABLE}:
                blob = self._merged(other.new_blob, change.old_blob, change.new_blob)
            entries[change.path] = change.new_mode, blob
        self._git("read-tree", onto)
        self._set_entries(entries)
        return self._written()

    def changes(self, old: str, new: str) -> Iterator[ChangedFile]:
        fields = self._names("diff-tree", "-r", "-z", "--no-renames", old, new)
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            yield ChangedFile(path, *header.lstrip(":").split()[:4])

    def checked_out(self, path: str, blob: str, into: IO[bytes] | int = subprocess.PIPE) -> bytes:
        """The bytes that git would write for this version of a file, through its own repository's filters."""
        for name, inner in self._submodules.items():
            if path.startswith(f"{name}/"):
                return inner.checked_out(path.removeprefix(f"{name}/"), blob, into)
        return self._git("cat-file", "--filters", f"--path={path}", blob, into=into)

    def check_out(self, path: str, blob: str, place: Path) -> None:
        """Write those bytes to a new file, without holding them in memory."""
        with place.open("xb") as stream:
            self.checked_out(path, blob, stream)

    def large_among(self, blobs: Collection[str]) -> set[str]:
        given = "".join(f"{blob}\n" for blob in blobs).encode()
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", given=given).splitlines() if blobs else []
        return {blob for blob, size in zip(blobs, sizes, strict=True) if size.isdigit() and int(size) > LARGEST}

    def is_large(self, path: str) -> bool:
        """Whether the working tree has a large file at this path."""
        try:
            status = (self.root / path).lstat()
        except OSError:
            return False
        return stat.S_ISREG(status.st_mode) and status.st_size > LARGEST

    def stored(self, blob: str) -> bytes:
        return self._git("cat-file", "blob", blob)

    def file_in(self, tree: str, path: Path) -> bytes | None:
        """The bytes of a file in a tree or commit, or None where it has no such file."""
        name = path.relative_to(self.root).as_posix()
        entry = self._names("ls-tree", "-z", tree, "--", name)
        return self.checked_out(name, entry[0].split()[2]) if entry and entry[0].startswith("100") else None

    def _is_behind_a_link(self, name: str) -> bool:
        return any((self.root / folder).is_symlink() for folder in Path(name).parents[:-1])

    def _state(self, name: str) -> str:
        status = (self.root / name).stat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"

    def _start_from(self, index: Path) -> None:
        own = self._folder / "index"
        own.unlink(missing_ok=True)
        if index.exists():
            shutil.copy2(index, own)  # with its time, by which git knows which of its entries to trust
        if conflicted := self._names("ls-files", "-z", "--unmerged"):
            name = conflicted[0].partition("\t")[2]
            raise UsageError(
                f"a merge is in progress, and {name} still has a conflict; resolve it and `git add` it first"
            )

    def _set_entries(self, entries: Mapping[str, tuple[str, str]]) -> None:
        if listing := "".join(f"{mode} {blob}\t{name}\0" for name, (mode, blob) in entries.items()):
            self._git("update-index", "-z", "--index-info", given=os.fsencode(listing))

    def _merged(self, ours: str, base: str, theirs: str) -> str:
        places = [self._folder / name for name in ("ours", "base", "theirs")]
        for place, blob in zip(places, (ours, base, theirs), strict=True):
            place.write_bytes(self.stored(blob))
        is_text = git(self._folder, "merge-file", "--theirs", *map(str, places)) is not None
        return self._new_blob(places[0].read_bytes()) if is_text else theirs

    def _new_blob(self, data: bytes) -> str:
        return self._line("hash-object", "-w", "--stdin", given=data)

    def _written(self) -> str:
        return self._line("write-tree")

    def _line(self, *arguments: str, given: bytes = b"") -> str:
        return self._git(*arguments, given=given).decode().strip()

    def _names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._git(*arguments)).split("\0")[:-1]

    def _git(self, *arguments: str, given: bytes = b"", into: IO[bytes] | int = subprocess.PIPE) -> bytes:
        own = {"GIT_INDEX_FILE": str(self._folder / "index"), "GIT_OBJECT_DIRECTORY": str(self._folder / "objects")}
        settings = "-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "--literal-pathspecs"
        command, env = ["git", *settings, *arguments], environment() | own
        done = subprocess.run(command, cwd=self.root, env=env, input=given, stdout=into, stderr=subprocess.PIPE)
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().partition("\n")[0]
            raise UsageError(f"git cannot read the files to compare: {cause}")
        return done.stdout or b""
