"""`--agent @NAME`, with stand-in programs that report in the formats of the real ones."""

import json
import os
import sys

import pytest

from burnish.revisers.agents.known import KNOWN_AGENTS

from support.project import SPELL

TEXT = "See teh cat.\n\nA dog.\n\nWe recieve it.\n\nA hen.\n\nIt is seperate.\n"
FIXES = [("teh", "the"), ("recieve", "receive"), ("seperate", "separate")]
SAID = "I mended the spelling."
STAND_IN = """\
#!{python}
import json, os, pathlib, sys

home = pathlib.Path(__file__).parent
call = dict(arguments=sys.argv[1:], request=sys.stdin.read(), trust=os.environ.get("GEMINI_CLI_TRUST_WORKSPACE"))
with (home / "calls").open("a") as calls:
    print(json.dumps(call), file=calls)
plan, draft = json.loads((home / "plan").read_text()), pathlib.Path("a.md")
for old, new in [fix for fix in plan["fixes"] if fix[0] in draft.read_text()][: plan["at_once"]]:
    draft.write_text(draft.read_text().replace(old, new))
print(plan["out"])
print(plan["err"], file=sys.stderr)
sys.exit(plan["status"])
"""


def claude(**changes):
    """`usage` may leave out requests that `modelUsage` has."""
    main = {"inputTokens": 100, "cacheReadInputTokens": 600, "cacheCreationInputTokens": 200, "outputTokens": 150}
    result = {
        "type": "result",
        "subtype": "success",
        "is_error": False,
        "result": SAID,
        "total_cost_usd": 0.25,
        "usage": {
            "input_tokens": 100,
            "cache_read_input_tokens": 600,
            "cache_creation_input_tokens": 200,
            "output_tokens": 150,
        },
        "modelUsage": {"large": main, "small": {"inputTokens": 100, "outputTokens": 50}},
    }
    return json.dumps({key: value for key, value in (result | changes).items() if value is not None})


def codex(last=None, printed=""):
    usage = {"input_tokens": 1000, "cached_input_tokens": 600, "output_tokens": 200, "reasoning_output_tokens": 50}
    items = [
        {"type": "error", "message": "Model metadata not found."},
        {"type": "agent_message", "text": "I will look."},
        {"type": "command_execution", "command": "cat a.md", "aggregated_output": printed, "exit_code": 0},
        {"type": "agent_message", "text": SAID},
    ]
    events = [
        {"type": "thread.started", "thread_id": "t"},
        {"type": "turn.started"},
        *({"type": "item.completed", "item": item} for item in items),
        last or {"type": "turn.completed", "usage": usage},
    ]
    return "\n".join(map(json.dumps, events))


def gemini():
    main = {"input": 300, "prompt": 900, "cached": 600, "candidates": 100, "thoughts": 50, "tool": 0, "total": 1050}
    router = {"input": 100, "prompt": 100, "candidates": 50, "total": 150}
    models = {name: {"tokens": n, "roles": {"main": {"tokens": n}}} for name, n in (("pro", main), ("lite", router))}
    return json.dumps({"session_id": "s", "response": SAID, "stats": {"models": models}}, indent=2)


REPORTS = {"claude": claude(), "codex": codex(), "gemini": gemini()}
each_agent = pytest.mark.parametrize("name", REPORTS)


class StandIn:
    def __init__(self, project, folder):
        self.project, self.folder = project, folder

    def refine(self, agent, *flags, out=None, err="", status=0, at_once=3):
        name = agent.split()[0].lower().removeprefix("@")
        program = self.folder / name
        program.write_text(STAND_IN.format(python=sys.executable))
        program.chmod(0o755)
        out = REPORTS.get(name) if out is None else out
        plan = {"fixes": FIXES, "at_once": at_once, "out": out, "err": err, "status": status}
        (self.folder / "plan").write_text(json.dumps(plan))
        return self.project.run("refine", "a.md", "--check", SPELL, "--agent", agent, "--json", *flags)

    @property
    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]


