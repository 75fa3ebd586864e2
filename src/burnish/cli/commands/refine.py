"""`burnish refine` and `burnish resume`."""

import json
import os
import sys
import time
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from burnish.cli import session
from burnish.cli.approval import Terminal
from burnish.cli.flags import Flags
from burnish.core.errors import CommitError, UsageError, WriteError, refuse_first
from burnish.core.points import points_in_feedback
from burnish.report.account import show_account
from burnish.report.diffs import show_diff
from burnish.report.screen import Screen, inert, print_object, some
from burnish.report.status import FAILED
from burnish.result import Result
from burnish.run.options.config import RunConfig, read_price
from burnish.run.options.serialize import config_from, folder_of, reach_of
from burnish.run.recorder import Recorder
from burnish.run.refine import Runner
from burnish.run.summary import summary_of
from burnish.staging import signals_held
from burnish.store import runs
from burnish.store.trust import with_secrets
from burnish.strategies import find_strategy
from burnish.text.draft import Draft
from burnish.workspace.files.writing import rescue
from burnish.workspace.project import project_root, store_folder


def refine(paths: Sequence[str], flags: Flags) -> int:
    config, options = session.config_of(paths, flags)
    if options.output == "-":
        raise UsageError("--output must name a file; to print the result, give the draft on standard input with -")
    return _run(config, None, as_json=options.json)


def resume(name: str | None, flags: Flags, *, trust: bool) -> int:
    run = runs.find(runs.existing(store_folder()), name, "resumable")
    if run.is_vet:
        raise UsageError(f"run {run.id} is a vet, and has nothing to go on with; run `burnish vet` again")
    with run.database.explained():
        stored = json.loads(with_secrets(json.dumps(run.settings)))
        folder = folder_of(run.settings, store_folder())
        reach, lacks = reach_of(run.settings), run.settings["lacks"]
    refuse_first(
        (
            not run.trusted and not trust,
            f"run {run.id} was not made here by you, so it is not resumed: it may have come with the repository. "
            f"It would run or use: {'; '.join(reach)}. If you trust all that, add --trust",
        ),
        (
            lacks == "objects",
            f"run {run.id} used Python functions or objects, which are not stored; export its best draft instead",
        ),
        (
            lacks == "base_url" and not flags.get("base_url"),
            "that run's --base-url may hold a key, so it was not stored; give it again",
        ),
        (
            run.settings.get("headers") and not flags.get("header"),
            "that run had a --header, whose value is never stored; give it again",
        ),
        (not folder.is_dir(), f"run {run.id} began in {folder}, which is gone"),
    )
    changes = {name: value for name, value in flags.items() if name != "json"}
    if "price" in changes:
        changes["price"] = read_price(changes["price"])
    if run.files == "written":  # it has been applied since
        changes["no_write"] = False
    with chdir(folder):
        config = config_from(stored, folder, run.start)
        changes |= {name: [*getattr(config, name), *changes[name]] for name in ("allow", "env") if name in changes}
        if "feedback" in changes:
            changes = _with_more_feedback(config, run, changes["feedback"]) | changes
            changes["feedback"] = [*config.feedback, *changes["feedback"]]
        return _run(replace(config, annotate=run.annotated, **changes), run, as_json=bool(flags.get("json")))


def _with_more_feedback(config: RunConfig, run: runs.StoredRun, feedback: Sequence[str]) -> dict[str, Any]:
    """The run's points with the new ones, which are on its best draft, and rounds of their own for them."""
    given_on = run.winner.best if run.winner else None
    if run.winner and run.winner is not run.checkpoint.attempts[-1]:
        raise UsageError(f"the result of run {run.id} is not from its last attempt; give the feedback to a new refine")
    points = [replace(point, given_on=given_on) for text in feedback for point in points_in_feedback(text)]
    counted = sum(not (each.step.cut_short or each.step.by_fixers) for each in run.winning_rounds)
    rounds = counted + find_strategy(config.strategy)[1].usual_rounds
    return {"points": [*config.points, *points], "rounds": max(rounds, config.rounds or 0)}


