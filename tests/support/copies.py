"""A work copy of the current folder, driven without the command."""

import asyncio
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from burnish.text.draft import Draft, File
from burnish.workspace.confinement.policy import TRUSTED, Confinement
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.scope import Scope
from burnish.workspace.shell.running import Shell

LARGE = bytes(6 << 20)
"""An ignored file of this size is linked, and so is its folder."""


@cache
def can_mount():
    """Asked of the system's own tools, so that a fault in Burnish's mounting fails the tests and does not skip them."""
    overlay = "mkdir l u w && mount -t overlay -o lowerdir=l,upperdir=u,workdir=w,userxattr,volatile x l && umount l"
    with tempfile.TemporaryDirectory() as folder:
        trial = f"unshare -Urm sh -c '{overlay} && rm -r w'"
        return not subprocess.run(trial, shell=True, cwd=folder, capture_output=True).returncode


def draft_of(texts):
    return Draft({name: File(text) for name, text in texts.items()})


@contextmanager
def work_copy(hidden=None, policy=TRUSTED):
    """Gives the copy, and a function that runs a command line in it."""
    with closing(WorkCopy(Scope(Path.cwd(), ["a.md"]), ["a.md"], [], lambda event: None, hidden)) as copy:
        yield (
            copy,
            lambda line: asyncio.run(
                Shell(copy, Confinement(policy)).run(line, draft_of({"a.md": "Candidate.\n"}), None, 60)
            ),
        )


def environment_with(project, files):
    """Make a `.venv` with these files among its packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    [packages] = project.folder.glob(".venv/lib/*/site-packages")
    for name, text in files.items():
        (packages / name).write_text(text)
