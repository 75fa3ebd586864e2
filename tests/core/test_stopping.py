from dataclasses import replace

import pytest

from burnish.core.decision import Rejection
from burnish.core.history import Attempt, History, RoundRecord
from burnish.core.stopping import Ending, Limits, stop

from support.plain import draft_of, measure, spelling

FAILING, PASSING, UNCHECKED = (
    measure(draft_of(t), c) for t, c in (("teh wich", [spelling]), ("a", [spelling]), ("a", []))
)
LIMITS = Limits(rounds=3, attempts=1, patience=2)


def step(outcome, candidate, **more):
    return RoundRecord(outcome, 1.0, candidate, "best", **more)


def history(best, *steps, from_task=False):
    return History(from_task, (Attempt(1, best, best, best, steps),))


@pytest.mark.parametrize(
    ("best", "steps", "expected"),
    [
        (FAILING, [], None),
        (PASSING, [], "passed"),
        (PASSING, [step("kept", name) for name in "abc"], "passed"),
        (FAILING, [step("kept", name) for name in "abc"], "rounds"),
        (UNCHECKED, [step("kept", "a")], None),
        (UNCHECKED, [step("rejected", None)], "settled"),
        (FAILING, [step("rejected", "a", worse=True)], None),
        (FAILING, [step("rejected", name, worse=True) for name in "ab"], "regression"),
        (FAILING, [step("rejected", name, worse=True) for name in "aa"], "cycle"),
        (FAILING, [step("sideways", "a"), step("rejected", "b", worse=True)], "plateau"),
        (FAILING, [step("rejected", None), step("rejected", None)], "plateau"),
        (FAILING, [step("rejected", "a"), step("trimmed", "b")], None),
    ],
)
def test_the_first_row_that_applies_wins(best, steps, expected):
    ending = stop(history(best, *steps), LIMITS, None)
    assert (ending and ending.stop) == expected


def test_a_halt_comes_before_everything():
    halt = Ending("interrupted", "by a signal")
    assert stop(history(PASSING), LIMITS, halt) is halt


def test_findings_that_reopen_each_other_are_both_named():
    steps = [step("rejected", name, trades=[FAILING.defects]) for name in "ab"]
    ending = stop(history(FAILING, *steps), LIMITS, None)
    assert ending.stop == "cycle"
    assert "teh ==> the" in ending.reason
    assert "wich ==> which" in ending.reason


def test_a_stalled_repair_ends_an_attempt_at_once_only_from_a_task():
    assert stop(history(FAILING, step("rejected", None)), LIMITS, None) is None
    assert stop(history(FAILING, step("rejected", None), from_task=True), LIMITS, None).stop == "plateau"


def test_only_a_pass_ends_a_run_that_has_attempts_left():
    limits = replace(LIMITS, attempts=2)
    assert stop(history(FAILING, step("rejected", None), step("rejected", None)), limits, None) is None
    assert stop(history(PASSING), limits, None).stop == "passed"


def test_no_first_draft_at_all_is_an_error():
    assert stop(History(True).begin(Rejection("empty")), LIMITS, None).stop == "error"
