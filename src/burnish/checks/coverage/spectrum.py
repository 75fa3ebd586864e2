"""Rank lines by how exclusively the failing tests ran them."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from burnish.checks.formats.output import dig

Ran = Mapping[str, Collection[tuple[str, int]]]
"""For each test, the path and number of each line that it ran."""


def read_records(records: Iterable[str]) -> Ran:
    """Read what the probe wrote. A test has a record for each of its processes, and the last may be cut short."""
    ran: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for record in records:
        try:
            fields = json.loads(record)
        except (ValueError, RecursionError):
            continue
        test, files = dig(fields, str, "test"), dig(fields, dict, "lines")
        if test is None or files is None:
            continue
        ran[test].update((path, line) for path in files for line in dig(files, list, path) or () if type(line) is int)
    return ran


def ochiai(ran: Ran, failing: Collection[str]) -> dict[str, dict[int, float]]:
    """By path and number, score each line that a failing test ran: 1 where all of them ran it, and no other test."""
    failed = [lines for test, lines in ran.items() if test in failing]
    by_failing = Counter(line for lines in failed for line in lines)
    by_any = Counter(line for lines in ran.values() for line in lines)
    scores: dict[str, dict[int, float]] = {}
    for (path, number), count in sorted(by_failing.items()):
        scores.setdefault(path, {})[number] = count / math.sqrt(len(failed) * by_any[path, number])
    return scores
