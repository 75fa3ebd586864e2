"""What the library's functions share: a blocking and an async form with one signature, and the log of notices."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, ParamSpec, TypeVar, get_type_hints

from burnish.core.errors import ArgumentError
from burnish.core.events import Event, Notice

P = ParamSpec("P")
T = TypeVar("T")
Arguments = TypeVar("Arguments")


def log(event: Event) -> None:
    """Send a run's notices to the logger `burnish`."""
    if isinstance(event, Notice):
        logging.getLogger("burnish").warning("%s", event.text)


def awaitable(
    name: str, parameters: Callable[P, Arguments], work: Callable[[Arguments], Coroutine[Any, Any, T]]
) -> Callable[P, Coroutine[Any, Any, T]]:
    """Make an async function whose parameters are the fields of a dataclass, for type checkers and `help()` too."""

    async def function(*arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            given = parameters(*arguments, **keywords)
        except TypeError as error:
            raise ArgumentError(f"{name}() {str(error).partition('() ')[2]}") from None
        return await work(given)

    _describe(function, name, parameters, work)
    return function


def blocking(
    name: str, parameters: Callable[P, Arguments], work: Callable[[Arguments], Coroutine[Any, Any, T]]
) -> Callable[P, T]:
    """Make the same function in a form that waits for its result."""
    start = awaitable(name, parameters, work)

    def function(*arguments: P.args, **keywords: P.kwargs) -> T:
        return _wait_for(start(*arguments, **keywords))

    _describe(function, name, parameters, work)
    return function


def _describe(function: Callable[..., object], name: str, parameters: Callable[..., object], work: object) -> None:
    returned = get_type_hints(work)["return"]
    vars(function)["__signature__"] = inspect.signature(parameters).replace(return_annotation=returned)
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__doc__ = "burnish", work.__doc__


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, whether or not this thread already runs an event loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_a_thread(work)
    return asyncio.run(work)


def _in_a_thread(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine in a thread of its own. A notebook's thread has an event loop, and cannot run a second."""
    with ThreadPoolExecutor(1) as pool:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        loop = runner.get_loop()
        try:
            return pool.submit(runner.run, work, context=copy_context()).result()
        except KeyboardInterrupt:
            for task in asyncio.all_tasks(loop):
                loop.call_soon_threadsafe(task.cancel)
            raise
        finally:
            pool.submit(runner.close)
