import shutil
import signal
import subprocess
import tomllib
from pathlib import Path

import pytest

from support.code import FIXED, SETTINGS, calculator, snapshot
from support.project import is_running, wait_until

PYTEST, RUFF = "python -m pytest -q", "ruff check --no-fix"
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def settings(project):
    return tomllib.loads(project.read("burnish.toml"))


def tool(project, name, script):
    """Stands in for a tool in the project's own environment."""
    project.write(f".venv/bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def test_it_shows_asks_tries_and_writes_what_check_then_runs(project, either_way):
    calculator(project)
    project.write("src/unused.py", "import os\n")
    project.commit()
    before, ran = snapshot(project), project.run("init", stdin=b"\n")
    assert (ran.status, "[Y/n]" in ran.err) == (0, True)
    assert f"{RUFF}  (pyproject.toml; fixer: ruff check --fix)" in ran.out
    assert f"kept      {PYTEST}: 3 tests, 1 failing" in ran.out
    assert settings(project) == {"check": [RUFF, PYTEST], "fixer": ["ruff check --fix"]}
    assert snapshot(project) == before | {"burnish.toml": Path("burnish.toml").read_bytes()}
    rules = {finding["rule"] for finding in project.run("check", ".", "--json").json["findings"]}
    assert rules == {"F401", "tests/test_calc.py::test_add"}


def test_the_fixers_that_it_writes_repair_without_a_model(project):
    calculator(project, f"import os\n{FIXED}")
    ran = project.run("init", "--yes", "--json")
    assert ran.json == {
        "written": ["burnish.toml"],
        "check": [PYTEST, RUFF],
        "fixer": ["ruff check --fix"],
        "error": None,
    }
    assert (project.refine("src").status, project.server.calls, "import os" in project.read("src/calc.py")) == (
        0,
        [],
        False,
    )


@pytest.mark.parametrize(("answer", "status", "said"), [(b"n\n", 0, "Nothing was run"), (b"", 2, "give --yes")])
def test_without_consent_nothing_is_run_or_written(project, tmp_path, answer, status, said):
    project.write(".flake8", "")
    tool(project, "flake8", f"touch {tmp_path}/ran")
    before, ran = snapshot(project), project.run("init", stdin=answer)
    assert (ran.status, said in ran.out + ran.err) == (status, True)
    assert (snapshot(project), (tmp_path / "ran").exists()) == (before, False)


@pytest.mark.parametrize("folder", [".", "src"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("burnish.toml", 'check = "true"\n'),
        ("burnish.toml", ""),
        ("pyproject.toml", f'\ufeff{SETTINGS}[tool.burnish]\r\ncheck = "true"\r\n'),
        ("pyproject.toml", f"{SETTINGS}[tool.burnish]\n"),
    ],
)
def test_settings_that_exist_are_neither_overwritten_nor_shadowed(project, monkeypatch, folder, name, text):
    calculator(project)
    project.write("src/ruff.toml", "")
    project.write(name, text)
    project.commit()
    monkeypatch.chdir(folder)
    before, ran = snapshot(project), project.run("init", "--yes")
    assert (ran.status, f"{name} has settings already" in ran.out, snapshot(project)) == (0, True, before)
    assert (RUFF in ran.out) == ("check" not in text), "where they name no check, it shows what could be added"


@pytest.mark.parametrize(("name", "text"), [("burnish.toml", "check = ["), ("pyproject.toml", "[tool.burnish]\na = [")])
def test_settings_that_cannot_be_read_are_left_too(project, name, text):
    calculator(project)
    project.write(name, text)
    before, ran = snapshot(project), project.run("init", "--yes")
    assert (ran.status, f"{name} cannot be read" in ran.err, snapshot(project)) == (2, True, before)


def test_a_link_to_settings_that_are_missing_is_left(project, tmp_path):
    calculator(project)
    Path("burnish.toml").symlink_to(tmp_path / "shared.toml")
    ran = project.run("init", "--yes")
    assert (ran.status, Path("burnish.toml").is_symlink(), (tmp_path / "shared.toml").exists()) == (2, True, False)


@pytest.mark.parametrize("name", ["burnish.toml", "pyproject.toml"])
def test_settings_written_while_it_asks_are_left(project, name):
    calculator(project)
    with project.spawn("init", stdin=subprocess.PIPE) as process:
        assert process.stderr.read(3) == "Try"
        project.write(name, "[tool.burnish]\nrounds = 2\n")
        before = snapshot(project)
        process.communicate("y\n")
    assert (process.returncode != 0, snapshot(project)) == (True, before)


@pytest.mark.parametrize("command", [["check", "a.md"], ["audit", "a.md"], ["vet"], ["refine", "a.py"]])
def test_a_command_with_no_checks_points_to_it(project, command):
    project.write("a.md", "Old.\n")
    project.write("a.py", "x = 1\n")
    project.commit()
    project.write("a.md", "New.\n")
    ran = project.run(*command, *(project.model if "refine" in command else ()))
    assert "`burnish init`" in ran.err


def test_where_nothing_is_found_it_says_what_to_write(project):
    ran = project.run("init", "--yes")
    assert (ran.status, 'check = ["COMMAND"]' in ran.err, snapshot(project)) == (2, True, {})


@pytest.mark.parametrize(("name", "text"), [("package.json", '{"scripts": {},}'), ("pyproject.toml", "[tool.ruff\n")])
def test_a_manifest_that_cannot_be_parsed_is_named(project, name, text):
    project.write(name, text)
    said = project.run("init", "--yes").out
    assert (f"{name} cannot be read" in said, "line 1" in said) == (True, True)


def test_where_nothing_can_run_nothing_is_written(project):
    project.write(".flake8", "")
    tool(project, "flake8", "no-such-program")
    ran = project.run("init", "--yes")
    assert (ran.status, "install the project's tools" in ran.err, Path("burnish.toml").exists()) == (2, True, False)


def test_a_fallback_stands_in_for_a_check_that_cannot_run(project):
    calculator(project)
    tool(project, "python", "echo 'python: No module named pytest'; exit 1")
    ran = project.run("init", "--yes")
    assert (settings(project)["check"], "#" in project.read("burnish.toml")) == ([RUFF, "pytest -q"], False)
    assert "left out  .venv/bin/python -m pytest -q: cannot run" in ran.out


@pytest.mark.parametrize(
    ("own_file", "name", "script"),
    [
        (".flake8", "flake8", "no-such-program"),
        ("setup.cfg", "black", "echo \"error: 'black' is not installed for this toolchain\"; exit 1"),
    ],
)
def test_a_check_that_does_not_work_stays_as_a_comment_without_its_fixer(project, own_file, name, script):
    project.write("ruff.toml", "")
    project.write(own_file, f"[{name}]\n")
    tool(project, name, script)
    project.run("init", "--yes")
    assert settings(project) == {"check": [RUFF], "fixer": ["ruff check --fix"]}
    assert f'# ".venv/bin/{name}' in project.read("burnish.toml")


def test_a_runner_that_finds_no_test_is_left_out(project):
    project.write("pyproject.toml", SETTINGS)
    assert project.run("init", "--yes", "--json").json["check"] == [RUFF]


def test_a_formatter_that_has_complaints_is_kept(project):
    project.write("ruff.toml", "[format]\n")
    project.write("a.py", "a=1\n")
    assert project.run("init", "--yes", "--json").json["fixer"] == ["ruff check --fix", "ruff format"]
    assert project.read("a.py") == "a=1\n"


@needs_make
@pytest.mark.parametrize(("recipe", "kept"), [("true", True), ("false", True), ("no-such-program", False)])
def test_tests_under_make_are_kept_unless_their_program_is_missing(project, recipe, kept):
    project.write("Makefile", f"lint:\n\ttrue\ntest:\n\t{recipe}\n")
    project.run("init", "--yes")
    assert settings(project)["check"] == ["make lint", *["make test"] * kept]


@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")
def test_old_lint_does_not_hide_the_tests_of_a_package(project, monkeypatch):
    monkeypatch.setenv("npm_config_update_notifier", "false")
    project.write("package.json", '{"scripts": {"test": "npm run lint && node --test", "lint": "sh lint.sh"}}')
    project.write("a.js", "")
    project.write("lint.sh", "echo 'a.js:1:1: E1 too terse'; exit 1")
    project.write("a.test.js", "require('node:test')('adds', () => { throw new Error('wrong sum') })\n")
    project.run("init", "--yes")
    said = project.run("check", ".").out
    assert ("too terse" in said, "wrong sum" in said) == (True, True)


def test_what_a_check_writes_stays_in_the_copy(project, either_way):
    project.write(".flake8", "")
    project.write("a.py", "a = 1\n")
    tool(project, "flake8", "echo b = 2 >> a.py; touch litter")
    assert project.run("init", "--yes").status == 0
    assert (project.read("a.py"), Path("litter").exists()) == ("a = 1\n", False)


@pytest.mark.parametrize("files", [{}, {"README.md": b"Caf\xe9 teh.\n"}, {"README.docx": b"PK\0\0", "README/a": b""}])
def test_a_check_of_named_files_is_tried_with_any_readme_or_none(project, files):
    for name, data in (files | {".codespellrc": "[codespell]\n"}).items():
        project.write(name, data)
    assert project.run("init", "--yes", "--json").json["check"] == ["codespell {files}"]


def test_a_check_that_never_ends_is_left_out_and_not_tried_in_other_ways(project, monkeypatch):
    monkeypatch.setattr("burnish.cli.commands.init.CHECK_TIMEOUT", 2)
    calculator(project)
    tool(project, "python", "sleep 600")
    tool(project, "ruff", "true")
    ran = project.run("init", "--yes")
    assert (settings(project)["check"], "timed out" in ran.out) == ([f".venv/bin/{RUFF}"], True)


def test_an_interrupt_ends_the_check_and_writes_nothing(project, tmp_path):
    project.write(".flake8", "")
    child = tmp_path / "child"
    tool(project, "flake8", f"echo $$ > {child}; exec sleep 600")
    with project.spawn("init", "--yes") as process:
        wait_until(lambda: child.exists() and child.read_text())
        process.send_signal(signal.SIGINT)
        _, err = process.communicate()
    assert (process.returncode in (130, -signal.SIGINT), "Traceback" in err) == (True, False)
    assert not Path("burnish.toml").exists()
    wait_until(lambda: not is_running(int(child.read_text())))
