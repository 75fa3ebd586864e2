"""What a diff does worse than its base is sorted into real harm, silenced tests, and things that only moved."""

import pytest

from burnish.core.judge.vet.altered_tests import is_named

from support.suite import FakeSuite, code, critic, declared, has, lacks, linter, runner, words_of

ONE = "def test_one():\n    assert m.f0() == 1\n    assert m.f0() > 0\n"
TWO = "def test_two():\n    assert m.f1() == 2, 'the second function is wrong'\n"
TESTS = f"import m\n\n\n{ONE}\n\n{TWO}"
BASE = {"m.py": code("1 2 3"), "test_m.py": TESTS}
FAILING = BASE | {"m.py": code("1 7 3")}


def vet(old, new, *checks):
    return FakeSuite(runner(declared), *checks).vet(old, new)


def verdicts(vetted):
    return [edit.verdict for edit in vetted.edits]


def test_a_harm_that_the_whole_diff_hid_by_stopping_early_is_found_too():
    suite = FakeSuite(runner({"test_a": lacks("boom"), "test_b": lacks("bang")}, stops_early=True))
    vetted = suite.vet(code("a b c"), code("bang x boom"))
    assert (verdicts(vetted), words_of(vetted.harmless)) == (["harmful", "unmeasured", "harmful"], "a x c")


def test_a_harm_that_the_whole_diff_hid_by_not_loading_is_found_too():
    suite = FakeSuite(runner({"test_a": lacks("boom")}, loads=lacks("hang")))
    assert [edit.breaks for edit in suite.vet(code("a b"), code("hang boom")).edits] == [
        ["tests: it no longer runs to the end"],
        ["tests: test_a"],
    ]


@pytest.mark.parametrize("stops_early", [False, True])
def test_an_edit_that_breaks_a_test_only_without_a_harmful_one_is_dropped_but_not_blamed(stops_early):
    tests = {"test_a": lambda draft: has("boom")(draft) or lacks("aid")(draft), "test_b": lacks("boom")}
    vetted = FakeSuite(runner(tests | {"test_c": lacks()}, stops_early=stops_early)).vet(code("a b"), code("boom aid"))
    assert [(edit.verdict, edit.kept) for edit in vetted.edits] == [("harmful", False), ("companion", False)]
    assert vetted.edits[1].reason == "it does no harm, but cannot stand without a harmful edit"
    assert words_of(vetted.harmless) == "a b"


def test_edits_that_could_not_be_tried_are_unjudged_and_stay():
    vetted = FakeSuite(critic(lacks("odd"))).vet(code("a " * 16), code("odd " + "b " * 15))
    assert (vetted.untraced, {(edit.verdict, edit.kept) for edit in vetted.edits}) == (True, {("companion", True)})
    assert "may be what breaks critic: it is unclear" in vetted.edits[0].reason
    assert (words_of(vetted.harmless).split()[0], vetted.edits[0].judged) == ("odd", False)


def test_a_setting_that_keeps_tests_from_running_weakens_and_is_no_harm():
    vetted = vet(BASE, BASE | {"m.py": code("1 2 4"), "tox.ini": "[x]\nleave = test_m.py\n"})
    assert verdicts(vetted) == ["unmeasured", "weakens"]
    assert vetted.edits[1].breaks == ["tests: test_m.py::test_one", "tests: test_m.py::test_two"]
    assert vetted.edits[1].reason.endswith("test_two from running")


@pytest.mark.parametrize("word", ["off", "pytest.skip(off)"])
def test_code_that_keeps_a_test_from_running_is_harmful(word):
    suite = FakeSuite(runner(lambda draft: {"test_a": has()} | ({} if has("off")(draft) else {"test_b": has()})))
    [edit] = suite.vet(code("a"), code(word)).edits
    assert (edit.verdict, edit.breaks) == ("harmful", ["tests: test_b"])


