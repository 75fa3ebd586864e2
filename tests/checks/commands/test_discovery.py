import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.checks.commands.discovery import suggestions

HOOKS = ".pre-commit-config.yaml"
PYTEST = ["python -m pytest -q", "else pytest -q", "else python -m unittest -v"]
PRE_COMMIT = "pre-commit run --all-files"


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """Only `python` is on the PATH, until a test adds more."""

    def install(name):
        (tmp_path / "bin" / name).touch(0o755)

    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    install("python")
    return install


def package(scripts=None, *installed):
    return {
        "package.json": json.dumps({"scripts": scripts, "devDependencies": dict.fromkeys(installed, "1")}, indent=2)
    }


def local(*names):
    return {f"node_modules/.bin/{name}": "" for name in names}


def found(project, files):
    for name, text in files.items():
        project.write(name, text)
    return [f"{'else ' * each.is_fallback}{each.check}" for each in suggestions(Path.cwd())]


PROJECTS = [
    ({}, []),
    ({"tests/test_a.py": ""}, PYTEST),
    ({"tox.ini": "[tox]\n[pytest]\n[flake8]\n"}, [*PYTEST, "flake8"]),
    ({"setup.cfg": "[tool:pytest]\n[mypy]  # strict\nfiles = a\n"}, [*PYTEST, "mypy"]),
    ({"pyproject.toml": "[tool.ruff.format]\n"}, ["ruff check --no-fix", "ruff format --check"]),
    ({"ruff.toml": "[format]\n"}, ["ruff check --no-fix", "ruff format --check"]),
    ({"pyproject.toml": "[tool.mypy]\n[tool.pyright]\n", "src/a.py": ""}, ["mypy src", "else pyright"]),
    ({"pyproject.toml": '[tool]\nmypy.files = "a"\nblack = {}\n'}, ["black --check .", "mypy"]),
    ({"mypy.ini": "[mypy]\n[other]\nfiles = a\n", ".pylintrc": ""}, ["pylint --recursive=y .", "mypy ."]),
    ({"ruff.toml": "", ".venv/bin/ruff": ""}, [".venv/bin/ruff check --no-fix"]),
    ({HOOKS: "hooks:\n- id: 'ruff'  # lint\n# - id: black\n"}, ["ruff check --no-fix", f"else {PRE_COMMIT}"]),
    ({HOOKS: "hooks:\n- name: Lint\n  id: flake8\n- id: blacken-docs\n"}, ["flake8", f"else {PRE_COMMIT}"]),
    ({HOOKS: "hooks: [{id: flake8, args: []}]\n"}, ["flake8", f"else {PRE_COMMIT}"]),
    (
        package({"test": "jest", "lint": "eslint .", "typecheck": "tsc"}),
        [f"npm run {n}" for n in ("test", "lint", "typecheck")],
    ),
    (package({"test": 'echo "Error: no test specified" && exit 1', "lint": ""}), []),
    (package({"pretest": "eslint .", "test": "npm run tests-only", "tests-only": "tape"}), ["npm run tests-only"]),
    (package() | {"eslint.config.js": ""} | local("eslint"), ["npx --no-install eslint ."]),
    (package(None, "typescript", "prettier") | {"tsconfig.json": ""}, ["tsc --noEmit", "prettier --check ."]),
    (package() | {"biome.json": ""}, ["biome check"]),
    ({"Cargo.toml": "[package]\n"}, ["cargo test", "cargo clippy", "cargo fmt --all --check"]),
    (
        {"Cargo.toml": "[workspace]\n"},
        ["cargo test --workspace", "cargo clippy --workspace", "cargo fmt --all --check"],
    ),
    ({"go.mod": "", ".golangci.yml": ""}, ["go test ./...", "go vet ./...", "golangci-lint run"]),
    ({"Makefile": "check:\n\ttrue\nlint: a\n"}, ["make check", "make lint"]),
    ({"Makefile": "lint test:\n"}, ["make test", "make lint"]),
    ({"Makefile": "test:\n", "makefile": "lint:\n", "GNUmakefile": "check:\n"}, ["make check"]),
    ({"go.mod": "", "Makefile": "test:\n"}, ["go test ./...", "go vet ./...", "else make test"]),
    ({".codespellrc": "", "typos.toml": ""}, ["codespell {files}", "typos --format brief"]),
    ({".vale.ini": "", ".proselintrc": ""}, ["vale --output=line .", "proselint check ."]),
    ({".markdownlint.json": ""}, ["markdownlint '**/*.md' '--ignore=**/node_modules/**'"]),
    ({".markdownlint-cli2.yaml": ""}, ["markdownlint-cli2 '**/*.md' '#**/node_modules'"]),
]


@pytest.mark.parametrize(("files", "checks"), PROJECTS)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")], ids=["clean", "windows"])
def test_checks_are_found_from_the_projects_files(project, files, checks, mark, line_end):
    assert found(project, {name: mark + text.replace("\n", line_end) for name, text in files.items()}) == checks


def test_fixers_come_with_their_checks(project):
    found(project, {"ruff.toml": "", "Cargo.toml": ""} | package({"lint": "eslint .", "lint:fix": "eslint --fix ."}))
    assert {each.check: each.fixer for each in suggestions(project.folder) if each.fixer} == {
        "ruff check --no-fix": "ruff check --fix",
        "npm run lint": "npm run lint:fix",
        "cargo fmt --all --check": "cargo fmt --all",
    }


