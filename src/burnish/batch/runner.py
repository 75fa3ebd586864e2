"""Feed a batch's items to its workers, a few at a time, and keep each result as it comes."""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import Any

from burnish.batch.call_log import CallLog
from burnish.batch.config import BatchConfig, settle
from burnish.batch.events import Advanced, BatchEmit, Failed
from burnish.batch.executor import Executor, LocalExecutor, Outcome
from burnish.batch.fingerprint import fingerprint
from burnish.batch.index import NOT_PASSED, REFINED, Entry, ItemIndex, state_of
from burnish.batch.outcome import BatchResult, BatchStop, baseline_of, comparison, projection, usage_of
from burnish.batch.results import OWN, BaselineRecord, ItemResult, Results, after, item_result
from burnish.batch.shared_budget import ItemBudget, SharedBudget
from burnish.batch.tables.file import is_table, results_path
from burnish.batch.tables.rows import OutputTable
from burnish.checks.base import record_reader
from burnish.checks.running.confinement_needs import FLAGS_IN_WORDS
from burnish.core.budget import Spend, Usage, charge, total
from burnish.core.errors import UsageError
from burnish.core.events import Notice
from burnish.run.hooks import Hooks
from burnish.run.options.config import RunConfig
from burnish.store.calls import USAGE

IN_A_ROW = 25
"""A batch stops after this many errors in a row, since the cause is then unlikely to lie in the items."""
_OUTDATED = {
    "settings": "were made with other settings",
    "items": "belong to items that have changed or gone",
    "damage": "cannot be read",
}


@dataclass
class _BaselineTokens:
    """The tokens that the fresh drafts of all items share."""

    allowed: int
    """The tokens that fresh drafts may use: as many as refining took."""
    at_start: int
    """What was spent before this call began to draw."""
    spent: int
    per_draft: int
    """What the next draft is expected to take."""
    drawing: int = 0
    """The number of drafts that are being written now."""

    @property
    def all_claimed(self) -> bool:
        return self.spent + self.drawing * self.per_draft >= self.allowed


