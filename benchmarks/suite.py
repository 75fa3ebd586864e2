"""The example's classification prompt, refined on its suite by Burnish and by GEPA, and scored on held-out cases."""

import asyncio
import json
import subprocess
from dataclasses import replace
from pathlib import Path

from burnish.checks.suites.check import load_cases
from burnish.core.chat import Message, Prompt
from burnish.run.options.config import RunConfig
from burnish.text.draft import File

from arms import Arms, tokens
from common import ROOT, Replies, arguments, environment_of, scratch
from support.server import Says, Server

TRIAL = {
    "Will it rain tomorrow?": "weather",
    "Who won the match?": "sport",
    "How long do I boil an egg?": "food",
    "Is the wind dropping?": "weather",
    "When does the race start?": "sport",
    "Can I freeze this soup?": "food",
}


async def by_gepa(arms, config, allowance, programs):
    """GEPA reaches the same model through a server on loopback."""
    loop = asyncio.get_running_loop()

    def relay(call):
        asking = arms.ask(config.models[0], Prompt((Message("user", call.prompt),), call.limit))
        reply = asyncio.run_coroutine_threadsafe(asking, loop).result()
        return Says(reply.text, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)

    cases = [(case.input, case.expected) for case in load_cases(config.suite, None, judged=False)]
    with Server(relay) as server:
        given = json.dumps([server.url, config.text.text, cases, allowance])
        command = [programs / "python", Path(__file__).parent / "drivers" / "gepa_suite.py"]
        done = await asyncio.to_thread(subprocess.run, command, input=given, text=True, stdout=subprocess.PIPE)
    return json.loads(done.stdout.splitlines()[-1])


async def compare(config, programs):
    arms = Arms(config)

    async def passing(text, cases):
        result = await arms.run(replace(config, text=File(text), suite=cases, rounds=0))
        return {case.id for case in load_cases(cases, None, judged=False)} - {f.rule for f in result.findings}

    async def tell(arm, text, spent):
        suite, held = await passing(text, config.suite), await passing(text, "holdout.csv") if programs else ()
        broken = len(await passing(config.text.text, config.suite) - suite)
        print(f"{arm}: {len(suite)} of the suite, {broken} broken, {len(held)} held out, {spent:,} tokens: {text!r}")

    result = await arms.run(config, "Burnish")
    await tell("before", config.text.text, 0)
    await tell("Burnish", result.text, tokens(result.usage))
    if programs:
        await tell("GEPA", *await by_gepa(arms, config, tokens(result.usage), programs))
    await arms.close()


def main():
    options = arguments(__doc__, data=False, model=True, trial=True)
    programs = None if options.trial else environment_of("gepa", Replies(options.cache).folder)
    with scratch(*(ROOT / "examples" / "suite").glob("*.*")):
        if options.trial:
            Replies(options.cache)
            Path("prompt.txt").write_text("What is this question about: weather, sport or food?\n")
            Path("cases.csv").write_text("input,expected\n" + "".join(f"{a},{b}\n" for a, b in TRIAL.items()))
        config = RunConfig(text=File(Path("prompt.txt").read_text()), suite="cases.csv", models=[options.model])
        asyncio.run(compare(config, programs))


if __name__ == "__main__":
    main()
