"""Show the work copy at the project's own path.

The copy is mounted on the project. Where it lacks something, such as a linked `.venv`, the mount is an overlay: the
copy lies on top and takes every write, and the project lies beneath, masked but for what the copy borrows. A linked
folder is thus no mount point, and a command may remove it or rename it like any other.

An overlay needs a temporary folder that is not itself on one, and no other file system mounted within what is linked.
In a user namespace, other users' files seem to belong to `nobody`, and a linked folder cannot be moved by `rename()`.
"""

import marshal
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from burnish.workspace.confinement import linux
from burnish.workspace.confinement.linux.kernel import mount_points
from burnish.workspace.confinement.linux.plan import Layer, MountRequest, plan_for
from burnish.workspace.confinement.mechanisms import NO_MOUNT, failure_of, may_mount
from burnish.workspace.mirror import Mirror, folders_above


class CannotMount(Exception):
    """The work copy cannot be mounted here. The text says why, as part of a sentence."""


class Namespace:
    """Starts the mount helper and talks to it. The constructor raises `CannotMount` if it cannot be used."""

    def __init__(self, folder: Path) -> None:
        """`folder` is for the helper's own files."""
        if not may_mount():
            raise CannotMount(f"{NO_MOUNT} is set")
        if sys.platform != "linux":
            raise CannotMount("that needs Linux")
        try:
            # In a session of its own, Ctrl-C does not end it before the run has wound up.
            self._helper = subprocess.Popen(
                linux.program("mount_helper", str(folder)),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        except OSError as error:
            raise CannotMount(f"Python could not be started: {error.strerror}") from error
        try:
            self._try_entering()
        except BaseException:
            self.close()
            raise

    def mount(self, request: MountRequest) -> None:
        assert self._helper.stdin
        with suppress(BrokenPipeError):
            self._helper.stdin.write(marshal.dumps(cast(dict[str, Any], request)))
            self._helper.stdin.flush()
        self._answer()

    @property
    def helper(self) -> int:
        """The id of the process whose namespace a command enters."""
        return self._helper.pid

    def close(self) -> None:
        try:
            self._helper.communicate(timeout=5)
        except subprocess.TimeoutExpired:  # a process that was forked from this one holds the pipe open
            self._helper.kill()
            self._helper.wait()

    def _try_entering(self) -> None:
        self._answer()
        if failure := failure_of(plan_for("/", self.helper)):
            raise CannotMount(failure)

    def _answer(self) -> Any:
        assert self._helper.stdout
        try:
            answer = marshal.load(self._helper.stdout)
        except (EOFError, ValueError):
            raise CannotMount("the process that mounts it ended") from None
        if "error" in answer:
            raise CannotMount(answer["error"])
        return answer


@dataclass(frozen=True)
class _Mount:
    real: Path
    copy: Path
    shown: dict[str, set[str]]
    """For each folder on the way to something borrowed, the names in it that show through."""
    withheld: list[str]
    """The files within borrowed entries that stay hidden. Like the folders in `shown`, they are relative to `real`."""

    def layer(self) -> Layer:
        """Describe this mount. Folders are listed each time, so that files made meanwhile stay hidden."""
        masked = list(self.withheld)
        for folder, names in self.shown.items():
            with suppress(OSError):
                masked += (f"{folder}/{name}" for name in set(os.listdir(self.real / folder)) - names)  # noqa: PTH208
        return {"real": str(self.real), "copy": str(self.copy), "masked": sorted(masked) if self.shown else None}


class View:
    """Mounts the work copy for each command, and remembers if that cannot be done."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._namespace: Namespace | None = None
        self._layout = lru_cache(maxsize=8)(self._lay_out)
        self.refusal: str | None = None
        """Why the copy cannot be mounted, once that is known."""

    def mount(self, visible: Collection[Path] | None) -> Namespace | None:
        """Mount the copy as it stands now, or give None where that cannot be done.

        Of the user's files that the copy neither holds nor links to, commands see those in `visible`; with None, all.
        """
        if self.refusal:
            return None
        try:
            if self._namespace is None:
                self._namespace = Namespace(self._mirror.mounts)
                self._mirror.set_mounted(True)
            self._namespace.mount(self._request(visible))
        except CannotMount as error:
            self.refusal = str(error)
            self.close()
            self._mirror.set_mounted(False)
        return self._namespace

    def close(self) -> None:
        if self._namespace:
            self._namespace.close()
            self._namespace = None

    def _request(self, visible: Collection[Path] | None) -> MountRequest:
        mirror = self._mirror
        mounts, shared = self._layout(mirror.version, None if visible is None else frozenset(visible))
        for mount in mounts:
            mirror.secure(mount.copy)
        # Where the project holds the temporary folder, the copy would hide Burnish's own files.
        own = _within([mirror.own_files, mirror.mounts / "objects", mirror.layers], [mount.real for mount in mounts])
        for folder in own:
            mirror.secure(mirror.of(folder))
        return {
            "layers": [mount.layer() for mount in mounts],
            "shared": sorted(map(str, shared | own)),
            "objects": {name: str(real) for name, real in mirror.objects.items()},
        }

    def _lay_out(self, version: int, visible: frozenset[Path] | None) -> tuple[list[_Mount], set[Path]]:
        """Return the mounts, and the paths beneath them that stay the user's own. `version` is only a cache key."""
        mirror, tops = self._mirror, self._mirror.tops()
        if Path("/") in tops:
            raise CannotMount("nothing can be mounted on /")
        rest = mirror.find_rest()
        if visible is None:
            shared = set(filter(_is_shared, rest))
        else:
            shared, rest = set(), _within(rest, visible) | _within(visible, rest)
        borrowed = mirror.lent | rest
        if covered := _within(map(Path, mount_points()), borrowed - shared):  # an overlay would hide it
            raise CannotMount(f"another file system is mounted at {min(covered)}")
        withheld = _within(map(Path, mirror.drafted), borrowed)
        return [_mount(top, mirror.of(top), borrowed, withheld) for top in tops], shared


def _mount(top: Path, copy: Path, borrowed: set[Path], withheld: set[Path]) -> _Mount:
    borrowed = _within(borrowed, [top])
    on_the_way = _within(folders_above(borrowed), [top])
    on_the_way -= _within(on_the_way, borrowed)
    shown: dict[str, set[str]] = {}
    for path in borrowed | on_the_way:
        if path.parent in on_the_way:
            shown.setdefault(str(path.parent.relative_to(top)), set()).add(path.name)
    return _Mount(top, copy, shown, [str(path.relative_to(top)) for path in _within(withheld, [top])])


def _within(paths: Iterable[Path], places: Iterable[Path]) -> set[Path]:
    """The paths that are one of the places, or lie in one."""
    places = set(places)
    return {path for path in paths if path in places or not places.isdisjoint(path.parents)}


def _is_shared(path: Path) -> bool:
    """Whether a path must stay the user's own: tools keep their logins, caches and sockets there.

    A socket cannot be reached through an overlay.
    """
    if path.parent not in (Path.home(), Path(tempfile.gettempdir())) or path.is_symlink():
        return False
    return path.is_socket() or (path.name.startswith(".") and path.is_dir())
