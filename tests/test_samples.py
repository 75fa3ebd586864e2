"""What commit 74578aa stored still opens and goes on.

The samples are in store/samples/74578aa. That commit's command made them, against the scripted server. The stopped run
was killed during its second request, the hook had blocked one stop, and the batch was given `--limit 1`.
"""

import json
import shutil

import docx

from burnish.cli.hook.state import session_folder

from support.project import ROOT, SPELL, holds
from support.server import replacing

SAMPLES = ROOT / "tests" / "store" / "samples" / "74578aa"
TEXT, FIXED = "See teh cat.\n\nOne wich is here.\n", "See the cat.\n\nOne which is here.\n"
GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"


def lay_store(project, sample):
    project.write(".burnish/store.db", (SAMPLES / sample).read_bytes())


def resume(project):
    return project.run("resume", "--trust", "--base-url", project.server.url, "--json")


def assert_is_shown_and_reported(project, printed):
    assert holds(project.run("show", "--json").json, json.loads((SAMPLES / printed).read_text()))
    assert project.run("show").status == project.run("report", "--output", "r.html").status == 0


def test_a_finished_run_is_shown_undone_applied_and_resumed_with_no_call(project, server):
    lay_store(project, "finished.db")
    project.write("a.md", FIXED)
    assert_is_shown_and_reported(project, "finished.json")
    assert (project.run("undo").status, project.read("a.md")) == (0, TEXT)
    assert (project.run("apply").status, project.read("a.md")) == (0, FIXED)
    assert (resume(project).status, project.read("a.md"), server.calls) == (0, FIXED, [])


def test_a_stopped_run_pays_only_for_the_round_that_it_had_not_finished(project, server):
    lay_store(project, "stopped.db")
    project.write("a.md", TEXT)
    server.script = replacing("wich", "which")
    ran = resume(project)
    assert (ran.status, ran.outcomes, project.read("a.md"), len(server.calls)) == (0, ["kept", "kept"], FIXED, 1)


def test_a_vet_is_shown_and_its_dropped_edit_is_put_back(project):
    lay_store(project, "vet.db")
    project.write("calc.py", GOOD)
    assert_is_shown_and_reported(project, "vet.json")
    assert (project.run("undo").status, project.read("calc.py")) == (0, BAD)


def test_a_word_run_is_undone_and_applied_again_in_the_same_bytes(project, server):
    lay_store(project, "word.db")
    written = (SAMPLES / "word.docx").read_bytes()
    path = project.write("a.docx", written)
    assert project.run("undo").status == 0
    assert [paragraph.text for paragraph in docx.Document(path).paragraphs] == ["The fee is 900 a day."]
    assert (project.run("apply").status, path.read_bytes()) == (0, written)
    assert (resume(project).status, path.read_bytes(), server.calls) == (0, written, [])


def test_a_hooks_record_still_compares_with_the_start_of_its_session(project):
    project.write("calc.py", GOOD)
    project.write("test_calc.py", "from calc import add\n\n\ndef test_add():\n    assert add(5, 3) == 8\n")
    project.write("burnish.toml", 'check = ["pytest -q"]\n')
    project.commit()
    project.write("notes.txt", "Not committed.\n")
    folder = session_folder(project.folder, "s")
    shutil.copytree(SAMPLES / "hook", folder, dirs_exist_ok=True)
    state = folder / "state.json"
    state.write_text(state.read_text().replace("PROJECT", str(project.folder)))
    event = json.dumps({"hook_event_name": "Stop", "session_id": "s", "cwd": str(project.folder)}).encode()
    project.write("calc.py", BAD.replace("-", "*"))
    assert "calc.py:2: it breaks pytest" in project.run("hook", stdin=event).json["reason"]
    assert json.loads(state.read_text())["blocks"] == 2
    project.write("calc.py", GOOD)
    assert project.run("hook", stdin=event).json == {}


def test_a_half_done_batch_goes_on_and_replaces_its_table(project, server):
    shutil.copytree(SAMPLES / "batch", project.folder, dirs_exist_ok=True)
    server.script = replacing("teh", "the")
    ran = project.run("batch", "items.csv", "--output", "out.csv", "--check", SPELL, *project.model, "--json")
    assert (ran.status, ran.json["reused"], len(server.calls)) == (0, 1, 2)
    assert project.read("out.csv").count("has the fault") == 3
