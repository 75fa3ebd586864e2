"""`burnish vet`."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path

from burnish.checks.commands.check import CommandCheck
from burnish.cli import session
from burnish.cli.flags import Flags
from burnish.cli.settings import Settings, settings_in
from burnish.core.errors import UsageError
from burnish.report import vet_views
from burnish.report.screen import Screen, print_object
from burnish.report.status import status_of
from burnish.run.options.config import RunConfig, configure
from burnish.run.options.declared import Options
from burnish.run.options.declaring import Group
from burnish.run.vet.api import PROBE_OPTIONS, VET_OPTIONS, base_for, vet_against
from burnish.run.vet.result import vet_summary
from burnish.workspace.project import store_folder

FORMATS = ("text", "markdown", "sarif")


def vet(
    paths: Sequence[str],
    flags: Flags,
    *,
    base: str | None,
    staged: bool | None,
    drop: bool,
    form: str | None,
    verbose: bool,
) -> int:
    """Show the verdict on each edit of the working tree, and return the exit status."""
    form = form and form.strip().lower()
    if form is not None and form not in FORMATS:
        raise UsageError(f"--format must be text, markdown or sarif, not {form!r}")
    with base_for(base) as against, session.watching(rounds=False) as watcher:
        settings = settings_in(against.snapshots, against.commit, Path.cwd())
        config, interrupt = config_for(paths, flags, settings), asyncio.Event()
        work = vet_against(
            against, config, watcher, store=store_folder(), drop=drop, staged=staged, interrupt=interrupt
        )
        summary = vet_summary(session.run(work, interrupt.set))
    as_json = flags.get("json") or (settings.values.get("json") and form is None)
    if form == "sarif":
        print_object(vet_views.sarif(summary, Path.cwd(), against.snapshots.root, verbose=verbose))
    elif as_json:
        print_object(summary.to_json())
    elif form == "markdown":
        sys.stdout.write(vet_views.page(summary, markdown=True, verbose=verbose))
    else:
        vet_views.show(Screen(sys.stdout), summary, verbose=verbose)
    return status_of(summary.stop, passed=summary.passed)


def config_for(paths: Sequence[str], flags: Flags, settings: Settings) -> RunConfig:
    """Take the options that vetting has from the flags, and under them from the settings."""
    from_file = settings.left_by(flags, Group.REVISING)
    for name in ("max_seconds", "probe", "task"):  # there, they are about refining
        from_file.pop(name, None)
    given = from_file | dict(flags)
    folder = settings.folder if "check" in from_file else None
    checks = [CommandCheck(line, folder) for line in given.get("check", ())]
    names = *VET_OPTIONS, *(PROBE_OPTIONS if given.get("probe") else ["task"])
    return configure(Options(paths=paths, checks=checks, **{name: given[name] for name in names if name in given}))
