"""What `refine` and `vet` make of the differences that probes show."""

from dataclasses import replace

import pytest

from burnish.checks.output.base import Output
from burnish.checks.output.reader import report_of
from burnish.core.decision import Difference
from burnish.core.findings.finding import Report
from burnish.core.judge.wording import probes_in_words
from burnish.core.next_action import stop
from burnish.core.search.greedy import Greedy
from burnish.core.side_effects import side_effects_of
from burnish.core.stopping import Ending, Limits
from burnish.report.differences import probe_differences
from burnish.result import edit_summaries

from support.probing import ProbingSuite
from support.suite import Check, code, critic, has, linter, runner, scorer, words_of

LINT, TEST = linter("+0"), runner({"test_a": has("return 7")})
BOTH = ["f0()", "f1()"]


def ends(history, halted=None, rounds=3):
    ending = stop(history, Greedy(), Limits(rounds=rounds, attempts=1, patience=2), halted)
    return ending and ending.stop


def kept(history):
    return words_of(history.winner.best.draft)


def differences(edit):
    return [(each.input, each.before, each.after, each.asked) for each in edit.differences]


def test_a_lint_fix_that_changes_a_result_is_dropped_and_the_reviser_is_shown_the_probe():
    suite = ProbingSuite(LINT, probes=BOTH)
    history = suite.rounds(code("1+0 2+0"), code("1 3"))
    [record] = history.winner.rounds
    assert (kept(history), record.outcome, len(suite.requests), len(suite.reviews)) == ("1 2+0", "trimmed", 1, 1)
    assert [(edit.verdict, differences(edit)) for edit in record.edits] == [
        ("fixes", []),
        ("harmful", [("f1()", "2", "3", False)]),
    ]
    request = history.request()
    [rejection] = request.rejections_of(request.gradient)
    assert "f1()\nprinted before the edit:\n2\nand after it:\n3" in str(rejection)
    assert probes_in_words([record.probes]) == ["Of 2 probes, 1 agreed, which proves little; 1 differed."]


@pytest.mark.parametrize(("asked", "left"), [(True, "3"), (False, "2+0"), (None, "2+0")])
def test_a_lint_fix_keeps_a_difference_only_on_the_critics_word(asked, left):
    history = ProbingSuite(LINT, probes=["f0()"], asked=lambda probe: asked).rounds(code("2+0"), code("3"))
    assert (kept(history), differences(history.winner.rounds[0].edits[0])) == (left, [("f0()", "2", "3", asked)])


def test_an_edit_for_a_score_is_dropped_as_one_for_lint_is():
    assert kept(ProbingSuite(scorer({"3": 1}), probes=["f0()"]).rounds(code("2"), code("3"))) == "2"


def test_with_trimming_off_one_difference_rejects_the_candidate():
    assert kept(ProbingSuite(LINT, probes=BOTH).rounds(code("1+0 2+0"), code("1 3"), trim="never")) == "1+0 2+0"


def test_the_import_of_a_dropped_edit_goes_with_it():
    old, new = code("1+0 2+0"), "import math\n\n\n" + code("1 math.pi")
    assert ProbingSuite(LINT, probes=BOTH).rounds(old, new).winner.best.draft.text("m.py") == code("1 2+0")


def test_the_probe_that_caught_an_edit_is_run_on_its_next_version():
    suite = ProbingSuite(LINT, probes=["f0()"])
    suite.asked = lambda probe: suite.probes.clear() or False
    assert kept(suite.rounds(code("2+0"), code("3"), code("4"))) == "2+0"


@pytest.mark.parametrize("check", [TEST, critic(has("return 7"))])
def test_a_fix_for_a_test_or_a_critic_is_never_cut(check):
    history = ProbingSuite(check, probes=BOTH).rounds(code("1 2"), code("7 3"))
    assert (kept(history), [len(edit.differences) for edit in history.winner.rounds[0].edits]) == ("7 3", [1, 1])


def test_beside_a_fix_a_lint_edit_is_dropped_unless_the_fix_needs_it():
    assert kept(ProbingSuite(TEST, LINT, probes=BOTH).rounds(code("1+0 2+0"), code("7 3"))) == "7 2+0"


def fixing(*candidates):
    suite = ProbingSuite(TEST, probes=BOTH, asked=lambda probe: probe == "f0()")
    return suite.rounds(code("1 2"), *map(code, candidates))


def test_a_side_effect_gets_one_more_round_though_the_checks_pass():
    history = fixing("7 3")
    [defect] = history.request().gradient
    assert (ends(history), "f1()\nprinted before the edit:\n2" in defect.finding.hint) == (None, True)


@pytest.mark.parametrize(("halted", "rounds"), [(None, 1), (Ending("tokens", "spent"), 3)])
def test_a_side_effect_never_blocks(halted, rounds):
    assert ends(fixing("7 3"), halted, rounds) == "passed"


@pytest.mark.parametrize(("answer", "left"), [("7 2", "7 2"), ("7 3", "7 3"), ("1 2", "7 2"), ("7 4", "7 3")])
def test_that_round_is_kept_as_far_as_it_restores_the_result_and_spares_the_fix(answer, left):
    history = fixing("7 3", answer)
    first = [edit for edit in edit_summaries(history.winner.rounds) if edit.round == 1]
    assert (kept(history), ends(history), list(history.winner.best.reports)) == (left, "passed", ["tests"])
    assert bool(first[1].differences) == (left == "7 3")


@pytest.mark.parametrize(("asked", "left"), [(None, "3"), (False, "2")])
def test_an_edit_to_a_draft_that_passes_is_dropped_only_on_the_critics_word(asked, left):
    suite = ProbingSuite(LINT, probes=["f0()"], asked=lambda probe: asked)
    assert kept(suite.rounds(code("2"), code("3"), takes_harmless=True)) == left


