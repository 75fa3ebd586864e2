"""`burnish check` and `burnish audit`: measure, and change nothing."""

import asyncio
import sys
from collections.abc import Sequence
from dataclasses import asdict, replace

from burnish.cli import session
from burnish.cli.flags import Flags
from burnish.core.errors import CheckError, UsageError
from burnish.core.findings.gradient import Measurement
from burnish.report.account import price_in_words, show_gradient, show_rubric
from burnish.report.screen import Screen, count, print_object
from burnish.report.status import BLOCKED, PASSED, status_of
from burnish.result import Result
from burnish.run import audit as auditing
from burnish.run.estimate import estimate
from burnish.run.options.declaring import Group
from burnish.run.refine import Runner
from burnish.run.summary import gradient_json


def check(paths: Sequence[str], flags: Flags) -> int:
    """Show the findings on `paths` and what a round would cost, and return the exit status."""
    if not paths:
        raise UsageError("name the files to check, or give - for standard input")
    config, options = session.config_of(paths, flags, Group.CHECKING)
    with session.watching(rounds=False) as watcher:
        runner = Runner(replace(session.measuring(config), runs_own_code=True), watcher)
        result = session.run(runner.run(), runner.meter.interrupt)
    if result.stop == "interrupted":
        raise KeyboardInterrupt
    measurement = first_measurement(runner, result)
    screen = Screen(sys.stdout)
    guess = None
    if not measurement.passed and runner.history.request().gradient:
        guess = asyncio.run(estimate(runner))
    if options.json:
        print_object(
            gradient_json(measurement, result.unverified)
            | {"estimate": guess and asdict(guess), "notes": result.notes, "rubric": result.rubric}
        )
    else:
        show_rubric(screen, result.rubric)
        for note in result.notes:
            screen.line(("Note: ", "bold yellow"), note)
        show_gradient(screen, measurement, result.reason if result.stop == "unverified" else None)
        if guess:
            amounts = f"{count(guess.calls, 'call')}, {guess.input_tokens + guess.output_tokens:,} tokens"
            screen.line((f"Estimate for one round with {guess.model}: {amounts}, {price_in_words(guess.cost)}.", "dim"))
    return status_of(result.stop, passed=True) if measurement.passed else BLOCKED


def audit(paths: Sequence[str], flags: Flags) -> int:
    """Show which checks notice deliberate damage to `paths`, and return the exit status."""
    if not paths:
        raise UsageError("name the files to audit the checks with, or give - for standard input")
    config, options = session.config_of(paths, flags, Group.CHECKING)
    with session.watching(rounds=False) as watcher:
        runner = Runner(session.measuring(config), watcher)
        found = session.run(auditing.audit(runner), runner.meter.interrupt)
    passed = not found.blind and not found.unnoticed
    if options.json:
        print_object(_audit_object(found, passed=passed))
    else:
        _show_audit(Screen(sys.stdout), found, passed=passed)
    return PASSED if passed else BLOCKED


def _audit_object(found: auditing.Audit, *, passed: bool) -> dict[str, object]:
    damages = []
    for damage, judges in found.noticed.items():
        missed_by = [judge for judge in found.judges if judge not in judges]
        damages.append({"damage": damage, "noticed_by": judges, "missed_by": missed_by})
    return {"passed": passed, "damages": damages, "blind": found.blind, "unnoticed": found.unnoticed, "error": None}


def _show_audit(screen: Screen, found: auditing.Audit, *, passed: bool) -> None:
    for damage, judges in found.noticed.items():
        verdict = ("noticed", "green") if judges else ("nothing noticed", "red")
        screen.line((f"{damage.capitalize()}: ", "bold"), verdict)
        for judge in found.judges:
            if judge in judges:
                screen.line(f"  noticed  {judge}")
            else:
                screen.line((f"  missed   {judge}", "dim"))
    for judge in found.blind:
        screen.line(("Noticed no damage: ", "bold red"), judge)
    if found.unnoticed:
        screen.line(("Would pass unnoticed: ", "bold red"), ", ".join(found.unnoticed))
    if passed:
        screen.line(("Passed", "bold green"), ": each damage was noticed, and each judge noticed some.")


def first_measurement(runner: Runner, result: Result) -> Measurement:
    """Give what a run that only measures found, or raise the error that ended it."""
    if runner.best is None:
        raise CheckError(result.reason)
    return runner.best
