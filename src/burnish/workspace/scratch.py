"""Burnish's temporary folders. They hold copies of users' files, so each run clears those that a killed one left."""

import fcntl
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

PREFIX = "burnish-copy-"
DAY = 24 * 3600


class Scratch:
    """A private temporary folder, which is locked for as long as it is in use."""

    def __init__(self, within: str | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=within)).resolve()
        self._lock = os.open(self.path, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        _mark_of(self.path).touch()
        for other in self.path.parent.glob(f"{PREFIX}*"):
            with suppress(OSError):
                _clear_if_abandoned(other)

    def close(self) -> None:
        if self._lock >= 0:
            remove_folder(self.path)
            os.close(self._lock)
            self._lock = -1


def _mark_of(folder: Path) -> Path:
    """The file that says that the folder's lock was taken. A lock is not seen through another mount of it."""
    return folder / f".burnish-locked-{folder.stat().st_dev}"


def _clear_if_abandoned(folder: Path) -> None:
    status = folder.lstat()
    if status.st_uid != os.geteuid() or not (_mark_of(folder).exists() or time.time() - status.st_mtime > DAY):
        return
    lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        remove_folder(folder)
    finally:
        os.close(lock)


def remove_folder(top: Path) -> None:
    """Delete a folder, even with the read-only subfolders that overlays and Go leave in it."""
    shutil.rmtree(top, ignore_errors=True)
    for above, folders, _ in os.walk(top):
        for folder in (Path(above, name) for name in folders):
            with suppress(OSError):
                if not folder.is_symlink():
                    folder.chmod(0o700)
    shutil.rmtree(top, ignore_errors=True)
