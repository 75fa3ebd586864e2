"""What holds of the work copy whether it is mounted or not."""

import asyncio
import shutil
import subprocess
import sys
import tempfile

import pytest

from burnish.workspace import mirror
from burnish.workspace.confinement.policy import UNCONFINED, Confinement
from burnish.workspace.shell.running import Shell

from support.code import snapshot, writing
from support.copies import LARGE, draft_of, environment_with, work_copy
from support.project import SPELL
from support.server import replacing

pytestmark = pytest.mark.usefixtures("either_way")
HOOKS = "repos: [{repo: local, hooks: [{id: two, name: two, language: system, entry: grep -q 2, files: txt$}]}]"


def sees_candidate(project, name, check, text="VALUE = 2\n"):
    """Whether a check that only the candidate can pass does pass."""
    return project.run("refine", name, "--check", check, "--rounds", "1", *writing({name: text})).status == 0


def passes(project, check, name="a.md"):
    return project.run("check", name, "--check", check).status == 0


def test_checks_see_the_project_and_cannot_change_it(project, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    project.write("a.md", "Fine.\n")
    project.write("data/b.txt", "b")
    project.write(".burnish/old", "")
    (project.folder / "link").symlink_to(project.folder / "data")
    assert passes(project, "test ! -e .burnish && echo x > link/b.txt && rm data/b.txt && touch new")
    assert (project.read("data/b.txt"), (project.folder / "new").exists()) == ("b", False)
    assert [path.name for path in tmp_path.iterdir()] == ["project"]


def test_git_works_in_the_copy_and_cannot_alter_the_repository(project, monkeypatch):
    project.write("docs/a.md", "Fine.\n")
    project.write(".gitignore", ".env\n")
    project.write(".env", "A=1")
    project.commit()
    before = project.git("for-each-ref")
    monkeypatch.chdir(project.folder / "docs")
    monkeypatch.setenv("GIT_DIR", str(project.folder / ".git"))
    commit = "git -c user.name=a -c user.email=a@b commit -qm more --allow-empty"
    assert passes(project, f'test -f ../.env && test -z "$(git status -s)" && {commit} && ! git push origin HEAD:x')
    assert project.git("for-each-ref") == before


@pytest.mark.parametrize("kind", ["worktree", "submodule", "superproject"])
def test_git_works_in_worktrees_and_submodules(project, tmp_path, monkeypatch, kind):
    project.write("a.md", "Fine.\n")
    project.commit()
    project.git("worktree", "add", "-q", str(tmp_path / "tree"))
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(tmp_path / "tree"), "inner")
    project.git("commit", "-qm", "outer")
    monkeypatch.chdir({"worktree": tmp_path / "tree", "submodule": "inner", "superproject": "."}[kind])
    inner = "inner" if kind == "superproject" else "."
    assert passes(project, f'test -z "$(git status -s)" && git -C {inner} log -1 -p | grep Fine')


def test_dependency_folders_are_there_and_are_not_copied(project):
    project.write("node_modules/x/index.js", "")
    with work_copy() as (copy, run):
        assert run("test -f node_modules/x/index.js").status == 0
        assert not [path for path in copy.mirror.scratch.glob("**/*.js") if not path.parent.parent.is_symlink()]


def test_writes_to_a_build_folder_and_a_large_file_last_for_the_run_only(project):
    project.write(".gitignore", "build\n*.db\n")
    for name in ("build/app", "data.db"):
        project.write(name, LARGE)
    project.commit()
    before = snapshot(project)
    with work_copy() as (_, run):
        assert run("echo more >> data.db && rm -r build && mkdir build && echo new > build/other").status == 0
        assert run("tail -c5 data.db; ls build").output == "more\nother\n"
    assert snapshot(project) == before


