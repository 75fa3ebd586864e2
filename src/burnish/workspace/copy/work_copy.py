"""The work copy, where checks and agents run: made once, on first use, and then updated by difference.

Other files that a check changes are put back before the next measurement. Files that it adds stay for the run, as a
build's do. Each version of a file gets a new modification second, so that no cache goes stale.
"""

import os
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from burnish.core.errors import CheckError
from burnish.core.events import Emit, Notice
from burnish.text.draft import Draft, File, LargeFile, PackageError, if_executable
from burnish.text.formats import is_document
from burnish.text.secrets import is_dotenv, masked, secrets_among
from burnish.workspace.copy.fallback import Fallback
from burnish.workspace.copy.mounting import Namespace, View
from burnish.workspace.files.reading import mode_of, read_dotenv
from burnish.workspace.files.scope import Scope
from burnish.workspace.mirror import MOUNTS, Mirror, is_dependency
from burnish.workspace.project import project_root
from burnish.workspace.scratch import Scratch

Stamp = tuple[int, ...] | None


def _stamp(place: str | Path) -> Stamp:
    try:
        status = os.lstat(place)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _entries_in(folder: str, skipped: Collection[str] = ()) -> Iterator[os.DirEntry[str]]:
    """Each file and folder, but for the places that are `skipped`, git's files and Burnish's own."""
    waiting = [folder]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                if entry.path in skipped:
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    yield entry
                elif entry.name not in (".git", ".burnish", MOUNTS):
                    waiting.append(entry.path)
                    yield entry


def _files_in(folder: str, skipped: Collection[str] = ()) -> Iterator[tuple[str, Stamp]]:
    entries = _entries_in(folder, skipped)
    return ((entry.path, _stamp(entry.path)) for entry in entries if not entry.is_dir(follow_symlinks=False))


def is_shown_as_utf8(name: str, file: File) -> bool:
    """Whether the file is a document in UTF-16 or UTF-32, which checkers would pass without reading it."""
    return file.is_wide and is_document(name, file.text)


