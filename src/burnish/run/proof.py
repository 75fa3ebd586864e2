"""Add to a run's result what its checks did not show: the lines that never ran, and why it may be unverified."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.checks.base import CheckContext
from burnish.checks.commands.check import CommandCheck
from burnish.checks.running.confinement_needs import refused_writes
from burnish.checks.running.runner import CheckRunner
from burnish.checks.running.sees_work_copy import blind_to_the_copy, in_doubt
from burnish.core.decision import JudgedEdit
from burnish.core.edits.hunks import split
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt
from burnish.core.judge.harm import gains
from burnish.core.judge.reach import Reach, coverage_note
from burnish.core.judge.unverified import blind_spots
from burnish.core.measuring import Question, narrowed
from burnish.core.offer import changed_code
from burnish.core.stopping import Halt
from burnish.models.metering.meter import Meter
from burnish.result import Result, edit_summaries
from burnish.text.draft import Span


async def with_proof(
    result: Result, attempt: Attempt, checks: CheckRunner, context: CheckContext, meter: Meter
) -> Result:
    """Add the coverage of an attempt on the user's own draft, and any reason why its tests were blind."""
    start, best, scheduler = attempt.start, attempt.best, checks.scheduler
    if changed_code(start.draft, best.draft):
        # A check that is better off has seen the change, however it still fails.
        gained = {defect.finding.check for defect in gains(start, best)}
        same = best.of(
            [name for name in best.reports if name not in gained and best.reached(name) <= start.reached(name)]
        )
        causes = [*blind_spots(start.of(same.reports), same), *refused_writes(start, same, scheduler.checks, context)]
        result = unverified_for([cause for cause in causes if cause not in result.unverified], result)
    try:
        best = await _traced(attempt, checks, meter)
        if in_doubt(scheduler, start, best):
            result = unverified_for(await meter.guard(lambda: blind_to_the_copy(scheduler, start, best)), result)
    except Halt as halt:
        late = "was not seen to read the work copy before the run ended"
        result = unverified_for([f"{name} {late}: {halt}" for name in in_doubt(scheduler, start, best)], result)
    if not any(report.coverage for report in best.reports.values()):
        return result
    before = start.draft.with_old_tests_of(best.draft)
    hunks = split(replace(start, draft=before), best.draft)
    reach = Reach(before, hunks, best)

    def never_ran(edit: JudgedEdit) -> list[int] | None:
        places = [Span(begin, end) for path, begin, end in edit.places if path == edit.path]
        own = (
            h for h in hunks if h.path == edit.path and (h.path not in before.files or any(map(h.span.touches, places)))
        )
        return reach.never_ran(own).get(edit.path)

    return replace(
        result,
        never_ran={path: lines for path, lines in reach.never_ran(hunks).items() if lines},
        edits=edit_summaries(attempt.rounds, never_ran),
        notes=[*result.notes, *([] if result.unverified else coverage_note(best))],
    )


def unverified_for(causes: Sequence[str], result: Result) -> Result:
    """End a result that would have passed as `unverified`. Any other ending stays, and the causes are noted."""
    notes = [f"Unverified: {cause}." for cause in causes]
    result = replace(result, unverified=[*result.unverified, *causes])
    if causes and result.passed:
        result = replace(result, passed=False)
        if result.stop != "interrupted":
            result, notes = replace(result, stop="unverified", reason=causes[0]), notes[1:]
    return replace(result, notes=[*result.notes, *notes])


async def _traced(attempt: Attempt, checks: CheckRunner, meter: Meter) -> Measurement:
    """The best draft's measurement. Its tests run once more only where no run so far has recorded their coverage."""
    best = attempt.best
    if not changed_code(attempt.start.draft, best.draft):
        return best
    suites = [name for name in best.cases if isinstance(checks.checks[name], CommandCheck)]
    if not (untraced := {name for name in suites if best.reports[name].coverage is None}):
        return best
    question = Question(best.draft, best, narrowed((), best.reports.keys() - untraced), repeat=1, traced=True)
    again = await meter.guard(lambda: checks.measure(question))
    reports = {name: replace(report, coverage=again.reports[name].coverage) for name, report in best.reports.items()}
    return replace(best, reports=reports)
