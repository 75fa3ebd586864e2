"""Try each known format on a command's output: test runners first, then linters.

Columns become characters, whether a tool counts UTF-16 units, bytes or tab stops. Where two packages of a workspace
have a test file of the same path, its failures are all shown under the first.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from burnish.checks.output.advice import advice
from burnish.checks.output.base import Output, excerpt
from burnish.checks.output.linters import (
    arrows,
    biome,
    github,
    lines,
    linter_json,
    pyright,
    sarif,
    shellcheck,
    sqlfluff,
    tables,
    tsc,
)
from burnish.checks.output.test_runners import (
    cargo,
    go,
    jest,
    jest_json,
    junit,
    mocha,
    nextest,
    node,
    pytest,
    tap,
    unittest,
    unittest_records,
    vitest,
)
from burnish.checks.output.wrappers import unwrapped
from burnish.core.findings.finding import Failure, Finding, Report, Suite, Unread
from burnish.text.patterns import regex

Format = Callable[[Output], Report | None]
_SUITES: Sequence[Format] = (
    junit.parse,
    jest_json.parse,
    unittest_records.parse,
    pytest.parse,
    unittest.parse,
    nextest.parse,  # before cargo, whose output it quotes
    cargo.parse,
    go.parse,
    jest.parse,
    vitest.parse,
    tap.parse,  # after those two, since a script may print TAP beside their totals
    node.parse,
    mocha.parse,
)
_DOCUMENTS: Sequence[Format] = (sarif.parse, pyright.parse, shellcheck.parse, sqlfluff.parse, linter_json.parse)
_LINTERS: Sequence[Format] = (
    *_DOCUMENTS,
    github.parse,
    biome.parse,
    arrows.parse,
    tsc.parse,
    tables.parse,
    lines.parse,
)
_TESTING = regex(r"^(?:FAIL|--- FAIL|not ok|Traceback|E   \w)|AssertionError|\b\d{1,9} fail|panicked at", re.M)
_QUOTED_CODE = regex(r'^[ >]*\d* *[|│+-] .*|`[^`\n]*`|"[^"\n]*"', re.M)
_SKIPPED = regex(r"\b[1-9]\d{0,9} (?:skipped|pending)\b|\bskipped[= ][1-9]|^\s*--- SKIP|(?i:# SKIP\b)", re.M)
_FORMATTER = regex(r"^[^;&|]*\b(?:black|isort|yapf|prettier|dprint|\w*fmt|format)\b[^;&|]*$")
_STOPPED_EARLY = regex(
    r"^E?[ \t]*(?:Syntax|Indentation|Tab|Import|ModuleNotFound|ConnectionRefused)Error\b|^ERROR: setUp|^INTERNALERROR"
    r"|undefined reference to|^error: could not compile|Exception during run: |Error\b.{0,30}: Cannot find module",
    re.M,
)

_STRICT = regex(
    r"--error-on-warnings|--warnings-as-errors|--deny-warnings"
    r"|\byamllint\b[^\n;&|]{0,300}\s(?:--strict|-s)\b|pyright\b[^\n;&|]{0,300}\s--warnings\b"
)
_MOST_WARNINGS = regex(r"--max-warnings[= ]+(\d{1,9})")
_FAILS_ON_ANY = regex(r"\b(?:shellcheck|hadolint|pylint|bandit|semgrep|golangci-lint)\b|\bsqlfluff\b.*github")
_SHELLCHECK_RULE = regex(r"SC\d{4}")


def report_of(output: Output, files: Sequence[str]) -> Report:
    """Read the output and the report `files`. A failing test blocks, whatever the exit status."""
    output = unwrapped(output)
    written = [replace(output, text=text, printed=output.text) for text in files]
    if suite := _first(_SUITES, *written, output):
        if re.search(r"^!{4,} \S", output.text, re.M):  # pytest's banner for an early stop
            suite = replace(suite, complete=False, gaps=()) if isinstance(suite, Suite) else suite
        if isinstance(suite, Suite) and _SKIPPED.search(output.text):
            suite = replace(suite, skips=True)
        if output.status and not any(finding.severity == "blocker" for finding in suite.findings):
            return replace(suite, findings=[*suite.findings, *_other(output, written).findings])
        return suite
    return _other(output, written)


def _other(output: Output, written: Sequence[Output]) -> Report:
    """Read output that is no test runner's."""
    # The lines of a traceback look like lint, but they are evidence of a failure that must block.
    # Code that a linter quotes, in a message or beside line numbers, is no such evidence.
    testing = output.status and not output.documents and _TESTING.search(_QUOTED_CODE.sub("", output.text))
    report = _first(_DOCUMENTS, *written) or (None if testing else _first(_LINTERS, output))
    if not output.status:
        return Report([replace(finding, severity="suggestion") for finding in report.findings] if report else [])
    if report:
        return replace(report, findings=graded(report.findings, output))
    return _opaque(output)


def _opaque(output: Output) -> Report:
    """Make one failure of output that no format could read."""
    message = excerpt(output.text) or f"failed with exit status {output.status}, and printed nothing"
    hint = f"`{output.command}` must succeed" if len(message) < 200 else None
    failed = Failure(message, hint=hint, intent="layout" if _FORMATTER.search(output.command) else None)
    if _STOPPED_EARLY.search(output.text):
        return Report([failed], complete=False)
    if advised := advice(output):
        return Unread([failed], advice=advised)
    return Report([failed])


def _first(formats: Sequence[Format], *outputs: Output) -> Report | None:
    return next(filter(None, (parse(output) for output in outputs for parse in formats)), None)


def graded(findings: Sequence[Finding], output: Output) -> list[Finding]:
    """Turn a failed command's warnings into blockers if it reported no error, or if it fails on warnings too."""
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
