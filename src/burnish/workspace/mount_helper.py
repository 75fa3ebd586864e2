"""A program that holds one mount namespace open, and mounts in it what Burnish asks for.

It runs apart from Burnish, on the standard library alone. Each line of standard input is a plan in JSON, which replaces
the one before. The first line of output says which namespaces it has; each later one answers a plan. When its input
ends, even because Burnish was killed, it ends whatever is still running in the namespace.
"""

import ctypes
import json
import os
import signal
import stat
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypedDict

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _SLAVE = 0x1, 0x20, 0x1000, 0x4000, 0x80000
_LOCKED_FLAGS = 0x2 | 0x4 | 0x8  # nosuid, nodev and noexec, which a user namespace may not clear
_DETACH = 2


class Layer(TypedDict):
    real: str
    copy: str
    """The folder that is mounted on `real`, and takes every write."""
    masked: list[str] | None
    """All of `real` shows through the copy, but for these paths in it. With None, nothing does."""


class MountPlan(TypedDict):
    layers: list[Layer]
    shared: list[str]
    """Paths under the layers that stay as they are outside."""
    objects: dict[str, str]
    """From a name in the folder `objects` to the real folder that is shown there, read-only."""


def _call(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _mount(source: str, target: str | Path, kind: str = "", flags: int = 0, options: str = "") -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), options.encode())


def _unshare() -> bool:
    """Enter a mount namespace, and say whether that took a user namespace too. The ids stay the user's own."""
    with suppress(PermissionError):
        _call("unshare", _NEW_MOUNTS)
        return False
    user, group = os.geteuid(), os.getegid()
    _call("unshare", _NEW_USER | _NEW_MOUNTS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    return True


def _remove(folder: Path) -> None:
    for above, folders, files in os.walk(folder, topdown=False):
        for name in files:
            Path(above, name).unlink()
        for name in folders:
            Path(above, name).rmdir()


class Keeper:
    def __init__(self, folder: Path) -> None:
        self.as_user = _unshare()
        _mount("", "/", flags=_RECURSIVE | _SLAVE)
        self._masks, self._objects, self._work = folder / "masks", folder / "objects", folder / "work"
        for own in (self._masks, self._objects, self._work):
            own.mkdir(exist_ok=True)
        _mount("tmpfs", self._masks, "tmpfs")
        _mount("tmpfs", self._objects, "tmpfs")
        self._mounted: list[str] = []
        self._known: dict[str, tuple[list[str], Path]] = {}

    def apply(self, plan: MountPlan) -> None:
        """Mount afresh, since an overlay does not notice what Burnish has written beneath it."""
        self.clear()
        for name, real in plan["objects"].items():
            self._show_objects(self._objects / name, real)
        with ExitStack() as opened:

            def handle(path: str | Path) -> str:
                """A name that no later mount hides, and that holds no comma or colon."""
                descriptor = os.open(path, os.O_PATH)
                opened.callback(os.close, descriptor)
                return f"/proc/self/fd/{descriptor}"

            mounts = []
            for number, layer in enumerate(plan["layers"]):
                real, copy = layer["real"], handle(layer["copy"])
                if layer["masked"] is None:
                    mounts.append((copy, real, "", _BIND, ""))
                    continue
                lower = f"{handle(self._mask(real, layer['masked']))}:{handle(real)}"
                options = f"lowerdir={lower},upperdir={copy},workdir={handle(self._work_folder(number))}"
                mounts.append(("overlay", real, "overlay", 0, f"{options},{self._overlay_options()}"))
            for path in filter(os.path.exists, plan["shared"]):
                mounts.append((handle(path), path, "", _BIND | _RECURSIVE, ""))
            for mount in mounts:
                _mount(*mount)
                self._mounted.append(mount[1])

    def clear(self) -> None:
        while self._mounted:
            with suppress(OSError):  # a mount goes by itself when its folder is removed outside
                _call("umount2", os.fsencode(self._mounted.pop()), _DETACH)
        _remove(self._work)

    def end_the_rest(self) -> None:
        """A daemon that a check started would go on serving the user from a copy that is gone."""
        own = Path("/proc/self/ns/mnt").readlink()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if int(process.name) != os.getpid() and (process / "ns/mnt").readlink() == own:
                    os.kill(int(process.name), signal.SIGKILL)

    def _overlay_options(self) -> str:
        """Without `volatile`, each unmounting would wait for the whole disk to be written."""
        if self.as_user:
            return "volatile,index=off,userxattr"
        return "volatile,index=off,metacopy=off,redirect_dir=on"

    def _work_folder(self, number: int) -> Path:
        folder = self._work / str(number)
        folder.mkdir()
        if self.as_user and sys.platform == "linux":
            os.setxattr(folder, "user.trial", b"")  # without these an overlay mounts, and then fails in use
        return folder

    def _mask(self, real: str, masked: list[str]) -> Path:
        """A layer of whiteouts, each of which hides the entry of its name in the layer below."""
        known, folder = self._known.get(real, (None, self._masks / str(len(self._known))))
        if known != masked:
            folder.mkdir(exist_ok=True)
            _remove(folder)
            for name in masked:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.mknod(folder / name, stat.S_IFCHR)
            self._known[real] = masked, folder
        return folder

    def _show_objects(self, place: Path, real: str) -> None:
        if not place.exists():
            place.mkdir()
            _mount(real, place, flags=_BIND)
            _mount("", place, flags=_REMOUNT | _BIND | _READ_ONLY | (os.statvfs(place).f_flag & _LOCKED_FLAGS))


def _answer(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def main(folder: Path) -> None:
    try:
        keeper = Keeper(folder)
    except OSError as error:
        _answer(error=f"no mount namespace can be had here: {error.strerror}")
        return
    try:
        _answer(as_user=keeper.as_user)
        for line in sys.stdin:
            try:
                keeper.apply(json.loads(line))
                _answer()
            except OSError as error:
                _answer(error=f"the system refused the mount: {error.strerror}")
    finally:
        keeper.end_the_rest()
        keeper.clear()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
