"""Let tools use their caches and a temporary folder, though nothing that they write there may last."""

import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from burnish.text.patterns import regex
from burnish.workspace.confinement.linux.kernel import mount_points
from burnish.workspace.mirror import entries_of

_NAMES_A_CACHE = regex(r"(?i)CACHE(?:_DIR|_HOME)?$|^(?:CARGO_HOME|GRADLE_USER_HOME|GOPATH|PRE_COMMIT_HOME)$")
# These tools stop where they cannot write deep within their cache, and can fill a new one without the network.
_NEW_CACHES = "GOCACHE", "GOLANGCI_LINT_CACHE", "UV_CACHE_DIR", "CCACHE_DIR", "CLANG_MODULE_CACHE_PATH"
MOST_ENTRIES, LARGEST_COPIED = 200, 1 << 20


def cache_folder(env: Mapping[str, str]) -> Path:
    return Path(env.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve()


def folders_to_layer(env: Mapping[str, str], tops: Collection[Path]) -> list[Path]:
    """The folders that tools write to, as far as an overlay can cover them. The work copy covers the `tops`."""
    if sys.platform != "linux":
        return []
    named = [value for name, value in env.items() if _NAMES_A_CACHE.search(name) and value.startswith("/")]
    wanted = str(Path.home()), str(cache_folder(env)), tempfile.gettempdir(), "/tmp", "/var/tmp", *named
    points = mount_points()
    folders: list[Path] = []
    for folder in sorted({Path(each).resolve() for each in wanted if os.access(f"{each}/.", os.W_OK)}):
        holds_a_mount = any(point.startswith(os.path.join(folder, "")) for point in points)  # noqa: PTH118
        if not holds_a_mount and not any(map(folder.is_relative_to, (*folders, *tops))):
            folders.append(folder)
    return folders


def private_caches(private: Path, users: Path | None) -> dict[str, str]:
    """Fill a private cache folder from the user's, once, and give the variables that lead tools to it.

    A cache also holds what a tool cannot make again offline, such as a browser or pre-commit's hooks. So each tool's
    folder is there, with its index and lock files copied, and links to the rest.
    """
    if not private.exists():
        private.mkdir()
        for tool in entries_of(users) if users else ():
            with suppress(OSError):
                _borrow(tool, private / tool.name)
    return {"XDG_CACHE_HOME": str(private)} | {name: str(private / name) for name in _NEW_CACHES}


def _borrow(tool: Path, place: Path) -> None:
    entries = entries_of(tool)
    if not tool.is_dir() or len(entries) > MOST_ENTRIES:
        place.symlink_to(tool)
        return
    place.mkdir()
    for entry in entries:
        if entry.is_file() and entry.stat().st_size < LARGEST_COPIED:
            shutil.copy2(entry, place)
        else:
            (place / entry.name).symlink_to(entry)
