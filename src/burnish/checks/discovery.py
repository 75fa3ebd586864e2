"""Find a project's checks and fixers from its own files. Nothing here runs any of them."""

import json
import re
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from burnish.checks.formats.output import dig
from burnish.text.file_types import is_test
from burnish.workspace.listing import files_in

Role = Literal["tests", "lint", "types", "format", "prose"]


@dataclass(frozen=True)
class Suggestion:
    role: Role
    check: str
    source: str
    """What in the project points to it."""
    fixer: str | None = None
    is_fallback: bool = False
    """It is wanted only if no check of its role before it can run."""


def suggestions(folder: Path) -> list[Suggestion]:
    """List what the project seems to use, with each fallback after what it stands in for."""
    project = _Project(folder)
    return [each for find in (_python, _javascript, _rust, _go, _prose, _wrappers) for each in find(project)]


class _Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def text(self, name: str) -> str:
        with suppress(OSError):
            return (self.folder / name).read_text("utf-8-sig", "replace")
        return ""

    def first(self, *patterns: str) -> str | None:
        """The name of the first file here that matches one of the patterns."""
        return next((path.name for pattern in patterns for path in sorted(self.folder.glob(pattern))), None)

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        with suppress(ValueError):
            return tomllib.loads(self.text("pyproject.toml"))
        return {}

    def set_up_in(self, tool: str, *own_files: str) -> str | None:
        """The file that holds a Python tool's settings."""
        if dig(self.pyproject, dict, "tool", tool) is not None:
            return "pyproject.toml"
        shared = (
            name for name in ("setup.cfg", "tox.ini") if re.search(rf"(?m)^\[(?:tool:)?{tool}\]", self.text(name))
        )
        return self.first(*own_files) or next(shared, None)

    def hook(self, name: str) -> str | None:
        """The settings of pre-commit, if they run this hook."""
        found = re.search(rf"(?m)\bid: *['\"]?(?:{name})['\"]?\s*(?:#.*)?$", self.text(".pre-commit-config.yaml"))
        return ".pre-commit-config.yaml" if found else None

    def program(self, name: str) -> str:
        """How to start a Python tool in the project's own environment."""
        for environment in (".venv", "venv"):
            if (self.folder / environment / "bin" / name).exists():
                return f"{environment}/bin/{name}"
        for manager in ("uv", "poetry", "pdm"):
            if self.first(f"{manager}.lock") and shutil.which(manager) and not shutil.which(name):
                return f"{manager} run {name}"
        return "python3" if name == "python" and not shutil.which(name) else name


def _python(project: _Project) -> Iterator[Suggestion]:
    run = project.program
    tests = (name for name in files_in(project.folder, project.folder) if name.endswith(".py") and is_test(name))
    if source := project.set_up_in("pytest", "pytest.ini", "pytest.toml", "conftest.py") or next(tests, None):
        yield Suggestion("tests", f"{run('python')} -m pytest -q", source)
        yield Suggestion("tests", f"{run('pytest')} -q", source, is_fallback=True)
        yield Suggestion("tests", f"{run('python')} -m unittest -v", source, is_fallback=True)
    if source := project.set_up_in("ruff", "ruff.toml", ".ruff.toml") or project.hook("ruff|ruff-check"):
        yield Suggestion("lint", f"{run('ruff')} check --no-fix", source, f"{run('ruff')} check --fix")
    has_format = dig(project.pyproject, dict, "tool", "ruff", "format") is not None
    if source := project.hook("ruff-format") or ("pyproject.toml" if has_format else None):
        yield Suggestion("format", f"{run('ruff')} format --check", source, f"{run('ruff')} format")
    if source := project.set_up_in("black") or project.hook("black"):
        yield Suggestion("format", f"{run('black')} --check .", source, f"{run('black')} .", is_fallback=True)
    if source := project.set_up_in("flake8", ".flake8") or project.hook("flake8"):
        yield Suggestion("lint", run("flake8"), source)
    code = "src" if (project.folder / "src").is_dir() else "."
    if source := project.set_up_in("pylint", ".pylintrc", "pylintrc"):
        yield Suggestion("lint", f"{run('pylint')} --recursive=y {code}", source, is_fallback=True)
    if source := project.set_up_in("mypy", "mypy.ini", ".mypy.ini"):
        names_its_files = re.search(r"(?m)^(?:files|packages|modules) *=", _section(project.text(source), "mypy"))
        yield Suggestion("types", run("mypy") if names_its_files else f"{run('mypy')} {code}", source)
    if source := project.set_up_in("pyright", "pyrightconfig.json"):
        yield Suggestion("types", run("pyright"), source, is_fallback=True)


