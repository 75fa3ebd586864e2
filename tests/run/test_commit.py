import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from burnish import checks

from support.code import CALC, FIXED, GATES, TESTS, calculator, snapshot, writing
from support.project import SPELL
from support.server import replacing

WRONG, RIGHT = "We recieve it.\n", "We receive it.\n"
PLUS = "def plus(a, b):\n    return a + b\n"
USING_PLUS = "from plus import plus\n\n\n" + CALC.replace("a - b", "plus(a, b)")


@pytest.fixture(autouse=True)
def _repository(project, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    project.write("a.md", WRONG)
    project.write("b.md", "Mine.\n")
    project.write("c.md", "Mine too.\n")
    project.commit()
    project.git("config", "user.name", "Ada")
    project.git("config", "user.email", "ada@example.org")


def refine(project, *arguments, **options):
    arguments = arguments or ("a.md",)
    return project.refine(*arguments, "--check", SPELL, "--commit", script=replacing("recieve", "receive"), **options)


def by_agent(project, files):
    return project.run("refine", ".", *GATES, *writing(files), "--commit", "--json")


def committed(project):
    """The status and the name of each file of the last commit."""
    words = project.git("show", "--name-status", "--no-renames", "-z", "--format=").split("\0")
    return dict(zip(words[1::2], words[::2], strict=False))


def state(project):
    return project.git("rev-parse", "HEAD"), project.git("ls-files", "--stage"), snapshot(project)


def refusal(project, *arguments):
    """What a run says that is refused before any call, and with nothing touched."""
    before, ran = state(project), refine(project, *arguments)
    assert (ran.status, project.server.calls, state(project)) == (2, [], before)
    return ran.json["error"]


def failing_hook(project, name="pre-commit"):
    project.write(f".git/hooks/{name}", "#!/bin/sh\necho not on a Friday >&2\nexit 1\n").chmod(0o755)


def test_only_the_runs_changes_are_committed(project):
    project.write("b.md", "Staged.\n")
    project.write("added.md", "Added.\n")
    project.git("add", "b.md", "added.md")
    project.write("b.md", "Staged, and more.\n")
    project.write("c.md", "Not staged.\n")
    project.write("untracked.md", "Untracked.\n")
    before = [project.git(*line) for line in (["status", "--short"], ["diff"], ["diff", "--cached"])]
    ran = refine(project)
    assert (ran.status, ran.json["commit"]) == (0, project.git("rev-parse", "HEAD").strip())
    assert (committed(project), project.git("show", "HEAD:a.md")) == ({"a.md": "M"}, RIGHT)
    assert [project.git(*line) for line in (["status", "--short"], ["diff"], ["diff", "--cached"])] == before


def test_the_commit_is_the_users_and_says_what_was_fixed(project):
    ran = refine(project, json=False)
    said = "Ada\nFix recieve ==> receive\n\n- codespell: recieve ==> receive (a.md)"
    assert project.git("log", "-1", "--format=%an%n%B").strip() == said
    assert f"committed it as {project.git('rev-parse', 'HEAD')[:8]}" in ran.out


def test_a_partial_result_is_committed_and_says_what_remains(project):
    project.write("a.md", f"{WRONG}\nSee teh cat.\n")
    project.commit()
    assert refine(project).status == 1
    assert "Findings that remain: 1." in project.git("log", "-1", "--format=%b")


def test_a_long_list_of_fixes_is_cut_and_the_subject_stays_short(project):
    files = {f"docs/{number}.md": WRONG for number in range(35)}
    for name, text in files.items():
        project.write(name, text)
    project.commit()
    project.run("refine", "docs", "--check", SPELL, *writing(dict.fromkeys(files, RIGHT)), "--commit")
    lines = project.git("log", "-1", "--format=%B").strip().splitlines()
    assert (lines[0], lines[-1], len(lines)) == ("Fix 35 findings in 35 files", "- and 5 more", 33)


def test_no_change_makes_no_commit(project):
    before, ran = state(project), refine(project, "b.md")
    assert (ran.status, ran.json["commit"], state(project)) == (0, None, before)


def test_undo_restores_the_files_and_leaves_the_commit(project):
    made = refine(project).json["commit"]
    assert (project.run("undo").status, project.read("a.md")) == (0, WRONG)
    assert project.git("rev-parse", "HEAD").strip() == made


def test_the_library_commits_when_the_result_is_applied(project):
    result = project.library(
        replacing("recieve", "receive"), paths=["a.md"], checks=[checks.command(SPELL)], commit=True
    )
    assert project.git("log", "--format=%s") == "start\n"
    result.apply()
    assert committed(project) == {"a.md": "M"}


@pytest.mark.parametrize("how", ["unstaged", "staged", "staged only", "untracked", "ignored", "made executable"])
def test_uncommitted_work_in_the_files_is_refused(project, how):
    if how in ("untracked", "ignored"):
        project.git("rm", "--cached", "a.md")
        project.git("commit", "-m", "forget")
        project.write(".gitignore", "a.md\n" * (how == "ignored"))
    elif how == "made executable":
        Path("a.md").chmod(0o755)
    else:
        project.write("a.md", f"{WRONG}Mine.\n")
    if how.startswith("staged"):
        project.git("add", "a.md")
    if how == "staged only":
        project.write("a.md", WRONG)
    assert "a.md holds work that is not committed" in refusal(project)


def test_uncommitted_work_within_a_named_folder_is_refused(project):
    project.write("c.md", "Not staged.\n")
    assert "c.md holds work" in refusal(project, ".")


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_work_that_git_is_told_to_overlook_is_refused(project, flag):
    project.git("update-index", flag, "a.md")
    project.write("a.md", f"{WRONG}Private.\n")
    assert "overlook" in refusal(project)


@pytest.mark.parametrize("operation", ["merge", "cherry-pick", "revert", "rebase"])
def test_an_operation_in_progress_is_refused(project, operation):
    for branch in ("theirs", "ours"):
        project.git("checkout", "-b", branch, "HEAD" if branch == "theirs" else "HEAD~")
        project.write("b.md", f"{branch}\n")
        project.commit()
    with pytest.raises(subprocess.CalledProcessError):
        project.git(operation, "theirs")
    assert f"in the middle of a {operation}" in refusal(project)


@pytest.mark.parametrize("known", [[], ["COMMITTER"], ["AUTHOR"]])
def test_a_missing_identity_is_refused(project, monkeypatch, known):
    project.git("config", "--remove-section", "user")
    project.git("config", "user.useConfigOnly", "true")
    for role in known:
        monkeypatch.setenv(f"GIT_{role}_NAME", "Ada")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "ada@example.org")
    assert "user.name and user.email" in refusal(project)


