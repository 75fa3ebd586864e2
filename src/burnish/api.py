"""The library's front door."""

import asyncio
import inspect
import logging
import os
from collections.abc import Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import asdict
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from burnish import checks as built_in
from burnish.checks.base import Check
from burnish.checks.commands import CommandCheck
from burnish.checks.functions import Function, FunctionCheck
from burnish.checks.scores import Scorer
from burnish.checks.suites import Judge
from burnish.core.budget import Budget
from burnish.core.errors import UsageError
from burnish.core.events import Event, Notice
from burnish.result import Result
from burnish.revisers.brief import ReviseFunction
from burnish.run.config import RunConfig, StrPath, read_price, score_checks
from burnish.run.recorder import Recorder
from burnish.run.runner import Runner
from burnish.text.draft import File
from burnish.workspace.project import store_folder

P = ParamSpec("P")
T = TypeVar("T")


def commission(
    *,
    text: str | None = None,
    paths: StrPath | Iterable[StrPath] = (),
    task: str | None = None,
    output: StrPath | None = None,
    checks: Iterable[Check | Function] = (),
    fixer: str | Iterable[str] = (),
    jobs: int | None = None,
    schema: StrPath | Mapping[str, Any] | None = None,
    maximize: str | Scorer | None = None,
    minimize: str | Scorer | None = None,
    target: float | None = None,
    rubric: StrPath | None = None,
    feedback: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    trim: str | None = None,
    allow: str | Iterable[str] = (),
    strategy: str | None = None,
    focus: int | None = None,
    model: object = None,
    critic: object = None,
    shared_context: bool = False,
    base_url: str | None = None,
    price: str | tuple[float, float] | None = None,
    reviser: ReviseFunction | None = None,
    agent: str | None = None,
    agent_timeout: float | None = None,
    budget: Budget | None = None,
    rounds: int | None = None,
    max_total_tokens: int | None = None,
    max_cost: float | None = None,
    max_seconds: float | None = None,
    seed_seconds: float | None = None,
    store: StrPath | bool = False,
    attempts: int | None = None,
    patience: int | None = None,
    strict: bool = False,
    ignore: str | Iterable[str] = (),
    protect: str | Iterable[str] = (),
    since: str | None = None,
    check_timeout: float | None = None,
    sandbox: bool = False,
    expose: StrPath | Iterable[StrPath] = (),
    encoding: str | None = None,
    seed: int | None = None,
    playbook: str | None = None,
    suite: StrPath | None = None,
    holdout: StrPath | None = None,
    judge: Judge | None = None,
) -> tuple[RunConfig, StrPath | bool]:
    """Refine `text`, the files at `paths`, or a first draft written from `task`, until the checks pass.

    Nothing is written until `Result.apply()`. Bad arguments or input raise `BurnishError`. A model or
    check that fails on the way does not: the result holds the best draft so far, with `stop="error"`.
    """
    if text is not None and not isinstance(text, str):
        raise UsageError(f"text must be a string, not {type(text).__name__}")
    if budget is not None and not isinstance(budget, Budget):
        raise UsageError(f"budget must be a Budget, not {type(budget).__name__}")
    caps: dict[str, Any] = {"rounds": rounds, "tokens": max_total_tokens, "cost": max_cost, "seconds": max_seconds}
    for name, value in asdict(budget).items() if budget else ():
        if caps[name] is not None and value != getattr(Budget(), name):
            raise UsageError(f"give the limit on {name} either by itself or in the budget, not both")
        caps[name] = value if caps[name] is None else caps[name]
    if isinstance(checks, str) or not isinstance(checks, Iterable):
        raise UsageError("checks must be a list, such as [my_function, checks.command('codespell {files}')]")
    config = RunConfig(
        text=None if text is None else File(text),
        paths=_several(paths),
        task=task,
        output=output,
        encoding=encoding,
        checks=[
            *([] if schema is None else [built_in.schema(schema)]),
            *map(_as_check, checks),
            *score_checks(maximize, minimize, target),
        ],
        fixers=[CommandCheck(line) for line in _several(fixer)],
        jobs=jobs,
        strict=strict,
        ignore=_several(ignore),
        protect=_several(protect),
        since=since,
        sandbox=sandbox,
        expose=_several(expose),
        reviser=reviser,
        agent=agent,
        agent_timeout=agent_timeout,
        check_timeout=check_timeout,
        rubric=rubric,
        feedback=_several(feedback),
        keep=_several(keep),
        trim=trim,
        allow=_several(allow),
        strategy=strategy,
        focus=focus,
        models=model if isinstance(model, list | tuple) else [] if model is None else [model],
        critic=critic,
        shared_context=shared_context,
        price=read_price(price),
        seed_seconds=seed_seconds,
        base_url=base_url,
        attempts=attempts,
        patience=patience,
        seed=seed,
        playbook=playbook,
        suite=suite,
        holdout=holdout,
        judge=judge,
        **caps,
    )
    return config, store


def _running(make: Callable[P, tuple[RunConfig, StrPath | bool]]) -> Callable[P, Coroutine[Any, Any, Result]]:
    """A batch takes the same keywords as one run, so they are written once."""

    async def arefine(*arguments: P.args, **keywords: P.kwargs) -> Result:
        config, store = make(*arguments, **keywords)
        recorder = Recorder(store_folder() if store is True else Path(store), log) if store else None
        return await Runner(config, log, recorder=recorder).run()

    vars(arefine)["__signature__"] = inspect.signature(make).replace(return_annotation=Result)
    arefine.__qualname__, arefine.__doc__ = "arefine", make.__doc__
    return arefine


def _several(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def _as_check(check: Check | Function) -> Check:
    if isinstance(check, Check):
        return check
    if not callable(check):
        raise UsageError(f"{check!r} is not a check; give a function, or checks.command(...) for a command")
    return FunctionCheck(check)


def log(event: Event) -> None:
    if isinstance(event, Notice):
        logging.getLogger("burnish").warning("%s", event.text)


def blocking(function: Callable[P, Coroutine[Any, Any, T]], name: str) -> Callable[P, T]:
    def blocked(*arguments: P.args, **keywords: P.kwargs) -> T:
        work = function(*arguments, **keywords)
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            pass
        else:
            return _in_a_thread(work)
        return asyncio.run(work)

    vars(blocked)["__wrapped__"] = function  # so that help() shows the arguments
    blocked.__name__ = blocked.__qualname__ = name
    blocked.__doc__ = function.__doc__
    return blocked


def _in_a_thread(work: Coroutine[Any, Any, T]) -> T:
    """A notebook's thread already runs an event loop, and cannot run a second."""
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


arefine = _running(commission)
refine = blocking(arefine, "refine")
