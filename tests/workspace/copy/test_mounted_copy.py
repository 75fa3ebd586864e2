"""What only mounting gives, and what is said where it cannot be had."""

import os
import socket
import subprocess
import sys

import pytest

from burnish.workspace import mirror
from burnish.workspace.confinement.policy import UNCONFINED

from support.code import snapshot
from support.copies import LARGE, work_copy
from support.project import SPELL, is_running, wait_until


def test_the_copy_is_at_the_projects_path_and_nothing_is_redirected(project, mounted):
    project.write("node_modules/x", "")
    with work_copy() as (copy, run):
        done = run(f'pwd -P; id -u; echo "$PYTHONPATH"; cat {project.folder}/a.md')
        expected = [str(project.folder), str(os.getuid()), os.environ.get("PYTHONPATH", ""), "Candidate."]
        assert (done.output.splitlines(), copy.caveat) == (expected, None)


def test_writes_to_dependency_folders_last_for_the_run_only(project, mounted):
    for name in (".venv/own.pth", "web/node_modules/x/index.js", "target/CACHEDIR.TAG"):
        project.write(name, "mine")
    before = snapshot(project)
    with work_copy() as (copy, run):
        assert run("echo new > .venv/own.pth && mv web/node_modules web/old && rm -r target").status == 0
        copy.mend()
        assert run("cat .venv/own.pth web/old/x/index.js; test ! -e target").output == "new\nmine\n"
    assert snapshot(project) == before


def test_an_ordinary_user_keeps_their_uid_and_leaves_nothing_behind(project, tmp_path, monkeypatch, mounted):
    project.write("a.md", "Fine.\n")
    project.write(".venv/lib/own.pth", "mine")
    project.commit()
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    check = f'test "$(id -u) $(pwd -P)" = "4321 {project.folder}" && git log && rm -r .venv && mkdir .venv'
    as_user = ["unshare", "--map-user=4321", "--map-group=4321", sys.executable, "-m", "burnish"]
    assert subprocess.run([*as_user, "check", "a.md", "--check", check]).returncode == 0
    assert (project.read(".venv/lib/own.pth"), list(temporary.iterdir())) == ("mine", [])


def test_only_what_is_linked_shows_through(project, mounted):
    for name in ("node_modules/x", "node_modules/held-out.csv", "gone.txt", "a.md"):
        project.write(name, "")
    with work_copy(hidden="node_modules/held-out.csv") as (_, run):
        run("rm gone.txt")
        project.write(".burnish/store", "")
        assert run("find . -type f | sort").output.split() == ["./a.md", "./node_modules/x"]


def test_a_large_home_folder_keeps_its_tools_data_and_logins(project, monkeypatch, mounted):
    monkeypatch.setattr(mirror, "LARGE_FILES", 2)
    monkeypatch.setenv("HOME", str(project.folder))
    project.write("tools/bin/tool", "#!/bin/sh\ncat ~/data/table\n").chmod(0o755)
    project.write("data/table", "mine\n")
    project.write(".agent/login", "old")
    connect = "python -c \"import socket; socket.socket(socket.AF_UNIX).connect('own.sock')\""
    with socket.socket(socket.AF_UNIX) as listener, work_copy() as (_, run):
        listener.bind("own.sock")
        listener.listen()
        done = run(f"~/tools/bin/tool && {connect} && rm -r data && printf new > ~/.agent/login")
    assert (done.status, done.output) == (0, "mine\n")
    assert (project.read("data/table"), project.read(".agent/login")) == ("mine\n", "new")


def test_a_daemon_ends_with_the_copy(project, mounted):
    with work_copy() as (_, run):
        start = "setsid sh -c 'echo $$ > pid; exec sleep 600' >/dev/null 2>&1 &"
        daemon = int(run(f"{start} until test -s pid; do :; done; cat pid").output)
        assert is_running(daemon)
    wait_until(lambda: not is_running(daemon))


def test_what_an_agent_installs_is_discarded_before_measuring_and_reported(project, mounted):
    project.write("a.md", "See teh cat.\n")
    project.write("node_modules/old", "")
    project.write(".venv/old", "")
    check = "test ! -e node_modules/new && test -e node_modules/old && touch .venv/by-check"
    agent = "echo 'See the cat.' > a.md; touch node_modules/new; rm node_modules/old"
    ran = project.run("refine", "a.md", "--check", SPELL, "--check", check, "--agent", agent, "--json")
    assert (ran.status, ran.json["dropped"]) == (0, [])
    assert "What the agent wrote to node_modules was discarded" in ran.err


def test_a_fresh_start_forgets_builds_and_keeps_dependencies(project, either_way):
    project.write(".gitignore", "build\n")
    project.write("build/large", LARGE)
    project.write("target/CACHEDIR.TAG", "")
    project.commit()
    with work_copy() as (copy, run):
        run("touch build/new target/new")
        copy.start_afresh({})
        assert run("ls build target").output.split() == ["build:", "large", "target:", "CACHEDIR.TAG", "new"]


def test_the_caveat_says_why_and_what_was_not_protected(project, fallback):
    project.write("node_modules/x", "")
    with work_copy(policy=UNCONFINED) as (copy, run):
        assert copy.caveat is None
        run("true")
        assert all(part in copy.caveat for part in ("BURNISH_NO_MOUNT is set", "may have used", "node_modules"))


@pytest.mark.parametrize(
    ("obstacle", "reason"),
    [
        ("echo 0 > /proc/sys/user/max_mnt_namespaces", "no mount namespace"),
        ("mount -t tmpfs none node_modules && touch node_modules/x", "another file system"),
    ],
)
def test_where_mounting_fails_the_fallback_takes_over(project, mounted, obstacle, reason):
    project.write("node_modules/x", "")
    program = (
        "from support.copies import work_copy\nwith work_copy() as (copy, run):\n"
        "    print(run('cat a.md node_modules/x').status, copy.caveat)"
    )
    tests = f"import sys; sys.path[:] = {sys.path!r}\n"
    within = ["unshare", "-Urm", "sh", "-c", f'{obstacle} && exec "$@"', "sh"]  # the obstacle stays in this namespace
    said = subprocess.run([*within, sys.executable, "-c", tests + program], capture_output=True, text=True).stdout
    assert (said[:2], reason in said) == ("0 ", True)
