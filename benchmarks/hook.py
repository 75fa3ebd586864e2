"""The cost of a stop hook: the wall-clock time with no change, and the runs of the checks for a harmless change.

It works in a clone of the repository. Each harmless change is a comment added to a Python file.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import scratch

STOPS, CHANGES = 15, 3


def seconds_for(event):
    given = json.dumps({"hook_event_name": event, "session_id": "benchmark", "source": "startup"})
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "burnish", "hook"], input=given, capture_output=True, text=True)
    seconds = time.perf_counter() - began
    assert json.loads(done.stdout) == {}, done.stdout
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=os.path.abspath)
    parser.add_argument("--check", default="PYTHONPATH=src pytest -q", help="the repository's tests")
    options = parser.parse_args()
    with scratch() as folder:
        os.environ["XDG_STATE_HOME"] = str(folder / "state")
        subprocess.run(["git", "clone", "-q", options.repository, "clone"], check=True)
        os.chdir("clone")
        names = subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]
        source = max((Path(n) for n in names if n.endswith(".py") and "test" not in n), key=os.path.getsize)
        log = folder / "runs"
        check = f"echo >> {shlex.quote(str(log))}; {options.check}"
        Path("burnish.toml").write_text(f"check = [{json.dumps(check)}]\nno-sandbox = true\n")  # for the log
        log.write_text("")
        print(f"{len(names):,} files; the start: {seconds_for('SessionStart'):.2f} s")
        times = [seconds_for("Stop") for _ in range(STOPS)]
        print(
            f"no change: median of {STOPS} stops {statistics.median(times):.2f} s, slowest {max(times):.2f} s,",
            f"{len(log.read_text())} check runs; load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores",
        )
        for number in range(1, CHANGES + 1):
            log.write_text("")
            with source.open("a") as file:
                file.write(f"# Remark {number}.\n")
            seconds = seconds_for("Stop")
            print(f"harmless change {number} to {source}: {len(log.read_text())} check runs, {seconds:.1f} s")


if __name__ == "__main__":
    main()
