"""Tools' own repairs, such as `ruff check --fix`, as a reviser that costs no tokens."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.checks.base import CheckContext
from burnish.checks.commands.check import CommandCheck
from burnish.core.events import Emit, Notice, Progress
from burnish.core.history import Request, Revision
from burnish.revisers.candidate import admit
from burnish.text.draft import Draft
from burnish.workspace.copy.side_effects import Before, discard_installs, take_added


class Fixers:
    """Runs the `--fixer` commands. Each works on what the one before it left. Together they give one candidate."""

    def __init__(self, commands: Sequence[CommandCheck], context: CheckContext, emit: Emit) -> None:
        self._commands, self._context, self._emit = commands, context, emit

    async def revise(self, request: Request) -> Revision:
        if not self._commands:
            return Revision(request.draft)
        copy = self._context.copy
        texts: dict[str, str | None] = {}
        copy.show(request.draft)
        before = Before.of(copy)
        try:
            for command in self._commands:
                texts |= await self._fixed(command, request.draft.with_saved_texts(texts))
        finally:
            discard_installs(copy, before, "a fixer", self._emit)
            protected = copy.mend()
            take_added(copy, before.strays)  # the user would not get them, so no check may see them
        revision = admit(request, copy.scope, texts | dict.fromkeys(protected, ""))
        # A fixer that is given a folder repairs its tests too. That is nothing to tell the next reviser.
        return replace(revision, rejections=[replace(each, defects=()) for each in revision.rejections])

    async def _fixed(self, command: CommandCheck, draft: Draft) -> dict[str, str]:
        """Run one fixer and return the texts that it changed, even if it failed, as fixers do when findings remain."""
        self._emit(Progress(f"Fixing with {command.name}"))
        done = await command.run(draft, self._context, {})
        if done.status is None:
            late = f"The fixer `{command.line}` did not finish within {self._context.timeout:g} seconds"
            self._emit(Notice(f"{late}, so its edits are discarded."))
            return {}
        texts = {name: text for name, text in self._context.copy.rewritten().items() if text is not None}
        if done.status and not texts:
            command.refuse_misuse(done, draft, self._context, "fixer")
        return texts
