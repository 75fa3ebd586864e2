"""SARIF 2.1, from any analyser."""

from urllib.parse import unquote

from burnish.checks.formats.output import Output, counted, dig, lint_report
from burnish.core.finding import Failure, Finding, Report


def parse(output: Output) -> Report | None:
    runs = [run for document in output.documents for run in dig(document, list, "runs") or ()]
    results = [result for run in runs for result in dig(run, list, "results") or ()]
    standing = [r for r in results if dig(r, str, "kind") in (None, "fail") and not dig(r, list, "suppressions")]
    finished = all(dig(run, bool, "invocations", 0, "executionSuccessful") is not False for run in runs)
    return lint_report([_finding(result, output) for result in standing], complete=finished)


def _finding(result: object, output: Output) -> Finding:
    place = dig(result, dict, "locations", 0, "physicalLocation")
    path = output.resolve(unquote(dig(place, str, "artifactLocation", "uri") or "").removeprefix("file://"))
    rule = dig(result, str, "ruleId") or dig(result, str, "rule", "id")
    message = dig(result, str, "message", "text") or rule or "a finding with no message"
    if path is None:
        return Failure(message, rule=rule)
    return Finding(
        message,
        rule=rule,
        path=path,
        line=counted(dig(place, int, "region", "startLine")),
        column=counted(dig(place, int, "region", "startColumn")),
        end_line=counted(dig(place, int, "region", "endLine")),
        hint=dig(result, str, "fixes", 0, "description", "text"),
    )
