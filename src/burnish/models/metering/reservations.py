"""What has been spent under a set of caps, and what the calls in flight may yet spend."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from burnish.core.budget import Budget, Cap, Spend, fitted, passed_cap, worst_case
from burnish.core.chat import Price, Prompt


@dataclass(frozen=True, eq=False)
class Reservation:
    """The part of the caps that is set aside for one call in flight."""

    prompt: Prompt
    """The prompt to send, with its output limit lowered to fit the caps if need be."""
    worst: Spend
    short_of: Cap | None
    """The cap that lowered its output limit."""


class Reservations:
    """Holds the worst case of each call in flight, so that together they cannot pass a cap."""

    def __init__(self, spent: Spend | None = None) -> None:
        self._spent = spent or Spend()
        self._held: dict[Reservation, asyncio.Future[None]] = {}

    @property
    def spent(self) -> Spend:
        return self._spent

    async def take(
        self, wanted: Callable[[], Prompt], price: Price | None, budget: Budget, held_back: Spend
    ) -> Reservation | Cap:
        """Reserve room for a call, or return the cap that leaves none.

        Calls in flight will use less than they reserved, so it waits for them before making do or giving up.
        Their replies may change what is `wanted`.
        """
        while True:
            prompt = wanted()
            committed = sum((hold.worst for hold in self._held), self._spent + held_back)
            fit = fitted(prompt, price, budget, committed)
            if fit == prompt or not self._held:
                break
            await asyncio.wait(self._held.values(), return_when=asyncio.FIRST_COMPLETED)
        if not isinstance(fit, Prompt):
            return fit
        hold = Reservation(fit, worst_case(fit, price), passed_cap(budget, committed + worst_case(prompt, price)))
        self._held[hold] = asyncio.get_running_loop().create_future()
        return hold

    def settle(self, hold: Reservation, spend: Spend) -> None:
        """Release a reservation, and count what its call really spent."""
        self._spent += spend
        self._held.pop(hold).set_result(None)
