"""Harm is traced to the edits that cause it, in few runs, and alike for `refine` and `vet`."""

import pytest

from burnish.core.judge.blame import blame
from burnish.core.judge.harm import harms_of

from support.suite import SLOW, FakeSuite, code, command, critic, declared, has, lacks, linter, runner, words_of

HELPER = "def helper():\n    return {}\n\n\n"
TEST = "import m\n\n\ndef test_old():\n    assert m.f0()\n"


def culprits(suite, old, new, **keywords):
    """The number of each edit that is blamed, with the tests or checks that it harms. Only the search is logged."""
    trials, *edits = suite.trials(old, new)
    whole = suite.drive(trials.verify(edits, trials.checks))
    suite.runs.clear()
    found = suite.drive(blame(trials, frozenset(edits), whole, harms_of(trials, whole), **keywords))
    return {edits.index(edit): [harm.rule or harm.check for harm in harms] for edit, harms in found.items()}


@pytest.mark.parametrize(
    ("check", "new", "lines"),
    [
        (runner({"test_a": lacks("boom")}), code("good boom good"), [6]),
        (runner({"test_a": lacks("boom"), "test_b": lacks("bang")}), code("bang good boom"), [2, 10]),
        (runner({"test_a": lacks("one", "two")}), code("one good two"), [10]),
        (runner({"test_a": has()}, loads=lacks("hang")), code("hang good good"), [2]),
        (command(lacks("boom")), code("good good boom"), [10]),
        (linter("ugly", name="style"), code("good ugly good"), [6]),
        (linter("ugly", name="style"), HELPER.format("ugly") + code("good helper() good"), [1]),
        (command(lacks("return helper()")), HELPER.format("1") + code("good helper() good"), [6]),
    ],
    ids=["test", "two tests", "pair", "hang", "script", "finding", "finding in a helper", "call of a helper"],
)
def test_refine_and_vet_blame_the_same_edit_for_the_same_reason(check, new, lines):
    suite, old = FakeSuite(linter(), check), code("bad bad bad")
    refined, vetted = (
        {edit.line: edit.reason for edit in outcome.edits if edit.verdict == "harmful"}
        for outcome in (suite.refine(old, new), suite.vet(old, new))
    )
    assert (list(refined), refined) == (lines, vetted)


def test_each_culprit_is_given_its_own_harm_and_only_the_broken_tests_run():
    suite = FakeSuite(linter(), runner({"test_a": lacks("boom"), "test_b": lacks("bang"), "test_c": has()}))
    assert culprits(suite, code("a b c"), code("bang x boom")) == {0: ["test_b"], 2: ["test_a"]}
    assert {run.only for run in suite.runs} == {frozenset({"test_a", "test_b"})}


def test_a_runner_is_not_asked_for_a_test_that_the_base_lacks():
    def tests(draft):
        return {"test_a": lacks("boom")} | ({"test_new": lacks()} if has("new")(draft) else {})

    suite = FakeSuite(runner(tests))
    assert culprits(suite, code("a b c"), code("new x boom")) == {0: ["test_new"], 2: ["test_a"]}
    assert {run.only for run in suite.runs} == {None}


@pytest.mark.parametrize("check", [runner({"test_f2": lacks("boom")}), linter("boom")], ids=["name", "place"])
def test_an_edit_that_the_evidence_points_to_is_left_out_first(check):
    suite = FakeSuite(check)
    assert list(culprits(suite, code("a b c d e"), code("v w boom y z"))) == [2]
    assert [words_of(run.draft) for run in suite.runs] == ["v w c y z"]


def test_for_a_critics_objection_the_edit_that_nothing_asked_for_is_left_out_first():
    suite = FakeSuite(linter(), critic(lacks("odd")))
    assert culprits(suite, code("bad a bad bad"), code("x odd y z")) == {1: ["clear"]}
    assert [words_of(run.draft) for run in suite.runs] == ["x a y z"]


@pytest.mark.parametrize(("count", "is_searched"), [(9, True), (10, False)])
def test_ten_edits_that_each_hold_a_new_finding_are_blamed_without_a_run(count, is_searched):
    suite = FakeSuite(linter())
    assert sorted(culprits(suite, code("a " * count + "b"), code("bad " * count + "c"))) == list(range(count))
    assert bool(suite.runs) is is_searched


