"""A Python function as the critic. What it says counts as an opinion, so checks outrank it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import fields, replace

from burnish.checks.base import CheckContext
from burnish.checks.functions import FunctionCheck, Verdict
from burnish.core.findings import finding
from burnish.core.findings.defect import locate
from burnish.core.findings.finding import Finding, Report
from burnish.text.draft import Draft, Span
from burnish.workspace.shell.user_functions import required_parameters

CriticFunction = Callable[..., Verdict | str | Awaitable[Verdict | str | None] | None]


class FunctionCritic(FunctionCheck):
    """A user's function as the critic. It gets the text, and the rubric's criteria if it needs a second argument."""

    def __init__(self, function: CriticFunction, criteria: Sequence[str]) -> None:
        super().__init__(function)  # type: ignore[arg-type]  # `_report` takes the two further kinds of answer
        self.name = "critic"
        self.more_arguments = [list(criteria)] if len(required_parameters(function)) > 1 else []
        self._known: dict[Draft, Report] = {}

    @property
    def _called(self) -> str:
        return "the critic"

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        """Judge the draft. The function may call a model, so its report is reused unless a fresh one is asked for."""
        if draft not in self._known or context.doubting or context.repeat:
            report = await super().measure(draft, context)
            places = (defect.span for defect in locate(report.findings, draft))
            self._known[draft] = replace(report, findings=list(map(_as_opinion, report.findings, places)))
        return self._known[draft]

    def _report(self, returned: object) -> Report:
        if returned is None or isinstance(returned, str):
            return Report([Finding(returned)] if returned and returned.strip() else [])
        return super()._report(returned)


def _as_opinion(given: Finding, place: Span | None) -> finding.Verdict:
    """The verdict is on its place alone, so the same fault in another place is another finding."""
    return finding.Verdict(**{each.name: getattr(given, each.name) for each in fields(Finding)}, section=place)
