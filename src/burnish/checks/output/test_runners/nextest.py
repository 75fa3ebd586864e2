"""cargo nextest. A test is named by its binary and its path, and only its last try counts."""

from dataclasses import replace

from burnish.checks.output.base import Output
from burnish.checks.output.linters import arrows
from burnish.checks.output.test_runners import cargo
from burnish.core.findings.finding import Finding, Suite
from burnish.text.patterns import regex

_START = regex(r" *Starting \d+ tests? across \d+ binar")
_SUMMARY = regex(r" *Summary \[[^\]]{1,20}\] \d+(/\d+)? tests? run: (\d{1,9}) passed")
_STATUS = regex(r" {0,12}(?:TRY \d+ )?([A-Z][A-Z+ /\d-]{1,20}?) \[[ \d.]{1,12}s\] (?:\([ \d/─-]+\) )?(\S+) +(\S.*)")
_PASSING = ("PASS", "LEAK", "FLAKY", "TMPASS", "TIMEOUT-PASS")
_NO_VERDICT = ("SLOW", "SKIP", "START", "RETRY", "DELAY", "SETUP", "TERMINATING", "TRMNTG")
_HARNESS = regex(r"running \d+ test|test .* \.\.\. |test result: |failures:|(?:stdout|stderr|output) ─|-+ STD|─+")


def parse(output: Output) -> Suite | None:
    if not any(_START.match(line) or _SUMMARY.match(line) for line in output.lines):
        return None
    verdicts, details = _tests(output)
    passed = [name for name, verdict in verdicts.items() if verdict.split()[0] in _PASSING]
    findings: list[Finding] = []
    for name, verdict in verdicts.items():
        if verdict.split()[0] not in _PASSING:
            findings.append(cargo.panic(name, details[name] or [verdict], output))
    if warnings := arrows.parse(output):
        findings += (replace(finding, severity="suggestion") for finding in warnings.findings)
    summaries = [found for line in output.lines if (found := _SUMMARY.match(line))]
    count = sum(int(summary[2]) for summary in summaries)
    complete = bool(summaries) and not any(summary[1] for summary in summaries)
    if len(passed) < count:
        return Suite(findings, unnamed=count, complete=complete)
    return Suite(findings, cases=passed, complete=complete)


def _tests(output: Output) -> tuple[dict[str, str], dict[str, list[str]]]:
    """By test, its last verdict and what it printed."""
    verdicts: dict[str, str] = {}
    details: dict[str, list[str]] = {}
    detail: list[str] = []
    for line in output.lines:
        status = _STATUS.fullmatch(line)
        if status and not status[1].startswith(_NO_VERDICT):
            name, detail = f"{status[2]} {status[3]}", []
            verdicts[name] = status[1]
            if not details.get(name):  # the summary names it again
                details[name] = detail
        elif _SUMMARY.match(line) or line.lstrip().startswith(("Cancel", "error: test run failed", "warning: ")):
            detail = []
        elif line and not _HARNESS.match(line.lstrip()):
            detail.append(line.removeprefix("    "))
    return verdicts, details
