"""Call a user's function."""

import asyncio
import inspect
from collections.abc import Callable


async def call(function: Callable[..., object], *arguments: object) -> object:
    """Call a sync or async function. A sync one gets a thread, so it blocks nothing and may start an event loop."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments)
    returned = await asyncio.to_thread(function, *arguments)
    return await returned if inspect.isawaitable(returned) else returned


def required_parameters(function: Callable[..., object]) -> list[str]:
    """Name the positional parameters that have no default. Of a built-in function, none may be known."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    positional = inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD
    return [each.name for each in parameters if each.kind in positional and each.default is each.empty]
