"""Subsets of edits are measured once, by few checks, and believed only when a changed verdict repeats."""

import pytest

from burnish.core.findings.finding import Failure, Finding, Report, Suite
from burnish.core.findings.scores import Goal
from burnish.core.judge.trials import JUDGED_TRIALS

from support.suite import SLOW, Check, FakeSuite, code, command, critic, has, lacks, linter, runner, scorer, words_of

TESTS = {"test_a": has("ok"), "test_b": lacks("boom")}


def probe(suite, trials, edits, concerns, *, settled=False, ahead=()):
    return suite.drive(trials.try_out(edits, concerns, lambda trial: settled, ahead))


def test_a_subset_is_measured_once_and_the_base_never():
    suite = FakeSuite(linter())
    trials, fix = suite.trials(code("bad"), code("good"))
    found = [len(suite.drive(trials.measure(edits, ["lint"])).defects) for edits in ([fix], [], [fix])]
    assert (found, len(suite.runs)) == ([0, 1, 0], 1)


def test_only_the_checks_that_are_asked_for_run_and_are_reported():
    suite = FakeSuite(linter(), runner(TESTS))
    trials, fix = suite.trials(code("bad"), code("ok"))
    assert list(trials.result([fix]).reports) == []
    assert list(suite.drive(trials.measure([fix], ["lint"])).reports) == ["lint"]
    assert list(trials.result([fix]).reports) == ["lint"]
    assert suite.drive(trials.measure([fix], ["lint", "tests"])).passed
    assert [run.check for run in suite.runs] == ["lint", "tests"]


def test_a_run_of_some_tests_answers_for_those_and_not_for_the_suite():
    suite = FakeSuite(runner(TESTS))
    trials, fix = suite.trials(code("a"), code("ok"))
    for tests in ({"test_a"}, {"test_a"}, {"test_a", "test_b"}, {"test_b"}):
        probe(suite, trials, [fix], {"tests": frozenset(tests)})
    assert not trials.result([fix]).reports
    suite.drive(trials.measure([fix], ["tests"]))
    probe(suite, trials, [fix], {"tests": frozenset({"test_a"})})
    assert [run.only for run in suite.runs] == [{"test_a"}, {"test_a", "test_b"}, None]


@pytest.mark.parametrize(("settled", "ran"), [(True, ["quick"]), (False, ["quick", "slow", "critic"])])
def test_a_probe_runs_the_cheapest_check_first_and_a_critic_last(settled, ran):
    suite = FakeSuite(critic(has()), linter(name="slow", seconds=9), linter(name="quick", seconds=1))
    trials, fix = suite.trials(code("bad"), code("good"))
    trial = probe(suite, trials, [fix], dict.fromkeys(["critic", "slow", "quick"]), settled=settled)
    assert ([run.check for run in suite.runs], set(trial.reports)) == (ran, set(ran))


def test_the_allowance_is_forty_trials_and_five_an_edit_however_many_checks_each_runs():
    suite = FakeSuite(linter(), command(has()))
    trials, *edits = suite.trials(code("a " * 7), code("b " * 7))
    subsets = [[edit for bit, edit in enumerate(edits) if number >> bit & 1] for number in range(1, 78)]
    answers = [probe(suite, trials, some, {"lint": None, "script": None}) for some in subsets]
    assert answers.index(None) == 40 + 5 * 7
    assert probe(suite, trials, subsets[0], {"lint": None}) is not None


def test_a_critic_has_a_smaller_allowance_which_leaves_the_other_checks_theirs():
    suite = FakeSuite(critic(has()), linter())
    trials, *edits = suite.trials(code("a " * 5), code("b " * 5))
    assert probe(suite, trials, edits, {"lint": None})
    assert [probe(suite, trials, [edit], {"critic": None}) for edit in edits].index(None) == JUDGED_TRIALS == 3
    assert probe(suite, trials, edits[:2], {"lint": None})


@pytest.mark.parametrize(("jobs", "ahead"), [(1, ["x b c"]), (3, ["x b c", "a y c"])])
def test_idle_jobs_are_told_what_may_be_probed_next_unless_it_is_known(jobs, ahead):
    suite = FakeSuite(linter())
    trials, x, y, z = suite.trials(code("a b c"), code("x y z"), jobs=jobs)
    probe(suite, trials, [x], {"lint": None}, ahead=[[], [y], [z]])
    assert [words_of(question.draft) for question in suite.questions[0].ahead] == ahead


def test_only_runs_of_slow_checks_are_counted_as_slow():
    suite = FakeSuite(linter(), command(has(), seconds=SLOW))
    trials, fix = suite.trials(code("bad"), code("good"))
    suite.drive(trials.measure([fix], ["lint"]))
    assert trials.slow_runs == 0
    suite.drive(trials.measure([fix], ["lint", "script"]))
    assert trials.slow_runs == 1


