"""What counts as harm, and what as gain, when a trial is compared with the base."""

import pytest

from burnish.core.findings.finding import Failure, Finding, Report
from burnish.core.judge.harm import failures_naming, gains, harms, harms_of, improves

from support.suite import Check, FakeSuite, code, command, has, lacks, linter, runner, scorer, words_of


def measured(old, new, *checks):
    return [FakeSuite(*checks).start(code(words)) for words in (old, new)]


def test_a_check_that_no_longer_finishes_is_harm_though_it_reports_nothing():
    suite = FakeSuite(linter(), runner({"test_a": has()}, loads=lacks("hang")))
    decision = suite.refine(code("bad bad"), code("good hang"))
    assert words_of(decision.best.draft) == "good bad"
    assert decision.edits[1].reason == "it breaks tests: it no longer runs to the end"


def test_a_check_that_did_not_finish_before_is_not_harmed():
    assert harms(*measured("hang a", "hang b", runner({}, loads=lacks("hang")))) == []


@pytest.mark.parametrize(
    ("check", "rule", "is_told_apart"),
    [(linter(), "", True), (runner({"test_a": lacks("bad")}), "test_a", True), (command(lacks("bad")), "", False)],
)
def test_a_harm_is_told_from_others_by_its_rule_or_its_place(check, rule, is_told_apart):
    [harm] = harms(*measured("a", "bad", check))
    assert (harm.check, harm.rule, harm.key is not None) == (check.name, rule, is_told_apart)


def test_a_harm_is_the_same_wherever_a_trial_shows_it():
    assert harms(*measured("a b", "bad b", linter())) == harms(*measured("a b", "a bad", linter()))


def test_old_findings_and_new_suggestions_are_no_harm():
    assert harms(*measured("bad a", "bad meh", linter(), linter("meh", name="style", severity="suggestion"))) == []


@pytest.mark.parametrize(
    ("new", "better"), [("good bad a", True), ("bad bad b", False), ("good good boom", False), ("bad bad bad", False)]
)
def test_a_trial_improves_if_it_ranks_higher_and_harms_nothing(new, better):
    assert improves(*measured("bad bad a", new, linter(), command(lacks("boom")))) is better


def test_nothing_improves_while_a_check_is_as_blind_as_it_was():
    checks = linter(), runner({"test_a": has("one"), "test_b": has("two")}, stops_early=True)
    assert not improves(*measured("bad a", "good a", *checks))
    assert improves(*measured("bad a", "bad one", *checks))


def test_fewer_findings_from_a_check_that_stops_early_are_an_improvement():
    compiler = Check("cc", lambda run: Report(linter().report(run).findings, complete=False))
    assert improves(*measured("bad bad", "good bad", compiler))


def test_a_gain_is_a_finding_cleared_or_eased_or_a_score_bettered():
    size = Check("size", lambda run: Report([Finding("too big", amount=len(words_of(run.draft)))]))
    scores = scorer({"ok": 1}, name="up"), scorer({"bad": 1}, name="down"), scorer({}, name="level")
    base, trial = measured("bad", "ok", linter(), size, *scores)
    assert [defect.finding.check for defect in gains(base, trial)] == ["lint", "size", "up"]
    assert [defect.finding.check for defect in gains(base, trial.of(["size"]))] == ["size"]


def test_lint_that_keeps_the_tests_from_running_cannot_hide_the_harm_that_they_showed():
    def make(run):
        lint = linter().report(run)
        return lint if lint.findings else runner({"test_a": lacks("boom")}).report(run)

    suite = FakeSuite(Check("make", make))
    trials, one, other = suite.trials(code("bad bad"), code("boom good"))
    hiding = suite.drive(trials.measure([one], ["make"]))
    assert harms_of(trials, hiding) == []
    whole = suite.drive(trials.measure([one, other], ["make"]))
    assert [harm.rule for harm in harms_of(trials, whole)] == ["test_a"]
    assert [harm.description for harm in harms_of(trials, hiding)] == [
        "make: findings that remain keep its tests from running"
    ]
    assert harms_of(trials, trials.base) == []


@pytest.mark.parametrize(
    ("finding", "is_named"),
    [
        (Failure("no", rule="t.py::test_f1"), True),
        (Failure("no", source="assert f1()"), True),
        (Failure("no", hint="in f1"), True),
        (Failure("f1 is wrong"), True),
        (Failure("f11 is wrong"), False),
        (Finding("f1 is wrong"), False),
    ],
)
def test_a_failing_test_points_to_the_edits_of_the_functions_that_it_names(finding, is_named):
    trials, *edits = FakeSuite(Check("tests", lambda run: Report([finding]))).trials(code("a b"), code("x y"))
    failures = list(trials.base.defects)
    assert failures_naming(trials.offer, edits, failures) == ({edits[1]: failures} if is_named else {})
