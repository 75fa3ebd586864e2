"""An edit is needed only where a check was seen to fail without it. Coverage says which tests to ask."""

import pytest

from support.executing import executing
from support.suite import SLOW, FakeSuite, code, command, has, linter

OLD = "def fee(total):\n    return 5\n\n\ndef rate():\n    return 2\n"
TESTS = "import m\n\n\ndef test_fee():\n    same(m.fee(1), 5)\n\n\ndef test_rate():\n    assert m.rate()\n"
BASE = {"m.py": OLD, "test_m.py": TESTS}
TAX = "\n\ndef tax(n):\n    if n < 0:\n        return n.negated()\n    return n + 1\n"


def vet(new, *checks, old=BASE, **keywords):
    suite = FakeSuite(*(checks or [executing()]))
    return suite, suite.vet(old, old | new, **keywords)


def feature(test, *checks, **keywords):
    return vet({"m.py": OLD + TAX, "test_m.py": f"{TESTS}\n\ndef test_tax():\n    {test}\n"}, *checks, **keywords)[1]


@pytest.mark.parametrize(
    ("test", "verdict", "reason", "never_ran"),
    [
        ("same(m.tax(2), 3)", "fixes", "it fixes tests: test_m.py::test_tax", [11]),
        ("m.tax(2)", "unmeasured", "it ran, but no check fails with its body emptied", [11]),
        ("assert m.tax", "unmeasured", "it never ran under the checks", [10, 11, 12]),
    ],
)
def test_a_new_function_is_measured_only_by_a_test_that_checks_what_it_does(test, verdict, reason, never_ran):
    vetted = feature(test)
    edit = vetted.edits[0]
    assert (edit.verdict, edit.reason, edit.never_ran) == (verdict, reason, never_ran)
    assert (vetted.never_ran, vetted.edits[1].never_ran) == ({"m.py": never_ran}, None)


@pytest.mark.parametrize(("test", "verdict"), [("same(m.tax(2), 3)", "fixes"), ("m.tax(2)", "unmeasured")])
def test_without_coverage_a_new_function_is_still_emptied(test, verdict):
    edit = feature(test, executing(coverage=False)).edits[0]
    assert (edit.verdict, edit.never_ran) == (verdict, None)


def test_a_linter_that_would_miss_a_new_function_does_not_measure_it():
    vetted = feature("m.tax(2)", executing(), linter("m.tax", unless=has("def tax")), linters=["lint"])
    assert vetted.edits[0].verdict == "unmeasured"


def test_a_new_function_that_a_linter_did_miss_is_a_fix():
    _, vetted = vet({"m.py": OLD + TAX}, linter("return 5", unless=has("def tax")), linters=["lint"])
    assert vetted.edits[0].verdict == "fixes"


def test_two_edits_that_cancel_out_are_each_missed_alone():
    new = "def fee(total):\n    return rate() - 195\n\n\ndef rate():\n    return 200\n"
    _, vetted = vet({"m.py": new}, old=BASE | {"m.py": OLD.replace("5", "rate() + 3")})
    assert [edit.reason.partition(":")[0] for edit in vetted.edits] == ["the other edits need it"] * 2


def test_only_the_tests_that_ran_the_function_are_run_without_it():
    suite, vetted = vet({"m.py": OLD.replace("2", "3")})
    assert [run.only for run in suite.runs] == [None, {"test_m.py::test_rate"}]
    assert vetted.edits[0].reason == "it ran, but no check fails without it"


def test_a_change_outside_any_body_may_affect_every_test():
    suite, _ = vet({"m.py": OLD.replace("rate()", "rate(x=1)")})
    assert [run.only for run in suite.runs] == [None, None]


@pytest.mark.parametrize(
    "new", [OLD.replace("5", "(5)  # five"), OLD.replace("    return 2", '    """Doc."""\n\n    return 2'), OLD + TAX]
)
def test_no_test_is_run_for_layout_or_for_code_that_never_ran(new):
    suite, vetted = vet({"m.py": new})
    assert (len(suite.runs), vetted.edits[0].verdict) == (1, "unmeasured")


def test_layout_is_not_among_the_lines_that_never_ran():
    _, vetted = vet({"m.py": OLD + TAX.replace("n + 1", "(n+1)")}, old=BASE | {"m.py": OLD + TAX})
    assert (vetted.never_ran, vetted.edits[0].never_ran) == ({}, [])


def test_a_changed_line_stands_for_the_statement_that_holds_it():
    old = OLD + "\n\ndef idle():\n    return [\n        1,\n    ]\n"
    assert vet({"m.py": old.replace(" 1,", " 7,")}, old=BASE | {"m.py": old})[1].never_ran == {"m.py": [10]}


def test_tests_that_an_edit_brings_in_are_not_fixed_by_it():
    old = BASE | {"test_n.py": "import m\n"}
    _, vetted = vet({"test_n.py": "import m\nfrom test_m import test_fee\n"}, old=old)
    assert [(edit.verdict, edit.reason) for edit in vetted.edits] == [
        ("companion", "it changes only tests, and more of them pass")
    ]


