import json
import os

import pytest

from support.code import snapshot, writing
from support.project import SPELL
from support.server import replacing

FIX = replacing("teh", "the")


def drafted(project, *arguments):
    """The draft's files, as `{files}` gives them."""
    ran = project.run("check", *arguments, "--check", "printf '%s\\n' {files}; false", "--json")
    return ran.json["findings"][0]["message"].split("\n")


@pytest.mark.parametrize("versioned", [True, False])
def test_a_folder_is_its_text_files_less_the_ignored_and_the_protected(project, versioned):
    kept = ["src/a b.md", "src/deep/keep.log", "src/empty.py", "src/test_plan.md"]
    left = "a.log build/x.py deep/local.txt node_modules/x.js tests/x.py test_a.py a_test.go conftest.py .env ruff.toml"
    for name in (*kept, *(f"src/{name}" for name in left.split())):
        project.write(name, "")
    project.write("src/photo.png", b"\x89PNG\0")
    project.write(".gitignore", "*.log\r\nbuild/\r\n")
    project.write("src/deep/.gitignore", "!keep.log\n/local.txt\n")
    os.mkfifo(project.folder / "src/pipe")
    (project.folder / "src/loop").symlink_to(project.folder / "src")
    if versioned:
        project.commit()
    assert drafted(project, "src") == drafted(project, "./src/") == drafted(project, ".") == kept


def test_naming_a_file_makes_it_editable_and_protect_overrules_that(project):
    for name in ("src/a.py", "src/gen/b.py", "tests/test_a.py"):
        project.write(name, "")
    assert drafted(project, ".", "tests/test_a.py", "--protect", "gen/") == ["tests/test_a.py", "src/a.py"]
    assert drafted(project, "src/a.py", "src/gen/b.py", "--protect", "src/a.*") == ["src/gen/b.py"]
    ran = project.run("check", "tests", "--check", "true")
    assert (ran.status, "every file is protected" in ran.err) == (2, True)


def test_a_file_in_another_encoding_is_passed_over_with_a_word(project):
    project.write("docs/a.md", "See teh cat.\n")
    project.write("docs/b.md", "Café".encode("cp1252"))
    ran = project.refine("docs", "--check", SPELL, script=FIX)
    assert (ran.json["changed"], "Passed over docs/b.md" in ran.err) == (["docs/a.md"], True)


def test_output_takes_a_folder_and_the_diff_applies(project):
    project.write("docs/deep/a.md", "See teh cat.\n")
    project.refine("docs", "--check", SPELL, "--output", "out", script=FIX)
    assert snapshot(project) == {"docs/deep/a.md": b"See teh cat.\n", "out/deep/a.md": b"See the cat.\n"}


def test_with_minimal_only_files_that_help_are_added_or_deleted(project):
    for name in ("old", "other"):
        project.write(f"src/{name}.py", f"{name} = 1\n")
    agent = writing({"src/old.py": None, "src/other.py": None, "src/pkg/__init__.py": "", "src/NOTES.md": "Done."})
    ran = project.run(
        "refine",
        "src",
        "--check",
        "test ! -e src/old.py",
        "--check",
        "test -e src/pkg/__init__.py",
        "--trim",
        "minimal",
        "--allow",
        "deletions",
        *agent,
    )
    assert (ran.status, snapshot(project)) == (0, {"src/other.py": b"other = 1\n", "src/pkg/__init__.py": b""})


def test_a_later_round_writes_only_what_changed(project, tmp_path):
    project.write("src/a.md", "See teh cat.\n")
    project.write("src/b.md", "Fine.\n")
    probe = "import os, json; print(json.dumps([os.stat(f'src/{n}.md').st_ctime_ns for n in 'ab']))"
    project.refine(
        "src", "--check", SPELL, "--check", f'python -c "{probe}" >> {tmp_path}/log', "--no-sandbox", script=FIX
    )
    first, second = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert [a == b for a, b in zip(first, second, strict=True)] == [False, True]


def test_more_files_than_one_argument_holds(project):
    for number in range(700):
        project.write(f"src/{number:0200}.md", "")
    assert project.run("check", "src", "--check", "test $(ls {files} | wc -l) = 700").status == 0


def test_a_file_that_moves_is_never_only_deleted(project):
    project.write("src/p/__init__.py", "")
    project.write("src/p/Util.py", "VALUE = 1\n")
    ran = project.run(
        "refine", "src", "--check", "ruff check --select N999", "--agent", "mv src/p/Util.py src/p/util.py"
    )
    assert (ran.status, snapshot(project)) == (0, {"src/p/__init__.py": b"", "src/p/util.py": b"VALUE = 1\n"})


def test_a_repository_within_is_entered_and_a_wrappers_script_is_protected(project):
    for name in ("lib/a.py", "verify.py", "b.py"):
        project.write(name, "")
    project.write("Makefile", "test:\n\tpython b.py && python verify.py\n")
    project.git("init", "-q")
    project.git("init", "-q", "lib")
    assert drafted(project, ".") == ["b.py", "lib/a.py", "verify.py"]
    assert project.run("check", ".", "--check", "make test && ! echo {files} | grep verify").status == 0
