"""Confine a command without namespaces: its files by Landlock, and its sockets by a seccomp filter.

Landlock's own rules for the network know only TCP in most kernels, so no socket may be made at all.

It can only allow whole folders, so a trusted command cannot make a new file directly in a folder above the project.
"""

import ctypes
import errno
import os
import stat

from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from burnish.workspace.confinement.linux.plan import Plan

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_CHANGE_FOLDER = sum(1 << number for number in range(4, 14))  # to remove, make, link or move an entry
_OWN_SIGNALS_ONLY = 1 << 1
# The first versions of Landlock that can let a file move, stop its truncation, and stop signals.
_MOVES, _TRUNCATION, _SIGNALS = 2, 3, 6

_MACHINES = {
    "x86_64": {"architecture": 0xC000003E, "socket": 41, "socketpair": 53, "truncate": 76},
    "aarch64": {"architecture": 0xC00000B7, "socket": 198, "socketpair": 199, "truncate": 45},
}
_IO_URING_SETUP = 425
_NETLINK, _STREAM = 16, 1
_SET_FILTER, _FILTER_MODE = 22, 2
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x50000 | errno.EACCES
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_FIRST_X32_CALL = 0x40000000

Condition = tuple[int, int, int]
"""The index of an argument, a mask, and the masked value with which a call is still allowed."""


def restrict(plan: "Plan") -> None:
    version = kernel.call("syscall", _CREATE, None, 0, 1)
    calls = _MACHINES.get(os.uname().machine)
    if version < _MOVES or calls is None:
        raise OSError(errno.ENOSYS, "Landlock needs Linux 5.19, on x86-64 or Arm")
    kernel.drop_privileges()
    _restrict_files(plan, version)
    refused: dict[int, Condition | None] = {} if version >= _TRUNCATION else {calls["truncate"]: None}
    if not plan["network"]:
        # Netlink only asks the kernel about itself. One of a pair of datagram sockets could still send elsewhere.
        refused |= {calls["socket"]: (0, 0xFF, _NETLINK), calls["socketpair"]: (1, 3, _STREAM), _IO_URING_SETUP: None}
    if refused:
        refuse_calls(refused)


def _restrict_files(plan: "Plan", version: int) -> None:
    reading = 0 if plan["readable"] is None else _READ_FILE | _READ_FOLDER
    everything = reading | _WRITE_FILE | _CHANGE_FOLDER | (_TRUNCATE if version >= _TRUNCATION else 0)
    scopes = _OWN_SIGNALS_ONLY if version >= _SIGNALS and plan["spared"] is None else 0
    handled = kernel.words(everything, 0, scopes)
    rules = kernel.call("syscall", _CREATE, handled, ctypes.sizeof(handled), 0)
    for path in (*plan["writable"], *_devices(), *_all_but(plan["spared"] or [])):
        _allow(rules, path, everything)
    if plan["readable"] is not None:
        for path in (*plan["readable"], *plan["own"], "/proc", "/sys"):
            _allow(rules, path, reading)
    kernel.call("syscall", _RESTRICT, rules, 0)
    os.close(rules)


def _allow(rules: int, path: str, rights: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:  # what is gone or out of reach needs no rule
        return
    if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
        rights &= _WRITE_FILE | _READ_FILE | _TRUNCATE
    kernel.call("syscall", _ADD_RULE, rules, 1, kernel.words(rights, descriptor), 0)
    os.close(descriptor)


def _devices() -> list[str]:
    """List the devices that stay writable: terminals, /dev/null and the like, and /dev/shm for semaphores. No disks."""
    paths = [f"/dev/{name}" for name in os.listdir("/dev")]
    return ["/dev/pts", "/dev/ptmx", "/dev/shm", *(path for path in paths if stat.S_ISCHR(os.lstat(path).st_mode))]


def _all_but(spared: list[str], folder: str = "/") -> list[str]:
    """List paths that together cover everything except the `spared` folders, since Landlock rules can only allow."""
    if not spared or folder in spared or not os.access(folder, os.R_OK):
        return []
    paths = []
    for entry in os.scandir(folder):
        if any(f"{each}/".startswith(f"{entry.path}/") for each in spared):
            paths += _all_but(spared, entry.path)
        elif not entry.is_symlink():
            paths.append(entry.path)
    return paths


def refuse_calls(refused: dict[int, Condition | None]) -> None:
    """Make these system calls fail from now on, and all those of another architecture, which has other numbers."""
    steps = [
        (_LOAD, 0, 0, _ARCHITECTURE_AT),
        (_IF_EQUAL, 0, 2, _MACHINES[os.uname().machine]["architecture"]),
        (_LOAD, 0, 0, _NUMBER_AT),
        (_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL),
        (_RETURN, 0, 0, _REFUSE),
    ]
    for number, condition in refused.items():
        unless = []
        if condition:
            argument, mask, allowed = condition
            unless = [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument), (_AND, 0, 0, mask), (_IF_EQUAL, 1, 0, allowed)]
        steps += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_EQUAL, 0, len(unless) + 1, number), *unless, (_RETURN, 0, 0, _REFUSE)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    # Each step is an operation, how many steps to skip if it holds and if it does not, and an operand.
    program = kernel.words(*(code | yes << 16 | no << 24 | operand << 32 for code, yes, no, operand in steps))
    kernel.call("prctl", _SET_FILTER, _FILTER_MODE, kernel.words(len(steps), ctypes.addressof(program)), 0, 0)
