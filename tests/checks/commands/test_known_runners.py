"""Real test runners through the real command: each test has its own verdict, and reruns are narrowed."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from burnish.checks.commands import invocation, known_runners

from support.project import PYTEST, ROOT, SPELL
from support.server import replacing

MODULES = ROOT / ".node" / "node_modules"
CALC = """// We recieve numbers here.
exports.add = (a, b) => {
  return a - b;
};

exports.half = (a) => {
  return a / 3;
};

exports.key = () => {
  return "adress";
};
"""
TESTS = """const assert = require("node:assert");
const calc = require("../calc.js");
const ran = (name) => require("node:fs").appendFileSync(process.env.RAN, name + "\\n");
describe("calc", () => {
  describe("sums (of two) [x]", () => {
    it("adds $(touch pwned) 'it' `now` (5 ms)", () => { ran("add"); assert.equal(calc.add(1, 2), 3); });
  });
  it("twin", () => { ran("key"); assert.equal(calc.key(), "ad" + "ress"); });
  it("twin", () => { ran("half"); assert.equal(calc.half(4), 2); });
  it("idle", () => { ran("idle"); console.log({ a: [1], now: Date.now(), text: "x".repeat(80) }); });
  it.skip("skipped", () => {});
});
"""
ASKED = ["vitest run --globals", "npm test"]
UNASKED = [
    "jest | cat",
    "vitest run --globals; exit $?",
    "vitest run --globals --reporter=tap",
    "mocha",
]


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """Gives the names that the tests have logged."""
    monkeypatch.setenv("RAN", str(tmp_path / "ran"))
    return lambda: (tmp_path / "ran").read_text().split()


@pytest.fixture
def js(project, monkeypatch, ran):
    if not (MODULES / ".bin" / "vitest").exists():
        pytest.skip("needs the runners that tests/programs.sh installs")
    monkeypatch.setenv("PATH", f"{MODULES / '.bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("npm_config_update_notifier", "false")
    project.write("package.json", json.dumps({"scripts": {"test": "jest"}}))
    project.write("calc.js", CALC)
    project.write("test/calc.test.js", TESTS)
    project.write("test/other.test.js", 'it("twin", () => {});\n')
    return project


def offer(project, path, text, *arguments):
    """One round, in which an agent writes this text."""
    candidate = project.folder.parent / "candidate"
    candidate.write_text(text)
    return project.run("refine", path, "--json", "--rounds", "1", "--agent", f"cp {candidate} {path}", *arguments)


@pytest.mark.parametrize("check", ASKED + UNASKED)
def test_fixing_one_of_two_tests_is_kept_and_breaking_a_third_is_not(js, ran, check):
    fixed = CALC.replace("a - b", "a + b")
    result = offer(js, "calc.js", fixed.replace("adress", "address"), "--check", check, "--no-sandbox").json
    assert js.read("calc.js") == fixed
    assert (len(result["fixed"]), len(result["findings"]), result["flaky"]) == (1, 1, [])
    assert (ran().count("idle") < ran().count("add")) == (check in ASKED)


@pytest.mark.parametrize("check", ["jest | cat", "vitest run --globals"])
def test_the_other_tests_are_gates_beside_a_file_that_does_not_load(js, check):
    js.write("test/calc.test.js", TESTS.replace("twin", "keys", 1))
    js.write("test/broken.test.js", 'require("./absent.js");\n')
    fixed = CALC.replace("a - b", "a + b").replace("/ 3", "/ 2")
    result = offer(js, "calc.js", fixed.replace("adress", "address"), "--check", check, "--no-sandbox").json
    assert js.read("calc.js") == fixed
    assert "test/broken.test.js" in [finding["rule"] for finding in result["findings"]]


@pytest.mark.parametrize("check", ["jest", "mocha"])
def test_failures_that_a_syntax_error_hid_are_not_its_fixs_doing(js, check):
    js.write("calc.js", CALC.replace("(a) =>", "(a =>"))
    offer(js, "calc.js", CALC, "--check", check)
    assert js.read("calc.js") == CALC


RUST = """pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

