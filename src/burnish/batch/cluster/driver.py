"""Run a batch's items on Ray: one actor on each node, and the caps, the back-off and the results here.

Each call takes two messages to this process and two writes to its SQLite file, so expect some hundreds a second at
most. Every call in flight reserves its worst case, so a large batch narrows well before its cap is spent.
"""

import asyncio
import io
import itertools
import logging
import os
import socket
import tarfile
import time
from collections.abc import Collection, Coroutine, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import ray
from ray import cloudpickle
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from burnish import models
from burnish.batch.cluster.node import NodeWorker
from burnish.batch.executor import Outcome
from burnish.batch.shared_budget import ItemBudget
from burnish.core.errors import BurnishError, CheckError, UsageError
from burnish.core.events import Emit, Notice
from burnish.run.inputs import command_lines, judges_of
from burnish.run.options.config import RunConfig
from burnish.run.summary import refusal
from burnish.workspace.command_files import files_named
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.scope import Scope
from burnish.workspace.project import project_root

LARGEST_PROJECT = 500 << 20
LOSSES = 3
"""How many workers may die with an item before it is given up, since the item may be what kills them."""
LOOK_AGAIN = 2.0
"""Seconds between searches for new nodes."""
GATHERING = 20.0
"""Seconds that the first items wait for every node to be ready."""
LONGEST_WAIT = 300.0
"""Seconds without a ready node, after which the batch fails."""


@dataclass(eq=False)
class _RunningItem:
    item_budget: ItemBudget
    ended: asyncio.Future[Outcome | None]
    """The item's outcome, or None if its worker was lost."""
    reserving: set[asyncio.Task[None]] = field(default_factory=set)


@dataclass(eq=False)
class _Node:
    actor: Any
    processors: float
    ready: bool = False
    work: dict[int, _RunningItem] = field(default_factory=dict)


