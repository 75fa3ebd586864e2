from burnish import checks, refine

from support.offers import apply_dropped, comparisons, offer, ruff
from support.project import PYTEST


def test_a_harmful_edit_is_named_with_its_test_and_can_be_had_as_a_patch(project):
    before, candidate = comparisons(8, wrong=5)
    ran = offer(project, before, candidate, "m.py", *ruff("E711"), "--check", PYTEST)
    [dropped] = [edit for edit in ran.json["edits"] if not edit["kept"]]
    assert dropped == {"round": 1, "path": "m.py", "line": 22, "kept": False, "verdict": "harmful"} | {
        "reason": dropped["reason"],
        "id": 6,
        "never_ran": None,
        "differences": [],
    }
    assert "test_5" in dropped["reason"]
    assert project.run("show", "--json").json["edits"] == ran.json["edits"]
    assert "m.py:22: it breaks pytest: test_m.py::TestM::test_5" in project.run("show").out
    assert "test_5" in project.run("report", "--markdown").out
    apply_dropped(project)
    assert project.read("m.py") == candidate["m.py"]


def test_the_patch_of_dropped_edits_fits_the_result_of_later_rounds_from_any_folder(project, monkeypatch):
    lines = "a = x == None\r\n\r\nb = 'é'\r\n\r\nc = y == None\r\n"
    path = project.write("src/m.py", lines.encode("latin-1"))
    project.commit()
    first, second = lines.replace("y ==", "y is").replace("é", "è"), "# top\r\n" + lines.replace("==", "is")
    versions = iter([first, second.replace("# top\r\na = x is None", "a = (\r\n    x is None\r\n)")])
    options = {"checks": [checks.command("! grep -an == {files} /dev/null")], "encoding": "latin-1", "store": True}
    refine(paths="src/m.py", reviser=lambda brief: next(versions), **options).apply()
    result = path.read_bytes()
    monkeypatch.chdir("src")
    apply_dropped(project)
    assert (b"==" in result, path.read_bytes()) == (False, result.replace(b"\xe9", b"\xe8"))


def test_a_run_that_dropped_nothing_prints_no_patch(project):
    offer(project, *comparisons(2), "m.py", *ruff("E711"))
    ran = project.run("show", "--dropped")
    assert (ran.status, ran.out, "dropped no edit" in ran.err) == (0, "", True)
