"""Seeded trials of the caps and of crashes. The tests run a few, and the benchmark of the caps runs many."""

import json
import random
import threading
import time
from collections import Counter

from support.plain import TYPOS, spelling
from support.project import SPELL, wait_until
from support.server import DROP, Raw, Says, by_kind, editing, judging, replacing


def capped_run(project, seed):
    """The cap, how much of it the server counted, and the stop."""
    chance, lock, counted = random.Random(seed), threading.Lock(), Counter()
    density, silent, faults = chance.choice([1, 2, 4, 4]), chance.choice([0, 0, 0.3, 1]), chance.choice([0, 0.1, 0.3])
    curiosity, thoughts = chance.choice([0, 0.5, 1]), chance.choice([[1], [1, 1, 1, 5000], [300, 11_000, 40_000]])
    hides_thinking = chance.random() < 0.5
    fix = editing(lambda text: text.replace("teh", "the") if chance.random() < 0.7 else text)
    honest = by_kind(revise=fix, critic=judging(c1="Go away."), lesson="It failed. Try harder.", draft="See teh cat.")

    def script(call):
        with lock:
            if chance.random() < faults / 2:
                return Raw(429, {}, {"Retry-After": "0"})
            text = honest(call)
            if call.kind == "revise" and chance.random() < curiosity:
                text = f'<read path="draft.txt" lines="{chance.randint(1, 9)}-200"/><search text="cat"/>'
            read, wanted = (
                len("".join(call.messages).encode()) // density,
                len(text) // density + chance.choice(thoughts),
            )
            written = min(wanted, call.limit)
            counted.update(tokens=read + written, cost=(read * 2 + written * 10) / 1e6)
            if chance.random() < faults / 2:  # billed, and then lost
                return chance.choice([DROP, Raw(500, {}), Raw(200, {"error": {"code": 502, "message": "Upstream"}})])
            shown = min(written, len(text) // density + 1) if hides_thinking else written
            finish, has_usage = "length" if wanted > written else "stop", chance.random() >= silent
            return Says(text, finish, shown, has_usage, read, hidden_tokens=written - shown)

    project.write("rubric.md", chance.choice(["- It is polite.\n", "- (local) It is polite.\n"]))
    text = "".join(f"# Part {n}\n\nSee teh cat{'é' * chance.randint(0, 30)}.\n\n" for n in range(chance.randint(1, 40)))
    kind, size = chance.choice(["tokens", "cost"]), int(10 ** chance.uniform(2.5, 5.3))
    cap = {"max_total_tokens": size} if kind == "tokens" else {"max_cost": size * 4e-6}
    strategy = chance.choice(["evaluator-optimizer", "reflexion", "gradient"])
    rubric = chance.choice([None, "rubric.md"])
    result = project.library(
        script, text=text, checks=[spelling], rubric=rubric, strategy=strategy, price=(2, 10), **cap
    )
    return counted[kind] / next(iter(cap.values())), result.stop


FILES = {f"docs/{name}.md": f"See teh {name}.\n\nWe recieve it.\n\nOne wich.\n\nIt is seperate.\n" for name in "abcd"}


def one_typo_a_round(call):
    """It depends on the request alone. One typo is never fixed, so that the run ends on a plateau."""
    time.sleep(0.03)
    retried = "rejected" in call.prompt
    return replacing(*(word for typo, right in TYPOS.items() if retried or typo == "teh" for word in (typo, right)))(
        call
    )


def crashed_run(project, delay):
    """Kill a run `delay` seconds after its first call, or never. Gives its ending, and what was seen on the way."""
    for name, text in FILES.items():
        project.write(name, text)
    project.server.script = one_typo_a_round
    project.server.calls.clear()
    with project.spawn("refine", "docs", "--check", SPELL, "--rounds", "6", *project.model, "--json") as child:
        wait_until(lambda: project.server.calls)
        began = time.monotonic()
        if delay is not None:
            time.sleep(delay)
            child.kill()
        out = child.communicate()[0]
    seen = {
        "seconds": time.monotonic() - began,
        "killed": child.returncode < 0,
        "texts": [project.read(n) for n in FILES],
    }
    if delay is not None:
        seen["recorded"] = project.run("show", "--json").json["usage"]["calls"]
        time.sleep(0.05)  # for what the dead process had already sent
        before = len(project.server.calls)
        out = project.run("resume", "--json").out
        seen["resumed"] = len(project.server.calls) - before
    ending = json.loads(out)
    return (ending["stop"], ending["usage"]["calls"], [project.read(name) for name in FILES]), seen