def test_a_deleted_test_weakens_and_is_not_searched_for():
    suite = FakeSuite(runner(declared))
    vetted = suite.vet(BASE, {"m.py": code("1 2 4"), "test_m.py": f"import m\n\n\n{ONE}"}, fixes=False)
    assert (vetted.edits[1].reason, len(suite.runs)) == ("it deletes the test test_two", 2)


@pytest.mark.parametrize("old", [BASE, FAILING], ids=["passing", "failing"])
@pytest.mark.parametrize(
    ("path", "name"), [("test_n.py", "test_two"), ("test_m.py", "test_2"), ("test_n.py", "test_2")]
)
def test_a_test_that_moves_or_is_renamed_does_no_harm(old, path, name):
    vetted = vet(old, {"m.py": old["m.py"], path: TESTS.replace("test_two", name)})
    assert (vetted.harms, {"harmful", "weakens"} & set(verdicts(vetted))) == ([], set())


def test_a_test_that_moves_and_then_fails_is_harm():
    vetted = vet(BASE, {"m.py": FAILING["m.py"], "test_n.py": TESTS})
    assert [harm.rule for harm in vetted.harms] == ["test_n.py::test_two"]


def test_one_test_that_arrives_stands_in_for_only_one_that_left():
    tests = f"import m\n\n\n{ONE}"
    old = {"m.py": code("1"), "test_a.py": tests, "test_b.py": tests}
    assert len(vet(old, {"m.py": code("1"), "test_c.py": tests}).harms) == 1


def test_a_failing_test_that_vanishes_is_not_excused_by_a_namesake_that_it_leaves_behind():
    old = FAILING | {"test_n.py": TESTS}
    vetted = vet(old, old | {"tox.ini": "[x]\nleave = test_n.py\n"})
    assert [harm.rule for harm in vetted.harms] == ["test_n.py::test_one", "test_n.py::test_two"]


@pytest.mark.parametrize(
    ("name", "harms"), [("{}::test_a[x.y]", 0), ("{} > does it", 0), ("{}.test_a", 0), ("test_a[x::{}]::{}", 1)]
)
def test_a_test_is_known_by_its_own_name_whatever_holds_it(name, harms):
    suite = FakeSuite(runner(lambda draft: {name.replace("{}", words_of(draft)): lacks()}))
    assert len(suite.vet(code("here"), code("there")).harms) == harms


@pytest.mark.parametrize(
    ("moved", "harms"), [("x = bad\n", 0), ("if y:\n    x = bad\n", 0), ("x = bad\nx = bad\n", 1), ("y = bad\n", 1)]
)
def test_an_old_finding_may_move_with_its_line_to_another_file_but_not_multiply(moved, harms):
    vetted = FakeSuite(linter()).vet({"m.py": "x = bad\nz = 1\n"}, {"m.py": "z = 1\n", "n.py": moved})
    assert len(vetted.harms) == harms


@pytest.mark.parametrize("name", ["test_two", "test_2"])
def test_a_test_that_is_fitted_to_the_code_weakens(name):
    fitted = TESTS.replace("== 2", "== 7").replace("test_two", name).replace("> 0", ">= 1")
    vetted = vet(FAILING, FAILING | {"test_m.py": fitted})
    assert verdicts(vetted) == ["companion", "weakens"]
    assert vetted.edits[1].reason == "it makes test_m.py::test_two pass by changing the test, and not the code"


def test_a_test_beside_its_code_that_is_fitted_weakens():
    old = "fn f() -> i32 {\n    1\n}\n\n#[test]\nfn works() {\n    assert_eq!(f(), 2);\n}\n"
    vetted = FakeSuite(runner({"works": has("f(), 1")})).vet({"lib.rs": old}, {"lib.rs": old.replace(", 2", ", 1")})
    assert verdicts(vetted) == ["weakens"]


def test_a_test_that_passes_only_with_the_change_to_the_code_is_not_fitted():
    vetted = vet(FAILING, {"m.py": code("1 8 3"), "test_m.py": TESTS.replace("== 2", "== 8")})
    assert verdicts(vetted) == ["fixes", "companion"]


