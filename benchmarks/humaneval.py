"""HumanEval in five arms. The loop sees only the visible tests, and the hidden ones score it. Needs bubblewrap."""

import ast
import asyncio
import json
import os
import subprocess

from burnish import checks
from burnish.run.config import RunConfig
from burnish.workspace.sandbox import Sandbox

from arms import Arms, keep, tokens
from common import Replies, arguments, scratch
from own.functions import problems as own_problems

LIMITED = "import resource\nresource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))\n"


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
        f"{LIMITED}import builtins, unittest\nexec({ast.unparse(before)!r}, vars(builtins))\n"
        f"from solution import {function.name}\n\nclass Visible(unittest.TestCase):\n"
    ) + "".join(f"    def test_{number}(self):\n        {line}\n" for number, line in enumerate(asserts))
    return RunConfig(
        task=task,
        name="solution.py",
        companions={"test_visible.py": tests},
        checks=[checks.command("python -S -m unittest -v test_visible")],
        check_timeout=5,
        sandbox=True,
        models=[model],
    )


def is_right(problem, code, sandbox):
    program = f"{LIMITED}{ast.unparse(parts(problem)[0])}\n{code or ''}\n{problem['test']}\n"
    program += f"check({problem['entry_point']})\nprint('every hidden test ran')\n"
    environment = sandbox.environment(os.environ)
    command = sandbox.around(["python", "-S", "-"], [], sandbox.readable("python", environment))
    try:
        done = subprocess.run(command, input=program, env=environment, capture_output=True, text=True, timeout=10)
    except subprocess.TimeoutExpired:
        return False
    return done.stdout.endswith("every hidden test ran\n")


async def compare(problems, model, folder, name, every, slowest):
    configs, sandbox, outcomes = [config_of(problem, model) for problem in problems], Sandbox(), {}
    arms = Arms(configs[0])

    def score(arm, some, results, spent=None):
        spent = spent or [tokens(result.usage) for result in results]
        outcomes[arm] = {
            problem["task_id"]: {"score": int(is_right(problem, result.text, sandbox)), "tokens": used}
            | {"visible": result.passed, "stop": result.stop}
            for problem, result, used in zip(some, results, spent, strict=True)
        }
        keep(folder, name, outcomes)
        print(f"{arm}: {sum(each['score'] for each in outcomes[arm].values())} of {len(some)}, {sum(spent):,} tokens")
        return sum(spent)

    score("one draft", problems, await arms.all(configs, "draft", rounds=0, attempts=1))
    some, few = problems[::every], configs[::every]
    allowance = score("default", some, await arms.all(few, "default"))
    score("fresh drafts", some, *await arms.fresh(few, allowance))
    some, few = problems[::slowest], configs[::slowest]
    score("reflexion", some, await arms.all(few, "reflexion", strategy="reflexion"))
    alone = {"checks": [], "companions": {}, "attempts": 1}
    score("self-refine", some, await arms.all(few, "self-refine", strategy="self-refine", **alone))
    await arms.close()


def main():
    options = arguments(__doc__, data="the folder that holds humaneval.jsonl, or `own` for our problems", model=True)
    folder, own = Replies(options.cache).folder, options.data.name == "own"
    problems = list(own_problems()) if own else read(options.data)
    steps = (1, 1) if options.whole else (2, 8)  # every second problem, and every eighth for the two slowest arms
    with scratch():
        asyncio.run(compare(problems, options.model, folder, "functions" if own else "humaneval", *steps))


if __name__ == "__main__":
    main()
