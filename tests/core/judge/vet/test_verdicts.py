"""The verdict that each edit of a diff gets, and its evidence."""

from contextlib import suppress
from dataclasses import replace

import pytest

from burnish.core.decision import Rules
from burnish.core.findings.coverage import Coverage
from burnish.core.findings.finding import Failure, Report, Suite
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.vet.evidence import evidence_on, look_for_fixes, look_for_harm
from burnish.core.judge.vet.sides import Roles
from burnish.core.judge.vet.verdicts import VettedEdit, verdicts_from
from burnish.core.judge.vet.weakening import may_weaken

from support.suite import (
    Check,
    FakeSuite,
    code,
    command,
    declared,
    draft_of,
    has,
    lacks,
    linter,
    runner,
    scorer,
    words_of,
)

TESTS = "import m\n\n\ndef test_one():\n    assert m.f0() == 1\n"
BASE = {"m.py": code("1 2"), "test_m.py": TESTS}
SUITE = runner({"test_a": has("ok"), "test_b": lacks("boom")})
SETTING = {"m.py": code("bad"), "tox.ini": "[x]\nmode = one\n"}, {"m.py": code("bad"), "tox.ini": "[x]\nmode = two\n"}


def said(vetted):
    return [(edit.verdict, edit.reason) for edit in vetted.edits]


def needs(word, other):
    return lambda draft: has(other)(draft) or lacks(word)(draft)


def test_each_edit_gets_its_verdict_with_the_evidence():
    vetted = FakeSuite(SUITE, linter()).vet(code("a b c bad"), code("ok boom idle good"))
    lint = "lint: this will not do (m.py:14)"
    assert [(edit.id, edit.lines) for edit in vetted.edits[:2]] == [(1, [("m.py", 2, 2)]), (2, [("m.py", 6, 6)])]
    assert [replace(edit, id=0, lines=(), differences=()) for edit in vetted.edits] == [
        VettedEdit("m.py", 2, 2, "fixes", "it fixes tests: test_a", ["tests: test_a"], [], True, 1),
        VettedEdit("m.py", 6, 6, "harmful", "it breaks tests: test_b fails", [], ["tests: test_b"], False, 1),
        VettedEdit("m.py", 10, 10, "unmeasured", "no check notices it", [], [], True, 1),
        VettedEdit("m.py", 14, 14, "fixes", f"it fixes {lint}", [lint], [], True, 1),
    ]
    assert (words_of(vetted.harmless), words_of(vetted.whole.draft)) == ("ok b idle good", "ok boom idle good")
    assert ([harm.rule for harm in vetted.harms], vetted.untraced) == (["test_b"], False)


def test_an_edit_that_leaves_its_finding_standing_fixes_nothing():
    assert said(FakeSuite(linter()).vet(code("bad"), code("bad2"))) == [("unmeasured", "no check notices it")]


def test_an_edit_that_clears_its_own_finding_is_not_tried_again():
    suite = FakeSuite(linter())
    suite.vet(code("bad bad"), code("good fine"))
    assert len(suite.runs) == 1


@pytest.mark.parametrize(
    "check", [command(has("ok")), linter("def f0", unless=has("ok")), runner({"t": has()}, loads=has("ok"))]
)
def test_an_edit_fixes_what_comes_back_without_it(check):
    assert FakeSuite(check).vet(code("a b"), code("a ok")).edits[0].verdict == "fixes"


@pytest.mark.parametrize(
    "check",
    [
        runner({"test_b": needs("good", "aid")}),
        runner({"test_b": has()}, loads=needs("good", "aid")),
        command(needs("good", "aid")),
        linter("good", name="style", unless=has("aid")),
    ],
    ids=["test", "loading", "script", "finding"],
)
def test_an_edit_that_only_keeps_another_from_doing_harm_is_a_companion(check):
    _, (verdict, reason) = said(FakeSuite(linter(), check).vet(code("bad b"), code("good aid")))
    assert (verdict, reason.startswith(f"the other edits need it: without it, they bring {check.name}")) == (
        "companion",
        True,
    )


@pytest.mark.parametrize(("old", "word"), [("a", "os.ok"), ("bad", "os.sep")])
def test_an_import_is_the_companion_of_the_fix_that_uses_it(old, word):
    vetted = FakeSuite(SUITE, linter()).vet(code(old), "import os\n\n\n" + code(word))
    assert said(vetted)[0] == ("companion", "the edit at m.py:5 needs it")
    assert [(edit.line, edit.current_line) for edit in vetted.edits] == [(1, 1), (2, 5)]


