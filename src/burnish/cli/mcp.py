"""`burnish mcp`. Whoever starts the server fixes the checks and the root; a client supplies only text."""

import asyncio
import itertools
import json
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from burnish.checks.running.confinement_needs import OwnCode
from burnish.cli import session
from burnish.cli.commands.check import first_measurement
from burnish.cli.commands.vet import config_for
from burnish.cli.flags import Flags
from burnish.cli.settings import settings_in
from burnish.core.errors import BurnishError, UsageError
from burnish.core.events import Emit, Event, Progress
from burnish.report.status import PASSED
from burnish.result import Result
from burnish.revisers.replies.replacing import replace_in
from burnish.run.options.config import RunConfig
from burnish.run.recorder import Recorder
from burnish.run.refine import Runner
from burnish.run.summary import gradient_json, summary_of
from burnish.run.vet.api import base_for, vet_against
from burnish.run.vet.result import vet_summary
from burnish.run.vet.runner import code_at
from burnish.text.draft import File
from burnish.workspace.files.snapshots import base_commit, repository_of
from burnish.workspace.project import store_folder

PROGRESS_SECONDS = 2


# Clients see this name in the schema of `submit`.

LARGEST = 18_000
"""The largest tool result, in bytes of JSON. Sent twice, as text and as data, it stays under 10,000 tokens."""
MOST_ITEMS, LONGEST_TEXT, LONGEST_DIFF = 100, 2000, 12_000


class Edit(BaseModel):
    path: str = Field(description="Relative to the server's folder.")
    find: str | None = Field(None, description="Text that stands once in the file. Leave out to give the whole file.")
    text: str | None = Field(description="What replaces it. With no `find`, null deletes the file.")


class Tools:
    def __init__(self, config: RunConfig, flags: Flags, *, write: bool) -> None:
        self._config, self._flags, self._write = config, flags, write
        self._paths = [os.fspath(path) for path in config.paths]
        self._turn = asyncio.Lock()  # each call reads the files that the one before it wrote

    async def gradient(self, context: Context, paths: list[str] | None = None) -> dict[str, Any]:
        """Run the project's checks on its files as they stand, and list what to fix, the most urgent first.

        `paths` narrows the files and folders to look at.
        """
        runner, result = await self._run(context, session.measuring(self._within(paths)))
        try:
            return bounded(gradient_json(first_measurement(runner, result), result.unverified))
        except BurnishError as error:
            raise ToolError(str(error)) from None

    async def submit(self, context: Context, edits: list[Edit], task: str | None = None) -> dict[str, Any]:
        """Offer edits. They are measured in a copy, and only the part that helps and breaks nothing is written.

        Where the checks pass already, every edit that breaks nothing is written.
        Use this instead of writing the files yourself. `rejected` says why the rest was not kept.
        `task` says what the edits are for. If the server runs probes, one that changes other behaviour is dropped.
        """
        unapplied: list[str] = []

        def reviser(request: Any) -> dict[str, str | None]:
            texts: dict[str, str | None] = {}
            for edit in edits:
                path = _name(edit.path)
                old = texts.get(path, request.files.get(path))
                if old is None and edit.find is not None:  # a file outside the draft, to which tests may be added
                    old = Path(path).read_text("utf-8", "replace")
                if edit.find is None or old is None:
                    texts[path] = edit.text
                elif isinstance(file := replace_in(File(old), edit.find, edit.text or ""), str):
                    unapplied.append(f"an edit to {path} did not apply: {file}")
                else:
                    texts[path] = file.saved_text
            return texts

        for edit in edits:
            if edit.find is not None and not Path(self._inside(edit.path)).is_file():
                raise ToolError(f"there is no file {edit.path}")
            self._inside(edit.path)
        config = replace(
            self._config,
            fixers=(),
            agent=None,
            reviser=reviser,
            rounds=1,
            attempts=1,
            strategy=None,
            takes_harmless=True,
            max_cost=self._config.max_cost if self._config.probe else None,  # only probes can cost anything
            task=task or self._config.task,
        )
        summary = self._finish(*await self._run(context, config, writes=True))
        return summary | {"rejected": unapplied + summary["rejected"]}

    async def refine(self, context: Context, paths: list[str] | None = None, task: str | None = None) -> dict[str, Any]:
        """Have the server's own model fix what the checks flag, and write the best result.

        `paths` narrows the files and folders to work on. `task` says what they are for.
        """
        return self._finish(
            *await self._run(context, replace(self._within(paths), task=task or self._config.task), writes=True)
        )

    async def vet(
        self, context: Context, paths: list[str] | None = None, base: str | None = None, task: str | None = None
    ) -> dict[str, Any]:
        """Give each edit in the working tree a verdict: what it fixes, breaks, changes or weakens, and what never ran.

        It compares with `base` (default HEAD), and writes nothing. `paths` narrows the changes to look at.
        If the server runs probes, `task` says what the changes are for, and any other change of behaviour is harm.
        """
        within = [self._inside(path) for path in paths or ()] or self._paths
        async with _reporting(context) as watch, self._turn:
            try:
                with base_for(base) as against:
                    settings = settings_in(against.snapshots, against.commit, Path.cwd())
                    config = config_for(
                        within, {**self._flags, "task": task if self._flags.get("probe") else None}, settings
                    )
                    vetting = await vet_against(against, config, watch, store=None, drop=False, own=_head())
            except BurnishError as error:
                raise ToolError(str(error)) from None
        return bounded(vet_summary(vetting).to_json())

    async def _run(self, context: Context, config: RunConfig, *, writes: bool = False) -> tuple[Runner, Result]:
        async with _reporting(context) as watch, self._turn:
            try:
                recorder = Recorder(store_folder(), _ignore) if writes else None
                runner = Runner(config, watch, recorder=recorder, own_code=partial(_code_at_head, config))
                result = await runner.run()
                if writes and self._write and not result._is_withheld:
                    result.apply()
            except BurnishError as error:
                raise ToolError(str(error)) from None
        return runner, result

    def _finish(self, runner: Runner, result: Result) -> dict[str, Any]:
        rejected = runner.history.request().latest if runner.history.winner else ()
        extra = {
            "written": self._write and bool(result.changed) and not result._is_withheld,
            "diff": result._readable_diff(),
            "rejected": list(dict.fromkeys(each.reason for each in rejected)),
        }
        return bounded(summary_of(result).to_json() | extra)

    def _within(self, paths: Sequence[str] | None) -> RunConfig:
        return replace(self._config, within=[self._inside(path) for path in paths or ()])

    def _inside(self, path: str) -> str:
        roots = [Path(root).resolve() for root in (".", *self._config.paths)]
        if "\0" in path or not any(Path(path).resolve().is_relative_to(root) for root in roots):
            raise ToolError(f"{path} is outside the folder that this server was started for")
        return _name(path)


