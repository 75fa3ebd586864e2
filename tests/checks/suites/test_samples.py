"""A suite is a sample. The system under test is a function here, so that hundreds of cases take no time."""

from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish import BurnishError, refine
from burnish.core.findings.samples import beyond_chance, of_every_kind

from support.server import replacing

OLD, NEW = "Classify.\n\nBe brief.\n\n{input}\n", "Classify carefully.\n\nBe very brief.\n\n{input}\n"


def cases(count, start=0):
    return [{"id": n, "input": n, "expected": "yes"} for n in range(start, start + count)]


def offered(count, old, new, **keywords):
    """Offer NEW once. `old` and `new` are the cases that each prompt gets right. Also gives the new prompt's calls."""
    calls = []

    def system(prompt, case):
        assert prompt in (OLD, NEW), "no part of the candidate is tried alone"
        calls.append(prompt)
        return "yes" if case["input"] in (new if prompt == NEW else old) else "no"

    keywords |= {"suite": cases(count), "task_model": system, "reviser": lambda request: NEW, "rounds": 1}
    return refine(text=OLD, **keywords), calls.count(NEW)


@pytest.mark.parametrize(
    ("gained", "lost", "keywords", "is_kept"),
    [
        (1, 0, {}, True),
        (7, 1, {}, True),
        (6, 1, {}, False),
        (2, 1, {"allow": "trades"}, True),
        (1, 1, {"allow": "trades"}, False),
        (40, 1, {"strict": True}, False),
        (1, 0, {"strict": True}, True),
        (0, 0, {}, False),
    ],
)
def test_a_loss_is_accepted_only_for_a_gain_beyond_chance(gained, lost, keywords, is_kept):
    result, calls = offered(100, range(50), range(lost, 50 + gained), **keywords)
    assert (result.text == NEW, calls <= 100, [edit.kept for edit in result.edits]) == (is_kept, True, [is_kept])


def test_the_cases_lost_are_listed():
    result, _ = offered(100, range(50), range(2, 90))
    assert result.notes == ["On the suite, the result gains 40 cases and loses 2: 0, 1."]


def test_a_gain_within_chance_names_the_flag():
    assert "--allow trades" in offered(100, range(50), range(1, 53))[0].diagnosis[0]


def test_a_clear_loser_is_dropped_on_a_few_cases():
    result, calls = offered(200, range(180), ())
    assert (result.text, calls) == (OLD, 20)


def test_a_prompt_that_mends_no_case_is_not_tried_on_those_that_pass():
    assert offered(200, range(190), range(190))[1] <= 30


def test_a_prompt_that_fails_another_check_is_tried_on_no_case():
    result, calls = offered(10, (), range(10), ban="very")
    assert (result.text, calls, result.edits[0].verdict) == (OLD, 0, "harmful")


def test_where_every_case_passes_another_checks_finding_is_still_mended():
    assert offered(50, range(50), range(50), checks=[lambda text: "carefully" in text])[0].passed


@pytest.mark.parametrize(("held_after", "is_kept"), [((), False), (range(102, 110), True)])
def test_a_result_that_is_clearly_worse_on_the_holdout_is_taken_back(project, held_after, is_kept):
    result, _ = offered(10, range(100, 110), [*range(10), *held_after], holdout=cases(10, 100), store=True)
    assert (result.passed, result.text == NEW, result.edits[0].kept) == (is_kept,) * 3
    assert (result.holdout.best, result.rounds[0].share) == (len(held_after) / 10, is_kept)
    project.run("export", "--output", "out")
    assert [path.read_text() for path in project.folder.glob("out/*")] in ([result.text], [] if not is_kept else None)


def test_a_later_attempts_first_draft_must_also_hold_on_the_holdout(project):
    drafts = iter([OLD, NEW])

    def system(prompt, case):
        return "yes" if (case["input"] < 100) == (prompt == NEW) else "no"

    keywords = {"suite": cases(10), "holdout": cases(10, 100), "task_model": system, "store": True}
    result = refine(task="Write a prompt.", reviser=lambda request: request.text or next(drafts), **keywords)
    assert (result.stop, result.passed, result.text) == ("regression", False, OLD)
    project.run("export", "--output", "out")
    assert [path.read_text() for path in project.folder.glob("out/*")] == [OLD]


def test_a_judges_scores_count_in_part():
    def judge(reply, expected):
        return (0.75, "close") if reply == "yes" else 0.25

    result, _ = offered(10, (), range(10), judge=judge)
    assert (result.text, result.suite.start, result.suite.best, result.findings[0].hint) == (NEW, 0.25, 0.75, "close")
    with pytest.raises(BurnishError, match="from 0 to 1"):
        offered(1, (), (), judge=lambda reply, expected: 7)


def test_a_bad_case_in_a_list_is_named():
    with pytest.raises(BurnishError, match="suite, case 2: it must be an object"):
        refine(text=OLD, suite=[*cases(1), "text"], task_model=lambda prompt, case: "")


def test_the_task_model_answers_and_the_model_only_revises_from_failures_of_every_kind(project, server):
    project.write("p.txt", "Sort {{ input }}\n")
    project.write_lines("c.jsonl", [{"input": f"n{n}", "expected": f"kind{n // 20}"} for n in range(400)])
    fix = replacing("Sort", "Sort well")
    ran = project.refine(
        *("p.txt", "--suite", "c.jsonl", "--task-model", "openai:cheap", "--rounds", "1"),
        script=lambda call: fix(call) if call.kind == "revise" else "kind1" if "well" in call.prompt else "kind0",
        json=False,
    )
    assert {(call.kind == "revise", call.body["model"]) for call in server.calls} == {
        (True, "scripted"),
        (False, "cheap"),
    }
    [asked] = [call.prompt for call in server.calls if call.kind == "revise"]
    assert all(f'"kind{kind}" was expected' in asked for kind in range(1, 20))
    assert ("20 cases pass" in asked, server.calls[0].prompt[:6], ran.out.count("\n") < 20) == (True, "Sort n", True)


@given(st.integers(0, 60), st.integers(0, 60))
def test_the_sign_test_is_the_binomial_tail(wins, losses):
    tail = sum(comb(wins + losses, heads) for heads in range(wins, wins + losses + 1)) / 2 ** (wins + losses)
    assert beyond_chance(wins, losses) == (tail <= 0.05)


@given(st.lists(st.sampled_from("abcd")), st.integers())
def test_every_kind_comes_before_any_comes_twice(kinds, seed):
    ordered = of_every_kind(((kind, kind) for kind in kinds), seed)
    assert (sorted(ordered), set(ordered[: len(set(kinds))])) == (sorted(kinds), set(kinds))
