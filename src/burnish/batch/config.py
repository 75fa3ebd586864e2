"""The configuration of a batch: what it asks for besides the run's configuration that its items share."""

import importlib.util
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from burnish.batch.items import ColumnMapping
from burnish.core.budget import Budget, require_count
from burnish.core.errors import UsageError, refuse_first
from burnish.core.events import Emit
from burnish.run.config import RunConfig
from burnish.run.options import StrPath
from burnish.run.declaring import values_for
from burnish.batch.options import BatchOptions
from burnish.run.inputs import judges_of
from burnish.run.resolve import resolve
from burnish.text.draft import File
from burnish.workspace.records import Record, as_record, read_records

Items = StrPath | Iterable[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class BatchConfig(BatchOptions):
    items: Items
    output: StrPath
    caps: Budget
    """The caps on the whole batch."""

    @property
    def source(self) -> str | None:
        """The file of items, or None where they were given as records."""
        return os.fspath(self.items) if isinstance(self.items, str | os.PathLike) else None

    def records(self, mapping: ColumnMapping, encoding: str | None) -> Iterator[Record]:
        if isinstance(self.items, str | os.PathLike):
            return read_records(self.items, encoding, mapping.expected)
        return (as_record(number, values) for number, values in enumerate(self.items, 1))


def configure_batch(items: Items, config: RunConfig, options: BatchOptions) -> tuple[RunConfig, BatchConfig]:
    """Divide what the user gave into the configuration of each item, and that of the batch."""
    if not config.output:
        raise UsageError("a batch needs an output file")
    caps = Budget(tokens=config.max_total_tokens, cost=config.max_cost, seconds=config.max_seconds)
    item_config = replace(
        config,
        output=None,
        max_total_tokens=options.max_item_tokens,
        max_cost=options.max_item_cost,
        max_seconds=options.max_item_seconds,
    )
    return item_config, BatchConfig(items=items, output=config.output, caps=caps, **values_for(BatchOptions, options))


def settle(batch_config: BatchConfig, config: RunConfig, emit: Emit) -> ColumnMapping:
    require_count("concurrency", batch_config.concurrency, 1)
    require_count("limit", 1 if batch_config.limit is None else batch_config.limit, 1)
    source, output = batch_config.source, Path(batch_config.output)
    judges = (
        config.checks,
        config.suite,
        config.rubric,
        config.critic,
        config.feedback,
        config.strategy == "self-refine",
    )
    refusals = (
        (isinstance(batch_config.items, Mapping | bytes) or not isinstance(batch_config.items, os.PathLike | Iterable),
         "items must be a file's name, or records to go through"),
        (batch_config.field is not None and batch_config.whole_row, "give either --field or --whole-row, not both"),
        (config.review, "a batch runs unattended, so it takes no --review"),
        (config.no_write, "a batch never changes its items, and needs its --output: it takes no --no-write"),
        (config.paths or config.text, "a batch takes its drafts from its items"),
        (source and output.exists() and Path(source).exists() and output.samefile(source),
         "--output names the file of items; choose another"),
        (output.suffix.lower() in (".csv", ".tsv", ".xlsx"), "results are JSON Lines: name the --output .jsonl"),
        (batch_config.baseline and (config.agent or config.reviser),
         "what an agent spends cannot be seen, so --baseline cannot match it"),
        (config.playbook and (batch_config.baseline or batch_config.ray is not None),
         "a playbook is kept on this machine and changes as items run, so it takes no --ray or --baseline"),
        (batch_config.baseline and config.strategy == "steps", "--baseline draws whole drafts, and steps writes none"),
        (batch_config.baseline and not any(judges), "--baseline needs checks to choose its drafts by"),
        (batch_config.ray is not None and importlib.util.find_spec("ray") is None,
         "--ray needs the ray extra: pip install '.[ray]' in a clone"),
    )  # fmt: skip
    if refusal := next((message for applies, message in refusals if applies), None):
        raise UsageError(refusal)
    caps = {"max_total_tokens": batch_config.caps.tokens, "max_cost": batch_config.caps.cost}
    capped: dict[str, Any] = {name: cap for name, cap in caps.items() if cap is not None}
    resolve(replace(config, **{"task": "any"} if config.strategy == "steps" else {"text": File("")}, **capped), emit)
    return ColumnMapping(
        column=batch_config.field,
        whole_row=batch_config.whole_row,
        task=config.task,
        filename=batch_config.filename,
        types=next((check.types for check in config.checks if hasattr(check, "types")), {}),
        judges=set(judges_of(config)),
    )