def _head() -> str:
    return base_commit(repository_of(Path.cwd()), None)


def _code_at_head(config: RunConfig) -> OwnCode | None:
    """Return the last commit as the user's own code, or None without one. The working files are the client's."""
    with suppress(UsageError), base_for(None) as head:
        return code_at(head.snapshots, head.commit, config)
    return None


def _ignore(event: object) -> None:
    """Discard an event: standard output carries the protocol, and nobody watches standard error."""


def _name(path: str) -> str:
    return os.path.relpath(path or ".")


@asynccontextmanager
async def _reporting(context: Context) -> AsyncIterator[Emit]:
    """Tell the client what is going on, every few seconds, so that it does not give up on a long call."""
    activity = "Starting"

    def watch(event: Event) -> None:
        nonlocal activity
        if isinstance(event, Progress):
            activity = event.activity

    async def report() -> None:
        for beat in itertools.count(1):
            await context.report_progress(beat, message=activity)
            await asyncio.sleep(PROGRESS_SECONDS)

    reporting = asyncio.ensure_future(report())
    try:
        yield watch
    finally:
        reporting.cancel()


def serve(paths: Sequence[str], flags: Flags) -> int:
    if "-" in paths or flags.get("output") or flags.get("review"):
        raise UsageError("`burnish mcp` edits files in place: it takes none of -, --output and --review")
    config, options = session.config_of(paths, flags)
    config = replace(config, output=None, review=False, no_write=False)
    Runner(config, _ignore)  # so that bad flags are refused now, where a person sees it
    tools = Tools(config, flags, write=not options.no_write)
    server = MCPServer("burnish", version=metadata.version("burnish"), log_level="WARNING")
    server.add_tool(tools.gradient, annotations=ToolAnnotations(read_only_hint=True))
    server.add_tool(tools.submit)
    server.add_tool(tools.refine)
    server.add_tool(tools.vet, annotations=ToolAnnotations(read_only_hint=True))
    server.run("stdio")
    return PASSED


def bounded(summary: dict[str, Any]) -> dict[str, Any]:
    """Shorten the lists and the texts until the result fits. `more_findings` counts those left out."""
    if "edits" in summary:
        summary = summary | {"edits": sorted(summary["edits"], key=_is_unremarkable)}
    share = 1.0
    while True:
        items, text = max(1, int(MOST_ITEMS * share)), max(200, int(LONGEST_TEXT * share))
        short: dict[str, Any] = _shortened(summary, items, text)
        if "diff" in summary:
            short["diff"] = _shortened(summary["diff"], items, int(LONGEST_DIFF * share**0.5))
        short["more_findings"] = max(0, len(summary["findings"]) - items)
        if items == 1 or len(json.dumps(short, indent=2, ensure_ascii=False).encode("utf-8", "replace")) <= LARGEST:
            return short
        share *= 0.8


def _is_unremarkable(edit: dict[str, Any]) -> bool:
    return edit["kept"] and not edit["differences"] and edit["verdict"] not in ("harmful", "weakens", "changes")


def _shortened(value: Any, items: int, text: int) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(each, items, text) for key, each in value.items()}
    if isinstance(value, list):
        return [_shortened(each, items, text) for each in value[:items]]
    if isinstance(value, str) and len(value) > text:
        return f"{value[:text]}\n[{len(value) - text:,} more characters]"
    return value
