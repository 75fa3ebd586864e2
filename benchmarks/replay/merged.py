"""Vet commits that a project accepted, each against its parent, and count the alarms and the CPU time.

The cases are the newest commits, without merges, that change a source file and at most 2,000 lines, all of them text,
and whose whole suite is green. Up to 20 tests that fail on the parent too are deselected, where the command has
`{deselect}`. A commit that repeats the subject of a case is left out. Burnish has no part in the choice.

The plain run is made in the vetted folder, unconfined, straight after the vets. A second vet judges the same diff
again, with the state that the first one left.
"""

from collections import Counter
from statistics import median

from cases import Case
from checkout import changed_lines, git
from judging import commit_files, timed, vet, working_tree
from selection import green_suite, history
from stages import each, kept

from burnish.text.file_types import is_test

MOST_LINES = 2000
PLAIN_RUNS, SECONDS_AN_EDIT = 4, 1.5
"""The most that a vet should cost."""


def find(repository, rule, _used):
    taken = set()
    for commit, subject in history(repository, rule):
        changed = changed_lines(repository, commit)
        if subject in taken or sum(changed.values()) > MOST_LINES or not any(map(rule.is_source, changed)):
            continue
        if command := green_suite(repository, commit, rule):
            taken.add(subject)
            yield Case(str(repository), "merged", commit, subject, list(changed), command, links=rule.links)


def run(cases, burnish, folder, jobs, again):
    """Vet each case, and those named in `again` twice. What needs reading is gathered in reading.md."""

    def measure(case):
        return kept(folder / f"{case.name}.json", _measure, case, burnish, case.name in again)

    results = each(measure, cases, _line, jobs)
    if not results:
        return
    _totals(results)
    pages = [_reading(case, result) for case, result in zip(cases, results, strict=True) if _needs_reading(result)]
    (folder / "reading.md").write_text("\n".join(pages))
    print(f"{len(pages)} to read in {folder / 'reading.md'}")


def _measure(case, burnish, twice):
    with working_tree(case, f"{case.commit}^", commit_files(case)) as root:
        result = {"name": case.name} | vet(case, root, burnish)
        result["text"] = timed([burnish, "show"], root)[2]
        if twice:
            result["second"] = vet(case, root, burnish)
        result["plain_status"], result["plain_cpu"], _, _ = timed(["sh", "-c", case.test], root)
    return result


def _verdicts(result):
    return Counter(edit["verdict"] for edit in result["report"]["edits"])


def _ratio(result):
    return result["cpu"] / result["plain_cpu"]


def _over(result):
    return result["cpu"] > PLAIN_RUNS * result["plain_cpu"] + SECONDS_AN_EDIT * len(result["report"]["edits"])


def _needs_reading(result):
    return result["status"] != 0 or "changes" in _verdicts(result)


def _line(result):
    words = [f"status {result['status']}", f"{result['cpu']:.1f} s = {_ratio(result):.1f} plain runs"]
    if _over(result):
        words.append("OVER")
    if "second" in result:
        words.append(f"again {result['second']['cpu'] / result['plain_cpu']:.1f}")
    if result["plain_status"]:
        words.append("THE PLAIN RUN FAILED")
    words += [f"{count} {verdict}" for verdict, count in sorted(_verdicts(result).items())]
    return f"{result['name']:33} {', '.join(words)}"


def _totals(results):
    counts = {
        "cases": lambda result: True,
        "with a harmful edit": lambda result: "harmful" in _verdicts(result),
        "blocked": lambda result: result["status"] == 1,
        "unverified": lambda result: result["status"] == 3,
        "ended in an error": lambda result: result["status"] not in (0, 1, 3),
        "with a change of behaviour": lambda result: "changes" in _verdicts(result),
        "with an edit not judged": lambda result: any(e.get("judged") is False for e in result["report"]["edits"]),
        "whose plain run failed": lambda result: result["plain_status"] != 0,
        f"over {PLAIN_RUNS} plain runs and {SECONDS_AN_EDIT} s an edit": _over,
    }
    for title, holds in counts.items():
        print(f"{title:40}{sum(map(holds, results)):4}")
    ratios = list(map(_ratio, results))
    print(f"CPU, in plain runs: median {median(ratios):.1f}, most {max(ratios):.1f}")
    if twice := [result for result in results if "second" in result]:
        second = median(result["second"]["cpu"] / result["plain_cpu"] for result in twice)
        print(f"on the {len(twice)} vetted twice: median {median(map(_ratio, twice)):.1f}, and then {second:.1f}")


def _reading(case, result):
    """Return the case's verdicts, and its diff: the files of the edits that need reading, and the tests."""
    report = result["report"]
    lines = [f"# {case.name}: {case.subject}", "", f"status {result['status']}, stop: {report.get('stop')}"]
    lines += [f"{key}: {report[key]}" for key in ("reason", "error", "notes") if report.get(key)]
    paths = set()
    for edit in report["edits"]:
        if edit["verdict"] in ("harmful", "weakens", "changes"):
            paths |= {edit["path"], *(path for path, _, _ in edit.get("lines") or [])}
            lines.append(f"- {edit['verdict']} {edit['path']}:{edit.get('current_line')}: {edit.get('reason')}")
            lines += [f"  - {difference}" for difference in (edit.get("differences") or [])[:5]]
    if paths:
        paths |= set(filter(is_test, case.editable))
        diff = git(case.repository, "diff", "--no-color", f"{case.commit}^", case.commit, "--", *sorted(paths))
        lines += ["", "````diff", diff.decode(errors="replace").rstrip(), "````"]
    return "\n".join([*lines, ""])
