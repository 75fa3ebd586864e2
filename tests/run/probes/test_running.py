"""Probes in real processes: where they run, and what they cannot do."""

import asyncio
import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from burnish.core.decision import Difference
from burnish.core.probes import STOPPED, Printed, Probe
from burnish.report import probe_tests
from burnish.result import EditSummary
from burnish.run.probes.running import ProbeRunner
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.files.scope import Scope

from support.code import snapshot
from support.copies import draft_of
from support.measuring import measure
from support.project import PYTEST, ROOT

MODULES = ROOT / ".node" / "node_modules"


def printed(project, files, *programs, interpreter=None):
    """Run the programs on a draft of the first file, which the user's own folder has empty."""
    [path, *_] = files
    for name, text in (files | {path: ""}).items():
        project.write(name, text)

    async def run():
        with closing(WorkCopy(Scope(Path.cwd(), [path]), [path], [], lambda event: None)) as copy:
            runner, draft = ProbeRunner(copy, None), draft_of({path: files[path]})
            return [await runner.run(Probe(program, path), draft, interpreter) for program in programs]

    return asyncio.run(run())


def test_a_result_is_the_output_and_the_kind_of_ending(project):
    programs = "import m; print(m.X, 'é')", "print(1); {}['key']", "def (", "import sys; sys.exit(2)"
    assert printed(project, {"m.py": "X = 1\n"}, *programs) == [
        Printed("1 é"),
        Printed("1\nraises KeyError", "KeyError"),
        Printed("raises SyntaxError", "SyntaxError"),
        Printed("exits with 2"),
    ]


MEDDLING = """
import os, subprocess, tempfile
os.makedirs("made/deep")
for name in ("m.py", "data.txt", "new.txt", "made/x", f"{tempfile.gettempdir()}/left-by-a-probe"):
    open(name, "w").write("X = 2")
os.remove("other.txt")
subprocess.run("git -c user.name=a -c user.email=a@example.org commit -qam more".split())
print("done")
"""
LOOKING = """
import m, os, subprocess, tempfile
print(m.X, open("data.txt").read(), sorted({*os.listdir()} - {"__pycache__"}))
print(os.path.exists(f"{tempfile.gettempdir()}/left-by-a-probe"), subprocess.getoutput("git log --format=%s"))
"""


def test_a_probe_may_write_but_the_next_one_sees_none_of_it(project, either_way):
    files = {"m.py": "X = 1\n", "data.txt": "data", "other.txt": ""}
    for name, text in files.items():
        project.write(name, text)
    project.commit()
    first, meddled, second = printed(project, files, LOOKING, MEDDLING, LOOKING)
    assert (meddled.text, second) == ("done", first)
    assert first.text == "1 data ['.git', 'data.txt', 'm.py', 'other.txt']\nFalse start"
    assert set(snapshot(project)) == set(files)


FORKING = "import os, time\nfor _ in range(8): os.fork()\ntime.sleep(8)"
LINGERING = "import subprocess\nsubprocess.Popen(['sleep', '98765'], start_new_session=True, stdout=-3, stderr=-3)"


def test_a_probe_that_never_ends_prints_without_end_or_forks_is_stopped(project, either_way, monkeypatch):
    assert printed(project, {"m.py": ""}, FORKING, LINGERING) == [STOPPED, Printed("")]
    assert "sleep 98765" not in subprocess.getoutput("ps -eo args").split("\n")
    monkeypatch.setattr("burnish.run.probes.running.SECONDS", 1)
    assert printed(project, {"m.py": ""}, "while True: pass", "while True: print('x' * 99)") == [STOPPED] * 2


