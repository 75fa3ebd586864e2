"""Python's unittest. What it prints names the tests that passed only with -v, and otherwise counts them."""

import re

from burnish.checks.output.base import Output, failure, subtest_name
from burnish.core.findings.finding import Failure, Suite
from burnish.core.findings.suite_results import owner
from burnish.text.patterns import regex

_RAN = regex(r"Ran (\d{1,9}) tests? in ")
_TEST = regex(r"(?:(FAIL|ERROR|UNEXPECTED SUCCESS): )?([\w.]+) \(([\w.]+)\)(?: ([\[(].*))?")
_LEFT_OUT = regex(r"(?:skipped|expected failures)=(\d{1,9})")


def totals(output: Output) -> list[int]:
    """Return how many tests ran in each run of unittest in the output."""
    return [int(found[1]) for line in output.lines if (found := _RAN.match(line))]


def parse(output: Output) -> Suite | None:
    if not (ran := totals(output)):
        return None
    passed, details = [], dict[str, list[str]]()
    detail: list[str] = []
    taken: dict[str, dict[str, int]] = {}
    running, left_out, unloaded = None, 0, set[str]()
    for line in output.lines:
        if test := _TEST.match(line):
            name = _name(test[2], test[3], output)
            if test[1] and ("._FailedTest" in test[3] or test[2] in ("setUpClass", "setUpModule")):
                unloaded.add(name)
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
    failures = [failure_of(name, lines, output) for name, lines in details.items()]
    good = max(0, sum(ran) - left_out - len(set(map(owner, details))))
    in_set_up = not good and all(any(line.endswith("in setUp") for line in lines) for lines in details.values())
    stopped = bool(failures) and (in_set_up or bool(re.search(r"\s(?:-f|--failfast)\b", output.command)))
    unnamed = 0 if passed else good
    others_ran = good or details.keys() - unloaded
    return Suite(
        failures,
        cases=passed,
        unnamed=unnamed,
        complete=bool(sum(ran)) and not unloaded and not stopped,
        loaded=not unloaded,
        gaps=tuple(sorted(unloaded)) if others_ran and not stopped else (),
    )


def _name(test: str, group: str, output: Output) -> str:
    if "._FailedTest" in group:  # of a module that the command names, unittest gives only the last part
        named = re.search(rf"(?<!\S)\w[\w./]{{0,300}}[./]{re.escape(test)}\b", f"{output.command} {output.scripts}")
        return named[0].replace("/", ".") if named else test
    return group if group.endswith(f".{test}") or test.startswith("setUp") else f"{group}.{test}"


def failure_of(name: str, lines: list[str], output: Output) -> Failure:
    raised = [line for line in lines if re.match(r"[\w.]+(?:Error|Exception)\b", line)]
    return failure(name, raised[-1] if raised else "", "\n".join(lines), output)
