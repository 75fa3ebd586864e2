from dataclasses import replace

import pytest

from burnish.core import next_action
from burnish.core.decision import Rejection
from burnish.core.history import Attempt, History, RoundRecord
from burnish.core.search.greedy import Greedy
from burnish.core.stopping import Ending, Limits

from support.plain import draft_of, measure, spelling

FAILING, PASSING, UNCHECKED = (
    measure(draft_of(t), c) for t, c in (("teh wich", [spelling]), ("a", [spelling]), ("a", []))
)
LIMITS = Limits(rounds=3, attempts=1, patience=2)


def stop(history, limits, halted):
    return next_action.stop(history, Greedy(), limits, halted)


def record(outcome, candidate, **more):
    return RoundRecord(outcome, 1.0, candidate, "best", **more)


def history(best, *rounds, from_task=False):
    return History(from_task, (Attempt(1, best, best, best, rounds),))


@pytest.mark.parametrize(
    ("best", "rounds", "expected"),
    [
        (FAILING, [], None),
        (PASSING, [], "passed"),
        (PASSING, [record("kept", name) for name in "abc"], "passed"),
        (FAILING, [record("kept", name) for name in "abc"], "rounds"),
        (UNCHECKED, [record("kept", "a")], None),
        (UNCHECKED, [record("rejected", None)], "settled"),
        (FAILING, [record("rejected", "a", worse=True)], None),
        (FAILING, [record("rejected", name, worse=True) for name in "ab"], "regression"),
        (FAILING, [record("rejected", name, worse=True) for name in "aa"], "cycle"),
        (FAILING, [record("sideways", "a"), record("rejected", "b", worse=True)], "plateau"),
        (FAILING, [record("rejected", None), record("rejected", None)], "plateau"),
        (FAILING, [record("rejected", "a"), record("trimmed", "b")], None),
    ],
)
def test_the_first_rule_that_applies_wins(best, rounds, expected):
    ending = stop(history(best, *rounds), LIMITS, None)
    assert (ending and ending.stop) == expected


def test_a_halt_comes_before_everything():
    halt = Ending("interrupted", "by a signal")
    assert stop(history(PASSING), LIMITS, halt) is halt


def test_findings_that_reopen_each_other_are_both_named():
    rounds = [record("rejected", name, trades=[FAILING.defects]) for name in "ab"]
    ending = stop(history(FAILING, *rounds), LIMITS, None)
    assert ending.stop == "cycle"
    assert "teh ==> the" in ending.reason
    assert "wich ==> which" in ending.reason


def test_a_stalled_repair_ends_an_attempt_at_once_only_from_a_task():
    assert stop(history(FAILING, record("rejected", None)), LIMITS, None) is None
    assert stop(history(FAILING, record("rejected", None), from_task=True), LIMITS, None).stop == "plateau"


def test_only_a_pass_ends_a_run_that_has_attempts_left():
    limits = replace(LIMITS, attempts=2)
    assert stop(history(FAILING, record("rejected", None), record("rejected", None)), limits, None) is None
    assert stop(history(PASSING), limits, None).stop == "passed"


def test_no_first_draft_at_all_is_an_error():
    assert stop(History(True).begin(Rejection("empty")), LIMITS, None).stop == "error"


def test_the_limit_on_rounds_comes_before_a_stalled_repair():
    stalled = history(FAILING, record("rejected", None), from_task=True)
    assert stop(stalled, replace(LIMITS, rounds=1), None).stop == "rounds"
