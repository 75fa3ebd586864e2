"""Run the real Claude Code, Codex and Gemini CLI against a scripted model, as the hook's host and as the reviser.

    npm install --prefix FOLDER @anthropic-ai/claude-code @openai/codex @google/gemini-cli
    unshare -rn sh -c 'ip link set lo up && python benchmarks/agents FOLDER/node_modules/.bin'

It refuses to start where there is any network but loopback. Each agent gets an empty environment, a scratch home
and a dummy key, and has its telemetry off.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

sys.path.insert(1, str(Path(__file__).parents[1]))
sys.path.insert(2, str(Path(__file__).parents[2] / "tests"))

from bench import bench
from programs import AGENTS
from scenarios import SCENARIOS


def outcome(scenario, agent, new_bench):
    """Give "ok", or the first expectation that did not hold."""
    with new_bench() as each:
        try:
            failed = next((claim for claim, holds in scenario(agent, each) if not holds), None)
        except (subprocess.SubprocessError, ValueError, LookupError) as error:
            failed = repr(error)
        if failed:
            print(each.last.stdout[-2000:], each.last.stderr[-2000:], sep="\n", file=sys.stderr)
    return f"FAILED: {failed}" if failed else "ok"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=lambda path: Path(path).resolve(), help="the folder that holds the agents")
    parser.add_argument("--agent", action="append", choices=AGENTS, help="run only this agent")
    parser.add_argument("--scenario", action="append", choices=SCENARIOS, help="run only this scenario")
    parser.add_argument("--scratch", default="/var/tmp", help="where to work; Codex refuses a home under /tmp")
    options, outcomes = parser.parse_args(), []
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        for name in options.agent or AGENTS:
            new_bench = partial(bench, scratch, AGENTS[name], options.programs)
            with new_bench() as each:
                version = re.search(r"\d+(\.\d+)+", each.run(f"{name} --version").stdout)[0]
            for scenario in options.scenario or SCENARIOS:
                outcomes.append(outcome(SCENARIOS[scenario], AGENTS[name], new_bench))
                if len(outcomes) == 1:
                    print("| agent | scenario | result |\n| --- | --- | --- |")
                print(f"| {name} {version} | {scenario} | {outcomes[-1]} |", flush=True)
    return set(outcomes) != {"ok"}


if __name__ == "__main__":
    sys.exit(main())
