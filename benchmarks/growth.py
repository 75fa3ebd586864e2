"""The CPU time of a whole run, children included, on a document and on one with ten times the text and the findings.

Every twentieth paragraph has a typo. Its finding quotes other words, so each edit must be tried alone.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from common import scratch
from support import word

CODE = {"md": "`x`", "rst": "``x``", "tex": "`x`", "html": "`x`", "docx": "`x`"}
FLAGS = ["--check", "! grep -Hn recieve {files}", "--agent", "sed -i s/recieve/receive/ {files}", "--rounds", "1"]


def cpu_seconds(ending, count):
    verbs = ("recieve" if number % 20 == 7 else "send" for number in range(count))
    lines = [
        f"Parcel {n} is one that we {verb} on Monday. It is sorted by hand. See {CODE[ending]}."
        for n, verb in enumerate(verbs)
    ]
    with scratch():
        Path(f"a.{ending}").write_bytes(word.plain(*lines) if ending == "docx" else "\n\n".join(lines).encode())
        command = [sys.executable, "-m", "burnish", "refine", f"a.{ending}", *FLAGS]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"a.{ending} did not pass"
    return usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endings", nargs="*", default=list(CODE))
    parser.add_argument("--paragraphs", type=int, default=200, help="in the smaller document")
    options = parser.parse_args()
    for ending in options.endings:
        small, large = (cpu_seconds(ending, options.paragraphs * times) for times in (1, 10))
        print(f"{ending}: {small:.1f} s and {large:.1f} s, or {large / small:.1f} times", flush=True)


if __name__ == "__main__":
    main()
