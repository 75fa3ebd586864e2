"""A vetting as text, as a page, and as SARIF. Each is made from its summary, so a stored one is shown the same.

The outcome comes first, then what blocks, what changed and what never ran. The rest is only counted, unless asked for.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from burnish.core.decision import Difference
from burnish.core.judge.vet.verdicts import VettedEdit
from burnish.report.account import cost_in_words
from burnish.report.differences import probe_differences, show_differences
from burnish.report.never_ran import in_words, ranges, show_never_ran
from burnish.report.pages import filled
from burnish.report.screen import Screen, count, some
from burnish.run.summary import VetSummary

MOST_EDITS, MOST_DIFFERENCES, LONGEST_RESULT = 10, 3, 200
MOST_IN_A_COMMENT = 30
_STYLES = {
    "harmful": "bold red",
    "weakens": "bold yellow",
    "changes": "bold magenta",
    "fixes": "green",
    "companion": "dim",
    "unmeasured": "yellow",
    "not judged": "dim",
}
_TO_ACT_ON = ("harmful", "weakens", "changes")
_OUTCOME_STYLES = {"Passed": "bold green", "Failed": "bold red"}
_SARIF_RULES = {
    "harmful": "The edit breaks a test or brings a finding.",
    "weakens": "The edit weakens the checks.",
    "changes": "The edit changes what an old test expected, or what a probe prints.",
    "never-ran": "No check ran these changed lines.",
    "unmeasured": "No check notices the edit.",
}


class DiffLine(NamedTuple):
    text: str
    kind: str
    """One of: added, never-ran, removed, same, gap."""
    number: int | None = None
    """Its number in the working tree."""


def outcome(summary: VetSummary) -> str:
    if summary.passed:
        return "Passed"
    return {"unverified": "Unverified", "interrupted": "Interrupted"}.get(summary.stop, "Failed")


def label(edit: VettedEdit) -> str:
    return edit.verdict if edit.judged else "not judged"


def in_order(summary: VetSummary) -> tuple[list[VettedEdit], list[VettedEdit]]:
    """The edits to act on, and the others. Those that matter most come first."""
    edits = sorted(summary.edits, key=lambda edit: list(_STYLES).index(label(edit)))
    return [edit for edit in edits if edit.verdict in _TO_ACT_ON], [e for e in edits if e.verdict not in _TO_ACT_ON]


def place(edit: VettedEdit) -> str:
    return f"{edit.path}:{edit.current_line}"


def tally(summary: VetSummary) -> str:
    counts = Counter(map(label, summary.edits))
    verdicts = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in _STYLES if counts[verdict])
    edits = count(len(summary.edits), "edit")
    return f"{edits} since {summary.base[:8]}{f' ({verdicts})' if verdicts else ''}"


def new_results(edit: VettedEdit, most: int = MOST_DIFFERENCES) -> list[str]:
    """A line for each of the first old tests that an edit fails, with what that test now says."""
    failing = _old_tests(edit)
    lines = [f"{each.input} now gives: {_one_line(each.after)}" for each in failing[:most]]
    return lines + ([f"and {len(failing) - most:,} more"] if failing[most:] else [])


def _old_tests(edit: VettedEdit) -> list[Difference]:
    return [each for each in edit.differences if each.source == "test"]


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    return f"{text[:LONGEST_RESULT]}…" if len(text) > LONGEST_RESULT else text


def untraced(summary: VetSummary) -> list[str]:
    """What the diff breaks, where no edit is blamed for it."""
    if summary.passed or any(edit.verdict in ("harmful", "weakens") for edit in summary.edits):
        return []
    return [_one_line(finding.message) for finding in summary.findings[:MOST_EDITS]]


def show(screen: Screen, summary: VetSummary, *, verbose: bool = False) -> None:
    screen.line((outcome(summary), _OUTCOME_STYLES.get(outcome(summary), "bold yellow")), f": {summary.reason}.")
    for message in untraced(summary):
        screen.line((f"{'breaks':<11}", "bold red"), message)
    urgent, others = in_order(summary)
    for verdict in _TO_ACT_ON:
        edits = [edit for edit in urgent if edit.verdict == verdict]
        for edit in edits if verbose else edits[:MOST_EDITS]:
            _show_edit(screen, edit, verbose=verbose)
        if edits[MOST_EDITS:] and not verbose:
            screen.line((f"{'':<11}and {len(edits) - MOST_EDITS:,} more", "dim"))
    show_differences(screen, summary.edits, verbose=verbose)
    show_never_ran(screen, summary.never_ran, verbose=verbose)
    for edit in others if verbose else ():
        _show_edit(screen, edit, verbose=True)
    _show_asides(screen, summary)
    more = " --verbose lists them all." if others and not verbose else ""
    runs = count(summary.check_runs, "check run")
    cost = cost_in_words(summary.usage) if summary.usage.calls else f"{summary.usage.seconds:.1f} s"
    screen.line((f"{tally(summary)}, {runs}, {cost}.{more}", "dim"))


def _show_asides(screen: Screen, summary: VetSummary) -> None:
    if summary.old_findings:
        screen.line(f"Not counted: {count(summary.old_findings, 'finding')} that the base has too.")
    if summary.flaky:
        screen.line(("Flaky, and set aside: ", "yellow"), f"{some(summary.flaky)}.")
    for note in summary.notes:
        screen.line(("Note: ", "bold yellow"), note)
    if summary.changed:
        undoing = ". `burnish undo` puts it back." if summary.written else ", which was since undone."
        screen.line(f"Dropped the harm from {some(summary.changed)}{undoing}")
        if any(edit.verdict == "weakens" for edit in summary.edits):
            screen.line(
                "Edits that weaken the checks are never dropped. Take them back yourself, or --allow weakening."
            )


def _show_edit(screen: Screen, edit: VettedEdit, *, verbose: bool) -> None:
    results = new_results(edit, len(edit.differences) if verbose else MOST_DIFFERENCES)
    reason = results.pop(0) if edit.verdict == "changes" and results else edit.reason.removeprefix("not judged: ")
    dropped = "" if edit.kept else " [dropped]"
    screen.line((f"{label(edit):<11}", _STYLES[label(edit)]), (f"{place(edit)}: ", "cyan"), reason, dropped)
    for result in results:
        screen.line(f"{'':<13}{result}")


def page(summary: VetSummary, *, markdown: bool, diffs: Mapping[str, str] | None = None, verbose: bool = False) -> str:
    """Make the report. `diffs` holds the unified diff of each file, which only HTML shows."""
    urgent, others = in_order(summary)
    values = {
        "summary": summary,
        "outcome": outcome(summary),
        "untraced": untraced(summary),
        "urgent": urgent,
        "others": others,
        "verbose": verbose,
        "differences": probe_differences(summary.edits),
        "most": MOST_IN_A_COMMENT,
        "tally": tally(summary),
        "diffs": {path: list(_marked(diff, summary.never_ran.get(path, ()))) for path, diff in (diffs or {}).items()},
    }
    filters = {"place": place, "label": label, "lines": in_words, "old_tests": _old_tests}
    return filled("vet.md.j2" if markdown else "vet.html.j2", values, **filters)


def _marked(diff: str, never_ran: Sequence[int]) -> Iterator[DiffLine]:
    """The lines of one file's unified diff, below its header."""
    number, missed = None, set(never_ran)
    for line in diff.replace("\r\n", "\n").split("\n")[:-1]:
        if header := re.match(r"@@ \S+ \+(\d+)", line):
            if number is not None:
                yield DiffLine("", "gap")
            number = int(header[1])
        elif number is not None and line.startswith("-"):
            yield DiffLine(line[1:], "removed")
        elif number is not None and line.startswith(("+", " ")):
            yield DiffLine(line[1:], "never-ran" if number in missed else "added" if line[0] == "+" else "same", number)
            number += 1


