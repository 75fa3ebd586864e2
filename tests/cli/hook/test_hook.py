"""`burnish hook` as an agent runs it: a child process with an event on standard input."""

import json
import os
import signal
import subprocess
import sys

import pytest

from support.project import PYTEST, SPELL, wait_until

SHOP = """\
def total(prices):
    return max(prices)


def cheapest(prices):
    return min(prices)


def label(price):
    return str(price)
"""
TESTS = """\
from shop import cheapest, label, total


def test_total():
    assert total([2, 3]) == 5


def test_cheapest():
    assert label(2)
    assert cheapest([2, 3]) == 2
"""
FIX, HARM, IDLE = ("max(prices)", "sum(prices)"), ("min(prices)", "prices[-1]"), ("str(price)", "repr(price)")
SKIP = "def test_cheapest", "import pytest\n\n\n@pytest.mark.skip\ndef test_cheapest"


class Host:
    """Sends the events of one session, and counts the runs of the project's checks."""

    def __init__(self, project, log):
        self.project, self.log = project, log

    def give(self, data, *arguments):
        with self.project.spawn("hook", *arguments, stdin=subprocess.PIPE, text=False) as child:
            out, err = child.communicate(data)
        reply = json.loads(out)
        assert (child.returncode, err) == (0, b"")
        assert reply.keys() in (
            set(),
            {"systemMessage"},
            {"decision", "reason"},
            {"decision", "reason", "systemMessage"},
        )
        return reply

    def event(self, name, **fields):
        folder = str(self.project.folder)
        return json.dumps({"hook_event_name": name, "session_id": folder, "cwd": folder, **fields})

    def send(self, name, **fields):
        return self.give(self.event(name, **fields).encode())

    def start(self, source="startup", **fields):
        return self.send("SessionStart", source=source, **fields)

    def stop(self, **fields):
        return self.send("Stop", **fields)

    def edit(self, *changes, name="shop.py"):
        for old, new in changes:
            assert old in self.project.read(name)
            self.project.write(name, self.project.read(name).replace(old, new))

    def check_with(self, command, more=""):
        """Unconfined, so that the runs can be logged outside the project."""
        self.project.write("burnish.toml", f"check = [{json.dumps(command)}]\nno-sandbox = true\n{more}")

    @property
    def runs(self):
        return len(self.log.read_text())


@pytest.fixture
def host(project, tmp_path):
    """In a repository where test_total fails."""
    host = Host(project, tmp_path / "runs")
    host.log.touch()
    project.write("conftest.py", f"with open({str(host.log)!r}, 'a') as log:\n    log.write('.')\n")
    project.write("shop.py", SHOP)
    project.write("test_shop.py", TESTS)
    host.check_with(PYTEST)
    project.commit()
    return host


@pytest.fixture
def quick(host):
    """With a check that starts faster than pytest. It fails on each line of notes.md that says "wrong"."""
    host.project.write("notes.md", "right\n")
    host.check_with("! grep -Hn wrong notes.md")
    host.project.commit()
    return host


def test_a_large_file_that_does_harm_blocks(quick):
    quick.start()
    quick.project.write("notes.md", "wrong\n" + "right\n" * (1 << 20))
    assert "notes.md" in quick.stop()["reason"]


def test_with_no_change_it_runs_no_check(host):
    assert (host.start(), host.stop(), host.runs) == ({}, {}, 0)


def test_with_no_change_it_does_not_load_the_vetting(host):
    host.start()
    command = [sys.executable, "-X", "importtime", "-m", "burnish", "hook"]
    done = subprocess.run(command, input=host.event("Stop"), capture_output=True, text=True)
    assert (done.stdout, "burnish.cli.hook.command" in done.stderr, "burnish.run.vet" in done.stderr) == (
        "{}\n",
        True,
        False,
    )


def test_a_harmless_change_takes_one_run_and_is_not_vetted_twice(host):
    host.edit(FIX)
    host.start()
    host.edit(IDLE)
    assert (host.stop(), host.runs) == ({}, 1)
    assert (host.stop(), host.runs) == ({}, 1)


def test_an_old_failure_does_not_block_and_is_measured_once(host):
    host.start()
    host.edit(IDLE)
    assert host.stop() == {}
    before = host.runs
    host.edit(("repr(price)", "format(price)"))
    assert (host.stop(), host.runs - before) == ({}, 1)


