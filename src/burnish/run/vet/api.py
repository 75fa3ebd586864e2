"""Vet the working tree against a commit. The command, the library's `vet` and the MCP tool all start here."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from burnish.checks.base import Check
from burnish.checks.functions import Function
from burnish.core.errors import StoreError
from burnish.core.events import Emit, Notice
from burnish.run.options.arguments import require_right_kinds
from burnish.run.options.config import RunConfig, configure
from burnish.run.options.declared import Options, StrPath
from burnish.run.public_functions import awaitable, blocking, log
from burnish.run.vet.diff import read_diff
from burnish.run.vet.record import drop_harmful, open_store, record
from burnish.run.vet.result import Vetting
from burnish.run.vet.runner import VetRunner, code_at
from burnish.workspace.files.snapshots import Snapshots, base_commit, is_merging, repository_of
from burnish.workspace.project import store_folder
from burnish.workspace.scratch import Scratch

VET_OPTIONS = (
    "allow",
    "env",
    "no_sandbox",
    "strict",
    "ignore",
    "sandbox",
    "expose",
    "jobs",
    "check_timeout",
    "encoding",
    "max_seconds",
)
"""The options of a run that vetting takes too, besides the checks."""
PROBE_OPTIONS = (
    *("probe", "task", "model", "critic", "base_url", "header", "effort", "temperature"),
    *("max_total_tokens", "max_cost", "max_output_tokens", "price"),
)
"""Those that it takes for probing."""


@dataclass(frozen=True)
class Base:
    """The commit to compare with, and the means to read it."""

    commit: str
    snapshots: Snapshots


@contextmanager
def base_for(reference: str | None) -> Iterator[Base]:
    root = repository_of(Path.cwd())
    commit = base_commit(root, reference)
    with closing(Scratch()) as scratch:
        yield Base(commit, Snapshots(root, scratch.path))


async def vet_against(
    base: Base,
    config: RunConfig,
    emit: Emit,
    *,
    store: Path | None,
    drop: bool,
    staged: bool | None = False,
    own: str | None = None,
    interrupt: asyncio.Event | None = None,
) -> Vetting:
    """Vet the changes within `config.paths`. With `drop`, which needs a `store`, take the harmful ones out.

    `own` is the commit that is the user's own, where the base may not be. An `interrupt` ends the vet with
    what it has found, and drops nothing. With `staged` None, the index is judged only inside git's commit hooks.
    """
    if staged is None:
        staged = base.snapshots.index_to_commit is not None
    now = base.snapshots.take_staged() if staged else base.snapshots.take(config.paths)
    diff = read_diff(base.snapshots, base.commit, now, config.paths, config.encoding)
    if is_merging(base.snapshots.root):
        diff.notes.append("A merge is in progress, so the diff holds all that it brings in.")
    own_code = partial(code_at, base.snapshots, own or base.commit, config)
    async with aclosing(VetRunner(config, diff, base.commit, emit, own_code)) as runner:
        database = open_store(store, emit, required=True) if store and drop else None
        vetting = await runner.run(interrupt)
    drop = drop and vetting.stop != "interrupted"
    database = database or (open_store(store, emit, required=False) if store else None)
    if database is None:
        return vetting
    diff = replace(diff, base=diff.storable(diff.base), working=diff.storable(diff.working))
    with closing(database):
        try:
            vetting = record(database, vetting, diff, " ".join(["vet", *map(str, config.paths)]))
        except StoreError as error:
            if drop:
                raise
            emit(Notice(f"{error}. The result is not recorded."))
        return drop_harmful(database, vetting, diff) if drop else vetting


@dataclass(frozen=True, kw_only=True)
class VetArguments:
    checks: Iterable[Check | Function]
    paths: StrPath | Iterable[StrPath] = ()
    base: str | None = None
    staged: bool | None = None
    drop_harmful: bool = False
    store: StrPath | bool = False
    allow: Sequence[str] = ()
    env: Sequence[str] = ()
    no_sandbox: bool = False
    strict: bool = False
    ignore: Sequence[str] = ()
    sandbox: bool = False
    expose: StrPath | Iterable[StrPath] = ()
    jobs: int | None = None
    check_timeout: float | None = None
    encoding: str | None = None
    max_seconds: float | None = None
    probe: bool = False
    task: str | None = None
    model: object = ()
    critic: object = None
    base_url: str | None = None
    header: Mapping[str, str] | Sequence[str] = ()
    effort: str | None = None
    temperature: float | None = None
    max_total_tokens: int | None = None
    max_cost: float | None = None
    max_output_tokens: int | None = None
    price: str | tuple[float, float] | None = None


async def _vet(arguments: VetArguments) -> Vetting:
    """Give each edit in the working tree a verdict, by comparing with `base` (default HEAD).

    With `staged`, which is the default inside git's pre-commit hook, it judges the index.
    It calls a model only with `probe`. Nothing is written unless `drop_harmful` is given.
    That always stores the run, so that `burnish undo` works.
    """
    given = {name: getattr(arguments, name) for name in ("checks", "paths", *VET_OPTIONS, *PROBE_OPTIONS)}
    options = Options(**given)
    require_right_kinds(options)
    config = configure(options)
    store = None
    if arguments.store or arguments.drop_harmful:
        store = store_folder() if isinstance(arguments.store, bool) else Path(arguments.store).absolute()
    with base_for(arguments.base) as base:
        return await vet_against(base, config, log, store=store, drop=arguments.drop_harmful, staged=arguments.staged)


vet = blocking("vet", VetArguments, _vet)
avet = awaitable("avet", VetArguments, _vet)
