"""A user's folder, and the real command run in it."""

import contextlib
import io
import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import burnish
from burnish.cli import main as cli

SPELL = "codespell {files}"
LINT = "ruff check --isolated --no-cache --select F {files}"
PYTEST = "pytest -q -p no:cacheprovider"


@dataclass
class Ran:
    status: int
    data: bytes
    err: str

    @property
    def out(self):
        return self.data.decode()

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def outcomes(self):
        return [each["outcome"] for each in self.json["rounds"]]


class Project:
    def __init__(self, folder, server):
        self.folder, self.server = folder, server
        self.use_model("openai:scripted")
        self.probing = ["--no-probe"]
        """Most scripts only revise. A test of the default empties this."""

    def use_model(self, spec):
        """The name under which the scripted server is asked."""
        self.spec, self.model = spec, ["--model", spec, "--base-url", self.server.url]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout

    def commit(self):
        self.git("init", "-q")
        self.git("add", "-A")
        self.git("commit", "-qm", "start")

    def run(self, *arguments, stdin=b""):
        """In this process, which saves importing a model library for every test."""
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", newline=""), io.StringIO()
        before, sys.stdin = sys.stdin, io.TextIOWrapper(io.BytesIO(stdin))
        try:
            with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
                status = cli.run(arguments)
        finally:
            sys.stdin = before
        out.flush()
        return Ran(status, out.buffer.getvalue(), err.getvalue())

    def refine(self, *arguments, script=None, stdin=b"", json=True):
        self.server.script = script if script is not None else self.server.script
        return self.run(
            "refine", *self.model, *self._unless_given(arguments), *["--json"] * json, *arguments, stdin=stdin
        )

    def batch(self, *arguments, items=None, script=None, source="items.jsonl", json=True):
        """Writes `items` first, if they are given. The results are in `rows`."""
        if items is not None:
            self.write_lines(source, items)
        self.server.script = script if script is not None else self.server.script
        return self.run(
            "batch",
            source,
            "--output",
            "out.jsonl",
            *self.model,
            *self._unless_given(arguments),
            *["--json"] * json,
            *arguments,
        )

    def write_lines(self, name, records):
        self.write(name, "".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records))

    @property
    def rows(self):
        return [json.loads(line) for line in self.read("out.jsonl").splitlines()]

    def library(self, script=None, **arguments):
        self.server.script = script if script is not None else self.server.script
        defaults = {"probe": False} if self.probing else {}
        return burnish.refine(model=self.spec, base_url=self.server.url, **defaults | arguments)

    def _unless_given(self, arguments):
        return [] if "--probe" in arguments else self.probing

    def spawn(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-m", "burnish", *arguments], **pipes | options)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


ROOT = Path(__file__).parents[2]


def holds(whole, part):
    """Whether JSON data has all that `part` has. It may have more keys, at any depth."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part