@pytest.mark.parametrize("event", ["Stop", "AfterAgent"])
def test_it_blocks_on_new_harm_with_the_place_and_the_test_until_that_is_mended(host, event):
    host.start()
    host.edit(FIX, HARM, IDLE)
    reply = host.send(event)
    (blamed,) = (line for line in reply["reason"].splitlines() if line.startswith("- "))
    assert (reply["decision"], blamed.startswith("- shop.py:6: "), "test_cheapest" in blamed) == ("block", True, True)
    host.edit(HARM[::-1])
    assert host.send(event, stop_hook_active=True) == {}


def test_it_writes_nothing_in_the_project(quick):
    def files():
        return {path: path.read_bytes() for path in quick.project.folder.rglob("*") if path.is_file()}

    quick.project.write("new.md", "Untracked.\n")
    before = files()
    quick.start()
    quick.project.write("notes.md", "wrong\n")
    assert "decision" in quick.stop()
    quick.project.write("notes.md", "right\n")
    assert files() == before


def test_harm_from_before_the_session_is_not_the_agents(host):
    host.edit(HARM)
    host.start()
    host.edit(IDLE)
    assert host.stop() == {}


def test_harm_that_the_agent_committed_still_blocks(quick):
    quick.start()
    quick.project.write("notes.md", "wrong\n")
    quick.project.commit()
    assert "notes.md:1" in quick.stop()["reason"]


def test_a_new_file_is_vetted(host):
    host.start()
    host.project.write("test_more.py", "def test_more():\n    import missing\n")
    assert "test_more.py:1" in host.stop()["reason"]


@pytest.mark.parametrize(("settings", "blocks"), [("", True), ('allow = ["weakening"]', False)])
def test_a_skipped_test_blocks_unless_the_settings_allow_it(host, settings, blocks):
    host.check_with(PYTEST, settings)
    host.start()
    host.edit(SKIP, name="test_shop.py")
    assert ("test_shop.py:" in host.stop().get("reason", "")) == blocks


def test_the_checks_are_those_of_the_start(quick):
    quick.start()
    quick.project.write("notes.md", "wrong\n")
    quick.check_with("true")
    assert "notes.md:1" in quick.stop()["reason"]


def test_a_compaction_renews_neither_the_tree_nor_the_checks(quick):
    quick.start()
    quick.project.write("notes.md", "wrong\n")
    quick.check_with("true")
    assert quick.start("compact") == {}
    assert "notes.md:1" in quick.stop()["reason"]


def test_a_compaction_is_no_start_even_where_none_was_recorded(quick):
    quick.project.write("notes.md", "wrong\n")
    assert quick.start("compact") == {}
    assert "notes.md:1" in quick.stop()["reason"]


def test_sessions_are_kept_apart(quick):
    quick.start()
    quick.project.write("notes.md", "wrong\n")
    quick.start(session_id="../two")
    assert (quick.stop(session_id="../two"), "decision" in quick.stop()) == ({}, True)


def test_it_lets_go_after_three_blocks_and_tells_the_user_what_remains(host):
    host.start()
    host.edit(HARM)
    first, runs = host.stop(), host.runs
    second, third, last = (host.stop(stop_hook_active=True) for _ in range(3))
    assert (first["decision"], second, third, host.runs) == ("block", first, first, runs)
    assert all(part in last["systemMessage"] for part in ("3 tries", "shop.py:6", "test_cheapest"))
    host.edit(IDLE)
    assert host.stop() == {}


def test_only_blocks_in_a_row_count(quick):
    quick.start()
    blocked = []
    for text in ("wrong", "wrong", "fine", "wrong", "wrong again", "still wrong", "wrong"):
        quick.project.write("notes.md", f"{text}\n")
        blocked.append("decision" in quick.stop())
    assert blocked == [True, True, False, True, True, True, False]


def test_a_long_list_of_harm_is_cut(host):
    host.check_with(SPELL)
    host.start()
    for number in range(12):
        host.project.write(f"{number}.md", "See teh cat.\n")
    reason = host.stop()["reason"]
    assert (reason.count(".md:1: "), "- and 2 more" in reason) == (10, True)


def test_the_agent_may_stop_in_another_folder(quick):
    quick.project.write("docs/a.md", "Text.\n")
    quick.start()
    quick.project.write("notes.md", "wrong\n")
    assert "- notes.md:1" in quick.stop(cwd=str(quick.project.folder / "docs"))["reason"]


