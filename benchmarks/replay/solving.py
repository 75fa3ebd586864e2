"""Have a model fix real bugs from their failing tests alone. Each result is saved beside the author's fix."""

import json
import random
import subprocess

from checkout import checkout, files_at, git, write
from running import commit_all, start_repository
from tools import run_tests


def solve(case, model):
    with checkout(case.repository, case.commit, case.links) as root:
        write(root, files_at(case.repository, f"{case.commit}^", case.editable))
        start_repository(root, case.links)
        commit_all(root)
        command = ["burnish", "refine", ".", "--check", case.test, "--json", *model]
        done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return {
            "report": json.loads(done.stdout),
            "green": run_tests(case.test, root).green,
            "diff": git(root, "diff").decode(errors="replace"),
            "author": git(case.repository, "show", case.commit, "--", *case.editable).decode(errors="replace"),
        }


def run(cases, count, model, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for case in random.Random(0).sample(cases, count):
        path = folder / f"{case.name}.json"
        if not path.exists():
            path.write_text(json.dumps(solve(case, model), indent=1))
        result = json.loads(path.read_text())
        usage = result["report"]["usage"]
        tokens = usage["input_tokens"] + usage["output_tokens"]
        outcome = "solved" if result["green"] else "NOT solved"
        print(f"{case.name}: {outcome}, {usage['calls']} calls, {tokens:,} tokens", flush=True)
