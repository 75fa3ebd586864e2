import json
import operator
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish import checks, refine
from burnish.checks.arithmetic_check import slips

from support.server import by_kind, in_turn, judging, tagged


def solve(project, *replies, flags=("--arithmetic",), script=None):
    return project.refine("--task", "How many?", "--strategy", "steps", *flags, script=script or in_turn(*replies))


def test_each_step_is_gated_and_a_failing_one_is_revised_with_the_earlier_ones_fixed(project, server):
    ran = solve(project, "6 * 7 = 42\nand so on", "42 - 5 = 38", tagged("42 - 5 = 37"), "6 * 7 = 42\nAnswer: 37")
    assert (ran.status, ran.json["text"]) == (0, "6 * 7 = 42\n42 - 5 = 37\nAnswer: 37\n")
    assert ran.outcomes == ["rejected", "kept", "kept"]
    assert (server.calls[2].passages, "42 - 5 is 37, not 38" in server.calls[2].prompt) == (["42 - 5 = 38"], True)
    assert "38" not in server.calls[3].prompt


def test_a_dead_end_goes_back_one_step(project, server):
    ran = solve(project, "1 + 1 = 2", "2 + 2 = 4", "4 + 1 = 6", "4 + 1 = 7", "4 + 1 = 7", "2 + 3 = 5", "Answer: 5")
    assert ran.json["text"] == "1 + 1 = 2\n2 + 3 = 5\nAnswer: 5\n"
    assert (server.calls[5].passages, "another way" in server.calls[5].prompt) == (["2 + 2 = 4"], True)
    assert "Family tree" in project.run("report", "--markdown").out


def test_it_gives_up_when_no_first_step_holds(project, server):
    ran = solve(project, "1 + 1 = 3")
    assert (ran.status, ran.json["stop"], len(server.calls)) == (1, "plateau", 3)


def test_a_chain_with_no_answer_does_not_pass_and_can_be_resumed(project, server):
    ran = solve(project, "1 + 1 = 2", "2 + 1 = 3", "3 + 1 = 5", flags=("--arithmetic", "--rounds", "2"))
    assert (ran.json["stop"], ran.json["passed"], ran.json["text"]) == ("rounds", False, "1 + 1 = 2\n2 + 1 = 3\n")
    server.script = in_turn("3 + 1 = 4", "**Answer:** 4")
    assert project.run("resume", "--rounds", "9", "--json").json["text"].endswith("3 + 1 = 4\n**Answer:** 4\n")


def test_with_no_check_a_critic_challenges_each_step(project, server):
    script = by_kind(draft=in_turn("Cats bark.", "Answer: one"), revise="Dogs bark.", critic=judging(c1="Cats bark"))
    assert solve(project, flags=(), script=script).json["text"] == "Dogs bark.\nAnswer: one\n"
    assert server.kinds == ["draft", "critic", "revise", "critic", "draft", "critic"]


def test_a_miscopied_answer_fails_and_a_heading_keeps_its_sum(project):
    ran = solve(project, "Step 1:\n\\[\n84 - 9 = 75\n\\]", "Step 2: Answer: 57", "So, the final answer:\n75.")
    assert ran.json["text"] == "Step 1: \\[ 84 - 9 = 75 \\]\nSo, the final answer: 75.\n"


def test_a_users_check_gates_too(project):
    ran = solve(project, "Guess 3.", "2 + 2 = 5", "2 + 2 = 4", "Answer: 4", flags=("--check", "! grep Guess {files}"))
    assert ran.json["text"] == "2 + 2 = 4\nAnswer: 4\n"


def test_a_batch_refuses_a_baseline_for_steps_however_that_is_spelt(project):
    ran = project.batch("--strategy", "Steps", "--arithmetic", "--baseline", items=[{"task": "One?"}], json=False)
    assert "--baseline draws whole drafts, and steps writes none" in ran.err


@pytest.mark.parametrize("name", ["steps", "Steps"])
def test_a_batch_answers_each_task_in_steps(project, name):
    project.batch("--strategy", name, "--arithmetic", items=[{"task": "One?"}], script="Answer: 1")
    assert [row["text"] for row in project.rows] == ["Answer: 1\n"]


@pytest.mark.parametrize("flags", [["-"], ["--task", "Go.", "--agent", "true"]])
def test_a_draft_or_an_agent_is_refused(project, flags):
    ran = project.refine("--strategy", "steps", *flags, stdin=b"Text.")
    assert (ran.status, "steps" in ran.err) == (2, True)


def test_the_check_mends_a_document_too(project):
    text = "Rent is 12 * $450 = $5,300 a year.\n"
    assert refine(text=text, checks=[checks.arithmetic()], reviser=lambda r: text.replace("5,3", "5,4")).passed
    project.write("a.md", f"# Costs\n\n{text}")
    [finding] = json.loads(project.run("check", "a.md", "--arithmetic", "--json").out)["findings"]
    assert (finding["line"], finding["message"]) == (3, "12 * $450 is 5400, not 5,300")


