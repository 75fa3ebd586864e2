"""`burnish undo --edit`."""

import json
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from typing import Any

from burnish.cli import session
from burnish.cli.commands.stored import apply_run, destination_or_refuse, find, require_trust
from burnish.core.errors import BurnishError, UsageError
from burnish.core.findings.gradient import Measurement
from burnish.report.progress import standing
from burnish.report.screen import done, some
from burnish.run.options.serialize import config_from, folder_of
from burnish.run.recorder import Recorder, destination_of
from burnish.run.refine import Runner
from burnish.run.taking_back import taking_back
from burnish.store.runs import StoredRun
from burnish.store.trust import with_secrets
from burnish.text.draft import Draft
from burnish.workspace.files.writing import refuse_if_edited

_NO_MODEL: dict[str, Any] = dict.fromkeys(
    ("rubric", "critic", "suite", "task_model", "grade", "base_url", "effort", "probe", "max_cost")
)


def take_back(name: str | None, ids: Sequence[int], as_json: bool | None) -> int:
    """Take these edits out of a run's result, and out of the user's files if it was written."""
    run = find(name, "resumable")
    if run.running:
        raise UsageError(f"run {run.id} is still going")
    taking, is_written = taking_back(run, ids), run.files == "written"
    if is_written:
        written = destination_or_refuse(run).undoing(run.start or Draft({}), [run.written or Draft({})])
        require_trust(run, written)
        refuse_if_edited(written)
    measured, verdict = _checked(run, taking.draft)
    taking.store(measured)
    if is_written:
        apply_run(find(run.id))
    gone = taking.step.taken_back
    lines = [f"Took back edit{'s' * (len(gone) > 1)} {some([*map(str, gone)], 20)}."]
    if len(gone) > len(set(ids)):
        lines.append("The others could not stand without it.")
    lines += [f"Point {number} is open again." for number in taking.reopened]
    lines += [verdict, "`burnish apply` writes the result." * (not is_written and destination_of(run) is not None)]
    told: dict[str, object] = {
        "run": run.id,
        "taken_back": gone,
        "reopened": taking.reopened,
        "checks_pass": measured and measured.passed,
    }
    return done(told, " ".join(filter(None, lines)), as_json)


def _checked(run: StoredRun, draft: Draft) -> tuple[Measurement | None, str]:
    """Run those of the run's checks that need no model, and say how that went."""
    if not run.settings["order"]["checks"]:
        return None, ""
    if not run.trusted or None in run.settings["order"]["checks"]:
        return None, "The checks were not run again, since they are functions or the run was not made here by you."
    folder = folder_of(run.settings, run.database.folder)
    try:
        with chdir(folder), session.watching(rounds=False) as watcher:
            stored = config_from(json.loads(with_secrets(json.dumps(run.settings))), folder, run.start)
            config = replace(session.measuring(stored), points=(), models=(), review=False, **_NO_MODEL)
            runner = Runner(config, watcher, recorder=Recorder(run.database.folder, watcher, run))
            measured = session.run(runner.measure(draft), None)
    except (BurnishError, OSError) as error:
        return None, f"The checks could not be run again: {error}."
    if measured.passed:
        return measured, "The checks pass."
    return measured, f"The checks {'no longer' if run.summary['passed'] else 'do not'} pass: {standing(measured)}."
