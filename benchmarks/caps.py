"""1,000 runs with random caps, sizes, strategies, reads, hidden thinking, server faults and missing usage.

The server does the counting. Some of its errors come inside a 200.
"""

import statistics
from concurrent.futures import ProcessPoolExecutor

from burnish.models.metering import meter

from common import arguments, scratch
from support.project import Project
from support.server import Server
from support.stress import capped_run


def trial(seed):
    meter.FIRST_WAIT = 0.001
    with scratch() as folder, Server() as server:
        return capped_run(Project(folder, server), seed)


def main():
    arguments(__doc__)
    with ProcessPoolExecutor() as pool:
        runs = list(pool.map(trial, range(1000)))
    capped = [share for share, stop in runs if stop in ("tokens", "cost")]
    print(f"caps passed: {sum(share > 1 for share, _ in runs)} of {len(runs)}; the most used: {max(runs)[0]:.1%}")
    print(f"{len(capped)} ended on a cap, at a median of {statistics.median(capped):.0%} of it")
    called = list(filter(None, capped))
    print(f"{len(called)} of those had room for a call, and used a median of {statistics.median(called):.0%}")


if __name__ == "__main__":
    main()
