"""What the commands that start a run share: from flags to a configuration, and running with progress and signals."""

import asyncio
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from burnish import checks
from burnish.batch.options import BatchOptions
from burnish.checks.commands.check import CommandCheck
from burnish.cli.flags import Flags
from burnish.cli.settings import load_settings
from burnish.cli.telemetry import exporting
from burnish.core.errors import UsageError
from burnish.report.progress import Watcher
from burnish.report.screen import Screen
from burnish.report.status import status_of
from burnish.result import Result
from burnish.run.options.config import RunConfig, configure
from burnish.run.options.declared import CommandOptions
from burnish.run.options.declaring import Group
from burnish.workspace.files.reading import decode, read_at_most

R = TypeVar("R")


@dataclass(frozen=True, kw_only=True)
class AllOptions(CommandOptions, BatchOptions):
    """Whatever a flag or a settings file can give."""


def config_of(paths: Sequence[str], flags: Flags, group: Group = Group.REVISING) -> tuple[RunConfig, AllOptions]:
    """Build the configuration of a command that takes the flags of `group`, with the project's settings under them."""
    settings = load_settings(Path.cwd())
    from_file = settings.left_by(flags, group)
    options = AllOptions(**from_file, **flags)
    piped = "-" in paths
    if piped and len(paths) > 1:
        raise UsageError("- (standard input) cannot be combined with other paths")
    folders = dict.fromkeys(from_file, settings.folder)  # a command runs beside the settings file that names it
    given_checks = [checks.arithmetic()] if options.arithmetic else []
    given_checks += (CommandCheck(line, folders.get("check")) for line in options.check)
    config = configure(replace(options, checks=given_checks, paths=() if piped else paths), folders)
    config = replace(config, review=options.review, no_write=options.no_write)
    if piped:
        data = read_at_most(sys.stdin.buffer, "standard input")
        config = replace(config, text=decode(data, "standard input", options.encoding))
    return config, options


def measuring(config: RunConfig) -> RunConfig:
    """Return a configuration with the same checks, that revises nothing."""
    if not (config.checks or config.rubric or config.suite):
        raise UsageError(
            "there is nothing to measure with: give a --check, --schema, --rubric, --suite, --ban, --max-words, "
            "--maximize or --minimize. "
            "`burnish init` finds a project's own checks"
        )
    unset: dict[str, Any] = dict.fromkeys(
        ("agent", "output", "strategy", "seed_seconds", "seed", "playbook", "holdout")
    )
    return replace(config, rounds=0, attempts=1, feedback=(), comments=(), fixers=(), commit=False, **unset)


@contextmanager
def watching(*, rounds: bool) -> Iterator[Watcher]:
    """Show events on standard error, and export the spans where a collector is named."""
    watcher = Watcher(Screen(sys.stderr), rounds=rounds)
    try:
        with exporting(watcher):
            yield watcher
    finally:
        watcher.close()


def run(work: Coroutine[Any, Any, R], interrupt: Callable[[], None] | None) -> R:
    """Run the work to its end. A signal calls `interrupt`, so that the run can still finish properly.

    With no `interrupt`, a signal cancels the work and raises `KeyboardInterrupt`.
    """

    async def with_signals() -> R:
        task = asyncio.ensure_future(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:  # respect nohup
                asyncio.get_running_loop().add_signal_handler(number, interrupt or task.cancel)
        return await task

    try:
        return asyncio.run(with_signals())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def exit_status(result: Result) -> int:
    winner = result._history.winner
    has_no_checks = winner is not None and not winner.best.reports
    return status_of(result.stop, passed=result.passed or has_no_checks)
