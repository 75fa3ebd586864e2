"""Room to think is learnt from replies, and the caps still hold."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.budget import most_input
from burnish.core.chat import Message, Prompt, Reply
from burnish.models.metering.client import PromptCounts

from support.project import SPELL
from support.server import Raw, Says, replacing, thinking

FIX = replacing("teh", "the")


def refine(project, script, *flags, count=1):
    project.write("a.md", "See teh cat.\n\n" * count)
    return project.refine("a.md", "--check", SPELL, "--rounds", "1", *flags, script=script)


@pytest.mark.parametrize("spec", ["ollama:qwen3", "openai:any-name", "anthropic:some"])
def test_room_is_found_with_one_retry_and_no_temperature_of_zero(project, server, spec):
    project.use_model(spec)
    assert refine(project, thinking(FIX, 11_000)).status == 0
    assert [call.body.get("temperature") for call in server.calls] == [0, None]


def test_room_is_remembered_by_the_items_of_a_batch(project, server):
    items = [{"id": n, "text": f"See teh cat {n}."} for n in range(5)]
    ran = project.batch("--check", SPELL, "--concurrency", "1", items=items, script=thinking(FIX, 11_000))
    assert (ran.json["passed"], len(server.calls)) == (5, 6)


def test_a_cap_holds_and_room_is_remembered_on_resuming(project, server):
    ran = refine(project, thinking(FIX, 11_000), "--max-total-tokens", "9000")
    assert (ran.json["stop"], ran.json["usage"]["input_tokens"] + ran.json["usage"]["output_tokens"] <= 9000) == (
        "tokens",
        True,
    )
    calls = len(server.calls)
    assert (project.run("resume", "--max-total-tokens", "60000").status, len(server.calls)) == (0, calls + 1)


def test_the_users_bound_is_never_passed_and_is_named(project, server):
    ran = refine(project, thinking(FIX, 11_000), "--max-output-tokens", "2000")
    assert max(call.limit for call in server.calls) == 2000
    assert "--max-output-tokens 2000" in ran.json["notes"][0]


def test_a_limit_that_the_server_refuses_is_lowered(project):
    def script(call):
        if call.limit > 16_384:
            return Raw(400, {"error": {"message": "max_tokens is too large"}})
        return thinking(FIX, 11_000)(call)

    assert refine(project, script).status == 0


def test_thinking_that_is_reported_gets_room_before_any_reply_is_cut_off(project, server):
    project.write("a.md", "See teh cat.\n\nWe recieve it.\n")
    project.refine("a.md", "--check", SPELL, script=lambda call: Says(FIX(call), extra={"reasoning": "Let me see."}))
    assert server.calls[0].limit < 2000 < server.calls[1].limit


LINES = st.lists(st.sampled_from(["alpha beta\n", " gamma\n", "\n", "δδ", "epsilon.\n", "/x\n"]), max_size=12)


@given(st.lists(LINES, min_size=2, max_size=5))
def test_a_tighter_bound_is_never_below_what_a_tokenizer_makes(texts):
    counts = PromptCounts("openai:some")
    for lines in texts:
        text = "".join(lines) * 40
        tokens = len(re.findall(r" ?\w{1,4}| ?[^\s\w]+[\n/]*|\s+", text)) + 5
        prompt = counts.bounded(Prompt((Message("user", text),), 10))
        assert tokens <= most_input(prompt)
        counts.note(prompt, Reply("", input_tokens=tokens))
    assert most_input(counts.bounded(prompt)) < tokens + 1000