@dataclass(frozen=True)
class _Delivery:
    """What became of the best draft."""

    best: Draft
    destination: str
    """Where it belongs, in words; empty where it has no file."""
    written: bool = False
    failure: str | None = None
    """Why it could not be written, and where it is kept instead."""


def _run(config: RunConfig, resumed: runs.StoredRun | None, *, as_json: bool) -> int:
    with session.watching(rounds=True) as watcher:
        person = Terminal(watcher, piped=config.text is not None) if config.review else None
        recorder = Recorder(resumed.database.folder if resumed else store_folder(), watcher, resumed)
        runner = Runner(config, watcher, recorder=recorder, person=person)
        result = session.run(runner.run(), runner.meter.interrupt)
    with signals_held() as held:
        delivery = _write(runner, result)
        held.clear()  # it came too late to stop anything, and the user must hear what was written
    # A draft that went to no file is the output itself, so that it can be piped on.
    prints_text = not config.paths and not delivery.written and bool(delivery.best.files)
    if as_json:
        error = "; ".join(filter(None, (result.error, delivery.failure))) or None
        text = result.text if prints_text else None
        summary = replace(summary_of(result), written=delivery.written, text=text, error=error)
        print_object(summary.to_json() | ({"commit": runner.committer.made} if runner.committer else {}))
    else:
        _show(runner, result, delivery, prints_text=prints_text)
    error_was_seen = not as_json and (prints_text or sys.stdout.isatty())
    for message in (None if error_was_seen else result.error, delivery.failure):
        if message:
            Screen(sys.stderr).line(("burnish: ", "bold red"), message)
    if delivery.failure and result.stop != "interrupted":
        return FAILED
    return session.exit_status(result)


def _write(runner: Runner, result: Result) -> _Delivery:
    """Write the best draft to its files, where it has any and that is allowed."""
    config = runner.config
    best = result._best
    destination = ""
    if config.output:
        destination = os.fspath(config.output)
    elif config.paths:
        destination = some(result.changed)
    if config.no_write or result._is_withheld or not destination or not (best.files or runner.start):
        return _Delivery(best, destination)
    try:
        result.apply()
    except CommitError as error:
        return _Delivery(best, destination, written=True, failure=str(error))
    except WriteError as error:
        if result.run:
            kept = f"The result is kept: `burnish export {result.run} --output DIR` gives it"
        else:
            kept = _rescue(best, result.changed or list(best.files))
        return _Delivery(best, destination, failure=f"{error}. {kept}")
    return _Delivery(best, destination, written=True)


def _show(runner: Runner, result: Result, delivery: _Delivery, *, prints_text: bool) -> None:
    """Show the diff, the account of the run, and what the user can do next."""
    screen = Screen(sys.stderr if prints_text else sys.stdout)
    if runner.start and result.changed:
        show_diff(screen, result._readable_diff())
        screen.line()
    if prints_text:
        _print_text(delivery.best, ends_line=runner.start is None)
    show_account(screen, result)
    if delivery.written:
        commit = runner.committer.made if runner.committer else None
        screen.line(f"Wrote {delivery.destination}{f', and committed it as {commit[:8]}' if commit else ''}.")
    elif (runner.config.no_write or result._is_withheld) and delivery.destination:
        why = " (--no-write)" if runner.config.no_write else ", since the checks could not have seen harm"
        later = " `burnish apply` writes it." if result.run else ""
        screen.line(f"Nothing was written{why}.{later}")
    if result.run and result.stop in ("interrupted", "error", "tokens", "cost", "time"):
        screen.line(f"`burnish resume {result.run}` goes on from here.")


def _rescue(best: Draft, paths: Sequence[str]) -> str:
    """Save a result that could be neither written nor stored, and say where it is."""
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
