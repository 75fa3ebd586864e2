"""Run probes, confined, in a work copy that is theirs alone and is put back after each."""

import asyncio
import os
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path

from burnish.core.findings.finding import Interpreter
from burnish.core.judge.probing.results import result_of
from burnish.core.probes import STOPPED, Printed, Probe
from burnish.text.code.grammar import language_of
from burnish.text.draft import Draft
from burnish.workspace.confinement.policy import Confinement, Policy
from burnish.workspace.copy.side_effects import leaving_no_trace
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.project import import_root
from burnish.workspace.shell.process import Finished
from burnish.workspace.shell.running import Shell
from burnish.workspace.shell.swarms import Swarm

SECONDS, MOST_PROCESSES, MOST_KILOBYTES = 10.0, 64, 4 << 20
RAISED = 86
"""The exit status by which a harness says that its last line names an exception."""


def harness(name: str) -> str:
    return (files("burnish.run.probes") / name).read_text("utf-8")


class ProbeRunner:
    def __init__(self, copy: WorkCopy, exposed: tuple[Path, ...] | None) -> None:
        """`exposed` narrows what a probe may read, as `--sandbox` does. No flag gives it more than the default."""
        self._copy, self._policy = copy, Policy(exposed=exposed)
        self._shell = Shell(copy, Confinement(self._policy, beside_code=True))

    async def run(self, probe: Probe, draft: Draft, interpreter: Interpreter | None) -> Printed:
        if language_of(probe.path, draft.text(probe.path) or "#!python") == "python":
            line = f'{shlex.quote(self._python(interpreter))} -u -c "$BURNISH_HARNESS"'
            variables = {**self._python_variables(probe, interpreter), "BURNISH_HARNESS": harness("harness.py")}
        else:
            line = 'node -e "$BURNISH_HARNESS" -- "$BURNISH_CHANGED"'
            variables = {"NODE_ENV": "test", "BURNISH_HARNESS": harness("harness.cjs"), "BURNISH_CHANGED": probe.path}
        with leaving_no_trace(self._copy, draft):
            done = await self._within_bounds(line, probe.code, draft, variables)
        if done is None or done.status is None:
            return STOPPED
        if done.status == RAISED:
            return Printed(result_of(done.stdout), done.stdout.split()[-1] if done.stdout.strip() else "")
        return Printed(result_of(done.stdout), f"exit status {done.status}" if done.status else "")

    async def _within_bounds(self, line: str, code: str, draft: Draft, variables: Mapping[str, str]) -> Finished | None:
        """Run the harness on the code. Give None if it had to be stopped for starting too many processes."""
        line = f"ulimit -d {MOST_KILOBYTES} 2>/dev/null; {line}"
        with tempfile.TemporaryFile() as stdin, Swarm() as swarm:
            stdin.write(code.encode("utf-8", "replace"))
            stdin.seek(0)
            variables = {**variables, **swarm.variables}
            work = asyncio.ensure_future(self._shell.run(line, draft, None, SECONDS, variables=variables, stdin=stdin))
            watch = asyncio.ensure_future(swarm.outgrows(MOST_PROCESSES))
            try:
                ended, _ = await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
            finally:
                work.cancel()
                watch.cancel()
                await asyncio.gather(work, watch, return_exceptions=True)
        return work.result() if work in ended else None

    def _python(self, interpreter: Interpreter | None) -> str:
        """The tests' own Python. Where none ran, the active environment's, or else the project's."""
        own = [] if os.environ.get("VIRTUAL_ENV") else [self._copy.cwd, self._copy.root]
        choices = [*([interpreter.executable] if interpreter else []), *(f"{each}/.venv/bin/python" for each in own)]
        return next(filter(None, map(shutil.which, [*choices, "python"])), "python3")

    def _python_variables(self, probe: Probe, interpreter: Interpreter | None) -> dict[str, str]:
        """The tests' variables, less any secret. The changed package comes before a copy of it that is installed."""
        variables = dict(interpreter.variables) if interpreter else {}
        for name in self._policy.withheld(variables):
            del variables[name]
        path = list(interpreter.import_path) if interpreter else os.environ.get("PYTHONPATH", "").split(os.pathsep)
        changed = self._copy.real(probe.path)
        root = import_root(changed)
        path.insert(len(path) if root == changed.parent else 0, str(root))
        return variables | {"PYTHONPATH": os.pathsep.join(filter(None, path)), "PYTHONIOENCODING": "utf-8"}