@pytest.fixture
def agent(project, tmp_path, monkeypatch):
    folder = tmp_path / "programs"
    folder.mkdir()
    (folder / "calls").touch()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("GEMINI_CLI_TRUST_WORKSPACE", raising=False)
    project.write("a.md", TEXT)
    return StandIn(project, folder)


def used(ran):
    return tuple(ran.json["usage"][key] for key in ("calls", "input_tokens", "output_tokens", "estimated"))


@pytest.mark.parametrize(
    ("name", "flags", "trust"),
    [
        ("claude", "-p --output-format json --permission-mode acceptEdits", None),
        ("codex", "exec --json --sandbox workspace-write --skip-git-repo-check", None),
        ("gemini", "--output-format json --approval-mode auto_edit", "true"),
    ],
)
def test_it_gets_its_own_flags_then_the_users_and_the_request(agent, name, flags, trust):
    agent.refine(f" @{name.title()} --model 'a b'")
    (call,) = agent.calls
    assert (call["arguments"], call["trust"]) == ([*flags.split(), "--model", "a b"], trust)
    assert "teh ==> the" in call["request"]


@each_agent
def test_its_fix_is_kept_its_usage_counted_and_its_last_message_noted(agent, name):
    ran = agent.refine(f"@{name}", out=f"Loaded settings.\n[warn] {{slow\n{REPORTS[name]}", err="A warning.")
    assert (ran.status, "teh" in agent.project.read("a.md"), used(ran)) == (0, False, (1, 1000, 200, False))
    assert ran.json["usage"]["cost"] == (0.25 if name == "claude" else None)
    assert [SAID in note for note in ran.json["notes"]] == [True]


@pytest.mark.parametrize(("name", "cost"), [("claude", 0.25), ("codex", 0.004), ("gemini", 0.004)])
def test_a_price_gives_the_cost_that_the_agent_does_not_report(agent, name, cost):
    assert agent.refine(f"@{name}", "--price", "2,10").json["usage"]["cost"] == pytest.approx(cost)


def test_the_message_of_an_agent_that_changed_nothing_is_noted(agent):
    ran = agent.refine("@claude", "--rounds", "1", out=claude(result="The word is a name."), at_once=0)
    assert (ran.status, any("The word is a name." in note for note in ran.json["notes"])) == (1, True)


def test_the_usage_is_read_after_a_flood_of_output(agent):
    assert used(agent.refine("@codex", out=codex(printed="line\n" * 2_000_000))) == (1, 1000, 200, False)


def test_claude_is_told_what_is_left_of_the_cap_on_cost(agent):
    ran = agent.refine("@claude", "--max-cost", "0.4", at_once=1)
    assert [call["arguments"][-2:] for call in agent.calls] == [["--max-budget-usd", n] for n in ("0.4", "0.15")]
    assert (ran.json["stop"], ran.json["usage"]["cost"]) == ("cost", 0.5)


def test_work_that_the_budget_cut_short_is_counted_and_not_kept(agent):
    cut = claude(subtype="error_max_budget_usd", is_error=True, result=None, usage={"input_tokens": 0})
    ran = agent.refine("@claude", "--max-cost", "0.1", out=cut, status=1)
    assert (ran.status, ran.json["stop"], used(ran)) == (1, "cost", (1, 1000, 200, False))
    assert agent.project.read("a.md") == TEXT


