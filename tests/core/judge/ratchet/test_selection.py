"""The rule of what is kept, under each value of `--trim`."""

import pytest

from support.suite import FakeSuite, code, command, critic, has, lacks, linter, runner, scorer, words_of

TESTS = runner({"test_a": has("ok"), "test_b": lacks("boom")})
SAFE = runner({"test_b": lacks("boom")})


def kept(suite, old, new, **rules):
    return words_of(suite.refine(code(old), code(new), **rules).best.draft)


@pytest.mark.parametrize(("trim", "left"), [("auto", "ok b idle"), ("minimal", "ok b c"), ("never", "a b c")])
def test_of_a_fix_for_a_test_the_harm_goes_and_the_needless_only_if_asked(trim, left):
    assert kept(FakeSuite(TESTS), "a b c", "ok boom idle", trim=trim) == left


@pytest.mark.parametrize(("trim", "left"), [("auto", "good b"), ("minimal", "good b"), ("never", "good idle")])
def test_beside_a_fix_for_a_placed_finding_a_needless_edit_goes_unless_trimming_is_off(trim, left):
    assert kept(FakeSuite(linter()), "bad b", "good idle", trim=trim) == left


def test_with_trimming_off_every_edit_is_told_of_the_harm():
    edits = FakeSuite(linter(), SAFE).refine(code("bad bad"), code("good boom"), trim="never").edits
    assert {edit.reason for edit in edits} == {"it is part of a candidate that breaks tests: test_b fails"}


@pytest.mark.parametrize("rules", [{}, {"takes_harmless": True}])
@pytest.mark.parametrize(("trim", "left"), [("auto", "good b"), ("never", "a b")])
def test_with_trimming_off_one_refused_edit_rejects_the_candidate(rules, trim, left):
    suite = FakeSuite(SAFE if rules else linter("return a"))
    assert kept(suite, "a b", "good b#noqa", trim=trim, **rules) == left


@pytest.mark.parametrize(("new", "left"), [("idle boom", "idle b"), ("a boom", "a b")])
def test_a_draft_that_passes_may_take_each_edit_that_breaks_nothing(new, left):
    best = FakeSuite(SAFE).refine(code("a b"), code(new), takes_harmless=True).best
    assert (words_of(best.draft), best.passed) == (left, True)


def test_a_candidate_that_is_refused_whole_runs_no_check():
    suite = FakeSuite(linter())
    assert (kept(suite, "bad", "good#noqa"), suite.runs) == ("bad", [])


def test_with_no_checks_an_import_goes_with_its_refused_user():
    decision = FakeSuite().refine(code("a b"), "import os\n\n\n" + code("x os.sep#noqa"))
    assert decision.best.draft.text("m.py") == code("x b")


def test_what_is_kept_was_measured_as_kept_by_every_check_in_full():
    suite = FakeSuite(linter(), TESTS, critic(has()))
    best = suite.refine(code("bad b c d"), code("good ok boom idle"), trim="minimal").best
    assert words_of(best.draft) == "good ok c d"
    assert {run.check for run in suite.runs if run.draft == best.draft and not run.only} == set(best.reports)


def test_a_candidate_with_no_gain_is_run_once_and_no_critic_is_asked():
    suite = FakeSuite(linter(), critic(has()))
    assert (kept(suite, "bad b c d", "bad x y z"), len(suite.runs)) == ("bad b c d", 1)


def test_a_critic_with_nothing_to_fault_is_asked_once_about_what_the_checks_let_through():
    suite = FakeSuite(linter(), SAFE, critic(has()))
    assert kept(suite, "bad bad c", "good boom idle") == "good bad c"
    assert [words_of(run.draft) for run in suite.runs_of("critic")] == ["good bad c"]


