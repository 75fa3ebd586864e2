"""Run one arm of a comparison over a set of problems, and keep its outcomes for the page."""

import asyncio
import json
import sys
import time
from dataclasses import replace

from burnish.core.events import RoundEnded
from burnish.run.refine import Runner
from burnish.run.resources import Resources

from common import write_whole

AT_ONCE = 4


def quiet(event):
    pass


def tokens(usage):
    return usage.input_tokens + usage.output_tokens


async def each(function, things):
    turns = asyncio.Semaphore(AT_ONCE)

    async def one(thing):
        async with turns:
            return await function(thing)

    return await asyncio.gather(*map(one, things))


class Arms:
    """All its runs share one loaded model, and the cache of replies gives every arm the same first draft."""

    def __init__(self, config):
        self._resources, self._began = Resources(config, quiet, at_once=AT_ONCE), time.monotonic()

    async def run(self, config, label=""):
        result = await Runner(config, quiet, shared=(self._resources, None)).run()
        if label:
            spent = f"{result.usage.calls} calls, {tokens(result.usage)} tokens"
            print(f"{time.monotonic() - self._began:5.0f} s {label}: {result.stop}, {spent}", file=sys.stderr)
        return result

    async def candidates(self, config, count):
        """Run it until it has made so many candidates, or passes."""

        def watch(event):
            made.extend([event] * isinstance(event, RoundEnded))
            if len(made) == count:
                runner.meter.interrupt()

        made, runner = [], Runner(config, watch, shared=(self._resources, None))
        return await runner.run()

    async def ask(self, spec, prompt):
        return await (await asyncio.wrap_future(self._resources.model(spec))).complete(prompt)

    async def all(self, configs, label, **changes):
        return await each(lambda pair: self.run(replace(pair[1], **changes), f"{label} {pair[0]}"), enumerate(configs))

    async def fresh(self, configs, allowance, drafts=None):
        """As `--baseline` does: one more draft for each problem that still fails, until the tokens are spent.

        `drafts` is a dict that keeps each checked draft, for a later call whose configs begin with the same ones.
        """
        drafts = {} if drafts is None else drafts
        best, spent, number = [None] * len(configs), [0] * len(configs), 0

        async def draw(index):
            if number == 1 or sum(spent) < allowance:
                if (index, number) not in drafts:
                    config = replace(configs[index], rounds=0, attempts=1, first_attempt=number)
                    drafts[index, number] = await self.run(config)
                result = drafts[index, number]
                spent[index] += tokens(result.usage)
                best[index] = min(filter(None, (best[index], result)), key=_rank)

        while (failing := [i for i, r in enumerate(best) if not (r and r.passed)]) and sum(spent) < allowance:
            number += 1
            print(f"fresh drafts: number {number} for {len(failing)} problems", file=sys.stderr)
            await each(draw, failing)
        return best, spent

    async def close(self):
        await self._resources.close()


def _rank(result):
    winner = result._history.winner
    return (0, winner.best.rank) if winner else (1,)


def keep(folder, name, outcomes):
    write_whole(folder / f"{name}.json", json.dumps(outcomes, indent=1))
