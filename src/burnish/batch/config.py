"""What a batch asks for besides the order that its items share. Settling it refuses what cannot be meant."""

import importlib.util
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from burnish.batch.items import Layout
from burnish.core.budget import Budget, require_count
from burnish.core.errors import UsageError
from burnish.core.events import Emit
from burnish.run.config import RunConfig, StrPath
from burnish.run.inputs import judges_of
from burnish.run.resolve import resolve
from burnish.strategies import find_strategy
from burnish.text.draft import File
from burnish.workspace.records import Record, as_record, read_records

CONCURRENCY = 4


@dataclass(frozen=True, kw_only=True)
class BatchConfig:
    items: StrPath | Iterable[Mapping[str, Any]]
    output: StrPath
    column: str | None = None
    whole_row: bool = False
    filename: str | None = None
    concurrency: int = CONCURRENCY
    caps: Budget = field(default_factory=Budget)
    limit: int | None = None
    retry_failed: bool = False
    baseline: bool = False
    ray: str | None = None

    @property
    def source(self) -> str | None:
        return os.fspath(self.items) if isinstance(self.items, str | os.PathLike) else None

    def records(self, layout: Layout, encoding: str | None) -> Iterator[Record]:
        if isinstance(self.items, str | os.PathLike):
            return read_records(self.items, encoding, layout.expected)
        return (as_record(number, values) for number, values in enumerate(self.items, 1))


def settle(batch_config: BatchConfig, config: RunConfig, emit: Emit) -> Layout:
    require_count("concurrency", batch_config.concurrency, 1)
    require_count("limit", 1 if batch_config.limit is None else batch_config.limit, 1)
    source, output = batch_config.source, Path(batch_config.output)
    name, strategy = find_strategy(config.strategy)
    judges = (
        config.checks,
        config.suite,
        config.rubric,
        config.critic,
        config.feedback,
        strategy.own_critic,
    )
    refusals = (
        (isinstance(batch_config.items, Mapping | bytes) or not isinstance(batch_config.items, os.PathLike | Iterable),
         "items must be a file's name, or records to go through"),
        (batch_config.column is not None and batch_config.whole_row, "give either --field or --whole-row, not both"),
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
        (batch_config.baseline and strategy.search.stepwise,
         f"--baseline draws whole drafts, and {name} writes none"),
        (batch_config.baseline and not any(judges), "--baseline needs checks to choose its drafts by"),
        (batch_config.ray is not None and importlib.util.find_spec("ray") is None,
         "--ray needs the ray extra: pip install '.[ray]' in a clone"),
    )  # fmt: skip
    if refusal := next((message for applies, message in refusals if applies), None):
        raise UsageError(refusal)
    capped = {key: cap for key in ("tokens", "cost") if (cap := getattr(batch_config.caps, key)) is not None}
    any_item = replace(config, text=File("")) if strategy.search.takes_draft else replace(config, task="any")
    resolve(replace(any_item, **capped), emit)
    return Layout(
        column=batch_config.column,
        whole_row=batch_config.whole_row,
        task=config.task,
        filename=batch_config.filename,
        types=next((check.types for check in config.checks if hasattr(check, "types")), {}),
        judges=set(judges_of(config)),
    )
