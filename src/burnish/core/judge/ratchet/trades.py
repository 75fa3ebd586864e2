"""Detect a trade: a prompt that gains far more cases of a suite than it loses. The user may allow that."""

from dataclasses import dataclass
from math import comb

from burnish.core.findings.finding import Miss
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.judge.harm import harms
from burnish.core.judge.wording import listed

CHANCE = 0.05


@dataclass(frozen=True)
class Trade:
    gained: int
    lost: list[str]

    def __str__(self) -> str:
        cases = "case" if len(self.lost) == 1 else "cases"
        return f"it gains {self.gained:,} cases, but loses {cases} {listed(self.lost)}, which passed"


def trade_of(base: Measurement, trial: Measurement) -> Trade | None:
    """The trade that the trial makes, where its only harm is to cases, and a sign test puts its gain beyond chance."""
    found = [harm.defect.finding if harm.defect else None for harm in harms(base, trial)]
    lost = [finding.rule or "" for finding in found if isinstance(finding, Miss)]
    if not lost or len(lost) < len(found):
        return None
    gained = sum(isinstance(defect.finding, Miss) for defect in compare(base, trial).fixed)
    moved = gained + len(lost)
    by_chance = sum(comb(moved, losses) for losses in range(len(lost) + 1)) / 2**moved
    return Trade(gained, lost) if by_chance <= CHANCE else None
