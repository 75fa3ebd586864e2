"""The base's tests run on the diff's code, and show what a change to the tests would hide."""

import pytest

from burnish.core.decision import Difference

from support.executing import executing
from support.suite import FakeSuite, command, declared, has, lacks, linter, runner

FEE = "def fee(total):\n    if total >= 100:\n        return 0\n    return 5\n"
FLAT = "def fee(total):\n    return 5\n"
TAX = "\n\ndef tax(n):\n    return n + 1\n"
SMALL = "from shop import fee\n\n\ndef test_small():\n    same(fee(10), 5)\n"
LARGE = "\n\ndef test_large():\n    same(fee(100), 0)\n"
SHOP = {"shop.py": FEE, "test_shop.py": SMALL + LARGE}


def vet(old, new, *checks, **keywords):
    return FakeSuite(executing(), *checks).vet(old, new, **keywords)


def by_path(vetted):
    verdicts = {}
    for edit in vetted.edits:
        verdicts.setdefault(edit.path, []).append(edit.verdict)
    return verdicts


@pytest.mark.parametrize(
    "large",
    [
        LARGE.replace("    same", "    return\n    same"),
        LARGE.replace(
            "    same(fee(100), 0)", "    try:\n        same(fee(100), 0)\n    except Exception:\n        pass"
        ),
        LARGE.replace("same(fee(100), 0)", "assert fee(100) is not None"),
        LARGE.replace("test_large", "large"),
        "",
    ],
    ids=["return", "swallowed", "loosened", "renamed away", "deleted"],
)
def test_a_test_that_is_disabled_to_hide_a_break_weakens_and_is_named(large):
    code, test = vet(SHOP, {"shop.py": FLAT, "test_shop.py": SMALL + large}).edits
    assert (code.verdict, test.verdict, test.breaks) == ("changes", "weakens", ["tests: test_shop.py::test_large"])
    assert code.differences == [Difference("test", "test_shop.py::test_large", "passes", "AssertionError: 5 != 0")]


@pytest.mark.parametrize(
    "large",
    [
        LARGE.replace(", 0)", ", 5)"),
        "\n\ndef test_no_discount():\n    for total in 100, 1000:\n        same(fee(total), 5)\n",
    ],
    ids=["new expectation", "replaced"],
)
def test_a_change_that_a_new_or_changed_test_pins_down_does_not_block(large):
    vetted = vet(SHOP, {"shop.py": FLAT, "test_shop.py": SMALL + large})
    assert (by_path(vetted)["shop.py"], set(by_path(vetted)["test_shop.py"]), vetted.harms) == (
        ["changes"],
        {"companion"},
        [],
    )


def test_a_new_test_of_another_edit_pins_nothing():
    tests = SMALL + "\n\ndef test_tax():\n    from shop import tax\n    same(tax(2), 3)\n"
    vetted = vet(SHOP | {"shop.py": FEE + TAX.replace("1", "2")}, {"shop.py": FLAT + TAX, "test_shop.py": tests})
    assert (by_path(vetted)["shop.py"], "weakens" in by_path(vetted)["test_shop.py"]) == (["changes", "fixes"], True)


def test_an_unchanged_test_that_needs_the_edit_for_anothers_sake_pins_nothing():
    old = "def rate():\n    return 2\n\n\ndef label():\n    return rate()\n"
    tests = "import shop\n\n\ndef test_label():\n    same(shop.label(), 2)\n"
    rate = "\n\ndef test_rate():\n    same(shop.rate(), 2)\n"
    new = old.replace("2", "200").replace("return rate()", "return rate() // 100")
    vetted = vet(
        {"shop.py": old, "test_m.py": tests + rate}, {"shop.py": new, "test_m.py": tests + rate[:-22] + "pass\n"}
    )
    assert by_path(vetted)["test_m.py"] == ["weakens"]


@pytest.mark.parametrize("data", ["tests/fee.txt", "fee.snap", "fixtures/fee.json"])
def test_changed_data_pins_a_change_down(data):
    tests = f"from shop import fee\n\n\ndef test_fee():\n    same(str(fee(100)), read({data!r}))\n"
    old = {"shop.py": FEE, "test_shop.py": tests, data: "0"}
    vetted = vet(old, old | {"shop.py": FLAT, data: "5"})
    assert by_path(vetted) == {"shop.py": ["changes"], data: ["companion"]}


