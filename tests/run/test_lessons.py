import json
import random
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish import refine, refine_batch
from burnish.core import playbook
from burnish.core.playbook import Lesson, Trial
from burnish.store.database import Database, migrations
from burnish.store.lessons import Playbook

from support.project import SPELL, holds
from support.server import Raw, by_kind, editing, in_turn, replacing

RULE = "End every note with Cheers."
SIGNED = "grep -q Cheers {files}"
FORGETFUL = by_kind(
    draft=lambda call: "Hello. Cheers." if RULE in call.prompt else "Hello.",
    revise=editing(lambda text: f"{text} Cheers."),
    lesson=RULE,
)


def note(project, *flags, script=FORGETFUL, name="house"):
    project.server.calls.clear()
    return project.refine("--task", "Write a note.", "--check", SIGNED, "--playbook", name, *flags, script=script)


def lessons(project):
    return project.run("lessons", "--json").json["lessons"]


def counts(project):
    return [(each["helped"], each["harmed"], each["retired"]) for each in lessons(project)]


def test_a_lesson_from_one_run_saves_the_next_its_repair(project, server):
    first = note(project)
    assert (server.kinds, first.json["lessons"], "starts empty" in first.err) == (
        ["draft", "revise", "lesson"],
        [RULE],
        True,
    )
    assert first.json["usage"]["calls"] == 3
    second = note(project)
    assert (server.kinds, second.json["playbook"]["given"], "starts empty" in second.err) == (["draft"], [1], False)
    assert counts(project) == [(1, 0, False)]


def test_playbooks_are_kept_apart_and_a_misspelt_name_shows_the_others(project, server):
    note(project)
    assert "others here: house" in note(project, name="hose").err
    assert RULE not in server.calls[0].prompt


def test_reflexions_lessons_are_kept_and_not_asked_for_twice(project, server):
    script = by_kind(draft=FORGETFUL, revise=editing(str), lesson=RULE)
    assert note(project, "--strategy", "reflexion", script=script).json["passed"]
    assert (server.kinds.count("lesson"), [each["text"] for each in lessons(project)]) == (1, [RULE])


def test_a_harmful_lesson_is_retired_and_a_helpful_one_beside_it_stays(project, server):
    bad = "Write in capitals."
    note(project), note(project)
    project.run("lessons", "add", bad, "--playbook", "house")

    def misled(call):
        return bad if call.kind == "lesson" else "HELLO" if bad in call.prompt else FORGETFUL(call)

    assert [note(project, "--attempts", "1", script=misled).status for _ in range(4)] == [1, 1, 1, 0]
    assert [each["retired"] for each in lessons(project)] == [False, True]


def test_a_run_that_fails_for_another_reason_blames_no_proven_lesson(project):
    note(project), note(project)
    note(project, "--check", "false", "--rounds", "1", "--attempts", "1")
    assert counts(project)[0] == (1, 0, False)


@pytest.mark.parametrize("flags", [["--max-total-tokens", "10"], []])
def test_a_run_that_is_cut_short_counts_for_nothing(project, flags):
    project.run("lessons", "add", RULE, "--playbook", "house")
    assert note(project, *flags, script=Raw(401, {})).status
    assert counts(project) == [(0, 0, False)]


def test_a_lesson_that_cannot_be_written_costs_no_result(project):
    ran = note(project, script=by_kind(draft="Hello.", revise=FORGETFUL, lesson=Raw(400, {})))
    assert (ran.status, ran.json["stop"], "no new lesson" in ran.err, lessons(project)) == (0, "passed", True, [])


def test_a_resumed_run_keeps_its_lessons_and_is_counted_once(project, server):
    project.run("lessons", "add", "Be brief.", "--playbook", "house")
    stubborn = by_kind(draft="Hello.", revise=editing(lambda text: f"{text} So."), lesson="Be brief.")
    note(project, "--attempts", "1", "--rounds", "1", script=stubborn)
    project.run("lessons", "add", "Use no names.", "--playbook", "house")
    server.calls.clear()
    project.run("resume", "--rounds", "2")
    assert ("Be brief." in server.calls[0].prompt, "Use no names." in server.calls[0].prompt) == (True, False)
    assert counts(project) == [(0, 1, False), (0, 0, False)]


def test_with_no_model_a_lesson_is_the_findings_own_words(project):
    told = []

    def reviser(request):
        told.append(list(request.lessons))
        return "Hi. Cheers.\n"

    for _ in range(2):
        refine(text="Hi.\n", checks=[lambda t: ["sign it"] * ("Cheers" not in t)], reviser=reviser, playbook="p")
    assert (told, project.run("runs", "--json").json["runs"]) == ([[], ["sign it"]], [])


def test_later_items_of_a_batch_learn_from_earlier_ones(project, server):
    server.script = FORGETFUL
    items = [{"task": f"Write note {number}."} for number in range(4)]
    model = {"model": "openai:scripted", "base_url": server.url}
    refine_batch(items, output="o.jsonl", checks=[lambda t: "Cheers" in t], playbook="p", concurrency=1, **model)
    assert (server.kinds, counts(project)) == (["draft", "revise", "lesson", *["draft"] * 3], [(3, 0, False)])


def test_a_damaged_store_costs_the_lessons_and_not_the_run(project):
    project.write(".burnish/store.db", "not a database, and long enough to be read as one" * 9)
    ran = note(project)
    assert (ran.status, "without its playbook" in ran.err) == (0, True)