def test_what_breaks_only_when_edits_are_parted_is_not_held_against_them():
    def paired(draft):
        return has("left")(draft) == has("right")(draft)

    suite = FakeSuite(runner({"test_a": lacks("boom"), "test_pair": paired}, selectable=False))
    assert culprits(suite, code("a b c"), code("left boom right")) == {1: ["test_a"]}


def test_a_subset_that_stops_the_check_is_not_taken_for_sound():
    suite = FakeSuite(runner({"test_a": lacks("boom")}, loads=lambda draft: has("x")(draft) or lacks("boom")(draft)))
    assert list(culprits(suite, code("a b"), code("boom x"))) == [0]


def test_a_subset_with_a_certain_fault_is_blamed_without_a_run():
    suite = FakeSuite(command(lacks("boom")))
    found = culprits(suite, code("a b"), code("x boom"), faults=lambda edits: ["it is faulty"])
    assert (found, suite.runs) == ({0: ["", "script"], 1: ["", "script"]}, [])


def test_a_helper_is_blamed_for_its_own_finding_and_its_caller_only_for_more():
    old, new = code("a b"), HELPER.format("bad") + code("helper() x")
    assert culprits(FakeSuite(linter()), old, new) == {0: ["lint"]}
    also = linter("return helper()", name="style")
    assert culprits(FakeSuite(also), old, new) == {1: ["style"]}


def test_a_new_test_that_passes_on_the_old_code_shows_the_harm_of_another_edit():
    old = {"m.py": code("1 2 3"), "test_m.py": TEST}
    new = {"m.py": code("4 5 6"), "test_m.py": TEST + "\n\ndef test_new():\n    assert m.f1() == 2\n"}
    assert culprits(FakeSuite(runner(declared)), old, new) == {1: ["test_m.py::test_new"]}


@pytest.mark.parametrize(("words", "number"), [("4 5 6", 3), ("1 2 3", 0)])
def test_a_new_test_that_fails_on_the_old_code_too_is_itself_blamed(words, number):
    old = {"m.py": code("1 2 3"), "test_m.py": TEST}
    new = {"m.py": code(words), "test_m.py": TEST + "\n\ndef test_new():\n    assert m.f1() == 9\n"}
    assert culprits(FakeSuite(runner(declared)), old, new) == {number: ["test_m.py::test_new"]}


def test_a_new_test_is_tried_after_the_fix_that_it_needs():
    old = {"a_test.py": TEST, "m.py": code("1 2 3")}
    new = {"a_test.py": TEST + "\n\ndef test_new():\n    assert m.f1() == 5\n", "m.py": code("0 5 3")}
    assert culprits(FakeSuite(runner(declared)), old, new) == {1: ["a_test.py::test_old"]}


def test_edits_that_the_allowance_left_untried_are_given_no_harm():
    found = culprits(FakeSuite(critic(lacks("odd"))), code("a " * 16), code("odd " + "b " * 15))
    assert found == {number: [] for number in range(16)}


def test_a_harm_that_no_subset_shows_again_is_laid_on_every_edit():
    suite = FakeSuite(command(lacks("boom")))
    trials, *edits = suite.trials(code("a b"), code("x y"))
    harms = harms_of(trials, suite.start(code("boom b")))
    found = suite.drive(blame(trials, frozenset(edits), trials.base, harms))
    assert found == dict.fromkeys(edits, harms)


def test_a_fix_is_not_blamed_for_a_finding_that_another_edit_causes_on_its_line():
    suite = FakeSuite(linter("os.", unless=has("import os")))
    assert culprits(suite, "import os\n\n\n" + code("os.old"), code("os.new")) == {0: ["lint"]}


def test_a_slow_suite_that_cannot_be_narrowed_is_still_bisected():
    suite = FakeSuite(runner({"test_a": lacks("boom")}, selectable=False, seconds=SLOW))
    assert culprits(suite, code("a " * 12), code("b " * 7 + "boom " + "b " * 4)) == {7: ["test_a"]}


def test_a_new_helper_that_holds_the_harm_is_blamed_and_not_its_caller():
    old, new = "def f():\n    return 1\n", "def helper():\n    return bad\n\n\ndef f():\n    return helper() + ok\n"
    for check in linter(), runner({"test_b": lacks("bad")}):
        edits = FakeSuite(check, runner({"test_a": has("ok")}, name="fix")).refine(old, new).edits
        assert [edit.verdict for edit in edits] == ["harmful", "refused"]
