"""`burnish batch`: run a batch, and show its progress and its totals."""

import sys
import time
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import asdict, replace

from burnish.batch.config import configure_batch
from burnish.batch.events import Advanced, Failed
from burnish.batch.outcome import Baseline, BatchResult
from burnish.batch.runner import Batch
from burnish.batch.tables.file import is_table
from burnish.cli import session
from burnish.cli.flags import Flags
from burnish.core.errors import UsageError
from burnish.core.events import Event, Progress
from burnish.report.account import cost_in_words, price_in_words
from burnish.report.progress import Watcher
from burnish.report.screen import Screen, count, print_object
from burnish.report.status import BLOCKED, FAILED, INTERRUPTED, PASSED
from burnish.run.options.declaring import Group

MOST_FAILURES = 50
LOG_EVERY, DRAW_EVERY = 10.0, 0.1


def batch(items: str, flags: Flags) -> int:
    """Refine each item of the file `items`, and return the exit status."""
    if not flags.get("output"):
        raise UsageError("a batch needs --output FILE for its results")
    # In a settings file these are meant for `refine`, so only their flags count here.
    not_from_settings = {"no_write": False, "review": False, "since": None}
    config, options = session.config_of((), not_from_settings | dict(flags), Group.BATCH)
    item_config, batch_config = configure_batch(items, config, options)
    with session.watching(rounds=False) as watcher, redirect_stdout(sys.stderr):  # Ray prints its warnings
        work = Batch(item_config, batch_config, _Progress(watcher))
        result = session.run(work.run(), work.stop)
    if options.json:
        summary = {key: value for key, value in asdict(replace(result, _reading=None)).items() if key[0] != "_"}
        print_object(summary | {"error": result.reason if result.stop == "error" else None})
    else:
        _show(Screen(sys.stdout), result)
    return _exit_status(result)


def _exit_status(result: BatchResult) -> int:
    if result.stop == "interrupted":
        return INTERRUPTED
    if result.errors or result.unverified or result.stop == "error":
        return FAILED
    if result.blocked or result.bad or result.stop not in ("finished", "limit"):
        return BLOCKED
    return PASSED


class _Progress:
    """Show how far a batch has come, and its first failures."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._screen = Screen(sys.stderr)
        self._states: Counter[str | None] = Counter()
        self._failures = 0
        self._what = ""
        self._began = self._shown = self._latest = time.monotonic()

    def __call__(self, event: Event | Advanced | Failed) -> None:
        if isinstance(event, Advanced):
            self._advance(event)
        elif isinstance(event, Failed):
            self._failures += 1
            if self._failures <= MOST_FAILURES:
                self._screen.line(("Failed: ", "red"), event.text)
            elif self._failures == MOST_FAILURES + 1:
                self._screen.line(("Failed: ", "red"), "more rows failed, and their errors are in the output")
        else:
            self._watcher(event)

    def _advance(self, event: Advanced) -> None:
        now, fancy = time.monotonic(), self._screen.fancy
        if event.what != self._what:
            self._what = event.what
            self._began = self._latest
            self._states = Counter()
        self._states[event.state] += 1
        self._latest = now
        if now - self._shown < (DRAW_EVERY if fancy else LOG_EVERY) and 1 < event.done < event.due:
            return
        self._shown = now
        passed = f" ({self._states['passed']:,} passed)" if event.state else ""
        left = (now - self._began) * (event.due - event.done) / max(event.done, 1)
        spent = f"{event.usage.tokens:,} tokens, {price_in_words(event.usage.cost)}"
        text = f"{event.what}: {event.done:,} of {event.due:,}{passed}; {spent}; {_duration(left)} left"
        if fancy:
            self._watcher(Progress(text))
        else:
            self._screen.line(text)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    if seconds < 6000:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def _show(screen: Screen, result: BatchResult) -> None:
    others = (
        (result.blocked, "with blockers left"),
        (result.unverified, "unverified"),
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
    if result.blocked or result.unverified or result.errors:
        screen.line("--retry-failed runs again those that did not pass.")
    screen.line((f"Cost: {cost_in_words(result.usage)}.", "dim"))
    if whole := result.projected:
        amounts = f"{count(whole.calls, 'call')}, {whole.tokens:,} tokens, {price_in_words(whole.cost)}"
        items = count(result.items - result.bad, "item")
        screen.line((f"Projected for all {items}: ", "bold"), f"{amounts}, about {_duration(whole.seconds)}.")
    if result.baseline:
        _show_baseline(screen, result.baseline)
    if result.waiting < result.items or is_table(result.output):
        screen.line(f"Wrote {result.output}.")


def _show_baseline(screen: Screen, sides: Baseline) -> None:
    low, high = sides.interval
    screen.line(
        ("Baseline: ", "bold"),
        f"refining passes {sides.refined:.0%} of {count(sides.items, 'item')} for {sides.refined_tokens:,} tokens, "
        f"and fresh drafts pass {sides.fresh:.0%} for {sides.fresh_tokens:,}.",
    )
    verdict = "That does not tell them apart"
    if low > 0:
        verdict = "Refining pays here"
    elif high < 0:
        verdict = "Fresh drafts do better"
    screen.line(
        f"The difference is {100 * (sides.refined - sides.fresh):+.0f} points, with a 95% paired interval "
        f"from {100 * low:+.0f} to {100 * high:+.0f}. {verdict}."
    )
    screen.line((f"The fresh drafts cost a further {cost_in_words(sides.usage)}.", "dim"))
