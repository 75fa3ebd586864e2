"""One client for each model in a process, so that a service keeps its connections from one run to the next.

A connection belongs to one event loop, and each blocking `refine` has a loop of its own. So the shared clients all run
on one loop, in a thread.
"""

import asyncio
import os
import threading
import weakref
from functools import cache, lru_cache

from burnish.core.chat import Prompt, Reply
from burnish.models.hosted.model import HostedModel
from burnish.models.options import ModelOptions

_making = threading.Lock()


class SharedModel:
    """Its connections are closed once it is no longer remembered, and no run holds it."""

    def __init__(self, model: HostedModel, loop: asyncio.AbstractEventLoop) -> None:
        self._model, self._loop, self.deprecation = model, loop, model.deprecation
        weakref.finalize(self, lambda: asyncio.run_coroutine_threadsafe(model.disconnect(), loop)).atexit = False

    @property
    def thinks(self) -> bool:
        return self._model.thinks

    async def complete(self, prompt: Prompt) -> Reply:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._model.complete(prompt), self._loop))

    async def close(self) -> None:
        """Leave it open for the next run."""


def shared_model(spec: str, options: ModelOptions) -> SharedModel:
    with _making:
        return _remembered(spec, options, os.getpid(), tuple(os.environb.items()))


@lru_cache(maxsize=16)
def _remembered(spec: str, options: ModelOptions, process: int, variables: object) -> SharedModel:
    """A client takes its key, address and proxy from the variables, and a forked process has no thread."""
    return SharedModel(HostedModel(spec, options), _loop_of(process))


@cache
def _loop_of(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="burnish-models", daemon=True).start()
    return loop
