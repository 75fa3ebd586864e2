"""The ratchet for code, through real pytest."""

import subprocess
import sys

import pytest

from burnish import Finding, Report, checks, refine

from support.code import CALC, FIXED, TESTS, calculator, writing

PYTEST = "--check", "pytest -q"
MINIMAL = *PYTEST, "--trim", "minimal"


def once(project, code, *arguments):
    return project.run("refine", "src", *writing({"src/calc.py": code}), "--rounds", "1", "--json", *arguments)


def test_failing_tests_after_a_syntax_error_are_progress_and_not_the_reverse(project):
    broken = CALC.replace("half(a):", "half(a)")
    calculator(project, broken)
    assert (once(project, CALC, *PYTEST).outcomes, project.read("src/calc.py")) == (["kept"], CALC)
    assert (once(project, broken, *PYTEST).outcomes, project.read("src/calc.py")) == (["rejected"], CALC)


def test_getting_further_under_x_is_progress(project):
    calculator(project, CALC.replace("a / 2", "a / 3"))
    ran = once(project, FIXED.replace("a / 2", "a / 3"), "--check", "pytest -qx")
    assert (ran.outcomes, [finding["rule"] for finding in ran.json["findings"]]) == (
        ["kept"],
        ["tests/test_calc.py::test_half"],
    )


def test_trimming_reruns_only_the_tests_concerned_then_all_once(project, tmp_path):
    calculator(project)
    project.write("tests/test_slow.py", f"def test_slow():\n    open({str(tmp_path / 'runs')!r}, 'a').write('x')\n")
    assert (
        once(project, FIXED.replace("a * 2", "a * 3").replace("a / 2", "a * 0.5"), *PYTEST, "--no-sandbox").status == 0
    )
    assert (tmp_path / "runs").read_text() == "xxx"  # the start, the whole candidate, and what was kept


@pytest.mark.parametrize("fails_on", ["n % 2", "n % 2 == 0", "n == 2"])
def test_a_flaky_test_is_named_and_decides_nothing(project, tmp_path, fails_on):
    calculator(project)
    project.write(
        "tests/test_luck.py",
        f"def test_luck():\n    with open({str(tmp_path / 'n')!r}, 'a') as f:\n"
        f"        f.write('x')\n        n = f.tell()\n    assert not ({fails_on})\n",
    )
    ran = once(project, FIXED + "# Done.\n", *MINIMAL)
    assert (ran.status, ran.json["flaky"], project.read("src/calc.py")) == (0, ["tests/test_luck.py::test_luck"], FIXED)
    assert [finding["rule"] for finding in ran.json["fixed"]] == ["tests/test_calc.py::test_add"]


def test_a_break_that_shows_only_after_other_tests_is_no_flake(project):
    calculator(project)
    project.write("tests/test_calc.py", TESTS + "\n\ndef test_again():\n    assert double(2) == 4\n")
    stateful = FIXED.replace("return a * 2", "double.n = getattr(double, 'n', 1) + 1\n    return a * double.n")
    ran = once(project, stateful, *PYTEST)
    assert (ran.json["flaky"], project.read("src/calc.py")) == ([], FIXED)


def test_since_sets_old_lint_aside_but_not_what_a_candidate_causes(project):
    old = "import os\nimport sys\n\n\ndef f():\n    return sys\n"
    project.write("src/calc.py", old)
    project.commit()
    project.write("src/calc.py", old + "\n\nimport re\n")
    lint = "--check", "ruff check --select F", "--since", "HEAD"
    assert [f["line"] for f in project.run("check", "src", *lint, "--json").json["findings"]] == [9]
    ran = once(project, old.replace("return sys", "return 1") + "\n\n", *lint)
    assert (ran.status, ran.json["ignored"], project.read("src/calc.py")) == (0, 1, old + "\n\n")
    assert "no commit" in project.run("check", "src", *lint[:3], "nowhere").err


