"""Feed a batch's items to its workers, a few at a time, and keep each result as it comes."""

import asyncio
import json
import os
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, replace
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import Any

from burnish.batch.call_log import CallLog
from burnish.batch.config import BatchConfig, settle
from burnish.batch.events import Advanced, BatchEmit, Failed
from burnish.batch.executor import Executor, LocalExecutor, Outcome
from burnish.batch.fingerprint import fingerprint
from burnish.batch.index import REFINED, Entry, ItemIndex, state_of
from burnish.batch.outcome import BatchResult, BatchStop, baseline_of, comparison, projection, usage_of
from burnish.batch.results import OWN, BaselineRecord, Results, Row, after, own_of
from burnish.batch.shared_budget import ItemBudget, SharedBudget
from burnish.core.budget import Spend, Usage, charge, total
from burnish.core.errors import UsageError
from burnish.core.events import Notice
from burnish.run.config import RunConfig
from burnish.store.calls import USAGE

IN_A_ROW = 25
"""So many errors with no success between them are not the items' fault."""
_OUTDATED = {
    "settings": "were made with other settings",
    "items": "belong to items that have changed or gone",
    "damage": "cannot be read",
}


class Batch:
    """One call of a batch: it loads the items, adopts earlier results, and runs the rest."""

    def __init__(self, config: RunConfig, batch_config: BatchConfig, emit: BatchEmit) -> None:
        self._config, self._batch_config, self._emit, self._began = config, batch_config, emit, time.monotonic()
        self._mapping, self._results = settle(batch_config, config, emit), Results(Path(batch_config.output))
        self._index = ItemIndex(self._mapping, fingerprint(config))
        self._ending: tuple[BatchStop, str] | None = None
        self._running: set[asyncio.Task[None]] = set()
        self._usage = Usage()
        """Of this call alone."""
        self._done = self._due = self._errors_in_a_row = 0
        self._proven = False
        """The settings have served at least one item."""

    def stop(self, stop: BatchStop = "interrupted", reason: str = "the batch was interrupted") -> None:
        """At once. The replies that unfinished items have had are kept for the next time."""
        self._ending = stop, reason
        for task in self._running:
            task.cancel()

    async def run(self) -> BatchResult:
        batch_config, index, results = self._batch_config, self._index, self._results
        async with AsyncExitStack() as stack:
            stack.callback(index.close)
            self._executor = self._make_executor()
            stack.push_async_callback(self._executor.close)
            self._load()
            results.open()
            stack.callback(results.close)
            self._adopt_earlier_results()
            stack.callback((calls := CallLog(results.calls)).close)
            calls.keep_only(lambda item: results.existed and index.holds(item.partition(" ")[0]))
            self._shared_budget = SharedBudget(batch_config.caps, calls, index.spent(), batch_config.concurrency)
            if batch_config.caps.seconds is not None:
                late = partial(
                    self.stop, "time", f"the batch's cap on time ({batch_config.caps.seconds:g} s) was reached"
                )
                stack.callback(
                    asyncio.get_running_loop().call_later(batch_config.caps.seconds - self._seconds, late).cancel
                )
            finished = index.count(*REFINED, "error")
            self._proven = bool(index.count(*REFINED))
            try:
                await self._run_each(self._pending(), self._refine)
                reused = finished - self._done * batch_config.retry_failed
                if batch_config.baseline:
                    await self._draw_baseline()
            finally:
                results.rewrite(index.rows())
            return self._result(reused)

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._began

    def _make_executor(self) -> Executor:
        batch_config, results = self._batch_config, self._results
        own = [os.path.relpath(path) for path in (batch_config.source or results.path, *results.files)]
        if batch_config.ray is None:
            return LocalExecutor(self._config, self._emit, batch_config.concurrency, own)
        from burnish.batch.cluster import Cluster

        return Cluster(batch_config.ray, self._config, self._emit, batch_config.concurrency, own)

    def _load(self) -> None:
        index, name = self._index, self._batch_config.source or "the list of items"
        index.load(self._batch_config.records(self._mapping, self._config.encoding))
        faults = (entry.result["error"] for entry in index.entries("bad") if entry.result)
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
            failed = index.count("blocked", "error")
            self._due = min(failed, limit or failed)
            return islice(index.entries("blocked", "error"), self._due)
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
        """None where the batch's cap left it unfinished."""
        item_budget = ItemBudget(self._shared_budget, key)
        outcome = await self._executor.run(changes, item_budget)
        result = outcome.result
        self._usage = total(self._usage, USAGE.read(result["usage"]))
        if item_budget.starved and not result["passed"]:
            self._ending = self._ending or (
                "tokens" if item_budget.starved.stop == "tokens" else "cost",
                item_budget.starved.reason,
            )
            return None
        self._proven |= not outcome.misuse
        if not self._proven:
            raise UsageError(f"{result['error']} (met on line {entry.record.line}, before any item had run)")
        self._errors_in_a_row = self._errors_in_a_row + 1 if outcome.broke else 0
        if self._errors_in_a_row >= IN_A_ROW:
            self._ending = self._ending or (
                "error",
                f"{IN_A_ROW} items in a row failed, the last thus: {result['error']}",
            )
        return outcome, item_budget.spent

    async def _refine(self, entry: Entry) -> None:
        earlier = entry.result
        first = own_of(earlier)["next"] if earlier else 1
        changes = self._mapping.item(entry.record).changes | {"first_attempt": first}
        if done := await self._attempt(entry, entry.key, changes):
            outcome, spent = done
            own = self._index.own(entry.key, entry.record.line)
            own["first"] = outcome.first
            own["next"] = outcome.next_attempt or first
            own["spent"] = [spent.tokens, spent.cost]
            result = outcome.result | {OWN: own}
            if result["error"]:
                self._emit(Failed(f"line {entry.record.line} (id {entry.id}): {result['error']}"))
            self._keep(entry, after(earlier, result) if earlier else result, entry.key)
            self._done += 1
            self._emit(Advanced("Refined", self._done, self._due, self._usage, state_of(result)))

    async def _draw_baseline(self) -> None:
        """The tokens are pooled. Item by item, fresh drafts would have to stop just when refining had succeeded."""
        sides = comparison(self._index)
        spent, drawing, likely = sides.fresh_tokens, 0, sides.fresh_tokens // (sides.items or 1)

        async def draw(entry: Entry) -> None:
            nonlocal spent, drawing, likely
            assert entry.result
            if spent + drawing * likely >= sides.refined_tokens:
                return
            before, item = baseline_of(entry.result), self._mapping.item(entry.record)
            number = before["drafts"] + 1
            changes = item.afresh | {"rounds": 0, "attempts": 1, "first_attempt": number}
            drawing += 1
            done = await self._attempt(entry, f"{entry.key} {number}", changes)
            drawing -= 1
            if done:
                result, usage = done[0].result, USAGE.read(done[0].result["usage"])
                if not usage.tokens:
                    self._emit(
                        Failed(f"line {entry.record.line} (id {entry.id}) got no fresh draft: {result['reason']}")
                    )
                spent, likely = spent + usage.tokens, usage.tokens or likely
                side: BaselineRecord = {
                    "passed": result["passed"],
                    "drafts": number,
                    "tokens": before["tokens"] + usage.tokens,
                    "usage": asdict(total(USAGE.read(before["usage"]), usage)),
                }
                own = own_of(entry.result).copy()
                charged = Spend(*own["spent"]) + done[1]
                own["spent"] = [charged.tokens, charged.cost]
                self._keep(entry, entry.result | {"baseline": side, OWN: own}, f"{entry.key} {number}")
                shown = min(spent, sides.refined_tokens) - sides.fresh_tokens, sides.refined_tokens - sides.fresh_tokens
                self._emit(Advanced("Tokens spent on fresh drafts", *shown, self._usage))

        while not self._ending and spent < sides.refined_tokens and (drafts := self._index.fewest_drafts()):
            before = spent
            await self._run_each(self._index.with_drafts(drafts), draw)
            if spent == before:
                if not comparison(self._index).usage.calls:
                    self._ending = self._ending or ("error", "no fresh draft could be made")
                break

    def _keep(self, entry: Entry, result: Row, item_budget: str) -> None:
        self._results.append(self._index.row(entry, result))
        self._index.update(entry.key, result)
        self._shared_budget.calls.drop(item_budget)

    def _result(self, reused: int) -> BatchResult:
        batch_config, index, calls = self._batch_config, self._index, self._shared_budget.calls
        states, usage = index.states(), usage_of(index, *REFINED)
        finished, usable = states["passed"] + states["blocked"], states.total() - states["bad"]
        projected = None
        if finished and states["waiting"]:
            projected = projection(usage, finished, usable, batch_config.concurrency)
        unfinished = (reply for item in calls.items() for _, reply in calls.of(item)[1])
        usage = reduce(charge, unfinished, total(usage, usage_of(index, "error")))
        rest = (
            "only the failures were run" if batch_config.retry_failed else f"--limit {batch_config.limit} was reached"
        )
        stop: BatchStop
        if self._ending:
            stop, reason = self._ending
        elif states["waiting"]:
            stop, reason = "limit", rest
        else:
            stop, reason = "finished", "every item was run"
        return BatchResult(
            stop=stop,
            reason=reason,
            items=states.total(),
            passed=states["passed"],
            blocked=states["blocked"],
            errors=states["error"],
            bad=states["bad"],
            waiting=states["waiting"],
            reused=reused,
            usage=replace(usage, seconds=round(self._seconds, 3)),
            projected=projected,
            baseline=comparison(index) if batch_config.baseline and finished and not self._ending else None,
            output=self._results.name,
            _rows=partial(_rows, self._results.path),
        )


def _rows(path: Path) -> Iterator[Row]:
    with suppress(FileNotFoundError), path.open("rb") as lines:
        yield from map(json.loads, lines)
