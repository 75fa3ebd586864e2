"""A Python function of the text, as a check."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from burnish.checks.base import CheckContext
from burnish.checks.notebook_findings import of_function
from burnish.core.errors import CheckError, UsageError
from burnish.core.findings.finding import Finding, Report
from burnish.text.draft import Draft
from burnish.text.packaged import for_functions
from burnish.workspace.shell.user_functions import call

Verdict = bool | Sequence[Finding | str] | Report
Function = Callable[[str], Verdict | Awaitable[Verdict]]


class FunctionCheck:
    more_arguments: Sequence[object] = ()

    def __init__(self, function: Function) -> None:
        self.function = function
        self.name: str = getattr(function, "__name__", type(function).__name__).strip("<>")

    @property
    def _called(self) -> str:
        return f"the check {self.name}"

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        findings: list[Finding] = []
        reports = []
        for path, file in draft.files.items():
            try:
                returned = await call(self.function, for_functions(file), *self.more_arguments)
            except Exception as error:
                raise CheckError(f"{self._called} raised {type(error).__name__}: {error}") from error
            reports.append(of_function(self._report(returned), file))
            findings += (replace(finding, path=finding.path or path) for finding in reports[-1].findings)
        named, scores = (
            [r.cases for r in reports if r.cases is not None],
            [r.score for r in reports if r.score is not None],
        )
        return Report(
            findings,
            complete=all(report.complete for report in reports),
            cases=[name for cases in named for name in cases] if named else None,
            score=sum(scores) if scores else None,
        )

    def _report(self, returned: object) -> Report:
        if isinstance(returned, bool):
            summary = (inspect.getdoc(self.function) or "").partition("\n")[0]
            hint = summary if summary and inspect.isfunction(self.function) else None
            return Report([] if returned else [Finding(f"{self._called} fails", hint=hint)])
        items = returned.findings if isinstance(returned, Report) else returned
        if not isinstance(items, list | tuple) or not all(isinstance(item, Finding | str) for item in items):
            raise UsageError(
                f"{self._called} returned {returned!r:.60} ({type(returned).__name__}); "
                "it must return a list of Findings or messages (empty passes), a bool, or a Report"
            )
        findings = [Finding(item) if isinstance(item, str) else item for item in items]
        return replace(returned, findings=findings) if isinstance(returned, Report) else Report(findings)
