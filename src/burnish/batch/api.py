"""The library's functions for a data set, `refine_batch` and `arefine_batch`."""

import logging
from dataclasses import dataclass
from typing import Generic

from burnish.api import RefineArguments
from burnish.batch.config import Items, configure_batch
from burnish.batch.events import Advanced, Failed
from burnish.batch.options import BatchOptions
from burnish.batch.outcome import BatchResult
from burnish.batch.runner import Batch
from burnish.core.events import Event
from burnish.result import Value
from burnish.run.options.arguments import require_right_kinds
from burnish.run.options.config import configure
from burnish.run.public_functions import awaitable, blocking, log


@dataclass(frozen=True)
class BatchArguments(BatchOptions, RefineArguments[Value], Generic[Value]):
    """The arguments of `refine_batch`: the items, the batch's options, and those of `refine`."""

    items: Items


async def _refine_batch(arguments: BatchArguments[Value]) -> BatchResult[Value]:
    """Refine each of `items`, a JSON Lines or CSV file or any records, and write a row for each to `output`.

    It takes the keywords of `refine` too, whose caps hold for the whole batch. Calling it again goes on where it
    stopped. A bad row or a failed item raises nothing: its row says what happened.
    """
    require_right_kinds(arguments)
    logged: set[Event] = set()

    def watch(event: Event | Advanced | Failed) -> None:
        if isinstance(event, Failed):
            logging.getLogger("burnish").warning("%s", event.text)
        elif isinstance(event, Advanced):
            logging.getLogger("burnish").info("%s: %d of %d", event.what, event.done, event.due)
        elif event not in logged:
            logged.add(event)
            log(event)

    item_config, batch_config = configure_batch(arguments.items, configure(arguments), arguments)
    return await Batch(item_config, batch_config, watch, arguments.hooks).run()


refine_batch = blocking("refine_batch", BatchArguments, _refine_batch)
arefine_batch = awaitable("arefine_batch", BatchArguments, _refine_batch)
