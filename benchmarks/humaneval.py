"""HumanEval in five arms. The loop sees only the visible tests, and the hidden ones score it."""

import ast
import asyncio
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from burnish import checks
from burnish.run.options.config import RunConfig

from arms import AT_ONCE, Arms, keep, tokens
from common import NO_HURRY, Replies, arguments, scratch
from evidence import gain
from own.functions import problems as own_problems

SWITCHES = {
    "--default-only": "run only the default strategy and fresh drafts, on their subset",
    "--score": "run nothing, and score the problems that are finished so far",
}


def limits(seconds):
    """Two lines that limit a program's memory and processor time, so that a busy or paused machine fails nothing.

    The alarm ends a program that waits for ever without using the processor.
    """
    return (
        "import resource, signal\n"
        "resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)); "
        f"resource.setrlimit(resource.RLIMIT_CPU, ({seconds}, {seconds})); signal.alarm(900)\n"
    )


def read(folder):
    def rows(name):
        return [json.loads(line) for line in (folder / name).read_text().splitlines()]

    visible = {row["task_id"]: row["visible_tests"] for row in rows("humaneval_visible_tests.jsonl")}
    return [row | {"visible_tests": visible.get(row["task_id"], [])} for row in rows("humaneval.jsonl")]


def parts(problem):
    """What stands before the function, and the function."""
    *before, function = ast.parse(problem["prompt"]).body
    return before, function


def config_of(problem, model):
    before, function = parts(problem)
    described = next(node.value.value for node in function.body if isinstance(node, ast.Expr))
    helpers = [ast.unparse(node) for node in before if isinstance(node, ast.FunctionDef)]
    signature = f"{function.name}({ast.unparse(function.args)})"
    task = f"Write the Python function `{signature}`, with no docstring, comments or tests.\n\n"
    task += "\n".join(line.strip() for line in described.strip().splitlines())
    task += "".join(f"\n\nThis is already defined:\n{helper}" for helper in helpers)
    asserts = problem["visible_tests"] or [f"assert callable({function.name})"]
    tests = (
        f"{limits(5)}import builtins, unittest\nexec({ast.unparse(before)!r}, vars(builtins))\n"
        f"from solution import {function.name}\n\nclass Visible(unittest.TestCase):\n"
    ) + "".join(f"    def test_{number}(self):\n        {line}\n" for number, line in enumerate(asserts))
    return RunConfig(
        task=task,
        name="solution.py",
        companions={"test_visible.py": tests},
        checks=[checks.command("python -S -m unittest -v test_visible")],
        check_timeout=NO_HURRY,
        sandbox=True,
        models=[model],
    )


def is_right(problem, code):
    program = f"{limits(10)}{ast.unparse(parts(problem)[0])}\n{code or ''}\n{problem['test']}\n"
    program += f"check({problem['entry_point']})\nprint('every hidden test ran')\n"
    check = "python -S hidden.py | tail -n 1 | grep -q 'every hidden test ran$'"
    command = [sys.executable, "-m", "burnish", "check", "hidden.py", "--sandbox", "--check", check]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hidden.py").write_text(program)
        # In a session of its own, it is not paused with the benchmark while its alarm runs.
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, start_new_session=True)
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    return done.returncode == 0


class Comparison:
    """Runs the arms, and writes their outcomes to NAME.json in the folder as they come."""

    def __init__(self, problems, model, folder, name):
        self._problems, self._folder, self._name = problems, folder, name
        self._configs = [config_of(problem, model) for problem in problems]
        self._arms = Arms(self._configs[0])
        self._right = {}
        self._outcomes = {"one draft": {}, "default": {}, "fresh drafts": {}}

    async def run(self, every, slowest, default_only):
        await self._default_and_fresh(self._problems[::every], self._configs[::every])
        if not default_only:
            await self._arm("one draft", 1, rounds=0, attempts=1)
            await self._arm("reflexion", slowest, strategy="reflexion")
            await self._arm("self-refine", slowest, strategy="self-refine", checks=[], companions={}, attempts=1)
        await self._arms.close()

    async def _default_and_fresh(self, problems, configs):
        """Take the problems in order. After each, the file holds what a run of only those so far would give.

        Fresh drafts share out all the tokens that the default spent, so they are shared out again each time.
        """
        turns, drafts, allowance = asyncio.Semaphore(AT_ONCE), {}, 0

        async def default(number, config):
            async with turns:
                return await self._arms.run(config, f"default {number}")

        runs = [asyncio.create_task(default(number, config)) for number, config in enumerate(configs)]
        for index, problem in enumerate(problems):
            result = await runs[index]
            allowance += tokens(result.usage)
            best, spent = await self._arms.fresh(configs[: index + 1], allowance, drafts)
            self._note("one draft", problem, drafts[index, 1])
            self._note("default", problem, result)
            for earlier, draft, used in zip(problems[: index + 1], best, spent, strict=True):
                self._note("fresh drafts", earlier, draft, used)
            keep(self._folder, self._name, self._outcomes)
            print(f"finished {index + 1} of {len(problems)}", flush=True)

    async def _arm(self, arm, every, **changes):
        results = await self._arms.all(self._configs[::every], arm, **changes)
        for problem, result in zip(self._problems[::every], results, strict=True):
            self._note(arm, problem, result)
        keep(self._folder, self._name, self._outcomes)

    def _note(self, arm, problem, result, spent=None):
        key = problem["task_id"], result.text
        if key not in self._right:
            self._right[key] = is_right(problem, result.text)
        self._outcomes.setdefault(arm, {})[problem["task_id"]] = {
            "score": int(self._right[key]),
            "tokens": spent or tokens(result.usage),
            "visible": result.passed,
            "stop": result.stop,
        }


def report(outcomes):
    for name, arm in outcomes.items():
        right, passed, spent = (sum(each[key] for each in arm.values()) for key in ("score", "visible", "tokens"))
        stops = dict(Counter(each["stop"] for each in arm.values()))
        print(f"{name}: {right} of {len(arm)} right, {spent / len(arm):,.0f} tokens a problem")
        print(f"    {passed} passed the visible tests; stops: {stops}")
        print(f"    on one draft {gain(arm, outcomes['one draft'])}; default on this {gain(outcomes['default'], arm)}")


def main():
    data = "the folder that holds humaneval.jsonl, or `own` for our problems"
    options = arguments(__doc__, data=data, model=True, switches=SWITCHES)
    folder, own = Replies(options.cache).folder, options.data.name == "own"
    name = "functions" if own else "humaneval"
    if not options.score:
        problems = list(own_problems()) if own else read(options.data)
        steps = (1, 1) if options.whole else (2, 8)  # every second problem, and every eighth for the two slowest arms
        with scratch():
            asyncio.run(Comparison(problems, options.model, folder, name).run(*steps, options.default_only))
    kept = folder / f"{name}.json"
    if not kept.exists():
        raise SystemExit(f"no problem is finished yet in {folder}")
    report(json.loads(kept.read_text()))


if __name__ == "__main__":
    main()
