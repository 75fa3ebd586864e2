"""Commands and functions see a file's own line ends, and may convert them where a check asks for that."""

import json
import subprocess
import sys

import pytest

import burnish
from burnish import Finding

from support.server import replacing

MIXED = "\ufeffOne.\r\n\r\nSee teh cat.\nIt sat.\r\n"
CHECK = """\
import sys
for number, line in enumerate(open(sys.argv[1], "rb"), 1):
    if number > 1 and line.endswith(b"\\r\\n") != (sys.argv[2] == "crlf"):
        sys.exit(f"{sys.argv[1]}:{number}:1: wrong line ending")
"""
CONVERT = """\
import sys
text = open(sys.argv[1]).read()
open(sys.argv[1], "w", newline={"lf": "\\n", "crlf": "\\r\\n"}[sys.argv[2]]).write(text)
"""
TEXTS = {"a.md": "One.\n\nTwo is here.\n", "a.py": "a = 1\n\nb = 2\n"}
ENDS = {"lf": "\n", "crlf": "\r\n"}


def tool(project, name, source, *arguments):
    project.write(name, source)
    return " ".join([sys.executable, name, *arguments])


@pytest.mark.parametrize("path", TEXTS)
@pytest.mark.parametrize("flag", ["--fixer", "--agent"])
@pytest.mark.parametrize(("old", "new"), [("crlf", "lf"), ("lf", "crlf")])
def test_a_command_converts_line_ends_for_a_finding_about_them(project, path, flag, old, new):
    before = TEXTS[path].replace("\n", ENDS[old])
    project.write(path, before)
    check, convert = tool(project, "check.py", CHECK, path, new), tool(project, "convert.py", CONVERT, path, new)
    ran = project.run("refine", path, "--check", check, flag, convert, "--json")
    assert (ran.status, project.read(path)) == (0, TEXTS[path].replace("\n", ENDS[new]))
    assert project.run("report", "--output", "r.html").status == 0
    assert (project.run("undo").status, project.read(path)) == (0, before)


def test_vet_blames_a_change_of_line_ends_and_no_other_edit(project):
    project.write("a.py", TEXTS["a.py"])
    check = tool(project, "check.py", CHECK, "a.py", "lf")
    for words in ["init"], ["add", "."], ["-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "A"]:
        subprocess.run(["git", *words], check=True, capture_output=True)
    project.write("a.py", "a = 1\r\n\r\nb = 3\r\n")
    ran = project.run("vet", "--check", check, "--json")
    assert (ran.status, [edit["verdict"] == "harmful" for edit in ran.json["edits"]]) == (1, [True, False])


def test_the_users_functions_and_the_result_have_the_texts_own_line_ends(project):
    checked, briefed, proposed = [], [], []

    def check(text):
        checked.append(text)
        return [Finding("misspelt", line=3, quote="teh")] if "teh" in text else []

    def reviser(brief):
        briefed.append(brief.text)
        return "One.\n\nSee the cat.\nIt sat.\n"

    def review(proposal):
        proposed.append(proposal.text)

    fixed = MIXED.replace("teh", "the")
    result = burnish.refine(text=MIXED, checks=[check], reviser=reviser, review=review)
    assert (set(checked), briefed, proposed[-1], result.text) == ({MIXED, fixed}, [MIXED], fixed, fixed)
    assert " \ufeffOne.\r\n \r\n-See teh cat.\n+See the cat.\n It sat.\r\n" in result.diff()


def test_a_notebook_keeps_the_line_ends_within_its_cells(project):
    def notebook(word):
        source = [*["Fine.\r\n"] * 9, f"See {word} cat.\r\n", "End."]
        return json.dumps({"cells": [{"cell_type": "markdown", "metadata": {}, "source": source}], "nbformat": 4})

    def check(text):
        lines = enumerate(text.split("\n"), 1)
        return [Finding("teh ==> the", line=number) for number, line in lines if "teh" in line]

    project.write("a.ipynb", notebook("teh"))
    result = project.library(replacing("teh", "the"), paths=["a.ipynb"], checks=[check])
    assert ([finding.quote for finding in result.fixed], result.text) == (["teh"], notebook("the"))
