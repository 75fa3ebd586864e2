"""ShellCheck's usual output, and its JSON. It fails on a finding of any level."""

from collections.abc import Iterator

from burnish.checks.output.base import Output, counted, dig, lint_report
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_PLACE = regex(r"In (.+) line (\d{1,9}):")
_POINTER = regex(r"( *)\^-+\^? (SC\d{4})(?: \(\w+\))?: (.+)")


def parse(output: Output) -> Report | None:
    return lint_report([*_printed(output), *_from_json(output)])


def _printed(output: Output) -> Iterator[Finding]:
    path, number = None, None
    for line in output.lines:
        if place := _PLACE.fullmatch(line):
            path, number = output.resolve(place[1]), counted(place[2])
        elif path and (pointer := _POINTER.fullmatch(line)):
            column = output.sources.column(path, number, len(pointer[1]) + 1, "tab stops")
            yield Finding(pointer[3], rule=pointer[2], path=path, line=number, column=column)


def _from_json(output: Output) -> Iterator[Finding]:
    for document in output.documents:
        bare = isinstance(document, list)  # `json`, whose columns count tab stops; `json1` counts characters
        for record in document if bare else dig(document, list, "comments") or ():
            code, message = dig(record, int, "code"), dig(record, str, "message")
            if code and message and (path := output.resolve(dig(record, str, "file") or "")):
                line, column = counted(dig(record, int, "line")), counted(dig(record, int, "column"))
                if bare:
                    column = output.sources.column(path, line, column, "tab stops")
                end_line = counted(dig(record, int, "endLine"))
                yield Finding(message, rule=f"SC{code}", path=path, line=line, column=column, end_line=end_line)
