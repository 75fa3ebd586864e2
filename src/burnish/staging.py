"""Replace a file in one step: its new content is staged beside it, and then renamed over it."""

import os
import secrets
import shutil
import signal
import stat
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

ANYONE = 0o777
"""The `ceiling` (a mask on a new file's permissions) that takes no permission away."""
_LEFTOVER = ".burnish-" + "[0-9a-f]" * 12 + "-*"


class Staged:
    """A file's next content. It keeps the owner, permissions and extended attributes of the file that it replaces."""

    def __init__(self, path: Path, mode: int | None = None, ceiling: int = ANYONE, *, follow_link: bool = True) -> None:
        """Create the temporary file. `mode` sets its permissions, and `ceiling` masks those of group and others.

        A symbolic link stays, and what it leads to is replaced. Without `follow_link`, the link itself is.
        """
        self.path = path.resolve() if follow_link else path.parent.resolve() / path.name
        self.temporary = self.path.with_name(f".burnish-{secrets.token_hex(6)}-{os.getpid()}")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._mode, self._ceiling = mode, ceiling | ~0o077
        self.temporary.touch(0o600 if mode or self._replaces_a_file() else 0o666 & self._ceiling, exist_ok=False)

    def write(self, content: Iterable[bytes]) -> None:
        """Append `content` to the temporary file, wait until it is on the disk, and set its permissions."""
        with self.temporary.open("ab") as stream:
            stream.writelines(content)
            stream.flush()
            os.fsync(stream.fileno())
        mode = self._mode
        if self._replaces_a_file():
            before = self.path.stat()
            with suppress(PermissionError):
                os.chown(self.temporary, before.st_uid, before.st_gid)
            shutil.copystat(self.path, self.temporary)
            self.temporary.touch()
            mode = mode or stat.S_IMODE(before.st_mode)
        if mode:
            self.temporary.chmod(mode & self._ceiling)

    def link_to(self, target: str) -> None:
        """Stage a symbolic link in place of a file."""
        self.temporary.unlink()
        self.temporary.symlink_to(target)

    def commit(self) -> None:
        """Rename the staged file over the real one. One with hard links is overwritten in place, to keep the links."""
        if self._replaces_a_file() and self.path.stat().st_nlink > 1 and not self.temporary.is_symlink():
            with suppress(PermissionError):
                shutil.copymode(self.temporary, self.path)
            shutil.copyfile(self.temporary, self.path)
        else:
            self.temporary.replace(self.path)

    def _replaces_a_file(self) -> bool:
        return self.path.exists() and not self.path.is_symlink()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.temporary.unlink(missing_ok=True)


def replace_file(path: Path, content: Iterable[bytes], mode: int | None = None) -> None:
    clear_leftovers(path.resolve().parent)
    with Staged(path, mode) as staged:
        staged.write(content)
        staged.commit()


def clear_leftovers(folder: Path) -> None:
    """Delete what a killed process had staged here. Each name ends with the id of the process that made it."""
    with suppress(OSError):
        for left in folder.glob(_LEFTOVER):
            try:
                os.kill(int(left.name.rpartition("-")[2]), 0)
            except PermissionError:
                continue
            except (ProcessLookupError, ValueError, OverflowError):
                left.unlink(missing_ok=True)


@contextmanager
def signals_held() -> Iterator[list[int]]:
    """Put off SIGINT, SIGTERM and SIGHUP until the block ends. Yields the held ones: remove one to discard it."""
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    if threading.current_thread() is not threading.main_thread():
        yield held
        return
    handlers = {number: handler for number in numbers if (handler := signal.getsignal(number)) is not None}
    for number in handlers:
        signal.signal(number, lambda number, frame: held.append(number))
    try:
        yield held
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for each in held:
            signal.raise_signal(each)