def test_a_probe_runs_as_the_tests_do_but_without_their_secrets(project, either_way, tmp_path):
    environment = tmp_path / "environment"
    subprocess.run(["python", "-m", "venv", "--without-pip", environment], check=True)
    test = (
        "import os, sys, unittest\nsys.path.append('vendor')\nclass T(unittest.TestCase):\n    def test(self): pass\n"
    )
    files = {"src/pkg/m.py": "X = 1\n", "src/pkg/__init__.py": "", "vendor/helper.py": "", "test_m.py": test}
    line = f"MODE=strict API_TOKEN=12345678abc {environment}/bin/python -m unittest"
    program = "import os, sys, helper, pkg.m\nprint(pkg.m.X, sys.prefix, *map(os.getenv, ['MODE', 'API_TOKEN']))"
    [result] = printed(project, files, program, interpreter=measure(project, line, files).interpreter)
    assert result.text == f"1 {environment} strict None"


def test_pytests_own_import_path_is_a_probes_too(project):
    files = {
        "m.py": "",
        "lib/helper.py": "X = 1",
        "pytest.ini": "[pytest]\npythonpath = lib",
        "test_m.py": "def test(): 0",
    }
    interpreter = measure(project, PYTEST, files).interpreter
    assert printed(project, files, "import helper; print(helper.X)", interpreter=interpreter) == [Printed("1")]


TYPED = {"src/m.ts": 'import { two } from "./two";\nexport const f = (x: number) => x * two;\n'}
TYPED["src/two.ts"] = "export const two: number = 2;\n"
UNTYPED = {name.replace(".ts", ".js"): text.replace(": number", "") for name, text in TYPED.items()}
BABEL = {".babelrc": json.dumps({"plugins": ["@babel/plugin-transform-modules-commonjs"]})}
IMPORTING = 'import { f } from "./src/m";\nconsole.log(await f(2));'
PROJECTS = {
    "node": ({"m.js": "exports.f = (x) => x * 2;\n"}, [], 'console.log(require("./m").f(2));'),
    "modules": ({"m.mjs": "export const f = (x) => x * 2;\n"}, [], IMPORTING.replace("src/m", "m.mjs")),
    "vitest": (TYPED, ["vitest"], IMPORTING),
    "tsx": (TYPED | {"package.json": '{"type": "module"}'}, ["tsx"], IMPORTING),
    "typescript": (TYPED, ["typescript"], IMPORTING),
    "babel": (UNTYPED | BABEL, ["@babel"], IMPORTING),
}


def install(project, *packages):
    if not (MODULES / "tsx").exists():
        pytest.skip("needs the programs that tests/programs.sh installs")
    (project.folder / "node_modules").mkdir()
    for package in packages:
        (project.folder / "node_modules" / package).symlink_to(MODULES / package)


@pytest.mark.parametrize("kind", PROJECTS)
def test_javascript_and_typescript_are_loaded_with_what_the_project_has(project, kind):
    files, packages, program = PROJECTS[kind]
    install(project, *packages)
    results = printed(project, files, program, f"{program}\nnull.x;")
    assert results == [Printed("4"), Printed("4\nraises TypeError", "TypeError")]


def test_neither_a_stack_nor_a_timer_of_the_projects_spoils_a_result(project):
    files = {"m.js": 'setInterval(() => {}, 500);\nexports.f = () => new Error("no");\n'}
    assert printed(project, files, 'console.log(require("./m").f());') == [Printed("Error: no")]


@pytest.mark.parametrize("command", ["node --test", "jest", "vitest run", "mocha probes.test.cjs"])
def test_probes_in_javascript_become_tests_for_the_projects_runner(project, command):
    install(project, "vitest")
    project.write("package.json", json.dumps({"scripts": {"test": command}}))
    difference = Difference(
        "probe", 'const m = require("./m");\nconsole.log(m.X, Math.random());', "1 <varies>", "2", False
    )
    edit = EditSummary(1, "m.js", 1, True, "fixes", "", differences=[difference])
    [(name, text)] = probe_tests.files_of_tests([edit], project.folder).items()
    project.write(name, text)
    env = os.environ | {"PATH": f"{MODULES / '.bin'}{os.pathsep}{os.environ['PATH']}"}
    for value in (1, 2):
        project.write("m.js", f"exports.X = {value};\n")
        done = subprocess.run(command, shell=True, env=env, capture_output=True, text=True)
        assert done.returncode == value - 1, done.stdout + done.stderr
