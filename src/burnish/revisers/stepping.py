"""A model writes one step of a chain at a time. It is never asked for the earlier ones, so it cannot change them."""

import re
from collections.abc import Sequence

from burnish.core.decision import Rejection
from burnish.core.history import Request, Revision
from burnish.core.search import steps
from burnish.prompts.tags import unescape
from burnish.revisers.model import ModelReviser
from burnish.revisers.prompting import unfinished
from burnish.revisers.replies.wire import read_draft
from burnish.text.draft import Draft, File

_CONTINUED = re.compile(r"(?:(?<=:)|(?<=:\*\*)|(?<=\\\[))\s*\n\s*|\n\s*(?=\\\])")
"""Matches the line breaks that do not end a step: after a heading, and within displayed mathematics."""


class StepReviser(ModelReviser):
    """Adds one step to a chain in each round. The first tier writes steps, and the last repairs them."""

    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        return await self._extend(
            Request(Draft({name or "draft.txt": File("")}), (), {}, {}, attempt, 0, lessons=lessons)
        )

    async def revise(self, request: Request) -> Revision:
        longer = await self._extend(request)
        return Revision(request.draft, [longer]) if isinstance(longer, Rejection) else Revision(longer)

    async def _extend(self, request: Request) -> Draft | Rejection:
        fixed, faults = steps.fixed_steps(request.draft, request.gradient), steps.step_blockers(request.gradient)
        tier = self._tiers[-1 if faults else 0]
        prompt = tier.step_prompt(request, fixed, faults)
        reply = await tier.client.ask(prompt)
        if reply.cut_off:
            return unfinished(reply)
        text = unescape(read_draft(reply.text.removeprefix(prompt.frame[0] if prompt.frame else ""), prose=None))
        lines = map(str.strip, _CONTINUED.sub(" ", text.encode("utf-8", "replace").decode()).split("\n"))
        step = next((line for line in lines if line and line not in fixed), None)
        if step is None:
            return Rejection("the reply held no new step", kind="unusable")
        return steps.chained(request.draft, [*fixed, step])