pub fn half(a: i32) -> i32 {
    a / 3
}

pub fn key() -> &'static str {
    "adress"
}
"""
RUST_TESTS = """use std::io::Write;
fn ran(name: &str) {
    let log = std::fs::OpenOptions::new().append(true).create(true).open(std::env::var("RAN").unwrap());
    log.unwrap().write_all(format!("{name}\\n").as_bytes()).unwrap();
}
#[test] fn add() { ran("add"); assert_eq!(ex::add(1, 2), 3); }
#[test] fn half() { assert_eq!(ex::half(4), 2); }
#[test] fn key() { assert_eq!(ex::key(), concat!("ad", "ress")); }
#[test] fn idle() { ran("idle"); }
"""
GO = """package ex

func Add(a, b int) int {
\treturn a - b
}

func Half(a int) int {
\treturn a / 3
}

func Key() string {
\treturn "adress"
}
"""
GO_TESTS = """package ex
import ("os"; "testing")
func ran(name string) {
    log, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
    log.WriteString(name + "\\n")
}
func TestAdd(t *testing.T) { t.Run("a|b (c", func(t *testing.T) { ran("add"); if Add(1, 2) != 3 { t.Error("no") } }) }
func TestHalf(t *testing.T) { if Half(4) != 2 { t.Error("no") } }
func TestKey(t *testing.T) { if Key() != "ad" + "ress" { t.Error("no") } }
func TestIdle(t *testing.T) { ran("idle") }
"""
CRATE = {
    "src/lib.rs": RUST,
    "tests/all.rs": RUST_TESTS,
    "tests/again.rs": "#[test] fn add() {}\n",
    "Cargo.toml": '[package]\nname = "ex"\nversion = "0.1.0"\nedition = "2021"\n',
}


@pytest.mark.parametrize(
    ("program", "check", "files"),
    [
        ("cargo", "cargo test --offline", CRATE),
        ("cargo-nextest", "cargo nextest run --offline", CRATE),
        ("go", "go test ./...", {"ex.go": GO, "ex_test.go": GO_TESTS, "go.mod": "module example.org/ex\n"}),
    ],
)
def test_compiled_tests_are_rerun_alone(project, ran, program, check, files):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    for name, text in files.items():
        project.write(name, text)
    path, text = next(iter(files.items()))
    fixed = text.replace("a - b", "a + b")
    result = offer(project, path, fixed.replace("adress", "address"), "--check", check, "--no-sandbox").json
    assert (project.read(path), len(result["findings"]), result["flaky"]) == (fixed, 1, [])
    assert ran().count("idle") < ran().count("add")


SUBTESTS = """import unittest
from calc import add
class T(unittest.TestCase):
    def test_add(self):
        add(0, 0)
        for n in range(4):
            with self.subTest(n=n, made=object()):
                self.assertEqual(add(n, 1), n + 1)
