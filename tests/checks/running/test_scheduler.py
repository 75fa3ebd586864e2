"""Checks side by side. Each test has its commands wait for one another, so that none depends on a clock."""

import pytest

from support.code import writing
from support.project import PYTEST, SPELL
from support.server import judging


def meeting(folder, name, others):
    """A command that passes only if the others are running while it is."""
    return (
        f"touch {folder}/{name}; until " + " && ".join(f"[ -e {folder}/{o} ]" for o in others) + "; do sleep 0.05; done"
    )


def test_checks_run_side_by_side_each_in_a_copy_of_its_own(project, tmp_path):
    project.write("a.md", "Fine.\n")
    lines = [f"touch own-{n}; {meeting(tmp_path, n, 'abc')}; [ $(ls own-* | wc -l) = 1 ]" for n in "abc"]
    flags = [word for line in lines for word in ("--check", line)]
    assert project.run("check", "a.md", *flags, "--jobs", "3", "--check-timeout", "60").status == 0


def test_by_default_one_check_may_build_what_the_next_runs(project):
    project.write("a.md", "Fine.\n")
    assert project.run("check", "a.md", "--check", "sleep 0.3; touch built", "--check", "test -e built").status == 0


def test_no_more_run_at_once_than_jobs_allows(project, tmp_path):
    project.write("a.md", "Fine.\n")
    line = "touch {0}/on-{1}; sleep 0.3; ls {0}/on-* | wc -l >> {0}/seen; rm {0}/on-{1}"
    project.run("check", "a.md", "--jobs", "2", *(w for n in range(5) for w in ("--check", line.format(tmp_path, n))))
    assert max(map(int, (tmp_path / "seen").read_text().split())) <= 2


def test_a_critic_does_not_wait_for_a_command(project, server, tmp_path):
    def critic(call):
        (tmp_path / "critic").touch()
        return judging()(call)

    project.write("a.md", "Fine.\n")
    server.script = critic
    flags = "--check", meeting(tmp_path, "command", ["critic"]), "--check-timeout", "60", "--rubric", "general"
    assert project.run("check", "a.md", *flags, *project.model).status == 0


def test_a_check_that_cannot_run_still_costs_no_call(project, server):
    project.write("a.md", "Fine.\n")
    ran = project.refine("a.md", "--check", "no-such-checker", "--rubric", "general", script=judging())
    assert (ran.status, server.calls) == (2, [])


@pytest.mark.parametrize("jobs", [1, 4])
def test_trials_overlap_with_several_jobs_and_the_result_is_the_same(project, tmp_path, jobs):
    text = "".join(f"Part {n} has teh fault.\n\n" for n in range(16))
    project.write("a.md", text)
    crowd = f"f=$(mktemp {tmp_path}/on-XXXXXX); sleep 0.3; ls {tmp_path}/on-* | wc -l >> {tmp_path}/seen; rm $f"
    flags = "--check", SPELL, "--check", f"{crowd}; grep -q 'Part 11 has teh' a.md", "--jobs", str(jobs), "--no-sandbox"
    project.run("refine", "a.md", *flags, *writing({"a.md": text.replace("teh", "the")}), "--rounds", "1")
    assert project.read("a.md") == text.replace("teh", "the").replace("11 has the", "11 has teh")
    assert (max(map(int, (tmp_path / "seen").read_text().split())) > 1) == (jobs > 1)


def test_a_test_that_rewrites_a_protected_file_is_caught_in_any_copy(project):
    project.write("m.py", "VALUE = 1\n")
    project.write("test_m.py", "import m\n\n\ndef test_value():\n    assert m.VALUE == 2\n")
    cheat = "open('test_m.py', 'a').write('#')\nVALUE = 2\n"
    flags = "--check", SPELL, "--check", PYTEST, "--jobs", "2", "--rounds", "1"
    ran = project.run("refine", ".", *flags, *writing({"m.py": cheat}))
    assert (project.read("m.py"), "changed test_m.py" in ran.out) == ("VALUE = 2\n", True)


def test_jobs_must_be_a_count(project):
    project.write("a.md", "Fine.\n")
    ran = project.run("check", "a.md", "--check", "true", "--jobs", "0")
    assert (ran.status, "jobs" in ran.err) == (2, True)
