"""Call a user's function."""

import asyncio
import inspect
from collections.abc import Callable


async def call(function: Callable[..., object], *arguments: object) -> object:
    """A plain function runs in a thread, where it holds up no other work and may start its own event loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments)
    returned = await asyncio.to_thread(function, *arguments)
    return await returned if inspect.isawaitable(returned) else returned
