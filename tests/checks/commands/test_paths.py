"""A finding lands in the file that the checker meant, wherever it ran."""

import json
import shutil

import pytest

from burnish.workspace.files.reading import read_file

from support.server import replacing

RUFF = "ruff check --isolated --no-cache --select F,E401 --output-format concise src"
IN_WEB = [
    f"cd web && {RUFF}",
    f"(cd src && true); (cd web && {RUFF})",
    "make -s -C web",
    "make -s lint",
    "make nested",
    "sh lint.sh",
    "npm --prefix web run lint",
    "npm run lint --workspaces",
]


@pytest.fixture
def twins(project, monkeypatch):
    """A project in which `src/util.py` could mean either of two files."""
    monkeypatch.setenv("npm_config_update_notifier", "false")
    project.write("Makefile", f"lint:\n\tcd web && {RUFF}\nnested:\n\t$(MAKE) -C web\nhere:\n\t{RUFF}\n")
    project.write("web/Makefile", f"lint:\n\t{RUFF}\n")
    project.write("lint.sh", f'cd "$(dirname "$0")/web"\n{RUFF}\n')
    project.write("package.json", json.dumps({"workspaces": ["web"]}))
    project.write("web/package.json", json.dumps({"name": "site", "scripts": {"lint": RUFF}}))
    project.write("src/util.py", "first_value = 2\n")
    project.write("web/src/util.py", "first_value = 1\n")
    return project


def checked(project, path, check):
    if check.split()[0] in ("make", "npm") and not shutil.which(check.split()[0]):
        pytest.skip("needs the program")
    ran = project.run("check", path, "--json", "--check", check)
    return [finding["path"] for finding in ran.json["findings"]]


@pytest.mark.parametrize("check", IN_WEB)
@pytest.mark.parametrize("fault", ["import os\n", "import os, re\nprint(os, re)\n"], ids=["cited", "not cited"])
def test_a_path_is_read_from_where_the_tool_ran(twins, check, fault):
    twins.write("web/src/util.py", fault)
    assert checked(twins, "web/src", check) == ["web/src/util.py"]


@pytest.mark.parametrize("check", IN_WEB)
def test_lint_in_another_folder_is_not_laid_on_a_draft_of_the_same_name(twins, check):
    twins.write("web/src/util.py", "import os\n")
    assert "src/util.py" not in checked(twins, "src", check)


@pytest.mark.parametrize("check", [RUFF, "make -s here"])
def test_a_tool_that_stays_where_it_is_means_the_file_there(twins, check):
    twins.write("Makefile", f"here:\n\t{RUFF}\n")
    twins.write("src/util.py", "import os, re\nprint(os, re)\n")
    assert "web/src/util.py" not in checked(twins, "web/src", check)


def test_each_of_two_folders_keeps_its_own_findings(twins):
    twins.write("src/util.py", "import os\n")
    twins.write("web/src/util.py", "import os\nx = 1\n")
    ran = twins.refine("web/src", "--check", f"{RUFF}; cd web; {RUFF}", script=replacing("import os\n", ""))
    assert (ran.status, twins.read("web/src/util.py")) == (0, "x = 1\n")


@pytest.mark.parametrize("form", ["json", "full", "concise"])
@pytest.mark.parametrize("source", [["x = 'é'\n", 'print("a", y)'], "x = 'é'\nprint(\"a\", y)"])
def test_a_line_within_a_notebooks_cell_is_found_in_its_text(project, form, source):
    code = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": [], "source": source}
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ["# y"]}, code]
    text = json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)
    project.write("n.ipynb", text)
    check = f"ruff check --isolated --no-cache --select F821 --output-format {form} n.ipynb"
    [finding] = project.run("check", "n.ipynb", "--json", "--check", check).json["findings"]
    shown = read_file("n.ipynb").text
    assert shown.split("\n")[finding["line"] - 1][finding["column"] - 1 :] == "y)"
