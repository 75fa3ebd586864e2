import json
import os
import pty
import signal
import subprocess
import sys
import threading

import pytest

from support.project import SPELL, is_running, wait_until
from support.server import in_turn, replacing

FIX = replacing("teh", "the")
KEYS = {"run", "passed", "stop", "error", "changed", "written", "text", "loss", "scores", "lessons", "rounds"}
KEYS |= {"fixed", "findings", "usage"}


@pytest.fixture(autouse=True)
def _draft(project):
    project.write("a.md", "See teh cat.\n\nWe recieve it.\n")


def test_the_account_follows_the_diff_and_progress_goes_elsewhere(project):
    ran = project.refine("a.md", "--check", SPELL, script=FIX, json=False)
    parts = (
        "-See teh cat.\n+See the cat.",
        "Fixed 1:",
        "a.md:3: recieve ==> receive",
        "Stopped (plateau)",
        "Cost: ",
    )
    positions = [ran.out.index(part) for part in parts]
    assert (ran.status, positions) == (1, sorted(positions))
    assert "Round 1: kept" in ran.err


@pytest.mark.parametrize("arguments", [["a.md"], ["gone.md"], ["a.md", "--rounds", "many"], ["a.md", "--wrong"], []])
def test_json_is_one_whole_object_on_every_ending(project, arguments):
    ran = project.refine(*arguments, "--check", SPELL, script=FIX)
    assert ran.json.keys() >= KEYS
    assert (ran.status, bool(ran.json["error"])) == ((1, False) if arguments == ["a.md"] else (2, True))


def test_several_files_are_one_draft(project):
    project.write("docs/b.md", "And teh dog.\n")
    project.write("c.md", "Fine.\n")
    ran = project.refine("a.md", "docs/b.md", "c.md", "./a.md", "--check", SPELL, "--rounds", "1", script=FIX)
    assert (ran.json["changed"], ran.json["loss"]) == (["a.md", "docs/b.md"], {"start": 3, "best": 1})
    assert project.read("docs/b.md") == "And the dog.\n"


def test_standard_input_comes_out_byte_for_byte(project):
    data = "Café: teh cat.\r\n\r\nEnd".encode("cp1252")
    ran = project.refine("-", "--check", SPELL, "--encoding", "cp1252", script=FIX, stdin=data, json=False)
    assert (ran.status, ran.data) == (0, data.replace(b"teh", b"the"))
    assert project.refine("-", "--check", SPELL, stdin=b"teh").json["text"] == "the"


def test_output_and_no_write_leave_the_input_alone(project):
    before = project.read("a.md")
    project.write("docs/b.md", "Fine.\n")
    assert not project.refine("a.md", "--check", SPELL, "--no-write", script=FIX).json["written"]
    assert project.refine("a.md", "--check", SPELL, "--output", "new/a.md").json["written"]
    project.refine("a.md", "docs/b.md", "--check", SPELL, "--output", "all")
    assert project.read("a.md") == before
    assert project.read("new/a.md") == project.read("all/a.md") == before.replace("teh", "the")
    assert project.read("all/docs/b.md") == "Fine.\n"


def test_output_names_a_first_draft(project):
    script = "Here you go:\n```python\nprint(1)\n```"
    ran = project.refine("--task", "- print 1", "--output", "one.py", "--check", "python one.py", script=script)
    assert (ran.status, ran.json["text"], project.read("one.py")) == (0, None, "print(1)\n")


def test_no_first_draft_writes_no_file(project):
    ran = project.refine("--task", "Go.", "--output", "new.md", "--check", SPELL, script="")
    assert (ran.status, (project.folder / "new.md").exists(), "empty" in ran.json["error"]) == (3, False, True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_a_request_writes_the_best_draft(project, server, number):
    release = threading.Event()
    server.script = in_turn(FIX, lambda call: release.wait(60) and "")
    with project.spawn("refine", "a.md", "--check", SPELL, *project.model, "--json") as child:
        wait_until(lambda: len(server.calls) == 2)
        child.send_signal(number)
        out, _ = child.communicate()
    release.set()
    assert (child.returncode, json.loads(out)["stop"]) == (130, "interrupted")
    assert project.read("a.md") == "See the cat.\n\nWe recieve it.\n"


def test_a_signal_during_a_check_ends_it(project, tmp_path):
    pid = tmp_path / "pid"
    with project.spawn("refine", "a.md", "--check", f"echo $$ > {pid}; sleep 600", "--no-sandbox") as child:
        wait_until(lambda: pid.exists() and pid.read_text())
        child.send_signal(signal.SIGINT)
        _, err = child.communicate()
    assert (child.returncode, "Traceback" in err) == (130, False)
    assert not is_running(int(pid.read_text()))


def on_a_terminal(project, *arguments, **environment):
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"} | environment
    with project.spawn(*arguments, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        try:
            while chunk := os.read(reader, 4096):
                shown += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(reader)
    return shown.decode()


def test_colour_is_for_terminals_and_users_text_stays_text(project, server):
    project.write("a.md", "[bold]See[/bold] :cat: teh \x1b]0;title\x07 cat.\n")
    server.script = FIX
    arguments = "refine", "a.md", "--check", SPELL, "--no-write", *project.model
    coloured = on_a_terminal(project, *arguments)
    piped = project.run(*arguments)
    assert "\x1b[7;32mthe\x1b[0m" in coloured
    assert "\x1b]" not in coloured
    for shown in (on_a_terminal(project, *arguments, NO_COLOR="1"), piped.out + piped.err):
        assert "\x1b" not in shown
        assert "+[bold]See[/bold] :cat: the \\x1b]0;title\\x07 cat." in shown
    assert "[bold]See[/bold] :cat: " in coloured


@pytest.mark.parametrize("arguments", [["--help"], ["refine", "--help"], ["refine", "a.md", "--check", "true"]])
def test_no_model_library_is_loaded_where_none_is_needed(project, arguments):
    program = "import sys; from burnish.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True).stdout.split()
    assert "burnish.cli.main" in loaded
    assert not {"pydantic_ai", "openai", "xllamacpp", "huggingface_hub", "numpy", "jsonschema"} & set(loaded)


def test_a_clean_draft_does_not_load_what_decides_on_candidates(project):
    project.write("a.md", "All is well.\n")
    program = "import sys; from burnish.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", program, "refine", "a.md", "--check", "true"]
    loaded = set(subprocess.run(command, capture_output=True, text=True).stdout.split())
    assert "burnish.loop" in loaded
    deciding = {"core.ratchet", "core.ties", "core.respelling", "text.syntax.changed_lines"}
    assert not {f"burnish.{module}" for module in deciding} & loaded
