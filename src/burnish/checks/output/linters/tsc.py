"""TypeScript's compiler, plain or pretty."""

import re
from dataclasses import replace

from burnish.checks.output.base import Output, counted, lint_report
from burnish.checks.rule_intents import intent_of_rule
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_ERROR = regex(r"(\S.*?)[(:](\d{1,9})[,:](\d{1,9})(?:\):| -) error (TS\d+): (.*)")


def parse(output: Output) -> Report | None:
    findings: list[Finding] = []
    continues = False
    for line in output.lines:
        if " error TS" in line and (error := _ERROR.fullmatch(line)) and (path := output.resolve(error[1])):
            findings.append(_finding(error, path, output))
            continues = True
        elif continues := continues and line.startswith("  "):
            findings[-1] = replace(findings[-1], hint=f"{findings[-1].hint or ''} {line.strip()}".strip()[:1000])
    return lint_report(findings)


def _finding(error: re.Match[str], path: str, output: Output) -> Finding:
    """Make the finding for one error, quoting the token at its column: the types in its message may be elsewhere."""
    line = counted(error[2])
    column = output.sources.column(path, line, counted(error[3]), "utf-16")
    # For what is unused, the column may be that of the whole statement.
    quote = None if intent_of_rule(error[4]) == "remove" else output.sources.token(path, line, column)
    return Finding(error[5], rule=error[4], path=path, line=line, column=column, quote=quote)
