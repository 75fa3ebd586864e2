"""Cases that are scored before and after a run. They are no check, so no reviser ever hears of them."""

from dataclasses import dataclass
from statistics import fmean

from burnish.checks.suites.check import SuiteCheck
from burnish.core.budget import Spend
from burnish.core.events import Emit, Notice
from burnish.core.findings.samples import Scores, Shift, scores_of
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

    async def before(self, start: Draft | None) -> None:
        """Score the starting draft. Under a cap, also keep back enough to score the result."""
        calls, earlier = len(self.meter.needs), self.meter.spent
        await self._scores(start)
        tokens, cost = self.meter.spent.tokens - earlier.tokens, self.meter.spent.cost - earlier.cost
        dearest = max(self.meter.needs[calls:], key=lambda spend: spend.tokens, default=Spend())
        self.meter.keep_back(dearest + Spend(GROWTH * tokens, GROWTH * cost))

    async def after(self, start: Draft | None, history: History) -> tuple[Accuracy, str | None]:
        """Give the held-out accuracy of the start and the result, and the reason if the result is clearly worse."""
        self.meter.keep_back(Spend())
        winner = history.winner
        old = await self._scores(history.attempts[0].start.draft if winner else start)
        new = await self._scores(winner.best.draft) if winner else old
        accuracy = Accuracy(len(self.check.cases), *(fmean(each.values()) if each else None for each in (old, new)))
        shift = Shift.between(old, new)
        if shift.is_clear_loss:
            return accuracy, f"on the held-out cases the result {shift}, so it fits only the suite and was not kept"
        if shift.net < 0:
            self.emit(Notice("The result does worse on the held-out cases than the start, though within chance."))
        return accuracy, None

    async def _scores(self, draft: Draft | None) -> Scores:
        """Empty if there is no draft, or the run halts first."""
        if draft is None:
            return {}
        try:
            sample = await self.meter.guard(lambda: self.check.run(draft, self.check.cases))
        except Halt as halt:
            self.emit(Notice(f"The held-out cases were not all scored: {halt}."))
            return {}
        return scores_of(sample.cases, sample.findings)
