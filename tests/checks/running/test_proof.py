"""An edit that moved no test is called verified only if the tests read the work copy."""

import shutil

from support.code import writing
from support.project import LINT, PYTEST

BEFORE, AFTER = "import os\n\nVALUE = 1\n", "\nVALUE = 1\n"


def refine(project, tests, *flags):
    project.write("m.py", BEFORE)
    project.write("test_m.py", "import m\n\n\ndef test_value():\n    assert m.VALUE == 1\n")
    return project.run("refine", "m.py", "--check", LINT, "--check", tests, *writing({"m.py": AFTER}), *flags)


def test_tests_that_read_the_copy_verify_the_edit(project):
    ran = refine(project, PYTEST, "--json")
    assert (ran.json["verified"], project.read("m.py")) == (True, AFTER)
    assert not any("did not notice" in note for note in ran.json["notes"])


def test_tests_that_run_elsewhere_as_a_daemons_do_are_named(project, tmp_path):
    refine(project, PYTEST, "--no-write")
    shutil.copytree(project.folder, tmp_path / "elsewhere")
    ran = refine(project, f"cd {tmp_path}/elsewhere && {PYTEST}")
    assert "did not notice when m.py was broken" in ran.out
    assert "Passed: every check passes. The change is not verified by the tests." in ran.out
    assert (project.run("show", "--json").json["verified"], project.read("m.py")) == (False, AFTER)


def test_the_account_says_when_the_copy_could_not_be_mounted(project, monkeypatch):
    monkeypatch.setenv("BURNISH_NO_MOUNT", "1")
    ran = refine(project, PYTEST)
    [note] = project.run("show", "--json").json["notes"]
    assert f"Note: {note}" in ran.out
    assert project.run("check", "m.py", "--check", LINT, "--json").json["notes"] == [note]


def test_what_git_excludes_for_the_user_is_excluded_in_the_copy(project):
    project.write("a.md", "Fine.\n")
    project.commit()
    project.write(".git/info/exclude", "scratch.py\n")
    project.write("scratch.py", "import os\n")
    assert project.run("check", "a.md", "--check", "git check-ignore scratch.py").status == 0
