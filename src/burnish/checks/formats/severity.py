"""Decide which of a failing linter's warnings block: only those on which it would fail by themselves."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.checks.formats.output import Output
from burnish.core.finding import Finding
from burnish.text.patterns import regex

_STRICT = regex(
    r"--error-on-warnings|--warnings-as-errors|--deny-warnings"
    r"|\byamllint\b[^\n;&|]{0,300}\s(?:--strict|-s)\b|pyright\b[^\n;&|]{0,300}\s--warnings\b"
)
_MOST_WARNINGS = regex(r"--max-warnings[= ]+(\d{1,9})")
_FAILS_ON_ANY = regex(r"\b(?:shellcheck|hadolint|pylint|bandit|semgrep|golangci-lint)\b|\bsqlfluff\b.*github")
_SHELLCHECK_RULE = regex(r"SC\d{4}")


def graded(findings: Sequence[Finding], output: Output) -> list[Finding]:
    """The findings of a command that failed. Formats give a warning as a suggestion, which it is beside an error."""
    warnings = sum(finding.severity == "suggestion" for finding in findings)
    strict = warnings == len(findings) or _fails_on(warnings, output)
    return [
        replace(finding, severity="blocker") if strict or _SHELLCHECK_RULE.fullmatch(finding.rule or "") else finding
        for finding in findings
    ]


def _fails_on(warnings: int, output: Output) -> bool:
    flags = f"{output.commands}\n{output.scripts}"
    if any(warnings > int(most) for most in _MOST_WARNINGS.findall(flags)):
        return True
    return bool(_STRICT.search(flags) or _FAILS_ON_ANY.search(output.commands))
