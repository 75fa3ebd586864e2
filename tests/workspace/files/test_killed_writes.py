"""The command is killed while it writes its result."""

import os
import subprocess
import sys

import pytest

from support.code import snapshot, writing
from support.project import SPELL

TEXT = "See teh cat.\n\nOne wich.\n"
KILLED = """
import os, pathlib, sys
from burnish.cli.main import run

replace, done = pathlib.Path.replace, []

def replace_or_die(staged, place):
    if staged.name.startswith(".burnish-"):
        if len(done) == int(sys.argv[1]):
            os.kill(os.getpid(), 9)
        done.append(place)
    return replace(staged, place)

pathlib.Path.replace = replace_or_die
run(sys.argv[2:])
"""


@pytest.fixture(autouse=True)
def _draft(project):
    project.write("docs/a.md", TEXT)
    project.write("docs/b.md", TEXT)


def staging(project):
    return list(project.folder.rglob(".burnish-*"))


def kill_after(project, files, *arguments):
    """Run the command, and kill it once it has put so many files in place."""
    child = subprocess.run([sys.executable, "-c", KILLED, str(files), *arguments], capture_output=True)
    assert (child.returncode, bool(staging(project))) == (-9, True)


def fixing(*more):
    fixed = TEXT.replace("teh", "the").replace("wich", "which")
    agent = writing({"docs/a.md": fixed, "docs/b.md": fixed, "docs/more/c.md": "New.\n"})
    return "refine", "docs", "--check", SPELL, "--check", "test -e docs/more/c.md", *agent, *more


@pytest.mark.parametrize("files", [0, 1, 2])
def test_undo_leaves_no_staging_file(project, files):
    before = snapshot(project)
    kill_after(project, files, *fixing())
    assert (project.run("undo").status, snapshot(project)) == (0, before)


def test_undo_leaves_no_staging_file_in_an_output_folder(project):
    before = snapshot(project)
    kill_after(project, 1, *fixing("--output", "out"))
    assert (project.run("undo").status, snapshot(project)) == (0, before)


def test_apply_after_a_killed_undo_leaves_no_staging_file(project):
    project.run(*fixing())
    refined = snapshot(project)
    kill_after(project, 1, "undo")
    assert (project.run("apply").status, snapshot(project)) == (0, refined)


def test_undo_mends_a_resumed_run_that_was_killed_between_two_of_its_drafts(project):
    before = snapshot(project)
    agent = "if grep -q teh docs/a.md; then fix=s/teh/the/; else fix=s/wich/which/; fi; perl -pi -e $fix docs/*.md"
    assert project.run("refine", "docs", "--check", SPELL, "--agent", agent, "--rounds", "1").status == 1
    kill_after(project, 1, "resume", "--rounds", "2")
    assert (project.run("undo").status, snapshot(project)) == (0, before)


def test_the_staging_file_of_a_live_run_is_left_alone(project):
    other = project.write(f"docs/.burnish-0123456789ab-{os.getpid()}", "Another run is writing this.")
    assert (project.run(*fixing()).status, staging(project)) == (0, [other])
