"""Make several model calls at once, up to a limit."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
MOST_CALLS = 4


async def gather_calls(
    work: Callable[[Item], Awaitable[Outcome]], items: Iterable[Item], *, one_at_a_time: bool
) -> list[Outcome]:
    """Do the work for each item, a few at a time, and return the outcomes in the items' order.

    A small model needs one at a time, since its cache holds one prefix. The first error is raised only when all the
    work has ended, so that no call that is paid for goes unrecorded.
    """
    turns = asyncio.Semaphore(1 if one_at_a_time else MOST_CALLS)

    async def in_turn(item: Item) -> Outcome:
        async with turns:
            return await work(item)

    outcomes = []
    for outcome in await asyncio.gather(*map(in_turn, items), return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        outcomes.append(outcome)
    return outcomes
