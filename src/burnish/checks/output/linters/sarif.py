"""SARIF 2.1, from any analyser."""

import re
from dataclasses import replace
from urllib.parse import unquote

from burnish.checks.output.base import Output, counted, dig, lint_report, severity_of
from burnish.core.findings.finding import Failure, Finding, Report
from burnish.text.patterns import regex
from burnish.text.prose.sentences import is_word

_PLACEHOLDER = regex(r"\{\{|\}\}|\{(\d{1,3})\}")
DEEPEST_BASE = 10


def parse(output: Output) -> Report | None:
    runs = [run for document in output.documents for run in dig(document, list, "runs") or ()]
    findings: list[Finding] = []
    for run in runs:
        findings += map(_Run(run, output).finding, filter(_stands, dig(run, list, "results") or ()))
    finished = all(dig(run, bool, "invocations", 0, "executionSuccessful") is not False for run in runs)
    return lint_report(findings, complete=finished)


def _stands(result: object) -> bool:
    """Whether a SARIF result counts: it is a failure, is still present, and has no suppression in force."""
    statuses = [dig(each, str, "status") for each in dig(result, list, "suppressions") or ()]
    suppressed = bool(statuses) and all(status in (None, "accepted") for status in statuses)
    gone = dig(result, str, "baselineState") == "absent"
    return dig(result, str, "kind") in (None, "fail") and not suppressed and not gone


class _Run:
    """Reads the results of one SARIF run, which may refer to the run for their rule, message, file and column unit."""

    def __init__(self, run: object, output: Output) -> None:
        self._run, self._output = run, output
        self._driver = dig(run, dict, "tool", "driver")
        components = [self._driver, *(dig(run, list, "tool", "extensions") or ())]
        rules = [rule for component in components for rule in dig(component, list, "rules") or ()]
        self._rules = {dig(rule, str, "id") or "": rule for rule in rules}

    def finding(self, result: object) -> Finding:
        name = dig(result, str, "ruleId") or dig(result, str, "rule", "id")
        rule = self._rules.get(name) if name else _item(self._driver, "rules", dig(result, int, "ruleIndex"))
        name = name or dig(rule, str, "id")
        message = self._message(result, rule) or name or "a finding with no message"
        level = dig(result, str, "level") or dig(rule, str, "defaultConfiguration", "level") or "warning"
        place = dig(result, dict, "locations", 0, "physicalLocation")
        path = self._path(dig(place, dict, "artifactLocation"))
        if path is None:
            return Failure(message, severity=severity_of(level), rule=name)
        region = dig(place, dict, "region")
        if path.endswith(".ipynb") and dig(self._driver, str, "name") == "ruff":  # it counts in a cell, unnamed
            region = None
        finding = Finding(
            message,
            severity=severity_of(level),
            rule=name,
            path=path,
            line=counted(dig(region, int, "startLine")),
            column=self._column(path, region, "startColumn"),
            end_line=counted(dig(region, int, "endLine")),
            hint=dig(result, str, "fixes", 0, "description", "text"),
        )
        return self._with_replacements(finding, path, dig(result, list, "fixes") or [])

    def _message(self, result: object, rule: object) -> str | None:
        text, key = dig(result, str, "message", "text"), dig(result, str, "message", "id")
        if not text and key:
            text = dig(rule, str, "messageStrings", key, "text")
            text = text or dig(self._driver, str, "globalMessageStrings", key, "text")
        arguments = dig(result, list, "message", "arguments")
        if not text or not arguments:
            return text

        def filled(found: re.Match[str]) -> str:
            return found[0][0] if found[1] is None else str(dig(arguments, str, int(found[1])) or found[0])[:500]

        return _PLACEHOLDER.sub(filled, text[:2000])

    def _path(self, location: object) -> str | None:
        if not dig(location, str, "uri"):
            location = dig(_item(self._run, "artifacts", dig(location, int, "index")), dict, "location")
        spellings = [dig(location, str, "uri") or ""]
        for _ in range(DEEPEST_BASE):
            location = dig(self._run, dict, "originalUriBaseIds", dig(location, str, "uriBaseId") or "")
            if base := dig(location, str, "uri"):
                spellings.append(f"{base.removesuffix('/')}/{spellings[-1]}")
        # The outermost base may be a folder of another machine, such as a container's.
        paths = (re.sub(r"^file:(?://(?:localhost)?)?", "", unquote(uri)) for uri in reversed(spellings))
        return next(filter(None, map(self._output.resolve, paths)), None)

    def _column(self, path: str, region: object, edge: str) -> int | None:
        column = counted(dig(region, int, edge))
        if dig(self._run, str, "columnKind") != "utf16CodeUnits":
            return column
        return self._output.sources.column(path, counted(dig(region, int, "startLine")), column, "utf-16")

    def _with_replacements(self, finding: Finding, path: str, fixes: list[object]) -> Finding:
        """Add the flagged word and its replacements to the finding, if every fix only swaps that word for another."""
        word = self._output.sources.token(path, finding.line, finding.column)
        if not word or not finding.column or not is_word(word):
            return finding
        flagged, words = (finding.line, finding.line, finding.column, finding.column + len(word)), []
        for fix in fixes:
            changes = dig(fix, list, "artifactChanges") or []
            edits = [edit for change in changes for edit in dig(change, list, "replacements") or ()]
            region, new = dig(edits, dict, 0, "deletedRegion"), dig(edits, str, 0, "insertedContent", "text") or ""
            first = dig(region, int, "startLine")
            columns = (self._column(path, region, edge) for edge in ("startColumn", "endColumn"))
            if (
                len(edits) != 1
                or not is_word(new)
                or (first, dig(region, int, "endLine") or first, *columns) != flagged
            ):
                return finding
            words.append(new)
        return replace(finding, quote=word, replacements=words) if words else finding


def _item(holder: object, key: str, index: int | None) -> object:
    """Return the object at `index` in the list `holder[key]`, or None. In SARIF an index of -1 means there is none."""
    return None if index is None or index < 0 else dig(holder, dict, key, index)
