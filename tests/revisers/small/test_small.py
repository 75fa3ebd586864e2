"""What is done differently for a small model. A scripted one stands in, so that each case is certain to arise."""

import pytest

from burnish import Finding

from support.server import in_turn


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr("burnish.metering.meter.is_embedded", lambda name: True)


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
    example += "Input: leek\r\nAnswer: vegetable\r\n\r\n"
    assert project.read("p.txt") == f"Fruit or vegetable?\r\n\r\n{example}Input: {{input}}\r\nAnswer:\r\n"
    assert len(server.calls) == 6
