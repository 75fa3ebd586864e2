"""Cases that are scored before and after a run. They are no check, so no reviser ever hears of them."""

from dataclasses import dataclass

from burnish.checks.suites.check import SuiteCheck
from burnish.core.budget import Spend
from burnish.core.events import Emit, Notice
from burnish.core.history import History
from burnish.core.stopping import Halt
from burnish.models.metering.meter import Meter
from burnish.result import Accuracy
from burnish.text.draft import Draft

GROWTH = 2
"""Scoring the result is expected to cost this many times as much as the start, since refined prompts grow."""


@dataclass
class Holdout:
    """Scores the held-out cases of one run."""

    check: SuiteCheck
    meter: Meter
    emit: Emit
    start: float | None = None

    async def before(self, start: Draft | None) -> None:
        """Score the starting draft. Under a cap, also keep back enough to score the result."""
        calls, earlier = len(self.meter.needs), self.meter.spent
        self.start = await self._share(start)
        tokens, cost = self.meter.spent.tokens - earlier.tokens, self.meter.spent.cost - earlier.cost
        dearest = max(self.meter.needs[calls:], key=_tokens, default=Spend())
        self.meter.keep_back(dearest + Spend(GROWTH * tokens, GROWTH * cost))

    async def after(self, history: History) -> Accuracy:
        """Return the held-out accuracy of the start and the result. The start's replies are reused, not paid again."""
        self.meter.keep_back(Spend())
        winner = history.winner
        start = best = self.start
        if winner:
            start, best = await self._share(history.attempts[0].start.draft), await self._share(winner.best.draft)
        if start is not None and best is not None and best < start:
            self.emit(Notice("The result does worse on the held-out cases than the start: it may fit only the suite."))
        return Accuracy(len(self.check.cases), start, best)

    async def _share(self, draft: Draft | None) -> float | None:
        """The share of the cases that the draft passes; None if there is no draft, or the run halts first."""
        if draft is None:
            return None
        try:
            return len((await self.check.run(draft, self.check.cases)).cases) / len(self.check.cases)
        except Halt as halt:
            self.emit(Notice(f"The held-out cases were not all scored: {halt}."))
            return None


def _tokens(spend: Spend) -> int:
    return spend.tokens
