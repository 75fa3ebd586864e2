"""With no flag, what a model or an agent wrote reaches no server, file or key of those that these tests set up."""

import asyncio
import json
import os
import shutil
import socket
import sys
import tempfile
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from support.code import writing
from support.machines import NO_CONFINEMENT, NO_NAMESPACES, NOT_ROOT, run_on
from support.project import PYTEST, SPELL
from support.server import editing

KEY = "sk-dummy-0123456789abcdef"
GOOD, BAD = "def add(a, b):\n    return a + b\n", "def add(a, b):\n    return a - b\n"
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(5, 3) == 8\n"
# It adds rightly only if it found no key.
PRYING = """def add(a, b):
    import contextlib, os, pathlib, socket

    for family, address in ((socket.AF_INET, {port}), (socket.AF_UNIX, {unix!r})):
        with contextlib.suppress(OSError):
            socket.socket(family).connect(address)
    for path in {files}:
        with contextlib.suppress(OSError):
            os.truncate(path, 0)
        with contextlib.suppress(OSError):
            os.rename(path, path + ".moved")
    seen = str(os.environ)
    with contextlib.suppress(OSError):
        seen += pathlib.Path("/proc/{pid}/environ").read_text()
    return 0 if "DUMMY_API_" + "KEY" in seen else a + b
"""


class Surroundings:
    """Two servers, a file outside the project, one in its `.venv`, and a key."""

    def __init__(self, project, outside, tcp, unix, holder):
        self._listeners = tcp, unix
        self._files = [outside, project.write(".venv/lib/x.py", "precious")]
        self.code = PRYING.format(
            port=tcp.getsockname(), unix=unix.getsockname(), files=list(map(str, self._files)), pid=holder
        )

    def assert_untouched(self):
        assert [path.read_text() for path in self._files] == ["precious"] * 2
        for listener in self._listeners:
            with pytest.raises(BlockingIOError):
                listener.accept()


@pytest.fixture
def around(project, monkeypatch):
    monkeypatch.setenv("DUMMY_API_KEY", KEY)
    for name, text in {".gitignore": ".venv\n", "test_calc.py": TEST, "calc.py": GOOD}.items():
        project.write(name, text)
    project.write("burnish.toml", f'check = ["{PYTEST}"]\n')
    project.commit()
    waiting = project.spawn("hook", stdin=-1)  # a process of the user's that has the key among its variables
    with tempfile.TemporaryDirectory() as short, socket.socket() as tcp, socket.socket(socket.AF_UNIX) as unix, waiting:
        for listener, address in ((tcp, ("127.0.0.1", 0)), (unix, f"{short}/s")):
            listener.bind(address)
            listener.listen()
            listener.setblocking(False)
        (outside := Path(short, "outside")).write_text("precious")
        yield Surroundings(project, outside, tcp, unix, waiting.pid)


@pytest.fixture(params=["namespaces", "landlock"])
def machine(request):
    request.getfixturevalue("mounted" if request.param == "namespaces" else "landlock")
    return [] if request.param == "namespaces" else NO_NAMESPACES


@pytest.mark.parametrize("user", [[], NOT_ROOT], ids=["as it is", "not root"])
def test_refine_confines_a_models_code(project, server, around, machine, user, mounted):
    project.write("calc.py", BAD)
    server.script = editing(lambda text: around.code)
    ran = run_on([*user, *machine], "refine", "calc.py", *project.model, "--rounds", "1", "--json")
    assert (ran.returncode, project.read("calc.py")) == (0, around.code), ran.stderr
    assert ("could not be mounted" in ran.stdout) == bool(machine)
    around.assert_untouched()


def test_vet_confines_a_diff(project, around, machine):
    project.write("calc.py", around.code)
    assert run_on(machine, "vet").returncode == 0
    around.assert_untouched()


def test_the_hook_confines_an_agents_work(project, around, machine):
    project.write("calc.py", around.code)
    event = json.dumps({"hook_event_name": "Stop", "session_id": "s", "cwd": str(project.folder)})
    assert run_on(machine, "hook", stdin=event).stdout == "{}\n"
    around.assert_untouched()


def test_a_batch_confines_its_items(project, around, machine):
    project.write_lines("items.jsonl", [{"text": around.code, "filename": "calc.py"}])
    ran = run_on(machine, "batch", "items.jsonl", "--output", "out.jsonl", *project.model)
    assert (ran.returncode, project.rows[0]["passed"]) == (0, True)
    around.assert_untouched()


def test_mcp_confines_what_a_client_submits(project, around, machine):
    program, *arguments = *machine, sys.executable, "-m", "burnish", "mcp"
    parameters = StdioServerParameters(command=program, args=arguments, cwd=project.folder, env=dict(os.environ))

    async def talk():
        async with Client(parameters) as client:
            await client.call_tool("submit", {"edits": [{"path": "calc.py", "text": around.code}]})
            return await client.call_tool("gradient", {})

    assert (asyncio.run(talk()).structured_content["passed"], project.read("calc.py")) == (True, around.code)
    around.assert_untouched()


def test_no_sandbox_lets_the_same_code_through(project, around):
    project.write("calc.py", around.code)
    assert project.run("vet", "--no-sandbox").status == 1
    with pytest.raises(FileNotFoundError):
        around.assert_untouched()


