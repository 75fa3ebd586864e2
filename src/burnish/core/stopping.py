"""When to stop, as a table. The first row that applies wins."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from burnish.core.decision import Rules
from burnish.core.defect import Defect
from burnish.core.history import Attempt, History
from burnish.core.search import steps

Stop = Literal[
    "interrupted",
    "error",
    "declined",
    "passed",
    "settled",
    "cycle",
    "regression",
    "plateau",
    "tokens",
    "cost",
    "time",
    "rounds",
]
Search = Literal["ratchet", "archive", "chain"]
_CAPS = ("tokens", "cost", "time")


@dataclass(frozen=True)
class Limits:
    rounds: int
    attempts: int
    patience: int
    focus: int | None = None
    tiers: int = 1
    reflect: bool = False
    rules: Rules = field(default_factory=Rules)
    search: Search = "ratchet"
    seed: int = 0
    fixers: bool = False


@dataclass(frozen=True)
class Ending:
    stop: Stop
    reason: str


class Halt(Exception):
    """Work in flight was cut short from outside the loop: by a signal, a cap, or a model or check that cannot run."""

    def __init__(self, ending: Ending) -> None:
        super().__init__(ending.reason)
        self.ending = ending


def _passed(attempt: Attempt, limits: Limits) -> str | None:
    return "every check passes" if attempt.best.passed and not attempt.best.gaps else None


def _settled(attempt: Attempt, limits: Limits) -> str | None:
    last = attempt.rounds[-1] if attempt.rounds and not attempt.best.complete else None
    still = last and last.unchanged
    return "the text no longer changes; with no checks, it is unverified" if still else None


def reopening(attempt: Attempt) -> tuple[Defect, Defect] | None:
    """What the last round fixed and what it broke by doing so, where an earlier round made the same trade."""
    traded = {frozenset((fixed.key, broken.key)) for step in attempt.rounds[:-1] for fixed, broken in step.trades}
    pairs = (pair for step in attempt.rounds[-1:] for pair in step.trades)
    return next((pair for pair in pairs if frozenset((pair[0].key, pair[1].key)) in traded), None)


def _cycle(attempt: Attempt, limits: Limits) -> str | None:
    if not attempt.rounds:
        return None
    *earlier, last = attempt.rounds
    if last.gained and attempt.best.complete:
        return None
    if pair := reopening(attempt):
        return f"two findings keep reopening each other: fixing [{pair[0]}] brings [{pair[1]}]"
    states = {attempt.start.draft.digest} | {state for step in earlier for state in (step.candidate, step.best)}
    return "the reviser returned to an earlier version" if last.candidate and last.candidate in states else None


def _regression(attempt: Attempt, limits: Limits) -> str | None:
    recent = attempt.rounds[-limits.patience :]
    worse = len(recent) == limits.patience and all(step.worse for step in recent)
    return f"{_in_a_row(limits.patience)} made it worse and had to be reverted" if worse else None


def _plateau(attempt: Attempt, limits: Limits) -> str | None:
    standing = (*attempt.working.blockers, *attempt.working.gaps)
    if standing and not any(defect.revisable for defect in standing):
        return "the critic's quotes are not in the draft, so what it failed is unverified and is not revised"
    recent = attempt.rounds[-limits.patience :]
    flat = len(recent) == limits.patience and not any(step.gained for step in recent)
    return f"{_in_a_row(limits.patience)} brought no gain" if flat else None


def _no_way_on(attempt: Attempt, limits: Limits) -> str | None:
    if steps.is_answered(attempt.working.draft) and not steps.objections(attempt.working.gradient):
        return "the steps reached an answer, and nothing that remains can be revised"
    return "every first step failed, or led to a dead end" if steps.exhausted(attempt, limits.patience) else None


def _rounds(attempt: Attempt, limits: Limits) -> str | None:
    return f"the limit on rounds ({limits.rounds}) was reached" if len(attempt.rounds) >= limits.rounds else None


def _in_a_row(count: int) -> str:
    return "a round" if count == 1 else f"{count} rounds in a row"


_TABLES: dict[Search, tuple[tuple[Stop, Callable[[Attempt, Limits], str | None]], ...]] = {
    "ratchet": (
        ("passed", _passed),
        ("settled", _settled),
        ("cycle", _cycle),
        ("regression", _regression),
        ("plateau", _plateau),
        ("rounds", _rounds),
    ),
    "archive": (("passed", _passed), ("rounds", _rounds)),
    "chain": (("passed", _passed), ("plateau", _no_way_on), ("rounds", _rounds)),
}


def fixers_due(history: History, limits: Limits) -> bool:
    """They go first, and again after each round of the reviser's that gained: it may have uncovered more."""
    attempt = history.attempts[-1]
    if not limits.fixers or _passed(attempt, limits) or attempt.fixers_idle_on == attempt.working.draft.digest:
        return False
    return not attempt.rounds or (attempt.rounds[-1].gained and not attempt.rounds[-1].by_fixers)


def attempt_ending(history: History, limits: Limits) -> Ending | None:
    """Why the latest attempt is over, or None while it deserves another round."""
    if not history.attempts:
        return Ending("error", "the model gave no usable first draft: " + "; ".join(set(history.blanks)))
    if fixers_due(history, limits):
        return None
    attempt = history.attempts[-1]
    attempt = replace(attempt, rounds=tuple(step for step in attempt.rounds if not (step.cut_short or step.by_fixers)))
    untried = limits.search == "ratchet" and _something_untried(attempt, limits)
    for name, rule in _TABLES[limits.search]:
        if (reason := rule(attempt, limits)) and not (untried and name in ("cycle", "regression", "plateau")):
            return Ending(name, reason)
    # Starting again beats a repair that has stalled.
    stalled = attempt.rounds and attempt.rounds[-1].candidate is None and not untried
    if history.from_task and stalled and attempt.best.complete and limits.search == "ratchet":
        return Ending("plateau", "the repair gave the same text back")
    return None


def _something_untried(attempt: Attempt, limits: Limits) -> bool:
    """A stronger model, a finding that was out of focus, or new feedback."""
    if attempt.rounds and attempt.rounds[-1].heard:
        return True
    tries, open_ = attempt.tries, (*attempt.working.blockers, *attempt.working.gaps)
    waiting = any(defect.revisable and tries[defect.key] < limits.tiers for defect in open_)
    return waiting and (limits.tiers > 1 or limits.focus is not None)


def lesson_due(history: History, limits: Limits) -> bool:
    latest = (
        history.attempts[-1] if history.attempts and limits.reflect and (limits.rounds or history.from_task) else None
    )
    return bool(latest and latest.lesson is None and not latest.best.passed and attempt_ending(history, limits))


def stop(history: History, limits: Limits, halted: Ending | None) -> Ending | None:
    """Why the run is over, or None while a round or a further attempt is due."""
    if halted and (halted.stop not in _CAPS or not history.attempts):
        return halted
    ending = attempt_ending(history, limits)
    if ending and ending.stop == "passed":
        return ending
    if ending and ending.stop == "settled" and not halted:
        return ending
    if halted:  # a round that a cap cut short is no evidence of a plateau
        return halted
    return ending if history.begun >= limits.attempts and not lesson_due(history, limits) else None
