"""`path:line[:column]: message`, as most linters and compilers print."""

import re
from dataclasses import replace

from burnish.checks.output.base import Output, counted, lint_report, severity_of
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_PLACE = regex(r":(?:cell (\d{1,9}):)?(\d{1,9})(?::(\d{1,9})(?::\d+:\d+)?)?(?::[ \t]*|[ \t]+)(?=\S)")
_LEVEL = regex(r"(?:fatal )?(error|warning|note)\b:?\s*|\[(error|warning)\] ")
_PYLINT = regex(r"[CRWEFI]\d{4}: .* \([a-z-]+\)")
_RULES = (
    regex(r"^\[(E\d{4})\]"),
    regex(r"^([A-Z]{1,6}\d{2,5})\b"),
    regex(r"^([A-Za-z]\w*(?:[._-]\w+)+): ?"),
    regex(r"\s\[([\w./=-]+)\]$"),
)
_YAMLLINT_RULE = regex(r" \(([a-z-]+)\)$")


def parse(output: Output) -> Report | None:
    findings: list[Finding] = []
    for line in output.lines:
        finding = _finding(line.strip(), output) if ":" in line else None
        if finding is None:
            continue
        # A compiler's note explains the finding before it. ShellCheck's is a finding, with a code of its own.
        if not finding.message.startswith("note:") or re.fullmatch(r"[A-Z]+\d+", finding.rule or ""):
            findings.append(finding)
        elif findings and findings[-1].hint is None:
            findings[-1] = replace(findings[-1], hint=finding.message.removeprefix("note:").strip())
    return lint_report(findings, complete=not any(map(_stops_a_compiler, findings)))


def _stops_a_compiler(finding: Finding) -> bool:
    """Whether a finding is a compile error, which hides later errors and those of the linker and the tests."""
    compiled = re.search(r"\.(?:[ch](?:pp|xx)?|cc|mm?|rs|java)$", finding.path or "")
    return bool(compiled and re.match(r"(?:fatal )?error\b", finding.message) and "[-Werror" not in finding.message)


def _finding(line: str, output: Output) -> Finding | None:
    # A file's name may itself hold a colon and digits, so each split is tried against the files there are.
    for place, _ in zip(_PLACE.finditer(line), range(3), strict=False):
        if path := output.resolve(line[: place.start()]):
            message = line[place.end() :]
            number, column = output.sources.place(path, counted(place[1]), int(place[2]) or 1, counted(place[3]))
            if place[3] and _PYLINT.fullmatch(message):
                column = output.sources.column(path, number, int(place[3]) + 1, "bytes")
            return replace(_described(message), path=path, line=number, column=column)
    return None


def _described(message: str) -> Finding:
    """A finding with the level and the rule that its message states."""
    level = _LEVEL.match(message)
    rest = message[level.end() :] if level else message
    patterns = (_YAMLLINT_RULE, *_RULES) if level and level[2] else _RULES
    rule = next(filter(None, (pattern.search(rest) for pattern in patterns)), None)
    severity = severity_of(level[level.lastindex or 0] if level else None)
    return Finding(message, rule=rule[1] if rule else None, severity=severity)
