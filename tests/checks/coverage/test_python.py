"""The probe, inside real runs of pytest, unittest and plain scripts."""

import ast
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks.coverage.probe.statements import Marked, most_slots
from burnish.checks.coverage.python import read_records

from support.measuring import failed, measure, never_ran

PYTEST, UNITTEST = "python -m pytest -q", "python -m unittest"
CALC = '''"""Sums."""
LIMIT = 3


def add(a, b):
    if a > LIMIT:
        return 0  # pragma: no cover
    return a + b


def half(a):
    return a / 2


def shared():
    return 1


if __name__ == "__main__":
    print(half(4))
'''
TESTS = """import os, subprocess, sys, unittest
import calc
class T(unittest.TestCase):
    @classmethod
    def setUpClass(cls): calc.shared()
    def test_add(self): self.assertEqual(calc.add(1, 2), 3)
    def test_child(self):
        self.assertEqual(subprocess.check_output([sys.executable, calc.__file__], env={"PYTHONPATH": "."}), b"2.0\\n")
"""
FILES = {"calc.py": CALC, "unused.py": "X = 1\n", "test_calc.py": TESTS}
TRACED = ["calc.py", "unused.py"]


def assert_traced(report):
    add, child = sorted(report.cases)
    tests = {statement.line: statement.tests for statement in report.coverage.files["calc.py"]}
    assert [tests[line] for line in (2, 7, 8, 12, 16, 20)] == [None, set(), {add}, {child}, None, {child}]
    assert (never_ran(report, "calc.py"), never_ran(report, "unused.py")) == ([7], [1])
    assert (report.findings, report.coverage.remedy, set(report.seconds)) == ([], "", {add, child})


@pytest.mark.parametrize("line", [f"PYTHONPATH=. {PYTEST}", UNITTEST])
def test_each_statement_has_the_tests_that_ran_it(project, either_way, line):
    report = measure(project, line, FILES, TRACED)
    assert_traced(report)
    assert not report.coverage.is_the_checks_own


@pytest.mark.parametrize("line", [f"{PYTEST} -p xdist -n 2", f"python -m compileall -q . && sh -c '{PYTEST}'"])
def test_workers_and_compiled_files_hide_nothing(project, line):
    assert_traced(measure(project, line, FILES, TRACED))


def test_the_projects_own_coverage_keeps_its_figures(project):
    line = f"coverage run --branch -m {UNITTEST[10:]} 2>/dev/null; coverage report -m; exit 1"
    plain, traced = measure(project, line, FILES), measure(project, line, FILES, TRACED)
    assert "TOTAL" in plain.findings[0].message
    assert (traced.findings, traced.coverage.is_the_checks_own) == (plain.findings, True)


@pytest.mark.parametrize("ending", ["", "raise KeyError(1)\n", "import broken\n", "import os; os._exit(3)\n"])
def test_a_plain_script_is_traced_and_ends_as_it_would(project, ending):
    files = FILES | {"check.py": f"import calc\ncalc.add(1, 2)\n{ending}", "broken.py": "def f(:\n"}
    plain = measure(project, "python check.py", files)
    traced = measure(project, "python check.py", files, [*TRACED, "check.py", "broken.py"])
    assert (traced.findings, never_ran(traced, "calc.py")) == (plain.findings, [7, 12, 16, 20])
    assert never_ran(traced, "check.py") == []


@pytest.mark.parametrize("line", ["ruff check --isolated --select F", "python -c pass", "true"])
def test_a_command_that_runs_none_of_the_code_gives_no_coverage(project, line):
    assert measure(project, line, FILES, TRACED).coverage is None


def test_a_runner_out_of_reach_works_as_ever_and_claims_nothing(project):
    files = FILES | {"run.sh": f"PYTHONPATH=. {PYTEST}\n"}
    report = measure(project, "sh run.sh", files, TRACED)
    assert (len(report.cases), report.coverage.files, "PYTHONPATH" in report.coverage.remedy) == (2, {}, True)
    chosen = ["test_calc.py::T::test_add"]
    assert measure(project, "sh run.sh", files, only=chosen).cases == chosen


def test_a_file_that_ran_without_marks_is_not_said_never_to_have_run(project):
    files = {"calc.py": CALC, "test_calc.py": "import runpy\ndef test(): runpy.run_path('calc.py')\n"}
    coverage = measure(project, PYTEST, files, ["calc.py"]).coverage
    assert (coverage.files, "import them" in coverage.remedy) == ({}, True)


@pytest.mark.parametrize(
    "body", ["pickle.dumps(calc.add.__code__.co_consts)", "while 1 in calc.half.__code__.co_consts: pass"]
)
def test_a_run_that_tracing_fails_or_stalls_is_made_again_without(project, body):
    tests = f"import calc, pickle, unittest\nclass T(unittest.TestCase):\n    def test(self):\n        {body}\n"
    report = measure(project, UNITTEST, {"calc.py": CALC, "test_calc.py": tests}, ["calc.py"], timeout=4)
    assert (report.findings, report.coverage.files, bool(report.coverage.remedy)) == ([], {}, True)


CLASS = "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n    def test_ab(self): pass\n"
SUITE = {
    "tests/__init__.py": "",
    "tests/test_one.py": CLASS,
    "tests/test_two.py": CLASS,
    "tests/test_broken.py": "import absent\n",
}