def test_copies_of_one_project_run_at_once_and_apart(project, tmp_path):
    project.write("node_modules/x", "")

    async def both(*copies):
        runs = []
        for copy, (own, other) in zip(copies, ["ab", "ba"], strict=True):
            line = f"touch {own} {tmp_path}/{own}; until test -e {tmp_path}/{other}; do sleep .01; done; ls; cat a.md"
            runs.append(Shell(copy, Confinement(UNCONFINED)).run(line, draft_of({"a.md": own}), None, 60))
        return [done.output.split() for done in await asyncio.gather(*runs)]

    with work_copy() as (first, _), work_copy() as (second, _):
        assert asyncio.run(both(first, second)) == [
            ["a", "a.md", "node_modules", "a"],
            ["a.md", "b", "node_modules", "b"],
        ]


@pytest.mark.parametrize("name", ["../a.txt", "../other/a.txt", "link.txt", "node_modules/x/a.txt"])
def test_a_draft_outside_the_project_or_in_a_linked_folder_is_seen_and_kept_safe(project, name):
    project.write("../elsewhere/a.txt", "VALUE = 1\n")
    (project.folder / "link.txt").symlink_to("../elsewhere/a.txt")
    project.write(name, "VALUE = 1\n")
    agent = "--agent", f"sed -i --follow-symlinks s/1/2/ {name}"
    ran = project.run(
        "refine", name, "--check", f"grep 2 {name} && grep 2 {project.folder}/{name}", *agent, "--no-write"
    )
    assert (ran.status, project.read(name)) == (0, "VALUE = 1\n")


def test_a_projects_path_may_hold_spaces_commas_and_colons(project, monkeypatch):
    project.write("a b,c:d\\e/node_modules/x", "")
    project.write("a b,c:d\\e/a.txt", "")
    monkeypatch.chdir("a b,c:d\\e")
    project.commit()
    assert sees_candidate(
        project, "a.txt", f"grep 2 '{project.folder}/a b,c:d\\e/a.txt' && ls node_modules/x && git log"
    )


def test_the_project_may_hold_the_temporary_folder(project, monkeypatch):
    project.write("node_modules/x", "")
    project.write("src/calc.py", "VALUE = 1\n")
    project.write("test_calc.py", "def test_it(tmp_path):\n    from src.calc import VALUE\n    assert VALUE == 2\n")
    project.commit()
    monkeypatch.setattr(tempfile, "tempdir", str(project.folder))
    monkeypatch.setenv("TMPDIR", str(project.folder))
    assert sees_candidate(project, "src/calc.py", "git log && pytest -q")
    assert not list(project.folder.glob("burnish-*"))


