"""A private mount namespace, which commands can enter. `confinement/linux/mount_helper.py` holds it open."""

import marshal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from burnish.workspace.confinement import linux
from burnish.workspace.confinement.linux.plan import MountRequest, plan_for
from burnish.workspace.confinement.mechanisms import NO_MOUNT, failure_of, may_mount


class CannotMount(Exception):
    """The work copy cannot be mounted here. The text says why, as part of a sentence."""


class Namespace:
    """Starts the helper process and talks to it. Making one proves that the namespace can be entered."""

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
