"""biome's usual output: a place and a rule over a heavy line, and the message under it."""

from itertools import pairwise

from burnish.checks.output.base import Output, counted, excerpt, lint_report
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_HEAD = regex(r"(\S.*?)(?::(\d{1,9}):(\d{1,9}))? ([a-z][\w/]*)(?:  [A-Z]+ )* ━+")
_SAID = regex(r"  ([×✖!⚠iℹ]) (\S.*)")
_FIX = regex(r"(?:Safe|Unsafe|Suggested) fix: (.*)")


def parse(output: Output) -> Report | None:
    findings = []
    starts = [index for index, line in enumerate(output.lines) if line.endswith("━━━")]
    for start, end in pairwise([*starts, len(output.lines)]):
        head, body = _HEAD.fullmatch(output.lines[start]), output.lines[start + 1 : end]
        said = [found for line in body if (found := _SAID.fullmatch(line))]
        if not head or not said or not (path := output.resolve(head[1])):
            continue
        hint = next((fix[1] for each in said if (fix := _FIX.fullmatch(each[2]))), None)
        if head[4] == "format":  # it has no place, and shows a diff
            hint = excerpt("\n".join(line for line in body if "│" in line))
        findings.append(
            Finding(
                said[0][2],
                severity="blocker" if said[0][1] in "×✖" else "suggestion",
                rule=head[4],
                path=path,
                line=counted(head[2]),
                column=counted(head[3]),
                hint=hint or None,
                intent="layout" if head[4] == "format" else None,
            )
        )
    # Past its limit on diagnostics, fixing one brings another into view.
    return lint_report(findings, complete="Diagnostics not shown: " not in output.text)
