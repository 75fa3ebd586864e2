"""What the first release (commit 4ecb529) stored still goes on, and what the user docs show is still offered.

The samples are in store/samples/release. They were made by running that release's command against the scripted
server. For the stopped run and the batch, the command was killed while a reply was being checked.
"""

import json
import shutil

from support.project import ROOT, SPELL, holds
from support.server import replacing
from support.surface import shown_in_docs, surface

SAMPLES = ROOT / "tests" / "store" / "samples" / "release"
TEXT, FIXED = "See teh cat.\n\nOne wich is here.\n", "See the cat.\n\nOne which is here.\n"


def lay_store(project, sample, text):
    project.write(".burnish/store.db", (SAMPLES / sample).read_bytes())
    project.write("a.md", text)


def resume(project):
    return project.run("resume", "--trust", "--base-url", project.server.url, "--json")


def test_a_finished_run_is_shown_and_reported(project):
    lay_store(project, "finished.db", FIXED)
    printed = json.loads((SAMPLES / "finished.json").read_text())
    assert holds(project.run("show", "--json").json, printed)
    assert "+One which is here." in project.run("show").out
    assert project.run("report", "--output", "r.html").status == 0
    assert "wich ==&gt; which" in project.read("r.html")


def test_a_finished_run_is_undone_applied_and_resumed_with_no_call(project, server):
    lay_store(project, "finished.db", FIXED)
    assert (project.run("undo").status, project.read("a.md")) == (0, TEXT)
    assert (project.run("apply").status, project.read("a.md")) == (0, FIXED)
    ran = resume(project)
    assert (ran.status, ran.outcomes, project.read("a.md"), server.calls) == (0, ["kept"], FIXED, [])


def test_a_stopped_run_pays_again_for_neither_its_round_nor_its_recorded_reply(project, server):
    lay_store(project, "stopped.db", TEXT)
    assert "rejected: " in project.run("show").out
    ran = resume(project)
    assert (ran.status, len(ran.outcomes), project.read("a.md")) == (0, 2, FIXED)
    assert (ran.json["usage"]["calls"], server.calls) == (2, [])


def test_a_half_done_batch_pays_only_for_the_item_that_it_had_not_begun(project, server):
    shutil.copyfile(SAMPLES / "batch.jsonl", "out.jsonl")
    shutil.copyfile(SAMPLES / "batch.calls", ".out.jsonl.calls")
    items = [{"text": f"Note {number} has teh fault."} for number in range(3)]
    flags, project.probing = ("--check", SPELL, "--rounds", "2", "--keep", "Note"), []
    ran = project.batch(*flags, items=items, script=replacing("teh", "the"))
    assert (ran.status, ran.json["reused"], ran.json["usage"]["calls"]) == (0, 1, 3)
    assert [row["text"] for row in project.rows] == [f"Note {number} has the fault." for number in range(3)]
    assert [call.passages for call in server.calls] == [["Note 2 has teh fault."]]


def test_whatever_the_user_docs_have_shown_is_still_offered(project):
    pinned = json.loads((ROOT / "tests" / "documented.json").read_text())
    pinned = {(part, name) for part, names in pinned.items() for name in names.split()}
    today = {(part, name) for part, names in surface(project).items() for name in names}
    assert sorted(pinned - today) == [], "the docs showed these, so a user's program may rely on them"
    assert sorted(shown_in_docs(today) - pinned) == [], "the docs show these, so list them in documented.json"
