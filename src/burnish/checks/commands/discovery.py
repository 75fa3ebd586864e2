"""Find a project's checks and fixers from its own files. Nothing here runs any of them."""

import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from burnish.checks.output.base import dig
from burnish.text.file_types import is_test
from burnish.workspace.files.listing import files_in
from burnish.workspace.mirror import entries_of, is_dependency
from burnish.workspace.project import project_root

Role = Literal["tests", "lint", "types", "format", "prose"]
_SCRIPT_CALL = re.compile(r"(?:npm|pnpm|yarn|bun)(?: (?:-s|--silent|run|run-script))* ([\w:.-]+)")
# One command, which means the same outside package.json: it sets and reads no variable.
_PLAIN_COMMAND = re.compile(r"""[\w.-]+(?: +(?:[\w@%+=:,./*-]|'[\w ,./*{}-]*'|"[\w ,./*{}-]*")+)*""", re.ASCII)


@dataclass(frozen=True)
class Suggestion:
    role: Role
    check: str
    source: str
    """The file in the project that suggests this check."""
    fixer: str | None = None
    is_fallback: bool = False
    """Whether to use this check only if no earlier one with the same role can run."""


def suggestions(folder: Path) -> list[Suggestion]:
    """List what the project seems to use, with each fallback after what it stands in for."""
    project = _Project(folder)
    found: list[Suggestion] = []
    for find in (_python, _javascript, _rust, _go, _cmake, _java, _prose, _wrappers):
        for each in find(project):
            has_rival = any(other.role == each.role for other in found)
            found.append(each if has_rival else replace(each, is_fallback=False))
    return found


def damaged_manifests(folder: Path) -> Iterator[str]:
    """Say which manifests cannot be parsed, since they give no suggestion."""
    project = _Project(folder)
    for name, parse in (("package.json", json.loads), ("pyproject.toml", tomllib.loads)):
        try:
            if project.first(name):
                parse(project.text(name))
        except (ValueError, RecursionError) as error:
            yield f"{name} cannot be read, so its checks are not found: {error}"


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

    def above(self, pattern: str) -> bool:
        """Whether a file matches here or in a folder above, within the project."""
        root = project_root(self.folder)
        folders = (folder for folder in (self.folder, *self.folder.parents) if folder.is_relative_to(root))
        return any(any(folder.glob(pattern)) for folder in folders)

    @cached_property
    def pyproject(self) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            return tomllib.loads(self.text("pyproject.toml"))
        return {}

    @cached_property
    def package(self) -> dict[str, Any] | None:
        with suppress(ValueError, RecursionError):
            return dig(json.loads(self.text("package.json")), dict)
        return None

    def set_up_in(self, tool: str, *own_files: str) -> str | None:
        """The file that holds a Python tool's settings."""
        if dig(self.pyproject, dict, "tool", tool) is not None:
            return "pyproject.toml"
        shared = (
            name for name in ("setup.cfg", "tox.ini") if re.search(rf"(?m)^\[(?:tool:)?{tool}\]", self.text(name))
        )
        return self.first(*own_files) or next(shared, None)

    def hook(self, name: str) -> str | None:
        """Return the name of pre-commit's config file if it runs this hook, else None."""
        text = re.sub(r"#.*", "", self.text(".pre-commit-config.yaml"))
        found = re.search(rf"""\bid: *['"]?(?:{name})(?![\w-])""", text)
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

    def node_command(self, line: str) -> str:
        """Prefix the line with npx only if the project has the program, since npx asks the registry for any other."""
        return f"npx --no-install {line}" if self.above(f"node_modules/.bin/{line.split()[0]}") else line


