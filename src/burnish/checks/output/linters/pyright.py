"""pyright's usual output, and its JSON. Both count columns in UTF-16, and the JSON counts from 0."""

from collections.abc import Iterator
from dataclasses import replace

from burnish.checks.output.base import Output, counted, dig, lint_report, severity_of
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_ROW = regex(r"  (\S.*?):(\d{1,9}):(\d{1,9}) - (error|warning|information): (.*)")
_RULE = regex(r" \((report\w+)\)$")


def parse(output: Output) -> Report | None:
    return lint_report([*_printed(output), *_from_json(output)])


def _printed(output: Output) -> list[Finding]:
    findings: list[Finding] = []
    continues = False
    for line in output.lines:
        rule = _RULE.search(line)
        text = line[: rule.start()] if rule else line
        if (row := _ROW.fullmatch(text)) and (path := output.resolve(row[1])):
            number = counted(row[2])
            column = output.sources.column(path, number, counted(row[3]), "utf-16")
            findings.append(Finding(row[5], severity=severity_of(row[4]), path=path, line=number, column=column))
            continues = True
        elif continues := continues and line[:3].isspace():
            findings[-1] = replace(findings[-1], hint=f"{findings[-1].hint or ''} {text.strip()}".strip()[:1000])
        if continues and rule:  # it ends the last line of a message
            findings[-1] = replace(findings[-1], rule=rule[1])
    return findings


def _from_json(output: Output) -> Iterator[Finding]:
    for record in (each for document in output.documents for each in dig(document, list, "generalDiagnostics") or ()):
        message, _, more = (dig(record, str, "message") or "").partition("\n")
        if message and (path := output.resolve(dig(record, str, "file") or "")):
            line = _position(record, "start", "line")
            yield Finding(
                message,
                severity=severity_of(dig(record, str, "severity")),
                rule=dig(record, str, "rule"),
                path=path,
                line=line,
                column=output.sources.column(path, line, _position(record, "start", "character"), "utf-16"),
                hint=" ".join(more.split())[:1000] or None,
                end_line=_position(record, "end", "line"),
            )


def _position(record: object, edge: str, part: str) -> int | None:
    number = dig(record, int, "range", edge, part)
    return None if number is None else counted(number + 1)
