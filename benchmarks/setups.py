"""Do the checks judge the candidate, in projects that the real tools made, and leave the user's files alone?

Each project has two misspellings: one in a comment, and one in a string that a test needs as it is. An agent offers to
fix the one, and in a second run the other. Tools that are not on the PATH are installed into the cache folder.
"""

import argparse
import hashlib
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import timeit
from contextlib import chdir
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from burnish.workspace.confinement.mechanisms import mechanism
from burnish.workspace.confinement.policy import UNCONFINED, Policy

from common import ROOT, SPELL
from support.copies import work_copy

GOOD, BREAKING = ("recieve", "receive"), ("adress", "address")
PYTHON = '# We recieve orders here.\ndef key():\n    return "adress"\n'
PYTHON_TEST = 'from shop_keys import key\n\n\ndef test_key():\n    assert key() == "ad" + "ress"\n'
SCRIPT = '// We recieve orders here.\nexports.key = "adress";\n'
SCRIPT_TEST = 'require("node:test")("key", () => require("assert").equal(require("@shop/keys").key, "ad" + "ress"));\n'
PACKAGE = '[project]\nname = "shop-keys"\nversion = "1"\nrequires-python = ">=3.11"\n'
SETUPTOOLS = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'
POETRY = """[build-system]
requires = ["poetry-core"]
build-backend = "poetry.core.masonry.api"
[tool.poetry.group.dev.dependencies]
pytest = "*"
"""
UV_WORKSPACE = """[project]
name = "shop"
version = "1"
requires-python = ">=3.11"
dependencies = ["shop-keys", "pytest"]
[tool.uv]
workspace = {members = ["packages/*"]}
sources = {shop-keys = {workspace = true}}
"""
MAKEFILE = """test: build/test
\tbuild/test
build/test: build/keys.o test.c
\tcc -o $@ $^
build/keys.o: src/keys.c
\tmkdir -p build && cc -c -o $@ $<
"""
# The table makes the build folder too large to copy.
C_TEST = """#include <string.h>
const char *key(void);
char table[8 << 20] = {1};
int main(void) { return strcmp(key(), "ad" "ress") != 0; }
"""
HOOKS = """repos:
  - repo: local
    hooks:
      - {id: tests, name: tests, language: system, entry: python -B -m pytest -q, pass_filenames: false}
"""


@dataclass(frozen=True)
class Setup:
    draft: str
    text: str
    files: dict[str, str]
    install: str
    check: str


def python_package(settings, install, check, folder="src"):
    files = {"pyproject.toml": PACKAGE + settings, "tests/test_key.py": PYTHON_TEST}
    return Setup(f"{folder}/shop_keys/__init__.py", PYTHON, files, install, check)


def node_workspace(version, settings, install, check):
    app = {"name": "app", "dependencies": {"@shop/keys": version}, "scripts": {"test": "node --test"}}
    files = {
        "packages/keys/package.json": json.dumps({"name": "@shop/keys", "version": "1.0.0"}),
        "packages/app/package.json": json.dumps(app),
        "packages/app/key.test.js": SCRIPT_TEST,
    }
    return Setup("packages/keys/index.js", SCRIPT, files | settings, install, check)


PIP = "python -m venv .venv && .venv/bin/pip install -q pytest -e ."
RENAMED = '[tool.setuptools]\npackages = ["shop_keys"]\npackage-dir = {shop_keys = "lib/keys"}\n'
SETUPS = {
    "pip, editable": python_package(SETUPTOOLS, PIP, ".venv/bin/pytest -q"),
    "pip, editable by a finder": Setup(
        "lib/keys/__init__.py",
        PYTHON,
        {"pyproject.toml": PACKAGE + SETUPTOOLS + RENAMED, "tests/test_key.py": PYTHON_TEST},
        PIP,
        ".venv/bin/pytest -q",
    ),
    "uv workspace": Setup(
        "packages/keys/src/shop_keys/__init__.py",
        PYTHON,
        {
            "pyproject.toml": UV_WORKSPACE,
            "packages/keys/pyproject.toml": PACKAGE + SETUPTOOLS,
            "tests/test_key.py": PYTHON_TEST,
        },
        "uv sync -q",
        "uv run pytest -q",
    ),
    "poetry": python_package(POETRY, "poetry install -q", "poetry run pytest -q"),
    "npm workspace": node_workspace(
        "*", {"package.json": '{"workspaces": ["packages/*"]}'}, "npm install --no-audit", "npm test -w app"
    ),
    "pnpm workspace": node_workspace(
        "workspace:*",
        {"package.json": "{}", "pnpm-workspace.yaml": "packages: [packages/*]\n"},
        "pnpm install",
        "pnpm --filter app test",
    ),
    "cargo": Setup(
        "src/lib.rs",
        '// We recieve orders here.\npub fn key() -> &\'static str {\n    "adress"\n}\n',
        {
            "Cargo.toml": '[package]\nname = "keys"\nversion = "1.0.0"\nedition = "2021"\n',
            "tests/key.rs": '#[test]\nfn key() {\n    assert_eq!(keys::key(), concat!("ad", "ress"));\n}\n',
        },
        "cargo build -q",
        "cargo test",
    ),
    "make, with a build folder": Setup(
        "src/keys.c",
        '// We recieve orders here.\nconst char *key(void) {\n    return "adress";\n}\n',
        {"Makefile": MAKEFILE, "test.c": C_TEST},
        "make",
        "make test",
    ),
    "pre-commit": Setup(
        "shop_keys.py",
        PYTHON,
        {".pre-commit-config.yaml": HOOKS, "test_key.py": PYTHON_TEST},
        "pre-commit install",
        "pre-commit run",
    ),
}


