"""The small programs that talk to the Linux kernel: the helper that mounts the work copy, and each command's launcher.

They run in a Python of their own, as the package `linux`, and every command waits for one to start. So they import
nothing else of Burnish, and only what loads fast: messages are in `marshal`'s format, and paths are strings.
"""

import os
import sys

FAILED, FAILURE_MARK = 125, "burnish could not confine the command: "
"""The launcher's exit status, and the start of its message, where it could not start the command."""


def program(module: str, *arguments: str) -> list[str]:
    """The command that calls `main(*arguments)` in one of these modules."""
    above = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    code = f"import sys; sys.path.append(sys.argv[1]); from linux.{module} import main; main(*sys.argv[2:])"
    return [sys.executable, "-I", "-S", "-c", code, above, *arguments]
