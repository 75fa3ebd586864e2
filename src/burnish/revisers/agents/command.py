"""Any command as the reviser. It runs in the work copy, reads the request on standard input, and edits files."""

import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from burnish.core.chat import Price, Reply
from burnish.core.decision import Rejection
from burnish.core.errors import ModelError
from burnish.core.events import Emit, Progress
from burnish.core.history import Request, Revision
from burnish.core.stopping import Ending, Halt
from burnish.revisers.agents.brief import agents_brief
from burnish.revisers.agents.known import AgentReport, known_agent, require_installed
from burnish.revisers.candidate import admit
from burnish.revisers.prompting import unchanged
from burnish.text.packaged import notes_for_agents
from burnish.workspace.confinement.policy import UNCONFINED, Confinement, Policy
from burnish.workspace.copy.side_effects import Before, discard_installs, take_added
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.project import INSIDE_BURNISH
from burnish.workspace.shell.process import Finished
from burnish.workspace.shell.running import Shell

LONGEST_NOTE = 2000


class Account(Protocol):
    """Counts a known agent's usage, and enforces the run's caps between its calls. `Meter` implements this."""

    def cost_left(self) -> float | None: ...
    async def count(self, reply: Reply, price: Price | None) -> None: ...
    def halt(self, ending: Ending) -> Halt: ...


@dataclass(frozen=True)
class AgentCommand:
    line: str
    folder: Path | None
    timeout: float
    price: Price | None


class AgentReviser:
    """Runs the `--agent` command, and takes its edits as the candidate."""

    def __init__(
        self,
        command: AgentCommand,
        copy: WorkCopy,
        policy: Policy,
        account: Account,
        task: str | None,
        sources: Sequence[str],
        emit: Emit,
    ) -> None:
        self._command, self._copy, self._account = command, copy, account
        self._task, self._sources, self._emit = task, sources, emit
        self._known = known_agent(command.line)
        if self._known:
            require_installed(self._known)
        if self._known and self._known.has_sandbox and sys.platform == "darwin":  # one cannot start within another
            policy = UNCONFINED
        self._shell = Shell(copy, Confinement(policy))

    async def revise(self, request: Request) -> Revision:
        copy, command, line = self._copy, self._command, self._line()
        variables = {INSIDE_BURNISH: "1", **(self._known.variables if self._known else {})}
        self._emit(Progress("Waiting for the agent"))
        copy.show(request.draft)
        before = Before.of(copy)
        with tempfile.TemporaryFile() as stdin:
            told = [agents_brief(request, self._task, self._sources, copy.scope), *notes_for_agents(request.draft)]
            stdin.write(("\n\n".join(told) + "\n").encode("utf-8", "replace"))
            stdin.seek(0)
            try:
                done = await self._shell.run(
                    line, request.draft, command.folder, command.timeout, variables=variables, stdin=stdin
                )
            except OSError as error:
                raise ModelError(f"the agent could not be started: {error.strerror}") from error
            finally:
                discard_installs(copy, before, "the agent", self._emit)
        report = await self._report(done)
        # Like a reply that was cut off, work that did not end well is never a candidate.
        if report and report.out_of_budget:
            raise self._account.halt(Ending("cost", "the agent used up the cap on cost before it had finished"))
        if done.status is None:
            raise ModelError(f"the agent timed out after {command.timeout:g} seconds; --agent-timeout allows it longer")
        if done.status or (report and report.failure):
            said = report.failure if report and report.failure else done.output
            last_words = " ".join(said.split())[-300:] or "it printed nothing"
            raise ModelError(f"the agent failed with exit status {done.status}: {last_words}")
        revision = collect(copy, request, before)
        if report and report.reply.text.strip():
            revision = replace(revision, notes=[report.reply.text.strip()[:LONGEST_NOTE]])
        if revision.draft != request.draft or revision.rejections:
            return revision
        if request.gradient:
            return replace(
                revision, rejections=[Rejection("the agent changed nothing", request.gradient, kind="no_gain")]
            )
        return replace(revision, rejections=[unchanged()])

    def _line(self) -> str:
        """Build this round's command line. `@NAME` expands to the agent's command, followed by the user's arguments."""
        if self._known is None:
            return self._command.line
        words, left = [self._known.line], self._account.cost_left()
        if left is not None and self._known.cost_flag:
            words += self._known.cost_flag, f"{left:.6f}".rstrip("0").rstrip(".")
        return " ".join([*words, *self._command.line.split(None, 1)[1:]])

    async def _report(self, done: Finished) -> AgentReport | None:
        """Parse a known agent's report and count its usage, even if the call failed, since that is paid for too."""
        if self._known is None:
            return None
        report = self._known.read(done.stdout) or self._known.read(done.output)
        reply = report.reply if report else Reply("")
        await self._account.count(replace(reply, estimated=not reply.input_tokens), self._command.price)
        return report


def collect(copy: WorkCopy, request: Request, before: Before) -> Revision:
    """Make a candidate from a command's edits, and clean the work copy so that no check sees what else it left."""
    texts, rejections = dict[str, str | None](), []
    for name, text in copy.rewritten().items():
        if text is None and Path(copy.place(name)).exists():
            rejections.append(Rejection(f"{name} is no longer text in its encoding", request.gradient))
        else:
            texts[name] = text
    texts |= {name: text and text.removeprefix("\ufeff") for name, text in copy.mend().items()}
    added, modes = take_added(copy, before.strays)
    copy.forget_commits()
    revision = admit(request, copy.scope, texts | added, copy.made_executable() | modes)
    return replace(revision, rejections=[*revision.rejections, *rejections])
