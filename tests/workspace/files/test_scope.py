import json
import os

import pytest

from burnish.run.inputs import read_inputs
from burnish.run.options.config import configure
from burnish.run.options.declared import Options
from burnish.workspace.files.reading import LARGEST_IN_A_FOLDER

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


def test_findings_in_an_unreadable_file_block_and_go_to_no_model(project):
    project.write("docs/a.md", "See teh cat.\n")
    project.write("docs/b.md", "Café: we recieve it.".encode("cp1252"))
    ran = project.refine("docs", "--check", SPELL, script=FIX)
    assert (ran.status, ran.json["changed"]) == (1, ["docs/a.md"])
    assert [finding["path"] for finding in ran.json["findings"]] == ["docs/b.md"]
    assert ("cannot read" in ran.json["reason"], ran.json["usage"]["calls"]) == (True, 1)
    assert "docs/b.md is not valid utf-8 at line 1; name its encoding" in ran.err


def test_a_folders_unread_files_are_those_that_may_be_text(project):
    large = b"x" * (LARGEST_IN_A_FOLDER + 1)
    unread = {"old.txt": b"Caf\xe9", "large.txt": large, "bare.txt": "Plain words.".encode("utf-16-le"), "a.docx": b"?"}
    others = {"a.md": b"", "a.png": b"\x89PNG\0", "film.mp4": b"\0" + large, "a.pdf": b"%PDF-\xe9", "id_rsa": b"\xe9"}
    for name, data in (unread | others).items():
        project.write(name, data)
    config = configure(Options(paths=["."]))
    inputs = read_inputs(config, None, lambda event: None)
    assert inputs.unread.keys() == unread.keys()
    assert "name it as a PATH" in inputs.unread["large.txt"]
    assert read_inputs(config, inputs.start, lambda event: None).unread == inputs.unread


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
