"""The helper process that holds one mount namespace open, and mounts in it what Burnish asks for.

Each message on standard input is a `MountRequest`, which replaces the one before. The first message on standard output
says which namespaces it has; each later one answers a request. When its input ends, even because Burnish was killed, it
ends whatever is still running in the namespace.

Every run waits for it to start, so it imports only what loads fast: messages are in `marshal`'s format, not JSON, and
paths are strings.
"""

import ctypes
import marshal
import os
import stat
import sys
from contextlib import ExitStack, suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from burnish.workspace.namespace import MountRequest

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000
_READ_ONLY, _REMOUNT, _BIND, _RECURSIVE, _SLAVE = 0x1, 0x20, 0x1000, 0x4000, 0x80000
_LOCKED_FLAGS = 0x2 | 0x4 | 0x8  # nosuid, nodev and noexec, which a user namespace may not clear
_DETACH = 2
_SIGKILL = 9


def _call(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    _call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), options.encode())


def _unshare() -> bool:
    """Enter a mount namespace, and say whether that took a user namespace too. The ids stay the user's own."""
    with suppress(PermissionError):
        _call("unshare", _NEW_MOUNTS)
        return False
    user, group = os.geteuid(), os.getegid()
    _call("unshare", _NEW_USER | _NEW_MOUNTS)
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        with open(f"/proc/self/{name}", "wb") as setting:
            setting.write(text.encode())
    return True


def _empty(folder: str) -> None:
    for above, folders, files in os.walk(folder, topdown=False):
        for name in files:
            os.unlink(f"{above}/{name}")
        for name in folders:
            os.rmdir(f"{above}/{name}")


class Mounter:
    """Enters a new mount namespace, and makes and removes the mounts in it."""

    def __init__(self, folder: str) -> None:
        self.as_user = _unshare()
        _mount("", "/", flags=_RECURSIVE | _SLAVE)
        self._masks, self._objects, self._work = f"{folder}/masks", f"{folder}/objects", f"{folder}/work"
        for own in (self._masks, self._objects, self._work):
            os.makedirs(own, exist_ok=True)
        _mount("tmpfs", self._masks, "tmpfs")
        _mount("tmpfs", self._objects, "tmpfs")
        self._mounted: list[str] = []
        self._known: dict[str, tuple[list[str], str]] = {}

    def apply(self, request: "MountRequest") -> None:
        """Mount afresh, since an overlay does not notice what Burnish has written beneath it."""
        self.clear()
        for name, real in request["objects"].items():
            self._show_objects(f"{self._objects}/{name}", real)
        with ExitStack() as opened:

            def handle(path: str) -> str:
                """A name that no later mount hides, and that holds no comma or colon."""
                descriptor = os.open(path, os.O_PATH)
                opened.callback(os.close, descriptor)
                return f"/proc/self/fd/{descriptor}"

            mounts = []
            for number, layer in enumerate(request["layers"]):
                real, copy = layer["real"], handle(layer["copy"])
                if layer["masked"] is None:
                    mounts.append((copy, real, "", _BIND, ""))
                    continue
                lower = f"{handle(self._mask(real, layer['masked']))}:{handle(real)}"
                options = f"lowerdir={lower},upperdir={copy},workdir={handle(self._work_folder(number))}"
                mounts.append(("overlay", real, "overlay", 0, f"{options},{self._overlay_options()}"))
            for path in filter(os.path.exists, request["shared"]):
                mounts.append((handle(path), path, "", _BIND | _RECURSIVE, ""))
            for mount in mounts:
                _mount(*mount)
                self._mounted.append(mount[1])

    def clear(self) -> None:
        while self._mounted:
            with suppress(OSError):  # a mount goes by itself when its folder is removed outside
                _call("umount2", os.fsencode(self._mounted.pop()), _DETACH)
        _empty(self._work)

    def end_the_rest(self) -> None:
        """Kill every other process in the namespace.

        A daemon that a check started would go on serving the user from a copy that is gone.
        """
        own = os.readlink("/proc/self/ns/mnt")
        for process in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError):
                if int(process) != os.getpid() and os.readlink(f"/proc/{process}/ns/mnt") == own:
                    os.kill(int(process), _SIGKILL)

    def _overlay_options(self) -> str:
        """Return the overlay's options. Without `volatile`, each unmounting would wait for the disk."""
        if self.as_user:
            return "volatile,index=off,userxattr"
        return "volatile,index=off,metacopy=off,redirect_dir=on"

    def _work_folder(self, number: int) -> str:
        folder = f"{self._work}/{number}"
        os.mkdir(folder)
        if self.as_user and sys.platform == "linux":
            os.setxattr(folder, "user.trial", b"")  # without these an overlay mounts, and then fails in use
        return folder

    def _mask(self, real: str, masked: list[str]) -> str:
        """A layer of whiteouts, each of which hides the entry of its name in the layer below."""
        known, folder = self._known.get(real, (None, f"{self._masks}/{len(self._known)}"))
        if known != masked:
            os.makedirs(folder, exist_ok=True)
            _empty(folder)
            for name in masked:
                whiteout = f"{folder}/{name}"
                os.makedirs(os.path.dirname(whiteout), exist_ok=True)
                os.mknod(whiteout, stat.S_IFCHR)
            self._known[real] = masked, folder
        return folder

    def _show_objects(self, place: str, real: str) -> None:
        if not os.path.exists(place):
            os.mkdir(place)
            _mount(real, place, flags=_BIND)
            _mount("", place, flags=_REMOUNT | _BIND | _READ_ONLY | (os.statvfs(place).f_flag & _LOCKED_FLAGS))


def _answer(**fields: object) -> None:
    sys.stdout.buffer.write(marshal.dumps(fields))
    sys.stdout.buffer.flush()


def main(folder: str) -> None:
    try:
        mounter = Mounter(folder)
    except OSError as error:
        _answer(error=f"no mount namespace can be had here: {error.strerror}")
        return
    try:
        _answer(as_user=mounter.as_user)
        while True:
            try:
                mounter.apply(marshal.load(sys.stdin.buffer))
                _answer()
            except EOFError:
                return
            except OSError as error:
                _answer(error=f"the system refused the mount: {error.strerror}")
    finally:
        mounter.end_the_rest()
        mounter.clear()


if __name__ == "__main__":
    main(sys.argv[1])
