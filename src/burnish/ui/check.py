"""`burnish check` and `burnish audit`: measure, and change nothing."""

import asyncio
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace

from burnish.analysis import audit as auditing
from burnish.analysis.estimate import estimate
from burnish.core.defect import Defect
from burnish.core.errors import CheckError, UsageError
from burnish.core.finding import Finding
from burnish.core.gradient import Measurement
from burnish.result import Result
from burnish.run.declaring import Group
from burnish.run.runner import Runner
from burnish.run.summary import gradient_object
from burnish.ui import session
from burnish.ui.account import price_in_words, show_gradient
from burnish.ui.flags import Flags
from burnish.ui.screen import Screen, count, print_object
from burnish.ui.status import BLOCKED, PASSED


def check(paths: Sequence[str], flags: Flags) -> int:
    if not paths:
        raise UsageError("name the files to check, or give - for standard input")
    config, options = session.config_of(paths, flags, Group.CHECKING)
    with session.watching(rounds=False) as watcher:
        runner = Runner(session.measuring(config), watcher)
        result = session.run(runner.run(), runner.meter.interrupt)
    if result.stop == "interrupted":
        raise KeyboardInterrupt
    measurement, screen = as_it_stands(runner, result), Screen(sys.stdout)
    guess = None if result.passed or not runner.history.request().gradient else asyncio.run(estimate(runner))
    if options.json:
        print_object(gradient_object(measurement) | {"estimate": guess and asdict(guess), "notes": result.notes})
    else:
        for note in result.notes:
            screen.line(("Note: ", "bold yellow"), note)
        show_gradient(screen, measurement)
        if guess:
            amounts = f"{count(guess.calls, 'call')}, {guess.input_tokens + guess.output_tokens:,} tokens"
            screen.line((f"Estimate for one round with {guess.model}: {amounts}, {price_in_words(guess.cost)}.", "dim"))
    return PASSED if measurement.passed else BLOCKED


def audit(paths: Sequence[str], flags: Flags) -> int:
    if not paths:
        raise UsageError("name the files to audit the checks with, or give - for standard input")
    config, options = session.config_of(paths, flags, Group.CHECKING)
    with session.watching(rounds=False) as watcher:
        runner = Runner(session.measuring(config), watcher)
        found = session.run(auditing.audit(runner), runner.meter.interrupt)
    passed, screen = not found.blind and not found.unnoticed, Screen(sys.stdout)
    damages = [
        {"damage": damage, "noticed_by": judges, "missed_by": [judge for judge in found.judges if judge not in judges]}
        for damage, judges in found.noticed.items()
    ]
    if options.json:
        print_object(
            {"passed": passed, "damages": damages, "blind": found.blind, "unnoticed": found.unnoticed, "error": None}
        )
        return PASSED if passed else BLOCKED
    for damage, judges in found.noticed.items():
        screen.line(
            (f"{damage.capitalize()}: ", "bold"), ("noticed", "green") if judges else ("nothing noticed", "red")
        )
        for judge in found.judges:
            screen.line((f"  {'noticed' if judge in judges else 'missed '}  {judge}", "" if judge in judges else "dim"))
    for judge in found.blind:
        screen.line(("Noticed no damage: ", "bold red"), judge)
    if found.unnoticed:
        screen.line(("Would pass unnoticed: ", "bold red"), ", ".join(found.unnoticed))
    if passed:
        screen.line(("Passed", "bold green"), ": each damage was noticed, and each judge noticed some.")
    return PASSED if passed else BLOCKED


def as_it_stands(runner: Runner, result: Result) -> Measurement:
    if runner.best is None:
        raise CheckError(result.reason)
    # What passed was a formatter's version, and not the file as it stands.
    rewritten = [Finding("a check rewrites this file", check="burnish", path=path) for path in result.changed]
    return replace(runner.best, defects=(*map(Defect, rewritten), *runner.best.defects))
