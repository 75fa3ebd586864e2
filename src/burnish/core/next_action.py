"""What the loop does next: stop, write a lesson, start an attempt, or give the fixers or the reviser a round."""

from dataclasses import replace

from burnish.core.history import History
from burnish.core.search.base import Search
from burnish.core.stopping import CAPS, Ending, Limits, only_disputes_left, out_of_rounds, passed


def stop(history: History, search: Search, limits: Limits, halted: Ending | None) -> Ending | None:
    """Why the run is over, or None while a round, a lesson or a further attempt is due."""
    if halted and (halted.stop not in CAPS or not history.attempts):
        return halted
    ending = attempt_ending(history, search, limits)
    if ending and ending.stop == "passed":
        return ending
    if halted and history.attempts[-1].side_effects:  # their round was only a courtesy
        return passed(history.attempts[-1]) or halted
    if halted:  # a round that a cap cut short is no evidence of a plateau
        return halted
    if ending and (ending.stop == "settled" or _is_disputed(history)):
        return ending
    if history.begun < limits.attempts or lesson_due(history, search, limits):
        return None
    return ending


def attempt_ending(history: History, search: Search, limits: Limits) -> Ending | None:
    """Why the latest attempt is over, or None while it deserves another round. The first rule that applies wins."""
    if not history.attempts:
        return Ending("error", "the model gave no usable first draft: " + "; ".join(set(history.blanks)))
    if fixers_due(history, limits):
        return None
    latest = history.attempts[-1]
    if limits.rules.takes_harmless and not latest.rounds:
        return None
    counted = tuple(record for record in latest.rounds if not (record.cut_short or record.by_fixers))
    attempt = replace(latest, rounds=counted)
    if latest.side_effects and not out_of_rounds(attempt, limits):
        return None
    return (
        passed(attempt)
        or only_disputes_left(latest)
        or search.ending(attempt, limits, from_task=history.from_task)
        or out_of_rounds(attempt, limits)
    )


def _is_disputed(history: History) -> bool:
    """Whether another attempt at the user's own draft would only send the disputed findings again."""
    return bool(history.attempts and not history.from_task and only_disputes_left(history.attempts[-1]))


def lesson_due(history: History, search: Search, limits: Limits) -> bool:
    """Whether the latest attempt has failed, and its lesson is yet to be written."""
    if not (limits.reflect and history.attempts):
        return False
    if limits.rounds == 0 and not history.from_task:  # the draft was only measured
        return False
    latest = history.attempts[-1]
    if latest.lesson is not None or latest.best.passed:
        return False
    return attempt_ending(history, search, limits) is not None


def fixers_due(history: History, limits: Limits) -> bool:
    """Whether the next round is the fixers'.

    They go first, and again after each round of the reviser's that gained, since it may have uncovered more.
    Once a person has taken an edit of theirs back they stop, since they would only make it again.
    """
    attempt = history.attempts[-1]
    if not limits.fixers or passed(attempt) or attempt.fixers_idle_on == attempt.working.draft.digest:
        return False
    if not attempt.rounds:
        return True
    if any(record.by_fixers for record, _ in attempt.taken_back):
        return False
    last = attempt.rounds[-1]
    return last.gained and not last.by_fixers
