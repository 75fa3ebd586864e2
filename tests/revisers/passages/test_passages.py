"""What is sent, and what is not."""

import asyncio
import threading
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from burnish import Finding, checks
from burnish.core.chat import ModelProfile, Reply
from burnish.core.history import Request
from burnish.revisers.model import ModelReviser
from burnish.revisers.prompting import Instructions
from burnish.workspace.files.scope import Scope

from support.plain import draft_of, flagging, measure, spelling
from support.project import LINT
from support.server import PASSAGE, editing, in_turn, replacing, tagged

SAME = editing(lambda text: text)


def test_cost_follows_the_defects_and_not_the_size(project, server):
    costs = []
    for size in (10, 3000):
        server.characters = 0
        filler = "Nothing is wrong here.\n" * size
        assert project.library(
            replacing("teh", "the"), text=f"{filler}See teh cat.\n{filler}", checks=[spelling]
        ).passed
        costs.append(server.characters)
    assert costs[0] == costs[1]


def test_a_word_gets_its_sentence_and_then_its_paragraph(project, server):
    project.library(SAME, text="Title\n\nIt is late. See teh\ncat. It sleeps.\n\nEnd.\n", checks=[spelling])
    assert [call.passages for call in server.calls] == [["See teh\ncat."], ["It is late. See teh\ncat. It sleeps."]]


def test_style_gets_its_paragraph_with_context(project, server):
    project.library(SAME, text="Before.\n\none line\nbad line\n\nAfter.\n", checks=[flagging("bad")], rounds=1)
    assert server.calls[0].passages == ["one line\nbad line"]
    assert "<before>\nBefore.\n</before>" in server.calls[0].prompt


def test_code_gets_its_statement_and_then_its_function(project, server):
    function = "def f():\n    a = 1\n    print(f'x',\n        a,\n    )\n    return a"
    project.write("a.py", "# filler\n" * 400 + f"{function}\n\n\nf()\n")
    project.library(SAME, paths=["a.py"], checks=[checks.command(LINT)])
    assert [call.passages for call in server.calls] == [["    print(f'x',\n        a,\n    )"], [function]]


def test_json_gets_the_subtree(project, server):
    text = '{"a": [' + '{"n": 1}, ' * 200 + '{"n": "2"}]}'
    schema = {"properties": {"a": {"items": {"properties": {"n": {"type": "integer"}}}}}}
    assert project.library(replacing('"2"', "2"), text=text, schema=schema).text == text.replace('"2"', "2")
    assert server.calls[0].passages == ['{"n": "2"}']


def test_a_whole_draft_fix_takes_in_the_local_ones(project, server):
    both = [spelling, lambda text: [] if "# " in text else ["no title"]]
    result = project.library(tagged("# Cats\n\nSee the cat."), text="See teh cat.\n", checks=both)
    assert (result.text, len(server.calls), len(server.calls[0].passages)) == ("# Cats\n\nSee the cat.\n", 1, 1)


def test_a_long_draft_is_not_sent_whole_for_a_finding_with_no_place(project, server):
    result = project.library(SAME, text="Many words here.\n" * 5000, checks=[lambda text: ["no title"]])
    assert result.stop == "plateau"
    assert all(len(call.prompt) < 60_000 for call in server.calls)


def test_requests_run_together_and_share_a_prefix(project, server):
    together = threading.Barrier(3, timeout=30)

    def script(call):
        together.wait()
        return replacing("teh", "the")(call)

    text = "".join(f"See teh cat {n}.\n\n" for n in range(24))
    assert project.library(script, text=text, checks=[spelling]).passed
    assert len({tuple(call.messages[:-1]) for call in server.calls}) == 1


def test_steps_that_only_change_the_failure_add_up_to_a_pass(project):
    check = checks.command("for w in one two; do grep -q $w {files} || { echo no $w; exit 1; }; done")
    result = project.library(in_turn(tagged("Say one."), replacing(".", " two.")), text="Say.", checks=[check])
    assert ([each.outcome for each in result.rounds], result.text) == (["sideways", "kept"], "Say one two.")


def test_suggestions_ride_along_and_cause_no_round(project, server):
    def advice(text):
        return [Finding("too plain", quote="nice", severity="suggestion")] if "nice" in text else []

    script = replacing("teh", "the", "nice", "fine")
    assert project.library(script, text="A nice day.", checks=[advice, spelling]).passed
    assert server.calls == []
    assert project.library(script, text="A nice day. See teh cat.", checks=[advice, spelling]).findings == []


def test_a_small_model_that_copied_a_typo_is_shown_a_gap_in_its_place():
    prompts = []

    async def copying(prompt):
        prompts.append(prompt.messages[-1].text)
        return Reply(tagged(PASSAGE.search(prompts[-1])[2].replace("____", "the")))

    start = measure(draft_of("See teh cat.\n"), [spelling])
    reviser = ModelReviser(
        [SimpleNamespace(ask=copying, profile=ModelProfile(small=True))],
        Instructions(),
        Scope(Path()),
        lambda event: None,
    )
    first = Request(start.draft, start.gradient, {}, {}, 1)
    assert asyncio.run(reviser.revise(first)).draft == start.draft
    second = replace(first, tries={start.defects[0].key: 1})
    assert asyncio.run(reviser.revise(second)).draft.text("a.md") == "See the cat.\n"
    assert "teh" not in prompts[1]


def test_a_reply_that_brings_the_requests_tags_along_is_refused(project):
    assert (
        project.library(tagged("It is good. <before>"), text="It is bad.", checks=[flagging("bad")]).text
        == "It is bad."
    )
