"""Write a result whole or not at all, and never over an edit that was made meanwhile."""

import errno
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from burnish.core.errors import EditedError, UsageError, WriteError
from burnish.staging import ANYONE, Staged, clear_leftovers, signals_held
from burnish.text.draft import Draft, File, Link, PackageError
from burnish.text.packaged import kind_of
from burnish.text.packaged.word import WordFile
from burnish.workspace.files.reading import mode_of

Content = bytes | Link | None
"""What stands at a path. None is nothing."""


@dataclass(frozen=True)
class Target:
    """Where a file of the draft belongs, and what stood there when the run began."""

    path: Path
    found: Content
    mode: int | None = None
    """The permissions to bring the file back with, if it has been deleted."""
    ceiling: int = field(default=ANYONE, compare=False)
    """For an output file: its input's permissions. Group and others get none that the input lacks."""
    follows_link: bool = True
    """False where a version of the file is a symbolic link. The link is then replaced, and not what it leads to."""

    def current(self) -> Content:
        return Link(os.readlink(self.path)) if self.is_link() else current_bytes(self.path)  # noqa: PTH115

    def current_mode(self) -> int | None:
        return None if self.is_link() else mode_of(self.path)

    def is_link(self) -> bool:
        return not self.follows_link and self.path.is_symlink()


Changes = Mapping[Target, File | Content]
"""What each file is to hold. None deletes it."""


def ceiling_of(*drafts: Draft | None) -> int:
    """The permissions that all the files of these drafts had."""
    ceiling = ANYONE
    for file in (file for draft in drafts if draft for file in draft.files.values()):
        ceiling &= file.found_mode or ANYONE
    return ceiling


@dataclass(frozen=True)
class Destination:
    """Where each file of a result belongs."""

    cwd: Path
    output: Path | None = None
    top: Path | None = None
    """Where `output` is a folder: the input folder whose layout it mirrors."""
    found: Mapping[str, bytes | None] = field(default_factory=dict)
    """With an `output`: what stood there for each file when the run began."""
    written: Draft | None = None

    def place(self, name: str) -> Path:
        if self.output is None:
            return self.cwd / name
        return self.output / os.path.relpath(self.cwd / name, self.top) if self.top else self.output

    def refuse_other_format(self, start: Draft | None) -> None:
        """Refuse an output that would put text under the name of a Word file, or the reverse."""
        if self.output is None or self.top:
            return
        is_word = any(isinstance(file.package, WordFile) for file in (start.files.values() if start else ()))
        if is_word and kind_of(self.output.name) is not WordFile:
            raise UsageError("the result is a Word file, so --output must end in .docx")
        if not is_word and kind_of(self.output.name) is WordFile:
            raise UsageError("--output names a Word file, and Burnish makes one only from a Word file")

    def changes(self, start: Draft, best: Draft) -> dict[Target, File | Content]:
        """Return what each file must hold to turn `start` into `best`. A value of None deletes the file."""
        changes = self._changes(start, best)
        if self.written is None:
            return changes
        # Before it was resumed, the run may have written some of its files. That is no edit of the user's.
        for target, file in self._changes(start, self.written).items():
            data, wanted = _content_of(file), changes.get(target, target.found)
            if target.current() == data:
                changes.pop(target, None)
                changes[replace(target, found=data)] = wanted
        return changes

    def untouched(self, start: Draft, changes: Changes) -> list[Target]:
        """List the draft's files outside `changes`. The result was measured with them, so they must be unedited too."""
        if self.output is not None or not changes:
            return []
        changed = {target.path for target in changes}
        others = {self.place(name): file for name, file in start.files.items() if self.place(name) not in changed}
        return [Target(path, _content_of(file), follows_link=not file.link) for path, file in others.items()]

    def undoing(self, start: Draft, written: Sequence[Draft]) -> dict[Target, File | Content]:
        """The changes that put back what was found. Each file may be as any of the `written` drafts has it."""
        undone: dict[Path, tuple[Target, File | Content]] = {}
        with_modes = {self.place(name): file for name, file in start.files.items() if file.given_mode}
        for draft in written:
            for target, file in self._changes(start, draft).items():
                data = _content_of(file)
                if target.path not in undone or target.current() == data:
                    undone[target.path] = replace(target, found=data), with_modes.get(target.path, target.found)
        return dict(undone.values())

    def _changes(self, start: Draft, best: Draft) -> dict[Target, File | Content]:
        if self.output is not None:
            return {
                Target(self.place(name), self.found.get(name), ceiling=file.found_mode or ANYONE): file
                for name, file in best.files.items()
            }
        changes: dict[Target, File | Content] = {}
        start = start.with_old_tests_of(best)
        for name in best.changed_from(start):
            found, wanted = start.files.get(name), best.files.get(name)
            has_link = any(file and file.link for file in (found, wanted))
            mode = found.found_mode if found else None
            changes[Target(self.place(name), _content_of(found), mode, follows_link=not has_link)] = wanted
        return changes


def _content_of(file: File | Content) -> Content:
    return file.link or encoded(file) if isinstance(file, File) else file


