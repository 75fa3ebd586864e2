"""Start one command: enter the mounted work copy, if there is one, confine this process, and become the command."""

import marshal
import os

from . import FAILED, FAILURE_MARK, kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from burnish.workspace.confinement.linux.plan import Plan

_IGNORED_BY_PYTHON = 13, 25  # SIGPIPE and SIGXFSZ


def main(encoded_plan: str, *command: str) -> None:
    plan: Plan = marshal.loads(bytes.fromhex(encoded_plan))
    try:
        environment = _environment()
        if plan["helper"]:
            _join(plan["helper"])
        if plan["mechanism"] == "namespaces":
            from .namespaces import confine

            confine(plan)
        elif plan["mechanism"] == "landlock":
            from .landlock import restrict

            restrict(plan)
        os.chdir(plan["folder"])
        for number in _IGNORED_BY_PYTHON:
            kernel.call("signal", number, 0)
        os.execve(command[0], command, environment)
    except OSError as error:
        os.write(2, os.fsencode(f"{FAILURE_MARK}{error}\n"))
        os._exit(FAILED)


def _environment() -> dict[bytes, bytes]:
    """Return the environment that this process was started with. Python adds a locale to `os.environ`."""
    with open("/proc/self/environ", "rb") as given:
        entries = [entry.partition(b"=") for entry in given.read().split(b"\0")]
    return {name: value for name, _, value in entries if name}


def _join(helper: int) -> None:
    """Enter the helper's namespaces."""
    for kind in ("user", "mnt"):
        namespace = os.open(f"/proc/{helper}/ns/{kind}", os.O_RDONLY)
        if os.fstat(namespace).st_ino != os.stat(f"/proc/self/ns/{kind}").st_ino:
            kernel.call("setns", namespace, 0)
        os.close(namespace)
