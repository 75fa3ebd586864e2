"""`burnish vet` on links, large files, submodules, and files that change their kind."""

import os
import shutil
from pathlib import Path

import pytest

from burnish.run.vet.diff import read_diff
from burnish.workspace.files.snapshots import LARGEST, Snapshots

from support.project import PYTEST

FILLER = b"x" * LARGEST
CHECK = "--check", "! grep -Rqs wrong --include=it --include=inner ."


def lay(project, name, what):
    """Make the entry a link ("-> target"), a folder ("/text"), a large file ("+text"), a file, or nothing."""
    path = project.folder / name
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
    if what.startswith("-> "):
        path.symlink_to(what[3:])
    elif what.startswith("/"):
        project.write(f"{name}/inner", what[1:])
        project.write(f"{name}/other", "other\n")
    elif what:
        project.write(name, what[1:].encode() + FILLER if what[0] == "+" else what)


def entry(path):
    if path.is_symlink():
        return path.readlink()
    if path.is_dir():
        return {each.name: entry(each) for each in path.iterdir()}
    return (path.read_bytes(), path.stat().st_mode) if path.exists() else None


def tree(project):
    return {path.name: entry(path) for path in project.folder.iterdir() if path.name not in (".git", ".burnish")}


def change(project, old, new):
    """Commit `old` as the entry "it", and put `new` in its place. Return the tree as committed."""
    for name, text in {"good": "right\n", "bad": "wrong\n", "fine/inner": "right\n", "notes.md": "One.\n"}.items():
        project.write(name, text)
    lay(project, "it", old)
    project.commit()
    committed = tree(project)
    lay(project, "it", new)
    return committed


def verdicts(ran):
    return [(edit["path"].partition("/")[0], edit["verdict"], edit["kept"]) for edit in ran.json["edits"]]


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("", "-> bad", CHECK),
        ("-> good", "-> bad", CHECK),
        ("right\n", "-> bad", CHECK),
        ("-> good", "wrong\n", CHECK),
        ("-> good", "", ("--check", "test -L it")),
        ("-> fine", "-> nowhere", ("--check", "test -f it/inner")),
    ],
)
def test_a_harmful_link_is_dropped_and_put_back(project, old, new, check):
    committed = change(project, old, new)
    project.write("notes.md", "Two.\n")
    changed = tree(project)
    ran = project.run("vet", "--json", "--drop-harmful", *check)
    assert sorted(verdicts(ran)) == [("it", "harmful", False), ("notes.md", "unmeasured", True)]
    assert tree(project) == committed | {"notes.md": changed["notes.md"]}
    assert "harmful" in project.run("show").out
    assert (project.run("undo").status, tree(project)) == (0, changed)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "+wrong"),
        ("+right", "+wrong"),
        ("+right", "wrong\n"),
        ("right\n", "/wrong\n"),
        ("/right\n", "wrong\n"),
        ("/right\n", "-> bad"),
        ("-> fine", "/wrong\n"),
    ],
)
def test_a_large_file_or_a_folder_in_a_files_place_is_blamed_and_never_stored_or_dropped(project, old, new):
    change(project, old, new)
    project.write("notes.md", "Two.\n")
    changed = tree(project)
    ran = project.run("vet", "--json", "--drop-harmful", *CHECK)
    assert sorted(edit[:2] for edit in verdicts(ran)) == [("it", "harmful"), ("notes.md", "unmeasured")]
    assert (ran.status, tree(project)) == (1, changed)
    assert all(edit["kept"] for edit in ran.json["edits"])
    assert "never stored or dropped" in " ".join(ran.json["notes"])


def test_a_folder_that_became_a_link_to_a_folder_is_not_written_through(project):
    change(project, "/old\n", "-> fine")
    ran = project.run("vet", "--json", "--check", "grep -q old it/inner && grep -q right fine/inner")
    assert (verdicts(ran), project.read("fine/inner")) == ([("it", "harmful", True)], "right\n")


def test_a_link_is_seen_through_another_and_past_a_cache(project, monkeypatch):
    """Python knows a module by its size and time, which the two targets share."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    for name, number in ("one.py", 1), ("two.py", 2):
        os.utime(project.write(name, f"NUMBER = {number}\n"), (1e9, 1e9))
    project.write("test_it.py", "from outer import NUMBER\n\n\ndef test_it():\n    assert NUMBER == 1\n")
    lay(project, "outer.py", "-> it.py")
    lay(project, "it.py", "-> one.py")
    project.commit()
    lay(project, "it.py", "-> two.py")
    assert verdicts(project.run("vet", "it.py", "--json", "--check", PYTEST)) == [("it.py", "harmful", True)]


def test_a_link_goes_with_the_harmful_new_file_that_it_leads_to(project):
    committed = change(project, "right\n", "-> moved/inner")
    project.write("moved/inner", "wrong\n")
    project.run("vet", "--drop-harmful", *CHECK)
    assert tree(project) == committed | {"moved": {}}


def test_links_are_not_among_the_files_of_a_command(project):
    change(project, "", "-> nowhere")
    assert project.run("vet", "--check", "cat {files} && test -n '{files}'").status == 0


def diff_since(project, tmp_path, act):
    snapshots = Snapshots(project.folder, tmp_path / "snapshots")
    start = snapshots.take().tree
    act()
    return read_diff(snapshots, start, snapshots.take())


def test_a_large_file_that_was_never_committed_is_unjudged_only_if_it_changes(project, tmp_path):
    change(project, "", "+one")
    lay(project, "idle", "+idle")
    diff = diff_since(project, tmp_path, lambda: lay(project, "it", "+longer"))
    assert (diff.unjudged, diff.names) == (["it"], [])
    assert sum(path.stat().st_size for path in (tmp_path / "snapshots").rglob("*") if path.is_file()) < 10_000


@pytest.mark.parametrize("committed", [False, True])
def test_a_submodules_files_are_judged_like_any_other(project, tmp_path, committed):
    project.write("lib/a.txt", "one\n")
    project.write(".gitmodules", '[submodule "lib"]\npath = lib\nurl = ./lib\n')
    for step in ("init", "-q"), ("add", "-A"), ("commit", "-qm", "start"):
        project.git("-C", "lib", *step)
    project.commit()

    def act():
        project.write("lib/a.txt", "two\n")
        if committed:
            project.git("-C", "lib", "commit", "-qam", "two")

    diff = diff_since(project, tmp_path, act)
    assert (diff.unjudged, diff.base.text("lib/a.txt"), diff.working.text("lib/a.txt")) == ([], "one\n", "two\n")


def test_a_link_to_the_dependencies_is_no_edit(project, tmp_path):
    change(project, "", "")
    assert diff_since(project, tmp_path, lambda: Path("node_modules").symlink_to(tmp_path)).names == []
