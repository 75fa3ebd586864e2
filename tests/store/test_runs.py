import json
import resource
import shutil
import sqlite3
from contextlib import closing

import pytest

from burnish import checks
from burnish.run.options.config import RunConfig
from burnish.run.options.serialize import reach_of, serialize
from burnish.store import runs
from burnish.store.database import migrations

from support.code import snapshot, writing
from support.plain import spelling
from support.project import ROOT, SPELL, holds, wait_until
from support.server import Raw, in_turn, replacing
from support.stress import FILES, crashed_run

TEXT, FIXED = "See teh cat.\r\n\r\nOne wich.\r\n", "See the cat.\r\n\r\nOne which.\r\n"
FIX, HALF = replacing("teh", "the", "wich", "which"), replacing("teh", "the")


@pytest.fixture(autouse=True)
def _draft(project):
    project.write("a.md", TEXT)


def refine(project, *more, script=FIX):
    return project.refine("a.md", "--check", SPELL, *more, script=script)


def sql(project, statement):
    with closing(sqlite3.connect(project.folder / ".burnish/store.db")) as database, database:
        return database.execute(statement).fetchall()


def test_a_run_is_listed_shown_exported_applied_and_undone(project):
    project.commit()
    ran = refine(project, "--no-write")
    assert (project.run("show", "--json").json, project.git("status", "-s")) == (ran.json, "")
    assert [(row["run"], row["stop"]) for row in project.run("runs", "--json").json["runs"]] == [
        (ran.json["run"], "passed")
    ]
    assert "+One which." in project.run("show", ran.json["run"][-6:]).out
    assert (project.run("export", "--output", "out").status, project.read("out/a.md")) == (0, FIXED)
    for command, text in (("apply", FIXED), ("apply", FIXED), ("undo", TEXT), ("undo", TEXT), ("apply", FIXED)):
        assert (project.run(command, "--json").json["error"], project.read("a.md")) == (None, text)
    assert ["Restored a.md" in project.run("undo").out for _ in range(2)] == [True, False]


@pytest.mark.parametrize(("flags", "command"), [(["--no-write"], "apply"), ([], "undo"), ([], "resume")])
def test_a_later_edit_is_never_overwritten(project, flags, command):
    refine(project, *flags)
    project.write("a.md", "Mine.")
    assert (project.run(command).status, project.read("a.md")) == (3, "Mine.")


def test_undo_brings_back_a_deleted_file_and_removes_an_added_one(project):
    project.write("src/old.py", "old = 1\n")
    project.write("src/main.py", "print('the rest')\n")
    before = snapshot(project)
    agent = writing({"src/old.py": None, "src/new.py": "new = 1\n"})
    assert project.run("refine", "src", "--check", "test ! -e src/old.py && test -e src/new.py", *agent).status == 0
    assert (project.run("undo").status, snapshot(project)) == (0, before)


def test_a_write_that_stopped_between_two_files_can_be_finished_or_undone(project):
    project.write("b.md", TEXT)
    refine(project, "b.md", "--no-write")
    for command, text in (("undo", TEXT), ("apply", FIXED)):
        project.write("a.md", FIXED)
        sql(project, "UPDATE runs SET files = 'writing'")
        assert (project.run(command).status, project.read("a.md"), project.read("b.md")) == (0, text, text)


def test_after_a_dead_server_resume_needs_no_flags_and_repeats_nothing(project, server, no_waiting, monkeypatch):
    assert refine(project, script=in_turn(HALF, Raw(500, {}))).status == 3
    server.script, sent = FIX, len(server.calls)
    project.commit()
    (project.folder / "elsewhere").mkdir()
    monkeypatch.chdir(project.folder / "elsewhere")
    ran = project.run("resume", "--json")
    assert (ran.status, ran.outcomes, project.read("a.md"), len(server.calls)) == (0, ["kept"] * 2, FIXED, sent + 1)
    assert (project.run("undo").status, project.read("a.md")) == (0, TEXT)


def test_resume_takes_new_caps(project):
    assert refine(project, "--max-total-tokens", "5").json["stop"] == "tokens"
    assert project.run("resume", "--json").json["stop"] == "tokens"
    assert project.run("resume", "--max-total-tokens", "9000", "--json").json["stop"] == "passed"


