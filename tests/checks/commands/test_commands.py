"""Real tools' output as findings, through `burnish check`."""

import asyncio
import os
import time

import pytest

from burnish.workspace.shell import process

from support.project import LINT, PYTEST, SPELL, is_running
from support.server import replacing


def findings(project, *arguments, keys=("path", "line", "rule")):
    ran = project.run("check", "--json", *arguments)
    return [tuple(finding[key] for key in keys) for finding in ran.json["findings"]]


@pytest.mark.parametrize("form", ["full", "concise", "github"])
def test_ruff_is_located(project, form):
    project.write("pkg/a.py", "import os\n\nprint(x)\n")
    found = findings(project, "pkg/a.py", "--check", f"{LINT} --output-format {form}")
    assert found == [("pkg/a.py", 1, "F401"), ("pkg/a.py", 3, "F821")]


def test_absolute_paths_are_the_drafts_own(project):
    project.write("a.md", "Fine.\n\nThe kiln is the most unique one.\n")
    found = findings(project, "a.md", "--check", "proselint check {files}", keys=("path", "line", "quote"))
    assert found == [("a.md", 3, "most unique")]


def test_a_check_that_names_the_file_by_its_absolute_path_sees_the_candidate(project):
    path = project.write("a.md", "See teh cat.\n")
    assert project.refine(str(path), "--check", f"codespell {path}", script=replacing("teh", "the")).status == 0


def test_other_failing_output_is_one_finding_that_quotes_it(project):
    project.write("a.md", "Fine.\n")
    check = "echo 'at 12:30: all wrong'; echo 'and more' >&2; exit 4"
    assert findings(project, "a.md", "--check", check, keys=("message",)) == [("at 12:30: all wrong\nand more",)]


def test_output_that_cannot_be_read_is_said_to_be_so_once_with_the_flag_that_helps(project):
    project.write("a.py", "import os\n")
    arguments = "a.py", "--check", f"{LINT} --statistics"
    for command in (["check"], ["refine", "--agent", "true", "--rounds", "1"]):
        [advice] = [line for line in project.run(*command, *arguments, "--json").json["diagnosis"] if "ruff" in line]
        assert "`--output-format json`" in advice
        assert " ".join(project.run(*command, *arguments).out.split()).count(advice) == 1


def test_findings_with_status_0_are_suggestions_until_strict(project):
    project.write("a.md", "See teh cat.\n")
    lenient = project.run("check", "a.md", "--check", f"{SPELL} || true")
    assert (lenient.status, "--strict" in lenient.out) == (0, True)
    assert project.run("check", "a.md", "--check", f"{SPELL} || true", "--strict").status == 1


@pytest.mark.parametrize(("pattern", "left"), [("F401", 1), ("f4*", 1), ("teh", 1), ("the", 2), ("te", 2)])
def test_findings_are_ignored_by_rule_or_word_and_counted(project, pattern, left):
    project.write("a.py", "import os  # teh module\n")
    ran = project.run("check", "a.py", "--json", "--check", LINT, "--check", SPELL, "--ignore", pattern)
    assert (len(ran.json["findings"]), ran.json["ignored"]) == (left, 2 - left)


def test_old_lint_in_other_files_is_mentioned_and_does_not_block(project):
    project.write("a.md", "See teh cat.\n")
    project.write("b.md", "See teh dog.\n")
    ran = project.refine("a.md", "--check", "codespell", script=replacing("teh", "the"), json=False)
    assert (ran.status, project.read("b.md")) == (0, "See teh dog.\n")
    assert "1 finding in b.md" in ran.out


@pytest.mark.parametrize("check", [PYTEST, f"{PYTEST} --tb=line -rN", "python -m unittest", "python test_a.py"])
def test_a_failing_test_blocks_though_it_stands_in_another_file(project, check):
    project.write("a.py", "VALUE = 1\n")
    project.write(
        "test_a.py",
        "import a, unittest\nclass T(unittest.TestCase):\n    def test(self): assert a.VALUE == 2\n"
        "if __name__ == '__main__': unittest.main()\n",
    )
    assert project.run("check", "a.py", "--check", check).status == 1


def test_a_lint_fix_that_breaks_one_more_test_is_refused(project):
    code = "import os\n"
    project.write("a.py", code)
    project.write("test_a.py", "import a\ndef test_old(): assert False\ndef test_os(): assert a.os\n")
    ran = project.refine("a.py", "--check", LINT, "--check", PYTEST, script=replacing("import os", "pass"))
    assert (ran.status, project.read("a.py")) == (1, code)


@pytest.mark.parametrize("turns", range(1, 6))
def test_a_command_that_is_cancelled_as_it_starts_leaves_no_child(tmp_path, turns):
    async def main():
        line = "sleep 20 & echo $! >pid; wait"
        running = asyncio.create_task(process.run(["sh", "-c", line], tmp_path, os.environ, 60))
        for _ in range(turns):
            await asyncio.sleep(0)
            time.sleep(0.05)  # the shell gets on, while the loop does not
        running.cancel()
        return (await asyncio.wait([running], timeout=10))[0]

    assert asyncio.run(main())
    assert not any(is_running(int(pid.read_text() or 0)) for pid in tmp_path.glob("pid"))