def _python(project: _Project) -> Iterator[Suggestion]:
    run = project.program
    tests = (name for name in files_in(project.folder, project.folder) if name.endswith(".py") and is_test(name))
    if source := project.set_up_in("pytest", "pytest.ini", "pytest.toml", "conftest.py") or next(tests, None):
        yield Suggestion("tests", f"{run('python')} -m pytest -q", source)
        yield Suggestion("tests", f"{run('pytest')} -q", source, is_fallback=True)
        yield Suggestion("tests", f"{run('python')} -m unittest -v", source, is_fallback=True)
    if source := project.set_up_in("ruff", "ruff.toml", ".ruff.toml") or project.hook("ruff|ruff-check"):
        yield Suggestion("lint", f"{run('ruff')} check --no-fix", source, f"{run('ruff')} check --fix")
    if source := project.hook("ruff-format") or _ruff_format_settings(project):
        yield Suggestion("format", f"{run('ruff')} format --check", source, f"{run('ruff')} format")
    if source := project.set_up_in("black") or project.hook("black"):
        yield Suggestion("format", f"{run('black')} --check .", source, f"{run('black')} .", is_fallback=True)
    if source := project.set_up_in("flake8", ".flake8") or project.hook("flake8"):
        yield Suggestion("lint", run("flake8") + _excluding_dependencies(project, source), source)
    code = "src" if (project.folder / "src").is_dir() else "."
    if source := project.set_up_in("pylint", ".pylintrc", "pylintrc"):
        yield Suggestion("lint", f"{run('pylint')} --recursive=y {code}", source, is_fallback=True)
    if source := project.set_up_in("mypy", "mypy.ini", ".mypy.ini"):
        yield Suggestion(
            "types", run("mypy") if _mypy_names_files(project, source) else f"{run('mypy')} {code}", source
        )
    if source := project.set_up_in("pyright", "pyrightconfig.json"):
        yield Suggestion("types", run("pyright"), source, is_fallback=True)


def _excluding_dependencies(project: _Project, source: str) -> str:
    """flake8 reads no .gitignore. The flag replaces the setting of its name, so that setting's value is repeated."""
    folders = [f"./{path.name}" for path in sorted(entries_of(project.folder)) if path.is_dir() and is_dependency(path)]
    own = re.search(r"(?m)^extend[-_]exclude *[=:](.*(?:\n[ \t#].*)*)", project.text(source))
    patterns = re.findall(r"[^\s,]+", re.sub(r"#.*", "", own[1])) if own else []
    return " " + shlex.quote(f"--extend-exclude={','.join([*patterns, *folders])}") if folders else ""


def _ruff_format_settings(project: _Project) -> str | None:
    if dig(project.pyproject, dict, "tool", "ruff", "format") is not None:
        return "pyproject.toml"
    return next(
        (name for name in ("ruff.toml", ".ruff.toml") if re.search(r"(?m)^\[format]", project.text(name))), None
    )


def _mypy_names_files(project: _Project, source: str) -> bool:
    if source == "pyproject.toml":
        keys = list(project.pyproject["tool"]["mypy"])
    else:
        section = project.text(source).partition("[mypy]")[2].partition("\n[")[0]
        keys = re.findall(r"(?m)^(\w+) *[=:]", section)
    return any(key in keys for key in ("files", "packages", "modules"))


def _javascript(project: _Project) -> Iterator[Suggestion]:
    package = project.package
    if package is None:
        return
    listed = dig(package, dict, "scripts") or {}
    scripts = {name: line for name, line in listed.items() if isinstance(line, str) and line.strip()}
    installed = {**(dig(package, dict, "dependencies") or {}), **(dig(package, dict, "devDependencies") or {})}
    locks = {"pnpm": "pnpm-lock.yaml", "yarn": "yarn.lock", "bun": "bun.lock*"}
    manager = next((name for name, lock in locks.items() if project.above(lock) and shutil.which(name)), "npm")

    node = project.node_command

    def first(*names: str) -> str | None:
        return next((name for name in names if name in scripts and "no test specified" not in scripts[name]), None)

    lint, types = first("lint"), first("typecheck", "type-check", "check-types", "test:types")
    # Where `test` lints first, old lint would keep the tests from running.
    if test := first("tests-only", "test:unit", "test") if "pretest" in scripts else first("test", "test:unit"):
        alone = None if f"pre{test}" in scripts else _step_left(scripts[test], without=(lint, types))
        if alone:
            name = _script_called(alone)
            yield Suggestion("tests", f"{manager} run {name}" if name in scripts else node(alone), "package.json")
        yield Suggestion("tests", f"{manager} run {test}", "package.json", is_fallback=bool(alone))
    if lint:
        fix = first("lint:fix", "lint-fix", "fix")
        yield Suggestion("lint", f"{manager} run {lint}", "package.json", fix and f"{manager} run {fix}")
    else:
        yield from _node_linters(project)
    if types:
        yield Suggestion("types", f"{manager} run {types}", "package.json")
    elif project.first("tsconfig.json") and "typescript" in installed:
        yield Suggestion("types", node("tsc --noEmit"), "tsconfig.json")
    if "prettier" in installed and "prettier" not in scripts.get("lint", ""):
        yield Suggestion("format", node("prettier --check ."), "package.json", node("prettier --write ."))


