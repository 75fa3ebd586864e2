"""Files as people really have them."""

import codecs
import re

import pytest

from burnish import BurnishError, Finding

from support.code import snapshot
from support.plain import spelling
from support.project import SPELL
from support.server import replacing

FIX = replacing("teh", "the")


@pytest.mark.parametrize(
    "content",
    [
        "One.\nSee teh cat.\nThree.\n",
        "One.\r\nSee teh cat.\r\nThree.\r\n",
        "One.\rSee teh cat.\rThree.\r",
        "one\r\nsee teh cat\nthree\r\nfour\n",
        "One.\nSee teh cat.",
        "\ufeffOne.\nteh cat.\n",
        "\tOne.\t\n\tSee\tteh cat.  \n\n\n",
        "One\f and\u2028 more\x85.\nSee \f teh\u2028cat.\n",
    ],
)
def test_every_untouched_byte_survives_and_lines_agree(project, content):
    project.write("a.md", content)
    ran = project.refine("a.md", "--check", SPELL, script=FIX)
    assert project.read("a.md") == content.replace("teh", "the")
    assert [finding["line"] for finding in ran.json["fixed"]] == [2]


def test_a_rewritten_paragraph_keeps_each_lines_own_end(project):
    def wordy(text):
        return [Finding("wordy", line=2)] if "in order to" in text else []

    text = "we go there\r\nin order to eat\nand then\r\nwe leave\n"
    result = project.library(replacing("in order to", "to"), text=text, checks=[wordy])
    assert result.text == text.replace("in order to", "to")


def test_a_checker_that_counts_form_feeds_as_lines_is_understood(project):
    def by_splitlines(text):
        return [Finding("teh ==> the", line=n) for n, line in enumerate(text.splitlines(), 1) if "teh" in line]

    text = "A\fB\u2028C.\n\nSee teh cat.\n\nD.\n\nE.\n"
    assert project.library(FIX, text=text, checks=[by_splitlines]).text == text.replace("teh", "the")


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [(codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"), (codecs.BOM_UTF32_LE, "utf-32-le")],
)
def test_a_marked_encoding_is_kept(project, bom, encoding):
    path = project.write("a.md", bom + "Café: teh best.\r\n".encode(encoding))
    project.library(FIX, paths=["a.md"], checks=[spelling]).apply()
    assert path.read_bytes() == bom + "Café: the best.\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("encoding", "reviser"),
    [("utf-16", ("--fixer", "codespell -w {files}")), ("utf-32", ("--agent", "sed -i s/teh/the/ {files}"))],
)
def test_commands_get_a_wide_document_as_utf_8_and_it_is_saved_as_it_was(project, encoding, reviser):
    path = project.write("a.md", "Café: teh best.\r\n".encode(encoding))
    ran = project.refine("a.md", "--check", SPELL, *reviser)
    assert (ran.status, path.read_bytes()) == (0, "Café: the best.\r\n".encode(encoding))


def test_tests_get_a_wide_documents_own_bytes(project):
    project.write("a.txt", "Café\n".encode("utf-16"))
    project.write("test_a.py", "def test_a():\n    assert open('a.txt', encoding='utf-16').read() == 'Café\\n'\n")
    assert project.run("check", "a.txt", "--check", "grep -q Café a.txt", "--check", "pytest -q").status == 0


def test_code_in_utf_16_comes_with_a_warning_since_checkers_skip_it(project):
    project.write("a.ps1", "# teh\n".encode("utf-16"))
    assert "without reading it" in project.run("check", "a.ps1", "--check", SPELL).err


def test_an_unmarked_encoding_must_be_named_and_is_then_kept(project):
    path = project.write("a.md", "Fine.\n“Café” is teh word.\n".encode("cp1252"))
    ran = project.refine("a.md", "--check", SPELL, script=FIX)
    assert ran.status == 2
    assert re.search(r"a\.md .* line 2.*--encoding", ran.err)
    assert project.refine("a.md", "--check", SPELL, "--encoding", "windows-1252").status == 0
    assert path.read_bytes() == "Fine.\n“Café” is the word.\n".encode("cp1252")


def test_a_declared_encoding_needs_no_flag(project):
    path = project.write("a.py", "# coding: latin-1\n# café: teh end\n".encode("latin-1"))
    assert project.refine("a.py", "--check", SPELL, script=FIX).status == 0
    assert path.read_bytes() == "# coding: latin-1\n# café: the end\n".encode("latin-1")


