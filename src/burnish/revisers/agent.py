"""Any command as the reviser. It runs in the work copy, reads the request on standard input, and edits files."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from burnish.core.decision import Rejection
from burnish.core.errors import ModelError
from burnish.core.events import Emit, Progress
from burnish.core.history import Request, Revision
from burnish.revisers.brief import brief
from burnish.revisers.candidate import admit
from burnish.revisers.prompting import unchanged
from burnish.workspace.copy import WorkCopy
from burnish.workspace.shell import Shell
from burnish.workspace.side_effects import Before, discard_installs, take_added


class AgentReviser:
    """Runs the `--agent` command, and takes its edits as the candidate."""

    def __init__(
        self,
        line: str,
        folder: Path | None,
        copy: WorkCopy,
        timeout: float,
        task: str | None,
        sources: Sequence[str],
        emit: Emit,
    ) -> None:
        self._line, self._folder, self._copy, self._timeout = line, folder, copy, timeout
        self._task, self._sources, self._emit = task, sources, emit

    async def revise(self, request: Request) -> Revision:
        copy = self._copy
        self._emit(Progress("Waiting for the agent"))
        copy.show(request.draft)
        before = Before.of(copy)
        with tempfile.TemporaryFile() as stdin:
            stdin.write(f"{brief(request, self._task, self._sources, copy.scope)}\n".encode("utf-8", "replace"))
            stdin.seek(0)
            try:
                done = await Shell(copy, None).run(self._line, request.draft, self._folder, self._timeout, stdin=stdin)
            except OSError as error:
                raise ModelError(f"the agent could not be started: {error.strerror}") from error
            finally:
                discard_installs(copy, before, "the agent", self._emit)
        # Like a reply that was cut off, work that did not end well is never a candidate.
        if done.status is None:
            raise ModelError(f"the agent timed out after {self._timeout:g} seconds; --agent-timeout allows it longer")
        if done.status:
            last_words = " ".join(copy.scrub(done.output).split())[-300:] or "it printed nothing"
            raise ModelError(f"the agent failed with exit status {done.status}: {last_words}")
        revision = collect(copy, request, before)
        if revision.draft != request.draft or revision.rejections:
            return revision
        if request.gradient:
            return replace(
                revision, rejections=[Rejection("the agent changed nothing", request.gradient, kind="no_gain")]
            )
        return replace(revision, rejections=[unchanged()])


def collect(copy: WorkCopy, request: Request, before: Before) -> Revision:
    """Take a command's edits, and leave no other trace of it in the copy for a check to find."""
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
