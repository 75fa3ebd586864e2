"""Make the first copy of a project. Every path keeps its absolute form under one scratch folder,
so that relative paths which leave the project still mean the same."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from burnish.workspace.project import git, git_root, ignored

LEFT_OUT = {".git", ".burnish", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".eslintcache"}
SETTINGS_ENDINGS = {".toml", ".cfg", ".ini", ".json", ".yaml", ".yml"}
LARGE_FILES, LARGE_BYTES = 2000, 100 << 20
SMALL_FILES, SMALL_BYTES = 500, 5 << 20


def is_dependency(folder: Path) -> bool:
    if folder.name == "target":
        return (folder / "CACHEDIR.TAG").exists() or (folder.parent / "Cargo.toml").exists()
    return folder.name in (".venv", "node_modules", ".tox", ".nox") or (folder / "pyvenv.cfg").exists()


class Mirror:
    def __init__(self, scratch: Path, root: Path, drafted: Collection[str], *, history: bool = True) -> None:
        """`drafted` are the absolute paths of the draft's files, which are written later and need no copying."""
        self._history = history
        self.scratch, self.root, self._drafted = scratch, root, drafted
        self.links: list[Path] = []
        """The user's folders and files that the copy links to, so that writes to them go through."""
        self.reshaped: set[str] = set()
        """The links in the copy that were replaced or redirected on purpose."""
        self._folders: dict[Path, Path] = {}

    def of(self, real: Path) -> Path:
        return self.scratch / real.relative_to(real.anchor)

    def fill(self, named: Iterable[Path], folders: Iterable[Path]) -> bool:
        """Copy the project and say True, or only what is named and the checkers' settings and say False."""
        folders = list(folders)
        whole = self._fill(named, folders)
        for folder in folders:  # it may lie outside the project, or be ignored
            if not self.of(folder).is_dir() or self.of(folder).is_symlink():
                self.own(folder.parent)
                self.of(folder).unlink(missing_ok=True)
                self._copy(folder, set())
        return whole

    def _fill(self, named: Iterable[Path], folders: list[Path]) -> bool:
        self.of(self.root).mkdir(parents=True, exist_ok=True)
        if git_root(self.root):
            self.clone()
            self._copy(self.root, ignored(self.root))
            return True
        if self.root in folders or not self._exceeds(self.root, LARGE_FILES, LARGE_BYTES, folders):
            self._copy(self.root, set())
            return True
        for path in sorted({*self._settings(), *named}):
            if any(path.is_relative_to(folder) or folder.is_relative_to(path) for folder in folders):
                continue
            self.own(path.parent)
            if not os.path.lexists(self.of(path)):
                self._copy(path, {path})
        return False

    def own(self, real: Path) -> None:
        """Make a folder of the copy its own, so that no write in it goes through a link to the user's."""
        for folder in (*reversed(real.parents), real):
            copy = self.of(folder)
            if copy.is_symlink():
                copy.unlink()
                copy.mkdir()
                self.reshaped.add(str(copy))
                for child in self._children(folder):
                    (copy / child.name).symlink_to(child)
            copy.mkdir(exist_ok=True)

    def secure(self, folder: Path) -> None:
        """Make sure of a folder of the copy: what ran there may have put a link to anywhere in its place."""
        for step in (*reversed(folder.parents), folder) if folder.resolve() != folder or not folder.is_dir() else ():
            if step.is_relative_to(self.scratch) and (step.is_symlink() or not step.is_dir()):
                step.unlink(missing_ok=True)
                step.mkdir()

    def place(self, path: Path) -> Path:
        """Where to write a file of the draft. Each link on the way to it is made to lead there."""
        if not path.is_symlink() and path.parent in self._folders:
            return self._folders[path.parent] / path.name
        real = path.resolve()
        self.own(real.parent)
        if not path.is_symlink():
            self._folders[path.parent] = self.of(real.parent)
        for step in (*reversed(path.parents), path):
            if step.is_symlink():
                self.own(step.parent.resolve())
                link = self.of(step.parent.resolve() / step.name)
                link.unlink(missing_ok=True)
                link.symlink_to(self.of(step.resolve()))
                self.reshaped.add(str(link))
        return self.of(real)

    def clone(self) -> None:
        """A repository that borrows the user's objects and has no way to write to them."""
        clone = self.of(self.root) / ".git"
        self.secure(clone)
        shutil.rmtree(clone, ignore_errors=True)
        if not self._history:
            git(clone.parent, "init", "-q", "--template=")
            return
        if git(self.root, "clone", "-q", "--mirror", "--shared", "--template=", ".", str(clone)) is None:
            return
        git(clone, "config", "--file", "config", "--remove-section", "remote.origin")
        git(clone, "config", "--file", "config", "core.bare", "false")
        if index := git(self.root, "rev-parse", "--git-path", "index"):
            with suppress(OSError):
                shutil.copyfile(self.root / index.rstrip("\n"), clone / "index")

    def restore(self, real: Path) -> None:
        """Make one entry of the copy what it is in the user's project, which may be nothing."""
        copy = self.of(real)
        self.secure(copy.parent)
        if copy.is_dir() and not copy.is_symlink():
            shutil.rmtree(copy, ignore_errors=True)
        with suppress(OSError):
            copy.unlink(missing_ok=True)
            if os.path.lexists(real) and real.name not in LEFT_OUT and real.parent.name not in LEFT_OUT:
                self._copy(real, {real})

    def _copy(self, real: Path, unversioned: set[Path]) -> None:
        if str(real) in self._drafted:
            return
        copy = self.of(real)
        with suppress(OSError):  # what cannot be read is of no use to a check either
            if real.is_symlink():
                target = real.resolve() if real.exists() else real.readlink()
                copy.symlink_to(self.of(target) if target.is_relative_to(self.root) else target)
            elif real != self.root and (
                (real.is_dir() and is_dependency(real))
                or (real in unversioned and self._exceeds(real, SMALL_FILES, SMALL_BYTES))
            ):
                copy.symlink_to(real)
                self.links.append(real)
            elif real.is_dir():
                copy.mkdir(exist_ok=True)
                for child in self._children(real):
                    self._copy(child, unversioned)
            elif real.is_file():
                shutil.copy2(real, copy)

    def _settings(self) -> Iterator[Path]:
        for path in self._children(self.root):
            setting = path.name.startswith(".") or path.suffix in SETTINGS_ENDINGS or ".config." in path.name
            with suppress(OSError):
                if (
                    is_dependency(path)
                    or path.name in ("test", "tests")
                    or (setting and path.is_file() and path.stat().st_size < 1 << 20)
                ):
                    yield path

    def _children(self, folder: Path) -> list[Path]:
        try:
            return [path for path in folder.iterdir() if path.name not in LEFT_OUT and path != self.scratch]
        except OSError:
            return []

    def _exceeds(self, top: Path, files: int, size: int, apart: Collection[Path] = ()) -> bool:
        waiting = [top]
        while waiting and files >= 0 and size >= 0:
            path = waiting.pop()
            files -= 1
            with suppress(OSError):
                if path.is_symlink() or not path.is_dir():
                    size -= path.lstat().st_size
                elif not is_dependency(path) and path not in apart:
                    waiting += self._children(path)
        return files < 0 or size < 0
