"""Each strategy, from the command and from the library, by its order of calls."""

import pytest

from burnish import BurnishError, Finding, checks

from support.plain import spelling
from support.project import ROOT, SPELL
from support.server import by_kind, editing, in_turn, judging, replacing, tagged

SAME = editing(lambda text: text)
FIX = replacing("teh", "the")


@pytest.fixture(params=["command", "library"])
def run(request, project):
    """Takes the library's keywords, and gives the text, the stop and the lessons either way."""
    project.write("rubric.md", "- It is polite.\n")

    def run(script, check=None, text=None, **keywords):
        if request.param == "library":
            result = project.library(script, text=text, checks=[checks.command(check)] if check else [], **keywords)
            return result.text, result.stop, result.lessons
        flags = [
            part for key, value in (keywords | {"check": check}).items() if value for part in (f"--{key}", str(value))
        ]
        ran = project.refine(*["-"] * bool(text), *flags, script=script, stdin=(text or "").encode()).json
        return ran["text"], ran["stop"], ran["lessons"]

    return run


def test_polish_drafts_and_improves_until_the_text_settles(run, server):
    script = by_kind(draft="A cat sat.", revise=replacing("A cat", "The cat"))
    assert run(script, task="Write.", strategy="polish")[:2] == ("The cat sat.", "settled")
    assert server.kinds == ["draft", "revise", "revise"]


def test_self_refine_drafts_critiques_and_revises_with_one_model(run, server):
    script = by_kind(draft="Hello. Go away.", critic=judging(c1="Go away."), revise=replacing("Go away", "Do come in"))
    assert run(script, task="Greet.", strategy="self-refine", rubric="rubric.md")[:2] == (
        "Hello. Do come in.",
        "passed",
    )
    assert (server.kinds, server.calls[2].passages) == (["draft", "critic", "revise", "review", "critic"], ["Go away."])
    assert [message["role"] for message in server.calls[1].body["messages"]] == ["system", "user"]


def test_evaluator_optimizer_has_a_critic_of_its_own(run, server):
    script = by_kind(critic=judging(c1="Go away."), revise=replacing("Go away", "Do come in"))
    assert run(script, text="Go away.", rubric="rubric.md", critic="openai:judge")[1] == "passed"
    assert [call.body["model"] for call in server.calls] == ["judge", "scripted", "judge", "judge"]


def test_reflexion_starts_afresh_with_its_lessons(run, server):
    lessons = in_turn("It had a typo. Spell with care. And more.", "it had a typo.  spell with care.", "Think. Again.")
    script = by_kind(draft=in_turn("teh teh one", "teh two", "teh teh three"), revise=SAME, lesson=lessons)
    told = ["It had a typo. Spell with care.", "Think. Again."]
    assert run(script, task="Write.", strategy="reflexion", check=SPELL) == ("teh two", "plateau", told)
    assert server.kinds == ["draft", "revise", "lesson"] * 3
    assert [call.prompt.count(told[0]) for call in server.calls if call.kind != "lesson"] == [0, 0, 1, 1, 1, 1]
    assert "teh" not in "".join(server.calls[3].messages)


def test_gradient_lists_three_parts_and_never_starts_again(run, server):
    assert run(SAME, text="See teh cat.", strategy="gradient", check=SPELL, rounds=50)[1] == "tokens"
    assert server.kinds == ["revise"]
    assert "Defects:\n- none\nGate rejections:\n- teh ==> the\nScore gaps:\n- none" in server.calls[0].prompt


def test_gradient_clamps_its_rounds_and_patience_1_stops_at_once(project, server):
    ran = project.refine("-", "--check", SPELL, "--strategy", "gradient", "--rounds", "11", script=FIX, stdin=b"teh")
    assert (ran.status, "clamped to 10" in ran.err) == (0, True)
    assert len(project.library(SAME, text="teh", checks=[spelling], strategy="gradient", patience=1).rounds) == 1


def test_polish_says_that_it_is_unverified_and_keeps_the_facts(project):
    project.write("a.md", "It is good. It costs 40 euros.\n")
    ran = project.refine("a.md", "--strategy", "polish", script=replacing("good", "sturdy", "40", "some"), json=False)
    assert (ran.status, project.read("a.md"), "unverified" in ran.out) == (
        0,
        "It is sturdy. It costs 40 euros.\n",
        True,
    )


