"""Snapshots of the working tree as git trees, and what changed between two. The user's repository is only read."""

import os
import shutil
import stat
import subprocess
from collections.abc import Collection, Iterator, Mapping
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
"""The mode of an entry whose content a tree does not hold: a submodule, or a large file in a snapshot."""


@dataclass(frozen=True)
class Snapshot:
    tree: str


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
        (folder / "objects/info").mkdir(parents=True, exist_ok=True, mode=0o700)
        (folder / "objects/info/alternates").write_bytes(os.fsencode(objects.resolve()) + b"\n")

    def take(self, named: Collection[str | os.PathLike[str]] = ()) -> Snapshot:
        """Record every file that git does not ignore, as it stands. New key files count only if they are `named`.

        Of a large file or a submodule with changes, the tree holds only a name that changes when it does.
        """
        index = self._folder / "index"
        index.unlink(missing_ok=True)
        if self._index.exists():
            shutil.copy2(self._index, index)  # with its time, by which git knows which of its entries to trust
        if conflicted := self._names("ls-files", "-z", "--unmerged"):
            name = conflicted[0].partition("\t")[2]
            raise UsageError(
                f"a merge is in progress, and {name} still has a conflict; resolve it and `git add` it first"
            )
        untracked = self._names("ls-files", "-z", "--others", "--exclude-standard")
        names = self._names("ls-files", "-z", "--modified")
        wanted = {Path(path).resolve() for path in named}
        for name in without_dependencies(self.root, untracked):
            path = self.root / name
            if not name.endswith("/") and not is_dependency(path) and (path in wanted or not holds_keys(path)):
                names.append(name)
        names = [name for name in names if not self._is_behind_a_link(name)]  # the link replaces their entries
        states = {name: self._state(name) for name in names if self.is_large(name)} | self._changed_submodules()
        if listing := os.fsencode("".join(f"{name}\0" for name in names if name not in states)):
            self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=listing)
        self._record_states(states)
        return Snapshot(self._git("write-tree").decode().strip())

    def changes(self, old: str, new: str) -> Iterator[ChangedFile]:
        fields = self._names("diff-tree", "-r", "-z", "--no-renames", old, new)
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            yield ChangedFile(path, *header.lstrip(":").split()[:4])

    def tree_of(self, commit: str) -> str:
        return self._git("rev-parse", f"{commit}^{{tree}}").decode().strip()

    def checked_out(self, path: str, blob: str) -> bytes:
        """The bytes that git would write for this version of a file."""
        return self._git("cat-file", "--filters", f"--path={path}", blob)

    def check_out(self, path: str, blob: str, place: Path) -> None:
        """Write those bytes to a new file, without holding them in memory."""
        with place.open("xb") as stream:
            self._git("cat-file", "--filters", f"--path={path}", blob, into=stream)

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
        entry = self._names("ls-tree", "-z", tree, "--", path.relative_to(self.root).as_posix())
        return self.stored(entry[0].split()[2]) if entry and entry[0].startswith("100") else None

    def _is_behind_a_link(self, name: str) -> bool:
        return any((self.root / folder).is_symlink() for folder in Path(name).parents[:-1])

    def _state(self, name: str) -> str:
        status = (self.root / name).stat()
        return f"{status.st_size} {status.st_mtime_ns} {status.st_mode}"

    def _changed_submodules(self) -> dict[str, str]:
        """Map each submodule whose tracked files differ from its commit to their differences."""
        if not (self.root / ".gitmodules").exists():
            return {}
        entries = (entry.partition("\t") for entry in self._names("ls-files", "-z", "--stage"))
        names = [name for header, _, name in entries if header.startswith(UNRECORDED)]
        states = {
            name: git(self.root / name, "--no-optional-locks", "diff", "--no-ext-diff", "--no-textconv", "HEAD")
            for name in names
            if (self.root / name / ".git").exists()
        }
        return {name: state for name, state in states.items() if state}

    def _record_states(self, states: Mapping[str, str]) -> None:
        for name, state in states.items():
            digest = self._git("hash-object", "--stdin", given=os.fsencode(state)).decode().strip()
            self._git("update-index", "--add", "--replace", "--cacheinfo", UNRECORDED, digest, name)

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