"""
PYTHON_RUNNERS = [PYTEST, f"{PYTEST} -rN", f"{PYTEST} -p no:junitxml", "python -m unittest", "python -m unittest -v"]


@pytest.mark.parametrize("check", PYTHON_RUNNERS)
def test_a_subtest_that_passed_may_not_fail(project, check):
    code = 'WORD = "recieve"\n\n\ndef add(a, b):\n    return a + b if a < (2 if WORD[3] == "i" else 1) else 0\n'
    project.write("calc.py", code)
    project.write("test_calc.py", SUBTESTS)
    project.refine("calc.py", "--check", SPELL, "--check", check, script=replacing("recieve", "receive"))
    assert project.read("calc.py") == code


@pytest.mark.parametrize("check", PYTHON_RUNNERS)
def test_fixing_one_of_two_subtests_is_progress(project, check):
    code = "def add(a, b):\n    return a + b if a < 2 else 0\n"
    project.write("calc.py", code)
    project.write("test_calc.py", SUBTESTS)
    result = offer(project, "calc.py", code.replace("2", "3"), "--check", check).json
    assert (project.read("calc.py"), len(result["findings"]), result["flaky"]) == (code.replace("2", "3"), 1, [])


def test_a_subtest_that_its_tests_own_failure_hid_is_no_harm(project):
    code = "def add(a, b):\n    return a + b if a < 3 else 0\n"
    project.write("calc.py", code.replace("a + b", "a + b + 0 // b"))
    project.write("test_calc.py", SUBTESTS + "    def test_zero(self):\n        add(0, 0)\n")
    offer(project, "calc.py", code, "--check", PYTEST)
    assert project.read("calc.py") == code


def test_a_test_that_is_absent_from_its_rerun_is_not_flaky(project, tmp_path):
    count = tmp_path / "count"
    project.write("a.py", "VALUE = 1\n")
    project.write(
        "test_a.py",
        f"import a, os, pytest\nopen({str(count)!r}, 'a').write('x')\n"
        f"@pytest.mark.parametrize('run', [os.path.getsize({str(count)!r})])\n"
        "def test_value(run): assert a.VALUE == 2\n",
    )
    ran = project.refine("a.py", "--check", PYTEST, "--rounds", "1", script=replacing("1", "3"))
    assert (ran.status, ran.json["flaky"]) == (1, [])


def test_a_runner_that_refuses_the_added_arguments_is_run_as_written(project, tmp_path):
    jest = tmp_path / "jest"
    jest.write_text('#!/bin/sh\n[ $# = 0 ] || { echo "Unknown option: $1"; exit 1; }\n')
    jest.chmod(0o755)
    project.write("a.js", "1;\n")
    assert project.run("check", "a.js", "--check", str(jest)).status == 0


def added(line, only=(), **scripts):
    call = invocation.sole_call(line, Path("/p"), lambda path: json.dumps({"scripts": scripts}))
    return known_runners.request(call, Path("r.json"), only)


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("npx jest --ci 2>&1", ["--json"]),
        ("cd web && CI=1 node --experimental-vm-modules node_modules/jest/bin/jest.js", ["--json"]),
        ("pnpm exec vitest run", ["--reporter=default"]),
        ("npm --prefix web run --silent unit", ["--", "--json"]),
        ("npm t -- --ci", ["--json"]),
        ("yarn test", ["--json"]),
    ],
)
def test_a_runner_is_asked_through_what_launches_it(line, start):
    request = added(line, test="cross-env A=b jest", unit="jest")
    assert (request.arguments[: len(start)], request.selectable) == (start, True)


@pytest.mark.parametrize(
    "line",
    [
        "jest && eslint .",
        "jest | tee log",
        "jest # all",
        "jest $FLAGS",
        "sh -c jest",
        "node scripts/jest.js",
        "npm run both",
        "npm test --workspaces",
        "npx --workspaces jest",
        "pnpm -r exec jest",
        "npm exec jest",
        "jest --json",
        "jest -t sums",
        "jest --shard=1/2",
        "go test -run TestA",
        "go vet ./...",
        "cargo test sums",
        "cargo test -- --skip slow",
    ],
)
def test_a_command_that_cannot_be_narrowed_for_certain_runs_whole(line):
    assert not added(line, ["a.test.js > add"], test="jest", both="tsc && jest").selectable


def test_biome_is_asked_for_all_its_findings():
    assert added("npx @biomejs/biome lint .").arguments == ["--max-diagnostics=50000"]


@pytest.mark.parametrize("title", ["$(touch x); `y` {files}", "a.*(b|[", "--bail", "größe > 日本 😀 x", "twin #2"])
def test_a_title_reaches_the_runner_as_words_that_match_it(title):
    pattern = added("jest", [f"a.test.js > {title}"]).arguments[2].removeprefix("--testNamePattern=")
    assert re.fullmatch(r"\(\?:\w+(?:\\W\+\w+)*\)", pattern)
    assert re.search(pattern, title.replace(" > ", " "))


@pytest.mark.parametrize(
    ("line", "name"), [("jest", "a.test.js"), ("jest", "a.test.js > …"), ("cargo test", "src/lib.rs - add")]
)
def test_every_test_runs_where_one_cannot_be_chosen_by_name(line, name):
    assert added(line, [name, "b.test.js > b"]) == added(line)
