"""A classification prompt, refined by Burnish with no flag and by GEPA, and scored on held-out cases.

DATA holds clones of PolyAI-LDN/task-specific-datasets (Banking77, CC BY 4.0) and clinc/oos-eval (CLINC150, CC BY 3.0).
From each, 20 labels are drawn by seed, with 12 training cases for the suite and 10 test cases to hold out.
The task model is scripted: see drivers/follower.py. GEPA may ask it 2,000 times.
"""

import argparse
import csv
import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from drivers.follower import follow

from burnish import refine

from common import CACHE, NO_HURRY, environment_of

LABELS, TRAINING, HELD, GEPAS_CALLS = 20, 12, 10, 2000


def banking(data):
    folder = data / "task-specific-datasets" / "banking_data"
    return [list(csv.reader((folder / f"{part}.csv").open()))[1:] for part in ("train", "test")]


def clinc(data):
    parts = json.loads((data / "oos-eval" / "data" / "data_full.json").read_text())
    return parts["train"], parts["test"]


def drawn(train, test):
    chance = random.Random(0)
    labels = sorted(chance.sample(sorted({label for _, label in train}), LABELS))

    def cases(rows, each):
        chosen = (chance.sample([row for row in rows if row[1] == label], each) for label in labels)
        return [{"input": text.strip(), "expected": label} for group in chosen for text, label in group]

    prompt = f"Classify the user's message. Reply with exactly one of these labels:\n{', '.join(labels)}\n"
    return prompt, labels, cases(train, TRAINING), cases(test, HELD)


def by_burnish(options, prompt, labels, suite):
    calls = []

    def task_model(prompt, case):
        calls.append(case)
        return follow(prompt, case["input"], labels)

    result = refine(text=prompt, suite=suite, task_model=task_model, model=options.model, base_url=options.base_url)
    return result.text, len(calls), result.usage.calls, result.usage.input_tokens + result.usage.output_tokens


def by_gepa(options, prompt, labels, suite):
    given = [options.peer_url or options.base_url, options.model.partition(":")[2], prompt, labels, suite, GEPAS_CALLS]
    command = [environment_of("gepa", options.cache) / "python", Path(__file__).parent / "drivers" / "gepa_suite.py"]
    done = subprocess.run(command, input=json.dumps(given), text=True, stdout=subprocess.PIPE, timeout=NO_HURRY)
    return json.loads(done.stdout.splitlines()[-1])


def compare(options, name, rows):
    prompt, labels, suite, held = drawn(*rows)

    def accuracy(prompt):
        return sum(follow(prompt, case["input"], labels) == case["expected"] for case in held) / len(held)

    with ThreadPoolExecutor() as pool:
        arms = {"Burnish": by_burnish, "GEPA": by_gepa}
        running = {arm: pool.submit(run, options, prompt, labels, suite) for arm, run in arms.items()}
    for arm, future in running.items():
        best, calls, revisions, tokens = future.result()
        spent = (
            f"{calls:,} task calls, {revisions} revisions for {tokens:,} tokens, a prompt of {len(best):,} characters"
        )
        print(f"{name}, {arm}: held out from {accuracy(prompt):.1%} to {accuracy(best):.1%}; {spent}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", required=True, metavar="SPEC")
    parser.add_argument("--base-url", required=True, metavar="URL")
    parser.add_argument("--peer-url", metavar="URL", help="another instance of that model, for GEPA")
    parser.add_argument("--cache", type=Path, default=CACHE)
    options, sets = parser.parse_args(), {"Banking77": banking, "CLINC150": clinc}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: compare(options, name, sets[name](options.data)), sets))


if __name__ == "__main__":
    main()
