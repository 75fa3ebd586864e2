"""Run a command in a process group of its own, within bounds on time and memory."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from burnish.text.patterns import regex

HEAD = 8 << 20
TAIL = 1 << 16
_ESCAPE = regex(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([0-~])")


@dataclass(frozen=True)
class Finished:
    status: int | None
    """The exit status, or None if the command timed out."""
    output: str
    """Standard output, then standard error, without colours."""
    stdout: str = ""
    overflowed: bool = False
    """Whether the output was so long that even lines that hold one of the `needles` may have been lost."""


class _Capture:
    """Keeps the start and the end of a stream, and from the middle only lines that hold a needle."""

    def __init__(self, needles: Sequence[bytes]) -> None:
        self.needles = needles
        self.head, self.middle, self.tail = bytearray(), bytearray(), bytearray()
        self.overflowed = False

    def feed(self, data: bytes) -> None:
        self.tail += data
        if len(self.tail) < 4 * TAIL:
            return
        cut = self.tail.rfind(b"\n", 0, -TAIL) + 1 or len(self.tail) - TAIL
        chunk, self.tail = self.tail[:cut], self.tail[cut:]
        if len(self.head) < HEAD:
            self.head += chunk
        elif not self.overflowed and (present := [needle for needle in self.needles if needle in chunk]):
            for line in chunk.splitlines():
                if any(needle in line for needle in present):
                    self.middle += line[:TAIL] + b"\n"
            self.overflowed = len(self.middle) > HEAD

    def text(self) -> str:
        text = _ESCAPE.sub("", (self.head + self.middle + self.tail).decode("utf-8", "replace"))
        return text.replace("\r\n", "\n") + ("\n" if text and not text.endswith("\n") else "")


class _Watcher(asyncio.SubprocessProtocol):
    def __init__(self, needles: Sequence[bytes]) -> None:
        self.streams = {1: _Capture(needles), 2: _Capture(needles)}
        self.exited, self.drained = asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        self.streams[fd].feed(os.fsencode(data))

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set()


async def run(
    command: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    *,
    needles: Sequence[str] = (),
    stdin: IO[bytes] | None = None,
) -> Finished:
    starting = asyncio.ensure_future(
        asyncio.get_running_loop().subprocess_exec(
            lambda: _Watcher([os.fsencode(needle) for needle in needles]),
            *command,
            stdin=stdin or subprocess.DEVNULL,
            cwd=cwd,
            env={**env, "PWD": str(cwd)},
            start_new_session=True,
        )
    )
    try:
        # Cancelled while it starts, asyncio would kill the shell alone, and then wait for the shell's children.
        transport, watcher = await asyncio.shield(starting)
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await watcher.exited.wait()
        status = transport.get_returncode()
    finally:
        transport, watcher = await starting
        # Also after a normal exit: a child left behind would hold the pipes open and outlive the run.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(transport.get_pid(), signal.SIGKILL)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await watcher.drained.wait()
        finally:
            transport.close()
    out, err = (stream.text() for stream in watcher.streams.values())
    return Finished(status, out + err, out, any(stream.overflowed for stream in watcher.streams.values()))
