"""Snapshots of the working tree as git trees, and what changed between two. The user's repository is only read."""

import os
import shutil
import subprocess
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from burnish.core.errors import UsageError
from burnish.workspace.files.listing import without_dependencies
from burnish.workspace.files.reading import holds_keys
from burnish.workspace.project import environment, git, git_root

LARGEST = 5 << 20
ABSENT, EXECUTABLE = "000000", "100755"


@dataclass(frozen=True)
class Snapshot:
    tree: str
    too_large: Sequence[str]
    """The new or changed files that were too large to record, and that the tree holds as git last saw them."""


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
        """Record every file that git does not ignore, as it stands. New key files count only if they are `named`."""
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
            if not name.endswith("/") and (self.root / name in wanted or not holds_keys(self.root / name)):
                names.append(name)
        too_large = [name for name in names if self._size(name) > LARGEST]
        listing = os.fsencode("".join(f"{name}\0" for name in names if name not in too_large))
        if listing:
            self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", given=listing)
        return Snapshot(self._git("write-tree").decode().strip(), too_large)

    def changes(self, old: str, new: str) -> Iterator[ChangedFile]:
        fields = self._names("diff-tree", "-r", "-z", "--no-renames", old, new)
        for header, path in zip(fields[::2], fields[1::2], strict=True):
            yield ChangedFile(path, *header.lstrip(":").split()[:4])

    def tree_of(self, commit: str) -> str:
        return self._git("rev-parse", f"{commit}^{{tree}}").decode().strip()

    def checked_out(self, path: str, blob: str) -> bytes:
        """The bytes that git would write for this version of a file."""
        return self._git("cat-file", "--filters", f"--path={path}", blob)

    def stored(self, blob: str) -> bytes:
        return self._git("cat-file", "blob", blob)

    def file_in(self, tree: str, path: Path) -> bytes | None:
        """The bytes of a file in a tree or commit, or None where it has no such file."""
        entry = self._names("ls-tree", "-z", tree, "--", path.relative_to(self.root).as_posix())
        return self.stored(entry[0].split()[2]) if entry and entry[0].startswith("100") else None

    def _size(self, name: str) -> int:
        try:
            return (self.root / name).lstat().st_size
        except OSError:
            return 0

    def _names(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._git(*arguments)).split("\0")[:-1]

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        own = {"GIT_INDEX_FILE": str(self._folder / "index"), "GIT_OBJECT_DIRECTORY": str(self._folder / "objects")}
        settings = "-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "--literal-pathspecs"
        done = subprocess.run(
            ["git", *settings, *arguments], cwd=self.root, env=environment() | own, input=given, capture_output=True
        )
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().partition("\n")[0]
            raise UsageError(f"git cannot read the files to compare: {cause}")
        return done.stdout
