"""The library's door to a batch."""

import inspect
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from burnish.api import blocking, commission, log
from burnish.batch.config import CONCURRENCY, BatchConfig
from burnish.batch.events import Advanced, Failed
from burnish.batch.outcome import BatchResult
from burnish.batch.runner import Batch
from burnish.core.budget import Budget
from burnish.core.errors import UsageError
from burnish.core.events import Event
from burnish.run.config import StrPath


async def arefine_batch(
    items: StrPath | Iterable[Mapping[str, Any]],
    *,
    output: StrPath,
    field: str | None = None,
    whole_row: bool = False,
    filename: str | None = None,
    concurrency: int = CONCURRENCY,
    limit: int | None = None,
    retry_failed: bool = False,
    baseline: bool = False,
    ray: str | None = None,
    max_item_tokens: int | None = None,
    max_item_cost: float | None = None,
    max_item_seconds: float | None = None,
    **settings: Any,
) -> BatchResult:
    """Refine each of `items`, a JSON Lines or CSV file or any records, and write a row for each to `output`.

    `settings` are the keywords of `refine`; its caps hold for the whole batch. Calling it again goes on where it
    stopped. A bad row or a failed item raises nothing: its row says what happened.
    """
    if unknown := settings.keys() - (inspect.signature(commission).parameters.keys() - {"store"}):
        raise TypeError(f"refine_batch() got an unexpected keyword argument {min(unknown)!r}")
    if not output:
        raise UsageError("a batch needs an output file")
    config, _ = commission(**settings)
    batch_config = BatchConfig(
        items=items,
        output=output,
        column=field,
        whole_row=whole_row,
        filename=filename,
        concurrency=concurrency,
        caps=Budget(tokens=config.tokens, cost=config.cost, seconds=config.seconds),
        limit=limit,
        retry_failed=retry_failed,
        baseline=baseline,
        ray=ray,
    )
    said: set[Event] = set()

    def watch(event: Event | Advanced | Failed) -> None:
        if isinstance(event, Failed):
            logging.getLogger("burnish").warning("%s", event.text)
        elif isinstance(event, Advanced):
            logging.getLogger("burnish").info("%s: %d of %d", event.what, event.done, event.due)
        elif event not in said:
            said.add(event)
            log(event)

    config = replace(config, tokens=max_item_tokens, cost=max_item_cost, seconds=max_item_seconds)
    return await Batch(config, batch_config, watch).run()


refine_batch = blocking(arefine_batch, "refine_batch")
