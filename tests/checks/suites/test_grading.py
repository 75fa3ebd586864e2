"""How a suite grades replies, fills slots, and trades cases."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks.suites.grading import same_json

from support.code import writing


def check(project, prompt, cases, reply, *flags):
    project.write("p.txt", prompt)
    project.write_lines("c.jsonl", cases)
    project.server.script = reply
    return project.run("check", "p.txt", "--suite", "c.jsonl", *project.model, "--json", *flags)


@pytest.mark.parametrize(
    ("grade", "expected", "reply", "passes"),
    [
        (None, {"a": 1, "b": [True]}, '```json\n{"b":[true],"a":1.0}\n```', True),
        (None, {"a": 1}, '{"a": true}', False),
        (None, "Billing", " billing\n", True),
        ("exact", {"a": 1, "b": 2}, '{"b": 2, "a": 1}', False),
        ("json", "yes", '"yes"', True),
        ("json", 3, "3.0", True),
        ("json", "yes", "yes", False),
        ("contains", "Elm  Street", "It is in elm\nstreet, I think.", True),
        ("Contains", "Oak", "Elm", False),
    ],
)
def test_each_way_of_grading(project, grade, expected, reply, passes):
    ran = check(
        project, "Say it.", [{"input": "x", "expected": expected}], reply, *(["--grade", grade] if grade else [])
    )
    assert ran.status == (0 if passes else 1)


@pytest.mark.parametrize(
    ("reply", "hint"), [("P1, since all are hit.", "it must be that and nothing more"), ("P2", None)]
)
def test_a_right_answer_among_other_words_is_told_from_a_wrong_one(project, reply, hint):
    ran = check(project, "Say it.", [{"input": "x", "expected": "P1"}], reply)
    assert [finding["hint"] for finding in ran.json["findings"]] == [hint]


def test_a_command_reads_the_whole_case_and_its_reason_is_the_hint(project):
    project.write(
        "grade.py",
        "import json, sys\ncase = json.load(sys.stdin)\n"
        "sys.exit(0 if len(case['reply']) <= case['most'] else f\"over {case['most']} characters\")\n",
    )
    cases = [{"input": "x", "most": 3}, {"input": "y", "most": 99}]
    ran = check(project, "Say it.", cases, "$(touch made); `touch made`", "--grade", "python grade.py")
    assert [(finding["rule"], finding["hint"]) for finding in ran.json["findings"]] == [("1", "over 3 characters")]
    assert not (project.folder / "made").exists()


@pytest.mark.parametrize(("grade", "said"), [("jsno", "exact, json, contains"), ("exit 5", "status 5")])
def test_a_grader_that_cannot_grade_is_named(project, grade, said):
    ran = check(project, "Say it.", [{"input": "x", "expected": "y"}], "y", "--grade", grade)
    assert (ran.status in (2, 3), said in ran.json["error"]) == (True, True)


def test_a_judge_may_see_the_case_and_its_reason_reaches_the_reviser(project, server):
    def judge(reply, expected, case):
        return case["tone"] in reply, f"it must be {case['tone']}"

    project.write_lines("c.jsonl", [{"input": "x", "tone": "warm"}])
    project.library("cold", text="Greet {input}.", suite="c.jsonl", judge=judge, rounds=1)
    assert "it must be warm" in server.calls[1].prompt


def test_any_column_but_expected_fills_its_slot_once(project, server):
    case = {"Input": "see {shop}", "Shop": "Elm", "expected": "secret"}
    check(project, '{shop}: {input} {expected} {"a": {other}}', [case], "secret")
    assert server.calls[0].prompt == 'Elm: see {shop} {expected} {"a": {other}}'


def test_cases_need_no_input_where_the_prompt_has_other_slots(project, server):
    cases = [{"question": "Why?", "expected": "y"}]
    assert (check(project, "Answer: {question}", cases, "y").status, server.calls[0].prompt) == (0, "Answer: Why?")
    assert "no slot for question" in check(project, "Answer.", cases, "y").json["error"]
    assert "line 1: it has no input" in check(project, "{question} {input}", cases, "y").json["error"]


def offer(project, before, after, count, script, *flags):
    project.write("p.j2", before)
    project.write_lines("c.jsonl", [{"input": f"n={n}", "shop": "Elm", "expected": "yes"} for n in range(count)])
    return project.refine(
        "p.j2", "--suite", "c.jsonl", *writing({"p.j2": after}), "--rounds", "1", *flags, script=script
    )


def test_a_prompt_that_loses_a_slot_is_refused(project):
    ran = offer(
        project, "At {shop}: {input}\n", "Say yes: {input}\n", 2, lambda call: "yes" if "Say" in call.prompt else "no"
    )
    assert (ran.status, "{shop}" in ran.json["edits"][0]["reason"]) == (1, True)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2) | st.sampled_from(["", "a"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
)


@given(VALUES, VALUES)
def test_json_is_the_same_exactly_where_its_sorted_text_is(one, other):
    same = json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)
    assert (same_json(json.dumps(one, indent=1), json.dumps(other)) is None) == same
    assert same_json(json.dumps(one, indent=1), json.dumps(one, sort_keys=True)) is None