def sarif(summary: VetSummary, cwd: Path, root: Path, *, verbose: bool = False) -> dict[str, Any]:
    """Give one annotation for each edit to act on, and each run of lines that never ran, in the working tree."""

    def result(rule: str, level: str, text: str, path: str, region: Mapping[str, int]) -> dict[str, Any]:
        where = {"artifactLocation": {"uri": quote(os.fsencode(os.path.relpath(cwd / path, root)))}, "region": region}
        return {"ruleId": rule, "level": level, "message": {"text": text}, "locations": [{"physicalLocation": where}]}

    urgent, others = in_order(summary)
    results = []
    for edit in [*urgent, *(edit for edit in others if verbose and edit.verdict == "unmeasured")]:
        level = {"changes": "warning", "unmeasured": "note"}.get(edit.verdict, "warning" if summary.passed else "error")
        probed = [str(each.difference) for each in probe_differences([edit])[:MOST_DIFFERENCES]]
        text = "\n".join([f"{edit.reason[0].upper()}{edit.reason[1:]}.", *new_results(edit), *probed])
        results.append(result(edit.verdict, level, text, edit.path, {"startLine": edit.current_line}))
    for path, lines in summary.never_ran.items():
        for first, last in ranges(lines):
            results.append(
                result("never-ran", "note", _SARIF_RULES["never-ran"], path, {"startLine": first, "endLine": last})
            )
    rules = [{"id": rule, "shortDescription": {"text": text}} for rule, text in _SARIF_RULES.items()]
    is_whole = summary.stop == "vetted"
    notes = [
        ("note" if is_whole else "error", f"{outcome(summary)}: {summary.reason}."),
        *(("note", n) for n in summary.notes),
    ]
    notifications = [{"level": level, "message": {"text": text}} for level, text in notes]
    run = {
        "tool": {"driver": {"name": "burnish", "rules": rules}},
        "invocations": [{"executionSuccessful": is_whole, "toolExecutionNotifications": notifications}],
        "results": results,
    }
    return {"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]}
