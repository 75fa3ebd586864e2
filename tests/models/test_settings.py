"""What a hosted model is sent: effort, temperature, headers, the address and marks for its cache."""

import json

import pytest

from support.project import SPELL
from support.server import Raw, Says, replacing

FIX = replacing("teh", "the")


def refine(project, *flags, script=FIX, spec="openai:scripted"):
    project.use_model(spec)
    project.write("a.md", "See teh cat.\n")
    if spec.startswith("google"):
        project.model[-1] = project.server.root
    return project.refine("a.md", "--check", SPELL, *flags, script=script)


@pytest.mark.parametrize(
    ("spec", "sent"),
    [
        ("openai:any", '"reasoning_effort": "low"'),
        ("anthropic:claude-opus-4-6", '"effort": "low"'),
        ("anthropic:claude-haiku-4-5", '"budget_tokens"'),
        ("google:gemini-3.5-flash", '"low"'),
    ],
)
def test_effort_and_headers_reach_each_provider(project, server, spec, sent):
    assert refine(project, "--effort", "low", "--header", "X-Team: blue:1", spec=spec).status == 0
    [call] = server.calls
    assert sent in json.dumps(call.body).lower()
    assert (call.headers["x-team"], "temperature" in json.dumps(call.body), call.limit > 11_000) == (
        "blue:1",
        False,
        True,
    )


@pytest.mark.parametrize("spec", ["openai:gpt-4o", "anthropic:claude-haiku-4-5"])
@pytest.mark.parametrize(("flags", "sent"), [((), 0), (("--temperature", "0.4"), 0.4)])
def test_a_model_that_is_not_thinking_is_sent_a_temperature(project, server, spec, flags, sent):
    refine(project, *flags, spec=spec)
    assert server.calls[0].body["temperature"] == sent


def test_a_temperature_that_the_user_gave_is_not_dropped_silently(project):
    ran = refine(project, "--temperature", "0.4", script=Raw(400, {"error": {"message": "temperature is unsupported"}}))
    assert (ran.status, "temperature is unsupported" in ran.err) == (3, True)


@pytest.mark.parametrize(
    "flags", [("--effort", "huge"), ("--temperature", "9"), ("--header", "sk-secret-key"), ("--max-output-tokens", "0")]
)
def test_a_value_that_cannot_be_meant_is_refused(project, flags):
    ran = refine(project, *flags)
    assert (ran.status, flags[0] in ran.err, "sk-secret" in ran.err) == (2, True, False)


def test_a_header_is_never_stored_shown_or_taken_from_settings(project):
    header = "--header", "api-key: sk-very-secret"
    ran = refine(project, *header, script=Raw(401, {"error": {"message": "Bad key sk-very-secret"}}))
    stored = b"".join(path.read_bytes() for path in (project.folder / ".burnish").iterdir() if path.is_file())
    assert b"sk-very-secret" not in stored + ran.data + ran.err.encode()
    assert "--header" in project.run("resume").err
    project.server.script = FIX
    assert project.run("resume", *header).status == 0
    project.write("burnish.toml", 'header = ["a: b"]\n')
    assert "cannot set header" in refine(project).err


def test_an_address_may_have_a_query_and_a_router_needs_no_owner(project, server):
    project.write("a.md", "See teh cat.\n")
    server.script = FIX
    flags = "--model", "openrouter:auto", "--base-url", f"{server.url}?api-version=2026-01-01"
    assert project.run("refine", "a.md", "--check", SPELL, *flags).status == 0
    assert (server.calls[0].path, server.calls[0].body["model"]) == (
        "/v1/chat/completions?api-version=2026-01-01",
        "openrouter/auto",
    )


@pytest.mark.parametrize(
    ("spec", "answer", "word"),
    [
        ("openai:some", Says("", "content_filter"), "content_filter"),
        ("openai:some", Says(None, extra={"refusal": "I cannot help."}), "I cannot help."),
        ("openai:some", Raw(400, {"error": {"code": "content_filter", "message": "No."}}), "content_filter"),
        ("openrouter:a/b", Raw(403, {"error": {"code": 403, "metadata": {"reasons": ["x"]}}}), "content_filter"),
        ("google:some", Raw(200, {"candidates": [{"finishReason": "RECITATION"}]}), "RECITATION"),
        ("google:some", Raw(200, {"promptFeedback": {"blockReason": "SAFETY"}}), "content_filter"),
    ],
)
def test_a_refusal_is_named_and_not_asked_for_again(project, server, spec, answer, word):
    ran = refine(project, "--attempts", "3", script=answer, spec=spec)
    assert (ran.status, len(server.calls), word in ran.json["notes"][0]) == (1, 1, True)
    assert "--ignore" not in str(ran.json["diagnosis"])


def test_a_refused_first_draft_is_not_asked_for_again(project, server):
    ran = project.refine("--task", "Greet.", "--check", "true", script=Says("", "content_filter"))
    assert (len(server.calls), "refused" in ran.json["notes"][0]) == (1, True)


def test_a_prompt_that_was_cut_to_half_the_context_gives_the_contexts_size(project):
    ran = refine(project, "--task", "some words " * 2000, script=lambda call: Says(FIX(call), input_tokens=2050))
    assert (ran.status, "seems to be 4,096" in ran.err, project.read("a.md")) == (3, True, "See teh cat.\n")


def test_a_long_shared_prefix_is_marked_for_anthropics_cache_and_priced_so(project, server):
    def script(call):
        usage = {"input_tokens": 50, "cache_read_input_tokens": 3000, "output_tokens": 10}
        content = [{"type": "text", "text": FIX(call)}]
        return Raw(
            200,
            {"id": "m", "type": "message", "role": "assistant", "model": "claude-haiku-4-5"}
            | {"content": content, "stop_reason": "end_turn", "usage": usage},
        )

    project.use_model("anthropic:claude-haiku-4-5")
    items = [{"id": n, "text": f"{n} is teh cat."} for n in range(4)]
    ran = project.batch(
        "--check", SPELL, "--task", "Be kind. " * 1000, "--concurrency", "1", items=items, script=script
    )
    blocks = [call.body["messages"][-1]["content"] for call in server.calls]
    marked = [[block["text"] for block in each if "cache_control" in block] for each in blocks]
    assert (marked[0], len(marked[1]), marked[1]) == ([], 1, marked[3])
    assert 0 < ran.json["usage"]["cost"] < 4 * 3000 / 1e6 / 4
