import threading

import pytest

from burnish import Budget, BurnishError, refine

from support.plain import spelling
from support.project import SPELL, is_running, wait_until
from support.server import Raw, Says, by_kind, in_turn, judging, replacing, tagged
from support.stress import capped_run

FIX = replacing("teh", "the")
MANY = "".join(f"See teh cat {n}.\n\n" for n in range(40))


@pytest.mark.parametrize("seed", range(25))
def test_no_cap_is_passed_whatever_the_server_does(project, no_waiting, seed):
    assert capped_run(project, seed)[0] <= 1


def test_a_cap_before_the_first_call_gives_the_draft_back(project, server):
    ran = project.refine("-", "--check", SPELL, "--max-total-tokens", "10", stdin=b"teh")
    assert (ran.status, ran.json["stop"], ran.json["text"], server.calls) == (1, "tokens", "teh", [])


def test_what_was_answered_before_the_cap_is_kept(project):
    result = project.library(FIX, text=MANY, checks=[spelling], budget=Budget(tokens=1500))
    assert (result.stop, 0 < len(result.fixed) < 40) == ("tokens", True)


def test_enough_is_kept_back_for_the_critic_to_judge_it(project):
    project.write("r.md", "- It is polite.\n")
    script = by_kind(critic=judging(), revise=FIX)
    result = project.library(script, text=MANY, checks=[spelling], rubric="r.md", max_total_tokens=4000)
    assert (result.stop, bool(result.fixed)) == ("tokens", True)


def test_a_pass_with_the_last_tokens_is_a_pass(project):
    assert project.library(FIX, text="teh", checks=[spelling], max_total_tokens=800).stop == "passed"


def test_a_cost_cap_needs_a_price(project, server):
    arguments = "-", "--check", SPELL, "--max-cost", "1"
    ran = project.refine(*arguments, stdin=b"teh")
    assert (ran.status, "--price" in ran.err, server.calls) == (2, True, [])
    usage = project.refine(*arguments, "--price", "2,10", script=FIX, stdin=b"teh").json["usage"]
    assert usage["cost"] == pytest.approx((2 * usage["input_tokens"] + 10 * usage["output_tokens"]) / 1e6)
    assert (
        refine(text="teh", checks=[spelling], model="openai:gpt-4o", base_url=server.url, max_cost=1e-4).stop == "cost"
    )


@pytest.mark.parametrize(
    "keywords", [{"agent": "true", "max_cost": 1}, {"max_seconds": -1}, {"price": "3"}, {"price": "1,nan"}]
)
def test_a_cap_that_cannot_hold_is_refused(keywords):
    with pytest.raises(BurnishError):
        refine(text="a", checks=[spelling], **keywords)


def test_the_time_cap_ends_a_request_in_flight(project):
    release = threading.Event()
    project.library(FIX, text="teh", checks=[spelling])  # so that the cap is not spent on imports
    result = project.library(
        in_turn(FIX, lambda call: release.wait(60) and ""), text="teh wich", checks=[spelling], max_seconds=4
    )
    release.set()
    assert (result.stop, result.text) == ("time", "the wich")


def test_the_time_cap_ends_a_check_in_flight(project, tmp_path):
    ran = project.refine(
        "-", "--check", f"echo $$ > {tmp_path}/pid; sleep 600", "--no-sandbox", "--max-seconds", "3", stdin=b"a"
    )
    assert (ran.status, ran.json["stop"], ran.json["text"]) == (1, "time", "a")
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())))


def test_gradient_halves_its_allowance_each_round(project):
    result = project.library(
        FIX,
        text="".join(f"See teh cat {n}.\n\n" for n in range(200)),
        checks=[spelling],
        strategy="gradient",
        max_total_tokens=10_000,
        rounds=9,
    )
    used = [each.usage.input_tokens + each.usage.output_tokens for each in result.rounds]
    assert (result.stop, len(used) > 1) == ("tokens", True)
    assert all(0 < tokens <= 10_000 / 2**number for number, tokens in enumerate(used, 1))


def test_gradient_allows_twice_the_time_that_the_draft_took(project):
    ran = project.refine("-", "--check", "sleep 600", "--strategy", "gradient", "--seed-seconds", "0.25", stdin=b"a")
    assert "(0.5 s)" in ran.json["reason"]


@pytest.mark.parametrize("field", ["temperature", "max_tokens"])
def test_a_refused_setting_is_adapted_once_and_the_limit_stays_in_force(project, server, field):
    def script(call):
        refusal = Raw(
            400, {"error": {"message": f"Unsupported parameter: '{field}' is not supported with this model."}}
        )
        return refusal if field in call.body else in_order(call)

    in_order = in_turn(FIX, replacing("wich", "which"))
    assert project.library(script, text="teh wich", checks=[spelling]).passed
    assert [(field in call.body, bool(call.limit)) for call in server.calls] == [
        (True, True),
        (False, True),
        (False, True),
    ]


def test_a_limit_that_is_ignored_is_set_the_other_way_or_else_ends_a_capped_run(project, server):
    result = project.library(
        Says(tagged("the"), output_tokens=9000), text="teh", checks=[spelling], max_total_tokens=10**6
    )
    assert ["max_tokens" in call.body for call in server.calls] == [True, False]
    assert "ignores the limit" in result.error


def test_a_prompt_that_was_cut_in_silence_is_not_trusted(project):
    text = "One two three four five. " * 300
    result = project.library(Says(tagged(f"# Title\n{text}"), input_tokens=512), text=text, checks=[lambda t: "#" in t])
    assert (result.text, "context size seems to be 512" in result.error) == (text, True)
