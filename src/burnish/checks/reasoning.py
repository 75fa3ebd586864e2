"""The checks of a chain of steps: whether its sums are right, and whether it has reached an answer."""

from dataclasses import replace

from burnish.checks.arithmetic_check import slips
from burnish.checks.base import CheckContext
from burnish.core.finding import Failure, Report
from burnish.core.search.steps import UNFINISHED, is_answered, unfounded
from burnish.text.draft import Draft, split_lines


class ArithmeticCheck:
    name = "arithmetic"

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        return Report(
            [
                replace(finding, path=path, line=number)
                for path, file in draft.files.items()
                for number, line in enumerate(split_lines(file.text), 1)
                for finding in slips(line)
            ]
        )


class AnswerCheck:
    name = "steps"

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        if figure := unfounded(draft):
            hint = "give the figure that the steps came to, or add the step that leads to this one"
            return Report([Failure(f"no step comes to {figure}", rule="unfounded", hint=hint)])
        return Report([] if is_answered(draft) else [UNFINISHED])
