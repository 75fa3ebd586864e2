"""50 runs killed with SIGKILL at random moments between their first call and their end, then resumed."""

import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from common import arguments, scratch
from support.project import Project
from support.server import Server
from support.stress import FILES, crashed_run

RUNS = 50


def trial(delay):
    with scratch() as folder, Server() as server:
        return crashed_run(Project(folder, server), delay)


def main():
    arguments(__doc__)
    chance, tally = random.Random(1), Counter()
    with ProcessPoolExecutor() as pool:
        (expected, _), (_, seen) = pool.map(trial, [None, None])
        while tally["killed"] < RUNS:  # one that ended before its moment came does not count
            delays = [chance.uniform(0, seen["seconds"]) for _ in range(RUNS - tally["killed"])]
            for ending, crash in (each for each in pool.map(trial, delays) if each[1]["killed"]):
                texts = zip(crash["texts"], FILES.values(), expected[2], strict=True)
                tally["killed"] += 1
                tally["ended with the text and stop of an undisturbed run"] += ending[::2] == expected[::2]
                tally["repeated a recorded call"] += crash["recorded"] + crash["resumed"] > expected[1]
                tally["left a file half written"] += any(text not in whole for text, *whole in texts)
                tally[f"killed with {crash['recorded']} of {expected[1]} calls recorded"] += 1
    for name, number in sorted(tally.items()):
        print(f"{name}: {number}")


if __name__ == "__main__":
    main()
