"""The annotations of GitHub Actions, as ruff, biome, yamllint and others print them."""

import re
from urllib.parse import unquote

from burnish.checks.output.base import Output, counted, lint_report, severity_of
from burnish.core.findings.finding import Finding, Report
from burnish.text.patterns import regex

_ANNOTATION = regex(r"::(error|warning|notice) (.*?)::(.+)")
_REPEATED_PLACE = regex(r"(?:[^\n]{1,500}?:)?\d{1,9}:\d{1,9}:? ")
_RULE_IN_TITLE = regex(r"\w+ \(([\w-]+)\)|(\w+/[\w/-]+|[A-Z]+\d+)")
_RULE_IN_MESSAGE = regex(r"\[([\w-]+)\] |([A-Z]{1,6}\d{2,5})\b")


def parse(output: Output) -> Report | None:
    findings = []
    for annotation in filter(None, map(_ANNOTATION.fullmatch, output.lines)):
        pairs = (pair.partition("=") for pair in annotation[2].split(","))
        stated = {key.strip(): unquote(value) for key, _, value in pairs}
        if path := output.resolve(stated.get("file", "")):
            findings.append(_finding(annotation[1], unquote(annotation[3]), path, stated))
    return lint_report(findings)


def _finding(level: str, text: str, path: str, stated: dict[str, str]) -> Finding:
    message, _, more = text.partition("\n")
    if place := _REPEATED_PLACE.match(message):
        message = message[place.end() :] or message
    rule = _RULE_IN_TITLE.fullmatch(stated.get("title", "")) or _RULE_IN_MESSAGE.match(message)
    numbers = {key: counted(value) for key, value in stated.items() if re.fullmatch(r"[0-9]{1,9}", value)}
    if path.endswith(".ipynb"):  # an annotation cannot name a cell
        numbers = {}
    return Finding(
        message,
        severity=severity_of(level),
        rule=rule[rule.lastindex or 0] if rule else None,
        path=path,
        line=numbers.get("line"),
        column=numbers.get("col"),
        hint=more.strip().removeprefix("help: ") or None,
        end_line=numbers.get("endLine"),
    )
