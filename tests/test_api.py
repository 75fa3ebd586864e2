import asyncio
import inspect

import pytest

import burnish
from burnish import Budget, BurnishError, Finding, Report, arefine, checks, refine

from support.plain import spelling
from support.project import SPELL
from support.server import editing, in_turn, replacing

FIX = replacing("teh", "the")


def test_the_public_names_are_few():
    assert burnish.__all__ == [
        *("Budget", "BurnishError", "Finding", "Report", "Result", "Review"),
        *("arefine", "arefine_batch", "avet", "checks", "events", "refine", "refine_batch", "vet"),
    ]
    assert inspect.signature(refine) == inspect.signature(arefine)


def test_a_result_explains_itself_and_nothing_is_written_until_apply(project):
    project.write("a.md", "See teh cat.\n")
    result = project.library(FIX, paths=["a.md"], checks=[checks.command(SPELL)], budget=Budget(rounds=1))
    assert (result.passed, result.stop, result.findings, result.usage.calls) == (True, "passed", [], 1)
    assert [(finding.check, finding.line, finding.quote) for finding in result.fixed] == [("codespell", 1, "teh")]
    assert result.diff() == "--- a/a.md\n+++ b/a.md\n@@ -1,1 +1,1 @@\n-See teh cat.\n+See the cat.\n"
    assert ([path.name for path in project.folder.iterdir()], project.read("a.md")) == (["a.md"], "See teh cat.\n")
    result.apply()
    result.apply()
    assert project.read("a.md") == "See the cat.\n"


def test_refine_works_inside_a_running_event_loop(project):
    async def notebook_cell():
        return project.library(FIX, text="See teh cat.", checks=[checks.command(SPELL)])

    assert asyncio.run(notebook_cell()).text == "See the cat."


def test_runs_can_be_gathered_and_cancelled(server):
    server.script = FIX

    async def main():
        model = {"model": "openai:scripted", "base_url": server.url}
        results = await asyncio.gather(*(arefine(text=f"teh {n}", checks=[spelling], **model) for n in range(3)))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(arefine(text="a", checks=[checks.command("sleep 600")]), 0.2)
        return [result.text for result in results]

    assert asyncio.run(main()) == ["the 0", "the 1", "the 2"]


async def awaited(text):
    return ["no"]


@pytest.mark.parametrize(
    ("check", "passed"),
    [
        (lambda text: True, True),
        (lambda text: [], True),
        (lambda text: Report([Finding("hm", severity="suggestion")]), True),
        (lambda text: False, False),
        (lambda text: ["no", Finding("nor this")], False),
        (lambda text: Report([], complete=False), False),
        (awaited, False),
    ],
)
def test_what_a_check_function_may_return(check, passed):
    assert refine(text="a", checks=[check], rounds=0).passed is passed


@pytest.mark.parametrize("returned", [None, "too long", "", 0, 1, 0.5, [None], {"a": 1}])
def test_anything_else_is_an_error_that_says_so(returned):
    with pytest.raises(BurnishError, match="must return a list"):
        refine(text="a", checks=[lambda text: returned])


def test_a_check_that_raises_ends_the_run_with_the_best_draft(project):
    def fragile(text):
        return spelling(text) if "wich" in text else 1 / 0

    result = project.library(in_turn(FIX, replacing("wich", "which")), text="teh wich", checks=[fragile])
    assert (result.stop, result.text) == ("error", "the wich")
    assert "fragile raised ZeroDivisionError" in result.error


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": None}, "nothing to work on"),
        ({"checks": []}, "nothing to judge"),
        ({"paths": ["a.md"]}, "not both"),
        ({"checks": ["codespell"]}, "checks.command"),
        ({"text": b"a"}, "must be a string"),
        ({"attempts": 0}, "attempts must be"),
        ({"rounds": -1}, "rounds must be"),
        ({"check_timeout": float("nan")}, "check-timeout must be"),
        ({"encoding": "rot13"}, "not a text encoding"),
        ({"model": 5}, "model must be"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(BurnishError, match=cause):
        refine(**{"text": "a", "checks": [spelling]} | arguments)


def test_an_unknown_keyword_is_refused_in_the_name_of_the_function_that_was_called():
    with pytest.raises(TypeError, match=r"^refine\(\) got an unexpected keyword argument 'round'"):
        refine(text="a", round=1)


def test_a_stalled_attempt_starts_afresh_hotter_and_without_the_failed_text(project, server):
    script = in_turn("A dog sat.", editing(lambda text: text), "A cat sat.")
    result = project.library(script, task="Write about a pet.", checks=[lambda text: "cat" in text])
    assert (result.text, [(each.attempt, each.outcome) for each in result.rounds]) == ("A cat sat.", [(1, "rejected")])
    first, repair, second = server.calls
    assert "Write about a pet." in repair.prompt
    assert second.messages == first.messages
    assert second.body["temperature"] > first.body["temperature"]


def test_attempts_from_a_task_compete_by_rank(project):
    result = project.library(
        in_turn("teh teh", "", "wich", "teh wich"), task="Go.", checks=[spelling], rounds=0, attempts=4
    )
    assert (result.text, result.stop) == ("wich", "rounds")


def test_attempts_on_a_draft_each_start_from_it(project, server):
    script = in_turn(FIX, replacing("wich", "which"))
    result = project.library(script, text="teh wich wich", checks=[spelling], rounds=1, attempts=2)
    assert (server.calls[1].passages, result.text) == (["teh wich wich"], "teh which which")