@pytest.mark.parametrize(
    "line",
    [
        "Step 1: 3+4=8", "1. 6 x 7 = 43.", "- 10 − 4 = 5 left", "5 apples + 3 pears = 9 fruits", "20% of 50 = 11",
        "(2 + 3) * 4 = 14", "2 + 3 × 4 = 20", "7 / 2 = 3", "1 / 0 = 0", "2^10 = 1000", "total = 48 ÷ 2 = 25",
        "1,200 + 800 = 2,100", "-3 + 5 = 8", "9 = 4 + 4", "so 3 times 4 = 13", "10 / 3 = 3.5", "**6 * 7 = 41**",
        "Each van: 30 + 33 = 64 (in all)", "2 + 2 = 4, and 4 * 2 = 9", r"$6 \times 7 = 41$", "5 - -2 = 3",
        "12 pens per box * 3 boxes = 35 pens", "0.1 + 0.2 = 0.4", r"\(6 \times 14 = 85\)", r"\[ \frac{84}{2} = 43 \]",
        r"6 * 14 = \boxed{85}", r"6 * 14 = 85 \text{ cars}", "a total of 6 * 14 = 85", "<<48/2=25>>",
        "Sum → 6 * 14 = 85",
        "| 6 * 14 = 85 |", "6 (trips) * 14 (cars) = 85", "9 – 4 = 6", "$12 per hour * 8 hours per day = $100",
        "Step 1 - 6 * 14 = 85", "Week 1 = 5 + 3 = 9",
    ],
)  # fmt: skip
def test_a_wrong_sum_is_found(line):
    assert len(list(slips(line))) == 1


@pytest.mark.parametrize(
    "line",
    [
        "x + 3 + 4 = 9", "2x + 1 = 9", "3 + 4 = 2x", "10 = 5 + y", "1 hour = 60 minutes", "10 / 3 = 3.33",
        "2 / 3 = 0.67", "$2 + 50 cents = $2.50",
        "2 hours + 30 minutes = 150 minutes", "7 / 2 = 3 remainder 1", "3 + 4 = 7 + 2 = 9", "1 / 4 = 25%",
        "15 / 60 * 100 = 25%", "100 + 10% = 110", "1 1/2 + 1 = 2.5", "3:30 + 1 = 4:30", "a == 1 + 2", "1 + 2 != 4",
        "1,5 + 1 = 2,5", "half of 10 + 2 = 7", "2 * 1.5 million = 3,000,000", "9^9^9^9 = 1", "0.1 + 0.2 = 0.3",
        "__import__('os').system('id') = 1 + 1", "-2^2 = -4", "2^3^2 = 512", "sqrt(9) + 1 = 4", "3! + 1 = 7",
        "In 2020 the total + 3 = 8", "2(3 + 1) = 8", "- 3 + 4 = 7", "total - 3 + 4 = 11", "17 % 5 + 1 = 3",
        "Week 1 = 5 + 3 = 8", "Distance in 2 hours = 60 * 2 = 120", "1 box = 6 * 4 = 24 eggs", "Step 1 - 6 * 14 = 84",
        "1/2 ÷ 1/4 = 2", "12 ÷ 3/4 = 16", "5 * 4 = 20 ft^2", "33.33 * 3 = 100", "7 / 2 = 3 and 1/2", "1/3 of 9 + 1 = 4",
        "3 quarters + 2 dimes = 95 cents", r"\frac{1 + 2}{3} = 1",
        "7 + 1 = 2(3 + 1)", "1e3 + 1 = 1001", "2 * 3 = 6 and 7 is more", "(" * 5000 + "1" + ")" * 5000 + " + 1 = 3",
    ],
    ids=lambda line: line[:30],
)  # fmt: skip
def test_what_is_right_or_unclear_raises_no_alarm(line):
    assert list(slips(line)) == []


OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
SUMS = st.recursive(
    st.integers(0, 10**6).map(lambda number: (str(number), Fraction(number))),
    lambda sums: st.tuples(sums, st.sampled_from(list(OPERATORS)), sums).map(
        lambda parts: (f"({parts[0][0]} {parts[1]} {parts[2][0]})", OPERATORS[parts[1]](parts[0][1], parts[2][1]))
    ),
    max_leaves=5,
)


@given(SUMS, st.integers(-2, 2))
def test_a_sum_is_flagged_exactly_when_it_is_wrong(written, error):
    assert bool(list(slips(f"Then 0 + {written[0]} = {written[1] + error}."))) == bool(error)


@given(st.lists(st.sampled_from([*"0129()+-*/^=%.,$ x", "**", " of ", " cats ", "٣"])).map("".join) | st.text())
def test_any_line_is_read_and_a_finding_quotes_it(line):
    assert all(finding.quote in line for finding in slips(line))
