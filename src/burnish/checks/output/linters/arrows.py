"""A headline with ` --> path:line:column` under it, as ruff and rustc print."""

import re
from itertools import pairwise

from burnish.checks.output.base import Output, counted, lint_report
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_ARROW = regex(r"^(\S[^\n]{0,2000})\n {0,12}--> ([^\n]{1,1000}?):(?:cell (\d{1,9}):)?(\d{1,9}):(\d{1,9})$", re.M)
_RULE = regex(r"(?:error|warning)\[([\w:-]+)\]|([A-Z]+\d+)\b|(?!error:|warning:)([a-z-]+):")
_HELP = regex(r"^ {0,12}(?:= )?help: (.+)$", re.M)
_LABEL = regex(r"\^ (?:help: )?(\w.*)$", re.M)


def parse(output: Output) -> Report | None:
    findings, complete = [], True
    denied = "`-D " in output.text or "#[deny(" in output.text
    heads = [head for head in _ARROW.finditer(output.text) if not head[1].startswith(("note:", "help:"))]
    for head, following in pairwise([*heads, None]):
        if head and (path := output.resolve(head[2])):
            rule = _RULE.match(head[1])
            body = output.text[head.end() : following.start() if following else None][:4000]
            hint = _HELP.search(body) or _LABEL.search(body)
            # rustc stops between its passes, unless the error is only a lint that was denied.
            complete &= not head[1].startswith("error") or (denied and not head[1].startswith("error[E"))
            line, column = output.sources.place(path, counted(head[3]), int(head[4]) or 1, counted(head[5]))
            findings.append(
                Finding(
                    head[1].replace(" [*]", "", 1),
                    rule=rule[rule.lastindex or 0] if rule else None,
                    path=path,
                    line=line,
                    column=column,
                    severity="suggestion" if head[1].startswith("warning") else "blocker",
                    hint=hint[1] if hint else None,
                )
            )
    return lint_report(findings, complete=complete)