@pytest.mark.parametrize(("new", "left"), [("good odd", "good bad"), ("bad odd", "bad bad")])
def test_a_fix_that_the_critic_objects_to_is_dropped_as_harmful(new, left):
    decision = FakeSuite(linter(), critic(lacks("odd"))).refine(code("bad bad"), code(new))
    assert (words_of(decision.best.draft), decision.edits[-1].verdict) == (left, "harmful")


def test_an_opinion_with_no_place_that_is_met_keeps_every_harmless_edit():
    decision = FakeSuite(SAFE, critic(has("plain"))).refine(code("a b c"), code("plain idle boom"), trim="minimal")
    assert (words_of(decision.best.draft), decision.edits[-1].verdict) == ("plain idle c", "harmful")


def test_an_edit_that_meets_an_opinion_at_its_place_is_kept():
    assert kept(FakeSuite(linter(), critic(lacks("murky"), quote="murky")), "murky b", "plain b") == "plain b"


def test_an_edit_that_meets_an_opinion_at_its_place_outlives_a_needless_one():
    assert kept(FakeSuite(linter(), critic(lacks("murky"), quote="murky")), "murky b", "plain idle") == "plain b"


def test_an_opinion_with_a_place_does_not_save_a_needless_edit_beside_a_lint_fix():
    suite = FakeSuite(linter(), critic(lacks("murky"), quote="murky"))
    assert kept(suite, "murky bad c", "plain good idle") == "plain good c"


def test_an_edit_outside_code_does_not_reach_far():
    suite = FakeSuite(command(has("Fine")))
    old, new = {"a.md": "Poor start.\n\nAn end.\n"}, {"a.md": "Fine start.\n\nThe end.\n"}
    assert suite.refine(old, new).best.draft.text("a.md") == "Fine start.\n\nAn end.\n"


def test_a_fix_for_lint_does_not_reach_far_because_a_test_happens_to_fail():
    assert kept(FakeSuite(linter(), TESTS), "bad b", "good idle") == "good b"


def test_doubts_are_waived_only_for_a_fix_that_reaches_far():
    suite, old = FakeSuite(linter(), TESTS), "def f():\n    verify(bad, limit)\n    return 1\n"
    assert suite.refine(old, "def f():\n    return 1\n").outcome == "rejected"
    assert suite.refine(old, "def f():\n    return ok\n").outcome == "kept"


@pytest.mark.parametrize(("lucky", "left"), [(False, "fast"), (True, "a")])
def test_a_better_score_counts_only_if_it_repeats(lucky, left):
    def noise(run):
        return -9 if lucky and run.repeat and has("fast")(run.draft) else 0

    assert kept(FakeSuite(scorer({"fast": 9}, noise=noise)), "a", "fast") == left


def test_an_edit_that_raises_a_score_is_found_beside_one_that_lowers_it_more():
    best = FakeSuite(scorer({"fast": 3, "slow": -5})).refine(code("a b"), code("fast slow")).best
    assert (words_of(best.draft), len(best.scores["score"].samples) > 1) == ("fast b", True)


def test_a_lucky_score_of_the_trimmed_draft_is_not_kept():
    def luck(run):
        return 9 * (words_of(run.draft) == "x b" and not run.repeat)

    assert kept(FakeSuite(scorer({"slow": -5}, noise=luck)), "a b", "x slow") == "a b"


def test_a_fix_is_not_kept_while_a_check_that_cannot_load_is_no_better_off():
    suite = FakeSuite(linter(), runner({"test_a": has()}, loads=lacks("hang")))
    decision = suite.refine(code("bad hang"), code("good hang"))
    assert decision.edits[0].reason == "it cannot be verified while tests does not run to the end"
    assert kept(suite, "bad hang", "good fine") == "good fine"


def test_the_scores_of_a_draft_that_the_last_check_leaves_no_better_are_not_sampled():
    suite = FakeSuite(linter(), scorer({}), critic(lacks("odd")))
    assert kept(suite, "bad", "odd") == "bad"
    assert not any(run.repeat for run in suite.runs)
