"""All files or none, never over somebody's work, and no more readable than what they came from."""

import errno
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from burnish.core.errors import WriteError
from burnish.staging import Staged
from burnish.workspace.files.writing import Target, write
from burnish.workspace.scratch import Scratch

from support.project import SPELL, wait_until
from support.server import replacing

TYPO, RIGHT = "See teh cat.\n", "See the cat.\n"
FIX = "--check", SPELL, "--agent", "sed -i s/teh/the/ {files}"


def before_the_second_commit(monkeypatch, happen):
    commit, seen = Staged.commit, []

    def committing(staged):
        seen.append(staged)
        if len(seen) == 2:
            happen()
        commit(staged)

    monkeypatch.setattr(Staged, "commit", committing)


def test_ctrl_c_between_two_files_leaves_all_written_and_the_user_told(project, monkeypatch):
    paths = [project.write(f"d/{name}.md", TYPO) for name in "abc"]
    before_the_second_commit(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    ran = project.run("refine", "d", *FIX)
    assert (ran.status, "Wrote d/a.md" in ran.out, [path.read_text() for path in paths]) == (0, True, [RIGHT] * 3)


def test_a_program_gets_its_interrupt_once_all_files_are_written(project, monkeypatch):
    before_the_second_commit(monkeypatch, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        write({Target(Path(name), None): b"new" for name in "abc"})
    assert sorted(path.name for path in Path().iterdir()) == ["a", "b", "c"]


def test_where_one_file_cannot_be_replaced_those_before_it_are_put_back(project, monkeypatch):
    def refuse():
        raise OSError(errno.EBUSY, "busy")

    before_the_second_commit(monkeypatch, refuse)
    gone, busy = project.write("gone", "old"), project.write("busy", "old")
    gone.chmod(0o700)
    with pytest.raises(WriteError, match="cannot write busy"):
        write({Target(gone, b"old"): None, Target(Path("added"), None): b"new", Target(busy, b"old"): b"new"})
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"gone": "old", "busy": "old"}
    assert stat.S_IMODE(gone.stat().st_mode) == 0o700


def test_hard_links_and_extended_attributes_survive(project):
    linked, marked = project.write("a.md", TYPO), project.write("b.md", TYPO)
    Path("link").hardlink_to(linked)
    os.setxattr(marked, "user.origin", b"mine")
    os.utime(marked, (0, 0))
    assert project.run("refine", "a.md", "b.md", *FIX).status == 0
    assert (project.read("link"), marked.read_text(), os.getxattr(marked, "user.origin")) == (RIGHT, RIGHT, b"mine")
    assert marked.stat().st_mtime > 0


def test_a_write_leaves_another_runs_staging_file_alone(project):
    with Staged(Path("a")) as other:
        write({Target(Path("a"), None): b"new"})
        assert other.temporary.exists()


def test_an_edit_to_any_file_of_the_draft_stops_the_write(project):
    project.write("d/a.md", TYPO)
    project.write("d/b.md", "Fine.\n")

    def meanwhile(call):
        project.write("d/b.md", "Mine.\n")
        return replacing("teh", "the")(call)

    for ran in (project.refine("d", "--check", SPELL, script=meanwhile), project.run("apply")):
        assert (ran.status, "d/b.md has been edited" in ran.err, project.read("d/a.md")) == (3, True, TYPO)


def test_without_a_store_no_file_is_replaced_and_the_result_is_kept(project):
    project.write("a.md", TYPO)
    project.write(".burnish/store.db", "junk" * 2000)
    ran = project.run("refine", "a.md", *FIX)
    [kept] = Path(".burnish/unapplied").glob("*/a.md")
    assert (ran.status, project.read("a.md"), kept.read_text(), str(kept) in ran.err) == (3, TYPO, RIGHT, True)
    assert (project.run("refine", "a.md", *FIX, "--output", "b.md").status, project.read("b.md")) == (0, RIGHT)


def test_what_a_check_writes_is_never_kept_and_the_account_says_so(project):
    project.write("a.md", "Fine.  \n")
    ran = project.run("refine", "a.md", "--check", "sed -i 's/ *$//' {files}", "--agent", "true")
    assert (project.read("a.md"), "as a --fixer" in " ".join(ran.out.split())) == ("Fine.  \n", True)


def test_a_report_replaces_only_a_report_that_is_as_it_was_written(project):
    project.write("a.md", TYPO)
    project.run("refine", "a.md", *FIX)
    assert project.run("report", "--output", "r.md").status == 0
    project.run("undo")
    assert project.run("report", "--output", "r.md").status == 0
    edited = project.write("r.md", project.read("r.md") + "My remark.\n").read_text()
    assert (project.run("report", "--output", "r.md").status, project.read("r.md")) == (2, edited)


def test_every_output_of_a_private_file_is_private(project):
    project.write("a.md", TYPO).chmod(0o600)
    project.write("t.csv", f"text\n{TYPO}").chmod(0o640)
    project.write("there.md", "").chmod(0o644)
    for output in ("there.md", "new.md"):
        project.run("refine", "a.md", *FIX, "--output", output)
    project.run("report", "--output", "r.html")
    project.run("export", "--output", "out")
    for flags in ((), ("--rounds", "2")):
        project.run("batch", "t.csv", *FIX, *flags, "--output", "o.csv")
    expected = dict.fromkeys(("there.md", "new.md", "r.html", "out/a.md"), 0o600)
    expected |= dict.fromkeys(("o.csv", "o.csv.jsonl", "o.csv.jsonl.replaced"), 0o640)
    assert {name: stat.S_IMODE(Path(name).stat().st_mode) for name in expected} == expected


def test_a_table_made_from_json_lines_holds_no_formula(project):
    project.write_lines("i.jsonl", [{"text": "Fine.", "=name": "=1+1", "number": -3}])
    project.run("batch", "i.jsonl", *FIX, "--output", "o.csv")
    assert [line.split(",")[1:3] for line in project.read("o.csv").splitlines()] == [
        ["'=name", "number"],
        ["'=1+1", "-3"],
    ]


def test_the_next_run_clears_a_killed_runs_work_copy_and_no_live_one(project, tmp_path, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    project.write("a.md", "Fine.\n")
    project.write(".env", "A=1\n")
    live = Scratch(str(temporary))
    with project.spawn("refine", "a.md", "--check", "sleep 5") as killed:
        wait_until(lambda: list(temporary.rglob(".env")))
        killed.kill()
    subprocess.run([sys.executable, "-m", "burnish", "check", "a.md", "--check", "true"], check=True)
    assert list(temporary.iterdir()) == [live.path]
    live.close()


def test_endless_input_to_the_hook_and_an_endless_line_of_a_batch_are_refused(project):
    with Path("/dev/zero").open("rb") as endless, project.spawn("hook", stdin=endless) as hook:
        assert "larger than the limit for one file, 50 MB" in hook.communicate()[0]
    project.write("i.jsonl", b'{"text": "' + b"x" * (51 << 20))
    ran = project.run("batch", "i.jsonl", *FIX, "--output", "o.jsonl")
    assert (ran.status, "line 1 of i.jsonl is longer than the limit for one line, 50 MB" in ran.err) == (2, True)