@each_agent
def test_a_cap_on_tokens_is_checked_between_rounds_and_the_user_is_told(agent, name):
    ran = agent.refine(f"@{name}", "--max-total-tokens", "2000", at_once=1)
    assert (ran.json["stop"], used(ran), len(ran.json["fixed"])) == ("tokens", (2, 2000, 400, False), 2)
    assert "can be passed by one call" in ran.err


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_a_cap_on_cost_needs_a_price_where_no_cost_is_reported(agent, name):
    ran = agent.refine(f"@{name}", "--max-cost", "0.003")
    assert (ran.status, "needs --price" in ran.err, agent.calls) == (2, True, [])
    ran = agent.refine(f"@{name}", "--max-cost", "0.003", "--price", "2,10", at_once=1)
    assert (ran.json["stop"], [call["arguments"] for call in agent.calls]) == (
        "cost",
        [KNOWN_AGENTS[name].line.split()[1:]],
    )


def test_an_agent_that_reports_nothing_works_but_not_under_a_cap(agent):
    ran = agent.refine("@codex", "--max-total-tokens", "5000", out="Done.", at_once=1)
    assert ("the cap cannot be held" in ran.json["error"], len(agent.calls)) == (True, 1)
    ran = agent.refine("@codex", out="Done.", at_once=1)
    assert (ran.status, used(ran)) == (0, (2, 0, 0, True))


@pytest.mark.parametrize(
    ("name", "printed", "is_counted"),
    [
        ("claude", {"out": claude(is_error=True, result="no credit"), "status": 1}, True),
        ("claude", {"out": claude(is_error=True, result="no credit")}, True),
        ("claude", {"out": claude(is_error=True, result=None, errors=["no credit"]), "status": 1}, True),
        ("codex", {"out": codex({"type": "turn.failed", "error": {"message": "no credit"}}), "status": 1}, False),
        ("gemini", {"out": "", "err": 'Trace {\n}\n{\n  "error": {"message": "no credit"}\n}', "status": 144}, False),
        ("codex", {"out": "", "err": "no credit", "status": 2}, False),
    ],
)
def test_a_failure_gives_the_agents_words_and_never_passes_for_free(agent, name, printed, is_counted):
    ran = agent.refine(f"@{name}", **printed)
    assert (ran.status, ran.json["error"].endswith(": no credit"), agent.project.read("a.md")) == (3, True, TEXT)
    assert used(ran) == ((1, 1000, 200, False) if is_counted else (1, 0, 0, True))


@pytest.mark.parametrize("out", [claude(modelUsage=None), f'[{{"type": "system"}}, {claude(modelUsage={})}]'])
def test_claudes_other_forms_are_read(out):
    reply = KNOWN_AGENTS["claude"].read(out).reply
    assert (reply.text, reply.input_tokens, reply.output_tokens) == (SAID, 900, 150)


@each_agent
@pytest.mark.parametrize("odd", [None, "many", -5, [1], {"a": None}])
def test_a_report_of_another_shape_counts_as_no_usage(name, odd):
    fields = dict.fromkeys(("usage", "modelUsage", "total_cost_usd", "errors", "item", "error"), odd)
    event = fields | {"type": "turn.completed", "is_error": True, "stats": {"models": odd}}
    reply = KNOWN_AGENTS[name].read(json.dumps(event)).reply
    assert (reply.input_tokens, reply.output_tokens, reply.cost) == (0, 0, None)


def test_an_unknown_name_is_refused(agent):
    ran = agent.refine("@cursor")
    assert (ran.status, "@claude, @codex, @gemini, but not @cursor" in ran.err) == (2, True)


def test_a_missing_program_is_named(agent, monkeypatch):
    monkeypatch.setenv("PATH", str(agent.folder))
    ran = agent.project.run("refine", "a.md", "--check", "exit 1", "--agent", "@claude")
    assert (ran.status, "needs the program `claude`" in ran.err) == (2, True)


def test_a_plain_command_gets_no_flags_and_is_not_counted(agent):
    ran = agent.refine("claude -p")
    assert (ran.status, agent.calls[0]["arguments"], used(ran), ran.json["notes"]) == (0, ["-p"], (0, 0, 0, False), [])
    assert agent.refine("claude -p", "--max-cost", "1").status == 2
