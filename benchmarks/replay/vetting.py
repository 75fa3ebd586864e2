"""Have `burnish vet` judge each bug fix against its parent: as it is, and with one or two harmful edits mixed in.

The diff is the whole commit, tests included. The second harmful edit is the first of up to 12 seeded mutations, in
another function of the first one's file, that fails a passing test by itself.
"""

import json
import random
import shlex
import statistics
import subprocess
from contextlib import contextmanager
from dataclasses import asdict

from cases import Mutation
from checkout import checkout, files_at, git, write
from minimiser import accepts
from mutations import mutations
from running import commit_all, start_repository
from selection import TRIES
from stages import kept
from tools import run_tests


def run(cases, burnish, minimiser, folder):
    folder.mkdir(parents=True, exist_ok=True)
    results = []
    for case in cases:
        harms = [case.mutation] if case.mutation else []
        if harms and (second := kept(folder.parent / f"{case.name}.second.json", _second_harm, case)):
            harms.append(Mutation(**second))
        for count in range(len(harms) + 1):
            result = kept(folder / f"{case.name}-{count}.json", _vet, case, harms[:count], burnish)
            if minimiser and count < 2:
                path = folder.parent / f"{case.name}-{count}.slopcut.json"
                result["slopcut"] = kept(path, _minimise, case, harms[:count], minimiser)
            print(_line(case, result), flush=True)
            results.append(result)
    print()
    for count in range(3):
        _totals(count, [result for result in results if len(result["planted"]) == count])


def _second_harm(case):
    first = case.mutation
    before, after = (files_at(case.repository, each, [first.path]) for each in (f"{case.commit}^", case.commit))
    found = list(mutations(first.path, *(each[first.path].decode(errors="replace") for each in (before, after))))
    taken = next(each.function for each in found if each == first)
    others = [each for each in found if each.function != taken]
    random.Random(f"second {case.commit}").shuffle(others)
    with checkout(case.repository, case.commit, case.links) as root:
        for mutation in others[:TRIES]:
            write(root, mutation.applied(after))
            if run_tests(case.test, root, 30).failed.intersection(case.passing):
                return asdict(mutation)
    return None


@contextmanager
def _patched(case, harms):
    """Yield a repository whose HEAD is the commit's parent, its changed files before and after, and a counted check."""
    names = git(case.repository, "diff", "--name-only", "--no-renames", "-z", f"{case.commit}^", case.commit)
    paths = [*filter(None, names.decode().split("\0")), *(harm.path for harm in harms)]
    before, after = (files_at(case.repository, commit, paths) for commit in (f"{case.commit}^", case.commit))
    for harm in harms:
        after = harm.applied(after)
    with checkout(case.repository, f"{case.commit}^", case.links) as root:
        start_repository(root, case.links)
        commit_all(root)
        write(root, after)
        starts = root.parent / "starts"
        starts.touch()
        yield root, before, after, f"printf x >> {shlex.quote(str(starts))}; {case.test}"


def _starts(root):
    return (root.parent / "starts").stat().st_size


def _vet(case, harms, burnish):
    with _patched(case, harms) as (root, _, _, check):
        command = [burnish, "vet", "--json", "--check", check, "--no-sandbox"]  # confined, it could not count
        done = subprocess.run(command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        report, starts = json.loads(done.stdout), _starts(root)
    return {
        "planted": sorted([harm.path, harm.line_before] for harm in harms),
        "blamed": sorted([edit["path"], edit["line"]] for edit in report["edits"] if edit["verdict"] == "harmful"),
        "weakens": sum(edit["verdict"] == "weakens" for edit in report["edits"]),
        "starts": starts,
        "report": report,
    }


def _minimise(case, harms, program):
    """Return how often slopcut starts the suite, or None where it refuses the patch."""
    with _patched(case, harms) as (root, before, after, check):
        return _starts(root) if accepts(program, root, before, after, check) else None


def _line(case, result):
    outcome = "right" if result["blamed"] == result["planted"] else f"WRONG: blamed {result['blamed']}"
    weakens = f", {result['weakens']} weakens" if result["weakens"] else ""
    return f"{case.name} with {len(result['planted'])}: {outcome}{weakens}, {result['starts']} runs"


def _totals(count, results):
    if not results:
        return
    right = sum(result["blamed"] == result["planted"] for result in results)
    starts = [result["starts"] for result in results]
    print(
        f"{count} harmful edits: exactly those blamed in {right} of {len(results)}; "
        f"{sum(result['weakens'] > 0 for result in results)} called weakening; "
        f"median {statistics.median(starts):g} runs, mean {statistics.mean(starts):.1f}, most {max(starts)}"
    )
    tried = [result for result in results if "slopcut" in result]
    if both := [result for result in tried if result["slopcut"]]:
        ours, theirs = ([result[key] for result in both] for key in ("starts", "slopcut"))
        print(
            f"  on the {len(both)} that slopcut accepts: {statistics.mean(ours):.1f} runs on average, "
            f"and slopcut {statistics.mean(theirs):.1f}"
        )
    elif tried:
        print(f"  slopcut accepts none of {len(tried)}")
