"""What is done differently for a small model. A scripted one on a server stands in, with no frame or grammar."""

import json

import pytest

from burnish import Finding

from support.project import SPELL
from support.server import Says, in_turn, replacing

SMALL = "ollama:llama3.2:1b"


@pytest.fixture(autouse=True)
def _small(project):
    project.use_model(SMALL)


def test_code_that_fails_a_test_is_drafted_again_without_being_shown(project, server):
    project.write("test_a.py", "from a import f\n\ndef test_f():\n    assert f() == 2\n")
    script = in_turn("def f():\n    return 111", "def f():\n    return 2")
    ran = project.refine("--task", "Write f.", "--output", "a.py", "--check", "pytest -q", script=script)
    assert (ran.outcomes, server.kinds, "111" in server.calls[1].prompt) == (["kept"], ["draft"] * 2, False)


def test_a_missing_word_gets_a_sentence_and_a_reply_without_it_is_refused(project):
    def check(text):
        return [Finding('the word "kettle" is missing')] * ("kettle" not in text)

    result = project.library(in_turn("It rained.", "The kettle sang."), text="We sat down.\n", checks=[check])
    assert (result.text, [r.outcome for r in result.rounds]) == (
        "We sat down. The kettle sang.\n",
        ["rejected", "kept"],
    )


@pytest.mark.parametrize(("reply", "text"), [('"Hello."', "Hello."), ('"Hi," I said, "go."', '"Hi," I said, "go."')])
def test_quotation_marks_around_a_whole_draft_are_dropped(project, reply, text):
    assert project.library(reply, task="Greet.", checks=[lambda text: True]).text == text


def test_the_cases_that_it_missed_become_worked_examples(project, server):
    project.write("p.txt", "Fruit or vegetable?\r\n")
    project.write("cases.csv", "input,expected\nfig,fruit\nleek,vegetable\nkale,vegetable\n")

    def script(call):
        return "vegetable" if "Answer: vegetable" in call.prompt and "fig" not in call.prompt else "fruit"

    assert project.refine("p.txt", "--suite", "cases.csv", script=script).outcomes == ["kept"]
    example = "Reply with only the last answer, in one word, and nothing else. Examples:\r\n\r\n"
    example += "Input: kale\r\nAnswer: vegetable\r\n\r\n"
    assert project.read("p.txt") == f"Fruit or vegetable?\r\n\r\n{example}Input: {{input}}\r\nAnswer:\r\n"
    assert len(server.calls) == 6


@pytest.mark.parametrize(("spec", "calls", "examples"), [(SMALL, 2, True), ("ollama:llama3.3:70b", 1, False)])
def test_only_a_small_model_gets_worked_examples_and_one_passage_at_a_time(project, server, spec, calls, examples):
    project.use_model(spec)
    project.write("a.md", "We recieve it.\n\nAll is well.\n\nKeep them seperate.\n")
    script = replacing("recieve", "receive", "seperate", "separate")
    assert project.refine("a.md", "--check", SPELL, script=script).status == 0
    assert (len(server.calls), len(server.calls[0].messages) > 2) == (calls, examples)


def test_a_hosted_one_has_room_to_think_and_may_leave_the_tags_out(project):
    def script(call):
        if call.limit < 400:
            return Says("<think>Well,", finish="length")
        return "<think>Well, it is misspelt.</think>Here is the revised passage:\nWe receive it."

    project.write("a.md", "We recieve it.\n")
    assert project.refine("a.md", "--check", SPELL, script=script).outcomes == ["kept"]
    assert project.read("a.md") == "We receive it.\n"


def test_code_is_taken_out_of_a_fence_that_an_explanation_follows(project):
    reply = "```python\nx = 1\n```\n\nThis sets x."
    project.refine("--task", "Set x.", "--output", "a.py", "--check", "true", script=reply)
    assert project.read("a.py") == "x = 1\n"


@pytest.mark.parametrize(
    "reply",
    [
        "The kettle sang.\n\nI hope that helps!",
        "Here is the next sentence:\n\nThe kettle sang.",
        "<think>\nA kettle.\n</think>\nThe kettle sang.",
        Says("The kettle sang.\nThen we", finish="length"),
    ],
)
def test_only_the_sentence_is_taken_from_a_reply_that_runs_on(project, reply):
    def check(text):
        return [] if "kettle" in text else [Finding('the word "kettle" is missing')]

    assert project.library(reply, text="We sat down.\n", checks=[check]).text == "We sat down. The kettle sang.\n"


def test_a_host_that_cannot_start_the_reply_is_shown_the_steps_so_far(project, server):
    result = project.library(
        in_turn("3 * 12 = 36", "Answer: 36"), task="3 boxes of 12?", strategy="steps", checks=[bool]
    )
    assert (result.passed, "3 * 12 = 36" in server.calls[1].prompt) == (True, True)


@pytest.mark.parametrize("model", [SMALL, "openai:large"])
def test_every_step_is_written_with_the_sources_in_view(project, server, model):
    project.use_model(model)
    project.write("stock.md", "A box holds 12 eggs.\n")
    script = in_turn("3 * 12 = 36", "Answer: 36")
    project.library(script, task="Eggs in 3 boxes?", strategy="steps", checks=[bool], source=["stock.md"])
    assert ["A box holds 12 eggs." in call.prompt for call in server.calls] == [True, True]


def test_a_critic_is_asked_one_criterion_at_a_time_and_may_copy_the_examples_name_for_it(project, server):
    def script(call):
        verdict = {"criterion": "c1", "pass": "polite" not in call.prompt, "quote": "Go away.", "problem": "Rude."}
        return f"My verdict:\n```json\n{json.dumps({'verdicts': [verdict]})}\n```"

    project.write("a.md", "Go away.\n")
    project.write("r.md", "- It is short.\n- It is polite.\n")
    ran = project.refine("a.md", "--rubric", "r.md", "--rounds", "0", script=script)
    assert ([finding["rule"] for finding in ran.json["findings"]], server.kinds) == (["c2"], ["critic"] * 2)