@pytest.mark.parametrize(
    ("report", "is_narrowed"),
    [
        (Suite([Failure("no", rule="a")], selectable=True), True),
        (Suite([Failure("no", rule="a")]), False),
        (Suite([Failure("no")], selectable=True), False),
        (Suite([Finding("lint", rule="a")], selectable=True), False),
        (Suite(selectable=True, complete=False), False),
        (Suite(selectable=True, score=1), False),
    ],
)
def test_a_check_is_narrowed_only_if_it_can_be_and_says_nothing_but_its_tests_verdicts(report, is_narrowed):
    suite = FakeSuite(Check("tests", lambda run: report), runner(TESTS, name="other"), linter(), command(has()))
    trials, _ = suite.trials(code("a"), code("b"))
    concerns = trials.concerns(["tests", "other", "lint"], [("tests", "a"), ("lint", "b")], trials.base.of(["lint"]))
    assert concerns == {"tests": {"a"} if is_narrowed else None, "other": None, "lint": None}


def test_a_changed_test_is_run_again_on_both_sides_and_only_once_for_all_subsets():
    suite = FakeSuite(runner(TESTS))
    trials, fix, idle = suite.trials(code("a b"), code("ok c"))
    assert suite.drive(trials.verify([fix], ["tests"])).passed
    assert suite.drive(trials.verify([fix, idle], ["tests"])).passed
    again = [(side, {"test_a"}, repeat) for side in ("ok b", "a b") for repeat in (1, 2)]
    ran = [(words_of(run.draft), run.only, run.repeat) for run in suite.runs]
    assert ran == [("ok b", None, 0), *again, ("ok c", None, 0)]


def test_a_test_that_failed_by_chance_on_the_base_earns_an_edit_nothing():
    def unlucky(run):
        return words_of(run.draft) == "a" and run.repeat == 0

    decision = FakeSuite(runner({"test_luck": has()}, flaky={"test_luck": unlucky})).refine(code("a"), code("b"))
    assert (words_of(decision.best.draft), decision.best.flaky) == ("a", {("tests", "test_luck")})


@pytest.mark.parametrize("side", ["a", "ok"])
def test_a_test_that_wavers_on_either_side_is_not_held_against_an_edit(side):
    def unlucky(run):
        return (words_of(run.draft) == "ok") != (words_of(run.draft) == side and run.repeat >= 1)

    suite = FakeSuite(runner(TESTS | {"test_luck": has()}, flaky={"test_luck": unlucky}))
    best = suite.refine(code("a"), code("ok")).best
    assert (words_of(best.draft), best.passed, best.flaky) == ("ok", True, {("tests", "test_luck")})


def test_a_test_that_fails_only_after_others_is_not_flaky():
    def after_others(run):
        return run.only is None and has("state")(run.draft)

    suite = FakeSuite(runner(TESTS, flaky={"test_b": after_others}))
    best = suite.refine(code("a"), code("ok_state")).best
    assert (words_of(best.draft), best.flaky) == ("a", frozenset())


def test_a_score_is_sampled_once_and_only_of_a_subset_that_was_measured():
    suite = FakeSuite(scorer({"fast": 9}, noise=lambda run: run.repeat % 2))
    trials, faster = suite.trials(code("a"), code("fast"))
    suite.drive(trials.rescore([faster]))
    assert not suite.runs
    single = suite.drive(trials.measure([faster], ["score"]))
    assert trials.with_noise(single).scores["score"].noise == trials.base.scores["score"].noise > 0
    for _ in range(2):
        suite.drive(trials.rescore([faster]))
    assert (len(trials.result([faster]).scores["score"].samples), len(suite.runs)) == (5, 6)


def test_one_low_score_from_a_critic_is_sampled_again_before_it_counts_as_harm():
    def report(run):
        return Report(score=1 if has("good")(run.draft) and run.repeat == 0 else 5)

    suite = FakeSuite(linter(), Check("critic", report, judge=True, goal=Goal(target=4, criterion="It is clear.")))
    assert suite.refine(code("bad"), code("good")).best.passed


def test_a_criterion_that_the_base_fails_on_a_second_look_is_not_held_against_an_edit():
    looks = iter([True])
    suite = FakeSuite(linter(), critic(lambda draft: next(looks, False)))
    assert words_of(suite.refine(code("bad"), code("good")).best.draft) == "good"


def test_the_base_gets_no_second_look_until_every_check_has_run():
    suite = FakeSuite(linter(), critic(has("bad")))
    trials, fix = suite.trials(code("bad"), code("good"))
    suite.drive(trials.verify([fix], ["critic"]))
    assert [words_of(run.draft) for run in suite.runs] == ["good"]
