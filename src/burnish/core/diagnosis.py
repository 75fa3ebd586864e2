"""Why a run did not pass, in terms that say what to change; and how much of the original is left."""

from collections.abc import Iterator

from burnish.core.finding import Failure, Miss, Unread
from burnish.core.gradient import Measurement
from burnish.core.history import Attempt
from burnish.core.search.steps import UNFINISHED
from burnish.core.stopping import Ending, reopening
from burnish.text.diff import around_differences, line_changes, runs
from burnish.text.draft import Draft

LONG_TEXT = 2_000_000
"""A longer text is read in parts, since a list of its words takes many times its own memory."""


def unread(measurement: Measurement) -> list[str]:
    """A sentence for each check that fails with output that could not be read."""
    return [
        f"The output of {check} could not be read, so it counts as one finding. {report.advice}"
        for check, report in measurement.reports.items()
        if isinstance(report, Unread)
    ]


def diagnose(attempt: Attempt, ending: Ending) -> Iterator[str]:
    best, steps = attempt.best, attempt.rounds
    yield from unread(best)
    if best.passed or not best.complete or ending.stop in ("interrupted", "error", "declined"):
        return
    standing = {defect.key for defect in best.blockers}
    trades = [pair for step in steps for pair in step.trades if pair[0].key in standing]
    if trades and not (ending.stop == "cycle" and reopening(attempt)):
        yield f"Fixing [{trades[-1][0]}] brought [{trades[-1][1]}]. If both cannot hold, drop or loosen one."
    moved = [s for s in steps if s.outcome == "sideways" and any(d.is_opinion for d in s.worked_on)]
    raised = len(moved) + sum(d.is_opinion for s in steps for d in (*s.raised, *(b for _, b in s.trades)))
    if raised and raised >= sum(defect.is_opinion for step in steps for defect in step.fixed):
        yield "The critic raises as many points as get fixed. Make the criteria more exact, or audit the critic."
    if unverified := [defect.finding.rule or "" for defect in best.blockers if not defect.revisable]:
        yield f"The critic quoted text that is not in the draft for {', '.join(unverified)}. Try a stronger --critic."
    vague = [
        defect
        for defect in best.blockers
        if defect.revisable
        and not (isinstance(defect.finding, Miss) or defect.finding == UNFINISHED)
        and not isinstance(best.reports.get(defect.finding.check or ""), Unread)
        and not (defect.span or defect.finding.line)
        and (not defect.finding.hint or (isinstance(defect.finding, Failure) and not defect.finding.rule))
    ]
    if vague and steps:
        checks = ", ".join(dict.fromkeys(defect.finding.check or "" for defect in vague))
        yield f"The findings of {checks} have no place or hint. Improve that feedback before adding rounds."
    if steps and steps[-1].unchanged:
        yield "The reviser leaves the text as it is. Use --ignore for a false alarm, or else a stronger --model."
    if ending.stop == "rounds" and steps and steps[-1].gained:
        yield "The last round still gained, so more --rounds may finish the job."


def survival(start: Draft, best: Draft) -> float:
    """The share of the original's words that still stand, in their order."""
    lost = sum(_lost_words(start.text(path), best.text(path)) for path in best.changed_from(start))
    return round(1 - lost / sum(_count_words(file.text) for file in start.files.values()), 6) if lost else 1.0


def _lost_words(old: str, new: str) -> int:
    blocks = line_changes(old, new) if len(old) > LONG_TEXT else [None]
    lost = 0
    for block in blocks:
        was, now = around_differences(old, new, block)
        lost += sum(run.old.end - run.old.start for run in runs(was.of(old).split(), now.of(new).split()))
    return lost


def _count_words(text: str) -> int:
    count = 0
    for start in range(0, len(text), LONG_TEXT):
        cuts_a_word = start > 0 and not text[start - 1].isspace() and not text[start].isspace()
        count += len(text[start : start + LONG_TEXT].split()) - cuts_a_word
    return count