@pytest.mark.parametrize(("flags", "said"), [(["--no-write"], "--no-write"), (["--output", "d.md"], "--output")])
def test_a_run_that_does_not_write_in_place_is_refused(project, flags, said):
    assert said in refusal(project, "a.md", *flags)


@pytest.mark.parametrize(
    ("lacking", "said"),
    [("repository", "needs a git repository"), ("program", "git is not installed"), ("index", "git cannot read")],
)
def test_without_a_working_git_it_is_refused(project, monkeypatch, lacking, said):
    if lacking == "repository":
        shutil.rmtree(".git")
    elif lacking == "program":
        monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    else:
        project.write(".git/index", "damaged")
    ran = refine(project)
    assert (ran.status, project.server.calls, project.read("a.md")) == (2, [], WRONG)
    assert said in ran.json["error"]


def test_a_repository_with_no_commit_is_refused(project):
    project.git("checkout", "--orphan", "empty")
    ran = refine(project)
    assert (ran.status, project.server.calls, "a.md holds work" in ran.json["error"]) == (2, [], True)


@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg"])
def test_a_failing_hook_leaves_the_result_written_and_the_index_as_it_was(project, hook):
    calculator(project)
    project.commit()
    project.write("tests/data.txt", "Staged.\n")
    project.git("add", "tests")
    failing_hook(project, hook)
    before = state(project)[:2]
    files = {"src/calc.py": USING_PLUS, "src/plus.py": PLUS}
    ran = by_agent(project, files)
    assert (ran.status, ran.json["written"], ran.json["commit"]) == (3, True, None)
    assert "written but not committed: not on a Friday" in ran.err
    assert (state(project)[:2], project.read("src/plus.py")) == (before, PLUS)


