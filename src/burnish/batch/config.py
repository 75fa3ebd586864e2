"""The configuration of a batch: what it asks for besides the run's configuration that its items share."""

import importlib.util
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from burnish.batch.items import ColumnMapping
from burnish.batch.options import BatchOptions
from burnish.batch.tables.file import results_path
from burnish.checks.base import record_checks
from burnish.core.budget import Budget, require_count
from burnish.core.errors import UsageError, refuse_first
from burnish.core.events import Emit
from burnish.run.inputs import judges_of
from burnish.run.options.config import RunConfig
from burnish.run.options.declared import StrPath
from burnish.run.options.declaring import values_for
from burnish.run.options.resolve import resolve
from burnish.staging import ANYONE
from burnish.strategies import find_strategy
from burnish.text.draft import File
from burnish.workspace.files.reading import mode_of
from burnish.workspace.files.records import Record, Source, as_record, open_source

Items = StrPath | Iterable[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class BatchConfig(BatchOptions):
    """The settings of a batch as a whole: its items, its output and its caps."""

    items: Items
    output: StrPath
    caps: Budget
    """The caps on the whole batch."""

    @property
    def source(self) -> str | None:
        """The file of items, or None where they were given as records."""
        return os.fspath(self.items) if isinstance(self.items, str | os.PathLike) else None

    @property
    def ceiling(self) -> int:
        """The permissions of the file of items. No output gives other users more than these."""
        return (self.source != "-" and self.source and mode_of(self.source)) or ANYONE

    def records(
        self, mapping: ColumnMapping, encoding: str | None, through: Callable[[Source], Source] | None = None
    ) -> Iterator[Record]:
        """Read the items, from their file or from the records that were given. A file is read `through` a wrapper."""
        if isinstance(self.items, str | os.PathLike):
            with open_source(self.items, encoding) as opened:
                source = through(opened) if through else opened
                yield from source.records(mapping.expected)
        else:
            for number, values in enumerate(self.items, 1):
                yield as_record(number, values)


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
    """Refuse a batch that no item could run under, and return how its columns become drafts."""
    require_count("concurrency", batch_config.concurrency, 1)
    if batch_config.limit is not None:
        require_count("limit", batch_config.limit, 1)
    _refuse_misfits(batch_config, config)
    if batch_config.baseline:
        _refuse_baseline(config)
    resolve(_any_item(config, batch_config.caps), emit)
    return ColumnMapping(
        column=batch_config.field,
        whole_row=batch_config.whole_row,
        task=config.task,
        filename=batch_config.filename,
        types=next((check.types for check in record_checks(config.checks)), {}),
        judges=set(judges_of(config)),
    )


def _refuse_misfits(batch_config: BatchConfig, config: RunConfig) -> None:
    items, source, output = batch_config.items, batch_config.source, Path(batch_config.output)
    on_ray = batch_config.ray is not None
    refuse_first(
        (
            isinstance(items, Mapping | bytes) or not isinstance(items, os.PathLike | Iterable),
            "items must be a file's name, or records to go through",
        ),
        (batch_config.field is not None and batch_config.whole_row, "give either --field or --whole-row, not both"),
        (config.review, "a batch runs unattended, so it takes no --review"),
        (config.no_write, "a batch never changes its items, and needs its --output: it takes no --no-write"),
        (config.comments, "comments are on one draft, so a batch takes no --comments; give --feedback"),
        (config.commit, "a batch never changes its items, so it takes no --commit"),
        (
            config.agent and (batch_config.caps.tokens is not None or batch_config.caps.cost is not None),
            "a batch's cap on tokens or cost cannot hold for agents that run side by side; use --max-seconds",
        ),
        (config.paths or config.text, "a batch takes its drafts from its items"),
        (_is_same_file(source, output), "--output names the file of items; choose another"),
        (
            _is_same_file(source, results_path(output)),
            f"the results of {output} are kept in {source}, which is the file of items; choose another --output",
        ),
        (
            output.suffix.lower() in (".xlsx", ".xls", ".ods"),
            "Burnish writes no workbook: name the --output .csv, .tsv or .jsonl",
        ),
        (
            config.playbook and (batch_config.baseline or on_ray),
            "a playbook is kept on this machine and changes as items run, so it takes no --ray or --baseline",
        ),
        (
            on_ray and importlib.util.find_spec("ray") is None,
            "--ray needs the ray extra: pip install '.[ray]' in a clone",
        ),
    )


def _is_same_file(source: str | None, output: Path) -> bool:
    return source is not None and output.exists() and Path(source).exists() and output.samefile(source)


def _refuse_baseline(config: RunConfig) -> None:
    name, strategy = find_strategy(config.strategy)
    judges = (
        config.checks,
        config.suite,
        config.rubric,
        config.critic or config.critic_function,
        config.feedback,
        strategy.own_critic,
    )
    refuse_first(
        (config.agent or config.reviser, "what an agent spends cannot be seen, so --baseline cannot match it"),
        (strategy.search.stepwise, f"--baseline draws whole drafts, and {name} writes none"),
        (not any(judges), "--baseline needs checks to choose its drafts by"),
    )


def _any_item(config: RunConfig, caps: Budget) -> RunConfig:
    """Return the configuration of a made-up item, which is under the batch's caps too."""
    if caps.tokens is not None:
        config = replace(config, max_total_tokens=caps.tokens)
    if caps.cost is not None:
        config = replace(config, max_cost=caps.cost)
    _, strategy = find_strategy(config.strategy)
    if strategy.search.takes_draft:
        return replace(config, text=File(""))
    return replace(config, task="any")
