"""What a batch gives back: how its items fared, why it stopped, what it cost."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Generic, Literal

from burnish.batch.index import REFINED, ItemIndex, State
from burnish.batch.results import BaselineRecord, ItemResult
from burnish.core.budget import Usage, total
from burnish.result import Value
from burnish.store.calls import USAGE
from burnish.text.draft import Draft, File
from burnish.text.file_types import name_for

BatchStop = Literal["finished", "limit", "interrupted", "error", "tokens", "cost", "time"]

Z = 1.959964


@dataclass(frozen=True)
class Baseline:
    """How refining compares with drawing fresh drafts for the same number of tokens."""

    items: int
    refined: float
    """The share of the items that pass after refining."""
    fresh: float
    """The share that pass with fresh drafts."""
    interval: tuple[float, float]
    """The 95% interval of `refined - fresh`."""
    refined_tokens: int
    fresh_tokens: int
    """Both token counts include the first drafts, which the two sides share."""
    usage: Usage
    """What the fresh drafts after the first used."""


@dataclass(frozen=True, kw_only=True)
class BatchResult(Generic[Value]):
    """How a batch ended: why it stopped, how many items are in each state, and what they cost."""

    stop: BatchStop
    reason: str
    items: int
    passed: int
    blocked: int
    """The items that were refined, and still have blockers."""
    unverified: int
    """The items that would have passed, but whose checks could not have seen harm."""
    errors: int
    """The items for which a model or a check could not run."""
    bad: int
    """The rows that could not be read or used, and those whose result the output table cannot hold."""
    waiting: int
    reused: int
    """The items that were finished before this call."""
    usage: Usage
    """What all the items used, those reused included. Its seconds are this call's."""
    projected: Usage | None
    """The expected usage of every item, going by those that are finished; None once none is waiting."""
    baseline: Baseline | None
    output: str
    _rows: Callable[[], Iterator[dict[str, Any]]] = field(repr=False)
    _reading: Callable[[Draft], Any] | None = field(repr=False)

    def rows(self) -> Iterator[dict[str, Any]]:
        """Go through the full results, one for each item. For a table, they are those of the file beside it."""
        return self._rows()

    def values(self) -> Iterator[Value | None]:
        """Go through the records, one for each row, as `Result.value` gives them."""
        for row in self.rows():
            text, name = row["text"], next(iter(row["changed"]), None)
            yield self._reading(Draft({name or name_for(text): File(text)})) if self._reading and text else None


def usage_of(index: ItemIndex, *states: State) -> Usage:
    """Add up the usage of the items in these states."""
    usage = Usage()
    for entry in index.entries(*states):
        if entry.result:
            usage = total(usage, USAGE.read(entry.result["usage"]))
    return usage


def projection(usage: Usage, finished: int, items: int, at_once: int) -> Usage:
    """Scale the usage of the `finished` items up to all the `items`, run `at_once` at a time."""
    times = items / finished
    return Usage(
        round(usage.calls * times),
        round(usage.input_tokens * times),
        round(usage.output_tokens * times),
        usage.estimated,
        usage.cost and usage.cost * times,
        round(usage.seconds * times / min(at_once, items), 1),
    )


def baseline_of(result: ItemResult) -> BaselineRecord:
    """Give an item's side of the baseline. Until a fresh draft is made for it, that is its first draft."""
    passed, tokens = result["burnish"]["first"]
    fresh: BaselineRecord = {"passed": passed, "drafts": 1, "tokens": tokens, "usage": vars(Usage())}
    return result.get("baseline") or fresh


def comparison(index: ItemIndex) -> Baseline:
    """Compare refining with fresh drafts, over the items that have been refined."""
    pairs = Counter[tuple[bool, bool]]()
    refined = fresh = 0
    usage = Usage()
    for result in filter(None, (entry.result for entry in index.entries(*REFINED))):
        other = baseline_of(result)
        pairs[result["passed"], other["passed"]] += 1
        refined += USAGE.read(result["usage"]).tokens
        fresh += other["tokens"]
        usage = total(usage, USAGE.read(other["usage"]))
    paired = Paired(pairs[True, True], pairs[True, False], pairs[False, True], pairs[False, False])
    return Baseline(paired.items, *paired.rates, paired.interval, refined, fresh, usage)


@dataclass(frozen=True)
class Paired:
    """The number of items that both of two methods pass, that only one passes, and that neither passes."""

    both: int = 0
    first_only: int = 0
    second_only: int = 0
    neither: int = 0

    @property
    def items(self) -> int:
        return self.both + self.first_only + self.second_only + self.neither

    @property
    def rates(self) -> tuple[float, float]:
        """The pass rates of the first method and of the second."""
        return (self.both + self.first_only) / (self.items or 1), (self.both + self.second_only) / (self.items or 1)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the first rate less the second.

        Half an item is added to each count, so that a few items give a wide interval.
        """
        items, gained, lost = self.items + 2, self.first_only + 0.5, self.second_only + 0.5
        reach = Z * math.sqrt(gained + lost - (gained - lost) ** 2 / items)
        return max(-1.0, (gained - lost - reach) / items), min(1.0, (gained - lost + reach) / items)
