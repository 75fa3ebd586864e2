"""Run items in this process."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Protocol

from burnish.batch.shared_budget import ItemBudget
from burnish.checks.scores import command_of
from burnish.core.budget import Spend, Usage, charge
from burnish.core.chat import Reply
from burnish.core.errors import BurnishError, SetupError, StoreError, UsageError
from burnish.core.events import AttemptStarted, Emit, Event, Notice
from burnish.core.findings.finding import Failure
from burnish.models.metering.journal import Journal
from burnish.run.hooks import HookedRun, Hooks
from burnish.run.options.config import RunConfig
from burnish.run.refine import Runner
from burnish.run.resources import Resources
from burnish.run.summary import RunSummary, refusal, summary_of


@dataclass(frozen=True)
class Outcome:
    result: RunSummary
    first: tuple[bool, int] = False, 0
    """Whether the first draft passed, and the tokens that it took."""
    next_attempt: int | None = None
    """The attempt number that a retry should start with, so as not to repeat the same samples."""
    misuse: bool = False
    """Whether the error is a `UsageError`, whose cause may lie in the settings and not in this item."""
    confined_failure: str | None = None
    """How its confined commands failed, without the figures that differ from item to item."""

    @property
    def broke(self) -> bool:
        """Whether the item met an error before any reply from a model."""
        return bool(self.result.error) and not self.result.usage.calls


class ItemJournal(Journal, Protocol):
    replies: list[tuple[str, Reply]]
    """The replies that the item has already had, each with its request's key."""


class Executor(Protocol):
    async def run(self, changes: Mapping[str, Any], journal: ItemBudget, item: object = None) -> Outcome: ...
    async def close(self) -> None: ...


class LocalExecutor:
    def __init__(
        self, config: RunConfig, emit: Emit, at_once: int, left_out: Collection[str], hooks: Hooks | None = None
    ) -> None:
        self._config, self._emit, self._hooks = config, emit, hooks or Hooks()
        self._resources = Resources(config, emit, at_once=at_once, left_out=left_out)

    async def run(self, changes: Mapping[str, Any], journal: ItemJournal, item: object = None) -> Outcome:
        firsts = []

        def watch(event: Event) -> None:
            if isinstance(event, AttemptStarted):
                firsts.append((event.attempt.start.passed, runner.meter.usage.tokens))
            elif isinstance(event, Notice):
                self._emit(event)

        try:
            hooked = HookedRun(replace(self._config, **changes), self._hooks, watch, (self._resources, journal), item)
            runner = hooked.runner
            usage = reduce(charge, (reply for _, reply in journal.replies), Usage())
            runner.meter.carry_on(usage, Spend(usage.tokens, usage.cost or 0))
            result = await hooked.run()
        except (SetupError, StoreError):
            raise
        except BurnishError as error:
            return Outcome(refusal(str(error)), misuse=isinstance(error, UsageError))
        except Exception as error:  # a fault of Burnish's own on one odd item must not cost the others
            return Outcome(refusal(f"Burnish failed on it with {type(error).__name__}: {error}"))
        history = runner.history
        return Outcome(
            summary_of(result),
            firsts[0] if firsts and not history.blanks else (False, result.usage.tokens),
            None if result.error else history.turn if history.from_task else history.next_number,
            confined_failure=_confined_failure(runner),
        )

    async def close(self) -> None:
        await self._resources.close()


def _confined_failure(runner: Runner) -> str | None:
    if runner.best is None or runner.config.no_sandbox:
        return None
    commands = [name for name, check in runner.scheduler.checks.items() if command_of(check)]
    failures = [d for d in runner.best.of(commands).blockers if isinstance(d.finding, Failure)]
    last_lines = {f"{d.finding.check}: {line}" for d in failures for line in d.gist.strip().splitlines()[-1:]}
    return "; ".join(sorted(last_lines)) or None
