"""What is slow to set up, and so is shared by the runs of a batch: models, sources and work copies."""

import os
import threading
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Future
from functools import cached_property, partial
from pathlib import Path

from burnish import models
from burnish.core.chat import Model, Price
from burnish.core.events import Emit
from burnish.models.metering.client import Habits, MeteredClient
from burnish.models.metering.meter import Meter
from burnish.run.inputs import sources_of
from burnish.run.options.config import RunConfig
from burnish.text.draft import File
from burnish.workspace.confinement.policy import Confinement
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.scope import Scope


class Resources:
    """Sets each resource up on first use, and closes them all at the end."""

    def __init__(self, config: RunConfig, emit: Emit, *, at_once: int = 1, left_out: Collection[str] = ()) -> None:
        """`at_once` is how many runs share the resources at a time. `left_out` names files that are not copied."""
        self._config, self._emit, self._at_once, self._left_out = config, emit, at_once, left_out
        self._models: dict[object, Future[Model]] = {}
        self._habits: dict[object, Habits] = {}
        self._copies: list[WorkCopy] = []
        self._idle: list[WorkCopy] = []
        self.confinement = Confinement(config.policy)

    @cached_property
    def sources(self) -> dict[str, File]:
        return sources_of(self._config, self._emit)

    def model(self, spec: object) -> Future[Model]:
        """Start to load a model, once, in a thread.

        Importing a model library takes seconds, in which a signal or the time cap must be heard.
        """
        key = _key(spec)
        if key not in self._models:
            self._models[key] = loading = Future[Model]()

            def work() -> None:
                try:
                    loading.set_result(models.load(spec, self._config.model_options, self._emit, self._at_once))
                except BaseException as error:
                    loading.set_exception(error)

            loading.set_running_or_notify_cancel()
            threading.Thread(target=work, daemon=True).start()
        return self._models[key]

    def prepare(self, spec: object) -> None:
        """Start to load a hosted model that may be needed, so that the first checks hide its library's import."""
        if not models.is_embedded(models.name_of(spec)):
            self.model(spec)

    def _habits_of(self, spec: object) -> Habits:
        """Return the shared record of what this model's replies have shown about it so far."""
        if _key(spec) not in self._habits:
            self._habits[_key(spec)] = Habits(models.name_of(spec))
        return self._habits[_key(spec)]

    def client(self, meter: Meter, spec: object, *, judging: bool = False) -> MeteredClient:
        price = Price(*self._config.price) if self._config.price else None
        return MeteredClient(meter, spec, partial(self.model, spec), self._habits_of(spec), price, judging=judging)

    def borrow_copy(
        self, scope: Scope, named: Sequence[Path], config: RunConfig, beside: Mapping[str, File] | None = None
    ) -> WorkCopy:
        """Lend an idle work copy, or a new one, reset for this run. It has the files `beside` as the project's."""
        if self._idle:
            copy = self._idle.pop()
        else:
            hidden = os.fspath(config.holdout_file) if config.holdout_file else None
            copy = WorkCopy(scope, self._left_out, named, self._emit, hidden)
            self._copies.append(copy)
        copy.start_afresh(beside or {name: File(text) for name, text in config.companions.items()})
        return copy

    def return_copy(self, copy: WorkCopy) -> None:
        self._idle.append(copy)

    async def close(self) -> None:
        for copy in self._copies:
            copy.close()
        for loading in self._models.values():
            if loading.done() and not loading.exception():
                await loading.result().close()


def _key(spec: object) -> object:
    return spec if isinstance(spec, str) else id(spec)
