"""What has been spent under a set of caps, and what the calls in flight may yet spend."""

import asyncio
from dataclasses import dataclass

from burnish.core.budget import Budget, Cap, Spend, fitted, worst_case
from burnish.core.chat import Price, Prompt


@dataclass(frozen=True, eq=False)
class Reservation:
    prompt: Prompt
    """With as much of its output limit as there was room for."""
    worst: Spend


class Reservations:
    def __init__(self) -> None:
        self.spent = Spend()
        self._held: dict[Reservation, asyncio.Future[None]] = {}

    async def take(self, prompt: Prompt, price: Price | None, budget: Budget, held_back: Spend) -> Reservation | Cap:
        """Calls in flight will use less than they reserved, so wait for them before making do or giving up."""
        while True:
            fit = fitted(prompt, price, budget, sum((hold.worst for hold in self._held), self.spent + held_back))
            if fit == prompt or not self._held:
                break
            await asyncio.wait(self._held.values(), return_when=asyncio.FIRST_COMPLETED)
        if not isinstance(fit, Prompt):
            return fit
        hold = Reservation(fit, worst_case(fit, price))
        self._held[hold] = asyncio.get_running_loop().create_future()
        return hold

    def settle(self, hold: Reservation, spend: Spend) -> None:
        self.spent += spend
        self._held.pop(hold).set_result(None)