class Cluster:
    """An executor that sends each item to the least busy node of a Ray cluster."""

    def __init__(self, address: str, config: RunConfig, emit: Emit, at_once: int, left_out: Collection[str]) -> None:
        self._address = address
        self._config = config
        self._emit = emit
        self._at_once = at_once
        self._left_out = left_out
        self._numbers = itertools.count(1)
        self._nodes: dict[str, _Node] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._failure: BurnishError | None = None
        self._connected = 0.0
        self._started_ray = False

    async def run(self, changes: Mapping[str, Any], journal: ItemBudget, item: object = None) -> Outcome:
        """Run one item. If its worker dies, send it to another with the replies that it has had."""
        for _ in range(LOSSES):
            node, number = await self._least_busy(), next(self._numbers)
            node.work[number] = work = _RunningItem(journal, asyncio.get_running_loop().create_future())
            try:
                node.actor.start.remote(number, changes, journal.replies, journal.rooms)
                if outcome := await work.ended:
                    return outcome
            finally:
                del node.work[number]
                for task in work.reserving:
                    task.cancel()
                journal.write_off()
        return Outcome(refusal(f"its worker died {LOSSES} times"))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        for node in self._nodes.values():
            with suppress(RayError, TimeoutError):
                await asyncio.wait_for(node.actor.close.remote(), 10 * node.ready)
            ray.kill(node.actor)
        if self._started_ray:
            ray.shutdown()

    def _connect(self) -> None:
        """Join the cluster and upload the project.

        This waits for the first item, since a finished batch needs no cluster.
        """
        config, cwd = self._config, Path.cwd()
        config = replace(config, models=[models.spec_of(model, None) for model in config.models or [None]])
        try:
            pickled = cloudpickle.dumps(config)  # type: ignore[no-untyped-call]
        except Exception as error:
            raise UsageError(f"a check or model of this batch cannot be sent to a cluster: {error}") from None
        project = _packed(config, self._left_out, self._emit)
        if not ray.is_initialized():
            _join(self._address)
            self._started_ray = True
        self._setup = pickled, ray.put(project), project_root(cwd), cwd, self._at_once
        self._connected = time.monotonic()
        self._spawn(self._watch_nodes())

    async def _least_busy(self) -> _Node:
        if not self._connected:
            self._connect()
        deadline = time.monotonic() + LONGEST_WAIT
        while not (ready := [node for node in self._nodes.values() if node.ready]) or self._gathering:
            if self._failure:
                raise self._failure
            if time.monotonic() > deadline:
                raise CheckError(f"the cluster has had no node to work on for {LONGEST_WAIT:g} s")
            await asyncio.sleep(0.05)
        return min(ready, key=lambda node: len(node.work) / node.processors)

    @property
    def _gathering(self) -> bool:
        """Whether to keep waiting for nodes that are still starting.

        The first items wait a little for every node, or the first to be ready would get them all.
        """
        return time.monotonic() < self._connected + GATHERING and not all(node.ready for node in self._nodes.values())

    async def _watch_nodes(self) -> None:
        """Keep starting a worker on each node that has none, since nodes may come, go and come back."""
        actors = ray.remote(NodeWorker)
        while True:
            for info in await asyncio.to_thread(ray.nodes):
                name, processors = info["NodeID"], info["Resources"].get("CPU", 0)
                if info["Alive"] and processors and name not in self._nodes and len(self._nodes) < self._at_once:
                    pinned = NodeAffinitySchedulingStrategy(name, soft=False)
                    actor = actors.options(num_cpus=0, scheduling_strategy=pinned).remote()
                    self._nodes[name] = _Node(actor, processors)
                    self._spawn(self._serve(name, self._nodes[name]))
            await asyncio.sleep(LOOK_AGAIN)

    async def _serve(self, name: str, node: _Node) -> None:
        try:
            await node.actor.prepare.remote(*self._setup)
            node.ready = True
            while True:
                for number, what, arguments in await node.actor.messages.remote():
                    self._handle_message(node, number, what, arguments)
        except BurnishError as error:  # from a node, it comes wrapped in its traceback
            self._failure = self._failure or getattr(error, "cause", error)
        except RayError as error:
            last_words = str(error).strip().rpartition("\n")[2][:300]
            if not node.ready and (isinstance(error, RayTaskError) or "import" in str(error).lower()):
                self._failure = UsageError(f"a node cannot run the batch; does it have this Burnish? {last_words}")
            elif node.work:
                self._emit(
                    Notice("A worker was lost. The items that it held go to another, with the replies they had.")
                )
        finally:
            if not asyncio.current_task().cancelling():  # type: ignore[union-attr]
                self._remove_node(name)

    def _remove_node(self, name: str) -> None:
        """Forget a node, and end its items: with the batch's failure, or else as lost."""
        node = self._nodes.pop(name)
        for work in node.work.values():
            if work.ended.done():
                continue
            if self._failure:
                work.ended.set_exception(self._failure)
            else:
                work.ended.set_result(None)

    def _handle_message(self, node: _Node, number: int, what: str, arguments: tuple[Any, ...]) -> None:
        if what == "notice":
            self._emit(*arguments)
        elif (work := node.work.get(number)) is None or work.ended.done():
            return
        elif what == "reserve":
            work.reserving.add(self._spawn(self._reserve(node, work, *arguments)))
        elif what != "end":
            getattr(work.item_budget, what)(*arguments)
        elif isinstance(arguments[0], BurnishError):
            work.ended.set_exception(arguments[0])
        else:
            work.ended.set_result(arguments[0])

    async def _reserve(self, node: _Node, work: _RunningItem, question: int, *call: Any) -> None:
        try:
            node.actor.answer.remote(question, await work.item_budget.reserve(*call))
        except BurnishError as error:
            work.ended.set_exception(error)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)
        return task


def _join(address: str) -> None:
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if address != "auto" and not (host and port.isdigit()):
        raise UsageError(f"--ray takes the head's address, such as 10.0.0.5:6379, or auto; not {address!r}")
    try:
        if address != "auto":  # Ray itself would try for minutes
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, OverflowError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0]
        raise UsageError(f"no Ray cluster can be joined at {address}: {cause}") from None


def _packed(config: RunConfig, left_out: Collection[str], emit: Emit) -> bytes:
    """Pack the project as a check would see it, without its dependency folders and its history."""
    lines = command_lines(config)
    named = [path for line in lines for path in files_named(*line)]
    named += [Path(name).absolute() for name in judges_of(config)]
    packed = io.BytesIO()
    with (
        closing(WorkCopy(Scope(Path.cwd()), left_out, named, emit)) as copy,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        if named or lines:
            _add_files(tar, copy.mirror.of(copy.root), copy.mirror.scratch)
    return packed.getvalue()


def _add_files(tar: tarfile.TarFile, top: Path, scratch: Path) -> None:
    """Add the files under `top`, except `.git` and links that lead out of `scratch`."""
    size = 0
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for name in files:
            path = Path(folder, name)
            if not (path.is_file() and path.resolve().is_relative_to(scratch)):
                continue
            size += path.stat().st_size
            if size > LARGEST_PROJECT:
                raise UsageError(f"the project is over {LARGEST_PROJECT >> 20} MB, too much to send to each node")
            tar.add(path.resolve(), os.path.relpath(path, top))
