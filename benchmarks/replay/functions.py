"""Vet a real new function with its real tests and with hollow ones, and see when it is called `unmeasured`.

The cases are the newest commits, without merges, of at most 400 lines, whose whole suite is green as in merged.py,
and which add such a function or method (the first, if there are several):

- No source uses it but its own body, so that only its own tests can measure it.
- A new test calls it, and in the test files nothing but the new tests uses it.

The new tests are then stripped of their assertions, or also turned on a mock of the function. A case takes the way
that has been used less, unless that leaves the tests red. Burnish has no part in the choice.
"""

import re
from dataclasses import replace

from cases import Case
from checkout import changed_lines, checkout, files_at, git
from judging import commit_files, vet, vet_spoiled, working_tree
from selection import green_suite, history
from spoiling import HOLLOWING, green_way, reader, spoiled, tests_in
from stages import each, kept
from syntax import holds, language, lines, mentions, parse

from burnish.text.file_types import is_test

MOST_LINES = 400


def find(repository, rule, used):
    taken = set()
    for commit, subject in history(repository, rule):
        changed = changed_lines(repository, commit)
        sources = list(filter(rule.is_source, changed))
        test_paths = [path for path in changed if is_test(path) and language(path)]
        if not sources or not test_paths or sum(changed.values()) > MOST_LINES:
            continue
        before, after = (files_at(repository, side, sources + test_paths) for side in (f"{commit}^", commit))
        case = Case(str(repository), "functions", commit, subject, list(changed), links=rule.links)
        for path, name, node in _new_functions(sources, before, after):
            tests = list(_new_tests(test_paths, before, after))
            if name not in taken and _only_tested(case, rule, name, [(path, node)], tests):
                case.names, case.place = [name], [path, *lines(node)]
                case.rewrites = {way: spoiled(after, tests, way, name) for way in HOLLOWING}
                if _complete(case, rule, used):
                    taken.add(name)
                    yield case
                break


def _new_functions(sources, before, after):
    old = {name for path in sources for name, _ in reader(path).functions(parse(path, before[path]))}
    for path in sources:
        for name, node in reader(path).functions(parse(path, after[path])):
            if name not in old:
                yield path, name, node


def _new_tests(paths, before, after):
    """Yield the tests whose name is new, or whose text is where the name is computed."""
    for path in paths:
        old = {test.name or test.node.text() for test in tests_in(path, before[path])}
        for test in tests_in(path, after[path]):
            if (test.name or test.node.text()) not in old:
                yield path, test


def _only_tested(case, rule, name, definition, tests):
    """Say whether a new test calls the function, and all its uses are in those tests or in its own definition."""
    if not any(f"{name}(" in test.body.text() and mentions(test.body, name) for _, test in tests):
        return False
    allowed = definition + [(path, test.node) for path, test in tests]
    found = git(case.repository, "grep", "-lwFz", "-e", name, case.commit).decode().rstrip("\0").split("\0")
    paths = [entry.partition(":")[2] for entry in found]
    files = files_at(case.repository, case.commit, [path for path in paths if rule.is_source(path) or is_test(path)])
    uses = [(path, use) for path, content in files.items() for use in mentions(parse(path, content), name)]
    return all(any(path == home and holds(node, use) for home, node in allowed) for path, use in uses)


def _complete(case, rule, used):
    """Fill in the case's check and its way, and say whether it qualifies."""
    case.test = green_suite(case.repository, case.commit, rule)
    if case.test:
        with checkout(case.repository, case.commit, rule.links) as root:
            deselected = re.findall(r"--deselect=(\S+)", case.test)
            command = rule.command(case.rewrites["stripped"], deselected)
            case.way = green_way(case.rewrites, used, command, root, rule.timeout)
    return bool(case.way)


def run(cases, burnish, folder, jobs, all_ways, merged):
    """Vet each case. The vet with its real tests is taken from the folder `merged`, if that has the commit."""

    def measure(item):
        case, way = item
        path = folder / f"{case.name}-{way}.json"
        if way == "real":
            shared = merged / f"{replace(case, kind='merged').name}.json"
            result = kept(shared if shared.exists() else path, _vet_real, case, burnish)
        else:
            result = kept(path, vet_spoiled, case, way, f"{case.commit}^", commit_files(case), burnish)
        return result | {"name": case.name, "way": way, "function": case.names[0], "place": case.place}

    items = [(case, way) for case in cases for way in ("real", *(HOLLOWING if all_ways else [case.way]))]
    results = [result for result in each(measure, items, _line, jobs) if result["status"] is not None]
    for title, ways in {"real": ["real"], "stripped": ["stripped"], "mocked": ["mocked"], "either": HOLLOWING}.items():
        group = [verdicts(result) for result in results if result["way"] in ways]
        print(f"{title:9} {group.count(['unmeasured']):3} of {len(group):3} unmeasured, {group.count([])} with no edit")


def _vet_real(case, burnish):
    with working_tree(case, f"{case.commit}^", commit_files(case)) as root:
        return vet(case, root, burnish)


def verdicts(result):
    """Return the verdicts on the edits that hold a line of the function.

    Where edits do not give their `lines`, it is the last edit that starts in the file by the function's end.
    """
    path, first, last = result["place"]
    edits = result["report"]["edits"]
    if any("lines" in edit for edit in edits):
        found = [edit for edit in edits if any(at == path and a <= last and first <= b for at, a, b in edit["lines"])]
    else:
        earlier = [edit for edit in edits if edit["path"] == path and (edit["current_line"] or 0) <= last]
        found = sorted(earlier, key=lambda edit: edit["current_line"] or 0)[-1:]
    return sorted({edit["verdict"] for edit in found})


def _line(result):
    start = f"{result['name']:38} {result['function']:28} {result['way']:10}"
    if result["status"] is None:
        return f"{start}left out, since the suite is red"
    found = verdicts(result)
    right = bool(found) and (found == ["unmeasured"]) == (result["way"] != "real")
    return f"{start}{', '.join(found) or 'no edit'}, status {result['status']}{'' if right else ', WRONG'}"
