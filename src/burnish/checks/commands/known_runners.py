"""Ask the known test runners to name every test or to run only some."""

import os
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from burnish.checks.commands.invocation import Call
from burnish.checks.output.test_runners.titles import SEPARATOR
from burnish.core.findings.suite_results import family
from burnish.text.patterns import regex

MOST_SELECTED = 200
_FAIL_FAST = regex(r"--(?:no-fail-fast|nff|fail-fast|ff|max-fail)\b")
_CARGO = regex(r"(?<![\w-])cargo (?:\+\S+ )?(?:test|nextest run)(?= |$)")
_MAVEN = regex(r"(?<![\w.-])mvnw?(?= )")
_GRADLE = regex(r"(?<![\w.-])gradlew? (?:[^;&|\n]{0,200} )?(?<!-x )(?=test(?: |$))")
_REPORT_PLACES = {"mvn": "**/target/*-reports/TEST-*.xml", "gradle": "**/build/test-results/**/TEST-*.xml"}
_OWN_REPORT = regex(r"--(?:json|outputFile|output-file|reporter(?!s)|watch(?:All)?$|listTests|showConfig)|--$")
_OWN_CHOICE = regex(r"-t|--(?:testNamePattern|test-name-pattern|shard|randomize|sequence)")
_CARGO_VALUES = regex(r"-[pFj]|--(?:package|features|manifest-path|target|target-dir|test|bin|exclude|profile|jobs)")


@dataclass(frozen=True)
class AddedArguments:
    """What is added to a command line for the runner that it calls."""

    arguments: Sequence[str] = ()
    selectable: bool = False
    """Whether the runner can be told to run only some tests."""


def unabridged(line: str) -> str:
    """Have cargo, Maven and Gradle run every test. They stop at a failing module, and Gradle skips an unchanged one."""
    line = _GRADLE.sub(r"\g<0>--continue cleanTest ", line)
    if _FAIL_FAST.search(line):
        return line
    return _MAVEN.sub(r"\g<0> --fail-at-end", _CARGO.sub(r"\g<0> --no-fail-fast", line))


def report_places(commands: str) -> list[str]:
    """The patterns of the JUnit reports that these commands write without being asked."""
    return [pattern for tool, pattern in _REPORT_PLACES.items() if re.search(rf"\b{tool}w?\b", commands)]


def request(call: Call | None, report: Path, only: Collection[str]) -> AddedArguments:
    """Return the arguments that make a known runner write a JSON `report` and run `only` these tests, where it can.

    Nothing is asked for unless it is sure to work. The runner may run more than `only`, and always runs the other
    parameters and subtests of those tests.
    """
    if call is None:
        return AddedArguments()
    only = sorted(only) if len(only) <= MOST_SELECTED else []
    asked = AddedArguments()
    if call.program in ("jest", "vitest"):
        asked = _of_jest(call, report, only)
    elif call.program == "go":
        asked = _of_go(call.arguments, only)
    elif call.program == "cargo":
        asked = _of_cargo(call.arguments, only)
    elif call.program in ("biome", "@biomejs/biome"):
        asked = _of_biome(call.arguments)
    elif call.program == "ruff" and call.arguments[:1] == ["check"] and not {"--", "--no-fix"} & set(call.arguments):
        asked = AddedArguments(["--no-fix"])  # under the setting `fix`, it would mend findings and not report them
    return AddedArguments([*call.separator, *asked.arguments], asked.selectable) if asked.arguments else asked


