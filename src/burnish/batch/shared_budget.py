"""What the items of a batch share, wherever they run: its caps, and one back-off from a crowded server."""

import asyncio
import itertools
import math
import time

from burnish.batch.call_log import CallLog
from burnish.core.budget import Budget, Spend, in_words
from burnish.core.chat import Price, Prompt, Reply
from burnish.core.stopping import Ending
from burnish.models.metering.journal import Grant
from burnish.models.metering.reservations import Reservation, Reservations

SPACING = 0.01
"""Seconds between the first requests. Sent together, their replies would queue for the processor in every wave."""


class BackOff:
    """After a 429 nothing is sent for a while. Then the oldest item goes alone, and each answer lets one more in."""

    def __init__(self, at_once: int) -> None:
        self._closed_until, self._width, self._inside = 0.0, math.inf, 0
        self._to_space = at_once - 1
        self._waiting: set[tuple[int, int]] = set()
        self._tickets, self._changed = itertools.count(), asyncio.Event()

    async def enter(self, age: int) -> None:
        self._waiting.add(ticket := (age, next(self._tickets)))
        try:
            while True:
                if (pause := self._closed_until - time.monotonic()) > 0:
                    await asyncio.sleep(pause)
                elif self._inside >= self._width or ticket != min(self._waiting):
                    await self._changed.wait()
                else:
                    self._inside += 1
                    if self._to_space > 0:
                        self._to_space, self._closed_until = self._to_space - 1, time.monotonic() + SPACING
                    return
        finally:
            self._waiting.remove(ticket)
            self._wake()

    def leave(self, *, answered: bool) -> None:
        self._inside -= 1
        self._width += answered and time.monotonic() > self._closed_until
        self._wake()

    def close_for(self, seconds: float) -> None:
        self._closed_until, self._width = max(self._closed_until, time.monotonic() + seconds), 1

    def _wake(self) -> None:
        self._changed.set()
        self._changed.clear()


class SharedBudget:
    def __init__(self, budget: Budget, calls: CallLog, spent: Spend, at_once: int) -> None:
        self.budget, self.calls, self.back_off = budget, calls, BackOff(at_once)
        self.reservations = Reservations(sum((calls.of(item)[0] for item in calls.items()), spent))
        self.ages = itertools.count()
        self.rooms = calls.rooms()


class ItemBudget:
    """One item's share of the batch's budget. It is the journal of the item's meter."""

    def __init__(self, shared_budget: SharedBudget, item: str) -> None:
        self._shared_budget, self._item, self._age = shared_budget, item, next(shared_budget.ages)
        self.spent, self.replies = shared_budget.calls.of(item)
        self.starved: Ending | None = None
        """Set once the batch's cap has denied this item a call or cut a reply short."""
        self._open: dict[int, tuple[Reservation, Ending | None]] = {}

    def recorded(self, key: str) -> Reply | None:
        return dict(self.replies).get(key)

    def forget(self, key: str) -> None:
        self._shared_budget.calls.forget(self._item, key)
        self.replies = [("" if request == key else request, reply) for request, reply in self.replies]

    async def reserve(self, prompt: Prompt, price: Price | None) -> Grant | Ending:
        shared_budget = self._shared_budget
        hold = await shared_budget.reservations.take(lambda: prompt, price, shared_budget.budget, Spend())
        if not isinstance(hold, Reservation):
            self.starved = Ending(
                hold, f"the next call could have passed the batch's {in_words(shared_budget.budget, hold)}"
            )
            return self.starved
        cap = hold.short_of
        try:
            await shared_budget.back_off.enter(self._age)
            call = shared_budget.calls.open(self._item, hold.worst)
        except BaseException:
            shared_budget.reservations.settle(hold, Spend())
            raise
        self._open[call] = (
            hold,
            cap and Ending(cap, f"the batch's {in_words(shared_budget.budget, cap)} cut a reply short"),
        )
        return Grant(call, hold.prompt, cap)

    def settle(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None:
        hold, short = self._open.pop(call)
        self._shared_budget.reservations.settle(hold, spend)
        self._shared_budget.back_off.leave(answered=reply is not None)
        self.spent += spend
        self.replies += [(key, reply)] if reply else []
        self.starved = self.starved or (short if reply and reply.cut_off and not reply.refusal else None)
        self._shared_budget.calls.settle(call, key, spend, reply)

    @property
    def rooms(self) -> dict[str, int]:
        """The tokens that each of the batch's models was found to need for thinking."""
        return self._shared_budget.rooms

    def room_to_think(self, model: str) -> int:
        return self.rooms.get(model, 0)

    def note_room_to_think(self, model: str, tokens: int) -> None:
        self.rooms[model] = max(tokens, self.room_to_think(model))
        self._shared_budget.calls.set_room(model, self.rooms[model])

    def slow_down(self, seconds: float) -> None:
        self._shared_budget.back_off.close_for(seconds)

    def write_off(self) -> None:
        """Settle each open call at all that it reserved. Use it when the item's worker is gone."""
        for call, (hold, _) in list(self._open.items()):
            self.settle(call, "", hold.worst, None)
