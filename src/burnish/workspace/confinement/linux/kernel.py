"""The system calls that Python does not offer, and what /proc says of mounts."""

import ctypes
import os

NEW_MOUNTS, NEW_IPC, NEW_USER, NEW_PROCESSES, NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x20000000, 0x40000000
READ_ONLY, REMOUNT, BIND, RECURSIVE, UNBINDABLE, SLAVE = 0x1, 0x20, 0x1000, 0x4000, 0x20000, 0x80000
DETACH = 2
SIGKILL = 9
_NO_NEW_PRIVILEGES = 38
_CAPABILITIES_VERSION = 0x20080522
# chown, dac_override, fowner, fsetid, kill, setgid, setuid and net_bind_service. None leads out of a confinement.
_KEPT_CAPABILITIES = sum(1 << number for number in (0, 1, 3, 4, 5, 6, 7, 10))
_LIBC = ctypes.CDLL(None, use_errno=True)


def call(name: str, *arguments: object) -> int:
    """Call a function of the C library, and raise `OSError` if it fails."""
    result: int = getattr(_LIBC, name)(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def words(*numbers: int) -> "ctypes.Array[ctypes.c_uint64]":
    """A C structure of 64-bit fields."""
    return (ctypes.c_uint64 * len(numbers))(*numbers)


def mount(source: str, target: str, kind: str = "", flags: int = 0, options: str = "") -> None:
    call("mount", os.fsencode(source), os.fsencode(target), kind.encode(), flags, options.encode())


def mount_points() -> list[str]:
    with open("/proc/self/mountinfo", "rb") as table:
        names = [line.split(b" ")[4] for line in table]
    return [os.fsdecode(name.decode("unicode_escape").encode("latin-1")) for name in names]  # it escapes in octal


def unshare(namespaces: int) -> None:
    """Enter new namespaces, and a new user namespace too where that is needed. The ids stay the user's own."""
    try:
        call("unshare", namespaces)
    except PermissionError:
        user, group = os.geteuid(), os.getegid()
        call("unshare", NEW_USER | namespaces)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "wb") as setting:
                setting.write(text.encode())


def overlay_options() -> str:
    """Return the options for mounting an overlay. Without `volatile`, each unmount would wait for the disk."""
    with open("/proc/self/uid_map", "rb") as ids:
        in_user_namespace = ids.read().split() != [b"0", b"0", b"4294967295"]
    return "volatile,index=off," + ("userxattr" if in_user_namespace else "metacopy=off,redirect_dir=on")


def make_work_folder(folder: str) -> None:
    """Make an overlay's work folder, or fail where the overlay would mount and then fail in use."""
    os.makedirs(folder)
    if "userxattr" in overlay_options():
        call("setxattr", os.fsencode(folder), b"user.trial", b"", 0, 0)


def empty(folder: str) -> None:
    for above, folders, files in os.walk(folder, topdown=False):
        for name in files:
            os.unlink(f"{above}/{name}")
        for name in folders:
            os.rmdir(f"{above}/{name}")


def drop_privileges() -> None:
    """Give up, for good, the rights by which root could undo a confinement. Root still reads what it could before."""
    header, sets = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()
    call("capget", header, sets)
    kept = sets[1] & _KEPT_CAPABILITIES
    call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
    call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
