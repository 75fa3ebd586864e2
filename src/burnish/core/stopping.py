"""The limits of a run, the ways in which it can end, and the stop rules that hold for every search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from burnish.core.decision import Rules
from burnish.core.findings.defect import point_of
from burnish.core.history import Attempt, RoundRecord

Stop = Literal[
    "interrupted",
    "error",
    "declined",
    "passed",
    "unverified",
    "settled",
    "cycle",
    "regression",
    "plateau",
    "tokens",
    "cost",
    "time",
    "rounds",
]
CAPS: tuple[Stop, ...] = ("tokens", "cost", "time")


@dataclass(frozen=True)
class Limits:
    """The settings that the loop and its search run by."""

    rounds: int
    """For each attempt. With 0, the draft is only measured."""
    attempts: int
    patience: int
    """How many rounds in a row may fail before the search gives up."""
    focus: int | None = None
    """The most findings to work on in one round."""
    tiers: int = 1
    """How many models a finding can be passed along, from the weakest to the strongest."""
    reflect: bool = False
    """Each failed attempt leaves a lesson for the next."""
    rules: Rules = field(default_factory=Rules)
    seed: int = 0
    fixers: bool = False


@dataclass(frozen=True)
class Ending:
    """Why an attempt or a run is over."""

    stop: Stop
    reason: str


class Halt(Exception):
    """Work in flight was cut short from outside the loop: by a signal, a cap, or a model or check that cannot run."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending.reason)
        self.ending = ending


def passed(attempt: Attempt) -> Ending | None:
    """End an attempt whose best draft passes every check, and has no score left to raise."""
    if attempt.best.passed and not attempt.best.gaps:
        findings = (finding for report in attempt.best.reports.values() for finding in report.findings)
        if any(finding.severity == "blocker" for finding in findings):
            return Ending("passed", "a check still fails, but only on findings that were set aside")
        only_points = attempt.best.reports.keys() - {"burnish"} == {"feedback"}
        return Ending("passed", "every point is met" if only_points else "every check passes")
    return None


def only_disputes_left(attempt: Attempt) -> Ending | None:
    """End an attempt in which the reviser disputes all that it could still be asked to fix."""
    if not attempt.disputed:
        return None
    gaps = attempt.working.gaps
    if any(defect.revisable and (defect.blocks or defect in gaps) for defect in attempt.undisputed):
        return None
    if all(map(point_of, attempt.disputed)):
        return Ending("plateau", "the points that are left need your reply. Give it with `burnish resume --feedback`")
    if attempt.taken_back and not any(record.disputes_a_finding for record in attempt.rounds):
        return Ending("declined", "you took back the edits for what remains")
    return Ending("plateau", "the reviser declined to change what remains, and the notes say why")


def out_of_rounds(attempt: Attempt, limits: Limits) -> Ending | None:
    """End an attempt that has had all its rounds."""
    if len(attempt.rounds) >= limits.rounds:
        return Ending("rounds", f"the limit on rounds ({limits.rounds}) was reached")
    return None


def critic_keeps_pace(rounds: Sequence[RoundRecord]) -> bool:
    """Whether a critic raised new points, and at least as many as were fixed."""
    raised = fixed = 0
    for record in rounds:
        fixed += sum(defect.is_opinion for defect in record.fixed)
        raised += sum(defect.is_opinion for defect in record.raised)
        raised += sum(broken.is_opinion for _, broken in record.trades)
        if record.outcome == "sideways" and any(defect.is_opinion for defect in record.worked_on):
            raised += 1
    return raised > 0 and raised >= fixed