def _node_linters(project: _Project) -> Iterator[Suggestion]:
    node = project.node_command
    if source := project.first("eslint.config.*", ".eslintrc*"):
        yield Suggestion("lint", node("eslint ."), source, node("eslint --fix ."))
    elif source := project.first("biome.json*"):
        yield Suggestion("lint", node("biome check"), source, node("biome check --write"))


def _script_called(step: str) -> str:
    call = _SCRIPT_CALL.fullmatch(step)
    return call[1] if call else ""


def _step_left(script: str, without: Sequence[str | None]) -> str | None:
    """The one step of `a && b && c` that remains when the calls of some other scripts are taken out."""
    steps = [step.strip() for step in script.split("&&")]
    left = [step for step in steps if _script_called(step) not in without]
    return left[0] if len(left) == 1 < len(steps) and _PLAIN_COMMAND.fullmatch(left[0]) else None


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


def _cmake(project: _Project) -> Iterator[Suggestion]:
    if re.search(r"(?i)\benable_testing\b|\binclude\s*\(\s*CTest\b", project.text("CMakeLists.txt")):
        build = "cmake -S . -B build && cmake --build build"
        yield Suggestion("tests", f"{build} && ctest --test-dir build --output-junit report.xml", "CMakeLists.txt")


def _java(project: _Project) -> Iterator[Suggestion]:
    """Offline, since the checks get no network."""
    if project.first("pom.xml"):
        maven = "./mvnw" if project.first("mvnw") else "mvn"
        yield Suggestion("tests", f"{maven} --batch-mode --offline test", "pom.xml")
    if source := project.first("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"):
        gradle = "./gradlew" if project.first("gradlew") else "gradle"
        yield Suggestion(
            "tests", f"{gradle} --offline --no-daemon test", source, is_fallback=bool(project.first("pom.xml"))
        )


def _prose(project: _Project) -> Iterator[Suggestion]:
    if source := project.set_up_in("codespell", ".codespellrc") or project.hook("codespell"):
        codespell = project.program("codespell")
        yield Suggestion("prose", f"{codespell} {{files}}", source, f"{codespell} -w {{files}}")
    if source := project.first("_typos.toml", "typos.toml", ".typos.toml"):
        yield Suggestion("prose", "typos --format brief", source, "typos -w")
    if source := project.first(".vale.ini", "_vale.ini"):
        yield Suggestion("prose", "vale --output=line .", source)
    if source := project.first(".markdownlint*"):
        if "cli2" in source:
            line = project.node_command("markdownlint-cli2 '**/*.md' '#**/node_modules'")
        else:
            line = project.node_command("markdownlint '**/*.md' '--ignore=**/node_modules/**'")
        yield Suggestion("prose", line, source, f"{line} --fix")
    if source := project.first(".proselintrc*", "proselint.json"):
        yield Suggestion("prose", f"{project.program('proselint')} check .", source)


def _make_targets(makefile: str) -> set[str]:
    """The targets of its rules. `a := b` and `a: b = c` only set variables."""
    text = re.sub(r"#.*", "", makefile.replace("\\\n", " "))
    text = re.sub(r"(?ms)^define\b.*?(?:^endef\b|\Z)", "", text)
    return {name for names in re.findall(r"(?m)^(?!\t)([^:=\n]+):[^=;\n]*(?:;|$)", text) for name in names.split()}


def _wrappers(project: _Project) -> Iterator[Suggestion]:
    """Suggest make targets and pre-commit, but only as fallbacks, since they mostly run the same tools again."""
    if source := project.first("GNUmakefile", "makefile", "Makefile"):
        targets = _make_targets(project.text(source))
        if target := next((name for name in ("test", "tests", "check") if name in targets), None):
            yield Suggestion("tests", f"make {target}", source, is_fallback=True)
        if "lint" in targets:
            yield Suggestion("lint", "make lint", source, is_fallback=True)
    if source := project.first(".pre-commit-config.yaml"):
        yield Suggestion("lint", f"{project.program('pre-commit')} run --all-files", source, is_fallback=True)