def _of_jest(call: Call, report: Path, only: Sequence[str]) -> AddedArguments:
    if any(map(_OWN_REPORT.match, call.arguments)) or call.arguments[:1] in (["bench"], ["list"]):
        return AddedArguments()
    arguments = ["--json", f"--outputFile={report}"]
    if call.program == "vitest":
        arguments = ["--reporter=default", "--reporter=json", f"--outputFile.json={report}"]
    if any(map(_OWN_CHOICE.match, call.arguments)):
        return AddedArguments(arguments)
    files, patterns = set(), set()
    for name in only:
        path, _, title = re.sub(r" #\d+$", "", family(name)).partition(SEPARATOR)
        files.add(path.rpartition("/")[2])
        # Only a title's words are used, so nothing in it means anything to a pattern or a shell.
        patterns.add(r"\W+".join(re.findall(r"\w+", title)[:50]))
    if only and all(patterns):
        arguments.append(f"--testNamePattern=(?:{'|'.join(sorted(patterns))})")
        # Files that the command names would be run as well as these, and a flag may take the next word.
        unfiltered = all(word.startswith("-") or word == "run" for word in call.arguments)
        if unfiltered and all(re.fullmatch(r"\w[\w.-]*", file) for file in files):
            arguments += sorted(files)
    return AddedArguments(arguments, selectable=True)


def _of_biome(given: Sequence[str]) -> AddedArguments:
    """Raise biome's limit of 20 findings, under which fixing one would seem to introduce another."""
    if given[:1] in (["lint"], ["check"], ["ci"]) and not any(re.match("--max-diagnostics|--$", w) for w in given):
        return AddedArguments(["--max-diagnostics=50000"])
    return AddedArguments()


def _of_go(given: Sequence[str], only: Sequence[str]) -> AddedArguments:
    if given[:1] != ["test"] or any(re.match(r"--?(?:(?:test\.)?(?:run|count|bench|fuzz)|args|c$)", w) for w in given):
        return AddedArguments()
    # A name is a package's path, a dot, the test, and any subtests after slashes.
    tests = [re.findall(r"\.((?:Test|Example|Fuzz)\w*)(?=/|$)", name) for name in only]
    if not only or not all(tests):
        return AddedArguments(selectable=True)
    names = sorted({name for found in tests for name in found})
    return AddedArguments([f"-run=^({'|'.join(names)})$", "-count=1"], selectable=True)


def _of_cargo(given: Sequence[str], only: Sequence[str]) -> AddedArguments:
    plain = [
        word
        for before, word in zip(["", *given], given, strict=False)
        if word == "--" or not (word.startswith(("-", "+")) or _CARGO_VALUES.fullmatch(before))
    ]
    if plain == ["test"]:
        start, names = ["--", "--exact"], [re.sub(r" #\d+$", "", name) for name in only]
    elif plain == ["nextest", "run"]:
        start, names = [], [name.partition(" ")[2] for name in only]
    else:  # it has a filter of its own, which more names would widen
        return AddedArguments()
    if not only or not all(re.fullmatch(r"\w[\w:]*", name) for name in names):
        return AddedArguments(selectable=True)
    return AddedArguments([*start, *sorted(set(names))], selectable=True)


def variables(
    line: str, folder: Path, junit: Path, only: frozenset[str] | None, *, terse: bool = False
) -> dict[str, str]:
    """Return environment variables to make `go test` verbose, and pytest write `junit` and run `only` these tests.

    Unlike arguments, variables also reach a runner inside a script or a Makefile. The choice of tests made here is
    a rough one, for a pytest that the probe does not reach.
    """
    asked = ["--continue-on-collection-errors", *([] if "no:junitxml" in line else [f"--junitxml={junit}"])]
    asked += ["--tb=native"] if terse else []  # pytest's own tracebacks take many times longer than most tests
    words = sorted({family(name).rpartition("::")[2].rpartition("/")[2] for name in only or ()})
    if 0 < len(words) <= MOST_SELECTED and all(re.fullmatch(r"[\w.]+", word) for word in words):
        asked += "-k", " or ".join(words)
    go = re.search(r"\bgo (?:-C \S+ )?test\b", line) or ((folder / "go.mod").exists() and not line.startswith("go"))
    extra = {"PYTEST_ADDOPTS": shlex.join(asked)} | ({"GOFLAGS": "-v"} if go else {})
    return {name: f"{os.environ.get(name, '')} {value}".strip() for name, value in extra.items()}
