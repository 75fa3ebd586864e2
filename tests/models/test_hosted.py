import sys

import pytest
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from burnish import refine

from support.plain import flagging, spelling
from support.project import SPELL
from support.server import Raw, Says, in_turn, replacing, tagged

SPECS = [
    ("openai:gpt-5-mini", "/v1/chat/completions", True),
    ("openai:own-model", "/v1/chat/completions", False),
    ("anthropic:claude-haiku-4-5", "/v1/messages", True),
    ("google:gemini-2.5-flash", "gemini-2.5-flash:generateContent", True),
    ("ollama:qwen3", "/v1/chat/completions", False),
    ("openrouter:openai/gpt-4o-mini", "/v1/chat/completions", True),
]
TAGGED = "A <think>b</think> <thinking>c</thinking> is bad."


@pytest.mark.parametrize(("spec", "path", "priced"), SPECS)
def test_each_provider_is_spoken_to_in_its_own_format(server, no_waiting, spec, path, priced):
    cut_off = Says(tagged(TAGGED.replace("bad", "cut")), finish="length")
    server.script = in_turn(Raw(503, {"error": {"message": "busy"}}), cut_off, replacing("bad", "good"))
    base_url = server.root if spec.startswith("google") else server.url
    result = refine(text=TAGGED, checks=[flagging("bad")], model=spec, base_url=base_url)
    assert (result.text, len(server.calls), result.usage.calls) == (TAGGED.replace("bad", "good"), 3, 2)
    assert path in server.calls[0].path
    assert server.calls[0].limit
    assert (bool(result.usage.cost), result.usage.estimated) == (priced, False)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "openrouter"])
def test_a_missing_key_is_named(project, provider):
    ran = project.run("refine", "-", "--check", SPELL, "--model", f"{provider}:some", stdin=b"teh")
    assert (ran.status, f"{provider.upper()}_API_KEY" in ran.err) == (2, True)


@pytest.mark.parametrize("flags", [["--model", "gpt-5"], ["--model", "openai:"], ["--base-url", "http://127.0.0.1:1"]])
def test_a_model_that_cannot_be_meant_is_refused(project, flags):
    ran = project.run("refine", "-", "--check", SPELL, *flags, stdin=b"Fine.")
    assert (ran.status, "openai:NAME" in ran.err) == (2, True)


def test_the_default_comes_from_the_environment(project, server, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", "openai:from-env")
    monkeypatch.setenv("BURNISH_API_KEY", "sk-test")
    project.run("refine", "-", "--check", SPELL, "--base-url", server.url, stdin=b"teh")
    assert (server.calls[0].body["model"], server.calls[0].headers["authorization"]) == ("from-env", "Bearer sk-test")


def test_a_key_alone_sends_nothing_away_and_a_missing_extra_gives_both_ways_on(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    ran = project.run("refine", "-", "--check", SPELL, stdin=b"teh")
    assert (ran.status, server.calls) == (2, [])
    assert "[local]" in ran.err
    assert "--model" in ran.err


def test_a_pydantic_ai_model_object_is_taken():
    model = FunctionModel(lambda messages, info: ModelResponse([TextPart("See the cat.")]))
    assert refine(text="See teh cat.", checks=[spelling], model=model).text == "See the cat."


def test_a_model_object_keeps_a_documents_tags_and_is_left_as_it_was(server):
    def script(call):
        message = {"role": "assistant", "content": replacing("bad", "good")(call)}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        return Raw(200, {"id": "1", "model": "m", "object": "chat.completion", "created": 1, "choices": choices})

    server.script = script
    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=server.url, api_key="none"))
    for _ in range(2):  # each run has an event loop of its own
        assert refine(text=TAGGED, checks=[flagging("bad")], model=model).text == TAGGED.replace("bad", "good")
    assert model.profile["thinking_tags"] == ("<think>", "</think>")


def openai_body(finish):
    details = {"prompt_tokens_details": {"cached_tokens": 600}, "completion_tokens_details": {"reasoning_tokens": 90}}
    choice = {"message": {"content": tagged("the")}, "finish_reason": finish}
    return {"choices": [choice], "usage": {"prompt_tokens": 700, "completion_tokens": 100, **details}}


def anthropic_body(finish):
    usage = {
        "input_tokens": 100,
        "cache_read_input_tokens": 500,
        "cache_creation_input_tokens": 100,
        "output_tokens": 100,
    }
    content = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": tagged("the")}]
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": content,
        "stop_reason": finish,
        "usage": usage,
    }


def google_body(finish):
    usage = {
        "promptTokenCount": 700,
        "cachedContentTokenCount": 600,
        "candidatesTokenCount": 10,
        "thoughtsTokenCount": 90,
    }
    parts = [{"text": "Hm.", "thought": True}, {"text": tagged("the")}]
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": usage,
    }


@pytest.mark.parametrize(
    ("provider", "body", "finishes"),
    [
        ("openai", openai_body, ["stop", "length", "content_filter"]),
        (
            "anthropic",
            anthropic_body,
            ["end_turn", "max_tokens", "refusal", "model_context_window_exceeded", "pause_turn"],
        ),
        ("google", google_body, ["STOP", "MAX_TOKENS", "SAFETY", "RECITATION", "OTHER"]),
    ],
)
def test_cached_and_reasoning_tokens_count_and_only_a_normal_stop_is_taken(server, provider, body, finishes):
    def run(answer):
        server.script = answer
        address = server.root if provider == "google" else server.url
        return refine(text="teh", checks=[spelling], model=f"{provider}:some", base_url=address, rounds=1)

    normal, *others = (run(Raw(200, body(finish))) for finish in finishes)
    assert (normal.text, normal.usage.input_tokens, normal.usage.output_tokens) == ("the", 700, 100)
    assert {result.text for result in others} == {"teh"}
    assert "refused the key (HTTP 401): bad key" in run(Raw(401, {"error": {"message": "bad key", "code": 401}})).error