class Batch:
    """One call of a batch: it loads the items, adopts earlier results, and runs the rest."""

    def __init__(
        self, config: RunConfig, batch_config: BatchConfig, emit: BatchEmit, hooks: Hooks | None = None
    ) -> None:
        self._config, self._hooks = config, hooks or Hooks()
        if batch_config.ray is not None and self._hooks != Hooks():
            raise UsageError("items on a cluster run elsewhere, so ray takes no on_event, review or store")
        self._batch_config = batch_config
        self._emit = emit
        self._began = time.monotonic()
        self._mapping = settle(batch_config, config, emit)
        self._results = Results(results_path(batch_config.output), batch_config.ceiling)
        self._index = ItemIndex(
            self._mapping, fingerprint(replace(config, review=bool(self._hooks.review))), _lifting_flags(config)
        )
        self._table: OutputTable | None = None
        self._ending: tuple[BatchStop, str] | None = None
        self._running: set[asyncio.Task[None]] = set()
        self._usage = Usage()
        """What this call alone has used."""
        self._done = self._due = self._errors_in_a_row = 0
        self._proven = False
        """Whether the settings have served at least one item."""
        self._first_failures: list[str | None] | None = None
        """How each of the batch's first items failed its confined checks. None where some were run earlier."""

    def stop(self, stop: BatchStop = "interrupted", reason: str = "the batch was interrupted") -> None:
        """Stop at once. The replies that unfinished items have had are kept for the next time."""
        self._ending = stop, reason
        for task in self._running:
            task.cancel()

    async def run(self) -> BatchResult:
        """Run the items that have no result yet, then any baseline, and leave the output in the items' order."""
        async with AsyncExitStack() as stack:
            stack.callback(self._index.close)
            if is_table(self._batch_config.output):
                self._table = OutputTable(
                    Path(self._batch_config.output), self._batch_config.ceiling, self._index, self._mapping, self._emit
                )
                stack.callback(self._table.close)
            self._executor = self._make_executor()
            stack.push_async_callback(self._executor.close)
            self._load()
            self._results.open()
            stack.callback(self._results.close)
            if self._table:
                self._table.file.claim()
            self._adopt_earlier_results()
            self._shared_budget = self._open_budget(stack)
            self._start_timer(stack)
            ended = False
            try:
                reused = await self._refine_pending()
                if self._batch_config.baseline:
                    await self._draw_baseline()
                ended = True
            finally:
                self._results.rewrite(self._index.rows())
                if self._table and (ended or self._done):
                    self._table.write()
            return self._result(reused)

    def _open_budget(self, stack: AsyncExitStack) -> SharedBudget:
        """Make the budget that the items share, counting what earlier calls of the batch spent."""

        def still_wanted(call_key: str) -> bool:
            item_key = call_key.partition(" ")[0]
            return self._results.existed and self._index.holds(item_key)

        calls = CallLog(self._results.claim(self._results.calls))
        stack.callback(calls.close)
        calls.keep_only(still_wanted)
        return SharedBudget(self._batch_config.caps, calls, self._index.spent(), self._batch_config.concurrency)

    def _start_timer(self, stack: AsyncExitStack) -> None:
        """Arrange to stop the batch when its cap on time is reached."""
        cap = self._batch_config.caps.seconds
        if cap is None:
            return
        reason = f"the batch's cap on time ({cap:g} s) was reached"
        timer = asyncio.get_running_loop().call_later(cap - self._seconds, self.stop, "time", reason)
        stack.callback(timer.cancel)

    async def _refine_pending(self) -> int:
        """Refine this call's items, and return how many earlier results were reused."""
        reused = self._index.count(*REFINED, "error")
        self._proven = bool(self._index.count(*REFINED))
        self._first_failures = None if self._proven else []
        await self._run_each(self._pending(), self._refine)
        if self._batch_config.retry_failed:
            reused -= self._done
        return reused

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._began

    def _make_executor(self) -> Executor:
        batch_config, results = self._batch_config, self._results
        own = [os.path.relpath(path) for path in (batch_config.source or results.path, *results.files)]
        if self._table:
            own += map(os.path.relpath, self._table.file.files)
        if batch_config.ray is None:
            return LocalExecutor(self._config, self._emit, batch_config.concurrency, own, self._hooks)
        from burnish.batch.cluster.driver import Cluster

        return Cluster(batch_config.ray, self._config, self._emit, batch_config.concurrency, own)

    def _load(self) -> None:
        index, name = self._index, self._batch_config.source or "the list of items"
        copying = self._table.copying if self._table else None
        index.load(self._batch_config.records(self._mapping, self._config.encoding, copying))
        faults = filter(None, (entry.result["error"] for entry in index.entries("bad") if entry.result))
        if not index.count("waiting"):
            fault = next(faults, None)
            raise UsageError(f"no row of {name} can be used; {fault}" if fault else f"{name} holds no items")
        for fault in faults:
            self._emit(Failed(fault))

    def _adopt_earlier_results(self) -> None:
        results = self._results
        if outdated := self._index.take_in(results, any_settings=self._batch_config.retry_failed):
            results.set_aside(self._index.outdated())
            results.rewrite(self._index.rows())
        for why, count in outdated.items():
            rows = f"{count:,} of the earlier rows in {results.name} {_OUTDATED[why]}"
            self._emit(Notice(f"{rows}. They are not used, and are moved to {results.name}.replaced."))
        if count := self._index.foreign:
            rows = f"{count:,} of the earlier rows in {results.name} {_OUTDATED['settings']}"
            self._emit(Notice(f"{rows}. Those that passed are kept; without --retry-failed all would be run again."))

    def _pending(self) -> Iterable[Entry]:
        """Choose the items to run in this call, and note how many they are."""
        limit, index = self._batch_config.limit, self._index
        if self._batch_config.retry_failed:
            failed = index.count(*NOT_PASSED)
            self._due = min(failed, limit or failed)
            return islice(index.entries(*NOT_PASSED), self._due)
        self._due = index.waiting_among_first(limit)
        return islice(index.entries("waiting"), self._due)

    async def _run_each(self, entries: Iterable[Entry], work: Callable[[Entry], Awaitable[None]]) -> None:
        """Do `work` on each entry, a few at a time, until the batch ends."""
        waiting = iter(entries)

        async def take_turns() -> None:
            while not self._ending and (entry := next(waiting, None)):
                await work(entry)
                await asyncio.sleep(0)  # an item that never had to wait must not keep a signal waiting

        self._running = {asyncio.create_task(take_turns()) for _ in range(self._batch_config.concurrency)}
        try:
            ended, _ = await asyncio.wait(self._running, return_when=asyncio.FIRST_EXCEPTION)
            for task in ended:
                with suppress(asyncio.CancelledError):
                    task.result()
        finally:
            for task in self._running:
                task.cancel()
            await asyncio.gather(*self._running, return_exceptions=True)

    async def _attempt(self, entry: Entry, key: str, changes: dict[str, Any]) -> tuple[Outcome, Spend] | None:
        """Run an item once, and return its outcome and what it spent; None if the batch's cap left it unfinished."""
        item_budget = ItemBudget(self._shared_budget, key)
        outcome = await self._executor.run(changes, item_budget, entry.id)
        result = outcome.result
        self._usage = total(self._usage, result.usage)
        if item_budget.starved and not result.passed:
            stop: BatchStop = "tokens" if item_budget.starved.stop == "tokens" else "cost"
            self._wind_down(stop, item_budget.starved.reason)
            return None
        self._proven |= not outcome.misuse
        if not self._proven:
            raise UsageError(f"{result.error} (met on line {entry.record.line}, before any item had run)")
        self._errors_in_a_row = self._errors_in_a_row + 1 if outcome.broke else 0
        if self._errors_in_a_row >= IN_A_ROW:
            self._wind_down("error", f"{IN_A_ROW} items in a row failed, the last thus: {result.error}")
        return outcome, item_budget.spent

    def _wind_down(self, stop: BatchStop, reason: str) -> None:
        """Start no more items, and let the running ones finish. The first reason given stands."""
        if not self._ending:
            self._ending = stop, reason

    async def _refine(self, entry: Entry) -> None:
        earlier = entry.result
        first = earlier[OWN]["next"] if earlier else 1
        changes = self._mapping.item(entry.record).changes | {"first_attempt": first}
        if done := await self._attempt(entry, entry.key, changes):
            outcome, spent = done
            own = self._index.own(entry.key, entry.record.line)
            own["first"] = outcome.first
            own["next"] = outcome.next_attempt or first
            own["spent"] = [spent.tokens, spent.cost]
            result = item_result(outcome.result, own)
            if result["error"]:
                self._emit(Failed(f"line {entry.record.line} (id {entry.id}): {result['error']}"))
            self._keep(entry, after(earlier, result) if earlier else result, entry.key)
            self._done += 1
            self._stop_if_all_fail_alike(outcome.confined_failure)
            self._emit(Advanced("Refined", self._done, self._due, self._usage, state_of(result)))

    def _stop_if_all_fail_alike(self, failure: str | None) -> None:
        failures = self._first_failures
        if failures is None or len(failures) >= IN_A_ROW:
            return
        failures.append(failure)
        if failure and failures.count(failure) == IN_A_ROW and self._done < self._due:
            cause = f"They run confined, and may need {FLAGS_IN_WORDS}"
            self._wind_down("error", f"the first {IN_A_ROW} items fail their checks alike ({failure[-200:]}). {cause}")

    async def _draw_baseline(self) -> None:
        """Draw fresh drafts for the items that none has passed, until they have taken as many tokens as refining.

        The tokens are pooled. Item by item, fresh drafts would have to stop just when refining had succeeded.
        """
        sides = comparison(self._index)
        tokens = _BaselineTokens(
            allowed=sides.refined_tokens,
            at_start=sides.fresh_tokens,
            spent=sides.fresh_tokens,
            per_draft=sides.fresh_tokens // (sides.items or 1),
        )
        while not self._ending and tokens.spent < tokens.allowed and (drafts := self._index.fewest_drafts()):
            before = tokens.spent
            await self._run_each(self._index.with_drafts(drafts), partial(self._draw_fresh_draft, tokens))
            if tokens.spent == before:
                if not comparison(self._index).usage.calls:
                    self._wind_down("error", "no fresh draft could be made")
                break

    async def _draw_fresh_draft(self, tokens: _BaselineTokens, entry: Entry) -> None:
        """Draw and keep one more fresh draft for an item, if there are tokens left for it."""
        assert entry.result
        if tokens.all_claimed:
            return
        number = baseline_of(entry.result)["drafts"] + 1
        call_key = f"{entry.key} {number}"
        changes = self._mapping.item(entry.record).afresh | {"rounds": 0, "attempts": 1, "first_attempt": number}
        tokens.drawing += 1
        done = await self._attempt(entry, call_key, changes)
        tokens.drawing -= 1
        if not done:
            return
        outcome, spent = done
        usage = outcome.result.usage
        if usage.tokens:
            tokens.spent += usage.tokens
            tokens.per_draft = usage.tokens
        else:
            reason = outcome.result.reason
            self._emit(Failed(f"line {entry.record.line} (id {entry.id}) got no fresh draft: {reason}"))
        self._keep(entry, _with_fresh_draft(entry.result, outcome.result.passed, usage, spent), call_key)
        drawn = min(tokens.spent, tokens.allowed) - tokens.at_start
        self._emit(Advanced("Tokens spent on fresh drafts", drawn, tokens.allowed - tokens.at_start, self._usage))

    def _keep(self, entry: Entry, result: ItemResult, call_key: str) -> None:
        """Write an item's result, and forget the model calls that were logged for it under `call_key`."""
        self._results.append(self._index.row(entry, result))
        self._index.update(entry.key, result)
        self._shared_budget.calls.drop(call_key)

    def _result(self, reused: int) -> BatchResult:
        batch_config, index, calls = self._batch_config, self._index, self._shared_budget.calls
        states, usage = index.states(), usage_of(index, *REFINED)
        finished, usable = index.count(*REFINED), states.total() - states["bad"]
        projected = None
        if finished and states["waiting"]:
            projected = projection(usage, finished, usable, batch_config.concurrency)
        unfinished = (reply for item in calls.items() for _, reply in calls.of(item)[1])
        usage = reduce(charge, unfinished, total(usage, usage_of(index, "error")))
        stop: BatchStop
        if self._ending:
            stop, reason = self._ending
        elif states["waiting"] and batch_config.retry_failed:
            stop, reason = "limit", "only the failures were run"
        elif states["waiting"]:
            stop, reason = "limit", f"--limit {batch_config.limit} was reached"
        else:
            stop, reason = "finished", "every item was run"
        if self._table:
            for state, unwritten in self._table.unwritten.items():
                states[state] -= unwritten
                states["bad"] += unwritten
        return BatchResult(
            stop=stop,
            reason=reason,
            items=states.total(),
            passed=states["passed"],
            blocked=states["blocked"],
            unverified=states["unverified"],
            errors=states["error"],
            bad=states["bad"],
            waiting=states["waiting"],
            reused=reused,
            usage=replace(usage, seconds=round(self._seconds, 3)),
            projected=projected,
            baseline=comparison(index) if batch_config.baseline and finished and not self._ending else None,
            output=self._table.file.name if self._table else self._results.name,
            _rows=partial(_rows, self._results.path),
            _reading=record_reader(self._config.checks),
        )


def _lifting_flags(config: RunConfig) -> list[str]:
    if config.no_sandbox:
        return ["no-sandbox"]
    return [
        *(["network"] if config.policy.network else []),
        *(f"env {name}" for name in sorted(config.policy.variables)),
    ]


def _with_fresh_draft(result: ItemResult, passed: bool, usage: Usage, spent: Spend) -> ItemResult:
    """Add one more fresh draft to an item's side of the baseline, and to what the item has spent."""
    before = baseline_of(result)
    baseline = BaselineRecord(
        passed=passed,
        drafts=before["drafts"] + 1,
        tokens=before["tokens"] + usage.tokens,
        usage=asdict(total(USAGE.read(before["usage"]), usage)),
    )
    own = result[OWN].copy()
    charged = Spend(*own["spent"]) + spent
    own["spent"] = [charged.tokens, charged.cost]
    return result | {"baseline": baseline, OWN: own}


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with suppress(FileNotFoundError), path.open("rb") as lines:
        yield from map(json.loads, lines)
