"""Three small problems with a score, 12 candidates each: `evolve`, the default strategy, or the best of fresh tries.

The problems are in problems/. The model may not read their scoring scripts, and nothing is probed, since every gain
here is a change of results.
"""

import argparse
import asyncio
import shutil
from pathlib import Path

from burnish import arefine

from common import scratch

PROBLEMS = Path(__file__).with_name("problems")
CANDIDATES = 12
TASK = "Lower the score. Use only the standard library, read no files, and keep a whole run under five seconds."


async def solve(name, arm, options):
    shared = {"paths": f"{name}/solution.py", "minimize": f"python {name}/score.py", "protect": "score.py"}
    shared |= {"model": options.model, "base_url": options.base_url, "probe": False, "check_timeout": 20}
    if arm == "fresh":
        results = [await arefine(task=f"{TASK} (Try {n}.)", rounds=1, **shared) for n in range(1, CANDIDATES + 1)]
    else:
        strategy = "evolve" if arm == "evolve" else None
        results = [await arefine(task=TASK, strategy=strategy, rounds=CANDIDATES, patience=CANDIDATES, **shared)]
    scores = [result.scores["score"] for result in results]
    tokens = sum(result.usage.input_tokens + result.usage.output_tokens for result in results)
    spent = f"{sum(len(result.rounds) for result in results)} candidates, {tokens:,} tokens; {results[-1].reason}"
    print(f"{name}, {arm}: from {scores[0].start:g} to {min(each.best for each in scores):g}; {spent}", flush=True)


async def solve_all(options):
    names = sorted(folder.name for folder in PROBLEMS.iterdir())
    await asyncio.gather(*(solve(name, options.arm, options) for name in names))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arm", choices=("evolve", "default", "fresh"))
    parser.add_argument("--model", required=True, metavar="SPEC")
    parser.add_argument("--base-url", metavar="URL")
    options = parser.parse_args()
    with scratch() as folder:
        shutil.copytree(PROBLEMS, folder, dirs_exist_ok=True)
        asyncio.run(solve_all(options))


if __name__ == "__main__":
    main()