class WorkCopy:
    def __init__(
        self, scope: Scope, left_out: Collection[str], named: Sequence[Path], emit: Emit, hidden: str | None = None
    ) -> None:
        """`left_out` names the files that need no copying, such as the draft's own.

        A `hidden` file is left out too, and with it git's history, from which a plain `git diff` would show it.
        """
        self._hidden = hidden
        self.scope, self.cwd, self.root = scope, scope.cwd, project_root(scope.cwd)
        self._left_out, self._named, self._emit = left_out, named, emit
        self._scratch: Scratch | None = None
        self._places: dict[str, str] = {}
        self.names: dict[str, str] = {}
        """From a place in the copy to the draft's name for it."""
        self._shown: dict[str, tuple[File, Stamp]] = {}
        self._mtimes: dict[str, float] = {}
        self._others: dict[str, Stamp] = {}
        """The stamp of each project file outside the draft, as it was copied, by its place in the copy."""
        self._companions: Mapping[str, File] = {}
        self._laid: dict[str, str] = {}
        """From the place of each companion that is in the copy to its name."""
        self._as_lent: dict[Path, object] = {}
        """What `borrowed()` returned at the last `start_afresh`."""
        self._owes_notice = False
        """Only a part of the project was copied, and nobody has been told."""
        self._view: View | None = None
        self._fallback: Fallback | None = None

    @cached_property
    def mirror(self) -> Mirror:
        self._scratch = Scratch()
        drafted = {os.path.normpath(self.cwd / name) for name in (*self._left_out, *filter(None, [self._hidden]))}
        mirror = Mirror(self._scratch.path, self.root, drafted, history=self._hidden is None)
        named = (path for path in self._named if path.is_relative_to(self.root))
        self._owes_notice = not mirror.fill(named, (self.real(folder).resolve() for folder in self.scope.folders))
        self._others = dict(self._survey(mirror))
        return mirror

    @property
    def caveat(self) -> str | None:
        """Why commands ran without the copy being mounted, and what that left unproved or unprotected."""
        return self._fallback.caveat if self._fallback else None

    def prepare(self, visible: Collection[Path] | None = None) -> Namespace | Fallback:
        """Make the copy ready for one command: mounted in a namespace, or else with the fallback.

        For a confined command, `visible` are the paths that it may see of what is neither copied nor linked.
        """
        self._view = self._view or View(self.mirror)
        namespace = self._view.mount(visible)
        if self._owes_notice and (visible is not None or not namespace):
            self._owes_notice = False
            self._emit(
                Notice(
                    f"{self.root} is large and not a git repository, so the checks see only the files named "
                    "and the checkers' settings."
                )
            )
        if namespace:
            return namespace
        self._fallback = self._fallback or Fallback(self.mirror, str(self._view.refusal))
        return self._fallback

    @property
    def own_files(self) -> Path:
        """A folder for Burnish's own files, which a confined check can reach."""
        return self.mirror.own_files

    def folder(self, real: Path) -> Path:
        """Make a folder of the project ready for a command to run in, and return its path in the copy."""
        self.mirror.own(real)
        self.mirror.cover(real)
        return self.mirror.of(real)

    def real(self, name: str) -> Path:
        return Path(os.path.normpath(self.cwd / name))

    def place(self, name: str) -> str:
        if name not in self._places:
            self._places[name] = place = str(self.mirror.place(self.real(name), follow_links=self.scope.follows_links))
            self.names[place] = name
            self._others.pop(place, None)
        return self._places[name]

    def name_of(self, place: str) -> str:
        return self.names.get(place) or os.path.relpath(place.removeprefix(str(self.mirror.scratch)), self.cwd)

    def ending_with(self, tail: str) -> list[str]:
        """List the project's files whose paths end with the components in `tail`."""
        return [self.name_of(p) for p in self._by_name.get(tail.rpartition("/")[2], ()) if p.endswith(f"/{tail}")]

    def scrub(self, output: str) -> str:
        """Make what a command wrote fit to show: with its secrets masked, and paths into the copy as the user's own."""
        return masked(output.replace(str(self.mirror.scratch), ""), self._secrets)

    def show(self, draft: Draft, *, as_saved: bool = False) -> None:
        """Write this draft's files into the copy, and remove those that only an earlier draft had.

        A document in UTF-16 is written as UTF-8, unless `as_saved`.
        """
        try:
            secure = cache(self.mirror.secure)
            for name in self._places.keys() - draft.files.keys():
                secure(Path(self.place(name)).parent)
                self._take_away(name)
            for name in self._companions.keys() - self._laid.values():
                self._lay(name)
            links = []
            for name, file in draft.files.items():
                if not as_saved and is_shown_as_utf8(name, file):
                    file = replace(file, encoding="utf-8", bom=b"")
                if self._shown.get(name) != (file, _stamp(self.place(name))):
                    secure(Path(self.place(name)).parent)
                    self._write(name, file)
                    links += [name] if file.link else []
            for name in links:
                self._renew_target(name)
        except OSError as error:
            raise CheckError(f"cannot write the work copy in {tempfile.gettempdir()}: {error.strerror}") from error

    def rewritten(self) -> dict[str, str | None]:
        """Return the saved text of each draft file that changed since `show`; None for one that is gone or not text."""
        texts: dict[str, str | None] = {}
        for name, (file, stamp) in self._shown.items():
            if stamp != _stamp(self._places[name]):
                texts[name] = self.read(name, file)
        return {name: text for name, text in texts.items() if text != self._shown[name][0].saved_text}

    def made_executable(self) -> dict[str, int]:
        """The files that are not the user's own and were made executable since they were shown, with their modes."""
        modes = {}
        for name, (file, _) in self._shown.items():
            if file.found_mode is None:
                mode = if_executable(mode_of(self._places[name]) or 0)
                if mode and mode != self._mode(name, file) and self.read(name, file) is not None:
                    modes[name] = mode
        return modes

    def read(self, name: str, like: File = File("")) -> str | None:  # noqa: B008  (it is frozen)
        """The saved text of a plain file of the copy, in the byte format of `like`."""
        place = Path(self._places.get(name) or self.mirror.of(self.real(name)))
        with suppress(OSError, UnicodeError, PackageError):
            if place.is_file() and place.resolve() == place:
                text = like.from_commands(place.read_bytes())
                return None if "\0" in text else text
        return None

    @property
    def outside_the_draft(self) -> list[str]:
        """The names of the project's other files that the copy holds."""
        return [self.name_of(place) for place in self._others]

    def overwrite(self, names: Collection[str], text: str) -> None:
        """Give these files outside the draft this text, until the next `mend`."""
        for name in names:
            place = self.mirror.of(self.real(name))
            self.mirror.secure(place.parent)
            self._put(place, name, File(text))

    def mend(self) -> dict[str, str | None]:
        """Restore the files outside the draft that a command changed. Return the texts that it had left, by name."""
        changed = {}
        for place, stamp in self._others.items():
            if stamp != _stamp(place) and place not in self.mirror.reshaped:
                name = self.name_of(place)
                before = self.read(name)
                if place in self._laid:
                    self._lay(self._laid[place])
                else:
                    self.mirror.restore(self.real(name))
                self._others[place] = _stamp(place)
                if before != self.read(name):
                    changed[name] = before
        return changed

    def start_afresh(self, companions: Mapping[str, File]) -> None:
        """Reset the copy for another run. `companions` are files to put beside its draft, as part of the project."""
        self._companions = companions
        if "mirror" not in vars(self):
            return
        used = {*self.names, *self._laid}
        self._places, self.names, self._shown, self._laid = {}, {}, {}, {}
        self._others.update(dict.fromkeys(used, ()))
        vars(self).pop("_by_name", None)
        self.mend()
        self._others = {place: stamp for place, stamp in self._others.items() if stamp}
        for place in self.strays().keys() - self.mirror.reshaped:
            Path(place).unlink(missing_ok=True)
        for real, stamps in self.borrowed().items():
            if stamps != self._as_lent.get(real) and not any(map(is_dependency, (real, *real.parents))):
                self.mirror.reset(real)
        self._as_lent = self.borrowed()

    def strays(self) -> dict[str, object]:
        """The places of the files that are neither the draft's nor the project's, each with its stamp."""
        others, shown = self._others, self._shown
        files = self._survey(self.mirror)
        return {p: stamp for p, stamp in files if p not in others and self.names.get(p) not in shown}

    def folders(self) -> set[str]:
        """The places of the copy's own folders."""
        entries = _entries_in(str(self.mirror.scratch), self._borrowed_places(self.mirror))
        return {entry.path for entry in entries if entry.is_dir(follow_symlinks=False)}

    def borrowed(self) -> dict[Path, object]:
        """The user's entries that the copy borrows and has written to, each with the stamps of what it wrote."""
        written: dict[Path, object] = {}
        for real in self.mirror.lent | self.mirror.rest:
            place = self.mirror.of(real)
            if place.is_dir() and not place.is_symlink():
                written[real] = {p: stamp for p, stamp in _files_in(str(place)) if "/__pycache__/" not in p}
            elif stamp := _stamp(place):
                written[real] = stamp
        return written

    def discard_writes(self, before: Mapping[Path, object]) -> list[str]:
        """Reset each borrowed entry that has changed since `borrowed` gave `before`, and name those."""
        now = self.borrowed()
        changed = [real for real in now.keys() | before.keys() if now.get(real, {}) != before.get(real, {})]
        for real in changed:
            self.mirror.reset(real)
        return sorted(os.path.relpath(real, self.cwd) for real in changed)

    def forget_commits(self) -> None:
        for repository in self.mirror.repositories:
            self.mirror.clone(repository)

    def close(self) -> None:
        if self._view:
            self._view.close()
        if self._scratch:
            self._scratch.close()

    @cached_property
    def _secrets(self) -> dict[str, str]:
        """The secret values in the environment and in the project's dotenv files.

        One that is also in a file's name, as `postgres` may be, is no secret, and masking it would misplace findings.
        """
        paths = [place.removeprefix(str(self.mirror.scratch)) for place in (*self.names, *self._others)]
        variables: list[tuple[str, str | None]] = list(os.environ.items())
        for path in filter(is_dotenv, {*paths, str(self.root / ".env"), *self.mirror.drafted}):
            variables += read_dotenv(path)
        names = "\n".join([str(self.cwd), *paths])
        return {value: name for value, name in secrets_among(variables).items() if value not in names}

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        places = defaultdict(list)
        for place in (*self.names, *self._others):
            places[place.rpartition("/")[2]].append(place)
        return places

    def _survey(self, mirror: Mirror) -> Iterator[tuple[str, Stamp]]:
        return _files_in(str(mirror.scratch), self._borrowed_places(mirror))

    @staticmethod
    def _borrowed_places(mirror: Mirror) -> set[str]:
        return {str(mirror.of(real)) for real in mirror.lent | mirror.rest}

    def _take_away(self, name: str) -> None:
        """Remove a file that has left the draft. A test file that was only added to gets its original text back."""
        file, _ = self._shown.pop(name, (None, None))
        place = self.place(name)
        if Path(place).is_symlink() or not Path(place).is_dir():  # a folder of the draft may have taken its name
            Path(place).unlink(missing_ok=True)
        if file and file.old_tests:
            self._put(Path(place), name, file.with_saved_text(file.old_tests))
            del self._places[name], self.names[place]
            self._others[place] = _stamp(place)

    def _lay(self, name: str) -> None:
        place = self.mirror.place(self.real(name), follow_links=self.scope.follows_links)
        self.mirror.secure(place.parent)
        self._put(place, name, self._companions[name])
        self._laid[str(place)], self._others[str(place)] = name, _stamp(place)

    def _write(self, name: str, file: File) -> None:
        self._put(Path(self.place(name)), name, file)
        self._shown[name] = file, _stamp(self.place(name))

    def _mode(self, name: str, file: File) -> int | None:
        """The permissions that a file is shown with. In the copy it can always be written."""
        mode = file.given_mode or mode_of(self.cwd / name) or file.found_mode
        return mode and mode | 0o200

    def _put(self, place: Path, name: str, file: File) -> None:
        if place.is_dir() and not place.is_symlink():
            shutil.rmtree(place)
        place.unlink(missing_ok=True)  # it may be a link to the user's file
        if file.link:
            place.symlink_to(self.mirror.target_of(self.real(name), Path(file.link.target)))
            return
        if isinstance(file.stands_for, LargeFile):
            file.stands_for.copy_to(place)
        else:
            place.write_bytes(file.for_commands())
        if mode := self._mode(name, file):
            place.chmod(mode)
        self._renew(place, name)

    def _renew(self, place: Path, *names: str) -> None:
        """Give a file a later time than its names have had. Caches go by name, size and whole seconds."""
        mtime = max(time.time(), *(self._mtimes.get(name, 0) + 1 for name in names))
        self._mtimes |= dict.fromkeys(names, mtime)
        os.utime(place, (mtime, mtime))

    def _renew_target(self, link: str) -> None:
        """Renew the file that a link now leads to, if it is the copy's own, since a cache sees that file's time."""
        place = os.path.realpath(self.place(link))
        name = self.name_of(place)
        if (place in self._others or (place in self.names and name in self._shown)) and Path(place).is_file():
            self._renew(Path(place), link, name)
            if place in self._others:
                self._others[place] = _stamp(place)
            else:
                self._shown[name] = self._shown[name][0], _stamp(place)
