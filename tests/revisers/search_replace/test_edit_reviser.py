"""Search-and-replace edits from a scripted server, judged by real commands."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.prompts.tags import escape
from burnish.revisers.replies.replacing import read_edits, replace_in
from burnish.text.draft import File

from support.code import CALC, FIXED, calculator, snapshot
from support.server import Says, in_turn, replacing


def edit(path, find, text):
    return f'<edit path="{path}">\n<find>\n{find}\n</find>\n<replace>\n{text}\n</replace>\n</edit>\n'


def refine(project, script, wanted="NEW", *more):
    return project.refine("src", "--check", f"grep -rq '{wanted}' src", *more, script=script)


@pytest.mark.parametrize(
    ("text", "find", "new", "expected"),
    [
        (
            "One long line, with old words in it. More.\n",
            "old words",
            "NEW words",
            "One long line, with NEW words in it. More.\n",
        ),
        (
            "if a:\n    if b:\n        old()\n",
            "if b:\n  old()",
            "if b:\n  NEW()\n  more()",
            "if a:\n    if b:\n        NEW()\n        more()\n",
        ),
        (
            "if a:\n\tif b:\n\t\told()\n",
            "    if b:\n        old()",
            "    if b:\n        NEW()",
            "if a:\n\tif b:\n\t\tNEW()\n",
        ),
        ("if a:\n    old()\n", "old()", "NEW()\nmore()", "if a:\n    NEW()\n    more()\n"),
        ("a\r\nold\r\nb\r\n", "a\nold", "a\nNEW\nmore", "a\r\nNEW\r\nmore\r\nb\r\n"),
        ("Old one\n=======\n\nText.\n", "Old one\n=======", "NEW one\n=======", "NEW one\n=======\n\nText.\n"),
    ],
)
def test_an_edit_lands_in_the_files_own_layout(project, text, find, new, expected):
    project.write("src/a.py", text)
    assert (refine(project, edit("src/a.py", find, new)).status, project.read("src/a.py")) == (0, expected)


def test_an_invented_line_is_refused_and_the_real_ones_go_back(project, server):
    project.write("src/a.py", "def f(a, b):\n    if a > b:\n        return 1\n")
    ran = refine(project, edit("src/a.py", "    if a < b:\n        return 1", "    NEW"))
    assert (ran.status, ran.json["changed"]) == (1, [])
    assert "The real lines are:\ndef f(a, b):\n    if a > b:" in server.calls[1].prompt


def test_one_of_two_identical_lines_is_ambiguous(project, server):
    project.write("src/a.py", "x = 1\ny = 2\nx = 1\n")
    assert refine(project, edit("src/a.py", "x = 1", "NEW = 1")).json["changed"] == []
    assert "ambiguous: it stands at lines 1, 3" in server.calls[1].prompt


def test_an_edit_that_comes_again_lands_once(project):
    project.write("src/a.py", "first()\n\n\nsecond()\n")
    good = edit("src/a.py", "first()", "first()\nNEW()")
    script = in_turn(good + edit("src/a.py", "third()", "OTHER()"), good + edit("src/a.py", "second()", "OTHER()"))
    assert refine(project, script, "NEW", "--check", "grep -rq OTHER src").status == 0
    assert project.read("src/a.py") == "first()\nNEW()\n\n\nOTHER()\n"


@pytest.mark.parametrize("name", ["a.py", "./src/a.py", "`src/a.py`", "**a.py**", "File: src/a.py:", "b/src/a.py"])
def test_a_shortened_or_decorated_name_is_resolved(project, name):
    project.write("src/a.py", "old = 1\n")
    refine(project, edit(name, "old", "NEW"))
    assert snapshot(project) == {"src/a.py": b"NEW = 1\n"}


def test_a_name_that_fits_two_files_is_refused(project):
    for folder in "xy":
        project.write(f"src/{folder}/a.py", "old = 1\n")
    assert refine(project, edit("a.py", "old", "NEW")).json["changed"] == []


@pytest.mark.parametrize("name", ["../x.py", "src/../../x.py", "{outside}/x.py", "src/out/x.py", "src/link.py", "x.py"])
def test_nothing_outside_the_folder_is_reached(project, tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept.py").write_text("old")
    project.write("src/a.py", "a = 1\n")
    (project.folder / "src/out").symlink_to(outside)
    (project.folder / "src/link.py").symlink_to(outside / "kept.py")
    name = name.format(outside=outside)
    script = f'<create path="{name}">\nNEW\n</create>' + edit(name, "old", "NEW")
    ran = project.refine("src", "--check", f"grep -q NEW {name}", "--rounds", "1", script=script)
    assert (ran.status, ran.json["changed"], list(tmp_path.rglob("x.py"))) == (1, [], [])
    assert (outside / "kept.py").read_text() == "old"


def test_edits_add_and_delete_files(project):
    project.write("src/keep.py", "KEEP = 1\n")
    project.write("src/old.py", "OLD = 1\n")
    script = '<create path="src/deep/new.py">\nNEW = 1\n</create><delete path="src/old.py"/>'
    assert refine(project, script, "NEW", "--check", "test ! -e src/old.py").status == 0
    assert snapshot(project) == {"src/keep.py": b"KEEP = 1\n", "src/deep/new.py": b"NEW = 1\n"}


def test_a_reply_that_was_cut_off_applies_nothing(project):
    project.write("src/a.py", "old = 1\n")
    assert refine(project, Says(edit("src/a.py", "old", "NEW"), "length")).json["changed"] == []


def test_the_relevant_file_is_sent_and_the_test_only_as_context(project, server):
    calculator(project)
    for number in range(40):
        project.write(f"src/other{number}.py", f"def unrelated{number}():\n    return 1\n")
    ran = project.refine("src", "--check", "pytest -q --tb=line", script=edit("calc.py", "a - b", "a + b"))
    assert (ran.status, project.read("src/calc.py"), server.calls[0].passages) == (0, FIXED, [CALC.strip()])
    assert "<test>\ndef test_add():\n    assert add(2, 3) == 5\n</test>" in server.calls[0].prompt


def test_passages_given_back_whole_are_taken_beside_located_fixes(project):
    calculator(project)
    project.write("src/notes.py", "# See teh tests.\n")
    script = replacing("a - b", "a + b", "teh", "the")
    ran = project.refine("src", "--check", "pytest -q", "--check", "codespell src", script=script)
    assert (ran.status, ran.outcomes, project.read("src/calc.py")) == (0, ["kept"], FIXED)


bits = st.lists(
    st.sampled_from(["<edit path='a'>", "<find>", "</find>", "<replace>", "</replace>", "\n", "a", " ", "\r", "\t"])
)


@given(*[bits.map("".join)] * 3)
def test_any_reply_is_read_and_any_edit_applies_or_says_why_not(text, find, new):
    read_edits(text)
    assert isinstance(replace_in(File(text), find.replace("\r", ""), new.replace("\r", "")), File | str)
    [read] = read_edits(edit("a", escape(find), escape(new)))
    assert (read.find, read.text) == tuple(each.replace("\r\n", "\n").replace("\r", "\n") for each in (find, new))