def test_new_and_deleted_files_are_committed(project):
    calculator(project)
    project.write("src/unused.py", "import os\n")
    project.commit()
    ran = by_agent(project, {"src/calc.py": USING_PLUS, "src/plus.py": PLUS, "src/unused.py": None})
    assert (ran.status, project.git("status", "--short")) == (0, "")
    assert committed(project) == {"src/calc.py": "M", "src/plus.py": "A", "src/unused.py": "D"}
    assert "test_add" in project.git("log", "-1", "--format=%b")


def test_a_file_that_the_user_deleted_and_the_run_wrote_again_is_not_committed(project):
    calculator(project)
    project.write("src/plus.py", "OLD = 1\n")
    project.commit()
    project.git("rm", "src/plus.py")
    before = state(project)[:2]
    ran = by_agent(project, {"src/calc.py": USING_PLUS, "src/plus.py": PLUS})
    assert (ran.status, "src/plus.py held uncommitted work" in ran.err, state(project)[:2]) == (3, True, before)


@pytest.mark.parametrize("mine", ["", "# Mine.\n"])
def test_tests_that_the_run_adds_are_committed_only_if_their_file_was_clean(project, mine):
    calculator(project)
    project.commit()
    project.write("tests/test_calc.py", mine + TESTS)
    tests = f"{mine}{TESTS}\n\ndef test_add_zero():\n    assert add(0, 1) == 1\n"
    ran = by_agent(project, {"src/calc.py": FIXED, "tests/test_calc.py": tests})
    assert project.read("tests/test_calc.py") == tests
    if mine:
        assert (ran.status, ran.json["commit"], "held uncommitted work" in ran.err) == (3, None, True)
    else:
        assert committed(project) == {"src/calc.py": "M", "tests/test_calc.py": "M"}


@pytest.mark.parametrize("name", ["two words.md", "-m.md", "*.md", ":(top)b.md", "naïve 文.md", "a\"'$b.md", "a\nb.md"])
def test_odd_names_are_taken_literally(project, name):
    project.write(name, WRONG)
    project.commit()
    project.write("b.md", "Not staged.\n")
    check = "! grep -q recieve {files}"
    ran = project.run("refine", f"./{name}", "--check", check, *writing({name: RIGHT}), "--commit")
    assert (ran.status, committed(project), project.git("status", "--short")) == (0, {name: "M"}, " M b.md\n")


def test_it_works_from_a_folder_of_a_linked_worktree(project, tmp_path, monkeypatch):
    project.write("docs/d.md", WRONG)
    project.commit()
    project.git("worktree", "add", "--detach", str(tmp_path / "linked"))
    monkeypatch.chdir(tmp_path / "linked/docs")
    assert (refine(project, "d.md").status, committed(project)) == (0, {"docs/d.md": "M"})
    assert project.read("docs/d.md") == WRONG


def test_through_a_link_the_file_itself_is_committed(project):
    Path("link.md").symlink_to("a.md")
    project.commit()
    assert (refine(project, "link.md").status, committed(project)) == (0, {"a.md": "M"})


@pytest.mark.parametrize("change", [("switch", "-qc", "other"), ("commit", "--allow-empty", "-qm", "mine")])
def test_nothing_is_committed_if_the_branch_has_changed(project, change):
    def meanwhile(call):
        project.git(*change)
        return replacing("recieve", "receive")(call)

    ran = project.refine("a.md", "--check", SPELL, "--commit", script=meanwhile)
    assert (ran.status, "branch has changed" in ran.err, project.git("status", "-s")) == (3, True, " M a.md\n")


def test_no_control_character_in_a_files_name_reaches_the_message(project):
    name = "d\x1b[31m.md"
    project.write(name, WRONG * 2)
    project.commit()
    agent = "--check", "! grep -q recieve {files}", *writing({name: RIGHT * 2})
    project.run("refine", name, *agent, "--check", "! grep -q recie {files}", "--commit")
    assert project.git("log", "-1", "--format=%s") == "Fix 2 findings in d [31m.md\n"
