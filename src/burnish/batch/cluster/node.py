"""The part of a batch that runs on one node of a cluster. It holds no state that is not the driver's too."""

import asyncio
import io
import itertools
import os
import tarfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from burnish.batch.executor import LocalExecutor
from burnish.checks.base import Check
from burnish.checks.commands.check import CommandCheck
from burnish.checks.scores import ScoreCheck, command_of
from burnish.core.budget import Spend
from burnish.core.chat import Price, Prompt, Reply
from burnish.core.errors import BurnishError
from burnish.core.events import Event, Notice
from burnish.core.stopping import Ending
from burnish.models.metering.journal import Grant
from burnish.run.options.config import RunConfig
from burnish.workspace.scratch import Scratch

Message = tuple[int, str, tuple[Any, ...]]
"""A message from a node to the driver: the number of the item's work, the action to take, and its arguments."""


class NodeWorker:
    """The Ray actor that runs items on one node. The driver polls it and is never called, so needs no address."""

    def __init__(self) -> None:
        self.outbox: asyncio.Queue[Message] = asyncio.Queue()
        self.questions: dict[int, asyncio.Future[Grant | Ending]] = {}
        self.numbers = itertools.count()
        self._work: set[asyncio.Task[None]] = set()

    async def prepare(self, pickled: bytes, project: bytes, root: Path, cwd: Path, at_once: int) -> None:
        """Unpack the project on this node, and make its executor. `root` and `cwd` are the driver's paths.

        The config is unpickled only here, once the files that it names are in place.
        """
        from ray import cloudpickle

        self._scratch = Scratch()
        self._folder = self._scratch.path / "project"
        with tarfile.open(fileobj=io.BytesIO(project)) as archive:
            archive.extractall(self._folder, filter="data")
        (here := self._folder / cwd.relative_to(root)).mkdir(parents=True, exist_ok=True)
        (self._folder / ".git").mkdir()  # it marks the project's root
        os.chdir(here)
        self._worker = LocalExecutor(_moved(cloudpickle.loads(pickled), root, self._folder), self._emit, at_once, ())

    async def start(
        self, number: int, changes: Mapping[str, Any], replies: list[tuple[str, Reply]], rooms: dict[str, int]
    ) -> None:
        async def work() -> None:
            try:
                self.outbox.put_nowait(
                    (number, "end", (await self._worker.run(changes, _Remote(self, number, replies, rooms)),))
                )
            except BurnishError as error:
                self.outbox.put_nowait((number, "end", (error,)))

        self._work.add(task := asyncio.create_task(work()))
        task.add_done_callback(self._work.discard)

    async def messages(self) -> list[Message]:
        return [await self.outbox.get(), *(self.outbox.get_nowait() for _ in range(self.outbox.qsize()))]

    async def answer(self, question: int, answer: Grant | Ending) -> None:
        if not (waiting := self.questions.pop(question)).done():
            waiting.set_result(answer)

    async def close(self) -> None:
        for task in self._work:
            task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)
        await self._worker.close()
        self._scratch.close()

    def _emit(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.outbox.put_nowait((0, "notice", (event,)))


class _Remote:
    """An item's journal on a node. It forwards reservations and spending to the driver, which keeps the budget."""

    def __init__(self, node: NodeWorker, number: int, replies: list[tuple[str, Reply]], rooms: dict[str, int]) -> None:
        self._node, self._number, self.replies = node, number, replies
        self._rooms = rooms

    def recorded(self, key: str) -> Reply | None:
        return dict(self.replies).get(key)

    def forget(self, key: str) -> None:
        self._send("forget", key)

    async def reserve(self, prompt: Prompt, price: Price | None) -> Grant | Ending:
        question = next(self._node.numbers)
        self._node.questions[question] = answer = asyncio.Future[Grant | Ending]()
        self._send("reserve", question, prompt, price)
        return await answer

    def settle(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None:
        self._send("settle", call, key, spend, reply)

    def room_to_think(self, model: str) -> int:
        return self._rooms.get(model, 0)

    def note_room_to_think(self, model: str, tokens: int) -> None:
        self._send("note_room_to_think", model, tokens)

    def slow_down(self, seconds: float) -> None:
        self._send("slow_down", seconds)

    def _send(self, what: str, *arguments: object) -> None:
        self._node.outbox.put_nowait((self._number, what, arguments))


def _moved(config: RunConfig, old: Path, new: Path) -> RunConfig:
    """Return the config with its commands' folders moved from `old` to `new`. They run beside their settings file."""

    def folder(path: Path | None) -> Path | None:
        return path and new / path.relative_to(old)

    def check(given: Check) -> Check:
        if (command := command_of(given)) is None:
            return given
        command = CommandCheck(command.line, folder(command.folder))
        if isinstance(given, ScoreCheck):
            return ScoreCheck(command, maximize=given.goal.maximize, target=given.goal.target)
        return command

    fixers = [CommandCheck(fixer.line, folder(fixer.folder)) for fixer in config.fixers]
    agent, grade = folder(config.agent_folder), folder(config.grade_folder)
    return replace(config, checks=[*map(check, config.checks)], fixers=fixers, agent_folder=agent, grade_folder=grade)
