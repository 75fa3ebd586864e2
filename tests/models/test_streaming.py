"""A request with a large output limit is streamed, where the server can."""

import pytest

from support.project import SPELL
from support.server import Raw, Says, events_of, in_turn, replacing, streamed, tagged

FIX = replacing("teh", "the")
pytestmark = pytest.mark.usefixtures("no_waiting")


def refine(project, script, *flags, spec="openai:some"):
    project.use_model(spec)
    if spec.startswith("google"):
        project.model[-1] = project.server.root
    project.write("a.md", "See teh cat.\n")
    return project.refine("a.md", "--check", SPELL, "--effort", "low", "--rounds", "1", *flags, script=script)


@pytest.mark.parametrize("spec", ["openai:some", "ollama:some", "openrouter:a/b", "anthropic:some", "google:some"])
def test_only_a_long_request_is_streamed_and_its_usage_is_counted(project, server, spec):
    says = Says(tagged("See the cat."), input_tokens=777, output_tokens=55)
    for flags, is_streamed in ((), True), (("--max-output-tokens", "20000"), False):
        ran = refine(project, says, *flags, spec=spec)
        usage = ran.json["usage"]
        assert (ran.status, usage["input_tokens"], usage["output_tokens"]) == (0, 777, 55)
        assert server.calls[-1].is_streamed == is_streamed


def test_a_server_that_refuses_a_stream_is_asked_without(project, server):
    refusal = Raw(400, {"error": {"message": "Your organization must be verified to stream this model."}})
    assert refine(project, lambda call: refusal if call.is_streamed else FIX(call)).status == 0
    assert [call.is_streamed for call in server.calls] == [True, False]


def test_a_server_that_ignores_the_request_for_a_stream_is_asked_without(project, server):
    server.can_stream = False
    assert refine(project, FIX).status == 0
    assert [call.is_streamed for call in server.calls] == [True, False]


@pytest.mark.parametrize("ending", [[], [{"error": {"code": 502, "message": "The provider fell over"}}]])
def test_a_stream_that_breaks_off_is_tried_again(project, server, ending):
    delta = {"role": "assistant", "content": tagged("See")}
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    broken = streamed(chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}, *ending)
    assert refine(project, in_turn(broken, FIX)).status == 0
    assert (len(server.calls), project.read("a.md")) == (2, "See the cat.\n")


def test_anthropics_stream_that_ends_with_no_reason_is_not_taken(project):
    def script(call):
        body = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": "end_turn"}
        body |= {"content": [{"type": "text", "text": FIX(call)}], "usage": {"input_tokens": 300, "output_tokens": 1}}
        return streamed(*events_of(call, body)[:-2])

    refine(project, script, spec="anthropic:some")
    assert project.read("a.md") == "See teh cat.\n"
