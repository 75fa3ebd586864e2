"""Count and end all the processes of one command, even those that have left its process group."""

import asyncio
import os
import signal
from contextlib import suppress
from pathlib import Path

SECONDS_BETWEEN_COUNTS = 0.1


class Swarm:
    """The processes that have inherited `variables`. Leaving the `with` block ends them. Only Linux shows them."""

    def __init__(self) -> None:
        name = os.urandom(8).hex()
        self.variables, self._mark = {"BURNISH_SWARM": name}, f"BURNISH_SWARM={name}".encode()

    def __enter__(self) -> "Swarm":
        return self

    def __exit__(self, *_: object) -> None:
        while members := self._members():
            for member in members:
                with suppress(ProcessLookupError):
                    os.kill(member, signal.SIGKILL)

    async def outgrows(self, most: int) -> None:
        """Return once there are more than so many."""
        await asyncio.sleep(SECONDS_BETWEEN_COUNTS)
        while len(self._members()) <= most:
            await asyncio.sleep(SECONDS_BETWEEN_COUNTS)

    def _members(self) -> list[int]:
        members = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if self._mark in (process / "environ").read_bytes():
                    members.append(int(process.name))
        return members
