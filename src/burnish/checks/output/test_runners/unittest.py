"""Python's unittest. It names the tests that passed only with -v, and otherwise counts them."""

import re

from burnish.checks.output.base import Output, failure, subtest_name
from burnish.core.findings.finding import Failure, Suite
from burnish.core.findings.suite_results import owner
from burnish.text.patterns import regex

_RAN = regex(r"Ran (\d{1,9}) tests? in ")
_TEST = regex(r"(?:(FAIL|ERROR|UNEXPECTED SUCCESS): )?([\w.]+) \(([\w.]+)\)(?: ([\[(].*))?")
_LEFT_OUT = regex(r"(?:skipped|expected failures)=(\d{1,9})")


def parse(output: Output) -> Suite | None:
    ran = [int(found[1]) for line in output.lines if (found := _RAN.match(line))]
    if not ran:
        return None
    passed, details = [], dict[str, list[str]]()
    detail: list[str] = []
    taken: dict[str, dict[str, int]] = {}
    running, left_out, unloaded = None, 0, False
    for line in output.lines:
        if test := _TEST.match(line):
            unloaded |= "._FailedTest" in test[3] or test[2] in ("setUpClass", "setUpModule")
            name = _name(test[2], test[3])
            if test[1] and test[4]:
                name = subtest_name(name, test[4], taken.setdefault(name, {}))
            running = None if test[1] else name
            detail = details.setdefault(name, []) if test[1] else []
        elif line.startswith(("OK", "FAILED (")):
            left_out += sum(map(int, _LEFT_OUT.findall(line)))
        elif _RAN.match(line):
            detail = []
        elif line.strip("-="):
            detail.append(line)
        if running and (line == "ok" or line.endswith("... ok")):
            passed.append(running)
            running = None
    failures = [_failure(name, lines, output) for name, lines in details.items()]
    good = max(0, sum(ran) - left_out - len(set(map(owner, details))))
    in_set_up = not good and all(any(line.endswith("in setUp") for line in lines) for lines in details.values())
    stopped = bool(failures) and (in_set_up or bool(re.search(r"\s(?:-f|--failfast)\b", output.command)))
    unnamed = 0 if passed else good
    return Suite(failures, cases=passed, unnamed=unnamed, complete=bool(sum(ran)) and not unloaded and not stopped)


def _name(test: str, group: str) -> str:
    if "._FailedTest" in group:
        return test
    return group if group.endswith(f".{test}") or test.startswith("setUp") else f"{group}.{test}"


def _failure(name: str, lines: list[str], output: Output) -> Failure:
    raised = [line for line in lines if re.match(r"[\w.]+(?:Error|Exception)\b", line)]
    return failure(name, raised[-1] if raised else "", "\n".join(lines), output)
