"""Checks that misbehave, as real child processes."""

import sys

import pytest

from support.project import LINT, PYTEST, SPELL, is_running, wait_until
from support.server import in_turn, replacing

FIX = replacing("teh", "the")


@pytest.mark.parametrize(
    "check",
    [
        "no-such-checker {files}",
        "codespell --no-such-flag {files}",
        "ruff check --no-such-flag {files}",
        "pytest --no-such-flag",
        "grep --no-such-flag x {files}",
        "python -m no_such_module",
        "python no_such_script.py",
        "echo 'unclosed",
    ],
)
@pytest.mark.parametrize("source", [["a.md"], ["--task", "Write a note."]])
def test_a_check_that_cannot_start_is_refused_before_any_call(project, server, check, source):
    project.write("a.md", "See teh cat.\n")
    ran = project.refine(*source, "--check", check)
    assert (ran.status, server.calls) == (2, [])
    assert check in ran.err
    assert ran.err.count("\n") == 1


def test_a_collection_error_is_a_finding(project):
    project.write("calc.py", "def add(a, b)\n    return a + b\n")
    project.write("test_calc.py", "from calc import add\n\ndef test_add():\n    assert add(1, 2) == 3\n")
    ran = project.refine("calc.py", "--check", PYTEST, script=replacing("b)\n", "b):\n"))
    assert (ran.status, project.read("calc.py")) == (0, "def add(a, b):\n    return a + b\n")


@pytest.mark.parametrize(
    ("tests", "quoted"),
    [
        (
            "import pytest\n@pytest.fixture\ndef db():\n    raise OSError('no database')\ndef test_a(db): pass\n",
            "no database",
        ),
        ("import not_installed\ndef test_a(): pass\n", "not_installed"),
    ],
)
def test_nothing_is_kept_while_every_test_fails_in_its_set_up(project, tests, quoted):
    code = "import os\n\nVALUE = 1\n"
    project.write("app.py", code)
    project.write("test_app.py", tests)
    ran = project.refine("app.py", "--check", PYTEST, "--check", LINT, script=replacing("import os\n", ""), json=False)
    assert (ran.status, project.read("app.py")) == (1, code)
    assert quoted in ran.out
    assert "the cause may lie outside the draft" in ran.out


def test_a_candidate_that_never_ends_is_killed_with_its_child_and_the_run_goes_on(project, server, tmp_path):
    pid = tmp_path / "child"
    forever = f"import subprocess; open('{pid}', 'w').write(str(subprocess.Popen(['sleep', '600']).pid))\nwhile 1: pass"
    project.write("job.py", "raise SystemExit(1)\n")
    script = in_turn(replacing("raise SystemExit(1)", forever), replacing("SystemExit(1)", "SystemExit(0)"))
    ran = project.refine("job.py", "--check", "python job.py", "--check-timeout", "3", "--no-sandbox", script=script)
    assert (ran.status, ran.outcomes) == (0, ["rejected", "kept"])
    assert "timed out" in server.calls[1].prompt
    wait_until(lambda: not is_running(int(pid.read_text())))


def test_a_child_left_behind_does_not_hold_the_run(project, tmp_path):
    project.write("a.md", "Fine.\n")
    assert project.run("check", "a.md", "--check", f"sleep 600 & echo $! > {tmp_path}/child").status == 0
    wait_until(lambda: not is_running(int((tmp_path / "child").read_text())))


def test_findings_are_found_in_floods_colours_and_invalid_bytes(project):
    project.write("a.md", "See teh cat.\n")
    project.write(
        "noisy.py",
        r"""
import sys
out = sys.stdout.buffer
def flood():
    for _ in range(30):
        out.write(b"noise \xff\xfe\n" * 100_000)
    out.write(b"x" * 5_000_000 + b"\n")
flood()
out.write(b"\x1b[33ma.md\x1b[0m:\x1b[33m1\x1b[0m: \x1b[31mteh\x1b[0m ==> the\n")
flood()
sys.exit(1)
""",
    )
    findings = project.run("check", "a.md", "--json", "--check", "python noisy.py").json["findings"]
    assert [(finding["line"], finding["message"]) for finding in findings] == [(1, "teh ==> the")]


def test_a_formatters_version_is_saved_only_where_it_is_a_fixer(project):
    project.write("a.py", "x=1  # teh value\n")
    formatter, verifier = "ruff format --no-cache {files}", "ruff format --no-cache --check {files}"
    ran = project.refine("a.py", "--check", formatter, "--check", verifier, "--check", SPELL, script=FIX)
    assert (ran.status, project.read("a.py")) == (1, "x=1  # the value\n")
    ran = project.refine("a.py", "--fixer", formatter, "--check", verifier, "--check", SPELL, script=FIX, json=False)
    assert (ran.status, project.read("a.py")) == (0, "x = 1  # the value\n")
    assert "+x = 1  # the value" in ran.out


@pytest.mark.parametrize("command", [["check"], ["refine", "--rounds", "0"]])
def test_a_file_does_not_pass_because_its_check_made_it_right(project, command):
    project.write("a.md", "Hello.\nSee teh cat.\n")
    ran = project.run(*command, "a.md", "--check", "codespell -w {files}")
    assert (ran.status, "codespell rewrites a.md, so it did not judge" in ran.out) == (3, True)
    assert project.read("a.md") == "Hello.\nSee teh cat.\n"


@pytest.mark.parametrize("vandal", ["echo more >> {files}", ": > {files}", "rm {files}"])
def test_a_check_that_damages_the_file_changes_nothing(project, vandal):
    project.write("a.md", "See teh cat.\n")
    ran = project.refine("a.md", "--check", vandal, "--check", SPELL, script=FIX)
    assert (ran.status, project.read("a.md")) == (3, "See the cat.\n")


def test_same_size_edits_within_a_second_are_each_seen(project, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    project.write("calc.py", "def add(a, b):\n    return a - b\n")
    check = f"{sys.executable} -c 'import calc, sys; sys.exit(calc.add(2, 3) != 5)'"
    ran = project.refine("calc.py", "--check", check, script=in_turn(replacing("-", "*"), replacing("-", "+")))
    assert (ran.status, project.read("calc.py")) == (0, "def add(a, b):\n    return a + b\n")


def test_a_package_on_the_import_path_does_not_hide_the_candidate(project, monkeypatch):
    project.write("src/pkg/__init__.py", "VALUE = 1\n")
    monkeypatch.setenv("PYTHONPATH", str(project.folder / "src"))
    check = "python -c 'import pkg; assert pkg.VALUE == 2'"
    assert project.refine("src/pkg/__init__.py", "--check", check, script=replacing("1", "2")).status == 0


@pytest.mark.parametrize("build", ["cat a.md > a.html", "make -s"])
def test_a_file_that_a_check_generates_does_not_stop_a_pass(project, build):
    project.write("Makefile", "a.html: a.md\n\tcat a.md > a.html\n")
    project.write("a.html", "See teh cat.\n")
    project.write("a.md", "See teh cat.\n")
    project.commit()
    ran = project.refine(".", "--check", build, "--check", "codespell a.md", script=FIX)
    assert (ran.status, project.read("a.md"), project.read("a.html")) == (0, "See the cat.\n", "See teh cat.\n")
    assert "rewrites a.html" in str(ran.json["notes"])
