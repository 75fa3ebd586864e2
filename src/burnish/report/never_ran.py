"""Name the changed lines that no check ran."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from burnish.report.screen import Screen, count, some

MOST_FILES, MOST_RANGES = 5, 8


def ranges(lines: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The first and the last of each run of consecutive numbers."""
    for _, numbered in groupby(enumerate(lines), key=lambda each: each[1] - each[0]):
        run = [line for _, line in numbered]
        yield run[0], run[-1]


def in_words(lines: Sequence[int], most: int = MOST_RANGES) -> str:
    """As in "lines 4-6, 9"."""
    parts = [str(first) if first == last else f"{first}-{last}" for first, last in ranges(lines)]
    return f"{'lines' if lines[1:] else 'line'} {some(parts, most)}"


def by_file(never_ran: Mapping[str, Sequence[int]], *, verbose: bool = False) -> list[str]:
    """A line for each file, those with the most first. Unless `verbose`, the others are counted."""
    files = sorted(never_ran.items(), key=lambda each: -len(each[1]))
    shown = files if verbose else files[:MOST_FILES]
    lines = [f"{path}: {in_words(its, len(its) if verbose else MOST_RANGES)}" for path, its in shown]
    return lines + ([f"and more in {count(len(files) - len(shown), 'file')}"] if files[len(shown) :] else [])


def show_never_ran(screen: Screen, never_ran: Mapping[str, Sequence[int]], *, verbose: bool = False) -> None:
    for line in by_file(never_ran, verbose=verbose):
        screen.line((f"{'never ran':<11}", "yellow"), line)
