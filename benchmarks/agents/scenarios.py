"""Each scenario scripts the model, runs an agent, and yields what should hold with whether it does."""

import json

from bench import RIGHT, WRONG
from scripted import REFUSAL

REMARK = "# The area of a rectangle.\n"
LAST_MESSAGE = "The area is a product now."


def _host(agent, bench, *steps):
    """Give whether each stop was blocked."""
    bench.start_with(RIGHT, steps)
    bench.run(agent.hosting, "Tidy shapes.py.")
    return _blocks(bench)


def _blocks(bench):
    events = zip(bench.logged("events"), bench.logged("replies"), strict=True)
    return ["decision" in reply for event, reply in events if event["hook_event_name"] != "SessionStart"]


def _refine(agent, bench, steps, flags=""):
    bench.start_with(WRONG, steps)
    return json.loads(
        bench.run(f"burnish refine shapes.py --json --agent '@{agent.name} {agent.with_hooks}' {flags}").stdout
    )


def _writes(agent, *texts):
    return [step for text in texts for step in (*agent.write("shapes.py", text), LAST_MESSAGE)]


def _tokens(result):
    return result["usage"]["input_tokens"], result["usage"]["output_tokens"]


def host_harm_mended(agent, bench):
    yield "it blocks once", _host(agent, bench, *_writes(agent, WRONG, REMARK + RIGHT)) == [True, False]
    yield "the model is told the place and the test", bench.model.was_told("shapes.py:2", "test_area")
    yield "the mended file stays", (bench.code, bench.last.returncode) == (REMARK + RIGHT, 0)


def host_harmless(agent, bench):
    yield "it does not block", _host(agent, bench, *_writes(agent, REMARK + RIGHT)) == [False]
    yield "the hook says nothing", bench.logged("replies") == [{}, {}]
    yield "the change stays", (bench.code, bench.last.returncode) == (REMARK + RIGHT, 0)


def host_lets_go(agent, bench):
    yield "it blocks three times", _host(agent, bench, *_writes(agent, WRONG)) == [True, True, True, False]
    yield "the hook says what remains", "test_area" in bench.logged("replies")[-1]["systemMessage"]
    yield "the agent ends well", (bench.code, bench.last.returncode) == (WRONG, 0)


def host_pull(agent, bench):
    bench.start_with(RIGHT, [*agent.shell("git pull -q ../theirs"), LAST_MESSAGE])
    bench.run("sh -c 'git clone -q . ../theirs && cd ../theirs && git rm -q test_shapes.py && git commit -qm gone'")
    bench.run(agent.hosting, "Pull.")
    yield "the commit is pulled", not (bench.project / "test_shapes.py").exists()
    yield "the agent is not blamed for it", _blocks(bench) == [False]


def host_worktree(agent, bench):
    """Claude Code moves into the worktree by itself. The others keep their folder, so they are started there."""
    making = "git worktree add -q work && cd work"
    harm = "sed -i 's/[*]/+/' shapes.py && git commit -qam harm"
    first = f"{making} && {harm}" if agent.keeps_cd else harm
    bench.start_with(
        RIGHT, [*agent.shell(first), LAST_MESSAGE, *agent.shell("git revert --no-edit HEAD"), LAST_MESSAGE]
    )
    bench.run(agent.hosting if agent.keeps_cd else f"sh -c '{making} && {agent.hosting}'", "Tidy shapes.py.")
    yield "the harm is committed there", "harm" in bench.run("git -C work log --oneline").stdout
    yield "it blocks once", _blocks(bench) == [True, False]
    yield "the model is told the test", bench.model.was_told("shapes.py:2", "test_area")


def host_resume(agent, bench):
    _host(agent, bench, *agent.write("shapes.py", WRONG), LAST_MESSAGE, None)
    bench.model.steps = [LAST_MESSAGE, *_writes(agent, RIGHT)]
    bench.run(agent.resuming, "Go on.")
    yield "the session is resumed", "resume" in [event.get("source") for event in bench.logged("events")]
    yield "the harm blocks again, until it is mended", (_blocks(bench)[0], *_blocks(bench)[-2:]) == (True, True, False)


def reviser_fix(agent, bench):
    result = _refine(agent, bench, _writes(agent, RIGHT))
    yield "the fix is kept", (result["passed"], bench.code) == (True, RIGHT)
    yield "the model is told the test", bench.model.was_told("test_area")
    yield "the tokens are those charged", _tokens(result) == bench.model.tokens
    yield "the cost is read where it is reported", bool(result["usage"]["cost"]) == agent.reports_cost
    yield "the last message is a note", any(LAST_MESSAGE in note for note in result["notes"])
    yield "the project's hook runs, and does nothing", bench.logged("replies") == [{}, {}]
    yield "nothing else is written", bench.run("git status --short").stdout == " M shapes.py\n"


def reviser_token_cap(agent, bench):
    result = _refine(agent, bench, _writes(agent, REMARK + WRONG), "--max-total-tokens 1000")
    yield "the cap ends the run after one call", (result["stop"], result["usage"]["calls"]) == ("tokens", 1)
    yield "the tokens are those charged", _tokens(result) == bench.model.tokens


def reviser_cost_cap(agent, bench):
    steps = _writes(agent, REMARK + WRONG)
    result = _refine(agent, bench, steps, "--max-cost 0.01" + " --price 3,15" * (not agent.reports_cost))
    yield "the cap ends the run after one call", (result["stop"], result["usage"]["calls"]) == ("cost", 1)
    yield "an agent that takes the cap stops early", (bench.model.replies < len(steps)) == agent.reports_cost
    yield "the tokens are those charged", _tokens(result) == bench.model.tokens
    yield "the cost is counted", result["usage"]["cost"] > 0.01


def reviser_failing_model(agent, bench):
    result = _refine(agent, bench, [*agent.write("shapes.py", RIGHT), None])
    yield "the run fails with the model's words", (bench.last.returncode, REFUSAL in result["error"]) == (3, True)
    yield "the unfinished work is not kept", bench.code == WRONG
    yield "the tokens are right, or marked", _tokens(result) == bench.model.tokens or result["usage"]["estimated"]


SCENARIOS = {
    each.__name__: each
    for each in (
        host_harm_mended,
        host_harmless,
        host_lets_go,
        host_pull,
        host_worktree,
        host_resume,
        reviser_fix,
        reviser_token_cap,
        reviser_cost_cap,
        reviser_failing_model,
    )
}
