"""Word files and notebooks through the command and the library, with real checkers."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import burnish
from burnish.checks import command
from burnish.text.packaged.word import archive

from support import notebooks, word
from support.notebooks import SECRET
from support.project import LINT, ROOT, SPELL
from support.server import by_kind, judging, replacing, reviewing

TYPOS = "recieve", "receive", "seperate", "separate", "teh", "the", "definately", "definitely"
FIX, FIRST = replacing(*TYPOS), replacing(*TYPOS[:2])
REPORT, ANALYSIS = word.report(), notebooks.analysis()
FILES = {"a.docx": REPORT, "a.ipynb": ANALYSIS.encode()}


@pytest.fixture(autouse=True)
def _files(project):
    for name, data in FILES.items():
        project.write(name, data)


def data_of(project, name):
    return (project.folder / name).read_bytes()


def test_typos_in_a_word_file_become_tracked_changes_that_name_their_findings(project):
    ran = project.refine("a.docx", "--check", SPELL, script=FIX)
    written = data_of(project, "a.docx")
    assert (ran.status, word.tracked(written, "ins")) == (0, ["receive", "separate", "definitely", "the"])
    assert word.comments(written) == [finding["message"] for finding in sorted(ran.json["fixed"], key=line_of)]


def line_of(finding):
    return finding["line"]


@pytest.mark.parametrize("name", FILES)
def test_findings_land_on_their_lines_of_the_text(project, name):
    text = burnish.refine(paths=[name], checks=[command("true")])._best.text(name)
    findings = project.run("check", name, "--check", SPELL, "--json").json["findings"]
    assert len(findings) == {"a.docx": 4, "a.ipynb": 1}[name]
    for finding in findings:
        assert text.split("\n")[finding["line"] - 1][finding["column"] - 1 :].startswith(finding["quote"])


def test_a_program_still_gets_a_notebook_as_json(project):
    def spelling(text):
        assert (SECRET in text, "cells" in json.loads(text)) == (False, True)
        lines = enumerate(text.split("\n"), 1)
        return [burnish.Finding("misspelt", line=number) for number, line in lines if "recieve" in line]

    def mend(request):
        return json.dumps(json.loads(request.text)).replace("recieve", "receive")

    result = burnish.refine(paths=["a.ipynb"], checks=[spelling], reviser=mend)
    assert (result.passed, result.text) == (True, ANALYSIS.replace("recieve", "receive"))
    assert "recieve" in result._start.files["a.ipynb"].text.split("\n")[result.fixed[0].line - 1]
    assert burnish.refine(paths=["a.ipynb"], checks=[spelling], reviser=lambda request: "{").changed == []


def test_no_model_sees_a_notebooks_outputs_and_only_the_fix_differs(project, server):
    project.write("r.md", "- It is clear.\n")
    script = by_kind(revise=FIX, critic=judging())
    ran = project.refine("a.ipynb", "--check", SPELL, "--rubric", "r.md", "--check", "cat a.ipynb", script=script)
    assert (ran.status, project.read("a.ipynb")) == (0, ANALYSIS.replace("recieve", "receive"))
    assert "critic" in server.kinds
    assert not any(hidden in call.prompt for call in server.calls for hidden in (SECRET, "PICTURE"))


def test_lint_in_a_code_cell_is_fixed_under_a_check_that_loads_the_notebook(project):
    loads = "python -c \"import nbformat; nbformat.validate(nbformat.read('a.ipynb', 4))\""
    ran = project.refine("a.ipynb", "--check", LINT, "--check", loads, script=replacing("import os\n", ""))
    assert (ran.status, project.read("a.ipynb")) == (0, ANALYSIS.replace('    "import os\\n",\n', ""))


def test_a_failure_outside_the_cells_still_blocks(project):
    ran = project.run("check", "a.ipynb", "--check", "echo 'a.ipynb:1: it has no kernel'; false", "--json")
    assert (ran.status, ran.json["findings"][0]["line"]) == (1, None)


def test_a_schema_judges_a_notebooks_json(project):
    project.write("s.json", '{"required": ["cells", "title"]}')
    [finding] = project.run("check", "a.ipynb", "--schema", "s.json", "--json").json["findings"]
    assert "title" in finding["message"]


def test_a_rename_across_cells_is_one_edit_and_an_unasked_one_is_dropped(project):
    def reviser(brief):
        return brief.text.replace("area(", "circle_area(").replace("follows", "comes next")

    check = command("! grep -Hn 'def area' a.ipynb | cut -d: -f1,2 | sed 's/$/: a vague name/' | grep .")
    result = burnish.refine(paths=["a.ipynb"], checks=[check], reviser=reviser)
    result.apply()
    assert project.read("a.ipynb") == ANALYSIS.replace("area(", "circle_area(")


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("a.docx", "| Basic | A seperate box |", "| Basic | A box | apart |", "rows and columns"),
        ("a.ipynb", "orders.\n\n<!-- cell 2 -->", "orders, all.", "must keep the line"),
    ],
)
def test_an_edit_that_cannot_be_written_is_refused_before_it_is_kept(project, name, old, new, reason):
    script = by_kind(revise=replacing(old, new), critic=judging(), review=reviewing())
    result = project.library(script, paths=[name], feedback="Shorter.", rounds=1)
    result.apply()
    assert (result.passed, data_of(project, name)) == (False, FILES[name])
    assert any(reason in edit.reason for edit in result.edits)


def test_a_check_that_rewrites_a_word_file_cannot_make_it_unwritable(project):
    assert project.refine("a.docx", "--check", "sed -i '/figure/d' a.docx").status == 3
    assert data_of(project, "a.docx") == REPORT


def test_fixers_repair_both_kinds(project):
    fixers = "--fixer", "codespell -w {files}", "--fixer", "ruff check --isolated --no-cache --select F --fix a.ipynb"
    ran = project.refine(".", "--check", SPELL, "--check", LINT.replace("{files}", "a.ipynb"), *fixers)
    assert (ran.status, project.server.calls) == (0, [])
    assert project.read("a.ipynb") == ANALYSIS.replace('    "import os\\n",\n', "").replace("recieve", "receive")
    assert len(word.tracked(data_of(project, "a.docx"), "ins")) == 4


def test_an_agent_is_told_what_it_sees_and_sees_no_output(project, tmp_path):
    seen = tmp_path / "seen"
    agent = f"cat - a.docx a.ipynb > {seen}; sed -i s/recieve/receive/ a.docx a.ipynb"
    project.run("refine", *FILES, "--check", SPELL, "--agent", agent, "--rounds", "1")
    assert all(part in seen.read_text() for part in ("plain UTF-8 text", "without its outputs", "# Delivery report"))
    assert SECRET not in seen.read_text()
    assert project.read("a.ipynb") == ANALYSIS.replace("recieve", "receive")
    assert word.tracked(data_of(project, "a.docx"), "ins") == ["receive"]


def test_an_agent_cannot_move_a_notebook_away_from_its_outputs(project):
    project.run("refine", ".", "--check", "test ! -e a.ipynb", "--agent", "mv a.ipynb b.ipynb", "--rounds", "1")
    assert project.read("a.ipynb") == ANALYSIS


@pytest.mark.parametrize("name", FILES)
def test_a_stored_run_is_shown_reported_exported_applied_and_undone(project, name):
    project.refine(name, "--check", SPELL, "--no-write", script=FIX)
    assert data_of(project, name) == FILES[name]
    assert "+We receive" in project.run("show").out
    assert project.run("report", "--output", "r.html").status == 0
    assert SECRET not in project.read("r.html")
    assert [project.run(*words).status for words in (["export", "--output", "out"], ["apply"])] == [0, 0]
    applied = data_of(project, name)
    assert applied == data_of(project, f"out/{name}") != FILES[name]
    assert (project.run("undo").status, data_of(project, name)) == (0, FILES[name])
    project.refine(name, "--check", SPELL, script=FIX)
    assert data_of(project, name) == applied
    project.run("prune", "--keep", "0")
    with closing(sqlite3.connect(project.folder / ".burnish/store.db")) as store:
        assert store.execute("SELECT count(*) FROM packages").fetchone() == (0,)


def test_a_resumed_run_adds_to_what_it_wrote_and_is_undone_whole(project, server):
    project.refine("a.docx", "--check", SPELL, "--rounds", "1", script=FIRST)
    server.script = FIX
    assert project.run("resume", "--rounds", "3").status == 0
    assert ["==>" in comment for comment in word.comments(data_of(project, "a.docx"))] == [True] * 4
    assert (project.run("undo").status, data_of(project, "a.docx")) == (0, REPORT)


def test_the_sample_store_writes_both_kinds(project):
    (project.folder / ".burnish").mkdir()
    shutil.copyfile(ROOT / "tests/store/samples/5-packaged.db", project.folder / ".burnish/store.db")
    assert project.run("export", "--output", "out").status == 0
    assert word.comments(data_of(project, "out/a.docx")) == ["recieve ==> receive"]
    assert project.read("out/a.ipynb") == ANALYSIS.replace("recieve", "receive")


def test_the_dropped_edits_of_a_notebook_are_a_patch_to_its_file(project):
    project.commit()
    project.run(
        "refine", *FILES, "--check", SPELL, "--agent", "sed -i 's/recieve/receive/;s/follows/is/;s/Thank/Bless/' a.*"
    )
    ran = project.run("show", "--dropped")
    project.git("apply", str(project.write("dropped.patch", ran.data)))
    assert project.read("a.ipynb") == ANALYSIS.replace("recieve", "receive").replace("follows", "is")
    assert "the edits to a.docx" in ran.err


def test_output_must_be_of_the_drafts_kind(project):
    assert project.refine("a.docx", "--check", SPELL, "--output", "b.docx", script=FIX).status == 0
    assert (len(word.comments(data_of(project, "b.docx"))), data_of(project, "a.docx")) == (4, REPORT)
    assert "must end in .docx" in project.refine("a.docx", "--check", SPELL, "--output", "b.md").json["error"]
    assert (
        "only from a Word file"
        in project.refine("--task", "Greet.", "--check", SPELL, "--output", "c.docx").json["error"]
    )


def test_both_kinds_serve_as_sources(project, server):
    project.write("a.md", "We ship parcels and sales orders.\n")
    sources = "--source", "a.docx", "--source", "a.ipynb"
    project.refine("a.md", "--feedback", "say when parcels leave", *sources, "--rounds", "1", script=replacing())
    prompts = "".join(str(call.messages) for call in server.calls)
    assert ("Most leave by noon" in prompts, "The area follows" in prompts, SECRET in prompts) == (True, True, False)


def test_since_and_commit_go_by_the_text(project):
    project.write("a.docx", word.plain("An old tpyo, teh first."))
    project.commit()
    project.git("config", "user.name", "test")
    project.git("config", "user.email", "test@example.org")
    project.write("a.docx", word.plain("An old tpyo, teh first.", "We recieve it."))
    project.git("commit", "-qam", "more")
    assert project.refine(*FILES, "--check", SPELL, "--since", "HEAD~", "--commit", script=FIX).status == 0
    assert word.tracked(data_of(project, "a.docx"), "ins") == ["receive"]
    assert project.git("show", "--name-only", "--format=").split() == ["a.docx"]


def test_vet_takes_them_as_plain_and_binary_files(project):
    project.commit()
    project.write("a.docx", word.plain("Another."))
    project.write("a.ipynb", ANALYSIS.replace("area(2)", "aera(2)"))
    ran = project.run("vet", "--check", LINT.replace("{files}", "a.ipynb"), "--drop-harmful", "--json")
    assert {edit["path"]: edit["verdict"] for edit in ran.json["edits"]} == {
        "a.docx": "unmeasured",
        "a.ipynb": "harmful",
    }
    assert (project.read("a.ipynb"), word.text_of(data_of(project, "a.docx"))) == (ANALYSIS, "Another.\n")


def with_document(xml):
    return word.zipped(word.parts(REPORT) | {"word/document.xml": xml})


COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(100)
BAD = {
    "cut.docx": (REPORT[:2000], "damaged Word file"),
    "empty.docx": (b"", "damaged Word file"),
    "other.docx": (word.zipped({"a.txt": "a"}), "damaged Word file"),
    "xml.docx": (with_document("<w:document>"), "not valid XML"),
    "entities.docx": (with_document('<!DOCTYPE d [<!ENTITY a "aa">]><d>&a;</d>'), "document type"),
    "large.docx": (with_document(bytes(3 << 20)), "past the limit"),
    "secret.docx": (COMPOUND + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
    "old.doc": (COMPOUND, "save it as .docx"),
    "renamed.docx": (COMPOUND, "save it as .docx"),
    "paper.pdf": (b"%PDF-1.4\n1 0 obj\n", "is a PDF"),
    "~$report.docx": (b"\3Ann" + bytes(100), "lock file"),
    "cut.ipynb": (ANALYSIS[:300].encode(), "not valid JSON at line"),
    "list.ipynb": (b"[]", "not a notebook"),
    "old.ipynb": (json.dumps({"worksheets": [], "nbformat": 3}).encode(), "format 3"),
}


def test_a_bad_file_gets_one_line_and_in_a_folder_is_named(project, monkeypatch):
    monkeypatch.setattr(archive, "LARGEST_UNPACKED", 2 << 20)
    for name, (data, reason) in BAD.items():
        project.write(name, data)
        ran = project.run("check", name, "--check", SPELL)
        assert (ran.status, ran.err.count("\n"), f"{name} " in ran.err, reason in ran.err) == (2, 1, True, True), (
            ran.err
        )
    assert sorted(burnish.refine(paths=["."], checks=[command("true")]).files) == sorted(FILES)
    assert "Burnish cannot read" in project.run("check", ".", "--check", "true").err


def test_a_missing_extra_is_named(project, monkeypatch):
    project.refine("a.docx", "--check", SPELL, "--no-write", script=FIX)
    monkeypatch.setattr("burnish.text.packaged.word.find_spec", lambda name: None)
    for words in ["check", "a.docx", "--check", SPELL], ["apply"]:
        assert "burnish[docx]" in project.run(*words).err
    assert data_of(project, "a.docx") == REPORT


def test_a_document_that_is_open_in_word_gets_a_warning(project):
    project.write("~$a.docx", b"\3Ann")
    assert "seems to be open" in project.refine("a.docx", "--check", "true", json=False).err
