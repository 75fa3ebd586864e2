"""The prompt that shows a model the steps of a chain so far, and asks for one more."""

from collections.abc import Sequence

from burnish.core.chat import Message, Prompt
from burnish.core.findings.defect import Defect
from burnish.core.history import Request
from burnish.core.search import steps
from burnish.prompts import render
from burnish.revisers.drafting import temperature
from burnish.revisers.prompting import ShownSources, describe

OUTPUT_LIMIT = 1024


def step_prompt(
    task: str, sources: ShownSources, request: Request, fixed: Sequence[str], faults: Sequence[Defect]
) -> Prompt:
    """Build the prompt for the step after the `fixed` ones, or for redoing the step whose findings are `faults`."""
    asked = render(
        "step.j2",
        task=task,
        sources=sources,
        lessons=request.lessons,
        fixed=fixed,
        failed=steps.steps_of(request.draft)[-1] if faults else None,
        findings=step_findings(faults),
    )
    return Prompt(
        (Message("user", asked),),
        OUTPUT_LIMIT,
        temperature=step_temperature(request, faults),
        attempt=request.attempt,
        least_output=64,
        sample=request.round,
    )


def step_findings(faults: Sequence[Defect]) -> list[str]:
    """Describe the first few findings on a step, for a prompt."""
    return [describe(defect)[:600] for defect in faults[:8]]


def step_temperature(request: Request, faults: Sequence[Defect]) -> float:
    """Choose the temperature for a step. A first repair has a finding to guide it, so only later tries run hotter."""
    stuck = bool(request.latest) and (not faults or request.latest[-1].kind != "failed_step")
    attempt = request.attempt + 2 if stuck else request.attempt
    return min(0.8, temperature(attempt))
