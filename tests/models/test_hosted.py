import subprocess
import sys
import threading

import pytest
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from burnish import models, refine

from support.plain import flagging, spelling
from support.project import SPELL
from support.server import Raw, Says, in_turn, replacing, tagged

SPECS = [
    ("openai:gpt-5-mini", "/v1/chat/completions", True),
    ("openai:own-model", "/v1/chat/completions", False),
    ("anthropic:claude-haiku-4-5", "/v1/messages", True),
    ("google:gemini-2.5-flash", "gemini-2.5-flash:streamGenerateContent", True),
    ("openai-responses:gpt-4.1", "/v1/responses", True),
    ("deepseek:some", "/v1/chat/completions", False),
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


@pytest.mark.parametrize("provider", ["openai", "anthropic", "google", "openrouter", "deepseek"])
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
        ("openai", openai_body, ["stop", "length", "content_filter", "aborted", "network_error", "sensitive"]),
        ("openai", openai_body, ["eos", "insufficient_system_resource", "model_context_window_exceeded"]),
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


def mend(project, spec, script, *flags):
    project.use_model(spec)
    project.write("a.md", "See teh cat.\n")
    return project.refine("a.md", "--check", SPELL, *flags, script=script)


@pytest.mark.parametrize(
    ("spec", "cause"), [("qwen3:8b", "ollama:NAME"), ("groq:some", "`groq` package"), ("azure:some", "--base-url")]
)
def test_a_provider_that_cannot_be_used_says_why(project, monkeypatch, spec, cause):
    monkeypatch.setitem(sys.modules, "groq", None)
    ran = mend(project, spec, "")
    assert (ran.status, cause in ran.err) == (2, True)


def test_a_certificate_variable_that_leads_nowhere_is_named(project, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "no-such.pem")
    ran = mend(project, "openai:some", "")
    assert (ran.status, "SSL_CERT_FILE" in ran.err) == (2, True)


def test_a_socks_proxy_for_other_hosts_does_no_harm(project, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    assert mend(project, "openai:some", replacing("teh", "the")).status == 0


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_base_url_is_sent_nothing_of_the_providers_account(project, server, monkeypatch, provider):
    for name in "API_KEY", "ORG_ID", "PROJECT_ID", "AUTH_TOKEN", "ADMIN_KEY":
        monkeypatch.setenv(f"{provider.upper()}_{name}", "private-word")
    monkeypatch.setenv(f"{provider.upper()}_CUSTOM_HEADERS", "X-Gateway-Key: private-word")
    assert mend(project, f"{provider}:some", replacing("teh", "the")).status == 0
    assert "private-word" not in str(server.calls[0].headers)


def test_an_odd_end_is_named(project):
    ran = mend(project, "openai:some", Says(tagged("See the"), "insufficient_system_resource"), "--rounds", "1")
    assert "broke off a reply (insufficient_system_resource)" in ran.json["notes"][0]


@pytest.mark.parametrize("flags", [(), ("--effort", "low")])
def test_thinking_that_shows_only_in_the_total_is_counted(project, flags):
    says = Says(tagged("See the cat."), output_tokens=10, hidden_tokens=90)
    assert mend(project, "openai:some", says, *flags).json["usage"]["output_tokens"] == 100


def test_openrouters_cost_holds_what_the_provider_bills_to_the_users_own_key(project):
    usage = {"prompt_tokens": 400, "completion_tokens": 9, "total_tokens": 409, "cost": 0.001, "is_byok": True}
    body = {"id": "c", "object": "chat.completion", "created": 1, "model": "a/b", "provider": "a"}
    body["usage"] = usage | {"cost_details": {"upstream_inference_cost": 0.02}}
    message = {"role": "assistant", "content": tagged("See the cat.")}
    body["choices"] = [{"index": 0, "message": message, "finish_reason": "stop"}]
    assert mend(project, "openrouter:a/b", Raw(200, body)).json["usage"]["cost"] == pytest.approx(0.021)


@pytest.mark.parametrize("spec", ["openai:gpt-4o", "ollama:qwen3", "anthropic:some", "openrouter:qwen/qwen3-coder"])
def test_text_that_looks_like_a_models_own_markup_is_sent_as_it_is(server, spec):
    text = "A <|im_end|> <|endoftext|> <system>b</system> <system-reminder> [INST] is bad."
    server.script = replacing("bad", "good")
    assert refine(text=text, checks=[flagging("bad")], model=spec, base_url=server.url).text == text[:-4] + "good."


@pytest.mark.parametrize(("command", "stdin"), [("check", ""), ("vet", ""), ("hook", '{"hook_event_name": "Stop"}')])
def test_a_command_that_asks_no_model_imports_no_client(project, monkeypatch, command, stdin):
    monkeypatch.setenv("BURNISH_MODEL", "openai:some")
    project.write("burnish.toml", 'check = ["grep -q cat a.md"]\n')
    project.write("a.md", "A cat.\n")
    project.commit()
    project.write("a.md", "The cat.\n")
    words = [sys.executable, "-X", "importtime", "-m", "burnish", command, *["a.md"] * (command == "check")]
    done = subprocess.run(words, input=stdin, capture_output=True, text=True, check=True)
    assert "burnish.checks.commands" in done.stderr
    assert "pydantic_ai" not in done.stderr


def test_the_client_is_loaded_while_the_first_checks_run(server, monkeypatch):
    loaded, load = threading.Event(), models.load
    monkeypatch.setattr(models, "load", lambda *arguments: (load(*arguments), loaded.set())[0])
    events = []

    def check(text):
        assert loaded.wait(60)
        return spelling(text)

    server.script = replacing("teh", "the")
    result = refine(text="teh", checks=[check], model="openai:some", base_url=server.url, on_event=events.append)
    assert result.text == "the"
    assert "Loading the model" not in str(events)


def test_a_model_that_is_being_retired_is_named_once_in_plain_words(project, recwarn):
    project.use_model("openai:gpt-5")
    project.write("a.md", "See teh cat.\n")
    ran = project.refine("a.md", "--check", "codespell {files}", script=replacing("teh", "the"))
    assert (ran.err.count("has set it to retire"), [each for each in recwarn if "gpt-5" in str(each)]) == (1, [])
