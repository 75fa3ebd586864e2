"""A user's function as the reviser, and the request that it is given."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from burnish.core.decision import Rejection
from burnish.core.errors import ModelError, UsageError
from burnish.core.findings.finding import Finding
from burnish.core.history import Request, Revision
from burnish.prompts import render
from burnish.revisers.agents.brief import brief, rejected_in
from burnish.revisers.candidate import admit
from burnish.revisers.prompting import Instructions, describe
from burnish.revisers.replies.wire import read_draft
from burnish.text.draft import PackageError
from burnish.text.file_types import is_prose
from burnish.text.packaged import for_functions, from_functions
from burnish.workspace.files.scope import Scope
from burnish.workspace.shell.user_functions import call


@dataclass(frozen=True)
class Brief:
    """What a function is asked to fix. `str()` of it is a whole prompt for a model, with the draft."""

    files: Mapping[str, str] = field(repr=False)
    gradient: Sequence[Finding]
    task: str | None
    rejected: Sequence[str]
    """What was rejected in the last round, and why."""
    lessons: Sequence[str]
    _as_prompt: Callable[[], str] = field(repr=False)

    @property
    def text(self) -> str | None:
        return next(iter(self.files.values())) if len(self.files) == 1 else None

    def __str__(self) -> str:
        return self._as_prompt()


Revised = str | Mapping[str, str | None]
ReviseFunction = Callable[[Brief], Revised | Awaitable[Revised]]


class FunctionReviser:
    """Calls the user's function with a brief, and takes what it returns as the candidate."""

    def __init__(self, function: ReviseFunction, instructions: Instructions, scope: Scope) -> None:
        self._function, self._instructions, self._scope = function, instructions, scope

    async def revise(self, request: Request) -> Revision:
        files = request.draft.files
        shown = {path: for_functions(file) for path, file in files.items()}
        findings, prompt = [defect.finding for defect in request.gradient], partial(self._prompt, request, shown)
        asked = Brief(shown, findings, self._instructions.task, rejected_in(request), request.lessons, prompt)
        try:
            returned = await call(self._function, asked)
        except Exception as error:
            raise ModelError(f"the reviser raised {type(error).__name__}: {error}") from error
        if isinstance(returned, str) and len(files) == 1:
            returned = {path: self._unfenced(returned, path, file.text) for path, file in files.items()}
        elif isinstance(returned, str):
            with suppress(ValueError):
                returned = json.loads(read_draft(returned, prose=False))
        if not isinstance(returned, Mapping) or not all(
            isinstance(path, str) and isinstance(text, str | None) for path, text in returned.items()
        ):
            raise UsageError(
                f"the reviser returned {returned!r:.60}; it must return a mapping of paths to their new texts, "
                "which may be in JSON, or the text where the draft is one file"
            )
        texts = dict(returned)
        for path, text in returned.items():
            try:
                texts[path] = from_functions(files[path], text) if text and path in files else text
            except PackageError as error:
                return Revision(request.draft, [Rejection(f"{path} {error}", request.gradient)])
        return admit(request, self._scope, texts)

    def _prompt(self, request: Request, files: Mapping[str, str]) -> str:
        instructions, is_first = self._instructions, not any(files.values())
        topic = "\n".join([instructions.for_first_draft, *map(describe, request.gradient)])
        orders = render(
            "function.j2",
            is_first=is_first,
            has_findings=bool(request.gradient),
            is_one=len(files) == 1,
            sources=instructions.sources_about(topic).excerpts,
            schemas=instructions.schemas,
            criteria=instructions.criteria if is_first else (),
            keep=instructions.keep,
        )
        task = instructions.for_first_draft if is_first else instructions.task
        drafts = [f"# The draft: {path}\n{text}" for path, text in files.items() if text]  # not escaped, nor is a reply
        return "\n\n".join(filter(None, [orders, brief(request, task), *drafts]))

    def _unfenced(self, reply: str, path: str, old: str) -> str:
        """Take code or a record out of the fence that models put around one."""
        if not reply.lstrip().startswith("```") or (is_prose(path, old) and not self._instructions.schemas):
            return reply
        return read_draft(reply, prose=False) + "\n" * old.endswith("\n")
