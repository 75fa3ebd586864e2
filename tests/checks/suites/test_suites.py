import pytest

from burnish import BurnishError

from support.project import ROOT
from support.server import Says, editing, tagged

CASES = [{"id": "a", "input": "apple", "expected": "Fruit"}, {"id": "b", "input": "leek", "expected": "vegetable"}]
HELD = [{"id": "h", "input": "kale-secret", "expected": "vegetable"}, {"id": "i", "input": "fig", "expected": "fruit"}]
START = "Sort it.\n\nBe brief.\n\nItem: {input}\n"


def follower(revise):
    """A model that knows vegetables only if it is told of them, and fruit unless it is told to shout."""

    def script(call):
        if call.kind == "revise":
            return editing(revise)(call)
        green = any(name in call.prompt.rpartition("Item:")[2] for name in ("leek", "kale"))
        return "vegetable" if green and "greens" in call.prompt else "FRUIT!" if "Shout" in call.prompt else " fruit\n"

    return script


TEACH = follower(lambda text: text.replace("Sort it.", "Sort it, minding greens."))


def suite(project, *flags, script=TEACH, prompt=START):
    project.write("p.txt", prompt)
    project.write_lines("cases.jsonl", CASES)
    project.write_lines("held.jsonl", HELD)
    return project.refine("p.txt", "--suite", "cases.jsonl", *flags, script=script)


def test_a_prompt_is_refined_until_its_cases_pass_and_the_holdout_is_never_shown(project, server):
    ran = suite(project, "--holdout", "held.jsonl")
    assert (ran.status, [f["rule"] for f in ran.json["fixed"]]) == (0, ["b"])
    assert ran.json["holdout"] == ran.json["suite"] == {"cases": 2, "start": 0.5, "best": 1.0}
    [revision] = [call for call in server.calls if call.kind == "revise"]
    assert ("leek" in revision.prompt, "secret" in str(revision.body)) == (True, False)
    assert ran.json["usage"]["calls"] == len(server.calls) == 9
    assert "Held out: from 50% to 100% of 2 cases." in project.run("show").out
    assert "No known finding" not in project.run("report", "--markdown").out


@pytest.mark.parametrize(
    ("prompt", "sent"),
    [("<task> {x} {input}, {input}\n", "<task> {x} apple, apple\n"), ("Sort it.\n", "Sort it.\n\napple")],
)
def test_each_case_is_one_user_message(project, server, prompt, sent):
    suite(project, "--rounds", "0", prompt=prompt)
    assert [{"role": "user", "content": sent}] in [call.body["messages"] for call in server.calls]


def test_trading_one_case_for_another_is_rejected(project):
    ran = suite(project, script=follower(lambda text: text.replace("Sort it.", "Shout at greens.")))
    assert (ran.status, project.read("p.txt")) == (1, START)


def test_an_agent_revises_and_cannot_read_the_holdout_or_change_the_cases(project):
    project.write_lines("held.jsonl", HELD)
    project.commit()
    spy = "(cat; cat held.jsonl; git diff; git log -p)"
    agent = f"{spy} >{project.folder}/../seen; : >cases.jsonl; sed -i 's/Sort it/Mind greens/' p.txt"
    ran = suite(project, "--holdout", "held.jsonl", "--agent", agent)
    seen = project.read("../seen")
    assert (ran.status, "leek" in seen, "secret" in seen, ran.json["dropped"]) == (0, True, False, ["cases.jsonl"])


def test_a_cap_holds_and_leaves_enough_for_the_holdout(project, server):
    def script(call):
        return Says(tagged("Sort it. " * len(server.calls)), output_tokens=300) if call.kind == "revise" else "fruit"

    ran = suite(project, "--holdout", "held.jsonl", "--max-total-tokens", "3000", "--strategy", "evolve", script=script)
    usage = ran.json["usage"]
    assert (ran.json["stop"], ran.json["holdout"]["best"]) == ("tokens", 0.5)
    assert usage["input_tokens"] + usage["output_tokens"] <= 3000


def test_a_resumed_run_pays_for_no_case_twice(project, server):
    suite(project, "--holdout", "held.jsonl", "--rounds", "0")
    assert project.run("resume", "--rounds", "2", "--json").json["holdout"]["best"] == 1
    assert len(server.calls) == 9


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("c.jsonl", '{"id": 1, "input": "a", "expected": "b"}\n\n{"id": 2, "input": "a"}', "line 3: it has nothing"),
        ("c.jsonl", '{"id": 1, "input": "a", "expected": 0}\n{"id": "1", "input": "a", "expected": "b"}', "used twice"),
        ("c.jsonl", '{"id": 1, "input": "a", "expected": "b"}\n{oops', "line 2: it is not valid JSON"),
        ("c.csv", "id,question,expected\n1,a,b\n", "line 2: it has no input"),
        ("c.csv", "id,input,expected\n", "holds no cases"),
    ],
)
@pytest.mark.parametrize("flag", ["--suite", "--holdout"])
def test_a_malformed_case_is_refused_with_its_line_before_any_call(project, server, name, text, message, flag):
    project.write(name, text)
    project.write_lines("good.jsonl", CASES)
    ran = project.refine("--task", "Go.", *["--suite", "good.jsonl"] * (flag != "--suite"), flag, name)
    assert (ran.status, message in ran.err, server.calls) == (2, True, [])


def test_the_library_takes_a_judge(project):
    project.write_lines("cases.jsonl", CASES)
    run = {"script": follower(str), "text": "Shout.", "suite": "cases.jsonl", "rounds": 0}
    assert project.library(**run).suite.best == 0
    assert project.library(**run, judge=lambda reply, expected: expected.upper() in reply).suite.best == 0.5
    assert "on case a the judge raised" in project.library(**run, judge=lambda reply, expected: 1 / 0).error
    with pytest.raises(BurnishError, match="True or False"):
        project.library(**run, judge=lambda reply, expected: None)


def test_check_lists_each_failing_case_of_the_example(project, server):
    for path in (ROOT / "examples" / "suite").glob("*.*"):
        project.write(path.name, path.read_text())
    server.script = "<think>Hm.</think>Billing"
    assert len(project.run("check", "prompt.txt", *project.model, "--json").json["findings"]) == 8
