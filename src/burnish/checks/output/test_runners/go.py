"""`go test`. It names the tests that passed only with -v, which Burnish asks for."""

import re
from dataclasses import replace

from burnish.checks.output.base import Output, duration, failure
from burnish.checks.output.linters import lines
from burnish.core.findings.finding import Failure, Finding, Suite
from burnish.text.patterns import regex

_RUNNING = regex(r"=== (?:RUN|CONT|NAME) +(\S+)")
_VERDICT = regex(r" *--- (PASS|FAIL|SKIP): (\S+) \(([\d.]*)")
_PACKAGE = regex(r"(?:ok  |FAIL)\t(\S+)(?: \[(\w+ failed)\])?")


def parse(output: Output) -> Suite | None:
    if not (packages := list(filter(_PACKAGE.match, output.lines))):
        return None
    passed: list[str] = []
    findings: list[Finding] = []
    verdicts: dict[str, str] = {}
    details: dict[str, list[str]] = {}
    loose: list[str] = []
    detail, unbuilt = loose, list[Failure]()
    times: dict[str, float] = {}
    seconds: dict[str, float] = {}
    for line in output.lines:
        if running := _RUNNING.match(line):
            detail = details.setdefault(running[1], [])
        elif verdict := _VERDICT.match(line):
            verdicts[verdict[2]], detail = verdict[1], details.setdefault(verdict[2], [])
            times[verdict[2]] = duration(verdict[3])
        elif package := _PACKAGE.match(line):
            if package[2]:
                unbuilt.append(Failure(f"{package[1]}: {package[2]}", rule=package[1]))
            seconds |= {f"{package[1]}.{name}": times[name] for name in verdicts}
            failed = [name for name, result in verdicts.items() if result == "FAIL"]
            parents = {name.rpartition("/")[0] for name in failed}
            passed += (f"{package[1]}.{name}" for name, result in verdicts.items() if result == "PASS")
            findings += (
                failure(f"{package[1]}.{name}", "", "\n".join(details[name]), _within(package[1], output))
                for name in failed
                if name not in parents
            )
            verdicts, details, detail = {}, {}, loose
        elif line not in ("PASS", "FAIL"):
            detail.append(re.sub(r"\(0x[^()]*\)| \+0x\w+", "", line.strip()))
    if unbuilt and (errors := lines.parse(replace(output, text="\n".join(loose)))):
        findings += errors.findings
    panicked = any(line.startswith(("panic: ", "fatal error: ")) for line in output.lines)
    # A package that was not built is a failure of its own only beside others that ran. Alone, its errors say it all.
    gaps = unbuilt if len(unbuilt) < len(packages) else []
    return Suite(
        [*findings, *gaps],
        cases=passed,
        complete=not unbuilt and not panicked,
        loaded=not unbuilt,
        gaps=() if panicked else tuple(sorted(each.rule or "" for each in gaps)),
        seconds=seconds,
    )


def _within(package: str, output: Output) -> Output:
    """Return the output with paths resolved in the package's folder, since a Go test prints only its file's name."""
    folders = package.split("/")[-8:]

    def resolve(printed: str) -> str | None:
        spellings = ("/".join([*folders[start:], printed]) for start in range(len(folders) + 1))
        return next(filter(None, map(output.resolve, spellings)), None)

    return replace(output, resolve=resolve)
