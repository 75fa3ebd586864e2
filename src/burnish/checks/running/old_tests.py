"""Run the old tests again without the added ones, so that an added test cannot make an old one pass."""

from collections.abc import Mapping
from dataclasses import replace

from burnish.checks.running.scheduler import Scheduler
from burnish.core.findings.finding import Failure, Report
from burnish.core.findings.gradient import Measurement
from burnish.core.measuring import Question, narrowed


async def with_old_tests_alone(
    scheduler: Scheduler, question: Question, reports: Mapping[str, Report]
) -> dict[str, Report]:
    """Add to the suites' reports each test that fails once the draft's added tests are taken out."""
    bare = question.draft.without_added_tests()
    ran = [name for name in reports if not question.like or question.only.get(name) != frozenset()]
    suites = [name for name in ran if reports[name].cases is not None]
    if bare is question.draft or not suites:
        return dict(reports)
    others = narrowed((), reports.keys() - suites)
    alone = await scheduler.run(Question(bare, Measurement(question.draft, reports), others, repeat=question.repeat))
    return {name: _with_failures(report, alone[name]) for name, report in reports.items()}


def _with_failures(report: Report, alone: Report) -> Report:
    failed = {finding.rule for finding in report.findings}
    hidden = [
        replace(finding, message=f"{finding.message} (it passes only beside the added tests)")
        for finding in alone.findings
        if isinstance(finding, Failure) and finding.rule and finding.rule not in failed
    ]
    return replace(report, findings=[*report.findings, *hidden]) if hidden else report
