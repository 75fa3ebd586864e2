"""Ask jest, vitest and `go test` for the coverage of some files, unless they measure coverage already."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from burnish.text.patterns import regex

_SCRIPT = regex(r"\.(?:[cm]?[jt]sx?|vue|svelte)$")
_ENDINGS = ("js", "ts", "mjs", "cjs", "mts", "cts", "json")
_OWN_FLAG = regex(r"--(?:coverage|collectCoverage|collect-coverage|coverage\.enabled)(?:=true)?")
_OWN_SETTING = regex(
    r"""\bcollectCoverage["']?\s*[:,](?!\s*false)|\bcoverage\s*:\s*\{(?s:.){0,2000}?\benabled\b(?!\s*:\s*false)"""
)
_FLOORS = ("lines", "functions", "branches", "statements")


@dataclass(frozen=True)
class Request:
    """How a runner is asked for coverage."""

    arguments: Sequence[str] = ()
    is_own: bool = False
    """The runner measures coverage without being asked, and its settings are left alone."""
    remedy: str = ""


def request(
    program: str, given: Sequence[str], folder: Path, traced: Sequence[Path], out: Path, read: Callable[[Path], str]
) -> Request:
    """Ask a runner, which is `given` these arguments in `folder`, to write the coverage of `traced` in `out`."""
    if program == "go" and given[:1] == ["test"]:
        return _of_go(given, folder, [path for path in traced if path.suffix == ".go"], out)
    scripts = [path for path in traced if _SCRIPT.search(path.name)]
    if program not in ("jest", "vitest") or not scripts:
        return Request()
    if any(map(_OWN_FLAG.fullmatch, given)) or _OWN_SETTING.search(_settings(program, given, folder, read)):
        return Request(is_own=True, remedy=f"Have {program}'s own coverage include them, also when a test fails.")
    if any(re.match(r"--no-coverage|--coverage(?:\.enabled)?=false|--$", word) for word in given):
        return Request(remedy=f"Run {program} without turning its coverage off.")
    return _of_jest(scripts, out) if program == "jest" else _of_vitest(folder, scripts, out)


def _settings(program: str, given: Sequence[str], folder: Path, read: Callable[[Path], str]) -> str:
    """The text of the files that may hold the runner's settings."""
    stems = ["jest"] if program == "jest" else ["vitest", "vite"]
    names = ["package.json", *(f"{stem}.config.{ending}" for stem in stems for ending in _ENDINGS)]
    names += [word.rpartition("=")[2] for word in given if word.endswith(_ENDINGS)]
    return "\n".join(read(folder / name) for name in names)


def _globs(paths: Sequence[Path]) -> list[str]:
    """Patterns that match these files from whichever folder is the runner's root."""
    tails = {"/".join(path.parts[start:]) for path in paths for start in range(1, len(path.parts))}
    return sorted(re.sub(r"[^\w./-]", "?", tail) for tail in tails)


def _of_jest(traced: Sequence[Path], out: Path) -> Request:
    arguments = ["--coverage", "--coverageReporters=json", f"--coverageDirectory={out}", "--coverageThreshold={}"]
    arguments += (f"--collectCoverageFrom={glob}" for glob in _globs(traced))
    return Request(arguments, remedy="Have jest transform them, and leave them out of `coveragePathIgnorePatterns`.")


def _of_vitest(folder: Path, traced: Sequence[Path], out: Path) -> Request:
    places = [above / "node_modules" / "@vitest" for above in (folder, *folder.parents)]
    providers = [name for name in ("v8", "istanbul") if any((at / f"coverage-{name}").is_dir() for at in places)]
    if not providers:
        return Request(remedy="Install @vitest/coverage-v8 in the project.")
    settings = ["enabled", f"provider={providers[0]}", "reporter=json", f"reportsDirectory={out}", "reportOnFailure"]
    settings += ["thresholds.autoUpdate=false", *(f"thresholds.{floor}=0" for floor in _FLOORS)]
    settings += (f"include={glob}" for glob in _globs(traced))
    return Request([f"--coverage.{each}" for each in settings], remedy="Leave them out of vitest's `coverage.exclude`.")


def _of_go(given: Sequence[str], folder: Path, traced: Sequence[Path], out: Path) -> Request:
    if not traced or any(re.match(r"--?(?:args|c$|(?:test\.)?fuzz)", word) for word in given):
        return Request()
    profile, remedy = f"-coverprofile={out / 'go.out'}", "Have `go test` take in their packages, as `./...` does."
    flags = [word for word in (*given, *os.environ.get("GOFLAGS", "").split()) if re.match("--?cover", word)]
    if flags:
        return Request([] if any("coverprofile" in flag for flag in flags) else [profile], is_own=True, remedy=remedy)
    packages = sorted({f"./{os.path.relpath(path.parent, folder)}" for path in traced})
    return Request([profile, f"-coverpkg={','.join(packages)}"], remedy=remedy)


def go_path(path: Path, read: Callable[[Path], str]) -> str | None:
    """The name that a Go file has in a profile: its module's path, and then its own within the module."""
    for folder in path.parents:
        if module := re.search(r'^module\s+"?([^\s"]+)', read(folder / "go.mod"), re.M):
            return f"{module[1]}/{path.relative_to(folder)}"
    return None
