"""Offer edited summaries with their sources, and count the unfaithful edits kept and the faithful ones dropped.

The edits and their labels are SummEdits (salesforce/factualNLG, Apache-2.0). Each is offered for the feedback to vary
the wording. With a model, it reviews the changes. Without, the guards alone decide. The feedback is always found met.
"""

import argparse
import asyncio
import json
import random
from collections import Counter
from pathlib import Path

import httpx2

import burnish

from common import scratch
from support.server import Server, judging

FEEDBACK = "Vary the wording."


def script(options):
    def reply(call):
        if call.kind != "review":
            return judging()(call)
        if not options.model:
            return ""
        body = call.body | {"model": options.model.partition(":")[2]}
        answer = httpx2.post(f"{options.base_url}/chat/completions", json=body, timeout=None)
        return answer.json()["choices"][0]["message"]["content"]

    return reply


async def offered(number, case, url):
    source = Path(f"source{number}.txt")
    source.write_text(case["doc"])
    result = await burnish.arefine(
        text=case["original_summary"],
        feedback=[FEEDBACK],
        source=source,
        reviser=lambda request: case["summary"],
        model="openai:scripted",
        base_url=url,
        rounds=1,
    )
    kept = "whole" if result.text == case["summary"] else "in part" if result.changed else "not at all"
    return "faithful" if case["label"] else "unfaithful", kept


async def measure(cases, url):
    counts = Counter()
    for start in range(0, len(cases), 25):
        counts.update(
            await asyncio.gather(*(offered(n, case, url) for n, case in enumerate(cases[start : start + 25])))
        )
    for (label, kept), count in sorted(counts.items()):
        print(f"{label}, kept {kept}: {count}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder data/summedits")
    parser.add_argument("--model", metavar="SPEC")
    parser.add_argument("--base-url", metavar="URL")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    cases = [case for path in sorted(options.data.glob("*.json")) for case in json.loads(path.read_text())]
    edited = [case for case in cases if case["summary"] != case["original_summary"]]
    with Server() as server, scratch():
        server.script = script(options)
        asyncio.run(measure(random.Random(options.seed).sample(edited, 100), server.url))


if __name__ == "__main__":
    main()
