"""Start-up: the time of what needs no model, and the waiting that a hosted model's client adds. Medians of 7 runs."""

import statistics
import subprocess
import sys
import time

from common import arguments, scratch
from support.server import Server, replacing

RUNS = 7
COMMANDS = {
    "import burnish": [sys.executable, "-c", "import burnish"],
    "burnish --help": ["burnish", "--help"],
    "a clean draft": ["burnish", "refine", "a.md", "--check", "true"],
}


def wall_seconds(command):
    began = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def wait_after_first_check():
    """The seconds from the end of a check that takes 3 s to the first request. The check prints when it ended."""
    arrivals, fix = [], replacing("teh", "the")

    def script(call):
        arrivals.append((time.time(), call.prompt))
        return fix(call)

    with scratch() as folder, Server(script) as server:
        (folder / "a.md").write_text("See teh cat.\n")
        check = "grep -q teh a.md || exit 0; sleep 3; echo a.md:1: teh at $(date +%s.%N) s; exit 1"
        model = ["--model", "openai:scripted", "--base-url", server.url]
        subprocess.run(["burnish", "refine", "a.md", "--check", check, *model], check=True, capture_output=True)
    arrived, prompt = arrivals[0]
    return arrived - float(prompt.partition("teh at ")[2].split()[0])


def main():
    arguments(__doc__)
    with scratch() as folder:
        (folder / "a.md").write_text("All is well.\n")
        for name, command in COMMANDS.items():
            print(f"{name}: {statistics.median(wall_seconds(command) for _ in range(RUNS)):.2f} s")
    waits = [wait_after_first_check() for _ in range(RUNS)]
    print(f"from the end of the first check to the first request: {statistics.median(waits):.2f} s")


if __name__ == "__main__":
    main()
