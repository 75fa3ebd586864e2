"""The helper process that holds one mount namespace open, and mounts in it what Burnish asks for.

Each message on standard input is a `MountRequest`, which replaces the one before. The first message on standard output
says that it has its namespace; each later one answers a request. When its input ends, even because Burnish was killed,
it ends whatever is still running in the namespace.
"""

import marshal
import os
import stat
import sys
from contextlib import ExitStack, suppress

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from burnish.workspace.confinement.linux.plan import MountRequest

_LOCKED_FLAGS = 0x2 | 0x4 | 0x8  # nosuid, nodev and noexec, which a user namespace may not clear


class Mounter:
    """Enters a new mount namespace, and makes and removes the mounts in it."""

    def __init__(self, folder: str) -> None:
        kernel.unshare(kernel.NEW_MOUNTS)
        kernel.mount("", "/", flags=kernel.RECURSIVE | kernel.SLAVE)
        self._masks, self._objects, self._work = f"{folder}/masks", f"{folder}/objects", f"{folder}/work"
        for own in (self._masks, self._objects, self._work):
            os.makedirs(own, exist_ok=True)
        kernel.mount("tmpfs", self._masks, "tmpfs")
        kernel.mount("tmpfs", self._objects, "tmpfs")
        self._mounted: list[str] = []
        self._known: dict[str, tuple[list[str], str]] = {}

    def apply(self, request: "MountRequest") -> None:
        """Replace all mounts with the requested ones, since an overlay does not notice what was written beneath it."""
        self.clear()
        for name, real in request["objects"].items():
            self._show_objects(f"{self._objects}/{name}", real)
        with ExitStack() as opened:

            def handle(path: str) -> str:
                """Open a path and return its name in /proc, which no later mount hides and has no comma or colon."""
                descriptor = os.open(path, os.O_PATH)
                opened.callback(os.close, descriptor)
                return f"/proc/self/fd/{descriptor}"

            mounts = []
            for number, layer in enumerate(request["layers"]):
                real, copy = layer["real"], handle(layer["copy"])
                if layer["masked"] is None:
                    mounts.append((copy, real, "", kernel.BIND, ""))
                    continue
                lower = f"{handle(self._mask(real, layer['masked']))}:{handle(real)}"
                options = f"lowerdir={lower},upperdir={copy},workdir={handle(self._work_folder(number))}"
                mounts.append(("overlay", real, "overlay", 0, f"{options},{kernel.overlay_options()}"))
            for path in filter(os.path.exists, request["shared"]):
                mounts.append((handle(path), path, "", kernel.BIND | kernel.RECURSIVE, ""))
            for mount in mounts:
                kernel.mount(*mount)
                self._mounted.append(mount[1])

    def clear(self) -> None:
        while self._mounted:
            with suppress(OSError):  # a mount goes by itself when its folder is removed outside
                kernel.call("umount2", os.fsencode(self._mounted.pop()), kernel.DETACH)
        kernel.empty(self._work)

    def end_the_rest(self) -> None:
        """Kill every other process in the namespace.

        A daemon that a check started would go on serving the user from a copy that is gone.
        """
        own = os.readlink("/proc/self/ns/mnt")
        for process in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError):
                if int(process) != os.getpid() and os.readlink(f"/proc/{process}/ns/mnt") == own:
                    os.kill(int(process), kernel.SIGKILL)

    def _work_folder(self, number: int) -> str:
        kernel.make_work_folder(folder := f"{self._work}/{number}")
        return folder

    def _mask(self, real: str, masked: list[str]) -> str:
        """Return an overlay layer of whiteouts, which hide the `masked` entries of the folder `real` below it."""
        known, folder = self._known.get(real, (None, f"{self._masks}/{len(self._known)}"))
        if known != masked:
            os.makedirs(folder, exist_ok=True)
            kernel.empty(folder)
            for name in masked:
                whiteout = f"{folder}/{name}"
                os.makedirs(os.path.dirname(whiteout), exist_ok=True)
                os.mknod(whiteout, stat.S_IFCHR)
            self._known[real] = masked, folder
        return folder

    def _show_objects(self, place: str, real: str) -> None:
        if not os.path.exists(place):
            os.mkdir(place)
            kernel.mount(real, place, flags=kernel.BIND)
            locked = os.statvfs(place).f_flag & _LOCKED_FLAGS
            kernel.mount("", place, flags=kernel.REMOUNT | kernel.BIND | kernel.READ_ONLY | locked)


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
        _answer()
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
