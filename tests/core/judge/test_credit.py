"""What an edit is good for is learnt by trying the draft without it."""

from dataclasses import replace

import pytest

from burnish.core.judge.credit import credit

from support.suite import SLOW, FakeSuite, code, command, critic, has, lacks, linter, runner, scorer, words_of


def credited(suite, old, new, *, slow_runs=9, **keywords):
    """Try every edit. Give the words that are left, what each missed edit is missed by, and the untested ones."""
    trials, *edits = suite.trials(code(old), code(new))
    suite.drive(trials.verify(edits, trials.mechanical))
    suite.runs.clear()
    found = suite.drive(credit(trials, frozenset(edits), edits, slow_runs=slow_runs, **keywords))
    missed = {edits.index(edit): [harm.rule or harm.check for harm in its] for edit, its in found.missed.items()}
    return words_of(trials.offer.draft_with(found.rest)), missed, sorted(map(edits.index, found.untested))


def needs(word, other):
    return lambda draft: has(other)(draft) or lacks(word)(draft)


def test_an_edit_is_missed_by_the_tests_that_fail_without_it():
    suite = FakeSuite(runner({"test_a": has("one"), "test_b": has("two")}))
    assert credited(suite, "a b c", "two idle one") == ("two b one", {0: ["test_b"], 2: ["test_a"]}, [])


def test_only_the_tests_that_moved_are_run_and_then_all_once_and_never_a_critic():
    suite = FakeSuite(runner({"test_f1": has("ok"), "test_b": has()}), runner({"t": has()}, name="e2e"), critic(has()))
    assert credited(suite, "a b c", "x ok y")[0] == "a ok c"
    assert [(run.check, words_of(run.draft), run.only) for run in suite.runs] == [
        ("tests", "a ok c", {"test_f1"}),
        ("tests", "a ok c", None),
        ("e2e", "a ok c", None),
    ]


@pytest.mark.parametrize(
    ("check", "name"),
    [
        (runner({"test_b": needs("ok", "aid")}, name="more"), "test_b"),
        (runner({"test_b": has()}, name="more", loads=needs("ok", "aid")), "more"),
        (command(needs("ok", "aid"), seconds=SLOW), "script"),
    ],
)
def test_an_edit_that_only_the_full_run_misses_is_kept_and_the_idle_one_still_goes(check, name):
    suite = FakeSuite(runner({"test_a": has("ok")}), check)
    assert credited(suite, "a b c", "ok aid idle") == ("ok aid c", {0: ["test_a"], 1: [name]}, [])


def test_a_quick_check_with_no_tests_is_in_the_search_from_the_start_and_a_slow_one_is_not():
    suite = FakeSuite(runner({"test_a": has("ok")}, seconds=1), command(has()), linter(seconds=SLOW))
    credited(suite, "a b c d", "x y ok z")
    assert (len(suite.runs_of("script")) > 1, len(suite.runs_of("lint"))) == (True, 1)


@pytest.mark.parametrize(("links", "untested"), [(2, []), (3, [0, 1, 2, 3, 4])])
def test_every_edit_stays_untested_if_the_full_run_disagrees_three_times(links, untested):
    chain = {f"test_{n}": needs(f"w{n}", f"w{n + 1}") for n in range(links)}
    suite = FakeSuite(runner({"test_a": has("w0")} | chain))
    rest = "w0 w1 w2 w3 idle" if untested else "w0 w1 w2 d e"
    assert credited(suite, "a b c d e", "w0 w1 w2 w3 idle")[::2] == (rest, untested)


def test_a_slow_check_is_run_only_so_often_and_the_edits_not_reached_stay():
    suite = FakeSuite(command(has("ok"), seconds=SLOW))
    assert credited(suite, "a b c d", "w x y ok", slow_runs=1) == ("a b y ok", {}, [2, 3])
    assert len(suite.runs) == 1


