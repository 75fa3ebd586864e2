"""The rate and the memory of `burnish batch`, as a user would start it, against a scripted server."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from common import arguments, quick_server, scratch

SCHEMA = {"type": "object", "properties": {"size": {"type": "integer"}}, "required": ["name", "size"]}


def measure(count, delay, every=1):
    """One item in `every` needs a repair. Gives seconds before and after the first request, and MB at the peak."""
    arrivals = []

    def mend(prompt):
        arrivals.append(time.monotonic())
        return re.sub(r'"(\d+) cm"', r"\1", re.search(r"<passage.*</passage>", prompt, re.S)[0])

    with scratch():
        Path("schema.json").write_text(json.dumps(SCHEMA))
        with Path("items.jsonl").open("w") as items:
            for number in range(count):
                record = {"name": f"Plank {number}", "size": number if number % every else f"{number} cm"}
                print(json.dumps({"id": number, "text": json.dumps(record)}), file=items)
        flags = ["--schema", "schema.json", "--concurrency", "32", "--model", "openai:scripted", "--json"]
        command = [sys.executable, "-m", "burnish", "batch", "items.jsonl", "--output", "out.jsonl", *flags]
        url, began = quick_server(mend, delay), time.monotonic()
        process = subprocess.Popen([*command, "--base-url", url], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        summary, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
        assert (summary["passed"], summary["usage"]["calls"]) == (count, count // every), summary
        return arrivals[0] - began, time.monotonic() - arrivals[0], usage.ru_maxrss >> 10


def main():
    arguments(__doc__)
    start, seconds, memory = measure(640, 1.0)
    print(f"640 items, 1 s a call: {start:.1f} s to start, then {20 / seconds:.1%} of the ideal rate, in {memory} MB")
    _, seconds, memory = measure(10_000, 0, every=20)
    print(f"10,000 items, one in twenty repaired at once: {10_000 / seconds:.0f} items a second, in {memory} MB")


if __name__ == "__main__":
    main()
