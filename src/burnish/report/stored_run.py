"""The summary and the diff of a stored run."""

from dataclasses import replace

from burnish.result import edit_summaries, round_summaries
from burnish.run.summary import RunSummary, VetSummary, from_json, summarised
from burnish.store.runs import StoredRun
from burnish.text.draft import Draft
from burnish.text.patch import unified_diff


def stored_summary(run: StoredRun) -> RunSummary | VetSummary:
    """Give the summary that the run ended with. For one that did not end, its last checkpoint is used."""
    with run.database.explained():
        summary = from_json(run.summary) if run.summary else _so_far(run)
        return replace(summary, run=run.id, written=run.files == "written", text=_text_without_a_file(run))


def diff_of(run: StoredRun) -> str:
    """Give what a run changed, or the diff that a vet judged."""
    start = run.start or Draft({})
    if run.is_vet:
        return unified_diff(run.draft(run.settings["base"]), start)
    return unified_diff(start, run.best or Draft({}))


def vetted_diffs(run: StoredRun) -> dict[str, str]:
    """Give the diff that a vet judged, file by file."""
    old, new = run.draft(run.settings["base"]), run.start or Draft({})

    def only(draft: Draft, path: str) -> Draft:
        return Draft({path: draft.files[path]} if path in draft.files else {})

    return {path: unified_diff(only(old, path), only(new, path)) for path in sorted(new.changed_from(old))}


def _text_without_a_file(run: StoredRun) -> str | None:
    """Give the best draft's text, unless it came from a file or has been written to one."""
    if run.is_vet or run.best is None or run.settings["order"].get("paths"):
        return None
    if run.settings["destination"] and run.files == "written":
        return None
    return next(iter(run.best.files.values())).saved_text


def _so_far(run: StoredRun) -> RunSummary:
    running = run.running
    attempts = [
        (attempt.number, attempt.start_loss, [each.step for each in run.rounds if each.attempt == attempt.number])
        for attempt in run.checkpoint.attempts
    ]
    return RunSummary(
        stop="running" if running else "crashed",
        reason="it has not ended yet" if running else "it ended without a word; `burnish resume` goes on with it",
        changed=run.best.changed_from(run.start or Draft({})) if run.best else [],
        rounds=list(round_summaries(attempts)),
        fixed=summarised([defect.finding for each in run.rounds for defect in each.step.fixed]),
        findings=summarised([defect.finding for defect in run.checkpoint.remaining]),
        edits=edit_summaries([each.step for each in run.winning_rounds]),
        usage=run.spending()[0],
    )
