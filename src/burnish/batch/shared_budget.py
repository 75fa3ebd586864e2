"""What the items of a batch share, wherever they run: its caps, and one back-off from a crowded server."""

import asyncio
import itertools
import math
import time

from burnish.batch.call_log import Calls
from burnish.core.budget import Budget, Spend, in_words, passed_cap, worst_case
from burnish.core.chat import Price, Prompt, Reply
from burnish.core.stopping import Ending
from burnish.metering.meter import Grant
from burnish.metering.reservations import Hold, Purse

SPACING = 0.01
"""Seconds between the first requests. Sent together, their replies would queue for the processor in every wave."""


class Gate:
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


class Bank:
    def __init__(self, budget: Budget, calls: Calls, spent: Spend, at_once: int) -> None:
        self.budget, self.calls, self.purse, self.gate = budget, calls, Purse(), Gate(at_once)
        self.purse.spent = sum((calls.of(item)[0] for item in calls.items()), spent)
        self.ages = itertools.count()


class Account:
    """One item's dealings with the bank. To its meter, this is the journal."""

    def __init__(self, bank: Bank, item: str) -> None:
        self._bank, self._item, self._age = bank, item, next(bank.ages)
        self.spent, self.replies = bank.calls.of(item)
        self.starved: Ending | None = None
        """The batch's cap denied it a call, or a whole reply."""
        self._open: dict[int, tuple[Hold, Ending | None]] = {}

    def recorded(self, key: str) -> Reply | None:
        return dict(self.replies).get(key)

    def forget(self, key: str) -> None:
        self._bank.calls.forget(self._item, key)
        self.replies = [("" if request == key else request, reply) for request, reply in self.replies]

    async def reserve(self, prompt: Prompt, price: Price | None) -> Grant | Ending:
        bank = self._bank
        hold = await bank.purse.take(prompt, price, bank.budget, Spend())
        if not isinstance(hold, Hold):
            self.starved = Ending(hold, f"the next call could have passed the batch's {in_words(bank.budget, hold)}")
            return self.starved
        cap = None if hold.prompt == prompt else passed_cap(bank.budget, bank.purse.spent + worst_case(prompt, price))
        try:
            await bank.gate.enter(self._age)
            call = bank.calls.open(self._item, hold.worst)
        except BaseException:
            bank.purse.settle(hold, Spend())
            raise
        self._open[call] = hold, cap and Ending(cap, f"the batch's {in_words(bank.budget, cap)} cut a reply short")
        return Grant(call, hold.prompt, cap)

    def settle(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None:
        hold, short = self._open.pop(call)
        self._bank.purse.settle(hold, spend)
        self._bank.gate.leave(answered=reply is not None)
        self.spent += spend
        self.replies += [(key, reply)] if reply else []
        self.starved = self.starved or (short if reply and reply.cut_off else None)
        self._bank.calls.settle(call, key, spend, reply)

    def slow_down(self, seconds: float) -> None:
        self._bank.gate.close_for(seconds)

    def write_off(self) -> None:
        """Its worker is gone, so what that had sent counts as all that it reserved."""
        for call, (hold, _) in list(self._open.items()):
            self.settle(call, "", hold.worst, None)
