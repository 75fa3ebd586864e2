"""What the first release (commit 4ecb529) stored still goes on, and what it offered is still offered.

The samples are in store/samples/release. They were made by running that release's command against the scripted
server. For the stopped run and the batch, the command was killed while a reply was being checked.
"""

import json
import shutil

from support.project import ROOT, SPELL
from support.server import replacing
from support.surface import surface

SAMPLES = ROOT / "tests" / "store" / "samples" / "release"
TEXT, FIXED = "See teh cat.\n\nOne wich is here.\n", "See the cat.\n\nOne which is here.\n"

IN_A_CHECK = "findings.intent findings.replacements"
IN_A_RUN = f"""{IN_A_CHECK} fixed.intent fixed.replacements
    notes rounds.fixer edits edits.kept edits.line edits.path edits.reason edits.round edits.verdict"""
MODEL_FLAGS = "--effort --header --max-output-tokens --temperature"
RUN_FLAGS = f"--annotate --env --no-sandbox --allow --trim --fixer --jobs --grade --source {MODEL_FLAGS}"
SETTINGS = "annotate env no_sandbox allow trim fixer jobs source effort max_output_tokens temperature commit grade"
ADDED = {
    "EditSummary": "kept line path reason round verdict",
    "Finding": "end_line intent replacements",
    "Result": "edits notes value",
    "Round": "fixer",
    "an error with --json": "edits notes",
    **dict.fromkeys(
        ("burnish check", "burnish audit"), f"--allow --env --no-sandbox --jobs --grade --source {MODEL_FLAGS}"
    ),
    "burnish resume": f"{MODEL_FLAGS} --allow --env --no-sandbox",
    "burnish show": "--dropped",
    "check --json": f"{IN_A_CHECK} notes diagnosis",
    **dict.fromkeys(("refine()", "arefine()"), f"{SETTINGS} header on_event review"),
    **dict.fromkeys(("refine_batch()", "arefine_batch()"), f"{SETTINGS} header"),
    "settings": SETTINGS,
    "burnish batch": RUN_FLAGS,
    **dict.fromkeys(("burnish refine", "burnish mcp"), f"{RUN_FLAGS} --commit"),
    "burnish": "vet avet Review events",
    **dict.fromkeys(
        ("vet()", "avet()"),
        """allow base check_timeout checks drop_harmful encoding env expose ignore jobs no_sandbox paths sandbox store
        strict""",
    ),
    "burnish vet": """PATH --allow --base --check --check-timeout --drop-harmful --encoding --expose --format --ignore
        --env --no-sandbox --jobs --json --no-strict --sandbox --strict""",
    "burnish hook": "",
    "burnish init": "--hook --json --yes",
    "mcp tool vet": "base paths",
    **dict.fromkeys(("refine --json", "show --json", "batch row"), IN_A_RUN),
}
"""What the public surface has gained since the release: for each part, its new entries with spaces between."""


def lay_store(project, sample, text):
    project.write(".burnish/store.db", (SAMPLES / sample).read_bytes())
    project.write("a.md", text)


def resume(project):
    return project.run("resume", "--trust", "--base-url", project.server.url, "--json")


def test_a_finished_run_is_shown_and_reported(project):
    lay_store(project, "finished.db", FIXED)
    printed = json.loads((SAMPLES / "finished.json").read_text())
    assert project.run("show", "--json").json.items() >= printed.items()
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
    flags = "--check", SPELL, "--rounds", "2", "--keep", "Note"
    ran = project.batch(*flags, items=items, script=replacing("teh", "the"))
    assert (ran.status, ran.json["reused"], ran.json["usage"]["calls"]) == (0, 1, 3)
    assert [row["text"] for row in project.rows] == [f"Note {number} has the fault." for number in range(3)]
    assert [call.passages for call in server.calls] == [["Note 2 has teh fault."]]


def entries(parts):
    listed = set()
    for part, names in parts.items():
        listed.add(part)
        listed.update(f"{part}: {name}" for name in names.split())
    return listed


def test_the_public_surface_is_that_of_the_release_with_the_listed_additions(project):
    parts = json.loads((SAMPLES / "surface.json").read_text())
    for name in ("refine_batch()", "arefine_batch()"):  # their `**settings` stood for the keywords of `refine`
        parts[name] = parts[name].replace("settings", parts["refine()"].replace("store", ""))
    released = entries(parts)
    today = entries({part: " ".join(names) for part, names in surface(project).items()})
    assert sorted(released - today) == [], "these were public, and must stay"
    assert sorted(today - released) == sorted(entries(ADDED) - released), "list what is new in ADDED"
