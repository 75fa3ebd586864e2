"""JUnit XML, from any runner. Burnish asks pytest for it."""

import re
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from burnish.checks.output.base import Output, distinct, duration, failure, subtest_name
from burnish.checks.output.test_runners import pytest
from burnish.core.findings.finding import Failure, Suite
from burnish.core.findings.suite_results import subtest
from burnish.text.patterns import regex

_UNLOADED = "collection failure"
_DECLARATION = regex(r"<\?xml[^>\n]{0,200}>")
_START = regex(r"^[ \t]*(?:<\?xml[^>\n]{0,200}>[ \t]*)?(<testsuites?[ >\n])", re.M)
_END = regex(r"</testsuites?>")


def parse(output: Output) -> Suite | None:
    root = _root(output.text)
    if root is None:
        return None
    from_pytest = any(suite.get("name") == "pytest" for suite in root.iter("testsuite"))
    described = _descriptions(output) if from_pytest else {}
    passed: list[str] = []
    failures: list[Failure] = []
    headlines, seconds = [], {}
    for name, entries in _tests(root, output, retried=from_pytest).items():
        if any(entry.get("time") for entry in entries):
            seconds[name] = sum(duration(entry.get("time")) for entry in entries)
        faults = [child for entry in entries for child in entry if child.tag in ("failure", "error")]
        if not faults:
            passed += [name] if _ran(entries[-1]) else []
            continue
        parts = _subtests(name, faults, described.get(_tail(name), [])) if from_pytest else {}
        for part, fault in (parts or {name: faults[0]}).items():
            headlines.append(fault.get("message") or "")
            detail = fault.text or entries[-1].findtext("system-out") or ""
            failures.append(_failure(part, headlines[-1], detail, entries[-1], output))
    unloaded = [each for each, headline in zip(failures, headlines, strict=True) if headline == _UNLOADED]
    in_set_up = all(headline.startswith("failed on setup") for headline in headlines if headline != _UNLOADED)
    blind = not passed and in_set_up and bool(failures or output.status)
    return Suite(
        failures,
        cases=passed,
        complete=not unloaded and not blind,
        selectable=from_pytest,
        loaded=not unloaded,
        gaps=() if blind else _gaps([each.rule or "" for each in unloaded], output),
        seconds=seconds,
    )


def _ran(case: Element) -> bool:
    return case.find("skipped") is None and case.get("status") not in ("disabled", "notrun")


def _gaps(unloaded: list[str], output: Output) -> tuple[str, ...]:
    """How the names begin of the tests that could not be collected. Nothing, unless that is known of them all."""
    gaps = set()
    for name in unloaded:
        if name.partition("::")[0].endswith(".py"):
            gaps.add(name)
        elif conftest := output.resolve(f"{name.replace('.', '/')}/conftest.py"):
            gaps.add(conftest.removesuffix("conftest.py"))
        else:
            return ()
    return tuple(sorted(gaps))


def _tests(root: Element, output: Output, *, retried: bool) -> dict[str, list[Element]]:
    """The entries of each test. pytest writes one for each try; elsewhere, two of one name are two tests."""
    tests: dict[str, list[Element]] = {}
    taken: dict[str, int] = {}
    for case in root.iter("testcase"):
        name = _name(case.get("classname") or "", case.get("name") or "test", output)
        tests.setdefault(name if retried else distinct(name, taken), []).append(case)
    return tests


def _descriptions(output: Output) -> dict[str, list[str]]:
    """Return each test's failed subtests from pytest's printed summary, since its JUnit report does not name them."""
    printed = replace(output, text=output.printed)
    return {_tail(test): [each for each, _ in failed] for test, failed in pytest.subtests(printed).items()}


def _tail(name: str) -> str:
    """A test's name without the folder of its file, which depends on where pytest ran."""
    path, _, rest = name.partition("::")
    return f"{path.rpartition('/')[2]}::{rest}"


def _subtests(test: str, faults: list[Element], descriptions: list[str]) -> dict[str, Element]:
    """One failure for each subtest, and for the test's own. Those that pytest did not describe are numbered."""
    failed = [f for f in faults if f.tag == "failure" and not pytest.ONLY_SUBTESTS.fullmatch(f.get("message") or "")]
    taken: dict[str, int] = {}
    names = [subtest_name(test, description, taken) for description in descriptions]
    names += [test, *(subtest(test, str(number)) for number in range(2, len(failed) + 1))]
    return dict(zip(names, failed, strict=False))


def _root(text: str) -> Element | None:
    """One element around every report in the text. Surefire and Gradle write one for each class."""
    start, ends = _START.search(text), list(_END.finditer(text))
    if start is None or not ends:
        return None
    # Parsed from a root element on, they can declare no entities to expand.
    reports = _DECLARATION.sub("", text[start.start(1) : ends[-1].end()])
    try:
        return ElementTree.fromstring(f"<reports>{reports}</reports>")
    except (ElementTree.ParseError, ValueError):
        return None


def name_of_node(node: str, output: Output) -> str:
    """Return the name that a test has here, given pytest's own id for it."""
    address, bracket, parameters = node.partition("[")
    path, *groups, name = address.split("::") if "::" in address else ["", address]
    group = ".".join([path.removesuffix(".py").replace("/", "."), *groups])
    return _name(group, name + bracket + parameters, output)


def _name(group: str, name: str, output: Output) -> str:
    """Return a test case's name: in pytest's form if its class name leads to a Python file, else `class::name`."""
    parts = (group or name).split(".")[:30]
    for depth in range(len(parts), 0, -1):
        if path := output.resolve("/".join(parts[:depth]) + ".py"):
            return "::".join([path, *parts[depth:], *([name] if group else [])])
    return f"{group}::{name}" if group and group != name else name


def _failure(name: str, headline: str, detail: str, case: Element, output: Output) -> Failure:
    if headline == _UNLOADED:
        headline = detail.strip().rpartition("\n")[2].removeprefix("E").strip()
    failed = failure(name, headline.partition("\n")[0], detail, output)
    stated = output.resolve(case.get("file") or name.partition("::")[0])
    return failed if failed.path or not stated else replace(failed, path=stated)
