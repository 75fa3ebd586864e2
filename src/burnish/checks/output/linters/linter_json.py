"""Linters' own JSON: ruff, mypy, pylint, ESLint and Vale."""

from collections.abc import Iterator
from typing import Any, TypeVar

from burnish.checks.output.base import Output, counted, dig, lint_report, severity_of
from burnish.checks.rule_intents import intent_of_rule
from burnish.core.findings.finding import Finding, Report

T = TypeVar("T")
_MESSAGE = ("message", "Message")
_RULE = ("code", "ruleId", "Check", "message-id", "messageId")
_LEVEL = ("severity", "Severity")
_LINE = ("line", "Line", "location.row")
_END_LINE = ("endLine", "end_line", "end_location.row")
_COLUMN = ("column", "location.column", "Span.0")
_HINT = ("hint", "fix.message", "suggestions.0.desc")


def parse(output: Output) -> Report | None:
    findings = []
    for printed, record in (pair for document in output.documents for pair in _records(document)):
        message, path = _field(record, str, _MESSAGE), output.resolve(printed)
        if message and path and dig(record, str, "severity") != "note":
            findings.append(_finding(message, path, record, output))
    return lint_report(findings)


def _finding(message: str, path: str, record: Any, output: Output) -> Finding:
    cell, row = dig(record, int, "cell"), counted(_field(record, int, _LINE))
    line, column = output.sources.place(path, cell, row, _column(record, path, row, output))
    end_line, _ = output.sources.place(path, cell, counted(_field(record, int, _END_LINE)), None)
    level = "warning" if dig(record, int, "severity") == 1 else _field(record, str, _LEVEL)  # ESLint gives a number
    return Finding(
        message,
        severity=severity_of(level),
        rule=_field(record, str, _RULE),
        path=path,
        line=line,
        column=column,
        quote=dig(record, str, "Match") or None,
        hint=_field(record, str, _HINT),
        intent="remove" if _deletes_lines(record) else None,
        replacements=_replacements(record),
        end_line=end_line,
    )


def _column(record: Any, path: str, line: int | None, output: Output) -> int | None:
    column = _field(record, int, _COLUMN)
    if column is not None and ("file" in record or "symbol" in record):  # mypy and pylint count bytes, from 0
        return output.sources.column(path, line, counted(column + 1), "bytes")
    if "ruleId" in record:
        return output.sources.column(path, line, counted(column), "utf-16")
    return counted(column)


def _deletes_lines(record: object) -> bool:
    """Whether ruff's own fix for this finding only deletes whole lines, for a rule that is not about layout."""
    edits = dig(record, list, "fix", "edits") or []
    about_layout = intent_of_rule(dig(record, str, "code") or "") == "layout"
    return bool(edits) and not about_layout and all(map(_is_deletion, edits))


def _is_deletion(edit: object) -> bool:
    columns = dig(edit, int, "location", "column"), dig(edit, int, "end_location", "column")
    return not dig(edit, str, "content") and columns == (1, 1)


def _replacements(record: object) -> list[str]:
    """Return the replacements that Vale offers for a finding, if any."""
    if dig(record, str, "Action", "Name") != "replace":
        return []
    return [each for each in dig(record, list, "Action", "Params") or () if isinstance(each, str)]


def _records(document: Any) -> Iterator[tuple[str, Any]]:
    for item in document if isinstance(document, list) else [document]:
        if path := _field(item, str, ("filename", "file", "filePath", "path")):
            messages = dig(item, list, "messages")
            yield from ((path, record) for record in ([item] if messages is None else messages))
        elif messages := dig(item, list, "messages"):  # pylint's json2
            yield from ((dig(record, str, "path") or "", record) for record in messages)
        elif isinstance(item, dict):
            yield from ((path, record) for path in item for record in dig(item, list, path) or ())


def _field(record: object, kind: type[T], names: tuple[str, ...]) -> T | None:
    paths = ([int(step) if step.isdigit() else step for step in name.split(".")] for name in names)
    return next((value for path in paths if (value := dig(record, kind, *path)) is not None), None)