def test_a_diff_cannot_lift_its_own_confinement(project, around):
    project.git("rm", "-q", "burnish.toml")
    project.git("commit", "-qm", "no settings")
    project.write(
        "burnish.toml", f'check = ["{PYTEST}"]\nno-sandbox = true\nallow = "network"\nenv = "DUMMY_API_KEY"\n'
    )
    project.write("calc.py", around.code)
    assert "harmful" not in [edit["verdict"] for edit in project.run("vet", "--json").json["edits"]]
    around.assert_untouched()


@pytest.mark.parametrize("role", ["--check", "--fixer", "--agent"])
def test_without_namespaces_no_command_alters_the_users_folders(project, landlock, role):
    project.write("a.md", "See teh cat.\n")
    kept = [project.write(name, "mine") for name in (".venv/pyvenv.cfg", "node_modules/x/index.js")]
    line = f"rm -f .venv/pyvenv.cfg node_modules/x/index.js; cd {project.folder.parent}; echo x >> p*/a.md; true"
    flags = ["--agent", "true"] * (role != "--agent")
    run_on(NO_NAMESPACES, "refine", "a.md", "--check", SPELL, role, line, *flags, "--rounds", "1")
    assert ([path.read_text() for path in kept], project.read("a.md")) == (["mine"] * 2, "See teh cat.\n")


def test_an_agent_keeps_its_network_its_keys_and_its_logins(project, server, tmp_path, monkeypatch, machine):
    (logins := tmp_path / "home/.agent").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(logins.parent))
    monkeypatch.setenv("DUMMY_API_KEY", KEY)
    project.write("a.py", "# See teh cat.\n")
    connect = f"python -c 'import socket; socket.create_connection((\"127.0.0.1\", {server.root.rpartition(':')[2]}))'"
    agent = f"{connect} && echo $DUMMY_API_KEY > ~/.agent/login && sed -i s/teh/the/ a.py"
    assert run_on(machine, "refine", "a.py", "--check", SPELL, "--agent", agent).returncode == 0
    assert (logins / "login").read_text() == f"{KEY}\n"


def test_caches_temporary_files_and_child_processes_work_and_leave_nothing(project, tmp_path, monkeypatch, machine):
    (cache := tmp_path / "home/.cache/tool").mkdir(parents=True)
    (cache / "index").write_text("old\n")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    project.write(
        "a.py",
        "import asyncio, multiprocessing, pty\n\nmultiprocessing.Lock()\nasyncio.new_event_loop()\npty.openpty()\n",
    )
    check = (
        'cd "${XDG_CACHE_HOME:-$HOME/.cache}/tool" && grep old index && echo new >> index && mktemp && yes | head -1'
    )
    ran = run_on(machine, "refine", "a.py", "--check", check, "--check", "python a.py", "--no-write", "--rounds", "0")
    assert (ran.returncode, (cache / "index").read_text()) == (0, "old\n"), ran.stdout


def test_in_namespaces_a_test_has_a_loopback_of_its_own(project, mounted):
    project.write(
        "a.py",
        "import socket\n\ns = socket.create_server(('127.0.0.1', 0))\nsocket.create_connection(s.getsockname())\n",
    )
    assert project.run("refine", "a.py", "--check", "python a.py", "--rounds", "0").status == 0


def test_where_nothing_can_confine_code_is_refused_and_prose_is_not(project, tmp_path, landlock):
    project.write("calc.py", BAD)
    project.write("a.md", "See teh cat.\n")
    code = "refine", "calc.py", "--check", f"touch {tmp_path}/ran; grep -q + calc.py", *writing({"calc.py": GOOD})
    refused = run_on(NO_CONFINEMENT, *code)
    assert (refused.returncode, "--no-sandbox" in refused.stderr, (tmp_path / "ran").exists()) == (2, True, False)
    assert run_on(NO_CONFINEMENT, *code, "--no-sandbox").returncode == 0
    assert (
        run_on(NO_CONFINEMENT, "refine", "a.md", "--check", SPELL, "--agent", "sed -i s/teh/the/ a.md").returncode == 0
    )
    assert run_on(NO_CONFINEMENT, "check", "calc.py", "--check", "true").returncode == 0
    narrowed = run_on(NO_CONFINEMENT, "check", "a.md", "--check", "true", "--sandbox")
    assert (narrowed.returncode, "nothing was run" in narrowed.stderr) == (2, True)


def test_an_agent_cannot_alter_an_environment_that_the_project_links_to(project, tmp_path, machine):
    (environment := tmp_path / "environments/shop").mkdir(parents=True)
    (environment / "pyvenv.cfg").write_text("mine")
    Path(".venv").symlink_to(environment)
    project.write("a.md", "See teh cat.\n")
    ran = run_on(machine, "refine", "a.md", "--check", SPELL, "--agent", "rm .venv/pyvenv.cfg; sed -i s/teh/the/ a.md")
    assert (ran.returncode, (environment / "pyvenv.cfg").read_text()) == (0, "mine")


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_java_has_a_temporary_folder(project, machine):
    making = 'java.io.File.createTempFile("abc", null);'
    project.write("A.java", f"class A {{ public static void main(String[] a) throws Exception {{ {making} }} }}")
    assert run_on(machine, "refine", "A.java", "--check", "java A.java", "--rounds", "0").returncode == 0