def test_edits_stay_untested_once_the_allowance_of_trials_is_spent():
    suite = FakeSuite(command(has("ok")))
    trials, *edits = suite.trials(code("a " * 7), code("b " * 6 + "ok"))
    for number in range(1, 128):
        some = [edit for bit, edit in enumerate(edits) if number >> bit & 1]
        suite.drive(trials.try_out(some, {"script": None}, bool, ()))
    suite.drive(trials.measure(edits, ["script"]))
    found = suite.drive(credit(trials, frozenset(edits), edits[:1], slow_runs=9))
    assert (found.untested, found.rest) == ({edits[0]}, set(edits))


def test_with_nothing_to_try_no_check_runs():
    suite = FakeSuite(linter())
    trials, fix = suite.trials(code("bad"), code("good"))
    assert (suite.drive(credit(trials, frozenset([fix]), (), slow_runs=9)).rest, suite.runs) == ({fix}, [])


def test_an_edit_without_which_the_draft_has_a_fault_is_missed_without_a_run():
    suite = FakeSuite(linter())
    assert credited(suite, "a b", "x y", faults=lambda edits: ["faulty"]) == ("x y", {0: [], 1: []}, [])
    assert not suite.runs


@pytest.mark.parametrize(("must_improve", "rest"), [(True, "x y"), (False, "a b")])
def test_edits_stay_where_the_rest_must_be_better_than_the_base_and_is_not(must_improve, rest):
    assert credited(FakeSuite(linter()), "a b", "x y", must_improve=must_improve)[0] == rest


def test_an_edit_that_only_raises_a_score_is_missed_and_one_that_lowers_it_is_not():
    suite = FakeSuite(scorer({"slow": -5, "fast": 3, "quick": 4}))
    assert credited(suite, "a b c", "slow fast quick") == ("a fast quick", {1: [], 2: []}, [])


def test_a_score_that_got_better_without_one_edit_must_stay_so():
    suite = FakeSuite(scorer({"slow": -5, "fast": 3, "huge": 20}))
    assert credited(suite, "a b c", "slow fast huge")[0] == "a fast huge"


def test_a_change_in_a_score_that_is_within_its_noise_is_no_loss():
    suite = FakeSuite(scorer({"fast": 50, "tiny": 1}, noise=lambda run: run.repeat % 2))
    assert credited(suite, "a b", "fast tiny")[0] == "fast b"


def test_an_edit_that_takes_a_stopped_run_further_is_missed():
    suite = FakeSuite(runner({"test_a": has("one"), "test_b": has("two")}, stops_early=True))
    assert credited(suite, "a b", "idle one")[0] == "a one"


def test_a_flaky_test_is_not_run_in_the_search():
    def unlucky(run):
        return has("ok")(run.draft) and not run.repeat

    suite = FakeSuite(runner({"test_a": has("ok"), "test_luck": has()}, flaky={"test_luck": unlucky}))
    assert credited(suite, "a b", "ok idle")[0] == "ok b"
    assert not any("test_luck" in run.only for run in suite.runs if run.only and not run.repeat)


def test_a_suite_that_only_runs_more_tests_is_in_the_search_from_the_start():
    def tests(draft):
        return {"test_a": has()} | ({"test_new": has()} if has("new")(draft) else {})

    suite = FakeSuite(runner(tests, seconds=SLOW), runner({"t": has()}, name="e2e"))
    assert credited(suite, "a b c", "x new y") == ("a new c", {1: ["test_new"]}, [])
    assert [words_of(run.draft) for run in suite.runs_of("e2e")] == ["a new c"]


def test_a_score_is_in_the_search_from_the_start_however_slow_it_is():
    suite = FakeSuite(replace(scorer({"fast": 3}), seconds=SLOW), runner({"t": has()}))
    assert credited(suite, "a b c", "x fast y")[0] == "a fast c"
    assert [words_of(run.draft) for run in suite.runs_of("tests")] == ["a fast c"]