FINDER = """import sys, importlib.util
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "pkg" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["pth", "finder", "PYTHONPATH"])
def test_what_the_environment_points_into_the_project_reads_the_candidate(project, monkeypatch, install):
    package = project.write(
        "lib/pkg/__init__.py", "import os\nTEXT = open(os.path.dirname(__file__) + '/a.txt').read()"
    )
    project.write("lib/pkg/a.txt", "VALUE = 1\n")
    files = {
        "pth": {"own.pth": str(project.folder / "lib")},
        "finder": {"own.pth": "import __editable___pkg", "__editable___pkg.py": FINDER.format(str(package))},
        "PYTHONPATH": {},
    }
    environment_with(project, files[install])
    if install == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", str(project.folder / "lib"))
    assert sees_candidate(project, "lib/pkg/a.txt", ".venv/bin/python -c 'import pkg; assert \"2\" in pkg.TEXT'")


def test_no_folder_is_added_to_the_import_path_and_the_users_sitecustomize_runs(project, monkeypatch):
    project.write("src/util.py", "")
    project.write("site/sitecustomize.py", "MARK = 1")
    monkeypatch.setenv("PYTHONPATH", str(project.folder / "site"))
    assert passes(project, "! python -c 'import util' && python -c 'from sitecustomize import MARK'", "src")


@pytest.mark.parametrize("package", ["lib", "@own/lib"])
def test_a_workspaces_link_in_node_modules_leads_to_the_candidate(project, package):
    project.write("packages/lib/a.txt", "VALUE = 1\n")
    project.write("node_modules/@own/other/index.js", "")
    (project.folder / "node_modules" / package).symlink_to("../" * package.count("/") + "../packages/lib")
    check = f"grep 2 node_modules/{package}/a.txt && ls node_modules/@own/other/index.js"
    assert sees_candidate(project, "packages/lib/a.txt", check)


@pytest.mark.parametrize("check", ["pre-commit run", "make hooks"])
def test_pre_commit_does_not_put_the_candidate_aside(project, tmp_path, monkeypatch, check):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    project.write(".pre-commit-config.yaml", HOOKS)
    project.write("Makefile", "hooks:\n\tpre-commit run\n")
    project.commit()
    project.write("a.txt", "VALUE = 1\n")
    project.git("add", "a.txt")
    unstaged = "--check", "git diff | grep -q '^+VALUE = 2' || grep -q 1 a.txt"
    ran = project.run("refine", "a.txt", "--check", check, *unstaged, *writing({"a.txt": "VALUE = 2\n"}))
    assert (ran.status, project.read("a.txt"), project.git("show", ":a.txt")) == (0, "VALUE = 2\n", "VALUE = 1\n")


def test_in_burnishs_own_hook_the_users_python_comes_first(project, tmp_path, monkeypatch):
    project.write("a.md", "Fine.\n")
    hook = tmp_path / "py_env-python3"
    for name, status in {"python": 1, "additional": 0}.items():
        project.write(hook / "bin" / name, f"#!/bin/sh\nexit {status}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(hook / "bin"), prepend=":")
    monkeypatch.setenv("VIRTUAL_ENV", str(hook))
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert passes(project, f'python -c "import pytest" && additional && test "$VIRTUAL_ENV" != {hook}')


BACKEND = """import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(f"{folder}/own-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("own.pth", os.path.abspath("src"))
        wheel.writestr("own-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: own\\nVersion: 1\\n")
        wheel.writestr("own-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("own-1.dist-info/RECORD", "own.pth,,\\n")
    return "own-1-py3-none-any.whl"
"""
BUILT = """project = {name = "own", version = "1"}
build-system = {requires = [], build-backend = "backend", backend-path = ["."]}
"""


def test_uv_run_sees_the_candidate_and_leaves_the_users_environment(project, tmp_path, monkeypatch):
    assert shutil.which("uv"), "uv is in the dev extra"
    for name, value in {"OFFLINE": "1", "CACHE_DIR": tmp_path / "uv", "PYTHON": sys.executable}.items():
        monkeypatch.setenv(f"UV_{name}", str(value))
    project.write("backend.py", BACKEND)
    project.write("pyproject.toml", BUILT)
    project.write("src/own.py", "VALUE = 1\n")
    subprocess.run(["uv", "sync", "-q"], check=True)
    project.write("pyproject.toml", f"{BUILT}\n")  # uv now wants to install the project again
    before = snapshot(project)
    assert sees_candidate(project, "src/own.py", "uv run python -c 'import own; assert own.VALUE == 2'")
    assert snapshot(project) == before | {"src/own.py": b"VALUE = 2\n"}


def test_in_a_large_folder_only_what_is_needed_is_copied(project, monkeypatch, either_way):
    monkeypatch.setattr(mirror, "LARGE_FILES", 5)
    for number in range(9):
        project.write(f"photo{number}.jpg", "")
    project.write("letter.md", "Dear Mr Teh, I recieve it.\n")
    project.write(".codespellrc", "[codespell]\nignore-words-list = teh\n")
    project.write("tools/only.sh", f"echo x > photo1.jpg; cat {project.folder}/photo2.jpg")
    ran = project.refine("letter.md", "--check", SPELL, "--check", "sh tools/only.sh", script=replacing("cie", "cei"))
    assert (ran.status, project.read("letter.md")) == (0, "Dear Mr Teh, I receive it.\n")
    assert (project.read("photo1.jpg"), "only the files named" in ran.err) == ("", either_way == "fallback")