def test_a_call_that_a_crash_left_unfinished_counts_as_spent(project, server):
    server.script = lambda call: child.kill() or ""
    with project.spawn("refine", "a.md", "--check", SPELL, *project.model, "--max-total-tokens", "1500") as child:
        child.communicate()
    assert project.run("runs", "--json").json["runs"][0]["stop"] == "crashed"
    assert (project.run("resume", "--json").json["stop"], len(server.calls)) == ("tokens", 1)


def test_a_killed_run_resumes_to_the_ending_of_an_undisturbed_one(project):
    expected, undisturbed = crashed_run(project, None)
    for share in (0.05, 0.4, 0.7):
        ending, seen = crashed_run(project, share * undisturbed["seconds"])
        assert (ending, seen["recorded"] + seen["resumed"]) == (expected, expected[1])
        assert all(text in whole for text, *whole in zip(seen["texts"], FILES.values(), expected[2], strict=True))


def test_two_runs_at_once_both_work_and_neither_can_be_resumed_meanwhile(project, server, tmp_path):
    project.write("b.md", TEXT)
    server.script = FIX
    waiting = f"touch {tmp_path}/{{files}}; until test -e {tmp_path}/go; do sleep 0.05; done; {SPELL}"
    children = [
        project.spawn("refine", name, "--check", waiting, "--no-sandbox", *project.model) for name in ("a.md", "b.md")
    ]
    wait_until(lambda: len(list(tmp_path.glob("*.md"))) == 2)
    refused = project.run("resume")
    (tmp_path / "go").touch()
    assert [(child.communicate()[1].count("Note"), child.returncode) for child in children] == [(0, 0)] * 2
    assert ("still going" in refused.err, len(project.run("runs", "--json").json["runs"])) == (True, 2)


def test_no_key_is_stored(project, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    address = server.url.replace("//", "//me:hunter22@")
    arguments = "a.md", "--check", "echo sk-very-secret; false", "--model", "openai:x", "--base-url", address
    assert project.run("refine", *arguments).status == 1
    stored = b"".join(path.read_bytes() for path in (project.folder / ".burnish").iterdir())
    assert (b"very-secret" in stored, b"hunter22" in stored, b"[secret:OPENAI_API_KEY]" in stored) == (
        False,
        False,
        True,
    )
    assert "give it again" in project.run("resume").err


def test_a_store_from_elsewhere_runs_nothing_and_writes_only_in_the_project(project, server, tmp_path, monkeypatch):
    marker = tmp_path / "ran"
    refine(project, "--check", f"touch {marker}", "--no-sandbox", "--output", "../outside.md", "--no-write")
    marker.unlink()
    monkeypatch.chdir(shutil.copytree(project.folder, tmp_path / "clone"))
    sent, ran = len(server.calls), project.run("resume")
    assert (ran.status, f"touch {marker}" in ran.err, marker.exists(), len(server.calls)) == (2, True, False, sent)
    assert (project.run("apply").status, (tmp_path / "outside.md").exists(), project.run("show").status) == (
        2,
        False,
        0,
    )
    monkeypatch.chdir(project.folder)
    sql(project, "UPDATE runs SET recipe = replace(recipe, 'codespell', 'true')")
    assert (project.run("resume").status, project.run("resume", "--trust").status) == (2, 0)


def test_the_files_that_a_stored_run_would_read_are_listed_for_whoever_must_trust_it(project):
    project.write("shape.json", "{}")
    config = RunConfig(checks=[checks.schema("shape.json")], rubric="../private.md", source=["../facts.md"])
    listed = reach_of(serialize(config, None, project.folder / ".burnish"))
    assert {"shape.json", "../private.md", "../facts.md"} <= set(listed)


@pytest.mark.parametrize("fault", ["later release", "damaged", "link"])
def test_a_store_that_cannot_be_used_is_named_and_left_alone_and_the_result_is_kept_apart(project, tmp_path, fault):
    refine(project, "--no-write")
    path = project.folder / ".burnish/store.db"
    if fault == "later release":
        sql(project, "PRAGMA user_version = 99")
        sql(project, "PRAGMA wal_checkpoint(TRUNCATE)")  # else the file changes whenever the first run is collected
    else:
        shutil.rmtree(path.parent)
        project.write(".burnish/store.db", b"not a database" * 99)
        if fault == "link":
            path.symlink_to(path.rename(tmp_path / "precious"))
    before, ran = path.read_bytes(), refine(project)
    assert (ran.status, ran.json["run"], fault in ran.err, project.read("a.md")) == (3, None, True, TEXT)
    assert project.read(ran.json["error"].rpartition(" ")[2]) == FIXED
    assert (fault in project.run("show").err, path.read_bytes()) == (True, before)


def test_a_store_that_cannot_grow_loses_no_draft(project, server):
    server.script = FIX

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (90_000, 90_000))

    with project.spawn("refine", "a.md", "--check", SPELL, *project.model, preexec_fn=little_room) as child:
        err = child.communicate()[1]
    assert (child.returncode, "is not recorded" in err, project.read("a.md")) == (3, True, TEXT)
    assert project.read(err.split()[-1]) == FIXED


