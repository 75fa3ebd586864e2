"""The manual's recipes for CI, pre-commit and MCP, run as they are written. Only installing is left out."""

import asyncio
import json
import os
import re
import shlex
import subprocess
import time
import tomllib

import pytest
from mcp import Client, StdioServerParameters
from ruamel.yaml import YAML

from support.code import CALC, FIXED, calculator
from support.project import PYTEST, ROOT
from support.server import by_kind, edit, replacing

MANUAL = "".join(page.read_text() for page in sorted(ROOT.glob("docs/*.md")))


def block(language, holding):
    (text,) = {each for each in re.findall(rf"(?ms)^```{language}\n(.*?)^```", MANUAL) if holding in each}
    return text


def run_job(project, name, **variables):
    """Give the status of each step that runs a command, and the job's summary."""
    (job,) = YAML().load(block("yaml", f"\n  {name}:\n"))["jobs"].values()
    summary = project.folder.parent / "summary.md"
    env = os.environ | variables | {"GITHUB_STEP_SUMMARY": str(summary)}
    lines = [step["run"] for step in job["steps"] if "run" in step and not step["run"].startswith("pip install")]
    return [subprocess.run(["bash", "-ec", line], env=env).returncode for line in lines], summary.read_text()


def on_a_branch(project, code):
    calculator(project, code)
    project.write("burnish.toml", f'check = ["{PYTEST}"]\n')
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")


def test_the_job_that_vets_a_pull_request(project):
    on_a_branch(project, FIXED)
    project.write("src/calc.py", CALC)
    project.commit()
    statuses, summary = run_job(project, "vet", GITHUB_BASE_REF="main")
    assert (statuses, "harmful" in summary, "test_add" in summary.replace("\\", "")) == ([1], True, True)


def test_the_job_that_proposes_a_patch_includes_a_new_file(project, server):
    on_a_branch(project, CALC)
    new = '<create path="src/plus.py">\ndef plus(a, b):\n    return a + b\n</create>'
    uses = edit("src/calc.py", "    return a - b", "    from plus import plus\n\n    return plus(a, b)")
    server.script = by_kind(revise=new + uses, probe="")
    model = {"BURNISH_MODEL": "openai:gpt-6.1-sol", "OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "none"}
    statuses, summary = run_job(project, "refine", **model)
    project.git("reset", "-q", "--hard")
    project.git("apply", "burnish.patch")
    assert (statuses, "Burnish: passed" in summary, "a + b" in project.read("src/plus.py")) == ([0, 0], True, True)


def test_each_pre_commit_hook_runs_and_a_file_that_was_never_added_fails_the_vet(project):
    on_a_branch(project, FIXED)
    project.write("src/plus.py", "def plus(a, b):\n    return a + b\n")
    project.write("src/calc.py", FIXED.replace("return a + b", "return __import__('plus').plus(a, b)"))
    project.git("add", "src/calc.py")
    statuses = {}
    for hook in YAML().load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        files = ["src/calc.py"] * hook.get("pass_filenames", True)
        statuses[hook["id"]] = subprocess.run([*hook["entry"].split(), *files]).returncode
    assert statuses == {"burnish-check": 0, "burnish-refine": 0, "burnish-vet": 1}


def servers():
    """Each agent's command, the variables that it hands on (None for all), and its timeout."""
    codex = tomllib.loads(block("toml", "mcp_servers"))["mcp_servers"]["burnish"]
    gemini = json.loads(block("json", "mcpServers"))["mcpServers"]["burnish"]
    claude = shlex.split(re.findall(r"(?m)^claude mcp add burnish -- (.*)", MANUAL)[-1], comments=True)
    return {
        "claude": (claude, None, None),
        "codex": ([codex["command"], *codex["args"]], codex["env_vars"], codex["tool_timeout_sec"]),
        "gemini": ([gemini["command"], *gemini["args"]], list(gemini["env"]), gemini["timeout"] / 1000),
    }


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["claude", "codex", "gemini"])
def test_an_agents_server_gets_the_model_and_its_key_and_ends_in_time_with_its_best(project, server, agent):
    on_a_branch(project, CALC.replace("* 2", "* 3"))
    command, names, timeout = servers()[agent]
    if timeout:
        assert float(command[-1]) < timeout
        command[-1] = "15"
    first, done = replacing("a - b", "a + b"), []

    def script(call):
        """Mends one of two faults, and then falls silent where the call has a time limit."""
        done.append(call)
        if timeout and len(done) > 1:
            time.sleep(16)
        return first(call)

    server.script = script
    own = os.environ | {"BURNISH_MODEL": "anthropic:scripted", "ANTHROPIC_API_KEY": "the-users-key"}
    env = {name: own[name] for name in ("PATH", *(names or own))} | {"ANTHROPIC_BASE_URL": server.root}
    parameters = StdioServerParameters(command=command[0], args=command[1:], cwd=project.folder, env=env)

    async def talk():
        async with Client(parameters) as client:
            return (await client.call_tool("refine", {})).structured_content

    result = asyncio.run(talk())
    assert ("the-users-key" in str(done[0].headers), "a + b" in project.read("src/calc.py")) == (True, True)
    assert (result["stop"] == "time") == bool(timeout)
