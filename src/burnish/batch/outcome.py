"""What a batch gives back: how its items fared, why it stopped, what it cost."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from burnish.batch.index import REFINED, ItemIndex, State
from burnish.batch.results import BaselineRecord, Row, own_of
from burnish.batch.stats import Paired
from burnish.core.budget import Usage, total
from burnish.store.calls import USAGE

BatchStop = Literal["finished", "limit", "interrupted", "error", "tokens", "cost", "time"]


@dataclass(frozen=True)
class Baseline:
    items: int
    refined: float
    """The share of them that pass."""
    fresh: float
    interval: tuple[float, float]
    """At 95%, for `refined - fresh`."""
    refined_tokens: int
    fresh_tokens: int
    """Both count the first drafts, which the two sides share."""
    usage: Usage
    """Of the further drafts."""


@dataclass(frozen=True, kw_only=True)
class BatchResult:
    stop: BatchStop
    reason: str
    items: int
    passed: int
    blocked: int
    """Refined, and blockers remain."""
    errors: int
    """A model or a check could not run."""
    bad: int
    """Rows that could not be read or used."""
    waiting: int
    reused: int
    """Finished before this call."""
    usage: Usage
    """Of all the items, those reused included. Its seconds are this call's."""
    projected: Usage | None
    """For every item, going by those that are finished; None once none is waiting."""
    baseline: Baseline | None
    output: str
    _rows: Callable[[], Iterator[dict[str, Any]]] = field(repr=False)

    def rows(self) -> Iterator[dict[str, Any]]:
        """The rows of the output, one at a time."""
        return self._rows()


def usage_of(index: ItemIndex, *states: State) -> Usage:
    usage = Usage()
    for entry in index.entries(*states):
        usage = total(usage, USAGE.read(entry.result["usage"])) if entry.result else usage
    return usage


def projection(usage: Usage, finished: int, items: int, at_once: int) -> Usage:
    times = items / finished
    return Usage(
        round(usage.calls * times),
        round(usage.input_tokens * times),
        round(usage.output_tokens * times),
        usage.estimated,
        usage.cost and usage.cost * times,
        round(usage.seconds * times / min(at_once, items), 1),
    )


def baseline_of(result: Row) -> BaselineRecord:
    """Until a fresh draft is made for it, an item's side of the baseline is its first draft."""
    passed, tokens = own_of(result)["first"]
    fresh: BaselineRecord = {"passed": passed, "drafts": 1, "tokens": tokens, "usage": vars(Usage())}
    return result.get("baseline") or fresh


def comparison(index: ItemIndex) -> Baseline:
    pairs, refined, fresh, usage = Counter[tuple[bool, bool]](), 0, 0, Usage()
    for result in filter(None, (entry.result for entry in index.entries(*REFINED))):
        other = baseline_of(result)
        pairs[result["passed"], other["passed"]] += 1
        refined, fresh = refined + USAGE.read(result["usage"]).tokens, fresh + other["tokens"]
        usage = total(usage, USAGE.read(other["usage"]))
    paired = Paired(pairs[True, True], pairs[True, False], pairs[False, True], pairs[False, False])
    return Baseline(paired.items, *paired.rates, paired.interval, refined, fresh, usage)
