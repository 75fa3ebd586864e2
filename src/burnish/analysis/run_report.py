"""The summary and the diff of a stored run."""

from dataclasses import asdict
from typing import Any

from burnish.result import edit_summaries
from burnish.run.summary import finding_object, refusal_object
from burnish.store.runs import StoredRun
from burnish.text.draft import Draft
from burnish.text.patch import unified_diff


def summary_of(run: StoredRun) -> dict[str, Any]:
    """Rebuild the object that `refine --json` printed. For a run that did not end, its last checkpoint is used."""
    with run.database.explained():
        summary = refusal_object(None) | (run.summary or _so_far(run))
        return summary | {"run": run.id, "written": run.files == "written", "text": _text_without_a_file(run)}


def diff_of(run: StoredRun) -> str:
    """Give what a run changed, or the diff that a vet judged."""
    start = run.start or Draft({})
    if run.is_vet:
        return unified_diff(run.draft(run.settings["base"]), start)
    return unified_diff(start, run.best or Draft({}))


def _text_without_a_file(run: StoredRun) -> str | None:
    """Give the best draft's text, unless it came from a file or has been written to one."""
    if run.is_vet or run.best is None or run.settings["order"]["paths"]:
        return None
    if run.settings["destination"] and run.files == "written":
        return None
    return next(iter(run.best.files.values())).saved_text


def _so_far(run: StoredRun) -> dict[str, Any]:
    running = run.running
    steps = [each.step for each in run.winning_rounds]
    return {
        "stop": "running" if running else "crashed",
        "reason": "it has not ended yet" if running else "it ended without a word; `burnish resume` goes on with it",
        "changed": run.best.changed_from(run.start or Draft({})) if run.best else [],
        "rounds": [
            {"attempt": r.attempt, "round": r.round, "outcome": r.step.outcome, "loss": r.step.loss} for r in run.rounds
        ],
        "fixed": [finding_object(defect.finding) for each in run.rounds for defect in each.step.fixed],
        "findings": [finding_object(defect.finding) for defect in run.checkpoint.remaining],
        "edits": [asdict(edit) for edit in edit_summaries(steps)],
        "usage": asdict(run.spending()[0]),
    }
