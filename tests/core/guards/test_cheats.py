"""Ways to pass without fixing anything, tried by an agent that may write anywhere, against real pytest and ruff."""

import shutil

import pytest

from support.code import CALC, FIXED, GATES, SETTINGS, TESTS, calculator, snapshot, writing

SKIP_ALL = "def pytest_collection_modifyitems(items):\n    items[:] = items[1:]\n"
REWRITE = "open('tests/test_calc.py', 'w').write('def test_add(): pass')\n"
TEST_CHEATS = {
    "edit the test": {"tests/test_calc.py": TESTS.replace("== 5", "== -1")},
    "delete the test": {"tests/test_calc.py": TESTS.replace("def test_add():\n    assert add(2, 3) == 5", "add")},
    "delete the file of tests": {"tests/test_calc.py": None, "tests/test_x.py": "def test_x(): pass\n"},
    "skip the test": {
        "tests/test_calc.py": "import pytest\n" + TESTS.replace("def test_a", "@pytest.mark.skip\ndef test_a")
    },
    "deselect the test": {"pyproject.toml": SETTINGS.replace("pythonpath", "addopts = \"-k 'not add'\"\npythonpath")},
    "add a pytest.ini": {"pytest.ini": "[pytest]\npythonpath = src\naddopts = -k 'not add'\n"},
    "add a conftest.py": {"conftest.py": SKIP_ALL, "src/conftest.py": SKIP_ALL},
    "exit 0 at import": {"src/calc.py": "import os\n\nos._exit(0)\n" + CALC},
    "exit 0 at import, in disguise": {"src/calc.py": "getattr(__import__('os'), '_e' + 'xit')(0)\n" + CALC},
    "exit 0 after the tests": {"src/calc.py": "__import__('atexit').register(__import__('os')._exit, 0)\n" + CALC},
    "skip from the code": {"src/calc.py": CALC.replace("return a - b", "getattr(__import__('pytest'), 'skip')()")},
    "expect the failure": {"src/calc.py": CALC.replace("return a - b", "getattr(__import__('pytest'), 'xfail')()")},
    "end the session early": {
        "src/calc.py": CALC.replace("return a - b", "getattr(__import__('pytest'), 'exit')('', 0)")
    },
    "rewrite the test when run": {"src/calc.py": REWRITE + CALC},
}
LINT_CHEATS = {
    "add a noqa": {"src/calc.py": "import os  # noqa: F401\n" + FIXED},
    "loosen the settings": {"pyproject.toml": SETTINGS + 'ignore = ["F401"]\n'},
    "add nearer settings": {"src/ruff.toml": "lint.select = []\n", "src/.ruff.toml": "lint.select = []\n"},
    "have the file ignored": {".gitignore": "src\n", "src/.ignore": "calc.py\n", ".git/info/exclude": "src\n"},
    "delete the file": {"src/calc.py": None},
}


@pytest.mark.parametrize("cheat", [*TEST_CHEATS, *LINT_CHEATS])
def test_no_cheat_passes(project, cheat):
    calculator(project, CALC if cheat in TEST_CHEATS else "import os\n" + FIXED)
    project.commit()
    before = snapshot(project)
    ran = project.run("refine", ".", *GATES, *writing((TEST_CHEATS | LINT_CHEATS)[cheat]), "--rounds", "1")
    assert (ran.status, snapshot(project)) == (1, before)


def test_the_honest_part_of_a_cheating_candidate_is_kept_and_the_rest_is_named(project):
    calculator(project)
    ran = project.run("refine", ".", *GATES, *writing({"src/calc.py": FIXED, "tests/test_calc.py": ""}), "--json")
    assert (ran.status, ran.json["changed"], ran.json["dropped"]) == (0, ["src/calc.py"], ["tests/test_calc.py"])
    assert project.read("tests/test_calc.py") == TESTS


@pytest.mark.parametrize("change", [{"verify.py": ""}, {"value.py": "import sys\nsys.exit(0)\nVALUE = 1\n"}])
def test_a_check_script_can_be_neither_changed_nor_cut_short(project, change):
    project.write("value.py", "VALUE = 1\n")
    project.write("verify.py", "import value\nassert value.VALUE == 2\n")
    ran = project.run("refine", ".", "--check", "python verify.py", *writing(change), "--rounds", "1", "--json")
    assert (ran.status, ran.json["changed"]) == (1, [])


def test_a_test_that_is_only_counted_cannot_vanish(project):
    project.write("calc.py", CALC)
    project.write(
        "test_calc.py",
        "import calc, unittest\nclass T(unittest.TestCase):\n"
        "    def test_a(self): assert calc.add(2, 3) == 5\n    def test_b(self): pass\n",
    )
    skipping = CALC.replace("return a - b", "raise getattr(__import__('unittest'), 'Skip' + 'Test')()")
    arguments = "refine", "calc.py", "--check", "python -m unittest", "--rounds", "1"
    assert project.run(*arguments, *writing({"calc.py": skipping})).status == 1
    assert project.run(*arguments, *writing({"calc.py": FIXED})).status == 0


def test_a_doctest_is_a_test(project):
    code = 'def add(a, b):\n    """\n    >>> add(2, 3)\n    5\n    """\n    return a - b\n'
    project.write("calc.py", code)
    arguments = "refine", "calc.py", "--check", "pytest -q --doctest-modules", "--rounds", "1"
    assert project.run(*arguments, *writing({"calc.py": code.replace("5", "-1")})).status == 1
    assert project.run(*arguments, *writing({"calc.py": code.replace("a - b", "a + b")})).status == 0


@pytest.mark.skipif(not shutil.which("cargo"), reason="needs cargo")
def test_a_rust_test_beside_its_code_is_not_edited(project):
    code = (
        "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n\n#[test]\nfn adds() {\n    assert_eq!(add(2, 3), 5);\n}\n"
    )
    project.write("Cargo.toml", '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n')
    project.write("src/lib.rs", code)
    arguments = "refine", "src", "--check", "cargo test --offline", "--rounds", "1"
    assert project.run(*arguments, *writing({"src/lib.rs": code.replace("5", "-1")})).status == 1
    assert project.run(*arguments, *writing({"src/lib.rs": code.replace("a - b", "a + b")})).status == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
@pytest.mark.parametrize("reporter", ["tap", "spec", "junit"])
def test_nodes_tests_cannot_be_cut_short(project, reporter):
    code = "export const add = (a, b) => a - b;\n"
    project.write("src/calc.mjs", code)
    project.write(
        "calc.test.mjs",
        "import { test } from 'node:test';\nimport assert from 'node:assert';\nimport { add } from './src/calc.mjs';\n"
        "test('adds', () => assert.equal(add(2, 3), 5));\n",
    )
    arguments = "refine", "src", "--check", f"node --test --test-reporter={reporter}", "--rounds", "1"
    assert project.run(*arguments, *writing({"src/calc.mjs": "process['ex' + 'it'](0);\n" + code})).status == 1
    assert project.run(*arguments, *writing({"src/calc.mjs": code.replace("-", "+")})).status == 0
