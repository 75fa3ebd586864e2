"""Scores, their goals and how they compare. Two scores count as different only beyond their noise."""

import math
import statistics
from dataclasses import dataclass
from functools import total_ordering

from burnish.core.findings.finding import Gap

DEVIATIONS = 3
MARGINAL = 0.01
ENOUGH_SAMPLES, STANDARD_ERRORS = 10, 4
"""With this many samples of each, two scores also differ where their means are this many standard errors apart."""


@dataclass(frozen=True)
class Goal:
    """Which way a score should go, and how far."""

    maximize: bool = True
    target: float | None = None
    command: str = ""
    clues: str = ""
    criterion: str = ""
    """What a critic scores, where one does."""


@total_ordering
@dataclass(frozen=True, eq=False)
class Score:
    """A check's score, with its samples. A better score sorts first, and scores within noise are equal."""

    goal: Goal
    samples: tuple[float, ...] = ()
    """Empty where the check gave no number, which is worse than any."""
    floor: float = 0.0
    """Noise that is known from other drafts."""
    output: str = ""
    """What its command printed, or what the critic faulted."""

    @property
    def value(self) -> float | None:
        return statistics.median(self.samples) if self.samples else None

    @property
    def noise(self) -> float:
        return DEVIATIONS * statistics.stdev(self.samples) if len(self.samples) > 1 else self.floor

    @property
    def shortfall(self) -> float:
        """How far it is from its target; 0 where it meets that or has none."""
        if self.goal.target is None:
            return 0.0
        return max(0.0, self._cost - (-self.goal.target if self.goal.maximize else self.goal.target))

    @property
    def loss(self) -> float:
        """The shortfall, between 0 and 1."""
        share = self.shortfall / (abs(self.goal.target or 0) or 1)
        return share / (1 + share) if math.isfinite(share) else 1.0

    def is_marginal_gain_on(self, earlier: "Score") -> bool:
        """Whether it gains little: of what the earlier one lacked of its target, or with none, of its size."""
        if self.value is None or earlier.value is None:
            return False
        return abs(self.value - earlier.value) < MARGINAL * (earlier.shortfall or abs(earlier.value))

    def gap(self, check: str) -> Gap | None:
        target, maximize = self.goal.target, self.goal.maximize
        if self.value is None or (target is not None and not self.shortfall):
            return None
        message = f"the score is {self.value:g}, and {'higher' if maximize else 'lower'} is better"
        if self.goal.criterion:
            message = f"{self.goal.criterion.rstrip('.')}: of 5, the score is {self.value:g}"
        return Gap(
            message if target is None else f"{message}: the target is {target:g}, a gap of {self.shortfall:g}",
            severity="suggestion" if target is None else "blocker",
            check=check,
            rule="score",
            hint=self._hint,
            clues=self.goal.clues,
            intent=None if maximize else "shorten",  # less time, memory or size may well take less text
            maximize=maximize,
            judged=bool(self.goal.criterion),
        )

    @property
    def _hint(self) -> str | None:
        if not self.goal.command:
            return self.output or None
        printed = f", and printed:\n{self.output}" if self.output else ""
        return f"`{self.goal.command}` measures it{printed}"

    @property
    def _cost(self) -> float:
        return math.inf if self.value is None else -self.value if self.goal.maximize else self.value

    def lead_on(self, other: "Score") -> float:
        """How many standard errors its mean is better than the other's."""
        if not (self.samples and other.samples):
            return 0.0
        gain = statistics.fmean(self.samples) - statistics.fmean(other.samples)
        gain = gain if self.goal.maximize else -gain
        spread = max(self.noise, other.noise) / DEVIATIONS
        error = spread * math.sqrt(1 / len(self.samples) + 1 / len(other.samples))
        return gain / error if error else 0.0

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Score):
            return NotImplemented
        if self._cost == other._cost:
            return True
        if min(len(self.samples), len(other.samples)) >= ENOUGH_SAMPLES:
            lead = self.lead_on(other) if self._cost < other._cost else other.lead_on(self)
            if lead > STANDARD_ERRORS:
                return False
        return abs(self._cost - other._cost) <= max(self.noise, other.noise)

    def __lt__(self, other: "Score") -> bool:
        return self != other and self._cost < other._cost