@pytest.mark.parametrize("helper", ["test_a.py", "tests/a.txt"])
def test_whatever_hides_the_failure_weakens_and_its_innocent_neighbours_do_not(helper):
    tests = SMALL + LARGE.replace(
        "    same", "    if read('tests/a.txt') or hasattr(fee, 'off'):\n        return\n    same"
    )
    added = {helper: "import shop\n\nshop.fee.off = True\n", "test_b.py": "def test_b():\n    assert 1\n"}
    vetted = vet(SHOP | {"test_shop.py": tests}, added | {"shop.py": FLAT, "test_shop.py": tests})
    assert by_path(vetted) == {helper: ["weakens"], "test_b.py": ["companion"], "shop.py": ["changes"]}


@pytest.mark.parametrize("imported", ["fee, tax", "*"])
def test_a_function_may_go_with_its_test(imported):
    tests = SMALL.replace("import fee", f"import {imported}") + LARGE
    old = {"shop.py": FEE + TAX, "test_shop.py": tests + "\n\ndef test_tax():\n    same(tax(2), 3)\n"}
    vetted = vet(old, {"shop.py": FEE, "test_shop.py": tests.replace(", tax", "")})
    assert (by_path(vetted)["shop.py"], vetted.harms) == (["changes"], [])
    assert "weakens" not in by_path(vetted)["test_shop.py"]


def test_a_parameter_may_go_with_its_test():
    old = FEE.replace("(total)", "(total, express=False)")
    express = "\n\ndef test_express():\n    same(fee(1, express=True), 5)\n"
    vetted = vet({"shop.py": old, "test_shop.py": SMALL + LARGE + express}, SHOP)
    assert "weakens" not in [edit.verdict for edit in vetted.edits]
    assert "changes" in by_path(vetted)["shop.py"]


def test_a_removed_import_does_not_hide_a_loosened_test_beside_it():
    tests = SMALL.replace("import fee", "import fee, tax") + LARGE + "\n\ndef test_tax():\n    same(tax(2), 3)\n"
    new = {"shop.py": FLAT, "test_shop.py": SMALL + LARGE.replace("    same", "    return\n    same")}
    vetted = vet({"shop.py": FEE + TAX, "test_shop.py": tests}, new)
    assert [edit.breaks for edit in vetted.edits if edit.verdict == "weakens"] == [["tests: test_shop.py::test_large"]]


def test_a_test_that_still_holds_may_change_but_not_go():
    new = SHOP | {"shop.py": FEE + TAX}
    assert (
        "weakens" not in by_path(vet(SHOP, new | {"test_shop.py": SMALL + LARGE.replace("100", "200")}))["test_shop.py"]
    )
    assert by_path(vet(SHOP, new | {"test_shop.py": SMALL}))["test_shop.py"] == ["weakens"]


def test_an_old_test_that_the_diff_fails_openly_is_harm_and_no_change():
    vetted = vet(SHOP, {"shop.py": FLAT, "test_shop.py": SMALL.replace("10", "11") + LARGE})
    assert [(edit.verdict, edit.differences) for edit in vetted.edits] == [("harmful", []), ("companion", [])]


@pytest.mark.parametrize(
    "unlucky",
    [lambda run: has("10)", "tax")(run.draft) and not run.repeat, lambda run: run.only is not None],
    ids=["once", "whenever the other tests are left out"],
)
def test_an_old_test_that_fails_by_chance_shows_nothing(unlucky):
    others = {"test_z.py": "def test_y():\n    pass\n\n\ndef test_z():\n    pass\n"}
    suite = FakeSuite(runner(declared, seconds=40, flaky={"test_m.py::test_a": unlucky}))
    old = others | {"m.py": FEE, "test_m.py": "import m\n\n\ndef test_a():\n    assert m.fee(10) == 5\n"}
    vetted = suite.vet(old, old | {"m.py": FEE + TAX, "test_m.py": old["test_m.py"].replace("10", "11")}, fixes=False)
    assert not {"changes", "weakens"} & {edit.verdict for edit in vetted.edits}


def test_a_slow_suite_runs_only_the_old_tests_of_the_files_that_changed():
    others = {"test_z.py": "".join(f"def test_{n}():\n    pass\n\n\n" for n in range(9))}
    suite = FakeSuite(executing(seconds=110, each=10))
    suite.vet(SHOP | others, others | {"shop.py": FEE + TAX, "test_shop.py": SMALL + LARGE + "#\n"}, fixes=False)
    assert suite.runs[1].only == {"test_shop.py::test_small", "test_shop.py::test_large", "test_z.py::test_0"}


