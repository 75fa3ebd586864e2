"""One failing test in a project of 500, 5,000 and 50,000 files: characters exchanged, and what is copied."""

import os
import subprocess
import time
from pathlib import Path

from burnish import checks, refine
from burnish.workspace.copy.work_copy import WorkCopy

from common import arguments, scratch
from support.code import CALC, SETTINGS, TESTS
from support.server import Server

EDIT = '<edit path="src/calc.py">\n<find>\na - b\n</find>\n<replace>\na + b\n</replace>\n</edit>'
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


def main():
    arguments(__doc__, data=False)
    show, write, shows = WorkCopy.show, WorkCopy._write, []

    def timed_show(copy, draft):
        shows.append([0, time.perf_counter()])
        show(copy, draft)
        shows[-1][1] = time.perf_counter() - shows[-1][1]

    def counted_write(*given):
        shows[-1][0] += 1
        write(*given)

    WorkCopy.show, WorkCopy._write = timed_show, counted_write
    for size in (500, 5_000, 50_000):
        with scratch(), Server(EDIT) as server:
            files = {
                f"src/part{n // 100}/module{n}.py": f"def function{n}(x):\n    return x + {n}\n"
                for n in range(size - 3)
            }
            for name, text in (
                files | {"src/calc.py": CALC, "tests/test_calc.py": TESTS, "pyproject.toml": SETTINGS}
            ).items():
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_text(text)
            subprocess.run(["git", "init", "-q"], check=True)
            shows.clear()
            began, check = time.perf_counter(), checks.command("pytest -q tests")
            result = refine(paths=["src"], checks=[check], model="openai:perfect", base_url=server.url)
            (written, seconds), *later = shows
            print(
                f"{size:,} files: {result.stop}, {server.characters:,} characters; "
                f"the first copy wrote {written:,} files in {seconds:.1f} s, "
                f"a later one at most {max(n for n, _ in later)} in {max(s for _, s in later):.2f} s; "
                f"{time.perf_counter() - began:.0f} s in all",
                flush=True,
            )


if __name__ == "__main__":
    main()
