"""Servers that fail, on loopback."""

import socket
import time

import pytest

from support.project import SPELL
from support.server import DROP, Raw, Says, in_turn, replacing, tagged

FIX = replacing("teh", "the")
BROKEN = Raw(500, {"error": {"message": "the server fell over"}})
pytestmark = pytest.mark.usefixtures("no_waiting")


def refine(project, script, *flags):
    project.write("a.md", "See teh cat.\n")
    return project.refine("a.md", "--check", SPELL, *flags, script=script)


def test_passing_faults_are_retried_and_use_no_round(project, server):
    ran = refine(project, in_turn(Raw(429, {}), BROKEN, DROP, Raw(503, b"<html>"), FIX), "--rounds", "1")
    assert (ran.status, len(server.calls), ran.outcomes) == (0, 5, ["kept"])


@pytest.mark.parametrize("spec", ["openai:some", "openrouter:a/b"])
def test_an_error_inside_a_200_is_tried_again(project, server, spec):
    project.use_model(spec)
    ran = refine(project, in_turn(Raw(200, {"error": {"code": 502, "message": "Provider returned error"}}), FIX))
    assert (ran.status, len(server.calls)) == (0, 2)


def test_retry_after_is_honoured(project):
    times = []

    def script(call):
        times.append(time.monotonic())
        return Raw(429, {}, {"Retry-After": "1"}) if len(times) == 1 else FIX(call)

    assert refine(project, script).status == 0
    assert times[1] - times[0] >= 1


RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7200s"}


@pytest.mark.parametrize(
    ("spec", "answer"),
    [
        ("openai:some", Raw(429, {}, {"Retry-After": "7200"})),
        ("openai:some", Raw(429, {}, {"retry-after-ms": "7200000"})),
        ("anthropic:some", Raw(429, {}, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})),
        ("google:some", Raw(429, {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [RETRY_INFO]}})),
    ],
)
def test_a_wait_of_hours_is_refused_however_it_is_written(project, server, spec, answer):
    project.use_model(spec)
    ran = refine(project, answer)
    assert (ran.status, len(server.calls)) == (3, 1)
    assert "it asks for a wait of" in ran.json["error"]


def test_a_good_round_is_written_when_the_server_then_fails_for_ever(project, server):
    project.write("a.md", "See teh cat.\n\nWe recieve it.\n")
    ran = project.refine("a.md", "--check", SPELL, script=in_turn(FIX, BROKEN))
    assert (ran.status, ran.json["stop"], ran.json["written"]) == (3, "error", True)
    assert project.read("a.md") == "See the cat.\n\nWe recieve it.\n"
    assert "the server fell over" in ran.json["error"]
    assert len(server.calls) == 6


def test_passages_already_answered_are_used_when_another_request_fails(project):
    project.write("a.md", "See teh cat.\n\n" * 8 + "We recieve it.\n")
    ran = project.refine("a.md", "--check", SPELL, script=lambda c: BROKEN if "recieve" in c.prompt else FIX(c))
    assert (ran.status, project.read("a.md")) == (3, "See the cat.\n\n" * 8 + "We recieve it.\n")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Raw(401, {"error": {"message": "Incorrect API key: sk-very-secret"}}), "refused the key"),
        (Raw(404, {"error": {"message": "The model `scripted` does not exist"}}), "does not exist"),
        (Raw(429, {"error": {"message": "Out of credit", "code": "insufficient_quota"}}), "Out of credit"),
        (Raw(200, {"error": {"message": "Upstream is out of order"}}), "Upstream is out of order"),
        (Raw(200, {"choices": []}), "no choices"),
        (Raw(200, b"<html>Sign in</html>", {"Content-Type": "text/html"}), "Sign in"),
        (Raw(200, b"{broken"), "cannot be read"),
    ],
)
def test_a_lasting_fault_is_named_at_once_in_one_line(project, server, monkeypatch, answer, cause):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    ran = refine(project, answer)
    assert (ran.status, len(server.calls), project.read("a.md")) == (3, 1, "See teh cat.\n")
    assert cause in ran.json["error"]
    assert "\n" not in ran.json["error"]
    assert "sk-very-secret" not in ran.out + ran.err


def test_a_server_that_is_not_there_is_named(project):
    project.write("a.md", "See teh cat.\n")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        ran = project.run("refine", "a.md", "--check", SPELL, "--model", "openai:x", "--base-url", url)
    assert ran.status == 3
    assert url in ran.err


def test_missing_usage_is_estimated_and_labelled(project):
    usage = refine(project, Says(tagged("See the cat."), usage=False)).json["usage"]
    assert usage["estimated"]
    assert min(usage["input_tokens"], usage["output_tokens"]) > 0