def _section(text: str, tool: str) -> str:
    found = re.search(rf"(?ms)^\[(?:tool\.)?{tool}\]\s*$(.*?)(?=^\[|\Z)", text)
    return found[1] if found else ""


def _javascript(project: _Project) -> Iterator[Suggestion]:
    try:
        package = json.loads(project.text("package.json"))
    except ValueError:
        return
    scripts = dig(package, dict, "scripts") or {}
    installed = {**(dig(package, dict, "dependencies") or {}), **(dig(package, dict, "devDependencies") or {})}
    locks = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock*"}
    manager = next((name for name, lock in locks.items() if project.first(lock) and shutil.which(name)), "npm")

    def script(names: Sequence[str]) -> str | None:
        name = next((name for name in names if name in scripts and "no test specified" not in str(scripts[name])), None)
        return name and f"{manager} run {name}"

    # Where `test` lints first, old lint would keep the tests from running.
    if line := script(("tests-only", "test:unit", "test") if "pretest" in scripts else ("test", "test:unit")):
        yield Suggestion("tests", line, "package.json")
    if line := script(("lint",)):
        yield Suggestion("lint", line, "package.json", script(("lint:fix", "lint-fix", "fix")))
    elif source := project.first("eslint.config.*", ".eslintrc*"):
        yield Suggestion("lint", _npx("eslint ."), source, _npx("eslint --fix ."))
    elif source := project.first("biome.json*"):
        yield Suggestion("lint", _npx("biome check"), source, _npx("biome check --write"))
    if line := script(("typecheck", "type-check", "check-types", "test:types")):
        yield Suggestion("types", line, "package.json")
    elif project.first("tsconfig.json") and "typescript" in installed:
        yield Suggestion("types", _npx("tsc --noEmit"), "tsconfig.json")
    if "prettier" in installed and "prettier" not in str(scripts.get("lint")):
        yield Suggestion("format", _npx("prettier --check ."), "package.json", _npx("prettier --write ."))


def _npx(line: str) -> str:
    return f"npx --no-install {line}"


def _rust(project: _Project) -> Iterator[Suggestion]:
    if project.first("Cargo.toml"):
        scope = " --workspace" if re.search(r"(?m)^\[workspace", project.text("Cargo.toml")) else ""
        yield Suggestion("tests", f"cargo test{scope}", "Cargo.toml")
        yield Suggestion("lint", f"cargo clippy{scope}", "Cargo.toml")
        yield Suggestion("format", "cargo fmt --all --check", "Cargo.toml", "cargo fmt --all")


def _go(project: _Project) -> Iterator[Suggestion]:
    if project.first("go.mod"):
        yield Suggestion("tests", "go test ./...", "go.mod")
        yield Suggestion("lint", "go vet ./...", "go.mod", "gofmt -w .")
        if source := project.first(".golangci.*"):
            yield Suggestion("lint", "golangci-lint run", source)


def _prose(project: _Project) -> Iterator[Suggestion]:
    if source := project.set_up_in("codespell", ".codespellrc") or project.hook("codespell"):
        codespell = project.program("codespell")
        yield Suggestion("prose", f"{codespell} {{files}}", source, f"{codespell} -w {{files}}")
    if source := project.first("_typos.toml", "typos.toml", ".typos.toml"):
        yield Suggestion("prose", "typos --format brief", source, "typos -w")
    if source := project.first(".vale.ini", "_vale.ini"):
        yield Suggestion("prose", "vale --output=line .", source)
    if source := project.first(".markdownlint*"):
        name = "markdownlint-cli2" if "cli2" in source else "markdownlint"
        line = f"npx --no-install {name}" if (project.folder / "node_modules/.bin" / name).exists() else name
        yield Suggestion("prose", f"{line} '**/*.md'", source, f"{line} --fix '**/*.md'")
    if source := project.first(".proselintrc*", "proselint.json"):
        yield Suggestion("prose", f"{project.program('proselint')} check .", source)


def _wrappers(project: _Project) -> Iterator[Suggestion]:
    """Make and pre-commit mostly run the same tools again, so they stand in only where none of those ran."""
    if source := project.first("GNUmakefile", "Makefile", "makefile"):
        targets = set(re.findall(r"(?m)^([\w-]+) *:(?!=)", project.text(source)))
        if target := next((name for name in ("test", "tests", "check") if name in targets), None):
            yield Suggestion("tests", f"make {target}", source, is_fallback=True)
        if "lint" in targets:
            yield Suggestion("lint", "make lint", source, is_fallback=True)
    if source := project.first(".pre-commit-config.yaml"):
        yield Suggestion("lint", f"{project.program('pre-commit')} run --all-files", source, is_fallback=True)