@pytest.mark.parametrize(
    ("test", "alone"),
    [
        ("npm run lint && npm run unit", "npm run unit"),
        ("pnpm lint && pnpm typecheck && pnpm vitest run", "pnpm vitest run"),
        ("yarn -s lint && mocha 'test/*.js'", "npx --no-install mocha 'test/*.js'"),
        ("node --test && npm run lint", "node --test"),
        ("npm run build && mocha", None),
        ("npm run lint && npm run build && mocha", None),
        ("npm run lint -- --strict && mocha", None),
        ("npm run lint && mocha $npm_package_config_spec", None),
        ("npm run lint && mocha || true", None),
        ("npm run lint && NODE_ENV=test mocha", None),
    ],
)
def test_tests_are_taken_out_of_a_script_that_also_lints(project, test, alone):
    scripts = {"test": test, "lint": "eslint .", "typecheck": "tsc", "unit": "mocha", "build": "tsc"}
    tests = [alone, "else npm run test"] if alone else ["npm run test"]
    assert found(project, package(scripts) | local("mocha")) == [*tests, "npm run lint", "npm run typecheck"]


def test_a_script_with_a_step_before_it_is_run_whole(project):
    scripts = {"pretest": "tsc", "test": "npm run lint && node --test", "lint": "eslint ."}
    assert found(project, package(scripts)) == ["npm run test", "npm run lint"]


def test_a_package_of_a_workspace_uses_the_tools_above_it(project, monkeypatch, programs):
    programs("pnpm")
    for name in (".git/HEAD", "pnpm-lock.yaml", "node_modules/.bin/prettier", "a/index.js"):
        project.write(name, "")
    monkeypatch.chdir("a")
    text = package({"test": "jest"}, "prettier")["package.json"]
    assert found(project, {"a/package.json": text}) == ["pnpm run test", "npx --no-install prettier --check ."]


@pytest.mark.parametrize(
    ("manager", "files", "without", "with_it"),
    [
        ("yarn", package({"test": "jest"}) | {"yarn.lock": ""}, "npm run test", "yarn run test"),
        ("uv", {".flake8": "", "uv.lock": ""}, "flake8", "uv run flake8"),
    ],
)
def test_a_lock_file_chooses_the_manager_if_it_is_installed(project, programs, manager, files, without, with_it):
    assert found(project, files) == [without]
    programs(manager)
    assert found(project, files) == [with_it]


@pytest.mark.parametrize("name", ["package.json", "pyproject.toml", "Makefile"])
@pytest.mark.parametrize(
    "data", [b"\xff\x00", b"[" * 100_000, b"a = " + b"[" * 100_000], ids=["binary", "json", "toml"]
)
def test_a_damaged_file_does_not_hide_the_others(project, name, data):
    assert found(project, {name: data, ".flake8": ""}) == ["flake8"]


KEYS = st.sampled_from(["scripts", "dependencies", "test", "pretest", "lint", "fix", "prettier"])
WORDS = st.lists(st.sampled_from(["npm", "run", "lint", "test", "&&", "'", "\n", "\0", "\ud800", "é"])).map(" ".join)
VALUES = st.recursive(st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(VALUES | st.fixed_dictionaries({"scripts": st.fixed_dictionaries({"test": WORDS, "lint": WORDS})}))
def test_any_package_gives_only_commands_of_one_line(project, value):
    assert all(line.isprintable() for line in found(project, {"package.json": json.dumps(value)}))


TOML_KEYS = st.lists(st.sampled_from(["tool", "ruff", "format", "mypy", "files"]), max_size=3).map(".".join)


@given(st.lists(st.builds(str.format, st.sampled_from(["[tool.{}]", "[[tool.{}]]", "{} = 1", "{} = []"]), TOML_KEYS)))
def test_any_pyproject_reads_the_same_as_windows_saves_it(project, lines):
    clean = found(project, {"pyproject.toml": "\n".join(lines)})
    assert found(project, {"pyproject.toml": "\ufeff" + "\r\n".join(lines)}) == clean


MAKE_LINES = [
    "{}:",
    "{} : Makefile ; true",
    "other {}:\n\ttrue",
    "{} \\\n  other:",
    "{}: # a=b",
    "# {}:",
    "{} := a",
    "{} ::= a",
    "A = {}: b",
    "A = b \\\n{}: c",
    "{}: A = b",
    "{}-all:",
    "a/{}:",
    "other:\n\t{}: a",
    "define A\n{}:\nendef",
]
MAKE = shutil.which("make")


@pytest.mark.skipif(not MAKE, reason="needs make")
@given(st.lists(st.builds(str.format, st.sampled_from(MAKE_LINES), st.sampled_from(["test", "lint"])), max_size=4))
def test_the_targets_found_are_those_that_make_knows(project, lines):
    checks = found(project, {"Makefile": "\n".join(lines) + "\n"})
    known = [
        name for name in ("test", "lint") if not subprocess.run([MAKE, "-n", name], capture_output=True).returncode
    ]
    assert checks == [f"make {name}" for name in known]


@pytest.mark.parametrize(
    ("files", "programs"),
    [
        ({"CMakeLists.txt": "include(CTest)\n"}, ["cmake"]),
        ({"CMakeLists.txt": "project(a)\n"}, []),
        ({"pom.xml": "", "mvnw": ""}, ["./mvnw"]),
        ({"build.gradle.kts": "", "gradlew": ""}, ["./gradlew"]),
        ({"pom.xml": "", "build.gradle": ""}, ["mvn", "else"]),
    ],
)
def test_cmake_maven_and_gradle_are_found(project, files, programs):
    assert [line.split()[0] for line in found(project, files)] == programs


def test_flake8_is_kept_out_of_the_environment_and_keeps_its_own_exclusions(project):
    files = {".flake8": "[flake8]\nextend-exclude =\n    docs,  # made\n    old\nignore = E1\n", ".venv/pyvenv.cfg": ""}
    assert found(project, files) == ["flake8 --extend-exclude=docs,old,./.venv"]
