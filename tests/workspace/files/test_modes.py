"""A file that a reviser adds or moves keeps its mode."""

import shlex
import stat

import pytest

import burnish

from support.code import snapshot, writing

SCRIPT = "#!/bin/sh\n# Greet whoever runs this.\necho hello\n"
ADD = f"printf %s {shlex.quote(SCRIPT)} > src/new.sh; chmod 750 src/new.sh"
RUNS = "src/new.sh"
MOVED = "src/new.sh && test ! -e src/old.sh"


@pytest.fixture(autouse=True)
def _draft(project):
    project.write("src/old.sh", SCRIPT).chmod(0o750)
    project.write("src/notes.txt", "Some notes.\n").chmod(0o644)


def mode(project, name):
    return stat.S_IMODE((project.folder / name).stat().st_mode)


def refine(project, check, agent, *more):
    """The check is wrapped, so that its exit status is never taken for that of a missing program."""
    return project.run("refine", "src", "--check", f"({check}) 2>/dev/null || exit 1", "--agent", agent, *more)


@pytest.mark.parametrize(
    ("check", "agent"),
    [
        (RUNS, ADD),
        (MOVED, "mv src/old.sh src/new.sh"),
        (MOVED, writing({"src/old.sh": None, "src/new.sh": SCRIPT.replace("hello", "hi")})[1]),
    ],
    ids=["added", "moved", "written again elsewhere"],
)
def test_an_agents_executable_runs_in_the_checks_and_is_written_so(project, check, agent):
    assert (refine(project, check, agent).status, mode(project, "src/new.sh")) == (0, 0o750)


def test_export_apply_and_undo_keep_the_modes(project):
    before = snapshot(project)
    assert refine(project, MOVED, "mv src/old.sh src/new.sh", "--no-write").status == 0
    assert (project.run("apply").status, mode(project, "src/new.sh")) == (0, 0o750)
    assert (project.run("undo").status, snapshot(project), mode(project, "src/old.sh")) == (0, before, 0o750)
    assert (project.run("export", "--output", "out").status, mode(project, "out/src/new.sh")) == (0, 0o750)


def test_an_output_folder_gets_the_modes_of_new_and_untouched_executables(project):
    assert refine(project, RUNS, ADD, "--output", "out").status == 0
    assert (mode(project, "out/new.sh"), mode(project, "out/old.sh")) == (0o750, 0o750)


def test_undo_brings_back_a_deleted_private_file_as_private(project):
    project.write("src/notes.txt", "Private.\n").chmod(0o600)
    assert refine(project, "test ! -e src/notes.txt", "rm src/notes.txt").status == 0
    assert (project.run("undo").status, mode(project, "src/notes.txt")) == (0, 0o600)


def test_a_function_that_moves_a_file_moves_its_mode_and_gives_it_to_no_other(project):
    def reviser(brief):
        return {"src/old.sh": None, "src/new.sh": SCRIPT + "echo again\n", "src/list.sh": "A=1\nB=2\n"}

    check = burnish.checks.command(f"({MOVED} && test -e src/list.sh) 2>/dev/null || exit 1")
    burnish.refine(paths="src", checks=[check], reviser=reviser).apply()
    assert (mode(project, "src/new.sh"), mode(project, "src/list.sh") & 0o111) == (0o750, 0)


def test_a_model_that_moves_a_file_moves_its_mode(project):
    reply = f'<delete path="src/old.sh"/>\n<create path="src/new.sh">\n{SCRIPT}</create>'
    ran = project.refine("src", "--check", f"({MOVED}) 2>/dev/null || exit 1", script=reply)
    assert (ran.status, mode(project, "src/new.sh")) == (0, 0o750)


def test_the_same_text_is_a_new_candidate_once_it_is_executable(project, tmp_path):
    agent = f"cat src/old.sh > src/new.sh; test -e {tmp_path}/again && chmod 750 src/new.sh; touch {tmp_path}/again"
    assert refine(project, RUNS, agent, "--no-write").status == 0
    assert (project.run("apply").status, mode(project, "src/new.sh")) == (0, 0o750)


def test_a_resumed_run_can_make_a_file_that_it_wrote_executable(project):
    agent = "if test -e src/new.sh; then chmod 750 src/new.sh; else cat src/old.sh > src/new.sh; fi"
    assert refine(project, RUNS, agent, "--check", "test -e src/new.sh", "--rounds", "1").status == 1
    assert project.run("apply").status == 0  # one check still fails without naming anything, so it was held back
    assert mode(project, "src/new.sh") & 0o111 == 0
    assert (project.run("resume", "--rounds", "2").status, mode(project, "src/new.sh")) == (0, 0o750)


def test_a_recorded_revision_keeps_its_modes_after_a_crash(project, tmp_path):
    crash = f"if test -e src/new.sh && mkdir {tmp_path}/crashed; then kill -9 $(cat {tmp_path}/pid); fi"
    arguments = "--check", f"({crash}; {RUNS}) 2>/dev/null || exit 1", "--agent", f"{ADD}; echo >> {tmp_path}/turns"
    with project.spawn("refine", "src", *arguments, "--no-sandbox") as child:
        (tmp_path / "pid").write_text(str(child.pid))
        child.communicate()
    assert (child.returncode, project.run("resume").status) == (-9, 0)
    assert (mode(project, "src/new.sh"), (tmp_path / "turns").read_text()) == (0o750, "\n")


def test_the_users_own_files_keep_their_modes_whatever_the_agent_does(project):
    agent = "echo : >> src/old.sh; echo More. >> src/notes.txt; chmod 644 src/old.sh; chmod 755 src/notes.txt"
    assert refine(project, "grep -q : src/old.sh && grep -q More src/notes.txt", agent).status == 0
    assert (mode(project, "src/old.sh"), mode(project, "src/notes.txt")) == (0o750, 0o644)


def test_no_set_user_id_bit_is_taken_from_an_agent(project):
    assert (refine(project, RUNS, f"{ADD}; chmod u+s src/new.sh").status, mode(project, "src/new.sh")) == (0, 0o750)
