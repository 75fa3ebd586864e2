"""Confine a command with namespaces of its own: for mounts, processes and the network.

A new root is put together from the old one. It is read-only, but for the work copy and for the folders that get a
throwaway layer, so that tools can fill their caches. The command sees no other process, and so no other's variables,
and whatever it starts ends with it.
"""

import ctypes
import os
import stat

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from burnish.workspace.confinement.linux.plan import Plan

_MOUNT_SETATTR, _CURRENT_FOLDER, _AT_RECURSIVE = 442, -100, 0x8000
_NO_PROGRAMS = 0x2 | 0x4 | 0x8  # nosuid, nodev and noexec
_DIE_WITH_PARENT = 1
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
# Root may write these by its id alone.
_KERNEL_SETTINGS = "/proc/sys", "/proc/sysrq-trigger", "/proc/irq", "/proc/bus"


def confine(plan: "Plan") -> None:
    """Enter the plan's namespaces. This may fork, and returns only in the process that is to become the command."""
    if plan["spared"] is not None:
        _spare(plan["spared"], plan["writable"])
        return
    sockets = set() if plan["network"] else _sockets()
    kernel.unshare(kernel.NEW_PROCESSES)
    _go_on_in_a_child()
    kernel.call("prctl", _DIE_WITH_PARENT, kernel.SIGKILL, 0, 0, 0)
    kernel.call("unshare", kernel.NEW_MOUNTS | kernel.NEW_IPC | (0 if plan["network"] else kernel.NEW_NETWORK))
    kernel.mount("", "/", flags=kernel.RECURSIVE | kernel.SLAVE)
    if not plan["network"]:
        _start_loopback()
    _enter(_new_root(plan, sockets))
    kernel.drop_privileges()
    _go_on_in_a_child()  # the first process of a namespace ignores signals, and must collect its orphans


def _spare(folders: list[str], writable: list[str]) -> None:
    kernel.unshare(kernel.NEW_MOUNTS)
    kernel.mount("", "/", flags=kernel.RECURSIVE | kernel.SLAVE)
    for folder in folders:
        _bind("", folder)
    for folder in writable:
        _bind("", folder, writable=True)


def _go_on_in_a_child() -> None:
    """Fork, and return only in the child. The parent waits, and exits with the child's status as a shell gives it."""
    child = os.fork()
    while child:
        ended, status = os.wait()
        if ended == child:
            code = os.waitstatus_to_exitcode(status)
            os._exit(code if code >= 0 else 128 - code)


def _new_root(plan: "Plan", sockets: set[str]) -> str:
    root, work = f"{plan['layers']}/root", f"{plan['layers']}/work"
    os.makedirs(root, exist_ok=True)
    kernel.mount("tmpfs", root, "tmpfs")
    kernel.mount("", root, flags=kernel.UNBINDABLE)  # or it would be bound into itself
    for folder in plan["blank"]:
        _mount_new(root + folder, "tmpfs")
    for path in ["/"] if plan["readable"] is None else [*plan["readable"], "/dev"]:
        _bind(root, path)
    kernel.empty(work)
    for folder in plan["layered"]:
        name = str(os.stat(folder).st_ino) + "-" + str(os.stat(folder).st_dev)
        _overlay(root, folder, f"{plan['layers']}/{name}", f"{work}/{name}")
    _mount_new(f"{root}/dev/shm", "tmpfs")
    _mount_new(f"{root}/dev/pts", "devpts", options="newinstance,ptmxmode=0666")
    _mount_new(f"{root}/proc", "proc", _NO_PROGRAMS)
    for path in plan["writable"]:
        _bind(root, path, writable=True)
    for path in plan["own"]:
        _bind(root, path)
    if os.geteuid() == 0:
        for path in filter(os.path.exists, _KERNEL_SETTINGS):
            _bind("", root + path)
    # A read-only mount stops neither a connection to a socket, nor a write to a disk. An overlay stops the first.
    layered = tuple(f"{folder}/" for folder in plan["layered"])
    for path in (*sockets, *(f"/dev/{name}" for name in os.listdir("/dev"))):
        if _kind(root + path) in (stat.S_IFSOCK, stat.S_IFBLK) and not path.startswith(layered):
            kernel.mount("/dev/null", root + path, flags=kernel.BIND)
    _set_read_only(root, on=True)
    return root


def _enter(root: str) -> None:
    os.chdir(root)
    kernel.call("pivot_root", b".", b".")
    kernel.call("umount2", b".", kernel.DETACH)


def _mount_new(place: str, kind: str, flags: int = 0, options: str = "") -> None:
    os.makedirs(place, exist_ok=True)
    kernel.mount(kind, place, kind, flags, options)


def _bind(root: str, path: str, *, writable: bool = False) -> None:
    """Show a path under the new root. What is mounted within it is never writable."""
    place = root + path
    if os.path.isdir(path):
        os.makedirs(place, exist_ok=True)
    elif not os.path.lexists(place):
        os.makedirs(os.path.dirname(place), exist_ok=True)
        os.mknod(place)
    kernel.mount(path, place, flags=kernel.BIND | kernel.RECURSIVE)
    _set_read_only(place, on=True, flags=_AT_RECURSIVE)
    if writable:
        _set_read_only(place, on=False)


def _set_read_only(place: str, *, on: bool, flags: int = 0) -> None:
    change = kernel.words(kernel.READ_ONLY * on, kernel.READ_ONLY * (not on), 0, 0)
    kernel.call("syscall", _MOUNT_SETATTR, _CURRENT_FOLDER, os.fsencode(place), flags, change, ctypes.sizeof(change))


def _overlay(root: str, folder: str, upper: str, work: str) -> None:
    os.makedirs(upper, exist_ok=True)
    os.chmod(upper, stat.S_IMODE(os.stat(folder).st_mode))
    kernel.make_work_folder(work)
    # The options could not hold a name with a comma or a colon.
    lower, upper, work = (f"/proc/self/fd/{os.open(path, os.O_PATH)}" for path in (folder, upper, work))
    options = f"lowerdir={lower},upperdir={upper},workdir={work},{kernel.overlay_options()}"
    kernel.mount("overlay", root + folder, "overlay", 0, options)


def _sockets() -> set[str]:
    """The paths that may be the machine's Unix sockets: those that are bound, mounted here, or where services are."""
    with open("/proc/self/net/unix", "rb") as table:
        names = {os.fsdecode(line.rstrip(b"\n").split(None, 7)[-1]) for line in table}
    names.update(point for point in kernel.mount_points() if point.endswith((".sock", ".socket")))
    names.update(f"/run/{name}" for name in (os.listdir("/run") if os.access("/run", os.R_OK) else ()))
    return {os.path.realpath(name) for name in names if name.startswith("/")}


def _kind(path: str) -> int:
    try:
        return stat.S_IFMT(os.lstat(path).st_mode)
    except OSError:
        return 0


def _start_loopback() -> None:
    internet, datagrams = 2, 2
    descriptor = kernel.call("socket", internet, datagrams, 0)
    request = ctypes.create_string_buffer(b"lo".ljust(16, b"\0") + bytes(ctypes.c_short(_UP)), 40)
    kernel.call("ioctl", descriptor, _SET_INTERFACE_FLAGS, request)
    os.close(descriptor)
