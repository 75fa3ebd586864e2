"""A scratch project and home, in which a real agent runs with nothing of the user's environment."""

import json
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from scripted import Model

from common import ROOT
from support.server import Server

RIGHT = "def area(width, height):\n    return width * height\n"
WRONG = RIGHT.replace("*", "+")
FILES = {
    "test_shapes.py": "from shapes import area\n\n\ndef test_area():\n    assert area(3, 4) == 12\n",
    "burnish.toml": 'check = ["pytest -q -p no:cacheprovider"]\n',
    ".gitignore": "__pycache__\n",
}
# It stands first on the PATH, and logs what passes between the agent and the hook.
SPY = """#!/bin/sh
[ "$1" = hook ] || exec {burnish} "$@"
{{ tee -a {log}/events; echo >> {log}/events; }} | {burnish} hook | tee -a {log}/replies
"""


def has_only_loopback():
    return [name for _, name in socket.if_nameindex()] == ["lo"]


class Bench:
    def __init__(self, folder, agent, programs, server):
        self.agent, self.model, self._folder = agent, server.script, folder
        self.project, self.home, spy = (folder / name for name in ("project", "home", "bin"))
        for each in (self.project, self.home, spy):
            each.mkdir()
        burnish = shlex.join([sys.executable, "-m", "burnish"])
        (spy / "burnish").write_text(SPY.format(burnish=burnish, log=shlex.quote(str(folder))))
        (spy / "burnish").chmod(0o755)
        path = spy, programs, Path(sys.executable).parent, Path(shutil.which("node")).parent, "/usr/bin", "/bin"
        self._variables = {
            "PATH": ":".join(map(str, path)),
            "HOME": str(self.home),
            "PYTHONPATH": str(ROOT / "src"),
            "PYTHONPYCACHEPREFIX": str(folder.parent / "bytecode"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            **{f"GIT_{who}_{what}": "a@example.org" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
            **agent.set_up(self.home, self.project, server.root),
        }

    def start_with(self, code, steps):
        self.model.steps = list(steps)
        for name, text in (FILES | {"shapes.py": code}).items():
            (self.project / name).write_text(text)
        self.run("git init -q").check_returncode()
        self.run(f"burnish init --hook {self.agent.name}").check_returncode()
        self.run("git add .").check_returncode()
        self.run("git commit -qm start").check_returncode()

    def run(self, line, given=""):
        options = {"cwd": self.project, "env": self._variables, "capture_output": True, "text": True, "timeout": 600}
        self.last = subprocess.run(shlex.split(line), input=given, **options)
        return self.last

    @property
    def code(self):
        return (self.project / "shapes.py").read_text()

    def logged(self, name):
        """The hook's `events` or `replies`."""
        path = self._folder / name
        return [json.loads(line) for line in path.read_text().splitlines() if line] if path.exists() else []


@contextmanager
def bench(scratch, agent, programs):
    if not has_only_loopback():
        sys.exit("The agents run only where there is no network but loopback.")
    with Server(Model()) as server:
        yield Bench(Path(tempfile.mkdtemp(dir=scratch)).resolve(), agent, programs, server)