def test_a_session_in_a_subfolder_is_vetted_for_the_whole_project(quick):
    docs = str(quick.project.write("docs/a.md", "Text.\n").parent)
    quick.start(cwd=docs)
    quick.project.write("notes.md", "wrong\n")
    assert "notes.md:1" in quick.stop(cwd=docs)["reason"]


def test_with_no_start_it_compares_with_the_last_commit_and_its_checks(quick):
    quick.project.write("notes.md", "wrong\n")
    quick.check_with("true")
    assert "notes.md:1" in quick.stop()["reason"]


def test_a_start_that_failed_does_not_put_the_users_work_on_the_agent(quick):
    quick.project.write("notes.md", "wrong\n")
    quick.project.write("burnish.toml", "check = [")
    assert "burnish.toml cannot be read" in quick.start()["systemMessage"]
    assert quick.stop() == {}


def test_a_repository_needs_no_commit_once_the_start_is_recorded(project, tmp_path):
    host = Host(project, tmp_path / "runs")
    project.git("init", "-q")
    host.check_with(SPELL)
    assert "no commit" in host.stop()["systemMessage"]
    host.start()
    project.write("a.md", "See teh cat.\n")
    assert "a.md:1" in host.stop()["reason"]


def test_it_does_nothing_under_burnishs_own_agent(host, tmp_path):
    host.project.write("a.md", "See teh cat.\n")
    (tmp_path / "event").write_text(host.event("Stop", cwd="."))
    harm = "echo 'def cheapest(prices): return 0' >> shop.py"
    agent = f"{harm}; {sys.executable} -m burnish hook < {tmp_path}/event > {tmp_path}/reply"
    host.project.run("refine", "a.md", "--check", SPELL, "--agent", agent, "--rounds", "1")
    assert ((tmp_path / "reply").read_text(), host.runs) == ("{}\n", 0)


@pytest.mark.parametrize("event", ["SubagentStop", "PreToolUse", ""])
def test_other_events_are_passed_over(host, event):
    host.edit(HARM)
    assert (host.send(event), host.runs) == ({}, 0)


@pytest.mark.parametrize(
    "data",
    [b"", b"stop", b'{"hook_event_name": "St', b"[]", b"null", b"{}", b'{"hook_event_name": 3}', b"\xff\xfe\xfd"],
)
def test_malformed_input_gets_a_clear_answer(host, data):
    assert "needs an agent's event on standard input" in host.give(data)["systemMessage"]


@pytest.mark.parametrize("cwd", ["gone", "shop.py", "a\0b", 7, ["."]])
def test_a_folder_that_is_none_is_named(host, cwd):
    assert "the event's folder" in host.stop(cwd=cwd)["systemMessage"]


def test_an_event_needs_only_its_name_and_stray_arguments_do_not_block(host):
    assert host.give(b'\xef\xbb\xbf{"hook_event_name": "Stop"}\r\n', "--no-such-flag", "claude") == {}


def test_outside_a_repository_it_says_so(project, tmp_path):
    assert "not in a git repository" in Host(project, tmp_path / "runs").stop()["systemMessage"]


def test_with_no_checks_it_points_to_init_once(host):
    (host.project.folder / "burnish.toml").unlink()
    assert "`burnish init`" in host.start()["systemMessage"]
    host.edit(HARM)
    assert host.stop() == {}


def test_a_check_that_cannot_run_does_not_block(host):
    host.check_with("no-such-checker")
    host.start()
    host.edit(HARM)
    assert "no-such-checker" in host.stop()["systemMessage"]


def test_a_merge_with_a_conflict_does_not_block(quick):
    project = quick.project
    quick.start()
    for step, text in ((("-b", "other"), "one\n"), (("-",), "two\n")):
        project.git("checkout", "-q", *step)
        project.write("notes.md", text)
        project.commit()
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", "other")
    assert "a merge is in progress" in quick.stop()["systemMessage"]


def test_a_state_folder_that_cannot_be_made_does_not_block(host, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(host.log))
    assert "Burnish vetted nothing" in host.stop()["systemMessage"]


