"""Read a git repository without changing it, and make scratch checkouts of its commits."""

import itertools
import math
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

# Python and mypy take a file with the same size and modification second to be unchanged.
_seconds = itertools.count(int(time.time()) - 1_000_000)


def git(folder, *words, **variables):
    command = ["git", "-C", folder, *words]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, check=True).stdout


def files_at(repository, commit, paths):
    """The bytes of each path, or None where the commit has no such file."""
    files = dict.fromkeys(paths)
    for name in git(repository, "ls-tree", "-rz", "--name-only", commit).split(b"\0"):
        path = os.fsdecode(name)
        if path in files:
            files[path] = git(repository, "cat-file", "blob", f"{commit}:{path}")
    return files


def changed_lines(repository, commit):
    """Count the added and deleted lines in each file. A binary file counts as infinitely many."""
    counts = {}
    stat = git(repository, "diff", "--numstat", "--no-renames", "-z", f"{commit}^", commit)
    for added, deleted, path in re.findall(r"([\d-]+)\t([\d-]+)\t([^\0]+)\0", stat.decode(errors="replace")):
        counts[path] = int(added) + int(deleted) if added.isdigit() else math.inf
    return counts


def write(root, files):
    """Write these files under `root`, and delete those that are None."""
    for name, content in files.items():
        path = root / name
        if content is None:
            path.unlink(missing_ok=True)
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        second = next(_seconds)
        os.utime(path, (second, second))


@contextmanager
def checkout(repository, commit, links=()):
    """Yield a folder with the commit's files, and a link to each of `links`. Its parent folder is scratch space too."""
    with tempfile.TemporaryDirectory(prefix="replay-") as scratch:
        root = Path(scratch) / "project"
        root.mkdir()
        git(repository, f"--work-tree={root}", "read-tree", "--reset", "-u", commit, GIT_INDEX_FILE=f"{scratch}/index")
        for link in map(Path, links):
            (root / link.name).symlink_to(link)
        yield root