def test_mending_a_tests_import_is_a_fix():
    old, new = (BASE | {"test_m.py": TESTS.replace("import m", f"import {name} as m")} for name in "nm")
    assert set(verdicts(vet(old, new))) == {"fixes"}


def test_the_tests_are_tried_alone_only_for_those_that_were_mended():
    suite, tests = FakeSuite(runner(declared)), TESTS.replace("> 0", ">= 1")
    suite.vet(FAILING, BASE | {"test_m.py": tests}, fixes=False)
    alone = [run.only for run in suite.runs if (words_of(run.draft), run.draft.text("test_m.py")) == ("1 7 3", tests)]
    assert alone == [{"test_m.py::test_two"}]
    suite.vet(BASE, {"m.py": code("1 2 4"), "test_m.py": tests}, fixes=False)
    assert [words_of(run.draft) for run in suite.runs] == ["1 2 4"] * 2


def test_a_flaky_test_that_happens_to_pass_was_not_fitted():
    def unlucky(run):
        return run.draft.text("test_m.py") == TESTS and not run.repeat

    suite = FakeSuite(runner(declared, flaky={"test_m.py::test_one": unlucky}))
    assert verdicts(suite.vet(BASE, BASE | {"test_m.py": TESTS.replace("> 0", ">= 1")})) == ["companion"]


@pytest.mark.parametrize("name", ["test_a", "t.py::T::test_a", "test_a[1]", "test_a/sub", "test_a (m.T)", "test_a #2"])
def test_a_runner_may_put_a_file_a_class_or_parameters_around_a_tests_name(name):
    assert is_named(name, "test_a")


@pytest.mark.parametrize("name", ["test_ab", "my_test_a", "test_a.py::test_b"])
def test_a_longer_name_is_another_test(name):
    assert not is_named(name, "test_a")


def test_a_changed_test_that_a_setting_keeps_from_running_is_still_traced_to_the_setting():
    new = BASE | {"test_m.py": TESTS.replace("> 0", ">= 1"), "tox.ini": "[x]\nleave = test_m.py\n"}
    assert vet(BASE, new).edits[1].breaks == ["tests: test_m.py::test_one", "tests: test_m.py::test_two"]


def test_a_renamed_test_is_not_confused_with_one_whose_name_starts_alike():
    old = "def test_a():\n    assert 'the same'\n\n\ndef test_ax():\n    assert 0\n\n\ndef test_bx():\n    assert 1\n"
    vetted = vet({"test_m.py": old}, {"test_m.py": old.replace("test_a(", "test_b(")})
    assert verdicts(vetted) == ["companion"]


def test_an_edit_to_both_a_function_and_the_test_beside_it_is_a_fix():
    old = "fn sum_of() -> i32 {\n    1\n}\n\n#[test]\nfn works() {\n    assert_eq!(sum_of(), 1);\n}\n"
    suite = FakeSuite(runner({"works": has("fn total() -> i32 {\n    1")}))
    assert verdicts(suite.vet({"lib.rs": old}, {"lib.rs": old.replace("sum_of", "total")})) == ["fixes"]


def test_a_test_that_is_fitted_and_renamed_weakens_beside_a_real_fix():
    old = {"m.py": code("7 7 3"), "test_m.py": TESTS}
    new = {"m.py": code("1 7 3"), "test_m.py": TESTS.replace("== 2", "== 7").replace("test_two", "test_2")}
    assert verdicts(vet(old, new)) == ["fixes", "weakens"]


def test_a_test_that_breaks_is_not_excused_by_a_namesake_that_failed_all_along():
    old = BASE | {"test_n.py": "def test_two():\n    assert 0\n"}
    assert [harm.rule for harm in vet(old, old | {"m.py": FAILING["m.py"]}).harms] == ["test_m.py::test_two"]
