"""`burnish batch`."""

import sys
import time
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import asdict, replace

from burnish.batch.config import CONCURRENCY, BatchConfig
from burnish.batch.events import Advanced, Failed
from burnish.batch.outcome import Baseline, BatchResult
from burnish.batch.runner import Batch
from burnish.core.budget import Budget
from burnish.core.errors import UsageError
from burnish.core.events import Event, Progress
from burnish.ui import session
from burnish.ui.account import cost_in_words, price_in_words
from burnish.ui.options import BatchOptions
from burnish.ui.progress import Watcher
from burnish.ui.screen import Screen, count, print_object
from burnish.ui.status import BLOCKED, FAILED, INTERRUPTED, PASSED

MOST_FAILURES = 50
LOG_EVERY, DRAW_EVERY = 10.0, 0.1


def batch(items: str, flags: BatchOptions) -> int:
    if not flags.output:
        raise UsageError("a batch needs --output FILE for its results")
    config, options = session.config_of((), flags)
    batch_config = BatchConfig(
        items=items,
        output=flags.output,
        column=flags.field,
        whole_row=bool(flags.whole_row),
        filename=flags.filename,
        concurrency=CONCURRENCY if flags.concurrency is None else flags.concurrency,
        caps=Budget(tokens=config.tokens, cost=config.cost, seconds=config.seconds),
        limit=flags.limit,
        retry_failed=bool(flags.retry_failed),
        baseline=bool(flags.baseline),
        ray=flags.ray,
    )
    config = replace(config, tokens=flags.max_item_tokens, cost=flags.max_item_cost, seconds=flags.max_item_seconds)
    config = replace(config, output=None, no_write=bool(flags.no_write), review=bool(flags.review), since=flags.since)
    with session.watching(rounds=False) as watcher, redirect_stdout(sys.stderr):  # Ray prints its warnings
        work = Batch(config, batch_config, _Progress(watcher))
        result = session.run(work.run(), work.stop)
    if options.json:
        summary = {key: value for key, value in asdict(result).items() if key != "_rows"}
        print_object(summary | {"error": result.reason if result.stop == "error" else None})
    else:
        _show(Screen(sys.stdout), result)
    if result.stop == "interrupted":
        return INTERRUPTED
    if result.errors or result.stop == "error":
        return FAILED
    return BLOCKED if result.blocked or result.bad or result.stop not in ("finished", "limit") else PASSED


class _Progress:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher, self._screen = watcher, Screen(sys.stderr)
        self._states: Counter[str | None] = Counter()
        self._failures, self._what = 0, ""
        self._began = self._shown = self._latest = time.monotonic()

    def __call__(self, event: Event | Advanced | Failed) -> None:
        if isinstance(event, Advanced):
            self._advance(event)
        elif isinstance(event, Failed):
            self._failures += 1
            if self._failures <= MOST_FAILURES + 1:
                rest = "more rows failed, and their errors are in the output"
                self._screen.line(("Failed: ", "red"), event.text if self._failures <= MOST_FAILURES else rest)
        else:
            self._watcher(event)

    def _advance(self, event: Advanced) -> None:
        now, fancy = time.monotonic(), self._screen.fancy
        if event.what != self._what:
            self._what, self._began, self._states = event.what, self._latest, Counter()
        self._states[event.state] += 1
        self._latest = now
        if now - self._shown < (DRAW_EVERY if fancy else LOG_EVERY) and 1 < event.done < event.due:
            return
        self._shown = now
        passed = f" ({self._states['passed']:,} passed)" if event.state else ""
        left = (now - self._began) * (event.due - event.done) / max(event.done, 1)
        spent = f"{event.usage.tokens:,} tokens, {price_in_words(event.usage.cost)}"
        text = f"{event.what}: {event.done:,} of {event.due:,}{passed}; {spent}; {_duration(left)} left"
        self._watcher(Progress(text)) if fancy else self._screen.line(text)


def _duration(seconds: float) -> str:
    unit, size = ("s", 1) if seconds < 100 else ("min", 60) if seconds < 6000 else ("h", 3600)
    return f"{seconds / size:.{unit == 'h':d}f} {unit}"


def _show(screen: Screen, result: BatchResult) -> None:
    others = (
        (result.blocked, "with blockers left"),
        (result.errors, "met an error"),
        (result.bad, "could not be used"),
        (result.waiting, "not run yet"),
    )
    rest = "".join(f", {number:,} {what}" for number, what in others if number)
    screen.line(
        (f"{result.passed:,} of {count(result.items, 'item')} passed", "bold" if rest else "bold green"), f"{rest}."
    )
    if result.reused:
        screen.line(f"Finished earlier, and not run again: {count(result.reused, 'item')}.")
    if result.stop not in ("finished", "limit"):
        higher = ", under a higher cap," if result.stop in ("tokens", "cost") else ""
        screen.line((f"Stopped ({result.stop})", "bold red"), f": {result.reason}.")
        screen.line(f"The same command{higher} goes on from here.")
    if result.blocked or result.errors:
        screen.line("--retry-failed runs again those that did not pass.")
    screen.line((f"Cost: {cost_in_words(result.usage)}.", "dim"))
    if whole := result.projected:
        amounts = f"{count(whole.calls, 'call')}, {whole.tokens:,} tokens, {price_in_words(whole.cost)}"
        items = count(result.items - result.bad, "item")
        screen.line((f"Projected for all {items}: ", "bold"), f"{amounts}, about {_duration(whole.seconds)}.")
    if result.baseline:
        _show_baseline(screen, result.baseline)
    if result.waiting < result.items:
        screen.line(f"Wrote {result.output}.")


def _show_baseline(screen: Screen, sides: Baseline) -> None:
    low, high = sides.interval
    screen.line(
        ("Baseline: ", "bold"),
        f"refining passes {sides.refined:.0%} of {count(sides.items, 'item')} for {sides.refined_tokens:,} tokens, "
        f"and fresh drafts pass {sides.fresh:.0%} for {sides.fresh_tokens:,}.",
    )
    verdict = (
        "Refining pays here" if low > 0 else "Fresh drafts do better" if high < 0 else "That does not tell them apart"
    )
    screen.line(
        f"The difference is {100 * (sides.refined - sides.fresh):+.0f} points, with a 95% paired interval "
        f"from {100 * low:+.0f} to {100 * high:+.0f}. {verdict}."
    )
    screen.line((f"The fresh drafts cost a further {cost_in_words(sides.usage)}.", "dim"))
