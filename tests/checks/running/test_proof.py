"""An edit that moved no test is called verified only if the tests read the work copy."""

import shutil
import sys
from pathlib import Path

from support.code import writing
from support.project import LINT, PYTEST, SPELL
from support.server import replacing

BEFORE, AFTER = "import os\n\nVALUE = 1\n", "\nVALUE = 1\n"


def refine(project, tests, *flags):
    project.write("m.py", BEFORE)
    project.write("test_m.py", "import m\n\n\ndef test_value():\n    assert m.VALUE == 1\n")
    return project.run("refine", "m.py", "--check", LINT, "--check", tests, *writing({"m.py": AFTER}), *flags)


def test_tests_that_read_the_copy_verify_the_edit(project):
    ran = refine(project, PYTEST, "--json")
    assert (ran.json["verified"], project.read("m.py")) == (True, AFTER)
    assert ran.json["notes"] == []


def test_code_that_the_tests_cannot_see_is_unverified_and_written_only_by_apply(project, tmp_path):
    refine(project, PYTEST, "--no-write")
    shutil.copytree(project.folder, tmp_path / "elsewhere")
    ran = refine(project, f"cd {tmp_path}/elsewhere && {PYTEST}")
    assert (ran.status, project.read("m.py")) == (3, BEFORE)
    assert "Unverified: cd did not notice when the code and its tests were broken" in ran.out
    assert "Nothing was written, since the checks could not have seen harm" in ran.out
    assert (
        project.run("show", "--json").json.items() >= {"stop": "unverified", "verified": False, "passed": False}.items()
    )
    assert (project.run("apply").status, project.read("m.py")) == (0, AFTER)


def test_a_file_that_the_tests_never_load_is_only_untested(project):
    project.write("test_other.py", "def test_other():\n    pass\n")
    ran = refine(project, f"{PYTEST} test_other.py", "--json")
    assert (ran.status, ran.json["verified"], project.read("m.py")) == (0, True, AFTER)
    assert project.read("test_other.py").startswith("def test_other")


def test_no_code_is_written_past_a_command_that_fails_all_along_without_naming_anything(project):
    ran = refine(project, "echo no database; false", "--json")
    assert (ran.status, ran.json["verified"], ran.json["written"], project.read("m.py")) == (1, False, False, BEFORE)


def test_tests_that_an_earlier_check_builds_are_not_taken_for_a_daemons(project):
    project.write("m.c", "/* recieve */\nint one(void) { return 1; }\n")
    project.write("test_m.c", '#include <stdio.h>\nint main(void) { puts("TAP version 13\\nok 1 - a\\n1..1"); }\n')
    flags = "--check", "cc -o run m.c test_m.c", "--check", "./run", "--check", SPELL
    assert project.run("refine", "m.c", *flags, "--agent", "sed -i s/recieve/receive/ m.c").status == 0


def test_the_probe_shows_in_no_import_mock_or_argument(project):
    project.write("m.py", "import os\n\nPATH = 'PYTHONPATH=src'\n")
    project.write(
        "test_m.py",
        "import importlib.util, unittest, m\nfrom unittest import mock\n\n\nclass T(unittest.TestCase):\n"
        "    @classmethod\n    def setUpClass(cls):\n"
        "        cls.opened = cls.enterClassContext(mock.patch('builtins.open'))\n\n"
        "    def test_a(self):\n        assert not importlib.util.find_spec('coverage')\n\n"
        "    def test_b(self):\n        self.opened.assert_not_called()\n",
    )
    project.write("bare/pyvenv.cfg", f"home = {Path(sys.executable).resolve().parent}\n")
    (project.folder / "bare/python").symlink_to(Path(sys.executable).resolve())
    flags = "--check", LINT, "--check", "bare/python -m unittest", "--agent", "sed -i 1d m.py", "--json"
    ran = project.run("refine", "m.py", *flags)
    assert (ran.status, ran.json["flaky"], ran.json["edits"][0]["never_ran"]) == (0, [], [])
    assert project.run("check", "m.py", "--check", "! grep -Hn PYTHONPATH=src {files}").status == 1


def test_the_lines_that_never_ran_are_in_the_account_and_the_json(project):
    old = "VALUE = 1\n\n\ndef idle():\n    unused = 1\n    return 2\n"
    project.write("m.py", "import os\n" + old)
    project.write("test_m.py", "import m\n\n\ndef test_value():\n    assert m.VALUE == 1\n")
    new = old.replace("unused = 1", "print(1)")
    ran = project.run("refine", "m.py", "--check", LINT, "--check", PYTEST, *writing({"m.py": new}))
    assert ("never ran  m.py: line 5" in ran.out, "1 changed line never ran" in ran.out) == (True, True)
    edits = project.run("show", "--json").json["edits"]
    assert [(edit["id"], edit["never_ran"], edit["differences"]) for edit in edits] == [(1, [], []), (2, [5], [])]


def test_a_suite_that_skips_every_test_verifies_nothing(project):
    project.write("m.py", AFTER)
    project.write("test_m.py", "import pytest\n\n\n@pytest.mark.skip\ndef test_value():\n    pass\n")
    ran = project.run("check", "m.py", "--check", PYTEST)
    assert (ran.status, "Unverified: pytest passes, but skipped every test" in ran.out) == (3, True)
    assert project.run("check", "m.py", "--check", PYTEST, "--json").json["stop"] == "unverified"
    ran = project.batch("--check", PYTEST, items=[{"text": AFTER}])
    assert (ran.status, ran.json["unverified"], ran.json["passed"], project.rows[0]["stop"]) == (3, 1, 0, "unverified")
    assert project.batch("--check", PYTEST, "--retry-failed").json["reused"] == 0


def test_a_schema_does_not_pass_a_file_that_it_could_not_be_shown(project):
    project.write("schema.json", "{}")
    project.write("data/a.json", "{}")
    project.write("data/b.json", '"Caf\u00e9"'.encode("cp1252"))
    ran = project.run("check", "data", "--schema", "schema.json")
    assert (ran.status, "did not see every file" in ran.out, "b.json" in ran.out) == (3, True, True)


def test_a_check_that_fails_on_another_file_is_not_said_to_pass(project):
    project.write("other.py", "import os\n")
    project.write("m.py", AFTER)
    ran = project.run("refine", "m.py", "--check", "ruff check --isolated --no-cache --select F", "--agent", "true")
    assert (ran.status, "only on findings that were set aside" in ran.out) == (0, True)


def test_a_small_models_edit_that_no_test_ran_needs_a_flag(project):
    project.write("m.py", "def missing(x):\n    return x == None\n")
    project.use_model("openai:tiny-1b")
    flags = "m.py", "--check", "ruff check --isolated --no-cache --select E711 {files}", "--rounds", "1"
    ran = project.refine(*flags, script=replacing("== None", "is None"))
    assert (ran.status, "--allow untested" in ran.json["edits"][0]["reason"]) == (1, True)
    assert project.refine(*flags, "--allow", "untested").status == 0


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
