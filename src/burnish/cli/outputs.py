"""Write a report or an export. It may replace only an earlier one, and only while that is as Burnish left it."""

import hashlib
from pathlib import Path

from burnish.core.errors import UsageError
from burnish.staging import ANYONE
from burnish.store.memory import recall, remember
from burnish.text.draft import File
from burnish.workspace.files.writing import Target, write


def write_output(name: str, text: str, ceiling: int = ANYONE) -> None:
    """Write `text` to a file, unless that would overwrite anything but an unedited earlier output.

    `ceiling` is the permissions of what the text was made from. Other users get no more than these.
    """
    path, data = Path(name), File(text).encode()
    place = str(path.resolve())
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"--output must name a regular file, and {name} is not one")
        found = path.read_bytes() if path.exists() else None
    except OSError as error:
        raise UsageError(f"cannot use {name} as --output: {error.strerror}") from None
    if found and found != data and _digest(found) != recall("outputs", place):
        raise UsageError(f"{name} exists, and is not as Burnish wrote it; remove it, or choose another --output")
    write({Target(path, found, ceiling=ceiling): data})
    remember("outputs", place, _digest(data))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