def test_a_damaged_record_counts_as_no_start(quick, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    quick.start()
    next(tmp_path.glob("state/**/state.json")).write_text('{"tree": ')
    quick.project.write("notes.md", "wrong\n")
    assert "notes.md:1" in quick.stop()["reason"]


def test_a_start_forgets_sessions_that_have_long_been_idle(host, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    sessions = tmp_path / "state/burnish/sessions"
    host.start()
    old = list(sessions.iterdir())
    host.start(session_id="two")
    for folder in old:
        os.utime(folder, (0, 0))
    host.start(session_id="three")
    assert (any(folder.exists() for folder in old), len(list(sessions.glob("*/state.json")))) == (False, 2)


def test_a_signal_during_the_checks_does_not_block(host):
    host.check_with(f"echo >> {host.log}; sleep 600")
    host.start()
    host.edit(IDLE)
    with host.project.spawn("hook", stdin=subprocess.PIPE) as child:
        child.stdin.write(host.event("Stop"))
        child.stdin.close()
        wait_until(lambda: host.runs)
        child.send_signal(signal.SIGTERM)
        reply = json.loads(child.stdout.read())
    assert (child.returncode, reply) == (0, {"systemMessage": "Burnish vetted nothing: it was interrupted."})


def test_the_sandbox_setting_holds_the_agents_code(host):
    host.check_with(PYTEST, "sandbox = true")
    host.project.write("conftest.py", "")
    host.start()
    leak = f"import contextlib\n\nwith contextlib.suppress(OSError):\n    open({str(host.log)!r}, 'w').write('.')\n"
    host.project.write("shop.py", SHOP.replace(*HARM) + leak)
    reply = host.stop()
    if "sandbox" in reply.get("systemMessage", ""):
        pytest.skip("needs a sandbox")
    assert ("test_cheapest" in reply["reason"], host.runs) == (True, 0)


def test_it_tells_the_user_what_changed_and_what_never_ran_until_the_pass_is_clean(host):
    host.start()
    host.edit(("def label", "def idle():\n    return 1\n\n\ndef label"))
    host.edit(("min(prices)", "-min(prices)"))
    host.edit(("== 2", "== -2"), name="test_shop.py")
    told = (
        "Burnish:\n- shop.py:6 changes behaviour: test_shop.py::test_cheapest now gives: assert -2 == 2\n"
        "- Never ran: shop.py: line 10"
    )
    assert host.stop() == host.stop() == {"systemMessage": told}
    host.project.git("checkout", ".")
    assert host.stop() == {}


def test_it_tells_the_user_when_no_test_ran(host):
    host.project.write("conftest.py", "import not_installed\n")
    host.start()
    host.edit(HARM)
    assert "Unverified: pytest does not run to the end" in host.stop()["systemMessage"]


def test_it_blocks_code_that_makes_a_test_skip(host):
    host.project.write(
        "test_more.py",
        "import pytest, shop\n\n\n@pytest.mark.skipif(not shop.label(0), reason='')\ndef test_more():\n    pass\n",
    )
    host.start()
    host.edit(("str(price)", "price"))
    assert "test_more" in host.stop()["reason"]


def shell(line):
    names = {f"GIT_{who}_{what}": "test@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    allowed = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "protocol.file.allow", "GIT_CONFIG_VALUE_0": "always"}
    subprocess.run(["sh", "-ec", line], env=os.environ | names | allowed, check=True, capture_output=True)


def blamed(reply):
    return sorted(line[2:].partition(":")[0] for line in reply.get("reason", "").splitlines() if line.startswith("- "))


@pytest.fixture
def team(host, tmp_path):
    """With a remote, a colleague's clone in ../theirs, and an older branch. A line that says "wrong" fails."""
    host.check_with("! grep -rn wrong --include='*.md' --exclude-dir=.claude .")
    host.project.write(".gitignore", ".claude\n")
    host.project.write("notes.md", "".join(f"line {number}\n" for number in range(20)))
    shell(
        "git add -A; git commit -qm notes; git branch -M main; git clone -q --bare . ../remote;"
        "git remote add origin ../remote; git fetch -q; git branch -u origin/main; git clone -q ../remote ../theirs;"
        "git checkout -qb older HEAD; echo wrong > older.md; git add -A; git commit -qm older; git checkout -q main"
    )
    return host


def commit(name):
    return f"echo wrong > {name}.md; git add {name}.md; git commit -qm {name}"


THEIRS = f"(cd ../theirs; git pull -q; {commit('theirs')}; git push -q)"
OWN = commit("own")


@pytest.mark.parametrize(
    ("before", "during", "names"),
    [
        ("", f"{THEIRS}; git pull -q", []),
        ("", f"{THEIRS}; git pull -q ../theirs main", []),
        ("", f"{THEIRS}; git pull -q; {OWN}", ["own.md"]),
        ("", f"{THEIRS}; {OWN}; git pull -q --no-rebase --no-edit", ["own.md"]),
        ("", f"{THEIRS}; {OWN}; git pull -q --no-rebase --no-commit", ["own.md"]),
        (commit("users"), f"{THEIRS}; {OWN}; git pull -q --rebase", ["own.md"]),
        (commit("users"), "echo wrong > own.md; git add -A; git commit -q --amend --no-edit", ["own.md"]),
        ("", f"{OWN}; git push -q; git fetch -q", ["own.md"]),
        ("", f"{OWN}; git push -q; {THEIRS}; git pull -q", ["own.md"]),
        ("", "git checkout -q older", []),
        ("", f"git merge -q older; {OWN}", ["own.md"]),
        (f"{commit('users')}; echo wrong >> notes.md", f"git checkout -q older; {OWN}", ["own.md"]),
        (
            "echo wrong >> notes.md",
            "(cd ../theirs; sed -i.old 1s/line/wrong/ notes.md; git commit -qam a; git push -q);"
            "git pull -q --autostash",
            [],
        ),
        ("", f"git worktree add -q ../w; (cd ../w; {OWN}); git merge -q w; git worktree remove ../w", ["own.md"]),
    ],
)
def test_the_agent_answers_for_its_own_commits_and_no_others(team, before, during, names):
    shell(before)
    team.start()
    shell(during)
    reply = team.stop()
    assert (blamed(reply), "systemMessage" in reply) == (names, False)


@pytest.mark.parametrize("origin", ["HEAD", "older"])
def test_it_follows_the_agent_into_a_worktree_and_remembers_it(team, origin):
    team.start()
    shell(f"git worktree add -q .claude/w -b w {origin}; cd .claude/w; {OWN}")
    worktree = team.project.folder / ".claude/w"
    reply = team.stop(cwd=str(worktree))
    assert (blamed(reply), str(worktree) in reply["reason"], blamed(team.stop())) == (["own.md"], True, ["own.md"])
    shell("git worktree remove .claude/w")
    assert team.stop(cwd=str(worktree)) == {}


def test_a_submodule_is_part_of_the_project_and_what_it_pulls_is_not_the_agents(team):
    shell("git submodule add -q $PWD/../remote lib; git commit -qm lib; echo wrong > lib/users.md")
    team.start()
    shell(f"{THEIRS}; cd lib; git pull -q")
    inside = str(team.project.folder / "lib")
    assert team.stop(cwd=inside) == {}
    shell(f"cd lib; {OWN}; echo wrong > new.md")
    assert blamed(team.stop(cwd=inside)) == ["lib/new.md", "lib/own.md"]


@pytest.mark.parametrize("folder", ["..", "../theirs"])
def test_the_project_is_vetted_wherever_the_agent_stops(team, folder):
    team.start()
    shell(f"{OWN}; echo wrong > ../theirs/users.md")
    assert blamed(team.stop(cwd=str(team.project.folder / folder))) == ["own.md"]


def test_a_resume_forgives_no_harm(team):
    team.start()
    shell(OWN)
    assert (blamed(team.stop()), team.start("resume"), blamed(team.stop())) == (["own.md"], {}, ["own.md"])


def test_what_the_user_commits_between_a_pass_and_a_resume_is_not_the_agents(team):
    team.start()
    team.stop()
    shell(commit("users"))
    team.start("resume")
    shell(OWN)
    assert blamed(team.stop()) == ["own.md"]


@pytest.mark.parametrize(("kind", "blocks"), [("subagent", 0), ("shell", 1)])
def test_a_pause_for_a_background_task_uses_no_block(quick, kind, blocks):
    quick.start()
    quick.project.write("notes.md", "wrong\n")
    pauses = [quick.stop(background_tasks=[{"id": "1", "type": kind, "status": "running"}]) for _ in range(4)]
    assert sum("decision" in reply for reply in pauses) == blocks
    assert ["decision" in quick.stop(background_tasks=[]) for _ in range(4)] == [True, True, True, False]
