"""What `refine` and `check` share: from flags to an order, and running it with progress and signals."""

import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from burnish import checks
from burnish.checks.commands import CommandCheck
from burnish.core.errors import UsageError
from burnish.result import Result
from burnish.run.config import RunConfig, read_price, score_checks
from burnish.ui.options import RefineOptions, Spending
from burnish.ui.progress import Watcher
from burnish.ui.screen import Screen
from burnish.ui.settings import T, load_settings
from burnish.ui.status import BLOCKED, FAILED, INTERRUPTED, PASSED
from burnish.ui.telemetry import exporting
from burnish.workspace.reading import decode, read_at_most

R = TypeVar("R")


def config_of(paths: Sequence[str], flags: T) -> tuple[RunConfig, T]:
    """The order, and the flags with the project's settings under them."""
    settings = load_settings(Path.cwd())
    options = settings.under(flags)
    piped = "-" in paths
    if piped and len(paths) > 1:
        raise UsageError("- (standard input) cannot be combined with other paths")

    def folder(*given: object) -> Path | None:
        """A command runs beside the settings file that names it."""
        return None if any(given) else settings.folder

    config = RunConfig(
        text=decode(read_at_most(sys.stdin.buffer, "standard input"), "standard input", options.encoding)
        if piped
        else None,
        paths=() if piped else paths,
        protect=options.protect or (),
        encoding=options.encoding,
        checks=[
            *([checks.schema(options.schema)] if options.schema else []),
            *([checks.arithmetic()] if options.arithmetic else []),
            *(CommandCheck(line, folder(flags.check)) for line in options.check or ()),
            *score_checks(options.maximize, options.minimize, options.target, folder(flags.maximize, flags.minimize)),
        ],
        jobs=options.jobs,
        strict=bool(options.strict),
        ignore=options.ignore or (),
        since=options.since,
        check_timeout=options.check_timeout,
        sandbox=bool(options.sandbox),
        expose=options.expose or (),
        rubric=options.rubric,
        suite=options.suite,
        task=options.task,
        models=options.model or (),
        critic=options.critic,
        **spending(options),
    )
    if isinstance(options, RefineOptions) and isinstance(flags, RefineOptions):
        config = replace(
            config,
            strategy=options.strategy,
            feedback=options.feedback or (),
            review=bool(options.review),
            keep=options.keep or (),
            trim=options.trim,
            allow=options.allow or (),
            focus=options.focus,
            shared_context=bool(options.shared_context),
            seed_seconds=options.seed_seconds,
            output=options.output,
            fixers=[CommandCheck(line, folder(flags.fixer)) for line in options.fixer or ()],
            agent=options.agent,
            agent_folder=folder(flags.agent),
            agent_timeout=options.agent_timeout,
            rounds=options.rounds,
            attempts=options.attempts,
            patience=options.patience,
            seed=options.seed,
            playbook=options.playbook,
            holdout=options.holdout,
        )
    return config, options


def spending(options: Spending) -> dict[str, Any]:
    """The order's fields for the flags that were given."""
    given = {"tokens": options.max_total_tokens, "cost": options.max_cost, "seconds": options.max_seconds}
    others = {"price": read_price(options.price), "base_url": options.base_url}
    return {name: value for name, value in (given | others).items() if value is not None}


def measuring(config: RunConfig) -> RunConfig:
    """The same judges, and no revising."""
    if not (config.checks or config.rubric or config.suite):
        raise UsageError(
            "there is nothing to measure with: give a --check, --schema, --rubric, --suite, --maximize or --minimize"
        )
    unset: dict[str, Any] = dict.fromkeys(
        ("agent", "output", "strategy", "seed_seconds", "seed", "playbook", "holdout")
    )
    return replace(config, rounds=0, attempts=1, feedback=(), fixers=(), **unset)


@contextmanager
def watching(*, rounds: bool) -> Iterator[Watcher]:
    watcher = Watcher(Screen(sys.stderr), rounds=rounds)
    try:
        with exporting(watcher):
            yield watcher
    finally:
        watcher.close()


def run(work: Coroutine[Any, Any, R], interrupt: Callable[[], None]) -> R:
    """A signal ends the work in flight, and leaves the job to finish properly."""

    async def with_signals() -> R:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
                asyncio.get_running_loop().add_signal_handler(number, interrupt)
        return await work

    return asyncio.run(with_signals())


def exit_status(result: Result) -> int:
    winner = result._history.winner
    finished = result.passed or (winner and not winner.best.reports)  # with no checks there is nothing to fail
    return {"interrupted": INTERRUPTED, "error": FAILED}.get(result.stop, PASSED if finished else BLOCKED)
