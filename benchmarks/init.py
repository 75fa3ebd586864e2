"""Run `burnish init --yes` and then `burnish check .` in each project, and print what was found and what ran.

Install each project's own dependencies first. The burnish.toml that is written is removed again.
"""

import argparse
import io
import json
import subprocess
import sys
import time
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from burnish.checks.commands.check import CommandCheck
from burnish.cli.main import run
from burnish.core.findings.finding import Unread
from burnish.core.findings.suite_results import cases_of
from burnish.workspace.project import git


def checked():
    """The exit status of `burnish check .`, its error, and the first report of each command that it ran."""
    reports, measure = {}, CommandCheck.measure

    async def noting(check, draft, context):
        report = await measure(check, draft, context)
        reports.setdefault(check.line, report)
        return report

    with patch.object(CommandCheck, "measure", noting), redirect_stdout(io.StringIO()) as out:
        status = run(["check", ".", "--json"])
    return status, json.loads(out.getvalue())["error"], reports


def in_words(report):
    cases = cases_of(report)
    tests = f"{cases.ran} tests, " if cases else ""
    first = f": {' '.join(report.findings[0].message.split())[:100]}" if report.findings else ""
    return f"{tests}{len(report.findings)} {'unread ' * isinstance(report, Unread)}findings{first}"


def measure(folder):
    print(f"\n== {folder.name} at {(git(folder, 'rev-parse', '--short', 'HEAD') or 'no commit').strip()}")
    began = time.monotonic()
    done = subprocess.run([sys.executable, "-m", "burnish", "init", "--yes", "--json"], capture_output=True, text=True)
    print(f"{done.stderr}init: exit {done.returncode} after {time.monotonic() - began:.0f} s")
    if "burnish.toml" not in (json.loads(done.stdout).get("written") or ()):
        return
    try:
        status, error, reports = checked()
    finally:
        Path("burnish.toml").unlink()
    for line, report in reports.items():
        print(f"  ran {line}: {in_words(report)}")
    print(f"check: exit {status}{f', {error}' if error else ''}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=lambda path: Path(path).resolve(), help="a project's folder")
    for project in parser.parse_args().projects:
        with chdir(project):
            measure(project)