@pytest.mark.parametrize("probe", ["now", "now % 4", "now > 0", "now % 2 == 1 or now >= 8", "nothing"])
def test_a_probe_that_wavers_follows_the_clock_or_cannot_run_shows_nothing(probe):
    history = ProbingSuite(LINT, probes=[probe]).rounds(code("1+0"), code("1"))
    assert (kept(history), history.winner.rounds[0].probes.agreed) == ("1", 0)


HANGS = "(_ for _ in ()).throw(TimeoutError)"
HANGING = code("X").replace("X", HANGS)


def test_a_probe_that_no_longer_ends_is_a_difference_and_is_waited_for_only_twice():
    suite = ProbingSuite(LINT, probes=["f0()"])
    [edit] = suite.vet(code("1"), HANGING).edits
    assert (differences(edit), len(suite.probe_runs)) == ([("f0()", "1", "does not end", False)], 5)


def test_a_probe_that_did_not_end_before_is_not_run_again():
    suite = ProbingSuite(LINT, probes=["f0()"])
    assert (suite.vet(HANGING, code("1")).probes.unsteady, len(suite.probe_runs)) == (1, 1)


@pytest.mark.parametrize("runs", range(9))
def test_where_time_runs_out_the_edit_is_kept_with_a_note(runs):
    history = ProbingSuite(LINT, probes=["f0()"], runs_allowed=runs).rounds(code("2+0"), code("3"))
    assert (kept(history), "cap on time" in history.winner.rounds[0].probes.notes[0]) == ("3", True)


def test_an_input_that_still_fails_as_the_fixed_one_did_is_a_question():
    suite = ProbingSuite(TEST, probes=[*BOTH, "f2()"], asked=lambda probe: True)
    [record] = suite.rounds(code("1/0 2/0 [][0]"), code("7 2/0 [][0]")).winner.rounds
    assert record.probes.notes == (
        "The fix ended one ZeroDivisionError, but this input still raises one. Should it?\nf1()",
    )
    assert [defect.finding.rule for defect in suite.requests[0].fixed] == ["test_a"]


@pytest.mark.parametrize(("asked", "verdict"), [(None, "changes"), (True, "changes"), (False, "harmful")])
def test_vet_shows_a_difference_and_blocks_only_what_the_task_did_not_ask_for(asked, verdict):
    verdicts = ProbingSuite(LINT, probes=BOTH, asked=lambda probe: asked).vet(code("1 2"), code("+1 3"))
    assert [edit.verdict for edit in verdicts.edits] == ["unmeasured", verdict]
    assert words_of(verdicts.harmless) == ("+1 2" if asked is False else "+1 3")


@pytest.mark.parametrize(("asked", "verdict"), [(None, "changes"), (True, "fixes")])
def test_under_vet_a_fix_that_the_task_asked_for_stays_a_fix(asked, verdict):
    [edit] = ProbingSuite(TEST, probes=["f0()"], asked=lambda probe: asked).vet(code("1"), code("7")).edits
    assert (edit.verdict, edit.fixes) == (verdict, ["tests: test_a"])


def test_vet_traces_each_of_many_differences_to_its_own_edit():
    old, new = [str(n) for n in range(12)], [f"-{n}" if n % 5 == 1 else f"+{n}" for n in range(12)]
    suite = ProbingSuite(LINT, probes=[f"f{n}()" for n in range(12)], asked=lambda probe: None)
    edits = suite.vet(code(" ".join(old)), code(" ".join(new))).edits
    assert {n: [d.input for d in edit.differences] for n, edit in enumerate(edits) if edit.differences} == {
        n: [f"f{n}()"] for n in (1, 6, 11)
    }


def test_two_edits_that_change_one_result_are_each_shown_with_their_own():
    edits = ProbingSuite(LINT, probes=["f0() + f1()"], asked=lambda probe: None).vet(code("1 2"), code("10 20")).edits
    assert [edit.differences[0].after for edit in edits] == ["12", "21"]


def test_lint_that_is_mended_at_another_line_is_no_part_of_a_fix():
    lint = linter("+0", unless=has("return 5"))
    assert kept(ProbingSuite(TEST, lint, probes=BOTH).rounds(code("1 2 3+0"), code("7 5 3+0"))) == "7 2 3+0"


def test_a_formatters_failure_asks_for_no_behaviour():
    failure = report_of(Output("black --check .", "would reformat m.py", 1, str), ()).findings
    formatter = Check("black", lambda run: Report(failure if "+0" in run.draft.text("m.py") else []))
    assert kept(ProbingSuite(formatter, probes=["f0()"]).rounds(code("2+0"), code("3"))) == "2+0"


def test_bringing_back_the_users_own_result_is_no_difference():
    history = fixing("7 3", "7 2")
    assert [edit.differences for edit in history.winner.rounds[1].edits] == [()]


def test_a_wrong_result_that_was_asked_for_is_not_to_be_restored():
    wrong = Difference("probe", "f0()", "raises ValueError", "None", asked=False, fault="It should be 0.")
    [edit] = fixing("7 2").winner.rounds[0].edits
    assert side_effects_of([replace(edit, differences=[wrong])]) == []
    assert "should be 0" in probe_differences([replace(edit, differences=[wrong])])[0].standing


def test_it_is_a_question_too_where_the_fix_only_changed_the_kind_of_exception():
    suite = ProbingSuite(TEST, probes=[*BOTH, "f2()"], asked=lambda probe: True)
    [record] = suite.rounds(code("0 [][0] [][0]"), code("7 1/0 [][0]")).winner.rounds
    assert ["ended one IndexError" in note for note in record.probes.notes] == [True]
