"""JUnit XML, from any runner. Burnish asks pytest for it."""

import re
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from burnish.checks.output.base import Output, distinct, failure, subtest_name
from burnish.checks.output.test_runners import pytest
from burnish.core.findings.finding import Failure, Suite
from burnish.core.findings.suite_results import subtest


def parse(output: Output) -> Suite | None:
    root = _root(output.text)
    if root is None:
        return None
    from_pytest = any(suite.get("name") == "pytest" for suite in root.iter("testsuite"))
    described = _descriptions(output) if from_pytest else {}
    passed: list[str] = []
    failures: list[Failure] = []
    headlines = []
    for name, entries in _tests(root, output, retried=from_pytest).items():
        faults = [child for entry in entries for child in entry if child.tag in ("failure", "error")]
        if not faults:
            passed += [name] if entries[-1].find("skipped") is None else []
            continue
        parts = _subtests(name, faults, described.get(_tail(name), [])) if from_pytest else {}
        for part, fault in (parts or {name: faults[0]}).items():
            headlines.append(fault.get("message") or "")
            failures.append(_failure(part, headlines[-1], fault.text or "", entries[-1], output))
    loaded = "collection failure" not in headlines
    in_set_up = all(headline.startswith("failed on setup") for headline in headlines)
    blind = not passed and in_set_up and bool(failures or output.status)
    return Suite(failures, cases=passed, complete=loaded and not blind, selectable=from_pytest, loaded=loaded)


def _tests(root: Element, output: Output, *, retried: bool) -> dict[str, list[Element]]:
    """The entries of each test. pytest writes one for each try; elsewhere, two of one name are two tests."""
    tests: dict[str, list[Element]] = {}
    taken: dict[str, int] = {}
    for case in root.iter("testcase"):
        name = _name(case, output)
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
    start = re.search(r"^[ \t]*(?:<\?xml[^>\n]{0,200}>[ \t]*)?(<(testsuites?)[ >\n])", text, re.M)
    if start is None:
        return None
    # Parsed from its root element on, it can declare no entities to expand.
    end = text.rfind(f"</{start[2]}>")
    try:
        return ElementTree.fromstring(text[start.start(1) : end] + f"</{start[2]}>")
    except (ElementTree.ParseError, ValueError):
        return None


def _name(case: Element, output: Output) -> str:
    """Return a test case's name: in pytest's form if its class name leads to a Python file, else `class::name`."""
    group, name = case.get("classname") or "", case.get("name") or "test"
    parts = (group or name).split(".")[:30]
    for depth in range(len(parts), 0, -1):
        if path := output.resolve("/".join(parts[:depth]) + ".py"):
            return "::".join([path, *parts[depth:], *([name] if group else [])])
    return f"{group}::{name}" if group else name


def _failure(name: str, headline: str, detail: str, case: Element, output: Output) -> Failure:
    if headline == "collection failure":
        headline = detail.strip().rpartition("\n")[2].removeprefix("E").strip()
    failed = failure(name, headline.partition("\n")[0], detail, output)
    stated = output.resolve(case.get("file") or name.partition("::")[0])
    return failed if failed.path or not stated else replace(failed, path=stated)
