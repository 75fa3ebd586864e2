"""sqlfluff's usual output, and its JSON."""

from collections.abc import Iterator
from dataclasses import replace

from burnish.checks.output.base import Output, counted, dig, lint_report
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_FILE = regex(r"== \[(.+)\] (?:FAIL|PASS)")
_ROW = regex(r"L: *(\d{1,9}) \| P: *(\d{1,9}) \| *([\w?]+) \| (.*)")
_WRAPPED = regex(r" +\| (.*)")


def parse(output: Output) -> Report | None:
    return lint_report([*_printed(output), *_from_json(output)])


def _printed(output: Output) -> list[Finding]:
    findings: list[Finding] = []
    path, continues = None, False
    for line in output.lines:
        if path and (row := _ROW.fullmatch(line)):
            finding = Finding(row[4], rule=row[3], path=path, line=counted(row[1]), column=counted(row[2]))
            findings.append(replace(finding, severity="suggestion") if row[4].startswith("WARNING:") else finding)
            continues = True
        elif continues and (wrapped := _WRAPPED.fullmatch(line)):
            findings[-1] = replace(findings[-1], message=f"{findings[-1].message} {wrapped[1]}"[:2000])
        else:
            continues = False
            if file := _FILE.fullmatch(line):
                path = output.resolve(file[1])
    return findings


def _from_json(output: Output) -> Iterator[Finding]:
    for file in (file for document in output.documents if isinstance(document, list) for file in document):
        violations = dig(file, list, "violations") or ()
        if violations and (path := output.resolve(dig(file, str, "filepath") or "")):
            yield from (_finding(violation, path, output) for violation in violations)


def _finding(violation: object, path: str, output: Output) -> Finding:
    finding = Finding(
        dig(violation, str, "description") or "a finding with no message",
        severity="suggestion" if dig(violation, bool, "warning") else "blocker",
        rule=dig(violation, str, "code"),
        path=path,
        line=counted(dig(violation, int, "start_line_no") or dig(violation, int, "line_no")),
        column=counted(dig(violation, int, "start_line_pos") or dig(violation, int, "line_pos")),
        end_line=counted(dig(violation, int, "end_line_no")),
    )
    # Where its fix only changes the case of the flagged word, no other fix is right.
    word, fixed = output.sources.token(path, finding.line, finding.column), dig(violation, str, "fixes", 0, "edit")
    if word and fixed and word != fixed and word.lower() == fixed.lower():
        return replace(finding, quote=word, replacements=[fixed])
    return finding
