"""Which edits are dropped: the harmful, the needless, and those that lower a score."""

import pytest

from support.suite import SLOW, FakeSuite, code, command, has, lacks, linter, runner, scorer, words_of

IMPORT = "import os\n\n\n"
SAFE = runner({"test_a": lacks("boom")})


def kept(suite, old, new, **rules):
    return suite.refine(old, new, **rules).best.draft.text("m.py")


def test_a_harm_that_another_one_hid_is_found_in_turn():
    def tests(draft):
        return {"test_a": lacks("boom"), "test_b": lambda draft: has("boom")(draft) or lacks("bang")(draft)}

    decision = FakeSuite(linter(), runner(tests)).refine(code("bad bad bad"), code("boom bang good"))
    assert [edit.verdict for edit in decision.edits] == ["harmful", "harmful", "fixes"]
    assert words_of(decision.best.draft) == "bad bad good"


def test_a_new_import_stays_for_a_harmless_user_and_goes_with_the_last():
    suite, old = FakeSuite(linter(), SAFE), code("bad bad")
    assert kept(suite, old, IMPORT + code("os.boom os.sep")) == IMPORT + code("bad os.sep")
    decision = suite.refine(old, IMPORT + code("os.boom good"))
    assert decision.best.draft.text("m.py") == code("bad good")
    assert decision.edits[0].reason == "the edits that use it were dropped"


def test_an_import_that_is_a_fix_in_its_own_right_outlives_its_users():
    old, new = "import bad\n\n\n" + code("a bad"), "import bad as os\n\n\n" + code("os.boom bad")
    suite = FakeSuite(linter("import bad", unless=has("as os")), SAFE)
    assert kept(suite, old, new) == "import bad as os\n\n\n" + code("a bad")


def test_an_import_whose_users_were_dropped_stays_if_a_test_was_missing_it():
    suite = FakeSuite(runner({"test_a": lacks("boom"), "test_b": has("import os")}))
    assert kept(suite, code("a b"), IMPORT + code("a os.boom")) == IMPORT + code("a b")


@pytest.mark.parametrize(
    "tests",
    [{"test_b": has("never")}, {"test_b": has("import"), "test_c": has("import"), "test_d": lacks("import")}],
    ids=["no gain", "harm"],
)
def test_an_import_whose_users_were_dropped_goes_if_it_brings_no_gain_or_some_harm(tests):
    suite = FakeSuite(linter(), SAFE, runner(tests, name="more"))
    assert kept(suite, code("bad b"), IMPORT + code("good os.boom")) == code("good b")


def test_an_import_whose_users_were_dropped_is_not_tried_once_all_passes():
    suite = FakeSuite(linter(), runner({"test_f1": lacks("boom")}))
    assert kept(suite, code("bad b"), IMPORT + code("good os.boom")) == code("good b")
    assert IMPORT + code("good b") not in [run.draft.text("m.py") for run in suite.runs]


def test_an_edit_that_leaves_a_fault_without_a_harmful_one_is_dropped_with_it():
    decision = FakeSuite(linter(), SAFE).refine(code("bad_x.Acme bad bad"), code("x.y boom.Acme good"), keep=("Acme",))
    assert words_of(decision.best.draft) == "bad_x.Acme bad good"
    assert [edit.verdict for edit in decision.edits] == ["harmful", "harmful", "fixes"]


def test_a_needless_edit_goes_and_one_that_a_passing_test_needs_stays():
    suite = FakeSuite(linter(), runner({"test_a": lambda draft: has("good")(draft) == has("aid")(draft)}))
    assert kept(suite, code("bad b c"), code("good aid idle")) == code("good aid c")


def test_an_import_that_a_fix_stops_using_goes_with_the_fix_though_no_check_asks():
    old = "import os\nimport re\n\n\n" + code("os.bad re.I")
    assert kept(FakeSuite(linter()), old, code("good 2")) == "import re\n\n\n" + code("good re.I")


def test_a_slow_check_is_run_four_times_in_search_of_needless_edits():
    suite = FakeSuite(command(has("w0", "w7"), seconds=SLOW))
    suite.refine(code("a " * 8), code("w0 w1 w2 w3 w4 w5 w6 w7"), trim="minimal")
    assert len(suite.runs) == 1 + 4


def test_a_fix_for_a_test_loses_the_edit_that_lowers_a_score_and_keeps_the_idle_one():
    suite = FakeSuite(runner({"test_a": has("ok")}), scorer({"slow": -5}))
    decision = suite.refine(code("a b c d"), code("idle ok slow spare"))
    assert words_of(decision.best.draft) == "idle ok c spare"
    assert [edit.reason for edit in decision.edits if not edit.kept] == ["a score is better without it"]


def test_a_fix_for_a_test_may_itself_cost_some_score():
    assert kept(FakeSuite(runner({"test_a": has("ok")}), scorer({"ok": -5})), code("a"), code("ok")) == code("ok")


def test_no_edit_of_a_fix_is_tried_while_the_score_has_not_fallen():
    suite = FakeSuite(runner({"test_a": has("ok")}), scorer({"slow": -5, "ok": 5}))
    assert kept(suite, code("a b"), code("slow ok")) == code("slow ok")


def test_an_edit_that_lowers_a_score_stays_where_the_draft_has_a_fault_without_it():
    suite, new = FakeSuite(runner({"test_a": has("ok")}), scorer({"slow": -5})), code("slow.Acme ok")
    assert kept(suite, code("a Acme"), new, keep=("Acme",)) == new


def test_the_import_that_a_fix_for_a_test_needs_stays_when_the_needless_go():
    suite = FakeSuite(runner({"test_a": has("ok")}))
    assert kept(suite, code("a b"), IMPORT + code("os.ok idle"), trim="minimal") == IMPORT + code("os.ok b")