def test_a_hunk_that_the_encoding_cannot_hold_is_refused(project):
    def arrows(text):
        return [Finding("spell it out", line=n) for n, line in enumerate(text.split("\n"), 1) if "->" in line]

    path = project.write("a.md", "Café -> bar.\n\nUp -> down.\n".encode("cp1252"))
    script = replacing("Café ->", "Café →", "Up ->", "Up to")
    result = project.library(script, paths=["a.md"], checks=[arrows], encoding="cp1252")
    result.apply()
    assert path.read_bytes() == "Café -> bar.\n\nUp to down.\n".encode("cp1252")
    assert not result.passed


def test_the_mode_and_the_link_are_kept(project):
    real = project.write("real/run.sh", "#!/bin/sh\n# teh script\n")
    real.chmod(0o755)
    (project.folder / "link.sh").symlink_to("real/run.sh")
    assert project.refine("link.sh", "--check", SPELL, "--check", "./link.sh", script=FIX).status == 0
    assert (project.folder / "link.sh").is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("#!/bin/sh\n# the script\n", 0o755)


@pytest.mark.parametrize("name", ["docs/a.md", "../elsewhere/a.md", "node_modules/pkg/a.md"])
def test_no_candidate_reaches_the_users_file_through_a_link(project, name):
    project.write("../elsewhere/a.md", "See teh cat.\n")
    project.write("node_modules/pkg/a.md", "See teh cat.\n")
    (project.folder / "docs").symlink_to(project.folder.parent / "elsewhere")
    assert project.refine(name, "--check", SPELL, "--no-write", script=FIX).json["fixed"]
    assert project.read(name) == "See teh cat.\n"


@pytest.mark.parametrize(
    "name", ["my notes.md", 'it\'s "so".md', "$(touch pwned).md", "`touch pwned`;.md", "-rf.md", "a:1: b.md", "é.md"]
)
@pytest.mark.parametrize("check", [SPELL, 'codespell "{files}"'])
def test_a_name_stays_text(project, name, check):
    project.write(name, "See teh cat.\n")
    ran = project.refine("--check", check, "--check", "test ! -e pwned", "--", name, script=FIX)
    assert (ran.status, ran.json["changed"], project.read(name)) == (0, [name], "See the cat.\n")
    assert list(snapshot(project)) == [name]


def test_an_edit_made_during_the_run_stays_and_the_result_is_kept(project):
    def script(call):
        project.write("b.md", "My own edit.\n")
        return FIX(call)

    project.write("a.md", "See teh cat.\n")
    project.write("b.md", "See teh dog.\n")
    ran = project.refine("a.md", "b.md", "--check", SPELL, script=script)
    assert (ran.status, ran.json["written"]) == (3, False)
    assert (project.read("a.md"), project.read("b.md")) == ("See teh cat.\n", "My own edit.\n")
    assert "b.md has been edited meanwhile" in ran.err
    project.run(*re.search(r"`burnish (.*)`", ran.err)[1].split())
    assert [project.read(f"DIR/{name}.md") for name in "ab"] == ["See the cat.\n", "See the dog.\n"]


def test_with_no_store_that_result_is_kept_in_a_named_file(project):
    project.write(".burnish/store.db", "damaged" * 99)
    project.write("a.md", "See teh cat.\n")
    ran = project.refine("a.md", "--check", SPELL, script=lambda call: project.write("a.md", "Mine.") and FIX(call))
    assert (ran.status, project.read(re.search(r"\.burnish/\S+\.md", ran.err)[0])) == (3, "See the cat.\n")


def test_apply_refuses_to_overwrite_a_later_edit(project):
    project.write("a.md", "See teh cat.\n")
    result = project.library(FIX, paths=["a.md"], checks=[spelling])
    project.write("a.md", "Mine.\n")
    with pytest.raises(BurnishError, match="edited meanwhile"):
        result.apply()
    assert (project.read("a.md"), [path.name for path in project.folder.iterdir()]) == ("Mine.\n", ["a.md"])


@pytest.mark.parametrize(("name", "cause"), [("logo.png", "binary"), ("gone.md", "No such file")])
def test_a_file_that_cannot_be_a_draft_is_named(project, server, name, cause):
    project.write("logo.png", b"\x89PNG\r\n\x1a\n\0\0")
    ran = project.refine(name, "--check", SPELL)
    assert (ran.status, server.calls) == (2, [])
    assert name in ran.json["error"]
    assert cause in ran.json["error"]


def test_an_empty_file_is_a_valid_draft(project):
    project.write("a.md", "")
    assert project.refine("a.md", "--check", SPELL).status == 0
    assert project.refine("a.md", "--check", "grep -q Title {files}", script="# Title").status == 0
    assert project.read("a.md") == "# Title"