def encoded(file: File) -> bytes:
    """Return a file's bytes, or raise `WriteError`, as when a stored result needs an extra that is not installed."""
    try:
        return file.encode()
    except PackageError as error:
        raise WriteError(f"cannot write the result, which {error}") from None


def destination(
    cwd: Path, output: str | os.PathLike[str] | None, names: Sequence[str], folders: Sequence[str]
) -> Destination:
    """Work out where a result goes. `names` are the draft's files, and `folders` the folders that were named."""
    if output is None:
        return Destination(cwd)
    where = Destination(cwd, Path(output).absolute())
    if folders or len(names) > 1 or (Path(output).is_dir() and names != [os.path.relpath(output)]):
        holders = [*(cwd / folder for folder in folders), *((cwd / name).parent for name in names)]
        where = replace(where, top=Path(os.path.commonpath([os.path.normpath(holder) for holder in holders])))
    try:
        for place in map(where.place, names):
            if place.exists() and not place.is_file():
                raise UsageError(f"--output must name a regular file, and {os.path.relpath(place)} is not one")
        return replace(where, found={name: current_bytes(where.place(name)) for name in names})
    except OSError as error:
        raise UsageError(f"cannot use {os.fspath(output)} as --output: {error.strerror}") from None


def current_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def write(changes: Changes, untouched: Sequence[Target] = ()) -> list[Target]:
    """Write all the files or none, and return those that differed. All are staged and checked first."""
    for folder in {Path(os.path.realpath(target.path)).parent for target in changes if not target.is_link()}:
        clear_leftovers(folder)
    staged: dict[Target, Staged | None] = {}
    with ExitStack() as stack:
        for target, file in changes.items():
            with _explained(target):
                if not _needs_no_write(target, file):
                    staged[target] = _stage(target, file, stack)
        refuse_if_edited((*staged, *untouched) if staged else ())
        with signals_held():
            _commit(staged)
    return list(staged)


def refuse_if_edited(targets: Iterable[Target]) -> None:
    for target in targets:
        with _explained(target):
            if target.current() != target.found:
                raise EditedError(f"{os.path.relpath(target.path)} has been edited meanwhile, so nothing was written")


def _stage(target: Target, file: File | Content, stack: ExitStack) -> Staged | None:
    """Stage what the target is to hold. Return None if it is to be deleted."""
    content = _content_of(file)
    if content is None:
        return None
    if not target.is_link() and target.path.exists() and not os.access(target.path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    mode = _mode_for(target, file)
    staged = stack.enter_context(Staged(target.path, mode, target.ceiling, follow_link=target.follows_link))
    _fill(staged, content)
    return staged


def _fill(staged: Staged, content: bytes | Link) -> None:
    if isinstance(content, Link):
        staged.link_to(content.target)
    else:
        staged.write([content])


def _commit(staged: Mapping[Target, Staged | None]) -> None:
    """Replace or delete each file. If one cannot be, put back those before it."""
    with ExitStack() as undoing:
        for target, new in staged.items():
            with _explained(target):
                undoing.callback(_put_back, target, target.current_mode())
                if new:
                    new.commit()
                else:
                    target.path.unlink()
        undoing.pop_all()


def _put_back(target: Target, mode: int | None) -> None:
    with suppress(OSError):  # `undo` can still try
        if target.found is None:
            target.path.unlink(missing_ok=True)
        elif target.current() != target.found:
            with Staged(target.path, mode, follow_link=target.follows_link) as staged:
                _fill(staged, target.found)
                staged.commit()


@contextmanager
def _explained(target: Target) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"cannot write {os.path.relpath(target.path)}: {error.strerror}") from error


def replaces_a_file(changes: Changes) -> bool:
    return any(target.found not in (None, _content_of(file)) for target, file in changes.items())


def _needs_no_write(target: Target, file: File | Content) -> bool:
    data, current = _content_of(file), target.current()
    if isinstance(file, File) and file.given_mode and data == target.found == current:
        return target.current_mode() == file.given_mode
    return data in (target.found, current)


def _mode_for(target: Target, file: File | Content) -> int | None:
    """The permissions to write a file with. None leaves them to the umask."""
    standing = target.current_mode() or target.mode
    if not isinstance(file, File):
        return standing
    if mode := file.given_mode or standing:
        return mode
    return file.executable_mode and file.executable_mode | 0o200  # a copy, which a resumed run may write again


def rescue(files: Mapping[str, File], root: Path, run: str) -> list[Path]:
    """Save a result that could not be written, under `.burnish/unapplied` or a temporary folder. Return the paths."""

    def save(folder: Path) -> list[Path]:
        places = [folder.joinpath(*(part.replace("..", "_") for part in Path(name).parts)) for name in files]
        write({Target(place, None, ceiling=0): file for place, file in zip(places, files.values(), strict=True)})
        return places

    try:
        if (root / ".burnish").is_symlink() or (root / ".burnish" / ".gitignore").is_symlink():
            raise WriteError("a link could lead anywhere")
        (root / ".burnish").mkdir(exist_ok=True, mode=0o700)
        (root / ".burnish" / ".gitignore").write_text("*\n")
        return save(root / ".burnish" / "unapplied" / run)
    except (OSError, WriteError):
        return save(Path(tempfile.mkdtemp(prefix="burnish-result-")))