def test_the_critic_may_see_the_drafting_conversation(project, server):
    project.library(
        by_kind(draft="Hello.", critic=judging()), task="Greet.", strategy="self-refine", shared_context=True
    )
    assert server.calls[1].messages[1:3] == ["Greet.", "Hello."]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"paths": ["a.py"]}, "burnish init"),
        ({"text": "a", "strategy": "best"}, "reflexion"),
        ({"task": "a", "strategy": "gradient", "checks": [spelling]}, "a draft that exists"),
        ({"text": "a", "strategy": "self-refine", "critic": "openai:other"}, "one model"),
        ({"text": "a", "strategy": "polish", "rubric": "readme"}, "no rubric"),
    ],
)
def test_what_cannot_be_meant_is_refused_before_any_call(project, server, keywords, cause):
    project.write("a.py", "a = 1\n")
    with pytest.raises(BurnishError, match=cause):
        project.library(**keywords)
    assert not server.calls


def test_the_loop_knows_no_strategy_by_name():
    source = "".join(
        (ROOT / f"src/burnish/{name}.py").read_text() for name in ("loop", "run/backend", "models/metering/meter")
    )
    assert "async def run" in source
    assert not any(name in source for name in ("reflexion", "self-refine", '"polish"', '"gradient"'))


def test_only_what_the_cheap_model_could_not_fix_moves_up(project, server):
    server.script = lambda call: (FIX if call.body["model"] != "best" else replacing("wich", "which"))(call)
    models = [part for name in ("cheap", "middle", "best") for part in ("--model", f"openai:{name}")]
    ran = project.run(
        "refine", "-", "--check", SPELL, *models, "--base-url", server.url, stdin=b"See teh cat.\n\nOne wich."
    )
    assert (ran.status, [(call.body["model"], len(call.passages)) for call in server.calls]) == (
        0,
        [("cheap", 2), ("middle", 1), ("best", 1)],
    )


def test_focus_takes_the_most_important_first_and_starves_nothing(project, server):
    text = b"We recieve it.\n\nSee teh cat.\n\nOne wich.\n"
    ran = project.refine(
        "-", "--check", SPELL, "--focus", "1", script=replacing("teh", "the", "wich", "which"), stdin=text
    )
    assert [call.passages for call in server.calls] == [["We recieve it."], ["See teh cat."], ["One wich."]]
    assert 'Round 2: working on "teh ==> the"\nRound 2: kept; fixed "teh ==> the"' in ran.err
    assert [(each["share"], each["usage"]["calls"]) for each in ran.json["rounds"]] == [(0, 1), (0.5, 1), (0.5, 1)]


@pytest.mark.parametrize("script", [replacing("grey", "gray"), in_turn(replacing("grey", "gray"), SAME)])
def test_two_checks_that_cannot_both_pass_are_both_named(project, script):
    project.write("american.sh", "! grep -q grey a.md")
    project.write("british.sh", "! grep -q gray a.md")
    project.write("a.md", "A grey cat.\n")
    ran = project.refine(
        "a.md", "--check", "sh american.sh", "--check", "sh british.sh", "--rounds", "10", script=script
    )
    said = ran.json["reason"] + "".join(ran.json["diagnosis"])
    assert (len(ran.outcomes), "american.sh" in said, "british.sh" in said) == (2, True, True)


def test_findings_with_no_place_or_hint_are_called_out(project):
    result = project.library(SAME, text="A cat.", checks=[lambda text: ["not good"]])
    assert "no place or hint" in result.diagnosis[0]


def wordy(text):
    return [Finding("wordy", quote=word) for word in ("really", "simply") if word in text]


def test_a_kept_phrase_survives(project, server):
    text = "It is really the Blue  Kiln."
    assert project.library(tagged("It is the kiln."), text=text, checks=[wordy], keep="Blue Kiln").text == text
    assert 'Keep word for word: "Blue Kiln"' in server.calls[0].prompt
    assert project.library(FIX, text="Mr teh", checks=[spelling], keep="Mr teh").text == "Mr teh"


def test_later_rounds_see_the_original_and_its_survival_is_told(project, server):
    text = "It is really hot, and it is simply too big."
    result = project.library(in_turn(replacing("really ", ""), replacing("simply ", "")), text=text, checks=[wordy])
    assert [f"<original>\n{text}" in call.prompt for call in server.calls] == [False, True]
    assert (result.passed, result.survival) == (True, 0.8)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Do **not** press it.", "Do not press it."),
        ("It is -5 outside.", "It is 5 outside."),
        ("Wait 5 minutes, and add 5 eggs.", "Wait 5 minutes, then add 50 eggs."),
        ("Use 2 cups of rice and 3 of water.", "Use 3 cups of rice and 2 of water."),
    ],
)
def test_polish_alters_no_fact(project, old, new):
    assert project.library(tagged(new), text=old, strategy="polish").text == old


def test_a_kept_phrase_may_move(project):
    text, moved = "We sell pots.\n\nCome by.\n\nWe are Acme.", "We are Acme.\n\nWe sell pots.\n\nCome by."
    assert project.library(tagged(moved), text=text, strategy="polish", keep="Acme").text == moved
