"""The whole command's time for checks that each wait 2 s: one of them, four in turn, and four side by side."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import arguments, scratch


def seconds(count, jobs):
    checks = [word for number in range(count) for word in ("--check", f"sleep 2 # {number}")]
    began = time.monotonic()
    command = [sys.executable, "-m", "burnish", "check", "a.md", "--jobs", str(jobs), *checks]
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - began


def main():
    arguments(__doc__, data=False)
    with scratch():
        Path("a.md").write_text("Fine.\n")
        one, in_turn, together = (
            statistics.median(seconds(*arm) for _ in range(3)) for arm in ((1, 1), (4, 1), (4, 4))
        )
    print(f"one check: {one:.2f} s; four in turn: {in_turn:.2f} s")
    print(f"four with --jobs 4: {together:.2f} s, {together / one:.2f} times one")


if __name__ == "__main__":
    main()
