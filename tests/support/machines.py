"""Run a command as on another kind of machine. As a program, this refuses some system calls and becomes the command."""

import os
import subprocess
import sys
from functools import cache

from burnish.workspace.confinement.linux import kernel, landlock

UNSHARE, LANDLOCK, NO_NEW_PRIVILEGES = {"x86_64": 272, "aarch64": 97}.get(os.uname().machine), 444, 38
NOT_ROOT = ["unshare", "--map-user=4321", "--map-group=4321"]
NO_NAMESPACES = [sys.executable, "-P", __file__, str(UNSHARE)]
"""As in Docker, whose filter refuses the same call."""
NO_CONFINEMENT = [sys.executable, "-P", __file__, f"{UNSHARE},{LANDLOCK}"]


@cache
def has_landlock():
    """Asked of the kernel, so that a fault in Burnish's use of it fails the tests and does not skip them."""
    try:
        return sys.platform == "linux" and kernel.call("syscall", LANDLOCK, None, 0, 1) >= 2
    except OSError:
        return False


def run_on(machine, *arguments, stdin=""):
    command = [*machine, sys.executable, "-m", "burnish", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True)


if __name__ == "__main__":
    kernel.call("prctl", NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    landlock.refuse_calls(dict.fromkeys(map(int, sys.argv[1].split(","))))
    os.execvp(sys.argv[2], sys.argv[2:])
