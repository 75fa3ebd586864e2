"""The library's functions, `refine` and `arefine`. Their keywords are declared in `run/options.py`."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, get_type_hints

from burnish.core.errors import ArgumentError
from burnish.core.events import Event, Notice
from burnish.result import Result
from burnish.run.arguments import require_right_kinds
from burnish.run.config import configure
from burnish.run.listener import Listener, OnEvent
from burnish.run.options import Options, StrPath
from burnish.run.recorder import Recorder
from burnish.run.review_function import FunctionPerson, ReviewFunction
from burnish.run.runner import Runner
from burnish.workspace.project import store_folder

P = ParamSpec("P")
T = TypeVar("T")
Arguments = TypeVar("Arguments")


@dataclass(frozen=True, kw_only=True)
class RefineArguments(Options):
    store: StrPath | bool = False
    on_event: OnEvent | None = None
    review: ReviewFunction | None = None


async def _refine(arguments: RefineArguments) -> Result:
    """Refine `text`, the files at `paths`, or a first draft written from `task`, until the checks pass.

    Nothing is written until `Result.apply()`. Bad arguments or input raise `BurnishError`. A model or
    check that fails on the way does not: the result holds the best draft so far, with `stop="error"`.
    """
    require_right_kinds(arguments)
    config = replace(configure(arguments), review=arguments.review is not None)
    listener = Listener(arguments.on_event)

    def emit(event: Event) -> None:
        log(event)
        listener.note(event)

    recorder = None
    if arguments.store:
        folder = store_folder() if isinstance(arguments.store, int) else Path(arguments.store)
        recorder = Recorder(folder, emit)
    person = FunctionPerson(arguments.review) if arguments.review else None
    result = await Runner(config, emit, recorder=recorder, person=person).run()
    await listener.finish(result)
    return result


def log(event: Event) -> None:
    """Send a run's notices to the logger `burnish`."""
    if isinstance(event, Notice):
        logging.getLogger("burnish").warning("%s", event.text)


def public_functions(
    name: str, parameters: Callable[P, Arguments], work: Callable[[Arguments], Coroutine[Any, Any, T]]
) -> tuple[Callable[P, T], Callable[P, Coroutine[Any, Any, T]]]:
    """Make the blocking and the async form of a function, whose parameters are the fields of a dataclass.

    Type checkers, editors and `help()` all see those parameters.
    """
    signature = inspect.signature(parameters).replace(return_annotation=get_type_hints(work)["return"])

    def bind(called: str, *arguments: P.args, **keywords: P.kwargs) -> Arguments:
        try:
            signature.bind(*arguments, **keywords)
        except TypeError as error:
            raise ArgumentError(f"{called}() {error}") from None
        return parameters(*arguments, **keywords)

    def blocking(*arguments: P.args, **keywords: P.kwargs) -> T:
        return _wait_for(work(bind(name, *arguments, **keywords)))

    async def awaitable(*arguments: P.args, **keywords: P.kwargs) -> T:
        return await work(bind(f"a{name}", *arguments, **keywords))

    for function, called in ((blocking, name), (awaitable, f"a{name}")):
        vars(function)["__signature__"] = signature
        function.__name__ = function.__qualname__ = called
        function.__module__, function.__doc__ = "burnish", work.__doc__
    return blocking, awaitable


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


refine, arefine = public_functions("refine", RefineArguments, _refine)
