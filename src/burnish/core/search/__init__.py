"""Which rule decides on a candidate, and so where the next round starts."""

from typing import TYPE_CHECKING

from burnish.core.decision import Decision
from burnish.core.history import History
from burnish.core.measuring import Measuring
from burnish.core.ratchet.decide import contest, ratchet
from burnish.core.search.evolve import breed
from burnish.core.search.steps import gate
from burnish.text.draft import Draft

if TYPE_CHECKING:  # core.stopping imports this package
    from burnish.core.stopping import Limits


def decide(history: History, limits: "Limits", candidate: Draft, *, afresh: bool) -> Measuring[Decision]:
    attempt = history.attempts[-1]
    if limits.search == "archive":
        return breed(attempt, candidate, limits.rules, limits.seed, from_task=history.from_task, afresh=afresh)
    if limits.search == "chain":
        return gate(attempt, candidate, limits.patience)
    if afresh:
        return contest(attempt.best, attempt.working, candidate)
    return ratchet(attempt.best, attempt.working, candidate, limits.rules)
