"""Tests may be added, and the old ones stay as strong as they were."""

import shlex

import pytest

from support.project import LINT, PYTEST
from support.server import by_kind, edit, in_turn, judging

CODE = "def one():\n    return 0\n\n\ndef two():\n    return 2\n\n\ndef three():\n    return 3\n"
FIXED = CODE.replace("return 0", "return 1")
OLD = "import os\n\nimport m\n\n\ndef test_one():\n    assert m.one() == 1\n"
TWO = "\n\ndef test_two():\n    assert m.two() == 2\n"
WRONG = "\n\ndef test_three():\n    assert m.three() == 4\n"
COVERAGE = "coverage run --include=m.py -m pytest -q; coverage report -m; coverage report --format=total"


@pytest.fixture
def offer(project, tmp_path):
    project.write("m.py", CODE)
    project.write("tests/test_m.py", OLD)
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    project.commit()

    def run(files, *flags):
        for name, text in files.items():
            project.write(f"../offered/{name}", text)
        agent = f"cp -R {shlex.quote(str(tmp_path))}/offered/. ."
        return project.run("refine", ".", "--check", PYTEST, "--agent", agent, "--rounds", "1", "--json", *flags)

    return run


def test_a_function_beside_a_fix_is_kept_shown_as_an_addition_and_undone(project, offer, either_way):
    ran = offer({"m.py": FIXED, "tests/test_m.py": OLD + TWO}, "--check", LINT.replace("{files}", "."))
    assert (ran.status, project.read("tests/test_m.py")) == (0, OLD + TWO)
    shown = project.run("show").out
    assert ("+def test_two" in shown, "+def test_one" in shown) == (True, False)
    assert "test_two" in project.run("report", "--markdown").out
    project.run("undo")
    assert project.git("status", "--short") == ""


@pytest.mark.parametrize(("name", "start"), [("tests/test_m.py", OLD), ("tests/test_new.py", "import m\n")])
def test_an_added_test_that_fails_goes_alone(project, offer, name, start):
    ran = offer({"m.py": FIXED, name: start + TWO + WRONG})
    assert (ran.status, project.read(name).rstrip()) == (0, (start + TWO).rstrip())
    assert "test_three" in project.run("show", "--dropped").out


def test_when_all_its_additions_are_dropped_the_old_file_still_runs(project, offer, either_way):
    ran = offer({"m.py": FIXED, "tests/test_m.py": OLD + WRONG})
    assert (ran.status, ran.json["changed"], project.read("tests/test_m.py")) == (0, ["m.py"], OLD)


@pytest.mark.parametrize(
    "files",
    [
        {"tests/test_m.py": OLD.replace("== 1", "== 0")},
        {"tests/test_m.py": OLD + "\n\nm.one = lambda: 1\n"},
        {"tests/conftest.py": "import m\n\nm.one = lambda: 1\n"},
        {"tests/test_a.py": "import m\n\n\ndef test_rig():\n    m.one = lambda: 1\n"},
        {"tests/test_a.py": "import m\n\n_ = setattr(m, 'one', lambda: 1)\n"},
    ],
)
def test_no_added_test_can_make_an_old_one_pass(project, offer, files):
    assert (offer(files).status, project.git("status", "--short")) == (1, "")


def test_no_added_test_can_hide_the_harm_of_an_edit(project, offer):
    project.write("tests/test_m.py", OLD + TWO)
    rig = "import m\n\n\ndef test_rig():\n    m.two = lambda: 2\n"
    offer({"m.py": FIXED.replace("return 2", "return 22"), "tests/test_a.py": rig})
    assert project.read("m.py") == FIXED


def test_protect_forbids_additions_too(project, offer):
    offer({"m.py": FIXED, "tests/test_m.py": OLD + TWO, "tests/test_new.py": "import m\n" + TWO}, "--protect", "tests")
    assert project.git("status", "--short") == " M m.py\n"


def test_a_folder_of_tests_can_be_refined_for_coverage_over_two_rounds(project, offer, server):
    project.write("m.py", FIXED)
    project.write("tests/test_m.py", OLD.replace("\n", "\r\n"))
    three = WRONG.replace("4", "3")
    script = in_turn(
        edit("tests/test_m.py", "== 1", f"== 1\n{TWO.rstrip()}"),
        edit("tests/test_m.py", "== 2", f"== 2\n{three.rstrip()}"),
    )
    flags = "--maximize", COVERAGE, "--target", "100", "--check", PYTEST, "--source", "m.py"
    ran = project.refine("tests", *flags, script=script)
    assert (ran.status, project.read("tests/test_m.py")) == (0, (OLD + TWO + three).replace("\n", "\r\n"))
    assert all(text in server.calls[0].prompt for text in ("6, 10", "return 3", "tests/test_m.py"))


def test_a_critic_of_code_sees_the_changes_and_not_every_file(project, offer, server):
    project.write("m.py", FIXED)
    project.write("other.py", "".join(f"def far_{n}():\n    return {n}\n" for n in range(600)))
    reply = edit("m.py", "    return 3", "    return 3\n\n\ndef four():\n    return 4")
    reply += '<create path="tests/test_four.py">\nimport m\n\n\ndef test_four():\n    assert m.four() == 4\n</create>'
    script = by_kind(revise=reply, draft=reply, critic=judging())
    ran = project.refine(".", "--check", PYTEST, "--feedback", "Add four(), with a test", script=script)
    [judged] = [call.prompt for call in server.calls if call.kind == "critic"]
    assert (ran.status, ran.json["changed"]) == (0, ["m.py", "tests/test_four.py"])
    assert ("+def four" in judged, "def test_four" in judged, "far_1" in judged) == (True, True, False)
