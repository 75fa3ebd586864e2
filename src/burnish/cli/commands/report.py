"""`burnish report`: one self-contained page, or Markdown, for the person who must approve the change."""

import sys
from pathlib import Path

from burnish.cli.commands.stored import find
from burnish.cli.outputs import write_output
from burnish.core.errors import UsageError
from burnish.report import vet_views
from burnish.report.run_page import html_report, markdown_report
from burnish.report.screen import Screen, print_object
from burnish.report.status import PASSED
from burnish.report.stored_run import stored_summary, vetted_diffs
from burnish.run.summary import VetSummary
from burnish.store.runs import StoredRun
from burnish.workspace.files.writing import ceiling_of


def report(name: str | None, output: str | None, *, markdown: bool, as_json: bool) -> int:
    """Write the report of a stored run to `output`, or print it as Markdown."""
    if output is None and (as_json or not markdown):
        raise UsageError("name the report's file with --output, such as --output report.html")
    if output is not None and Path(output).is_dir():
        raise UsageError(f"--output must name a file, and {output} is a folder")
    run = find(name)
    text = render(run, markdown=markdown or (output or "").lower().endswith((".md", ".markdown")))
    if output is None:
        sys.stdout.write(text)
        return PASSED
    write_output(output, text, ceiling_of(run.start))
    if as_json:
        print_object({"run": run.id, "report": output, "error": None})
    else:
        Screen(sys.stdout).line(f"Wrote {output}.")
    return PASSED


def render(run: StoredRun, *, markdown: bool) -> str:
    """Make the HTML or the Markdown report of a stored run."""
    with run.database.explained():
        summary = stored_summary(run)
        if isinstance(summary, VetSummary):
            return vet_views.page(summary, markdown=markdown, diffs=None if markdown else vetted_diffs(run))
        return markdown_report(run, summary) if markdown else html_report(run, summary)