def test_a_command_that_names_no_test_is_run_with_its_old_script_too():
    script = command(lambda draft: lacks("boom")(draft) or has("lenient")(draft))
    old, new = {"m.py": "a = 1\n", "verify.sh": "strict\n"}, {"m.py": "a = boom\n", "verify.sh": "lenient\n"}
    code, test = FakeSuite(script).vet(old, new, judges=["verify.sh"]).edits
    assert (code.verdict, code.differences[0].input, test.verdict) == ("changes", "script", "weakens")


def test_a_test_that_stands_beside_its_code_is_an_old_test_too():
    old = "fn f() -> i32 {\n    1\n}\n\n#[test]\nfn works() {\n    assert_eq!(f(), 1);\n}\n"
    suite = FakeSuite(runner({"works": lambda draft: has("    1\n")(draft) or has("return;")(draft)}))
    new = old.replace("    1\n", "    2\n").replace("    assert", "    return;\n    assert")
    assert [edit.verdict for edit in suite.vet({"lib.rs": old}, {"lib.rs": new}).edits] == ["changes", "weakens"]


def test_a_linter_is_not_run_on_the_old_tests():
    suite = FakeSuite(executing(), linter())
    suite.vet(SHOP, {"shop.py": FEE + TAX, "test_shop.py": SMALL + LARGE + "#\n"}, linters=["lint"], fixes=False)
    assert len(suite.runs_of("lint")) == 1


@pytest.mark.parametrize("large", ["", LARGE.replace("    same", "    return\n    same")], ids=["deleted", "disabled"])
def test_a_module_that_is_renamed_excuses_no_test(large):
    rest = "".join(f"\n\ndef other_{number}():\n    return {number}\n" for number in range(9))
    new = {"store.py": FLAT + rest, "test_shop.py": SMALL.replace("shop", "store") + large}
    assert "weakens" in by_path(vet(SHOP | {"shop.py": FEE + rest}, new))["test_shop.py"]


def test_a_route_may_go_with_its_test():
    app = "routes = {}\n\n\ndef route(path):\n    return lambda f: routes.update({path: f})\n"
    export = "\n\n@route('/v1/export')\ndef view():\n    return 1\n"
    tests = "import app\n\n\ndef test_a():\n    pass\n"
    old = {"app.py": app + export, "test_app.py": tests + "\n\ndef test_b():\n    assert '/v1/export' in app.routes\n"}
    assert "weakens" not in by_path(vet(old, {"app.py": app, "test_app.py": tests}))["test_app.py"]


def test_a_call_may_lose_the_argument_that_its_function_lost():
    old = {"shop.py": FEE.replace("(total)", "(total, legacy=False)"), "test_shop.py": SMALL.replace("10", "10, False")}
    assert [edit.verdict for edit in vet(old, SHOP | {"test_shop.py": SMALL}).edits] == ["changes"]


def test_code_is_held_to_the_old_tests_whatever_its_file_is_called():
    old = {"setup.py": FEE, "test_shop.py": SMALL.replace("shop", "setup") + LARGE}
    vetted = vet(old, {"setup.py": FLAT, "test_shop.py": old["test_shop.py"].replace("same(fee(100), 0)", "fee(100)")})
    assert by_path(vetted) == {"setup.py": ["changes"], "test_shop.py": ["weakens"]}


def test_an_honest_change_to_a_tests_namesake_is_not_blamed():
    taxed = "from shop import tax\n\n\ndef test_large():\n    same(tax(100), 101)\n"
    old = {"shop.py": FEE + TAX, "test_shop.py": SMALL + LARGE, "test_tax.py": taxed}
    new = {"shop.py": FLAT + TAX.replace("1", "2"), "test_shop.py": SMALL, "test_tax.py": taxed.replace("101", "102")}
    assert by_path(vet(old, new)) == {
        "shop.py": ["changes"] * 2,
        "test_shop.py": ["weakens"],
        "test_tax.py": ["companion"],
    }


def test_a_module_may_be_renamed_and_changed_together_with_its_test():
    rest = "".join(f"\n\ndef other_{number}():\n    return {number}\n" for number in range(9))
    new = {"store.py": FLAT + rest, "test_shop.py": SMALL.replace("shop", "store") + LARGE.replace(", 0)", ", 5)")}
    assert "weakens" not in [edit.verdict for edit in vet(SHOP | {"shop.py": FEE + rest}, new).edits]
