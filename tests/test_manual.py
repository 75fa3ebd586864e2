"""Every example in the manual runs, with real checkers and a scripted model."""

import json
import re
import shutil
import subprocess
import sys

import docx
import nbformat
import pytest

from support.project import ROOT
from support.server import by_kind, edit, judging, replacing, reviewing

BLOCK = re.compile(r"^````.*?^````|^```(sh|console|python)\n(.*?)^```", re.S | re.M)  # the first is only shown
PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text())]
MEND = replacing(
    *("recieve", "receive", "teh", "the", '"two"', "2", "'", '"', "It is hereby noted that ", ""),
)
CLAUDE = f"#!/bin/sh\necho '{json.dumps({'type': 'result', 'result': 'Done.', 'usage': {'output_tokens': 1}})}'\n"
# A run that leaves findings exits with 1, and that is no fault of an example.
PREAMBLE = 'set -e\nburnish() { command burnish "$@" || [ $? = 1 ]; }\n'


def revise(call):
    return edit("src/shop.py", "max(prices)", "sum(prices)") if "max(prices)" in call.prompt else MEND(call)


def as_script(kind, text):
    if kind == "python":
        return f"{sys.executable} - <<'END_OF_PYTHON'\n{text}END_OF_PYTHON\n"
    if kind == "console":
        return "".join(f"{line[2:]}\n" for line in text.splitlines() if line.startswith("$ "))
    return text


def save_word_file_and_notebook():
    document = docx.Document()
    document.add_comment(document.add_paragraph("We recieve parcels.").runs, "Mind the spelling.", author="Reviewer")
    document.save("report.docx")
    cells = [nbformat.v4.new_markdown_cell("We recieve parcels."), nbformat.v4.new_code_cell("total = 1")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), "analysis.ipynb")


@pytest.fixture
def shop(project, server, monkeypatch):
    shutil.copytree(ROOT / "examples", project.folder, dirs_exist_ok=True)
    monkeypatch.chdir("shop")
    save_word_file_and_notebook()
    project.commit()
    project.write("bin/claude", CLAUDE).chmod(0o755)
    for program in ("ray", "pip", "npm", "curl"):  # an example that needs the network must be marked `shell`
        project.write(f"bin/{program}", f"#!/bin/sh\necho '{program} may not run here' >&2; exit 9\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(project.folder / "bin"), prepend=":")
    monkeypatch.setenv("BURNISH_MODEL", "ollama:scripted")
    monkeypatch.setenv("OLLAMA_BASE_URL", server.url)
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "test")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "test@example.org")
    replies = {"draft": "14 * 36 = 504, so Answer: 504", "lesson": "Be brief.", "probe": "", "rubric": "- It is clear."}
    server.script = by_kind(revise=revise, critic=judging(), review=reviewing(), **replies)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_turn(shop, page):
    blocks = BLOCK.findall(page.read_text())
    script = PREAMBLE + "".join(as_script(*block) for block in blocks)
    done = subprocess.run(["sh", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr[-1500:]
    promised = [printed for kind, text in blocks for printed in re.findall(r"print\(.*  # (.*)", text)]
    promised += (line for kind, text in blocks if kind == "console" for line in text.splitlines() if line[:2] != "$ ")
    assert [line for line in promised if line not in done.stdout] == []
