"""Which operating systems Burnish runs on."""

import sys

from burnish.core.errors import UsageError


def refuse_windows() -> None:
    """Raise `UsageError` on Windows. Call this before importing what needs POSIX file locks and process groups."""
    if sys.platform == "win32":
        raise UsageError("Windows is not supported; run Burnish under WSL, the Windows Subsystem for Linux")
