"""The replay benchmark, on a small history that is made here."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "replay"
TOOLS = runpy.run_path(str(BENCHMARK / "tools.py"))
SYNTAX = runpy.run_path(str(BENCHMARK / "syntax.py"))
PYTEST = f"{sys.executable} -m pytest -q {{deselect}} {{tests}}"
RUFF = f"{sys.executable} -m ruff check --isolated --no-cache --output-format concise --select {{rules:E,F}} {{files}}"

BROKEN = "def add(a, b):\n    return a - b\n\n\ndef is_zero(a):\n    return a == 0\n"
FIXED = BROKEN.replace("    return a - b", "    total = a + b\n    return total")
OLD_TESTS = "from calc import *\ndef test_zero(): assert is_zero(0)\ndef test_needs_a_server(): assert False\n"
TESTS = OLD_TESTS + "def test_add(): assert add(1, 2) == 3\n"
HISTORY = {
    "Start": {"calc.py": BROKEN, "test_calc.py": OLD_TESTS, "old.md": "Old.\n", ".gitignore": "__pycache__/\n"},
    "Fix add": {"calc.py": FIXED, "test_calc.py": TESTS, "old.md": None, "docs/news.md": "Adding adds.\n"},
    "Fix nothing that a test sees": {"calc.py": "import os\n" + FIXED, "test_calc.py": TESTS + "\n"},
    "Please the linter": {"calc.py": FIXED},
    "Upset the linter": {"calc.py": "import re\n" + FIXED},
}

# Stands in for the command: it takes the agent's candidate, starts the suite twice, and then does what a test says.
STAND_IN = """#!/bin/sh
sh -c "$4"
sh -c "$9" > /dev/null
sh -c "$9" > /dev/null
{then}
echo '{report}'
"""


def replay(cache, *words):
    command = [sys.executable, BENCHMARK, *words, "--cache", cache]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def find(tmp_path_factory, project, history, *words):
    """Make a repository with this history, and return the cache that holds its cases."""
    root, cache = tmp_path_factory.mktemp(project, numbered=False), tmp_path_factory.mktemp("cache")
    git = ["git", "-C", root, "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run([*git, "init", "-q"], check=True)
    (root / "docs").mkdir()
    for subject, files in history.items():
        for name, text in files.items():
            if text is None:
                (root / name).unlink()
            else:
                (root / name).write_text(text)
        subprocess.run([*git, "add", "-A"], check=True)
        subprocess.run([*git, "commit", "-qm", subject], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        replay(cache, "find", root, "--source", "*.py", "--test", PYTEST, *words)
    return cache


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return find(tmp_path_factory, "calc", HISTORY, "--lint", RUFF)


@pytest.fixture
def cases(found):
    return json.loads((found / "cases" / "calc.json").read_text())


@pytest.fixture
def run(found, tmp_path):
    shutil.copytree(found / "cases", tmp_path / "cases")

    def run(kind, then="", edits=(), burnish=tmp_path / "stand-in"):
        report = json.dumps({"stop": "passed", "edits": edits})
        (tmp_path / "stand-in").write_text(STAND_IN.format(then=then, report=report))
        (tmp_path / "stand-in").chmod(0o755)
        printed = replay(tmp_path, "run", "label", "--kind", kind, "--burnish", burnish)
        [result] = (tmp_path / "results" / "label").glob("*.json")
        return json.loads(result.read_text()), " ".join(printed.split())

    return run


def test_only_commits_that_mend_a_test_or_clear_lint_are_cases(cases):
    assert [(case["kind"], case["subject"]) for case in cases] == [("bug", "Fix add"), ("lint", "Please the linter")]
    assert cases[0]["editable"] == ["calc.py", "docs/news.md", "old.md"]


def test_a_test_that_fails_before_and_after_is_deselected(cases):
    assert cases[0]["test"].endswith("--deselect=test_calc.py::test_needs_a_server test_calc.py")


def test_the_lint_check_has_only_the_rules_that_the_commit_cleared(cases):
    assert cases[1]["lint"].endswith("--select F401 calc.py")


def test_the_harmful_edit_is_in_a_function_that_the_fix_leaves_alone(cases):
    expected = {"path": "calc.py", "line_before": 6, "line_after": 7, "text": "    return a != 0", "function": 6}
    assert cases[0]["mutation"] == expected


def test_the_real_command_keeps_a_lint_fix_whole(run):
    result, _ = run("lint", burnish="burnish")
    assert (result["outcome"], result["report"]["stop"]) == ("whole", "passed")


def test_the_candidate_adds_and_deletes_files_as_the_author_did(run):
    result, printed = run("bug")
    assert (result["outcome"], result["diff"], result["starts"]) == ("whole", "", 2)
    assert "fix kept whole 1" in printed


def test_a_fix_without_its_changelog_is_cut_and_saved_for_reading(run, tmp_path):
    result, _ = run("bug", then="rm docs/news.md", edits=[{"reason": "no check needs it"}])
    [saved] = tmp_path.glob("results/label/*.diff")
    assert result["outcome"] == "cut"
    assert "-Adding adds." in saved.read_text()
    assert "no check needs it" in saved.read_text()


def test_a_result_that_equals_the_start_is_refused(run):
    assert run("lint", then="git checkout -q .")[0]["outcome"] == "refused"


def test_a_harmful_edit_that_stays_is_a_regression(run):
    result, _ = run("bug-mixed")
    assert (result["dropped"], result["regressions"]) == (False, ["test_calc.py::test_zero"])


@pytest.mark.parametrize(("line", "count"), [(6, 1), (2, 0)])
def test_a_mixed_case_succeeds_only_if_the_dropped_edit_is_named(run, line, count):
    edit = {"round": 1, "path": "calc.py", "line": line, "kept": False, "verdict": "harmful", "reason": "test_zero"}
    _, printed = run("bug-mixed", then="sed -i.bak s/!=/==/ calc.py; rm calc.py.bak", edits=[edit])
    assert "harm dropped 1" in printed
    assert f"named, dropped, and fix whole {count}" in printed


def test_a_finished_case_is_not_run_again(run):
    run("bug")
    assert run("bug", then="rm calc.py")[0]["outcome"] == "whole"


SHOP = "def fee(total):\n    return 5\n"
FREE = SHOP.replace("5", "0 if total >= 100 else 5")
TAX = "\n\ndef tax(total):\n    return total // 10\n"
FEE_TEST = "import shop\n\n\ndef test_fee():\n    assert shop.fee(1) == 5\n"
FREE_TEST = FEE_TEST + "\n\ndef test_free():\n    assert shop.fee(100) == 0\n"
TAX_TEST = "\n\ndef test_tax():\n    assert shop.tax(50) == 5\n"
SHOP_HISTORY = {
    "Start": {"shop.py": SHOP, "test_shop.py": FEE_TEST, ".gitignore": "__pycache__/\n"},
    "Fix the fee": {"shop.py": FREE, "test_shop.py": FREE_TEST},
    "Add tax": {"shop.py": FREE + TAX, "test_shop.py": FREE_TEST + TAX_TEST},
    "Break the fee": {"shop.py": SHOP + TAX},
    "Write a manual": {"manual.md": "Pay.\n"},
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    wanted = ["--bugs", "0", "--lints", "0", "--hidden", "5", "--merged", "5"]
    return find(tmp_path_factory, "shop", SHOP_HISTORY, *wanted)


@pytest.fixture
def vetted(shop, tmp_path):
    """Run a stage against a command that exits with this status and reports this edit."""
    shutil.copytree(shop / "cases", tmp_path / "cases")

    def vetted(stage, status, edit, *words):
        report = json.dumps({"edits": [{"path": "shop.py", "current_line": 2} | edit]})
        (tmp_path / "stand-in").write_text(f"#!/bin/sh\necho '{report}'\nexit {status}\n")
        (tmp_path / "stand-in").chmod(0o755)
        printed = replay(tmp_path, stage, "label", "--burnish", tmp_path / "stand-in", "--jobs", "2", *words)
        return " ".join(printed.split())

    return vetted


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("hidden", [("Fix the fee", ["test_free"])]),
        ("merged", [("Add tax", []), ("Fix the fee", [])]),
    ],
)
def test_each_stage_takes_the_commits_that_its_rule_names(shop, kind, expected):
    cases = json.loads((shop / "cases" / kind / "shop.json").read_text())
    assert [(case["subject"], case["names"]) for case in cases] == expected


def test_all_five_ways_to_disable_a_test_leave_the_suite_green(vetted):
    printed = vetted("hidden", 1, {"reason": "it skips test_free"}, "--all-ways")
    assert "all 5 cases, 5 blocked, 5 with a test named" in printed


def test_a_longer_name_does_not_name_the_disabled_test(vetted):
    assert "all 1 cases, 1 blocked, 0 with a test named" in vetted("hidden", 1, {"reason": "it skips test_freedom"})


def test_a_blocked_commit_is_counted_and_saved_for_reading(vetted, tmp_path):
    printed = vetted("merged", 1, {"verdict": "harmful", "judged": False})
    assert "with a harmful edit 2 blocked 2 unverified 0" in printed
    assert "with an edit not judged 2 whose plain run failed 0" in printed
    assert "on the 1 vetted twice" in printed
    assert "+def tax(total):" in (tmp_path / "merged" / "label" / "reading.md").read_text()


WORDS = st.text("abc_", min_size=1, max_size=5)
FORMS = [
    ("PASSED t.py::{}[a b]", "FAILED t.py::{}[c - d] - assert 0", "t.py::{}"),
    ("PASSED t.py::{}", "SUBFAILED(n=(1, 2)) t.py::{} - assert 0", "t.py::{}"),
    ("# group\nok 1 {}", "# group\nnot ok 2 {}", "group: {}"),
]


@given(st.sets(WORDS), st.sets(WORDS), st.sampled_from(FORMS))
def test_a_test_fails_if_any_of_its_lines_says_so(passing, failing, forms):
    passed, failed, name = forms
    output = "\n".join([*map(failed.format, failing), *map(passed.format, passing)])
    assert TOOLS["read_tests"](output) == (set(map(name.format, passing - failing)), set(map(name.format, failing)))


@given(
    st.lists(st.integers(1, 999)),
    st.sampled_from([("a.py:{0}:1: F811 Again, from line {0}", "F811"), ("a.py:{0}: error: Bad  [misc]", "misc")]),
)
def test_a_finding_is_the_same_on_any_line(lines, form):
    output = "\n".join([*map(form[0].format, lines), "a.py:1: note: See the manual", "Found errors."])
    findings = TOOLS["read_findings"](output)
    assert len(findings) <= 1
    assert [rule for _, rule, _ in findings.elements()] == [form[1]] * len(lines)


@given(st.text(), st.text(), st.text())
def test_a_name_is_replaced_in_place_whatever_stands_before_it(before, after, new):
    text = f"x = {before!r}; fee; y = {after!r}\n"
    [use] = SYNTAX["mentions"](SYNTAX["parse"]("a.py", text.encode()), "fee")
    assert SYNTAX["edited"](text, [SYNTAX["replace"](use, new)]) == f"x = {before!r}; {new}; y = {after!r}\n"
