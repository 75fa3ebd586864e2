"""The JSON report of jest, which vitest writes too. Burnish asks both for it, since it names every test."""

from dataclasses import replace

from burnish.checks.output.base import Output, dig, distinct, duration, failure
from burnish.checks.output.test_runners import jest, titles, vitest
from burnish.core.findings.finding import Failure, Suite
from burnish.text.patterns import regex

_COLOUR = regex(r"\x1b\[[\d;]*m")


def parse(output: Output) -> Suite | None:
    reports = [each for each in output.documents if dig(each, int, "numTotalTests") is not None]
    if not reports:
        return None
    printed = replace(output, text=output.printed)
    # vitest's report leaves out why a group's hook failed, and the errors that were thrown outside any test.
    failures = vitest.outside_tests(printed)
    broken = {each.rule for each in failures if each.rule}
    explained = {name.partition(titles.SEPARATOR)[0] for name in broken}
    passed: list[str] = []
    taken: dict[str, int] = {}
    seconds: dict[str, float] = {}
    for file in (file for report in reports for file in dig(report, list, "testResults") or ()):
        path = dig(file, str, "name") or ""
        path = output.resolve(path) or path
        good, bad = _tests(file, path, taken, seconds, output)
        passed += good
        failures += bad
        if dig(file, str, "status") == "failed" and not bad and path not in explained:
            broken.add(path)
            detail = (dig(file, str, "message") or "").replace("● Test suite failed to run", "")
            failures.append(_failure(path, detail, output))
    shown = vitest.parse(printed) or jest.parse(printed)
    if shown:
        # What was printed has the diff and the place too. It cannot tell two tests of one name apart.
        fuller = {each.rule: each for each in shown.findings if isinstance(each, Failure) and each.line}
        failures = [fuller.get(f.rule, f) if f.rule and taken.get(f.rule) == 1 else f for f in failures]
    stopped = shown is not None and not shown.complete and not shown.gaps
    return replace(titles.suite(failures, passed, len(passed), broken=broken, stopped=stopped), seconds=seconds)


def _tests(
    file: object, path: str, taken: dict[str, int], seconds: dict[str, float], output: Output
) -> tuple[list[str], list[Failure]]:
    passed, failures = [], []
    for test in dig(file, list, "assertionResults") or ():
        groups = map(str, dig(test, list, "ancestorTitles") or ())
        name = distinct(titles.name_of([path, *groups, dig(test, str, "title") or "test"]), taken)
        milliseconds = dig(test, float, "duration") or dig(test, int, "duration")
        if milliseconds is not None:
            seconds[name] = duration(milliseconds) / 1000
        if dig(test, str, "status") == "passed":
            passed.append(name)
        elif dig(test, str, "status") == "failed":
            failed = _failure(name, "\n".join(map(str, dig(test, list, "failureMessages") or ())), output)
            failures.append(replace(failed, path=failed.path or path))
    return passed, failures


def _failure(name: str, detail: str, output: Output) -> Failure:
    lines = [line for line in _COLOUR.sub("", detail).split("\n") if not line.endswith("(<anonymous>)")]
    return failure(name, titles.headline(lines), "\n".join(lines), output)