def test_an_edit_that_raises_a_score_is_noticed():
    assert FakeSuite(scorer({"fast": 3})).vet(code("a"), code("fast")).edits[0].verdict != "unmeasured"


def test_an_import_is_as_unmeasured_as_its_user():
    vetted = FakeSuite(SUITE).vet(code("a"), "import os\n\n\n" + code("os.sep"))
    assert said(vetted) == [
        ("unmeasured", "no check notices the edits that use it"),
        ("unmeasured", "no check notices it"),
    ]


def test_without_looking_for_fixes_a_harmless_diff_is_run_once():
    suite = FakeSuite(linter())
    vetted = suite.vet(code("a b"), code("x y"), fixes=False)
    assert ([edit.verdict for edit in vetted.edits], len(suite.runs)) == (["companion"] * 2, 1)


@pytest.mark.parametrize("fixes", [True, False])
def test_a_setting_that_makes_a_finding_go_weakens(fixes):
    [edit] = FakeSuite(linter(unless=has("two"))).vet(*SETTING, fixes=fixes).edits
    assert (edit.verdict, edit.breaks) == ("weakens", ["lint: this will not do (m.py:2)"])


@pytest.mark.parametrize("check", [runner({"test_a": has("two")}), runner({"test_a": has()}, loads=has("two"))])
def test_a_setting_that_makes_tests_run_or_pass_is_a_fix(check):
    assert FakeSuite(check).vet(*SETTING).edits[0].verdict == "fixes"


@pytest.mark.parametrize(("judges", "verdict"), [(["m.py"], "weakens"), ([], "fixes")])
def test_an_edit_that_makes_a_script_pass_weakens_if_it_is_to_that_script(judges, verdict):
    assert FakeSuite(command(has("ok"))).vet(code("a"), code("ok"), judges=judges).edits[0].verdict == verdict


def test_a_suppression_weakens_though_it_clears_a_finding():
    [edit] = FakeSuite(linter(unless=has("noqa"))).vet(code("bad"), code("bad#noqa")).edits
    assert (edit.verdict, edit.reason, edit.kept) == ("weakens", "it adds `noqa`, which silences a check", True)


def test_deleting_a_file_is_not_taken_for_a_fix_of_findings_that_moved():
    vetted = FakeSuite(linter()).vet({"m.py": code("bad a b")}, {"n.py": code("bad a b")}, fixes=False)
    assert [(edit.path, edit.verdict) for edit in vetted.edits] == [("n.py", "companion")]


@pytest.mark.parametrize(
    ("tests", "verdict"),
    [
        (runner(declared), ("companion", "it adds or changes test_new, which passes")),
        (runner({"test_newer": has()}), ("unmeasured", "no check notices it")),
    ],
)
def test_a_new_test_is_a_companion_if_the_checks_ran_it(tests, verdict):
    added = TESTS + "\n\ndef test_new():\n    assert m.f1() == 2\n"
    assert said(FakeSuite(tests).vet(BASE, BASE | {"test_m.py": added})) == [verdict]


def test_each_edit_to_tests_is_credited_with_its_own_tests():
    new = BASE | {"test_m.py": TESTS.replace("    assert", "    assert m.f1()\n    assert")}
    new |= {f"test_{name}.py": f"def test_{name}():\n    assert '{name}'\n" for name in "xy"}
    vetted = FakeSuite(runner(declared)).vet(BASE, new)
    assert [edit.reason.split()[4] for edit in vetted.edits] == ["test_one,", "test_x,", "test_y,"]


def test_an_assertion_that_is_added_at_the_end_of_a_test_is_a_companion():
    vetted = FakeSuite(runner(declared)).vet(BASE, BASE | {"test_m.py": TESTS + "    assert m.f1()\n"})
    assert said(vetted) == [("companion", "it adds or changes test_one, which passes")]


def test_a_rename_is_placed_in_the_code_and_not_in_its_test():
    old = {"a_test.py": TESTS, "m.py": code("1")}
    new = {path: text.replace("f0", "first") for path, text in old.items()}
    assert [(edit.path, edit.line) for edit in FakeSuite(runner(declared)).vet(old, new).edits] == [("m.py", 1)]