@pytest.mark.parametrize(
    ("line", "name", "broken"),
    [
        (PYTEST, "tests/test_one.py::T::test_a", "tests/test_broken.py"),
        (UNITTEST, "tests.test_one.T.test_a", "tests.test_broken"),
        (
            f"{UNITTEST} -v tests.test_broken tests/test_one.py tests.test_two",
            "tests.test_one.T.test_a",
            "tests.test_broken",
        ),
    ],
)
def test_a_module_that_does_not_load_is_a_gap_and_only_its_own_tests_meet_it(project, line, name, broken):
    whole = measure(project, line, SUITE)
    assert (len(whole.cases), whole.complete, whole.gaps, failed(whole)) == (4, False, (broken,), [broken])
    few = measure(project, line, SUITE, only=[name])
    assert (few.cases, few.complete, few.selectable) == ([name], True, True)
    lost = measure(project, line, SUITE, only=[name.replace("one", "broken")])
    assert (lost.cases, lost.loaded, failed(lost)) == ([], False, [broken])


def test_a_folder_whose_conftest_does_not_load_is_a_gap_unless_the_run_stops_there(project):
    files = {"test_a.py": CLASS, "deep/er/conftest.py": "import absent\n", "deep/er/test_b.py": CLASS}
    assert measure(project, PYTEST, files).gaps == ("deep/er/",)
    assert measure(project, f"{PYTEST} -x", files).gaps == ()


def test_any_number_of_tests_can_be_chosen_and_each_runs_with_all_its_parameters(project):
    many = "".join(f"def test_{n}(): pass\n" for n in range(300))
    tests = f"import pytest\n{many}@pytest.mark.parametrize('x', ['a::b/c', '] or ['])\ndef test_p(x): pass\n"
    chosen = {f"sub/test_m.py::test_{n}" for n in range(250)} | {"sub/test_m.py::test_p[a::b/c]"}
    report = measure(project, f"cd sub && {PYTEST}", {"sub/test_m.py": tests}, only=chosen)
    assert set(report.cases) == chosen | {"sub/test_m.py::test_p[] or []"}


def test_discovery_does_not_import_the_files_that_hold_no_chosen_test(project):
    files = SUITE | {"tests/test_two.py": "import os\nos._exit(9)\n"}
    assert measure(project, UNITTEST, files, only=["tests.test_one.T.test_a"]).complete


def test_two_of_unittests_tests_of_one_name_each_have_a_verdict(project):
    tests = """import unittest
class T(unittest.TestCase):
    def runTest(self): self.assertEqual(self.n, 1)
def load_tests(*_):
    cases = [T(), T()]
    cases[0].n, cases[1].n = 1, 2
    return unittest.TestSuite(cases)
"""
    for only in (None, ["test_t.T.runTest #2"]):
        report = measure(project, UNITTEST, {"test_t.py": tests}, only=only)
        assert (report.cases, failed(report)) == (["test_t.T.runTest"], ["test_t.T.runTest #2"])


def test_the_tests_that_a_test_runs_are_left_alone(project):
    outer = """import subprocess, sys, unittest
class T(unittest.TestCase):
    def test(self):
        self.assertIn(b"Ran 2 tests", subprocess.run([sys.executable, "-m", "unittest", "inner"], stderr=-1).stderr)
"""
    report = measure(project, UNITTEST, {"test_o.py": outer, "inner.py": CLASS}, only=["test_o.T.test"])
    assert (report.cases, report.findings) == (["test_o.T.test"], [])


@pytest.mark.parametrize(
    ("source", "spans"),
    [
        ('"""Doc."""\nfrom __future__ import annotations\nx = [\n  1,\n]', "3-5"),
        ("@a\ndef f(\n  x,\n):\n  # why\n\n  'Doc.'\n  global y\n  z: int\n  ...", "1-4"),
        ("class A:\n  @b\n  def f(): pass\n  x: int", "1-1 2-3 3-3 4-4"),
        ("if a: b\nelif c:\n  d; e\nelse:\n  f", "1-1 1-1 2-2 3-3 3-3 5-5"),
        ("try:\n  a\nexcept (\n  B\n):\n  c\nexcept:\n  d\nfinally:\n  e", "1-1 2-2 3-5 6-6 7-7 8-8 10-10"),
        ("match a:\n  case 1:\n    b\n  case _: c", "1-1 2-2 3-3 4-4 4-4"),
    ],
)
def test_a_statement_spans_its_lines_and_a_compound_one_its_header(source, spans):
    assert " ".join(f"{line}-{end}" for line, end, _ in Marked(source.encode(), 0).statements) == spans


@pytest.mark.parametrize("module", [ast, os, re])
def test_real_code_compiles_with_its_marks_and_keeps_its_docstring(module):
    source = Path(module.__file__).read_bytes()
    marked = Marked(source, 0)
    compile(marked.tree, "marked", "exec")
    assert ast.get_docstring(marked.tree, clean=False) == ast.get_docstring(ast.parse(source), clean=False)
    assert max(slot for _, _, slot in marked.statements) < most_slots(source)


@given(st.text())
def test_a_damaged_record_costs_no_other(junk):
    assert list(read_records(f'{junk}\n{{"test": "t", "slots": [1, "x"]}}\n{{"te'))[-1] == ("t", [1])
