"""Lay out the work copy on disk: which of the project's files are copied, and which are only linked or borrowed.

Every path keeps its absolute form under one scratch folder, so relative paths that leave the project still work.
"""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from burnish.workspace.project import git, git_root, ignored
from burnish.workspace.scratch import PREFIX

LEFT_OUT = {".git", ".burnish", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".eslintcache"}
SETTINGS_ENDINGS = {".toml", ".cfg", ".ini", ".json", ".yaml", ".yml"}
LARGE_FILES, LARGE_BYTES = 2000, 100 << 20
SMALL_FILES, SMALL_BYTES = 500, 5 << 20
DUPLICATED_FILES, DUPLICATED_BYTES = 5000, 200 << 20
MOUNTS = ".burnish-mounts"


def is_dependency(folder: Path) -> bool:
    if folder.name == "target":
        return (folder / "CACHEDIR.TAG").exists() or (folder.parent / "Cargo.toml").exists()
    return folder.name in (".venv", "node_modules", ".tox", ".nox") or (folder / "pyvenv.cfg").exists()


def entries_of(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def folders_above(paths: Iterable[Path]) -> set[Path]:
    parents = {path.parent for path in paths}
    return parents.union(*(parent.parents for parent in parents))


def remove(place: Path) -> None:
    """Remove whatever is there, and follow no link."""
    if place.is_dir() and not place.is_symlink():
        shutil.rmtree(place, ignore_errors=True)
    with suppress(OSError):
        place.unlink(missing_ok=True)


class Mirror:
    def __init__(self, scratch: Path, root: Path, drafted: Collection[str], *, history: bool = True) -> None:
        """`drafted` are the absolute paths of the draft's files, which are written later and need no copying."""
        self._history = history
        self.scratch, self.root, self.drafted = scratch, root, drafted
        self.mounts = scratch / MOUNTS
        """The folder for Burnish's files that mount or redirect the copy for a command."""
        self.layers = self.mounts / "layers"
        """Where a confined command's writes to caches and the like go."""
        self.layers.mkdir(parents=True)
        self.links: list[Path] = []
        """The user's dependency folders and large ignored entries, which are not copied."""
        self.linked_dependencies: list[Path] = []
        """The dependency folders outside the project that its symbolic links lead to, as `.venv` may."""
        self.lent: set[Path] = set()
        """The entries that the copy borrows: `links`, each split into its entries if the copy has a file in it."""
        self.rest: set[Path] = set()
        """The user's other entries that a mounted copy shows, in folders of which it holds only a part."""
        self.objects: dict[str, Path] = {}
        """The folders of git objects that the copy borrows, by their names in `mounts`."""
        self.repositories: list[Path] = []
        self.reshaped: set[str] = set()
        """The links in the copy that were replaced or redirected on purpose."""
        self.version = 0
        """Goes up whenever the copy comes to hold or to borrow something else."""
        self._held: set[Path] = set()
        self._tops = {root}
        self._duplicated: set[Path] = set()
        self._mounted = False
        self._folders: dict[Path, Path] = {}

    @property
    def own_files(self) -> Path:
        folder = self.scratch / ".burnish"
        self.secure(folder)
        return folder

    def of(self, real: Path) -> Path:
        return self.scratch / real.relative_to(real.anchor)

    def holds(self, real: Path) -> bool:
        """Whether the copy stands in for this path, which need not exist."""
        return real in self._held or not self._held.isdisjoint(real.parents)

    def tops(self) -> list[Path]:
        """The folders to mount on: the project, and those outside it that hold files of the draft."""
        return sorted(top for top in self._tops if self._tops.isdisjoint(top.parents))

    def cover(self, folder: Path) -> None:
        """Have the copy mounted over this folder too, or over the nearest one above it that exists."""
        if folder not in self._tops and self._tops.isdisjoint(folder.parents):
            self._tops.add(next(above for above in (folder, *folder.parents) if above.is_dir()))
            self.version += 1

    def fill(self, named: Iterable[Path], folders: Iterable[Path]) -> bool:
        """Copy the project and return True. Of a large one outside git, copy only what is named and the settings."""
        folders = list(folders)
        whole = self._fill(named, folders)
        if whole:
            self._hold(self.root, self.root)
        for folder in folders:  # it may lie outside the project, or be ignored
            self._hold(folder, folder)
            if not self.of(folder).is_dir() or self.of(folder).is_symlink():
                self.own(folder.parent)
                self.disown(folder)
                self._copy(folder, set())
        return whole

    def _fill(self, named: Iterable[Path], folders: list[Path]) -> bool:
        self.of(self.root).mkdir(parents=True, exist_ok=True)
        wanted = git_root(self.root) or self.root in folders
        if wanted or not self._exceeds(self.root, LARGE_FILES, LARGE_BYTES, folders):
            self._copy(self.root, set())
            return True
        for path in sorted({*self._settings(), *named}):
            if any(path.is_relative_to(folder) or folder.is_relative_to(path) for folder in folders):
                continue
            self.own(path.parent)
            self._hold(path, self.root)
            if not os.path.lexists(self.of(path)):
                self._copy(path, {path})
        return False

    def own(self, real: Path) -> None:
        """Make a folder of the copy its own, so that no write in it goes through a link to the user's."""
        for folder in (*reversed(real.parents), real):
            copy = self.of(folder)
            if copy.is_symlink() or not copy.is_dir():
                copy.unlink(missing_ok=True)
                copy.mkdir()
            if folder in self.lent:
                self.lent.remove(folder)
                self.version += 1
                for child in self._children(folder):
                    self._lend(child)
                    if folder in self._duplicated:
                        self._duplicated.add(child)

    def secure(self, folder: Path) -> None:
        """Make this path in the copy a real folder, since a command may have put a link to anywhere in its place."""
        for step in (*reversed(folder.parents), folder) if folder.resolve() != folder or not folder.is_dir() else ():
            if step.is_relative_to(self.scratch) and (step.is_symlink() or not step.is_dir()):
                step.unlink(missing_ok=True)
                step.mkdir()

    def place(self, path: Path, *, follow_links: bool = True) -> Path:
        """Return where in the copy to write a file of the draft, and redirect each link on the way to lead there.

        Without `follow_links`, that is the path itself, whatever the user has there.
        """
        if not follow_links:
            real = path
            self.own(real.parent)
        elif not path.is_symlink() and path.parent in self._folders:
            real = self._folders[path.parent] / path.name
        else:
            real = path.resolve()
            self.own(real.parent)
            if not path.is_symlink():
                self._folders[path.parent] = real.parent
            for step in filter(Path.is_symlink, (*reversed(path.parents), path)):
                self.redirect(step.parent.resolve() / step.name, step.resolve())
        if real in self.lent:
            self.disown(real)
        self._hold(real, real.parent)
        return self.of(real)

    def redirect(self, link: Path, target: Path) -> None:
        """Make one of the user's symbolic links lead to the copy of its target."""
        self.own(link.parent)
        self.disown(link)
        self.of(link).symlink_to(os.path.relpath(target, link.parent))
        self.reshaped.add(str(self.of(link)))

    def target_of(self, link: Path, target: Path) -> str | Path:
        """Return the target for a link's copy. Within the project it is relative, so that it stays in the copy.

        There, a link to a link still leads through it, since a diff may change the second.
        """
        place = Path(os.path.normpath(link.parent / target))
        real = Path(os.path.realpath(link.parent / target))
        if not place.is_relative_to(self.root) or Path(os.path.realpath(place)) != real:  # as `link/..` may
            place = real
        return os.path.relpath(place, link.parent) if place.is_relative_to(self.root) else place

    def find_rest(self) -> set[Path]:
        partial = folders_above(self._held) | {self.root}
        self.rest = set()
        waiting = self.tops()
        while waiting:
            folder = waiting.pop()
            if not self.holds(folder):
                entries = {entry for entry in self._children(folder) if str(self.of(entry)) not in self.reshaped}
                waiting += entries & partial
                self.rest |= entries - partial - self._held
        return self.rest

    def set_mounted(self, mounted: bool) -> None:
        """Note whether the copy is mounted. Borrowed entries show through a mount, and otherwise need symlinks."""
        if mounted != self._mounted:
            self._mounted = mounted
            for real in self.lent | self.rest:
                self.reset(real)
            self.rest = set()

    def duplicate(self, link: Path) -> None:
        """Replace a symbolic link to the user's entry with a copy, unless that would take long."""
        if link in self.lent and not self._exceeds(link, DUPLICATED_FILES, DUPLICATED_BYTES, whole=True):
            self._duplicated.add(link)
            self.reset(link)

    def exposed(self) -> list[Path]:
        """List the linked entries through which a write reaches the user's files, if the copy is not mounted."""
        return [link for link in self.links if link not in self._duplicated]

    def reset(self, real: Path) -> None:
        """Discard what was written to an entry that the copy borrows."""
        copy = self.of(real)
        self.secure(copy.parent)
        remove(copy)
        if self._mounted or real not in self.lent:
            return
        with suppress(OSError):
            if real not in self._duplicated:
                copy.symlink_to(real)
            elif real.is_dir():
                shutil.copytree(real, copy, symlinks=True)
            else:
                shutil.copy2(real, copy)

    def disown(self, real: Path) -> None:
        """Leave an entry out of the copy, and borrow it no longer."""
        remove(self.of(real))
        if real in self.lent:
            self.lent.remove(real)
            self.version += 1
        if real in self.links:
            self.links.remove(real)

    def clone(self, real: Path) -> None:
        """Give a folder of the copy a repository that borrows the user's objects, and has no remote to push to."""
        clone = self.of(real) / ".git"
        self.secure(clone)
        shutil.rmtree(clone, ignore_errors=True)
        if not self._history:
            git(clone.parent, "init", "-q", "--template=")
            return
        if git(real, "clone", "-q", "--mirror", "--shared", "--template=", ".", str(clone)) is None:
            return
        git(clone, "config", "--file", "config", "--remove-section", "remote.origin")
        git(clone, "config", "--file", "config", "core.bare", "false")
        self.copy_index(real)
        if excluded := git(real, "rev-parse", "--git-path", "info/exclude"):
            with suppress(OSError):
                (clone / "info").mkdir(exist_ok=True)
                shutil.copyfile(real / excluded.rstrip("\n"), clone / "info/exclude")
        with suppress(OSError):  # a shallow repository is cloned whole
            self._borrow_objects(clone / "objects/info/alternates", str(self.repositories.index(real)))

    def copy_index(self, real: Path) -> None:
        if self._history and (index := git(real, "rev-parse", "--git-path", "index")):
            source, clone = real / index.rstrip("\n"), self.of(real) / ".git"
            self.secure(clone)
            for part in (source, *source.parent.glob("sharedindex.*")):
                remove(clone / part.name)
                with suppress(OSError):
                    shutil.copyfile(part, clone / part.name)

    def restore(self, real: Path) -> None:
        """Make one entry of the copy what it is in the user's project, which may be nothing."""
        self.secure(self.of(real).parent)
        remove(self.of(real))
        if os.path.lexists(real) and real.name not in LEFT_OUT and real.parent.name not in LEFT_OUT:
            self._copy(real, {real})

    def _borrow_objects(self, alternates: Path, name: str) -> None:
        """Reach the user's objects by a path that mounting the copy does not hide."""
        link = self.mounts / "objects" / name
        if name not in self.objects:
            self.objects[name] = Path(os.fsdecode(alternates.read_bytes()).rstrip("\n")).resolve()
            self.version += 1
            self.secure(link.parent)
            link.symlink_to(self.objects[name])
        alternates.write_bytes(os.fsencode(link) + b"\n")

    def _hold(self, real: Path, top: Path) -> None:
        if not self.holds(real):
            self._held.add(real)
            self.version += 1
            self.cover(top)

    def _lend(self, real: Path) -> None:
        self.lent.add(real)
        self.version += 1
        if not self._mounted and not os.path.lexists(self.of(real)):
            self.of(real).symlink_to(real)

    def _copy(self, real: Path, unversioned: set[Path]) -> None:
        if str(real) in self.drafted:
            return
        copy = self.of(real)
        with suppress(OSError):  # what cannot be read is of no use to a check either
            if real.is_symlink():
                copy.symlink_to(self.target_of(real, real.readlink()))
                if real.is_dir() and is_dependency(real) and not real.resolve().is_relative_to(self.root):
                    self.linked_dependencies.append(real.resolve())
            elif real != self.root and (
                (real.is_dir() and is_dependency(real))
                or (real in unversioned and self._exceeds(real, SMALL_FILES, SMALL_BYTES))
            ):
                self._lend(real)
                self.links.append(real)
            elif real.is_dir():
                self._copy_folder(real, unversioned)
            elif real.is_file():
                shutil.copy2(real, copy)

    def _copy_folder(self, real: Path, unversioned: set[Path]) -> None:
        self.of(real).mkdir(exist_ok=True)
        if (real / ".git").exists():
            self.repositories.append(real)
            self.clone(real)
            unversioned = unversioned | ignored(real)
        for child in self._children(real):
            self._copy(child, unversioned)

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
        """List a folder's entries, without `.git`, the store, tools' caches, or work copies that lie in the project."""
        entries = entries_of(folder)
        return [path for path in entries if path.name not in LEFT_OUT and not path.name.startswith(PREFIX)]

    def _exceeds(self, top: Path, files: int, size: int, apart: Collection[Path] = (), *, whole: bool = False) -> bool:
        """Whether `top` holds over `files` entries or `size` bytes. Dependency folders count only with `whole`."""
        waiting = [top]
        while waiting and files >= 0 and size >= 0:
            path = waiting.pop()
            files -= 1
            with suppress(OSError):
                if path.is_symlink() or not path.is_dir():
                    size -= path.lstat().st_size
                elif (whole or not is_dependency(path)) and path not in apart:
                    waiting += self._children(path)
        return files < 0 or size < 0