@pytest.mark.parametrize(("new", "line"), [({"m.py": "a = 1\nb = 2\n"}, 2), ({"m.py": ""}, 1), ({}, 1)])
def test_a_deletion_is_placed_on_a_line_that_is_still_there(new, line):
    vetted = FakeSuite(linter()).vet({"m.py": "a = 1\nb = 2\nc = 3\n"}, new)
    assert vetted.edits[0].current_line == line


@pytest.mark.parametrize(
    ("change", "may"),
    [
        ({"m.py": code("5 2")}, False),
        ({"n.py": "x = 1\n"}, False),
        ({"test_m.py": TESTS + "\n\ndef test_new():\n    assert m.f1() == 2\n"}, False),
        ({"test_m.py": TESTS.replace("== 1", "> 0")}, True),
        ({"test_m.py": TESTS + "\n\nm.f0 = lambda: 1\n"}, True),
        ({"m.py": code("1#noqa 2")}, True),
        ({"tox.ini": "[x]\n"}, True),
        ({"rows.json": "[]"}, True),
        ({"verify.py": "x = 1\n"}, True),
        ({"conftest.py": "x = 1\n"}, True),
    ],
)
def test_a_diff_may_weaken_the_checks_only_through_old_tests_marks_settings_or_scripts(change, may):
    found = evidence_on(Measurement(draft_of(BASE), {}), draft_of(BASE | change), Rules(), Roles(["verify.py"]))
    assert may_weaken(found.sides) is may


def test_an_edit_that_keeps_off_a_new_finding_fixes_none_of_that_linters_old_ones():
    def report(run):
        return Report(
            [*linter().report(run).findings, *linter("good", rule="R", unless=has("aid")).report(run).findings]
        )

    vetted = FakeSuite(Check("lint", report)).vet(code("bad b"), code("good aid"))
    assert [edit.verdict for edit in vetted.edits] == ["fixes", "companion"]


def test_edits_that_make_a_script_pass_together_are_fixes_however_it_fails_without_each():
    def report(run):
        return Report([] if has("one", "two")(run.draft) else [Failure(f"it got {words_of(run.draft)}")])

    vetted = FakeSuite(Check("script", report)).vet(code("a b"), code("one two"))
    assert [edit.verdict for edit in vetted.edits] == ["fixes", "fixes"]


@pytest.mark.parametrize(
    ("mark", "check", "weakens"),
    [
        ("#noqa", linter("idle"), False),
        ("#noqa", runner({"t": has()}), False),
        ("#noqa", command(lambda draft: has("noqa")(draft) or lacks(" y")(draft)), True),
        ("#pragma:nocover", runner({"t": has()}), False),
        ("#pragma:nocover", Check("tests", lambda run: Suite(coverage=Coverage(is_the_checks_own=True))), True),
        (";pytest.skip()", linter(), False),
        (";pytest.skip()", command(has()), True),
        (";pytest.skip()", runner({"t": has()}), False),
        (";skipTests", command(has()), False),
    ],
)
def test_a_suppression_weakens_only_where_a_check_heeds_it(mark, check, weakens):
    [edit] = FakeSuite(check).vet(code("a"), code(f"y{mark}"), linters=["lint"]).edits
    assert (edit.verdict == "weakens") is weakens


def test_a_vet_that_is_cut_short_at_any_point_says_no_more_than_it_has_found():
    old, new = code("a b c"), code("ok boom idle")
    seen = []
    for answers in range(20):
        suite = FakeSuite(SUITE)
        found = evidence_on(suite.start(old), draft_of(new), Rules(), Roles())
        for step in look_for_harm(found), look_for_fixes(found, thorough=False):
            with suppress(StopIteration):
                question = next(step)
                while len(suite.questions) < answers:
                    question = step.send(suite.answer(question))
                break
        vetted = verdicts_from(found)
        seen.append((vetted.untraced, *(edit.verdict if edit.judged else None for edit in vetted.edits)))
    assert list(dict.fromkeys(seen)) == [
        (False, None, None, None),
        (True, None, None, None),
        (False, None, "harmful", None),
        (False, "fixes", "harmful", None),
        (False, "fixes", "harmful", "unmeasured"),
    ]


@pytest.mark.parametrize("check", [runner(declared), command(has())])
def test_a_new_file_of_tests_may_be_skipped_as_a_whole(check):
    new = {"test_n.py": "mark = lambda: pytest.mark.skipif(1)\n\n\ndef test_n():\n    pass\n"}
    assert FakeSuite(check).vet(BASE, BASE | new).edits[0].verdict != "weakens"
