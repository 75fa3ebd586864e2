"""A test that wavers is set aside, unless an edit was seen to make it waver."""

import pytest

from support.suite import FakeSuite, code, has, runner, words_of


def suite_with(unlucky):
    return FakeSuite(runner({"test_a": has("ok"), "test_luck": has()}, flaky={"test_luck": unlucky}))


def every_third(run):
    return has("race")(run.draft) and run.repeat % 3 == (0 if has("ok")(run.draft) else 2)


def test_an_edit_that_makes_a_steady_test_waver_is_blamed_and_its_neighbours_are_not():
    old, new = code("a b c"), code("ok race idle")
    assert [edit.verdict for edit in suite_with(every_third).vet(old, new).edits] == ["fixes", "harmful", "unmeasured"]
    assert words_of(suite_with(every_third).refine(old, new).best.draft) == "ok b idle"


@pytest.mark.parametrize(
    "unlucky",
    [
        lambda run: has("race")(run.draft) and not run.repeat,
        lambda run: every_third(run) or run.repeat == 9,
    ],
    ids=["only once", "on the base too"],
)
def test_a_test_that_fails_once_or_on_the_base_too_is_flaky(unlucky):
    vetted = suite_with(unlucky).vet(code("a b"), code("ok race"))
    assert (vetted.harms, vetted.base.flaky) == ([], {("tests", "test_luck")})
