"""Compare a trial with the base: what it harms, and what it gains."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field

from burnish.core.edits.edit import Edit
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure, Vanished
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.judge.trials import Trials
from burnish.core.offer import Offer
from burnish.text.code import function_name


@dataclass(frozen=True)
class Harm:
    """Something that a draft does worse than the base. It is the same harm in any trial that shows it."""

    check: str
    key: Hashable = None
    """None where the check cannot tell one harm from another, or could not run to the end."""
    description: str = field(default="", compare=False)
    defect: Defect | None = field(default=None, compare=False)

    @property
    def rule(self) -> str:
        """The name of the test or rule that it concerns, if any."""
        return (self.defect.finding.rule or "") if self.defect else ""


Faults = Callable[[frozenset[Edit]], Sequence[str]]
"""Says what is wrong with the draft that has these edits, as far as that is certain without running a check."""


def is_absence(harm: Harm) -> bool:
    """Whether the harm is that a test no longer runs."""
    return harm.defect is not None and isinstance(harm.defect.finding, Vanished)


def no_faults(edits: frozenset[Edit]) -> Sequence[str]:
    return ()


def harms(base: Measurement, trial: Measurement) -> list[Harm]:
    """What the trial does worse than the base, by the two measurements alone."""
    found = []
    for defect in compare(base, trial).introduced:
        told_apart = defect.finding.rule or defect.span
        found.append(Harm(defect.finding.check or "", defect.key if told_apart else None, str(defect), defect))
    for check, done in base.complete.items():
        if done and not trial.complete.get(check, True):
            found.append(Harm(check, None, f"{check}: it no longer runs to the end"))
    return found


def harms_of(trials: Trials, trial: Measurement) -> list[Harm]:
    """What the trial does worse than the base, counting what other trials have shown."""
    base = trials.base_for(trial)
    found = harms(base, trial)
    # Behind `make`, lint that remains may keep the tests from running, and so hide the harm that they showed.
    for check in trials.showed_failing_tests & (trial.reports.keys() - base.cases.keys() - trial.cases.keys()):
        if base.complete[check] and trial.draft != base.draft:
            found.append(Harm(check, None, f"{check}: findings that remain keep its tests from running"))
    return found


def improves(base: Measurement, trial: Measurement) -> bool:
    """Whether the trial outranks the base, harms nothing, and does better on each check that still stops early."""

    def standing(measurement: Measurement, check: str) -> tuple[int, int]:
        return sum(defect.finding.check == check for defect in measurement.blockers), -measurement.reached(check)

    stopped = (check for check, done in trial.complete.items() if not done and not trial.saw_as_much(base, check))
    blind = any(standing(trial, check) >= standing(base, check) for check in stopped)
    return trial.rank < base.rank and not blind and not harms(base, trial)


def gains(base: Measurement, trial: Measurement) -> list[Defect]:
    """The base's defects that the trial cleared or eased, and the gaps of the scores that it bettered."""
    base = base.of(trial.reports).without(trial.flaky)
    change = compare(base, trial)
    bettered = {check for check, score in trial.scores.items() if check in base.scores and score < base.scores[check]}
    return [*change.fixed, *change.eased, *(gap for gap in base.gaps if gap.finding.check in bettered)]


def failures_naming(offer: Offer, edits: Collection[Edit], defects: Collection[Defect]) -> dict[Edit, list[Defect]]:
    """By edit, the failing tests that have the name of its function in their text or traceback, if there are any."""
    by_name = defaultdict(list)
    for defect in defects:
        if isinstance(failure := defect.finding, Failure):
            words = re.findall(r"\w+", f"{failure.rule} {failure.source} {failure.hint} {failure.message}")
            for name in {word.removeprefix("test_") for word in words}:
                by_name[name].append(defect)
    found = {}
    for edit in edits if by_name else ():
        hunks = ((piece.hunk, piece.file) for piece in offer.pieces[edit] if piece.is_code)
        names = dict.fromkeys(function_name(hunk.path, file, hunk.span) for hunk, file in hunks)
        if failures := dict.fromkeys(defect for name in names if name in by_name for defect in by_name[name]):
            found[edit] = list(failures)
    return found
