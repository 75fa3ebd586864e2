import json
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from burnish.strategies import STRATEGIES

from support.project import ROOT
from support.server import by_kind, judging, replacing


@pytest.mark.real_model
@pytest.mark.xdist_group("model")
def test_the_readmes_library_example_runs(project, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", "local:HuggingFaceTB/SmolLM2-360M-Instruct")
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    printed = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == re.findall(r"print\(.*  # (.*)", example)


def test_the_flag_reference_is_current():
    flags = runpy.run_path(str(ROOT / "docs" / "flags.py"))
    assert all(page.read_text() == flags["generated"](page) for page in flags["PAGES"]), "run: python docs/flags.py"


def test_the_demo_has_typos_and_findings_that_no_tool_can_fix(project, monkeypatch):
    monkeypatch.chdir(ROOT / "examples" / "demo")
    findings = project.run("check", "guide.md", "--json").json["findings"]
    assert sorted(finding["check"] for finding in findings) == ["codespell"] * 3 + ["plain_english.py"] * 3


def test_links_between_pages_lead_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_the_files_that_a_newcomer_is_sent_to_exist(page):
    known = [str(path) for folder in ("src", "tests", "docs") for path in (ROOT / folder).rglob("*")]
    for name in re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / page).read_text()):
        assert (ROOT / name).exists() or any(path.endswith("/" + name.rstrip("/")) for path in known), name


def test_the_example_of_each_strategy_runs(project, server):
    shutil.copytree(ROOT / "examples", project.folder, dirs_exist_ok=True)
    server.script = by_kind(draft="Answer: pots", revise=replacing(), critic=judging(), lesson="Be brief.")
    done = subprocess.run(["sh", "strategies/run.sh", *project.model, "--json"], capture_output=True, text=True)
    endings = [json.loads(line) for line in done.stdout.splitlines()]
    assert [ending["error"] for ending in endings] == [None] * len(STRATEGIES)
