"""A model writes one step of a chain at a time. It is never asked for the earlier ones, so it cannot change them."""

import re
from collections.abc import Sequence

from burnish.core.chat import Message, ModelClient, Prompt
from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.history import Request, Revision
from burnish.core.search import steps
from burnish.prompts import render
from burnish.prompts.tags import escape, unescape
from burnish.revisers.drafting import temperature
from burnish.revisers.model import ModelReviser
from burnish.revisers.prompting import cut_off, describe
from burnish.revisers.wire import read_draft
from burnish.text.draft import Draft, File

OUTPUT_LIMIT, OUTPUT_LIMIT_FOR_SMALL = 1024, 96
_CONTINUED = re.compile(r"(?:(?<=:)|(?<=:\*\*)|(?<=\\\[))\s*\n\s*|\n\s*(?=\\\])")
"""After a heading, and within displayed mathematics, a step goes on."""
EXAMPLE = (
    Message("system", "Solve the task in short steps, one on each line. The last line begins with Answer:"),
    Message("user", "A ferry makes 6 trips with 14 cars each. 9 of the cars are red. How many are not red?"),
    Message("assistant", "All the cars: 6 * 14 = 84\nNot red: 84 - 9 = 75\nAnswer: 75"),
)


class StepReviser(ModelReviser):
    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        return await self._extend(
            Request(Draft({name or "draft.txt": File("")}), (), {}, {}, attempt, 0, lessons=lessons)
        )

    async def revise(self, request: Request) -> Revision:
        longer = await self._extend(request)
        return Revision(request.draft, [longer]) if isinstance(longer, Rejection) else Revision(longer)

    async def _extend(self, request: Request) -> Draft | Rejection:
        fixed, faults = steps.fixed_steps(request.draft, request.gradient), steps.objections(request.gradient)
        client = self._tiers[-1 if faults else 0]
        prompt = _prompt(client, self._instructions.for_first_draft, request, fixed, faults)
        reply = await client.ask(prompt)
        if reply.cut_off:
            return cut_off()
        text = unescape(read_draft(reply.text.removeprefix(prompt.frame[0] if prompt.frame else ""), prose=None))
        lines = map(str.strip, _CONTINUED.sub(" ", text.encode("utf-8", "replace").decode()).split("\n"))
        step = next((line for line in lines if line and line not in fixed), None)
        return (
            steps.chained(request.draft, [*fixed, step])
            if step
            else Rejection("the reply held no new step", kind="unusable")
        )


def _prompt(client: ModelClient, task: str, request: Request, fixed: Sequence[str], faults: Sequence[Defect]) -> Prompt:
    """A small model goes on with its own answer. Any other is shown the steps, and asked for one."""
    asked = render(
        "step.j2",
        task=task,
        lessons=request.lessons,
        small=client.small,
        fixed=fixed,
        failed=steps.steps_of(request.draft)[-1] if faults else None,
        findings=[describe(defect)[:600] for defect in faults[:8]],
    )
    # A finding gives a first repair something new to go by. After that, only chance does.
    stuck = bool(request.latest) and (not faults or request.latest[-1].kind != "failed_step")
    warmth = min(0.8, temperature(request.attempt + 2 * stuck))
    if client.small:
        frame = escape("".join(f"{step}\n" for step in fixed)), "\n"
        messages = (*EXAMPLE, Message("user", asked))
        return Prompt(messages, OUTPUT_LIMIT_FOR_SMALL, warmth, request.attempt, frame, sample=request.round)
    return Prompt(
        (Message("user", asked),), OUTPUT_LIMIT, warmth, request.attempt, least_output=64, sample=request.round
    )