def sh(line, folder):
    done = subprocess.run(line, shell=True, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"`{line}` failed:\n{done.stdout}{done.stderr}")


def install_tools(cache):
    cache.mkdir(parents=True, exist_ok=True)
    for tool in ("uv", "poetry", "pre-commit", "pnpm"):
        folder = cache / tool
        programs = folder / ("node_modules/.bin" if tool == "pnpm" else "bin")
        os.environ["PATH"] += f"{os.pathsep}{programs}"
        if shutil.which(tool):
            continue
        if tool == "pnpm":
            sh("npm install --no-audit --prefix pnpm pnpm@10", cache)
        else:
            sh(f"{shlex.quote(sys.executable)} -m venv {tool} && {tool}/bin/pip install -q {tool}", cache)


def make(setup, folder):
    ignored = ".venv\nnode_modules\ntarget\nbuild\n__pycache__\n*.egg-info\n"
    for name, text in {**setup.files, setup.draft: setup.text, ".gitignore": ignored}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    sh("git init -q && git add -A && git -c user.name=a -c user.email=a@example.org commit -qm start", folder)
    sh(f"{setup.install} && {setup.check}", folder)


def digests(folder, draft):
    """Of every file and link but the draft and Burnish's own store."""
    found = {}
    for path in folder.rglob("*"):
        if path == draft or ".burnish" in path.parts:
            continue
        if path.is_symlink():
            found[path] = path.readlink()
        elif path.is_file():
            found[path] = hashlib.sha256(path.read_bytes()).digest()
    return found


def offer(setup, folder, edit):
    """Whether the edit was written, and which other files changed, in the project or the environments beside it."""
    draft = folder / setup.draft
    draft.write_text(setup.text)
    before = digests(folder.parent, draft)
    checks = "--check", SPELL, "--check", setup.check
    agent = "--agent", f"perl -pi -e s/{edit[0]}/{edit[1]}/ {setup.draft}"
    command = [sys.executable, "-m", "burnish", "refine", setup.draft, *checks, *agent, "--rounds", "1", "--json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{setup.check}: {done.stderr}")
    changed = {path for path, _ in before.items() ^ digests(folder.parent, draft).items()}
    return edit[1] in draft.read_text(), changed


def cost_of_a_command(runs=40):
    """The median time that `true` takes in the work copy, unconfined and confined, and the copy's caveat."""
    times = []
    for policy in (UNCONFINED, Policy()):
        with work_copy(policy=policy) as (copy, run):
            line = "true pytest"  # it names a test runner, and so is confined in full
            times.append(statistics.median(timeit.repeat(partial(run, line), number=1, repeat=runs)))
    return " ms, ".join(f"{seconds * 1000:.0f}" for seconds in times) + " ms", copy.caveat


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the set-ups whose names start so; default: all")
    parser.add_argument("--cache", type=Path, default=ROOT / ".benchmarks" / "tools", help="where tools are installed")
    options = parser.parse_args()
    install_tools(options.cache.resolve())
    os.environ.pop("VIRTUAL_ENV", None)
    print(
        "| project | work copy | good edit | breaking edit | other files changed | a command, unconfined and confined |"
    )
    print("| --- " * 6 + "|")
    for name, setup in SETUPS.items():
        if not name.startswith(tuple(options.names or [""])):
            continue
        with tempfile.TemporaryDirectory() as top:
            folder = Path(top).resolve() / "project"
            os.environ["POETRY_VIRTUALENVS_PATH"] = str(folder.with_name("environments"))
            make(setup, folder)
            for no_mount in ("0", "1"):
                os.environ["BURNISH_NO_MOUNT"] = no_mount
                kept, changed = offer(setup, folder, GOOD)
                broken, changed_too = offer(setup, folder, BREAKING)
                with chdir(folder):
                    cost, caveat = cost_of_a_command()
                way = f"{'fallback' if caveat else 'mounted'}, {mechanism().kind}"
                good, breaking = "kept" if kept else "LOST", "WRITTEN" if broken else "refused"
                print(f"| {name} | {way} | {good} | {breaking} | {len(changed | changed_too)} | {cost} |", flush=True)
                for path in sorted(changed | changed_too)[:5]:
                    print(f"changed: {path}", file=sys.stderr)


if __name__ == "__main__":
    main()
