"""`evolve` beside the default strategy, with the same reviser and as many candidates."""

import asyncio
import random
from dataclasses import replace

from burnish.cli.session import config_of
from burnish.run.options.config import RunConfig, score_checks
from burnish.text.draft import File

from arms import Arms, tokens
from common import ROOT, Replies, arguments, scratch

HEIGHTS = [3, 5, 6, 5, 4, 7, 10]
"""The start is the first. Every way to the top leads down from the 6."""
SCRIPTED, REAL = 60, 8


def wandering(seed):
    """A reviser that steps left or right at random."""
    chance = random.Random(seed)
    return lambda request: f"{min(max(int(request.text) + chance.choice((-1, 1)), 0), len(HEIGHTS) - 1)}\n"


def both(config, count, seed):
    """The default strategy starts again whenever it stalls, so that it makes as many candidates."""
    return {
        "evolve": replace(config, strategy="evolve", rounds=count, seed=seed),
        "default": replace(config, strategy=None, rounds=count, attempts=count, patience=count),
    }


async def scripted():
    config = RunConfig(text=File("0\n"), checks=score_checks(lambda text: HEIGHTS[int(text)], None, max(HEIGHTS)))
    arms = Arms(config)
    for count in (SCRIPTED, 2 * SCRIPTED, 4 * SCRIPTED):
        for arm in ("evolve", "default"):
            configs = [both(replace(config, reviser=wandering(seed)), count, seed)[arm] for seed in range(20)]
            results = [await arms.candidates(each, count) for each in configs]
            print(f"scripted, {count} candidates, {arm}: {sum(r.passed for r in results)} of 20 seeds reach the top")
    await arms.close()


async def real(model):
    config = config_of(["agent.py"], {"model": [model]})[0]
    arms, configs = Arms(config), both(config, REAL, 0)
    results = await asyncio.gather(*(arms.candidates(each, REAL) for each in configs.values()))
    await arms.close()
    for arm, result in zip(configs, results, strict=True):
        [score] = result.scores.values()
        spent = f"{len(result.rounds)} candidates, {tokens(result.usage):,} tokens"
        print(f"the example's agent, {arm}: from {score.start:g} to {score.best:g} of {score.target:g}, {spent}")


def main():
    options = arguments(__doc__, data=False, model=True)
    Replies(options.cache)
    with scratch(*(path for path in (ROOT / "examples" / "evolve").iterdir() if path.is_file())):
        asyncio.run(scripted())
        asyncio.run(real(options.model))


if __name__ == "__main__":
    main()
