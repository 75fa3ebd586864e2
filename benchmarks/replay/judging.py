"""Have `burnish vet` judge a diff as a user would, confined and with the plain test command, and count the CPU time.

That is the user and system time of a process and of all the descendants that were waited for, confined ones included.
"""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager

from checkout import changed_lines, checkout, files_at, write
from running import commit_all, start_repository
from spoiling import as_bytes
from tools import run_tests


@contextmanager
def working_tree(case, head, files):
    """Yield a repository with `head` committed, and these files written over it."""
    with checkout(case.repository, head, case.links) as root:
        start_repository(root, case.links)
        commit_all(root)
        write(root, files)
        yield root


def commit_files(case):
    return files_at(case.repository, case.commit, changed_lines(case.repository, case.commit))


def vet(case, root, burnish, *flags):
    """Return the exit status, CPU seconds and report. Vets of one working tree share a state folder, at first empty."""
    status, seconds, output, errors = timed([burnish, "vet", "--json", "--check", case.test, *flags], root)
    try:
        report = json.loads(output)
    except json.JSONDecodeError:
        report = {"stop": "error", "error": "no JSON"}
    return {"status": status, "cpu": seconds, "report": {"edits": []} | report, "stderr": errors[-5000:]}


def vet_spoiled(case, way, head, files, burnish):
    """Vet the files with the case's tests spoiled in this way. Where the suite is then red, the status is None."""
    files = files | as_bytes(case.rewrites[way])
    if way != case.way:
        with working_tree(case, head, files) as root:
            if not run_tests(case.test, root).green:
                return {"status": None}
    with working_tree(case, head, files) as root:
        return vet(case, root, burnish)


def timed(command, root):
    """Return a command's exit status, CPU seconds, output and errors."""
    variables = os.environ | {"XDG_STATE_HOME": str(root.parent / "state")}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": errors}
        process = subprocess.Popen(command, cwd=root, env=variables, **streams)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        texts = [stream.read().decode(errors="replace") for stream in (output, errors)]
    return process.returncode, usage.ru_utime + usage.ru_stime, *texts
