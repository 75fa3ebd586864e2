"""Run a test suite or a linter and read its output, without Burnish's own parsers, which are under test."""

import os
import re
import signal
import subprocess
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

_PYTEST = re.compile(r"(PASSED|FAILED|ERROR|SUBFAILED)(?:[\[(].*?[\])])? ([^\s\[]+\.py[^\s\[]*)")
_TAP = re.compile(r"\s*(ok|not ok) \d+ ?(.*)")
_FINDING = re.compile(r"([^\s:]+):\d+:(?:\d+:)? (?!note:)(.+)")
_RULE = re.compile(r"^([A-Z]+\d+)\b|\[([\w/-]+)\]$")


@dataclass(frozen=True)
class Verdicts:
    """One run of a suite. A runner that is neither pytest nor TAP gives only `green`."""

    green: bool
    passed: set[str]
    failed: set[str]
    output: str


def shell(command, folder, timeout, errors=subprocess.DEVNULL, **variables):
    """Return the exit status and standard output. A command that runs out of time has failed, and said nothing."""
    with subprocess.Popen(
        command,
        shell=True,
        cwd=folder,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            return 1, ""
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output.decode(errors="replace")


def run_tests(command, folder, timeout=300):
    variables = {"PYTEST_ADDOPTS": "-rpfE --tb=no --color=no", "NO_COLOR": "1"}
    status, output = shell(command, folder, timeout, subprocess.STDOUT, **variables)
    return Verdicts(status == 0, *read_tests(output), output)


def read_tests(output):
    """Return the names that passed and those that failed. A test fails if it does with any of its parameters."""
    passed, failed, group = set(), set(), ""
    for line in output.splitlines():
        if line.startswith("# "):
            group = line[2:]
        if match := _PYTEST.match(line):
            name = match[2]
        elif match := _TAP.match(line):
            name = f"{group}: {match[2]}"
        else:
            continue
        if match[1] in ("PASSED", "ok"):
            passed.add(name)
        else:
            failed.add(name)
    return passed - failed, failed


def run_linter(command, folder):
    """Count the findings, or return None if the linter failed without giving any."""
    status, output = shell(command, folder, 300)
    findings = read_findings(output)
    if status not in (0, 1) or (status and not findings):
        return None
    return findings


def read_findings(output):
    """Count findings by path, rule and message. Numbers in a message are masked, since lines move."""
    findings = Counter()
    for line in output.splitlines():
        if match := _FINDING.match(line):
            path, message = match.groups()
            rule = ""
            if named := _RULE.search(message):
                rule = named[1] or named[2]
            findings[path, rule, re.sub(r"\d+", "N", message)] += 1
    return findings
