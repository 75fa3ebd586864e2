"""A vetting as text, as a page, and as SARIF. Each is made from its summary, so a stored one is shown the same."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from burnish.core.judge.vet.verdicts import VettedEdit
from burnish.report.pages import filled
from burnish.report.screen import Screen, count, some
from burnish.run.summary import VetSummary

MOST_HARMLESS = 15
_STYLES = {
    "harmful": "bold red",
    "weakens": "bold yellow",
    "fixes": "green",
    "companion": "dim",
    "unmeasured": "yellow",
}
_SARIF_RULES = {
    "harmful": ("error", "The edit breaks a test or brings a finding."),
    "weakens": ("error", "The edit weakens the checks."),
    "unmeasured": ("note", "No check notices the edit."),
}


def by_verdict(summary: VetSummary) -> dict[str, Sequence[VettedEdit]]:
    """Group the edits, those that matter most first."""
    groups = {verdict: [edit for edit in summary.edits if edit.verdict == verdict] for verdict in _STYLES}
    return {verdict: edits for verdict, edits in groups.items() if edits}


def place(edit: VettedEdit) -> str:
    return f"{edit.path}:{edit.current_line}"


def tally(summary: VetSummary) -> str:
    counts = Counter[str](edit.verdict for edit in summary.edits)
    verdicts = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in _STYLES if counts[verdict])
    edits = count(len(summary.edits), "edit")
    return f"{edits} since {summary.base[:8]}{f' ({verdicts})' if verdicts else ''}"


def show(screen: Screen, summary: VetSummary) -> None:
    for verdict, edits in by_verdict(summary).items():
        shown = edits if verdict in ("harmful", "weakens") else edits[:MOST_HARMLESS]
        for edit in shown:
            dropped = "" if edit.kept else " [dropped]"
            screen.line((f"{verdict:<11}", _STYLES[verdict]), (f"{place(edit)}: ", "cyan"), edit.reason, dropped)
        if len(edits) > len(shown):
            screen.line((f"{'':<11}and {len(edits) - len(shown):,} more; --json lists them all", "dim"))
    if summary.old_findings:
        screen.line(f"There before the diff, and not counted: {count(summary.old_findings, 'finding')}.")
    if summary.flaky:
        screen.line(("Flaky, and set aside: ", "yellow"), f"{some(summary.flaky)}.")
    for note in summary.notes:
        screen.line(("Note: ", "bold yellow"), note)
    screen.line(("Passed", "bold green") if summary.passed else ("Failed", "bold red"), f": {summary.reason}.")
    if summary.changed:
        undoing = ". `burnish undo` puts it back." if summary.written else ", which was since undone."
        screen.line(f"Dropped the harm from {some(summary.changed)}{undoing}")
        if "weakens" in by_verdict(summary):
            screen.line(
                "Edits that weaken the checks are never dropped. Take them back yourself, or --allow weakening."
            )
    runs = count(summary.check_runs, "check run")
    screen.line((f"{tally(summary)}, {runs}, {summary.usage.seconds:.1f} s.", "dim"))


def page(summary: VetSummary, *, markdown: bool, diff: str = "") -> str:
    edits = [edit for edits in by_verdict(summary).values() for edit in edits]
    values = {"summary": summary, "edits": edits, "tally": tally(summary), "place": place, "diff": diff}
    return filled("vet.md.j2" if markdown else "vet.html.j2", values)


def sarif(summary: VetSummary, cwd: Path, root: Path) -> dict[str, Any]:
    """Give one annotation for each edit that needs a look, at its line in the working tree."""
    results = []
    for edit in summary.edits:
        if edit.verdict not in _SARIF_RULES:
            continue
        level = _SARIF_RULES[edit.verdict][0]
        where = {
            "artifactLocation": {"uri": quote(os.fsencode(os.path.relpath(cwd / edit.path, root)))},
            "region": {"startLine": edit.current_line},
        }
        results.append(
            {
                "ruleId": edit.verdict,
                "level": "warning" if level == "error" and summary.passed else level,
                "message": {"text": f"{edit.reason[0].upper()}{edit.reason[1:]}."},
                "locations": [{"physicalLocation": where}],
            }
        )
    rules = [{"id": verdict, "shortDescription": {"text": text}} for verdict, (_, text) in _SARIF_RULES.items()]
    notes = [{"level": "note", "message": {"text": note}} for note in summary.notes]
    run = {
        "tool": {"driver": {"name": "burnish", "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": results,
    }
    return {"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]}
