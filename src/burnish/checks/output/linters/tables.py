"""A file's name over a table of its findings, as ESLint, Vale and yamllint print."""

import re
from dataclasses import replace

from burnish.checks.output.base import Output, counted, lint_report, severity_of
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_ROW = regex(r" +(\d{1,9}):(\d{1,9}) +(error|warning|suggestion) +(\S.*)")
_SCRIPT = regex(r"\.(?:[cm]?[jt]sx?|vue|svelte|astro)$")


def parse(output: Output) -> Report | None:
    findings: list[Finding] = []
    heading, margin = "", 0
    for line in output.lines:
        if (row := _ROW.fullmatch(line)) and (path := output.resolve(heading)):
            findings.append(_finding(row, path, output))
            margin = row.start(4)
        elif margin and line.startswith(" " * margin):  # Vale wraps its messages
            findings[-1] = replace(findings[-1], message=f"{findings[-1].message} {line.strip()}"[:2000])
        else:
            heading, margin = line.strip() or heading, 0
    return lint_report(findings)


def _finding(row: re.Match[str], path: str, output: Output) -> Finding:
    message, gap, rule = row[4].rpartition("  ")
    if not gap or " " in rule:
        message, rule = row[4], ""
    line, column = counted(row[1]), counted(row[2])
    if _SCRIPT.search(path):
        column = output.sources.column(path, line, column, "utf-16")
    severity = severity_of(row[3])
    return Finding(
        message.rstrip(), severity=severity, rule=rule.strip("()") or None, path=path, line=line, column=column
    )
