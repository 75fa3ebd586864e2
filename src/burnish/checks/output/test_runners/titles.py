"""What the formats of jest, vitest and mocha share: how a test is named, and how the totals are read."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from burnish.core.findings.finding import Failure, Suite

SEPARATOR = " > "
DEEPEST = 30


def name_of(titles: Iterable[str]) -> str:
    """A test's name, from its file, its groups and its own title."""
    return SEPARATOR.join(filter(None, titles))


def suite(
    failures: Sequence[Failure], passed: Sequence[str], count: int, *, broken: Collection[str], stopped: bool
) -> Suite:
    """Make a suite's report with `count` passes. They are named only if `passed` lists exactly that many.

    `broken` are the files and groups that failed as a whole, and `stopped` says that the run ended early.
    """
    named = len(passed) == count
    return Suite(
        failures,
        cases=passed if named else (),
        unnamed=0 if named else count,
        complete=not broken and not stopped,
        loaded=not broken,
        gaps=() if stopped else tuple(sorted(broken)),
    )


def untimed(title: str, timing: re.Pattern[str]) -> str:
    """Return a test's title without the timings at its end.

    A runner adds a timing only now and then. To keep the name stable, one that is really part of the title goes too.
    """
    for _ in range(4):
        title = timing.sub("", title)
    return title


def totals(lines: Iterable[str], heading: re.Pattern[str]) -> Counter[str]:
    """The sums of lines such as `Tests: 1 failed, 2 passed, 3 total`, over every run in the output."""
    counts: Counter[str] = Counter()
    for line in filter(heading.match, lines):
        for number, kind in re.findall(r"(?<!\d)(\d{1,9}) ([a-z]+)", re.sub(r"\((\d+)\)", r"\1 total", line)):
            counts[kind] += int(number)
    return counts


def headline(detail: list[str]) -> str:
    """The start of a failure's message, up to its stack or its excerpt of the source."""
    said = []
    for line in filter(None, (line.strip() for line in detail[:20])):
        if re.match(r"at |❯ |>? ?\d+ ?\||[-+] [Ee]xpected", line):
            break
        said.append(line)
    return " ".join(said[:6])
