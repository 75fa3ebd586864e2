"""A private mount namespace, which commands can enter. `mount_helper.py` holds it open."""

import marshal
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict, cast

NO_MOUNT = "BURNISH_NO_MOUNT"


class Layer(TypedDict):
    """One folder of the work copy, and the folder of the project that it is mounted on."""

    real: str
    copy: str
    """The folder that is mounted on `real`, and takes every write."""
    masked: list[str] | None
    """All of `real` shows through the copy, but for these paths in it. With None, nothing does."""


class MountRequest(TypedDict):
    """Everything that the helper process is to mount."""

    layers: list[Layer]
    shared: list[str]
    """Paths under the layers that stay as they are outside."""
    objects: dict[str, str]
    """From a name in the folder `objects` to the real folder that is shown there, read-only."""


class CannotMount(Exception):
    """The work copy cannot be mounted here. The text says why, as part of a sentence."""


def _find_nsenter() -> str:
    if os.environ.get(NO_MOUNT, "") not in ("", "0"):
        raise CannotMount(f"{NO_MOUNT} is set")
    if sys.platform != "linux":
        raise CannotMount("that needs Linux")
    program = shutil.which("nsenter", path=os.defpath) or shutil.which("nsenter")
    if program is None:
        raise CannotMount("util-linux's nsenter is not installed")
    return program


class Namespace:
    """Starts the helper process and talks to it. Making one proves that the namespace can be entered."""

    def __init__(self, folder: Path) -> None:
        """`folder` is for the helper's own files."""
        self._entry = [_find_nsenter()]
        program = [sys.executable, "-I", "-S", str(Path(__file__).with_name("mount_helper.py")), str(folder)]
        try:
            # In a session of its own, Ctrl-C does not end it before the run has wound up.
            self._helper = subprocess.Popen(
                program,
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

    def entering(self, folder: Path) -> list[str]:
        """What to put before a command, to run it in this folder of the namespace."""
        return [*self._entry, f"-w/proc/{self._helper.pid}/root{folder}", "--"]

    def close(self) -> None:
        try:
            self._helper.communicate(timeout=5)
        except subprocess.TimeoutExpired:  # a process that was forked from this one holds the pipe open
            self._helper.kill()
            self._helper.wait()

    def _try_entering(self) -> None:
        self._entry += "-t", str(self._helper.pid), "-m"
        if self._answer()["as_user"]:
            self._entry += "-U", "--preserve-credentials"
        trial = subprocess.run([*self.entering(Path("/")), "/bin/sh", "-c", ":"], capture_output=True)
        if trial.returncode:
            raise CannotMount(" ".join(os.fsdecode(trial.stderr).split())[:200] or "nsenter failed")

    def _answer(self) -> Any:
        assert self._helper.stdout
        try:
            answer = marshal.load(self._helper.stdout)
        except (EOFError, ValueError):
            raise CannotMount("the process that mounts it ended") from None
        if "error" in answer:
            raise CannotMount(answer["error"])
        return answer