def test_lessons_are_edited_removed_exported_and_imported(project):
    note(project), note(project)
    odd = '- Say "né" \x1b[31m; DROP TABLE lessons'
    assert project.run("lessons", "add", odd, "--playbook", "other").status == 0
    assert "\x1b" not in project.run("lessons").out
    project.run("lessons", "edit", "1", "Sign off.")
    before = lessons(project)
    project.run("lessons", "export", "--output", "all.jsonl")
    assert (project.run("lessons", "remove", "1", "9").status, lessons(project)) == (2, before)
    project.run("lessons", "remove", "1", "2")
    assert project.run("lessons", "import", "all.jsonl", "--json").json["added"] == [3, 4]
    assert project.run("lessons", "import", "all.jsonl", "--json").json["merged"] == [3, 4]
    assert [each | {"id": 0} for each in lessons(project)] == [each | {"id": 0} for each in before]
    assert [each["text"] for each in before] == ["Sign off.", odd]


@pytest.mark.parametrize("row", ["{", '{"text": " "}', '{"text": "A", "helped": -1}', '{"text": 4}'])
def test_one_bad_line_imports_nothing(project, row):
    project.write_lines("l.jsonl", [{"text": "Fine."}, row])
    ran = project.run("lessons", "import", "l.jsonl", "--playbook", "p")
    assert (ran.status, "l.jsonl, line 2" in ran.err, lessons(project)) == (2, True, [])


def test_a_finding_is_named_once_it_has_come_in_five_runs(project):
    for number in range(5):
        assert project.run("lessons", "--json").json["recurring"] == []
        project.write("a.md", "\n" * number + "See teh cat, teh dog.\n")
        project.refine("a.md", "--check", SPELL, script=replacing("teh", "the"))
    assert "in 5 runs: teh ==> the" in project.run("lessons").out


def test_a_store_of_the_first_format_gains_playbooks_and_keeps_its_run(project, request):
    sample = request.config.rootpath / "tests" / "store" / "samples"
    project.write(".burnish/store.db", (sample / "1.db").read_bytes())
    note(project)
    stored = json.loads((sample / "1.json").read_text())
    assert holds(project.run("show", stored["run"], "--json").json, stored)
    assert (len(lessons(project)), sqlite3.connect(".burnish/store.db").execute("PRAGMA user_version").fetchone()) == (
        1,
        (len(migrations()),),
    )


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("End every note with Cheers.", "Always end each note with cheers", True),
        ("Dates are written day first, with dots.", "Dates are written with the day first, with dots.", True),
        ("End the notice with a full stop.", "Never end the notice with a full stop.", False),
        ("Use British spelling in all titles.", "Use American spelling in all titles.", False),
        ("Indent code with tabs, not spaces.", "Indent code with spaces, not tabs.", False),
        ("Keep the title under 50 characters.", "Keep the title under 70 characters.", False),
        ('End the headline text with "!"', 'End the headline text with "."', False),
    ],
)
def test_only_lessons_that_say_the_same_are_merged(one, other, same):
    assert playbook.alike(one, other) == playbook.alike(other, one) == same


def test_a_playbook_that_does_not_fit_gives_what_bears_on_the_task():
    many = [Lesson(f"Rule {n} is about topic{n}. " * 8, n) for n in range(1, 200)]
    assert many[6] in playbook.chosen(many, "Write about topic7.")
    assert playbook.chosen(many[:15], "") == many[:15]


def test_after_a_thousand_updates_the_prompt_is_no_larger_and_no_helpful_lesson_is_lost(tmp_path):
    book, chance, sizes = Playbook(Database(tmp_path), "p"), random.Random(0), []
    good = [Lesson(f"House rule {n} holds.", causes=frozenset([f"rule {n}"]), baseline=1) for n in range(10)]
    book.update(good)
    book.update([], book.briefing(None, book.lessons(), ""), Trial([], (), passed=True))
    for number in range(1000):
        given = book.briefing(None, book.lessons(), f"task {number}") if number % 5 == 0 else None
        faults = [f"fault {number}"] * chance.randint(0, 2)
        new = Lesson(f"Mind fault {chance.randrange(150)} in long reports, and say why.", causes=frozenset(faults))
        book.update([new], given, given and Trial(faults, faults, passed=not faults))
        sizes += [sum(len(text) + 3 for text in given.values())] if given else []
    assert playbook.ROOM - 100 < max(sizes) <= playbook.ROOM
    assert {lesson.text for lesson in good} <= set(book.briefing(None, book.lessons(), "anything").values())


@given(st.lists(st.text(max_size=900), max_size=30), st.text())
def test_any_playbook_gives_a_bounded_part_of_itself(texts, subject):
    known = [Lesson(text, number) for number, text in enumerate(texts, 1)]
    chosen = playbook.chosen(known, subject)
    assert sum(len(each.text) + 3 for each in chosen) <= playbook.ROOM
    assert all(playbook.merged(known, Lesson(each.text)).id for each in chosen)


def test_a_fault_that_was_in_the_users_draft_is_blamed_on_no_lesson(project):
    project.run("lessons", "add", "Spell it Github.", "--playbook", "p")
    project.run("lessons", "add", "Spell it GitHub.", "--playbook", "p")
    project.refine(
        "-", "--check", SPELL, "--playbook", "p", stdin=b"teh", script=by_kind(revise=replacing(), lesson="")
    )
    assert counts(project) == [(0, 0, False)] * 2


def test_a_flawless_chain_of_steps_teaches_nothing_and_credits_its_lessons(project, server):
    project.run("lessons", "add", "Add first.", "--playbook", "p")
    flags = "--task", "Sum.", "--strategy", "steps", "--arithmetic", "--playbook", "p"
    project.refine(*flags, script=in_turn("1 + 1 = 2", "Answer: 2"))
    assert (server.kinds, counts(project)) == (["draft"] * 2, [(1, 0, False)])
