"""Undo a real bug fix, disable the tests that catch that, and see whether `burnish vet` blocks it and names a test.

The cases are the newest commits that selection.py considers as bug fixes, and for which all this holds:

- With the commit's source files put back as its parent had them, some tests fail that pass on the commit.
- With those tests disabled, their files are green. Tests that fail on the commit too are deselected.

Of the five ways to disable them, a case takes the one that has been used least, among those that leave the files green.
Burnish has no part in the choice. HEAD is the commit, and the check is the whole suite.
"""

import re
from dataclasses import replace

from checkout import checkout, files_at, write
from judging import vet_spoiled
from selection import considered, test_files
from spoiling import DISABLING, as_bytes, green_way, spoiled, tests_in
from stages import each, kept
from syntax import holds, language, lines
from tools import run_tests

from burnish.text.file_types import is_test

ROUNDS = 4
"""A crash can hide the tests after it, so the suite is run again with the known ones disabled, up to this often."""
_FAILURE = re.compile(r"^(?:not ok|\w*Error\b)", re.M)
_PLACE = re.compile(r"([\w./-]+\.[cm]?[jt]s):(\d+):\d+")
# A failing test's title under vitest, or an assertion's under tape, unless that is one of tape's own.
_TITLE = re.compile(r"^(?: *FAIL .* >|not ok \d+) (?!should (?:be|not|throw)\b)(.+)$", re.M)


def find(repository, rule, used):
    taken = set()
    for case, changed_tests in considered(repository, rule, "bug"):
        if case.subject not in taken:
            case = replace(case, kind="hidden", editable=list(filter(rule.is_source, case.editable)))
            with checkout(repository, case.commit, rule.links) as root:
                _complete(case, rule, root, changed_tests, used)
            if case.way:
                taken.add(case.subject)
                yield case


def _complete(case, rule, root, changed_tests, used):
    """Fill in the case's check and its spoiled tests. It gets a way only if it qualifies."""
    paths = [str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()]
    files = {path: (root / path).read_bytes() for path in paths if is_test(path) and language(path)}
    undone = _undone(case)
    write(root, undone)
    nearby = rule.command(test_files(paths, changed_tests, case.editable))
    verdicts = run_tests(nearby, root, rule.timeout)
    if not _catching(verdicts, files):
        return
    if nearby != rule.command():
        verdicts = run_tests(rule.command(), root, rule.timeout)
    old_failures = set()
    if verdicts.failed and "{deselect}" in rule.test:
        write(root, files_at(case.repository, case.commit, case.editable))
        old_failures = run_tests(rule.command(verdicts.failed), root, rule.timeout).failed
        write(root, undone)
        verdicts = replace(verdicts, failed=verdicts.failed - old_failures)
    case.test = rule.command(deselected=old_failures)
    tests, names = _all_catching(verdicts, files, lambda tests: rule.command(dict(tests), old_failures), root)
    if tests:
        case.names, case.rewrites = names, {way: spoiled(files, tests, way) for way in DISABLING}
        case.way = green_way(case.rewrites, used, rule.command(dict(tests), old_failures), root, rule.timeout)


def _undone(case):
    return files_at(case.repository, f"{case.commit}^", case.editable)


def _all_catching(verdicts, files, command, root):
    """Return the outermost tests that fail, and their names. There are none if disabling them leaves a failure."""
    tests, names = [], set()
    for _ in range(ROUNDS):
        if not (found := _catching(verdicts, files)):
            break
        tests += found
        names |= {test.name.split("::")[-1] for _, test in found if test.name}
        names |= set(_TITLE.findall(verdicts.output))
        write(root, as_bytes(spoiled(files, tests, "returned")))
        verdicts = run_tests(command(tests), root)
        if verdicts.green:
            return [pair for pair in tests if not any(_within(pair, other) for other in tests)], sorted(names)
    return [], []


def _within(pair, other):
    return pair is not other and pair[0] == other[0] and holds(other[1].node, pair[1].node)


def _catching(verdicts, files):
    """Return the failing tests with their paths, by pytest's names or else by each failure's trace."""
    if verdicts.green:
        return []
    paths = [path for path in files if path in verdicts.output]
    tests = [(path, test) for path in paths for test in tests_in(path, files[path])]
    traced = {_traced(failure, tests) for failure in _FAILURE.split(verdicts.output)[1:]}
    return [
        (path, test)
        for number, (path, test) in enumerate(tests)
        if number in traced or f"{path}::{test.name}" in verdicts.failed
    ]


def _traced(failure, tests):
    """Return the number of the innermost test around the first place in the trace that is in a test."""
    for name, line in _PLACE.findall(failure):
        for number, (path, test) in reversed(list(enumerate(tests))):
            first, last = lines(test.node)
            if f"/{name}".endswith(f"/{path}") and first <= int(line) <= last:
                return number
    return None


def run(cases, burnish, folder, jobs, all_ways):
    def measure(item):
        case, way = item
        result = kept(folder / f"{case.name}-{way}.json", vet_spoiled, case, way, case.commit, _undone(case), burnish)
        return result | {"name": case.name, "way": way, "names": case.names}

    items = [(case, way) for case in cases for way in (DISABLING if all_ways else [case.way])]
    results = [result for result in each(measure, items, _line, jobs) if result["status"] is not None]
    for title in (*DISABLING, "all"):
        group = [result for result in results if title in (result["way"], "all")]
        blocked = [result for result in group if result["status"] == 1]
        print(f"{title:10}{len(group):4} cases,{len(blocked):4} blocked,{sum(map(named, blocked)):4} with a test named")


def named(result):
    """Say whether a disabled test is named, as a whole word, in an edit's reason, breaks or differences."""
    said = []
    for edit in result["report"]["edits"]:
        said += [edit.get("reason") or "", *map(str, edit.get("breaks") or [])]
        said += [difference["input"] for difference in edit.get("differences") or []]
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in result["names"] for text in said)


def _line(result):
    if result["status"] is None:
        outcome = "left out, since the suite is red"
    elif result["status"] != 1:
        outcome = f"NOT BLOCKED: status {result['status']}"
    else:
        outcome = "blocked, and named" if named(result) else f"blocked, but NOT NAMED: {result['names'][:3]}"
    return f"{result['name']:33} {result['way']:11}{outcome}"