def test_a_file_that_a_new_test_reads_does_not_fix_it():
    _, vetted = vet({"tests/a.txt": "x", "test_n.py": "def test_n():\n    assert read('tests/a.txt')\n"})
    assert [edit.verdict for edit in vetted.edits] == ["companion", "companion"]


def test_the_tests_that_are_left_out_for_lack_of_time_are_counted():
    many = {"test_n.py": "import m\n" + "".join(f"\n\ndef test_{n}():\n    m.rate()\n" for n in range(99))}
    new = {"m.py": OLD.replace("2", "3"), "a.md": "A\n"}
    _, vetted = vet(new, executing(seconds=100, each=1), old=BASE | many)
    assert "not tried with 40 of the tests" in vetted.edits[0].reason


@pytest.mark.parametrize(("thorough", "runs"), [(False, 1), (True, 12)])
def test_a_slow_check_gets_only_its_share_of_the_time_unless_more_is_given(thorough, runs):
    words = [f"w{number}x" for number in range(12)]
    suite = FakeSuite(command(has(*words), seconds=SLOW))
    vetted = suite.vet(code("a " * 12), code(" ".join(words)), thorough=thorough)
    assert (len(suite.runs), [edit.judged for edit in vetted.edits]) == (1 + runs, [n < runs for n in range(12)])


def test_a_module_that_loads_on_neither_side_hides_nothing_in_the_others():
    old = BASE | {"test_n.py": "import missing\n"}
    assert vet({"m.py": OLD.replace("5", "6")}, old=old)[1].edits[0].verdict == "harmful"
    assert vet({"test_m.py": TESTS.replace("def test_rate", "def rate")}, old=old)[1].edits[0].verdict == "weakens"


def test_a_test_is_not_blamed_for_the_new_code_that_it_calls():
    old = {
        "m.py": "class Bag(list):\n    size = 1\n",
        "test_m.py": "import m\n\n\ndef test_a():\n    m.Bag([1]).pop()\n",
    }
    new = {"m.py": old["m.py"] + "\n    def pop(self):\n        assert not self\n"}
    _, vetted = vet(new | {"test_n.py": "import m\n\n\ndef test_b():\n    m.Bag().pop()\n"}, old=old)
    assert [edit.verdict for edit in vetted.edits] == ["harmful", "companion"]


@pytest.mark.parametrize(("read", "runs", "verdicts"), [("", 2, "uuu"), ("a.md", 5, "ufu")])
def test_edits_to_no_running_code_go_out_together_and_alone_only_if_they_are_missed(read, runs, verdicts):
    old = BASE | {"a.md": "", "test_n.py": f"def test_n():\n    assert read({read!r}) or not {read!r}\n"}
    suite, vetted = vet({"m.py": OLD.replace("(total)", "(total: int) -> int"), "a.md": "A\n", "b.md": "B\n"}, old=old)
    assert (sum(not run.repeat for run in suite.runs), "".join(edit.verdict[0] for edit in vetted.edits)) == (
        runs,
        verdicts,
    )


def test_the_export_of_a_new_function_fixes_nothing():
    tests = f"{TESTS}\n\ndef test_tax():\n    m.ALL['tax'](2)\n"
    old = BASE | {"m.py": OLD + "\n\nALL = {}\n"}
    _, vetted = vet({"m.py": OLD + TAX + "\n\nALL = {'tax': tax}\n", "test_m.py": tests}, old=old)
    assert [edit.verdict for edit in vetted.edits] == ["unmeasured", "companion", "companion"]


def test_a_function_with_a_new_name_is_emptied_too():
    tests = f"{TESTS}\n\ndef test_tax():\n    m.tax(2)\n"
    _, vetted = vet({"m.py": OLD + TAX, "test_m.py": tests}, old=BASE | {"m.py": OLD + TAX.replace("tax", "levy")})
    assert "fixes" not in [edit.verdict for edit in vetted.edits]


def test_a_check_that_there_was_no_time_to_ask_is_named():
    old = BASE | {"m.py": OLD + "\n\ndef idle():\n    return 7\n"}
    _, vetted = vet(
        {"m.py": old["m.py"].replace("7", "8").replace("2", "3").replace("5", "+5")},
        executing(),
        linter(seconds=SLOW),
        old=old,
    )
    assert ["not tried with lint" in edit.reason for edit in vetted.edits[:2]] == [False, True]


def test_an_edit_that_only_a_linter_had_time_for_is_not_judged():
    old = BASE | {"m.py": OLD + "\n\ndef idle():\n    return 7\n"}
    new = {"m.py": OLD.replace("2", "3").replace("5", "+5") + "\n\ndef idle():\n    return 7\n"}
    _, vetted = vet(new, executing(seconds=SLOW), linter(), old=old)
    assert [edit.judged for edit in vetted.edits] == [True, False]
