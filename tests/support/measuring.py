"""Run one command check on the current folder, without the command."""

import asyncio
from contextlib import closing
from pathlib import Path

from burnish.checks.base import CheckContext
from burnish.checks.commands.check import CommandCheck
from burnish.workspace.confinement.policy import Confinement, Policy
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.scope import Scope
from burnish.workspace.shell.running import Shell

from support.copies import draft_of


def measure(project, line, files, traced=(), only=None, timeout=120):
    """Write the files, and give the confined check's report on a draft of the traced ones."""
    for name, text in files.items():
        project.write(name, text)
    names = list(traced) or list(files)[:1]
    draft = draft_of({name: files[name] for name in names})
    with closing(WorkCopy(Scope(Path.cwd(), names), names, [], lambda event: None)) as copy:
        shell = Shell(copy, Confinement(Policy()))
        context = CheckContext(copy, shell, timeout, draft, None, only=only and frozenset(only), traced=traced)
        return asyncio.run(CommandCheck(line).measure(draft, context))


def never_ran(report, path):
    return [statement.line for statement in report.coverage.files[path] if not statement.ran]


def failed(report):
    return sorted(finding.rule for finding in report.findings if finding.rule)
