"""What counts as a difference between results."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.judge.probing.results import VARIES, differ, matches, repeated, result_of

TEXTS = st.text("ab01 :/*[?\n", max_size=12)


@pytest.mark.parametrize(
    ("results", "common"),
    [
        (["at 12:00:59 True", "at 12:01:00 True"], f"at {VARIES} True"),
        (["['/tmp/a_b/x.txt', 3]", "['/tmp/cd/x.txt', 3]"], f"['{VARIES}', 3]"),
        (["ok\na b", "ok\nc"], f"ok\n{VARIES}"),
        (["one", "one\ntwo"], VARIES),
    ],
)
def test_what_a_version_does_not_repeat_is_left_out(results, common):
    assert repeated(results) == common


def test_a_difference_shows_beside_what_varies():
    assert differ(["1 False", "3 False"], ["2 True", "4 True"])
    assert not differ(["1 True", "3 True"], ["2 True", "4 True"])


def test_a_steady_result_that_comes_to_waver_is_a_difference_and_the_reverse_is_none():
    assert differ(["1", "1"], ["2", "3"])
    assert not differ(["1", "1"], ["2", "1"])
    assert not differ(["2", "3"], ["1", "1"])


def test_an_address_is_never_compared_though_other_hexadecimal_numbers_are():
    assert result_of("<A object at 0x7f01> 0x7f01\n") == "<A object at 0x> 0x7f01"


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_each_result_matches_what_they_have_in_common(results):
    assert all(matches(each, repeated(results)) for each in results)


@given(TEXTS, TEXTS)
def test_steady_results_differ_exactly_where_they_are_unequal(old, new):
    assert differ([old, old], [new, new]) == (old != new)
