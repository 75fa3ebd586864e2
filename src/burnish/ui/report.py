"""`burnish report`: one self-contained page, or Markdown, for the person who must approve the change."""

import sys
from itertools import islice
from pathlib import Path
from typing import Any

from burnish.analysis.family_tree import Member, family
from burnish.analysis.run_report import changes, diff_of, lives, summary_of
from burnish.core.budget import Usage, since
from burnish.core.errors import UsageError
from burnish.run.recorder import destination_of
from burnish.store.calls import USAGE
from burnish.store.runs import StoredRun
from burnish.text.draft import File
from burnish.ui import vet_views
from burnish.ui.account import cost_in_words, learning_in_words, price_in_words
from burnish.ui.dropped_edits import dropped_edits, unmeasured_edits
from burnish.ui.pages import fence, filled
from burnish.ui.screen import Screen, print_object
from burnish.ui.status import PASSED
from burnish.ui.stored import find
from burnish.workspace.writing import Target, current_bytes, write

MOST = 1000
# GitHub takes 65,536 characters in a comment.
LONGEST_DIFF, MOST_IN_MARKDOWN = 25_000, 40


def report(name: str | None, output: str | None, *, markdown: bool, as_json: bool) -> int:
    """Write the report of a stored run to `output`, or print it as Markdown."""
    if output is None and (as_json or not markdown):
        raise UsageError("name the report's file with --output, such as --output report.html")
    if output is not None and Path(output).is_dir():
        raise UsageError(f"--output must name a file, and {output} is a folder")
    run = find(name)
    where = destination_of(run)
    if output and where and run.best and Path(output).resolve() in {where.place(n).resolve() for n in run.best.files}:
        raise UsageError(f"{output} is a file of this run's draft; give the report another name")
    text = render(run, markdown=markdown or (output or "").lower().endswith((".md", ".markdown")))
    if output is None:
        sys.stdout.write(text)
        return PASSED
    write({Target(Path(output), current_bytes(Path(output))): File(text)})
    if as_json:
        print_object({"run": run.id, "report": output, "error": None})
    else:
        Screen(sys.stdout).line(f"Wrote {output}.")
    return PASSED


def render(run: StoredRun, *, markdown: bool) -> str:
    """Fill in the HTML or the Markdown template for a stored run."""
    with run.database.explained():
        if run.is_vet:
            return vet_views.page(summary_of(run), markdown=markdown, diff=diff_of(run))
        values = _values(run)
        if markdown:
            diff = diff_of(run)
            values |= {
                "diff": diff[:LONGEST_DIFF],
                "cut": len(diff) > LONGEST_DIFF,
                "fence": fence(diff, 3),
                "most": MOST_IN_MARKDOWN,
            }
        template = "report.md.j2" if markdown else "report.html.j2"
        return filled(template, values, price=price_in_words, member_label=_member_label)


def _values(run: StoredRun) -> dict[str, Any]:
    """Gather what both templates show."""
    summary = summary_of(run)
    used = Usage()
    rounds = []
    starts = {attempt.number: attempt.start_loss for attempt in run.checkpoint.attempts}
    for each in run.rounds:
        usage = since(used, each.step.usage)
        used = each.step.usage
        label = f"{each.attempt}.{each.round}" if len(starts) > 1 else str(each.round)
        rejections = {(r.reason, r.text): r for r in each.step.rejections}
        tokens = usage.input_tokens + usage.output_tokens
        rounds.append(
            {"label": label, "step": each.step, "usage": usage, "tokens": tokens, "rejections": [*rejections.values()]}
        )
    shown = list(islice(changes(run), MOST + 1))
    findings = lives(run)
    return {
        "run": run,
        "summary": summary,
        "verdict": _verdict(summary),
        "cost": cost_in_words(USAGE.read(summary["usage"])),
        "first_loss": next(iter(starts.values()), 0.0),
        "top_loss": max([*starts.values(), *(each.step.loss for each in run.rounds), 0.0]) or 1.0,
        "rounds": rounds,
        "noted_edits": [*dropped_edits(summary), *unmeasured_edits(summary)][:MOST],
        "family": family(run)[:MOST],
        "learning": list(learning_in_words(summary)),
        "lives": sorted(findings, key=lambda life: life.fixed is not None)[:MOST],
        "changes": shown[:MOST],
        "abridged": len(shown) > MOST or len(findings) > MOST,
        "text": summary["text"] if run.start is None else None,
    }


def _verdict(summary: dict[str, Any]) -> str:
    if summary["passed"]:
        return "Passed"
    if summary["verified"] or summary["findings"]:
        return "Not passed"
    return "Unverified"


def _member_label(member: Member) -> str:
    """Describe a candidate in the family tree, such as "Round 3: score 9, the best"."""
    label = f"Round {member.round}" if member.round else "Start"
    if member.score is None:
        label += f": loss {member.loss:g}"
    else:
        label += f": score {member.score:g}"
    if member.best:
        label += ", the best"
    if member.barren:
        label += f", {member.barren} more tried"
    return label