def test_an_editable_install_does_not_hide_the_candidate(project, tmp_path):
    project.write("src/pkg/__init__.py", "")
    project.write("src/pkg/value.py", "VALUE = 1\n")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    [packages] = project.folder.glob(".venv/lib/*/site-packages")
    (packages / "__editable__.pkg-0.1.pth").write_text(str(project.folder / "src"))  # as `pip install -e` leaves it
    check = ".venv/bin/python -c 'from pkg.value import VALUE; assert VALUE == 2'"
    assert project.run("refine", "src", "--check", check, *writing({"src/pkg/value.py": "VALUE = 2\n"})).status == 0


def test_a_report_file_that_the_command_names_is_read(project):
    calculator(project, "import os\n" + CALC)
    named = (
        "--check",
        "pytest -qq --junitxml=out.xml >/dev/null",
        "--check",
        "ruff check -q --output-format sarif -o l.sarif",
    )
    findings = project.run("check", "src", *named, "--json").json["findings"]
    assert [finding["rule"] for finding in findings] == ["tests/test_calc.py::test_add", "F401"]


def test_a_functions_cases_are_guarded_like_tests():
    def cases(text):
        return Report([Finding("no b", rule="b")] * ("b" not in text), cases=[name for name in "ab" if name in text])

    assert refine(text="a", checks=[cases], reviser=lambda request: "b").text == "a"
    assert refine(text="a", checks=[cases], reviser=lambda request: "a b").passed


def test_the_library_reviser_is_told_what_was_rejected(project):
    calculator(project)
    requests = []

    async def reviser(request):
        requests.append(request)
        return {"src/calc.py": FIXED if request.rejected else CALC.replace("a * 2", "a * 3")}

    result = refine(paths=["src"], checks=[checks.command("pytest -q")], reviser=reviser, task="Add up.")
    assert (result.passed, result.files, project.read("src/calc.py")) == (True, {"src/calc.py": FIXED}, CALC)
    assert (requests[0].text, requests[0].task, requests[0].gradient[0].line) == (CALC, "Add up.", 5)
    assert "breaks pytest: tests/test_calc.py::test_double" in str(requests[1])


def test_a_chain_of_checkers_cannot_hide_a_failing_test_behind_old_lint(project):
    calculator(project)
    project.write("tests/test_calc.py", "import os\n" + TESTS)
    project.write("Makefile", "test:\n\truff check\n\tpytest -q\n")
    project.write("harness.sh", "echo 'tests/test_calc.py:3: check failed'; exit 1")
    for check in ("ruff check && pytest -q", "make test", "sh harness.sh"):
        assert project.run("check", "src", "--check", check).status == 1


@pytest.mark.parametrize("check", ["ruff check && pytest -q", "make test"])
def test_lint_that_remains_does_not_hide_a_harmful_hunk(project, check):
    code = FIXED.replace("    return a +", "    x = 1\n    return a +").replace(
        "    return a /", "    y = 1\n    return a /"
    )
    calculator(project, code)
    project.write("Makefile", "test:\n\truff check\n\tpytest -q\n")
    once(project, CALC, "--check", check)
    assert "a + b" in project.read("src/calc.py")


def test_a_tests_parameters_may_change(project):
    calculator(project)
    parametrised = "import calc, pytest\n@pytest.mark.parametrize('n', [calc.add(2, 3)])\ndef test_n(n): assert n > 0\n"
    project.write("tests/test_n.py", parametrised)
    assert (once(project, FIXED + "# Done.\n", *MINIMAL).status, project.read("src/calc.py")) == (0, FIXED)


def test_a_check_that_enters_the_project_by_its_absolute_path_enters_the_copy(project):
    calculator(project)
    assert once(project, FIXED, "--check", f"cd {project.folder} && pytest -q").status == 0


def test_a_syntax_error_in_a_protected_file_is_shown(project):
    calculator(project)
    project.write("tests/test_calc.py", "def f(:\n")
    assert once(project, FIXED, "--check", "ruff check").json["findings"][0]["path"] == "tests/test_calc.py"


def test_a_failing_doctest_is_headed_by_its_example(project):
    project.write("test_sums.txt", "Sums.\n\n>>> 1 + 1\n2\n>>> 2 + 2\n5\n")
    [finding] = project.run("check", ".", *PYTEST, "--json").json["findings"]
    assert finding["message"].endswith(": the example `2 + 2` does not give what it shows")
    assert (finding["line"], "Got:\n    4" in finding["hint"]) == (5, True)
