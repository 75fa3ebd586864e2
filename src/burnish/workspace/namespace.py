"""A private mount namespace, which commands can enter. `mount_helper.py` holds it open."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from burnish.workspace.mount_helper import MountPlan

NO_MOUNT = "BURNISH_NO_MOUNT"


class CannotMount(Exception):
    """Its text says why, as part of a sentence."""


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
    """Making one proves that it can be made and entered."""

    def __init__(self, folder: Path) -> None:
        """`folder` is for the keeper's own files."""
        self._entry = [_find_nsenter()]
        program = [sys.executable, "-I", "-S", str(Path(__file__).with_name("mount_helper.py")), str(folder)]
        try:
            # In a session of its own, Ctrl-C does not end it before the run has wound up.
            self._keeper = subprocess.Popen(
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

    def mount(self, plan: "MountPlan") -> None:
        assert self._keeper.stdin
        with suppress(BrokenPipeError):
            self._keeper.stdin.write(f"{json.dumps(plan)}\n".encode())
            self._keeper.stdin.flush()
        self._answer()

    def entering(self, folder: Path) -> list[str]:
        """What to put before a command, to run it in this folder of the namespace."""
        return [*self._entry, f"-w/proc/{self._keeper.pid}/root{folder}", "--"]

    def close(self) -> None:
        try:
            self._keeper.communicate(timeout=5)
        except subprocess.TimeoutExpired:  # a process that was forked from this one holds the pipe open
            self._keeper.kill()
            self._keeper.wait()

    def _try_entering(self) -> None:
        self._entry += "-t", str(self._keeper.pid), "-m"
        if self._answer()["as_user"]:
            self._entry += "-U", "--preserve-credentials"
        trial = subprocess.run([*self.entering(Path("/")), "/bin/sh", "-c", ":"], capture_output=True)
        if trial.returncode:
            raise CannotMount(" ".join(os.fsdecode(trial.stderr).split())[:200] or "nsenter failed")

    def _answer(self) -> Any:
        assert self._keeper.stdout
        answer = json.loads(self._keeper.stdout.readline() or '{"error": "the process that mounts it ended"}')
        if "error" in answer:
            raise CannotMount(answer["error"])
        return answer
