"""`--review` on a terminal."""

import asyncio
import os
import sys
from collections.abc import Sequence

from burnish.core.edits.hunks import Hunk, apply
from burnish.core.errors import UsageError
from burnish.report.diffs import show_diff
from burnish.report.progress import Watcher
from burnish.report.screen import Screen, inert
from burnish.run.approval import Answers
from burnish.text.draft import Draft
from burnish.text.patch import unified_diff

LONGEST_SHOWN = 4000


class Terminal:
    """Asks the person at the terminal about each hunk, and for feedback."""

    def __init__(self, watcher: Watcher, *, piped: bool) -> None:
        """`piped`: standard input held the draft, so the keys come from the terminal itself."""
        self._watcher, self._screen = watcher, Screen(sys.stderr)
        try:
            self._keys = os.open("/dev/tty", os.O_RDONLY) if piped else sys.stdin.fileno()
        except OSError:
            self._keys = -1
        if not os.isatty(self._keys):
            raise UsageError("--review needs a terminal; unattended, give what you want as --feedback")

    async def approve(self, draft: Draft, hunks: Sequence[Hunk], feedback: Sequence[str], *, first: bool) -> Answers:
        """Ask which hunks to take, which feedback is met, and what more is wanted."""
        self._watcher.close()
        taken: list[Hunk] = []
        still_open = list(feedback)
        try:
            if first and len(draft.files) == 1:
                self._screen.line(next(iter(draft.files.values())).text[:LONGEST_SHOWN])
            choice = ""
            for number, hunk in enumerate(hunks, 1):
                if choice != "a":
                    show_diff(self._screen, unified_diff(draft, apply(draft, [hunk])))
                    question = f"Hunk {number} of {len(hunks)}: take it? [Y]es, [n]o, [a]ll, [s]top: "
                    choice = await self._choose(question, "ynas")
                if choice in "ya":
                    taken.append(hunk)
            if taken:
                await self._remove_met(still_open)
            await self._add_feedback(still_open)
        except EOFError:
            return Answers(taken, still_open, stop=True)
        return Answers(taken, still_open)

    async def _remove_met(self, still_open: list[str]) -> None:
        for item in list(still_open):
            if await self._choose(f'Is "{item}" met? [Y]es, [n]o, [s]top: ', "yns") == "y":
                still_open.remove(item)

    async def _add_feedback(self, still_open: list[str]) -> None:
        while line := await self._read('Feedback (Enter for none, "stop" to end the run): '):
            if line.lower() in ("stop", "s", "q"):
                raise EOFError
            if line not in still_open:
                still_open.append(line)

    async def _choose(self, question: str, letters: str) -> str:
        """Ask until one of `letters` is typed; the first is the default. Stopping raises `EOFError`."""
        while True:
            choice = (await self._read(question)).lower()[:1] or letters[0]
            if choice in "sq":
                raise EOFError
            if choice in letters:
                return choice

    async def _read(self, question: str) -> str:
        """Read a line without blocking, so that a signal or the time cap can end the wait."""
        print(inert(question), end="", file=sys.stderr, flush=True)
        typed, loop = asyncio.Event(), asyncio.get_running_loop()
        loop.add_reader(self._keys, typed.set)
        try:
            await typed.wait()
            line = os.read(self._keys, 4096)
        except OSError:
            line = b""
        finally:
            loop.remove_reader(self._keys)
        if not line:
            raise EOFError
        return line.decode("utf-8", "replace").strip()
