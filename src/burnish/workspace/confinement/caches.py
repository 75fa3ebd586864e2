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
    """List the home, cache and temporary folders that an overlay can cover. The work copy already covers `tops`."""
    if sys.platform != "linux":
        return []
    named = map(str, _named_caches(env).values())
    wanted = str(Path.home()), str(cache_folder(env)), tempfile.gettempdir(), "/tmp", "/var/tmp", *named
    points = mount_points()
    folders: list[Path] = []
    for folder in sorted({Path(each).resolve() for each in wanted if os.access(f"{each}/.", os.W_OK)}):
        holds_a_mount = any(point.startswith(os.path.join(folder, "")) for point in points)  # noqa: PTH118
        if not holds_a_mount and not any(map(folder.is_relative_to, (*folders, *tops))):
            folders.append(folder)
    return folders


def private_caches(private: Path, env: Mapping[str, str], layered: Collection[Path], *, empty: bool) -> dict[str, str]:
    """Give the variables that lead tools to a private folder, in place of each cache that has no layer.

    A cache also holds what a tool cannot make again offline, such as a browser or pre-commit's hooks. So each is
    there, with its index and lock files copied, and links to the rest, unless it is to be `empty`.
    """
    users = {"XDG_CACHE_HOME": cache_folder(env)} | _named_caches(env)
    users |= {name: users.get(name, cache_folder(env)) for name in _NEW_CACHES}
    variables = {}
    for name, cache in users.items():
        if any(map(cache.is_relative_to, layered)):
            continue
        variables[name] = str(place := private / name)
        if not os.path.lexists(place):
            place.mkdir()
            if not empty and name not in _NEW_CACHES:
                _borrow(cache, place, deeper=name == "XDG_CACHE_HOME")
    return variables


def _named_caches(env: Mapping[str, str]) -> dict[str, Path]:
    named = {name: Path(value) for name, value in env.items() if _NAMES_A_CACHE.search(name) and value.startswith("/")}
    return {name: path.resolve() for name, path in named.items() if not os.path.isfile(path)}  # noqa: PTH113


def _borrow(cache: Path, place: Path, *, deeper: bool) -> None:
    """Fill `place` from a cache: copy small files and link the rest. With `deeper`, do so in each tool's subfolder."""
    entries = entries_of(cache)
    for entry in entries:
        with suppress(OSError):
            if deeper and entry.is_dir() and len(entries_of(entry)) <= MOST_ENTRIES:
                (place / entry.name).mkdir()
                _borrow(entry, place / entry.name, deeper=False)
            elif entry.is_file() and entry.stat().st_size < LARGEST_COPIED and len(entries) <= MOST_ENTRIES:
                shutil.copy2(entry, place)
            else:
                (place / entry.name).symlink_to(entry)
