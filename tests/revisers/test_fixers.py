"""A tool's own repair goes first, costs nothing, and passes the same gates."""

import pytest

from burnish import checks, refine

from support.project import LINT, PYTEST, SPELL
from support.server import replacing

RESPELL = "--fixer", "codespell -w {files}"
CODE = '# We recieve it.\n\n\ndef key():\n    return "adress"\n'


def test_with_no_findings_left_no_model_is_loaded(project):
    project.write("a.md", "We recieve it.\n")
    ran = project.run("refine", "a.md", "--check", SPELL, *RESPELL, "--model", "local:no/such-model", "--json")
    assert (ran.status, project.read("a.md"), ran.json["usage"]["calls"]) == (0, "We receive it.\n", 0)
    assert [each["fixer"] for each in ran.json["rounds"]] == [True]


def test_a_fixer_cannot_break_a_test_or_edit_one(project):
    project.write("m.py", CODE)
    project.write("test_m.py", 'import m\n\n\ndef test_key():\n    assert m.key() == "adress"\n')
    flags = "--check", SPELL, "--check", PYTEST, "--fixer", "codespell -w .", "--rounds", "0", "--json"
    ran = project.run("refine", ".", *flags)
    assert (project.read("m.py"), ran.json["dropped"]) == (CODE.replace("recieve", "receive"), ["test_m.py"])
    assert [edit["verdict"] for edit in ran.json["edits"]] == ["fixes", "harmful"]


def test_the_model_gets_all_its_rounds_and_only_what_the_fixer_left(project, server):
    project.write("a.md", "We recieve it.\n\nPut it in ther rack.\n")
    ran = project.refine("a.md", "--check", SPELL, *RESPELL, "--rounds", "1", script=replacing("ther", "their"))
    assert (ran.status, [call.passages for call in server.calls]) == (0, [["Put it in ther rack."]])


def test_fixers_run_in_turn_and_again_on_what_a_round_uncovered(project, server):
    project.write("m.py", "import os\n\nprint('teh'\n")
    fixers = "--fixer", "ruff check --isolated --no-cache --select F --fix {files}"
    ran = project.refine("m.py", "--check", LINT, *fixers, "--rounds", "1", script=replacing("'teh'", "'teh')"))
    assert (ran.status, [each["fixer"] for each in ran.json["rounds"]]) == (0, [False, True])
    project.write("m.py", "import os\n\nprint(1)  # recieve\n")
    ran = project.refine("m.py", "--check", LINT, "--check", SPELL, *fixers, *RESPELL)
    assert (ran.outcomes, project.read("m.py")) == (["kept"], "\nprint(1)  # receive\n")


@pytest.mark.parametrize("fixer", ["no-such-fixer {files}", "codespell --no-such-flag {files}"])
def test_a_fixer_that_cannot_run_is_named_before_any_call(project, server, fixer):
    project.write("a.md", "We recieve it.\n")
    ran = project.refine("a.md", "--check", SPELL, "--fixer", fixer)
    assert (ran.status, server.calls) == (2, [])
    assert f"the fixer `{fixer}` cannot run" in ran.err


def test_a_fixer_that_hangs_loses_its_edits_and_the_run_goes_on(project):
    project.write("a.md", "We recieve it.\n")
    flags = "--fixer", "echo 'We receive nothing.' > a.md; sleep 600", "--check-timeout", "5"
    ran = project.refine("a.md", "--check", SPELL, *flags, script=replacing("recieve", "receive"))
    assert (project.read("a.md"), "did not finish" in ran.err) == ("We receive it.\n", True)


def test_a_fixer_from_the_settings_is_resumed_and_is_listed_for_trust(project, server, monkeypatch, tmp_path):
    project.write("burnish.toml", f'check = "{SPELL}"\nfixer = "codespell -w {{files}}"\n')
    project.write("a.md", "We recieve it.\n\nPut it in ther rack.\n")
    assert project.refine("a.md", "--rounds", "0").outcomes == ["kept"]
    server.script = replacing("ther", "their")
    assert project.run("resume", "--rounds", "1", "--json").outcomes == ["kept", "kept"]
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another"))
    assert "codespell -w" in project.run("resume").err


def test_the_library_and_a_batch_take_a_fixer(project, server):
    assert refine(text="We recieve it.", checks=[checks.command(SPELL)], fixer=RESPELL[1]).text == "We receive it."
    project.batch("--check", SPELL, *RESPELL, items=[{"text": "We recieve it."}])
    assert (project.rows[0]["text"], server.calls) == ("We receive it.", [])


def test_a_file_that_a_fixer_adds_is_neither_judged_nor_written(project):
    project.write("docs/a.md", "We recieve it.\n")
    ran = project.run("refine", "docs", "--check", "codespell docs", "--fixer", "sed -i.bak s/recieve/receive/ {files}")
    assert (ran.status, [path.name for path in (project.folder / "docs").iterdir()]) == (0, ["a.md"])


def test_source_that_a_fixer_quotes_is_not_taken_for_its_misuse(project):
    project.write("m.py", 'name = 1\nraise ValueError("unknown option " + nmae)\n')
    fixer = "ruff check --isolated --no-cache --select F --fix {files}"
    assert project.refine("m.py", "--check", LINT, "--fixer", fixer, script=replacing("nmae", "name")).status == 0


def test_from_a_task_a_missing_fixer_is_found_before_the_first_draft(project, server):
    ran = project.refine("--task", "Greet.", "--check", SPELL, "--fixer", "no-such-fixer", script="Helo.")
    assert (ran.status, server.calls) == (2, [])


@pytest.mark.parametrize("spelling", ["~/project", "$HOME/project/", "{home}/link"])
def test_without_a_mount_any_spelling_of_the_projects_path_leads_to_the_copy(project, monkeypatch, spelling):
    home = project.folder.parent
    (home / "link").symlink_to(project.folder)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("BURNISH_NO_MOUNT", "1")
    project.write("a.md", "We recieve it.\n")
    fixer = f"codespell -w {spelling.format(home=home)}"
    ran = project.run("refine", "a.md", "--check", SPELL, "--fixer", fixer, "--no-write", "--rounds", "0")
    assert (ran.status, project.read("a.md")) == (0, "We recieve it.\n")