def test_prune_keeps_the_latest_whole(project):
    for number in range(3):
        project.write("a.md", f"teh {number}")
        refine(project)
    assert len(project.run("prune", "--keep", "1", "--json").json["pruned"]) == 2
    assert (sql(project, "SELECT count(*) FROM texts"), project.run("undo").status) == ([(2,)], 0)


def test_the_library_stores_only_when_asked(project):
    assert project.library(FIX, text="teh", checks=[spelling]).run is None
    assert not (project.folder / ".burnish").exists()
    run = project.library(FIX, text="teh", checks=[spelling], store=True).run
    assert (project.run("show", run, "--json").json["text"], "Python functions" in project.run("resume").err) == (
        "the",
        True,
    )


@pytest.mark.parametrize("version", range(1, len(migrations()) + 1))
def test_the_sample_of_every_format_opens_whole(project, server, version):
    """Each sample is a run that met its limit on rounds, as the release of that format stored it."""
    (project.folder / ".burnish").mkdir()
    shutil.copyfile(ROOT / "tests" / "store" / "samples" / f"{version}.db", project.folder / ".burnish/store.db")
    expected = json.loads((ROOT / "tests" / "store" / "samples" / f"{version}.json").read_text())
    assert holds(project.run("show", "--json").json, expected)
    assert "wich ==&gt; which" in (project.run("report", "--output", "r.html") and project.read("r.html"))
    assert (project.run("apply").status, project.read("a.md")) == (0, TEXT.replace("teh", "the"))
    server.script = FIX
    ran = project.run("resume", "--trust", "--rounds", "3", "--base-url", server.url, "--json")
    assert (ran.outcomes, project.read("a.md")) == ([expected["rounds"][0]["outcome"], "kept"], FIXED)


@pytest.mark.parametrize("version", range(1, len(migrations()) + 1))
def test_stored_offsets_into_crlf_text_lead_to_their_words_before_and_after_resuming(project, server, version):
    def flagged():
        run = runs.find(runs.existing(project.folder / ".burnish"), None)
        drafts = [run.start, *(run.draft(each.step.best) for each in run.rounds)]
        found = [*((each.step.worked_on, draft) for each, draft in zip(run.rounds, drafts, strict=False))]
        found.append((run.checkpoint.remaining, run.best))
        run.database.close()
        return [[defect.span.of(draft.text("a.md")) for defect in defects] for defects, draft in found]

    project.write(".burnish/store.db", (ROOT / "tests" / "store" / "samples" / f"{version}.db").read_bytes())
    assert (project.run("apply").status, flagged()) == (0, [["teh", "wich"], ["wich"]])
    server.script = FIX
    project.run("resume", "--trust", "--rounds", "3", "--base-url", server.url)
    assert flagged() == [["teh", "wich"], ["wich"], []]


def test_a_refused_write_leaves_the_earlier_one_to_undo(project, server):
    refine(project, "--rounds", "1", script=HALF)
    first, server.script = project.read("a.md"), FIX
    project.write("a.md", "Mine.")
    assert project.run("resume", "--rounds", "3").status == 3
    project.write("a.md", first)
    assert (project.run("undo").status, project.read("a.md")) == (0, TEXT)


def test_a_run_that_got_no_draft_tries_afresh(project, server):
    assert project.refine("--task", "Greet.", "--check", "true", script="").status == 3
    server.script = "Hello."
    assert project.run("resume", "--json").json["text"] == "Hello."


def test_a_report_does_not_overwrite_the_draft(project):
    refine(project)
    assert (project.run("report", "--output", "a.md").status, project.read("a.md")) == (2, FIXED)
