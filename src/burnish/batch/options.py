"""The options that a batch takes besides those of one run. They are declared as in `run/options/declared.py`."""

from dataclasses import dataclass

from burnish.run.options.declaring import Group, option

BATCH = Group.BATCH


@dataclass(frozen=True, kw_only=True)
class BatchOptions:
    field: str | None = option(None, "The column to refine. Default: text.", "NAME", BATCH)
    whole_row: bool = option(False, "Refine each record itself, as JSON.", group=BATCH)
    filename: str | None = option(
        None, "The name under which the checks see each draft; it may use {column}.", "NAME", BATCH
    )
    concurrency: int = option(4, "How many items to work on at a time. Default: 4.", "N", BATCH)
    limit: int | None = option(None, "Run only the first N items, and project the cost of all.", "N", BATCH)
    retry_failed: bool = option(False, "Run only the items that did not pass, with new samples.", group=BATCH)
    baseline: bool = option(
        False, "Also spend as many tokens on fresh drafts, and compare the pass rates.", group=BATCH
    )
    ray: str | None = option(
        None,
        "Run the items on the Ray cluster whose head is at HOST:PORT, or auto.",
        "ADDRESS",
        BATCH,
        unsafe_setting="send your project anywhere",
    )
    max_item_tokens: int | None = option(None, "The cap on tokens for one item.", "N", BATCH)
    max_item_cost: float | None = option(None, "The cap on cost for one item, in US dollars.", "USD", BATCH)
    max_item_seconds: float | None = option(None, "End an item after this long, with its best draft.", "N", BATCH)
