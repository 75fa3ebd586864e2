"""Make the samples in this folder with the first release, commit 4ecb529. They are never made with a later one.

PYTHONPATH=RELEASE/src:tests python tests/store/samples/release/make.py RELEASED_COMMAND
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

from burnish.metering.meter import _key

from support.project import SPELL, Project
from support.server import Server, in_turn, replacing
from support.specimens import stored_forms
from support.surface import surface

HERE = Path(__file__).resolve().parent
TEXT = "See teh cat.\n\nOne wich is here.\n"
FIX = replacing("teh", "the", "wich", "which")
HALF = replacing("teh", "the", "One wich is here.", "")


@contextmanager
def new_project():
    with tempfile.TemporaryDirectory() as folder, chdir(folder), Server() as server:
        yield Project(Path(folder).resolve(), server)


def released(project, *arguments, killed_at=None):
    """Run the released command. It is killed when its check first sees the words `killed_at`."""
    with tempfile.TemporaryDirectory() as aside:
        if killed_at:
            kill = f'grep -q "{killed_at}" "$@" && kill -9 "$(cat {aside}/pid)"'
            Path(aside, "codespell").write_text(f'#!/bin/sh\n{kill}\nexec {shutil.which("codespell")} "$@"\n')
            Path(aside, "codespell").chmod(0o755)
        environment = os.environ | {"PATH": f"{aside}:{os.environ['PATH']}", "TMPDIR": aside, "XDG_STATE_HOME": aside}
        with subprocess.Popen([sys.argv[1], *arguments], env=environment, stdout=subprocess.PIPE, text=True) as child:
            Path(aside, "pid").write_text(str(child.pid))
            return child.communicate()[0]


def keep_database(path, name):
    """Copy it with small pages, and with its write-ahead log folded in."""
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM")
    shutil.copyfile(path, HERE / name)


def keep_json(value, name):
    (HERE / name).write_text(json.dumps(value, indent=1) + "\n")


def finished_run(project):
    project.write("a.md", TEXT)
    project.server.script = FIX
    printed = released(project, "refine", "a.md", "--check", SPELL, *project.model, "--json")
    keep_json(json.loads(printed), "finished.json")
    keep_database(".burnish/store.db", "finished.db")


def stopped_run(project):
    project.write("a.md", TEXT)
    project.server.script = in_turn(HALF, FIX)
    released(project, "refine", "a.md", "--check", SPELL, *project.model, killed_at="which")
    keep_database(".burnish/store.db", "stopped.db")


def half_done_batch(project):
    project.write_lines("items.jsonl", [{"text": f"Note {number} has teh fault."} for number in range(3)])
    project.server.script = FIX
    flags = "--check", SPELL, "--rounds", "2", "--keep", "Note", "--concurrency", "1", *project.model
    released(project, "batch", "items.jsonl", "--output", "out.jsonl", *flags, killed_at="1 has the")
    shutil.copyfile("out.jsonl", HERE / "batch.jsonl")
    keep_database(".out.jsonl.calls", "batch.calls")


def forms(project):
    keep_json(stored_forms(lambda model, prompt: _key(SimpleNamespace(name=model), prompt)), "forms.json")


def public_surface(project):
    keep_json({part: " ".join(entries) for part, entries in surface(project).items()}, "surface.json")


if __name__ == "__main__":
    for make in (finished_run, stopped_run, half_done_batch, forms, public_surface):
        with new_project() as project:
            make(project)
