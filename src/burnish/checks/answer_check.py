"""The check that a chain of steps ends in an answer, and that some step arrives at that answer."""

from burnish.checks.base import CheckContext
from burnish.core.findings.finding import Failure, Report
from burnish.core.search.steps import UNFINISHED, is_answered, unfounded
from burnish.text.draft import Draft


class AnswerCheck:
    name = "steps"

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        if figure := unfounded(draft):
            hint = "give the figure that the steps came to, or add the step that leads to this one"
            return Report([Failure(f"no step comes to {figure}", rule="unfounded", hint=hint)])
        return Report([] if is_answered(draft) else [UNFINISHED])
