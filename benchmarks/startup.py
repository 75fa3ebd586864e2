"""Start-up: the wall-clock time of what needs no model, and the CPU time of a job of one call. Medians of 15 runs.

Give the `src` folders of other checkouts to measure their job of one call in the same run.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time

from common import ROOT, scratch
from support.server import Server, replacing

RUNS = 15
COMMANDS = {
    "python alone": [sys.executable, "-c", "pass"],
    "import burnish": [sys.executable, "-c", "import burnish"],
    "burnish --help": ["burnish", "--help"],
    "a clean draft": ["burnish", "refine", "a.md", "--check", "true"],
}


def wall_seconds(command):
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def cpu_of_one_call(source, server):
    """The check is grep, so that nearly all of the time is Burnish's own."""
    with scratch() as folder:
        (folder / "a.md").write_text("See teh cat.\n")
        model = ["--model", "openai:scripted", "--base-url", server.url]
        command = [sys.executable, "-m", "burnish", "refine", "a.md", "--check", "! grep -Hn teh {files}", *model]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(source)}, **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("others", nargs="*", type=os.path.abspath, metavar="SRC")
    sources = [ROOT / "src", *parser.parse_args().others]
    with scratch() as folder:
        (folder / "a.md").write_text("All is well.\n")
        for name, command in COMMANDS.items():
            print(f"{name}: {statistics.median(wall_seconds(command) for _ in range(RUNS)):.2f} s")
    with Server(replacing("teh", "the")) as server:
        turns = [[cpu_of_one_call(source, server) for source in sources] for _ in range(RUNS)]
    for source, times in zip(sources, zip(*turns, strict=True), strict=True):
        print(f"one call, {source}: {statistics.median(times):.2f} s of CPU")


if __name__ == "__main__":
    main()
