"""What is slow to set up, and so is shared by the runs of a batch: loaded models, the sandbox and work copies."""

import os
import threading
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path

from burnish import models
from burnish.core.chat import Model
from burnish.core.events import Emit
from burnish.run.config import RunConfig
from burnish.workspace.copy import WorkCopy
from burnish.workspace.sandbox import Sandbox
from burnish.workspace.scope import Scope


class Resources:
    """Sets each resource up on first use, and closes them all at the end."""

    def __init__(self, config: RunConfig, emit: Emit, *, at_once: int = 1, left_out: Collection[str] = ()) -> None:
        """`left_out` are files that the work copies do without."""
        self._config, self._emit, self._at_once, self._left_out = config, emit, at_once, left_out
        self._models: dict[object, Future[Model]] = {}
        self._copies: list[WorkCopy] = []
        self._idle: list[WorkCopy] = []

    @cached_property
    def sandbox(self) -> Sandbox | None:
        return Sandbox(self._config.expose) if self._config.sandbox else None

    def model(self, spec: object) -> Future[Model]:
        """Start to load a model, once, in a thread.

        Importing a model library takes seconds, in which a signal or the time cap must be heard.
        """
        key = spec if isinstance(spec, str) else id(spec)
        if key not in self._models:
            self._models[key] = loading = Future[Model]()

            def work() -> None:
                try:
                    loading.set_result(models.load(spec, self._config.base_url, self._emit, self._at_once))
                except BaseException as error:
                    loading.set_exception(error)

            loading.set_running_or_notify_cancel()
            threading.Thread(target=work, daemon=True).start()
        return self._models[key]

    def borrow_copy(self, scope: Scope, named: Sequence[Path], config: RunConfig) -> WorkCopy:
        """Lend an idle work copy, or a new one, reset for this run."""
        if self._idle:
            copy = self._idle.pop()
        else:
            hidden = os.fspath(config.holdout) if config.holdout else None
            copy = WorkCopy(scope, self._left_out, named, self._emit, hidden)
            self._copies.append(copy)
        copy.start_afresh(config.companions)
        return copy

    def return_copy(self, copy: WorkCopy) -> None:
        self._idle.append(copy)

    async def close(self) -> None:
        for copy in self._copies:
            copy.close()
        for loading in self._models.values():
            if loading.done() and not loading.exception():
                await loading.result().close()
