"""The next step of a chain from a small model: its reply starts with the steps so far, and it writes one line more."""

from collections.abc import Sequence

from burnish.core.chat import Message, Prompt
from burnish.core.findings.defect import Defect
from burnish.core.history import Request
from burnish.prompts import render
from burnish.prompts.tags import escape
from burnish.revisers.prompting import ShownSources
from burnish.revisers.step_prompt import step_findings, step_temperature

OUTPUT_LIMIT = 96
EXAMPLE = (
    Message("system", "Solve the task in short steps, one on each line. The last line begins with Answer:"),
    Message("user", "A ferry makes 6 trips with 14 cars each. 9 of the cars are red. How many are not red?"),
    Message("assistant", "All the cars: 6 * 14 = 84\nNot red: 84 - 9 = 75\nAnswer: 75"),
)


def continuing_prompt(
    task: str, sources: ShownSources, request: Request, fixed: Sequence[str], faults: Sequence[Defect]
) -> Prompt:
    """Build a prompt whose reply starts with the steps so far. The model's host must support `Prompt.frame`."""
    findings = step_findings(faults)
    asked = render(
        "continue.j2", task=task, sources=sources, schemas=(), criteria=(), lessons=request.lessons, findings=findings
    )
    so_far = escape("".join(f"{step}\n" for step in fixed))
    return Prompt(
        (*EXAMPLE, Message("user", asked)),
        OUTPUT_LIMIT,
        temperature=step_temperature(request, faults),
        attempt=request.attempt,
        frame=(so_far, "\n"),
        sample=request.round,
    )
