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

from burnish.batch.call_log import Calls
from burnish.batch.config import Terms, settle
from burnish.batch.events import Advanced, BatchEmit, Failed
from burnish.batch.executor import Crew, Outcome, Worker
from burnish.batch.fingerprint import fingerprint
from burnish.batch.index import Entry, Ledger, state_of
from burnish.batch.outcome import BatchResult, BatchStop, baseline_of, comparison, projection, usage_of
from burnish.batch.results import OWN, Results, Row, after
from burnish.batch.shared_budget import Account, Bank
from burnish.core.budget import Spend, Usage, charge, total
from burnish.core.errors import UsageError
from burnish.core.events import Notice
from burnish.run.config import Order
from burnish.store.calls import USAGE

IN_A_ROW = 25
"""So many errors with no success between them are not the items' fault."""
_OUTDATED = {
    "settings": "were made with other settings",
    "items": "belong to items that have changed or gone",
    "damage": "cannot be read",
}


class Batch:
    def __init__(self, order: Order, terms: Terms, emit: BatchEmit) -> None:
        self._order, self._terms, self._emit, self._began = order, terms, emit, time.monotonic()
        self._layout, self._results = settle(terms, order, emit), Results(Path(terms.output))
        self._ledger = Ledger(self._layout, fingerprint(order))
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
        terms, ledger, results = self._terms, self._ledger, self._results
        async with AsyncExitStack() as stack:
            stack.callback(ledger.close)
            self._crew = self._hire()
            stack.push_async_callback(self._crew.close)
            self._load()
            results.open()
            stack.callback(results.close)
            self._take_in()
            stack.callback((calls := Calls(results.calls)).close)
            calls.keep_only(lambda item: results.existed and ledger.holds(item.partition(" ")[0]))
            self._bank = Bank(terms.caps, calls, ledger.spent(), terms.concurrency)
            if terms.caps.seconds is not None:
                late = partial(self.stop, "time", f"the batch's cap on time ({terms.caps.seconds:g} s) was reached")
                stack.callback(asyncio.get_running_loop().call_later(terms.caps.seconds - self._seconds, late).cancel)
            finished = ledger.count("state IN ('passed', 'blocked', 'error')")
            self._proven = bool(ledger.count("state IN ('passed', 'blocked')"))
            try:
                await self._through(self._pending(), self._refine)
                reused = finished - self._done * terms.retry_failed
                if terms.baseline:
                    await self._draw_baseline()
            finally:
                results.rewrite(ledger.rows())
            return self._result(reused)

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._began

    def _hire(self) -> Crew:
        terms, results = self._terms, self._results
        own = [os.path.relpath(path) for path in (terms.source or results.path, *results.files)]
        if terms.ray is None:
            return Worker(self._order, self._emit, terms.concurrency, own)
        from burnish.batch.cluster import Cluster

        return Cluster(terms.ray, self._order, self._emit, terms.concurrency, own)

    def _load(self) -> None:
        ledger, name = self._ledger, self._terms.source or "the list of items"
        ledger.load(self._terms.records(self._layout, self._order.encoding))
        faults = (entry.result["error"] for entry in ledger.entries("state = 'bad'") if entry.result)
        if not ledger.count("state = 'waiting'"):
            fault = next(faults, None)
            raise UsageError(f"no row of {name} can be used; {fault}" if fault else f"{name} holds no items")
        for fault in faults:
            self._emit(Failed(fault))

    def _take_in(self) -> None:
        results = self._results
        if outdated := self._ledger.take_in(results, any_settings=self._terms.retry_failed):
            results.set_aside(self._ledger.outdated())
            results.rewrite(self._ledger.rows())
        for why, count in outdated.items():
            rows = f"{count:,} of the earlier rows in {results.name} {_OUTDATED[why]}"
            self._emit(Notice(f"{rows}. They are not used, and are moved to {results.name}.replaced."))
        if count := self._ledger.foreign:
            rows = f"{count:,} of the earlier rows in {results.name} {_OUTDATED['settings']}"
            self._emit(Notice(f"{rows}. Those that passed are kept; without --retry-failed all would be run again."))

    def _pending(self) -> Iterable[Entry]:
        limit, ledger = self._terms.limit, self._ledger
        if self._terms.retry_failed:
            wanted = "state IN ('blocked', 'error')"
        else:
            wanted = f"state = 'waiting' AND number <= {ledger.last_of_first(limit)}"
        self._due = min(ledger.count(wanted), limit or 1 << 62)
        return islice(ledger.entries(wanted), self._due)

    async def _through(self, entries: Iterable[Entry], work: Callable[[Entry], Awaitable[None]]) -> None:
        waiting = iter(entries)

        async def take_turns() -> None:
            while not self._ending and (entry := next(waiting, None)):
                await work(entry)
                await asyncio.sleep(0)  # an item that never had to wait must not keep a signal waiting

        self._running = {asyncio.create_task(take_turns()) for _ in range(self._terms.concurrency)}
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
        account = Account(self._bank, key)
        outcome = await self._crew.run(changes, account)
        result = outcome.result
        self._usage = total(self._usage, USAGE.read(result["usage"]))
        if account.starved and not result["passed"]:
            self._ending = self._ending or (
                "tokens" if account.starved.stop == "tokens" else "cost",
                account.starved.reason,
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
        return outcome, account.spent

    async def _refine(self, entry: Entry) -> None:
        earlier = entry.result
        first = earlier[OWN]["next"] if earlier else 1
        changes = self._layout.item(entry.record).changes | {"first_attempt": first}
        if done := await self._attempt(entry, entry.key, changes):
            outcome, spent = done
            own = {"first": outcome.first, "next": outcome.next_attempt or first, "spent": [spent.tokens, spent.cost]}
            result = outcome.result | self._ledger.own(entry.key, entry.record.line, **own)
            if result["error"]:
                self._emit(Failed(f"line {entry.record.line} (id {entry.id}): {result['error']}"))
            self._keep(entry, after(earlier, result) if earlier else result, entry.key)
            self._done += 1
            self._emit(Advanced("Refined", self._done, self._due, self._usage, state_of(result)))

    async def _draw_baseline(self) -> None:
        """The tokens are pooled. Item by item, fresh drafts would have to stop just when refining had succeeded."""
        sides = comparison(self._ledger)
        spent, drawing, likely = sides.fresh_tokens, 0, sides.fresh_tokens // (sides.items or 1)

        async def draw(entry: Entry) -> None:
            nonlocal spent, drawing, likely
            assert entry.result
            if spent + drawing * likely >= sides.refined_tokens:
                return
            before, item = baseline_of(entry.result), self._layout.item(entry.record)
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
                side = {"passed": result["passed"], "drafts": number, "tokens": before["tokens"] + usage.tokens}
                side["usage"] = asdict(total(USAGE.read(before["usage"]), usage))
                own = entry.result[OWN] | {"spent": [*vars(Spend(*entry.result[OWN]["spent"]) + done[1]).values()]}
                self._keep(entry, entry.result | {"baseline": side, OWN: own}, f"{entry.key} {number}")
                shown = min(spent, sides.refined_tokens) - sides.fresh_tokens, sides.refined_tokens - sides.fresh_tokens
                self._emit(Advanced("Tokens spent on fresh drafts", *shown, self._usage))

        while not self._ending and spent < sides.refined_tokens and (drafts := self._ledger.fewest_drafts()):
            before = spent
            await self._through(self._ledger.entries("drafts = ?", drafts), draw)
            if spent == before:
                if not comparison(self._ledger).usage.calls:
                    self._ending = self._ending or ("error", "no fresh draft could be made")
                break

    def _keep(self, entry: Entry, result: Row, account: str) -> None:
        self._results.append(self._ledger.row(entry, result))
        self._ledger.update(entry.key, result)
        self._bank.calls.drop(account)

    def _result(self, reused: int) -> BatchResult:
        terms, ledger, calls = self._terms, self._ledger, self._bank.calls
        states, usage = ledger.states(), usage_of(ledger, "state IN ('passed', 'blocked')")
        finished, usable = states["passed"] + states["blocked"], states.total() - states["bad"]
        projected = projection(usage, finished, usable, terms.concurrency) if finished and states["waiting"] else None
        unfinished = (reply for item in calls.items() for _, reply in calls.of(item)[1])
        usage = reduce(charge, unfinished, total(usage, usage_of(ledger, "state = 'error'")))
        rest = "only the failures were run" if terms.retry_failed else f"--limit {terms.limit} was reached"
        stop, reason = self._ending or (("limit", rest) if states["waiting"] else ("finished", "every item was run"))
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
            baseline=comparison(ledger) if terms.baseline and finished and not self._ending else None,
            output=self._results.name,
            _rows=partial(_rows, self._results.path),
        )


def _rows(path: Path) -> Iterator[Row]:
    with suppress(FileNotFoundError), path.open("rb") as lines:
        yield from map(json.loads, lines)
