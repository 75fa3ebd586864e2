"""`burnish refine` and `burnish resume`."""

import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Any

from burnish.core.errors import UsageError, WriteError
from burnish.run.config import RunConfig
from burnish.run.recorder import Recorder
from burnish.run.runner import Runner
from burnish.run.serialize import config_from, folder_of
from burnish.run.summary import run_object
from burnish.store import runs
from burnish.store.trust import with_secrets
from burnish.text.draft import Draft
from burnish.ui import session
from burnish.ui.account import show_account
from burnish.ui.diffs import show_diff
from burnish.ui.options import RefineOptions, ResumeOptions
from burnish.ui.review import Terminal
from burnish.ui.screen import Screen, inert, print_object, some
from burnish.ui.status import FAILED
from burnish.workspace.project import project_root, store_folder
from burnish.workspace.writing import rescue


def refine(paths: Sequence[str], flags: RefineOptions) -> int:
    config, options = session.config_of(paths, flags)
    if options.output == "-":
        raise UsageError("--output must name a file; to print the result, give the draft on standard input with -")
    return _run(replace(config, no_write=bool(options.no_write)), None, as_json=bool(options.json))


def resume(name: str | None, flags: ResumeOptions) -> int:
    run = runs.find(runs.existing(store_folder()), name)
    with run.database.explained():
        recipe, folder = json.loads(with_secrets(json.dumps(run.settings))), folder_of(run.settings, store_folder())
        stored, lacks = run.settings["order"], run.settings["lacks"]
        reach = [*(check.get("command") for check in stored["checks"] if check), stored["agent"], stored["base_url"]]
        reach += *stored["models"], stored["critic"], *stored["paths"], stored["output"], *stored["expose"]
        reach += (fixer["command"] for fixer in stored.get("fixers", ()))
        reach += stored.get("suite"), stored.get("holdout")
    if not run.trusted and not flags.trust:
        raise UsageError(
            f"run {run.id} was not made here by you, so it is not resumed: it may have come with the repository. "
            f"It would run or use: {'; '.join(map(str, filter(None, reach)))}. If you trust all that, add --trust"
        )
    if lacks == "objects":
        raise UsageError(
            f"run {run.id} used Python functions or objects, which are not stored; export its best draft instead"
        )
    if lacks == "base_url" and not flags.base_url:
        raise UsageError("that run's --base-url may hold a key, so it was not stored; give it again")
    if not folder.is_dir():
        raise UsageError(f"run {run.id} began in {folder}, which is gone")
    with chdir(folder):
        changes: dict[str, Any] = session.spending(flags) | ({} if flags.rounds is None else {"rounds": flags.rounds})
        changes |= {"no_write": False} if run.files == "written" else {}  # it has been applied since
        return _run(replace(config_from(recipe, folder, run.start), **changes), run, as_json=bool(flags.json))


def _run(config: RunConfig, resumed: runs.StoredRun | None, *, as_json: bool) -> int:
    with session.watching(rounds=True) as watcher:
        person = Terminal(watcher, piped=config.text is not None) if config.review else None
        recorder = Recorder(resumed.database.folder if resumed else store_folder(), watcher, resumed)
        runner = Runner(config, watcher, recorder=recorder, person=person)
        result = session.run(runner.run(), runner.meter.interrupt)
    best = runner.best.draft if runner.best else runner.start or Draft({})

    written, failure = False, None
    destination = os.fspath(config.output) if config.output else some(result.changed) if config.paths else ""
    if destination and (best.files or runner.start) and not config.no_write:
        try:
            result.apply()
            written = True
        except WriteError as error:
            stored = f"The result is kept: `burnish export {result.run} --output DIR` gives it"
            failure = f"{error}. {stored if result.run else _rescue(best, result.changed or list(best.files))}"
    homeless = not config.paths and not written and bool(best.files)

    out, err = Screen(sys.stdout), Screen(sys.stderr)
    error_text = "; ".join(filter(None, (result.error, failure))) or None
    if as_json:
        extra = {"written": written, "text": result.text if homeless else None, "error": error_text}
        print_object(run_object(result) | extra)
        if result.error:
            err.line(("burnish: ", "bold red"), result.error)
    else:
        # Standard output is the text itself where it has no file, so that it can be piped on.
        report = err if homeless else out
        if runner.start and result.changed:
            show_diff(report, result.diff())
            report.line()
        if homeless:
            _print_text(best, ends_line=runner.start is None)
        show_account(report, result)
        if written:
            report.line(f"Wrote {destination}.")
        elif config.no_write and destination:
            report.line("Nothing was written (--no-write)." + " `burnish apply` writes it." * bool(result.run))
        if result.run and result.stop in ("interrupted", "error", "tokens", "cost", "time"):
            report.line(f"`burnish resume {result.run}` goes on from here.")
        if result.error and report is out and not sys.stdout.isatty():
            err.line(("burnish: ", "bold red"), result.error)
    if failure:
        err.line(("burnish: ", "bold red"), failure)
    return FAILED if failure and result.stop != "interrupted" else session.exit_status(result)


def _rescue(best: Draft, paths: Sequence[str]) -> str:
    run = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    try:
        places = rescue({path: best.files[path] for path in paths if path in best.files}, project_root(Path.cwd()), run)
    except (OSError, WriteError):
        for path in paths:
            print(f"===== {inert(path)}\n{inert(best.text(path))}", file=sys.stderr)
        return "It could not be saved anywhere else either, so it is printed above."
    return f"The result is kept in {', '.join(os.path.relpath(place) for place in places)}"


def _print_text(best: Draft, *, ends_line: bool) -> None:
    [file] = best.files.values()
    if sys.stdout.isatty():
        print(inert(file.text).removesuffix("\n"), flush=True)
    else:
        sys.stdout.buffer.write(file.encode() + (b"\n" if ends_line and not file.text.endswith("\n") else b""))
        sys.stdout.buffer.flush()
