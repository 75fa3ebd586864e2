"""A prompt's cases as a sample: how two prompts compare on them, and which to show where not all can be."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from math import comb
from typing import TypeVar

from burnish.core.findings.finding import Finding, Miss, Sample
from burnish.core.findings.gradient import Measurement

T = TypeVar("T")
CHANCE = 0.05
Scores = Mapping[str, float]
"""Each case's score from 0 to 1, by its id."""


def sample_in(measurement: Measurement) -> Sample | None:
    return next((report for report in measurement.reports.values() if isinstance(report, Sample)), None)


def scores_of(passed: Iterable[str], findings: Iterable[Finding]) -> Scores:
    missed = {each.rule or "": 1 - (each.amount or 1) for each in findings if isinstance(each, Miss)}
    return dict.fromkeys(passed, 1.0) | missed


def case_scores(measurement: Measurement) -> Scores:
    """The scores of a measured prompt's cases, without the failing ones that the user has set aside."""
    sample = sample_in(measurement)
    return scores_of(sample.cases if sample else (), (defect.finding for defect in measurement.defects))


def beyond_chance(wins: int, losses: int) -> bool:
    """A one-sided sign test: whether a fair coin would so seldom give this many wins."""
    return sum(comb(wins + losses, fewer) for fewer in range(losses + 1)) * round(1 / CHANCE) <= 1 << (wins + losses)


@dataclass(frozen=True)
class Shift:
    """The cases whose scores rose and fell from one prompt to another."""

    gained: Sequence[str]
    lost: Sequence[str]
    net: float

    @classmethod
    def between(cls, old: Scores, new: Scores) -> "Shift":
        changes = {case: new[case] - score for case, score in old.items() if case in new}
        gained = [case for case, change in changes.items() if change > 0]
        return cls(gained, [case for case, change in changes.items() if change < 0], round(sum(changes.values()), 9))

    @property
    def is_clear_gain(self) -> bool:
        return self.net > 0 and beyond_chance(len(self.gained), len(self.lost))

    @property
    def is_clear_loss(self) -> bool:
        return self.net < 0 and beyond_chance(len(self.lost), len(self.gained))

    def __str__(self) -> str:
        gains = f"gains {len(self.gained):,} case{'s' * (len(self.gained) != 1)}"
        return f"{gains} and loses {len(self.lost) or 'none'}"


def shuffled(items: Iterable[T], seed: object) -> list[T]:
    """The same seed gives the same order, so a resumed run asks what it would have."""
    numbered = sorted(enumerate(items), key=lambda each: hashlib.sha256(f"{seed} {each[0]}".encode()).digest())
    return [item for _, item in numbered]


def of_every_kind(items: Iterable[tuple[str, T]], seed: int) -> list[T]:
    """Order items, each given after its kind, so that every kind comes once before any comes twice."""
    kinds = defaultdict(list)
    for kind, item in shuffled(items, seed):
        kinds[kind].append(item)
    return [item for item in chain(*zip_longest(*kinds.values())) if item is not None]
