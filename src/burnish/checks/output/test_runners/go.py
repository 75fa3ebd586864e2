"""`go test`. It names the tests that passed only with -v, which Burnish asks for."""

import re
from dataclasses import replace

from burnish.checks.output.base import Output, failure
from burnish.checks.output.linters import lines
from burnish.core.findings.finding import Finding, Suite
from burnish.text.patterns import regex

_RUNNING = regex(r"=== (?:RUN|CONT|NAME) +(\S+)")
_VERDICT = regex(r" *--- (PASS|FAIL|SKIP): (\S+) \(")
_PACKAGE = regex(r"(?:ok  |FAIL)\t(\S+)(?: \[(\w+ failed)\])?")


def parse(output: Output) -> Suite | None:
    if not any(_PACKAGE.match(line) for line in output.lines):
        return None
    passed: list[str] = []
    findings: list[Finding] = []
    verdicts: dict[str, str] = {}
    details: dict[str, list[str]] = {}
    loose: list[str] = []
    detail, unbuilt = loose, False
    for line in output.lines:
        if running := _RUNNING.match(line):
            detail = details.setdefault(running[1], [])
        elif verdict := _VERDICT.match(line):
            verdicts[verdict[2]], detail = verdict[1], details.setdefault(verdict[2], [])
        elif package := _PACKAGE.match(line):
            unbuilt |= bool(package[2])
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
    return Suite(findings, cases=passed, complete=not unbuilt and not panicked, loaded=not unbuilt)


def _within(package: str, output: Output) -> Output:
    """Return the output with paths resolved in the package's folder, since a Go test prints only its file's name."""
    folders = package.split("/")[-8:]

    def resolve(printed: str) -> str | None:
        spellings = ("/".join([*folders[start:], printed]) for start in range(len(folders) + 1))
        return next(filter(None, map(output.resolve, spellings)), None)

    return replace(output, resolve=resolve)
