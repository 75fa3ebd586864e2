"""Tie the hunk that deletes some text to the hunk that inserts it elsewhere.

Text is compared by lines in code and by sentences in prose, whatever its spacing. Files have lines in common by
chance, so a move between files must be more than chance explains.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import PurePosixPath
from typing import NamedTuple

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.text.diff import TOKEN
from burnish.text.draft import Draft, split_lines
from burnish.text.file_types import is_prose
from burnish.text.moves import SHORTEST_MOVE
from burnish.text.prose.sentences import split_sentences

ALIKE = 80
"""How alike, out of 100, two texts must be for one to be the other reworded."""
SHORTEST_REWORDED = 20
LEAST_SHARE = 1 / 4
"""The part of a change that text from another file must fill, if it is short enough to be there by chance."""
MOST_WEIGHED = 100
"""Of the lines that two hunks share, this many settle whether they are a move."""
MOST_COMPARISONS = 1_000_000
"""Beyond this many pairs of lines, only exact matches are looked for."""

_FILLER = re.compile(
    r"begin|break|case|catch|continue|default|do|done|else|end|endif|err|esac|except|false|fi|finally|if|nil|none"
    r"|null|ok|pass|raise|return|self|then|this|throw|true|try|undefined|0|1"
)
_PREAMBLE = re.compile(r"(?:import|from .* import|use|using|package|# include)\b")
_LIST_NUMBER = re.compile(r"^\s*\d+[.)] ")


@dataclass(frozen=True, eq=False)
class _Site:
    """What one hunk takes away, and what it brings."""

    hunk: Hunk
    order: int
    removed: list[str]
    added: list[str]
    is_prose: bool
    run: int
    """Shared by hunks that have only white space between them, as the statements of a moved block do."""


class _Match(NamedTuple):
    """A line or sentence that goes from one site and comes to another."""

    source: _Site
    goal: _Site
    unit: str


def ties(draft: Draft, hunks: Sequence[Hunk]) -> Iterator[Tie]:
    renamed = dict(_renamed_files(draft, hunks))
    yield from (Tie(deleted, created) for deleted, created in renamed.items())
    created_files = set(renamed.values())
    sites: list[_Site] = []
    for order, hunk in enumerate(hunks):
        if hunk not in created_files:
            text = draft.text(hunk.path)
            prose = is_prose(hunk.path, text or hunk.text)
            old, new = _units(hunk.span.of(text), prose), _units(renamed.get(hunk, hunk).text, prose)
            run = sites[-1].run if sites and _adjoin(sites[-1].hunk, hunk, text) else order
            sites.append(_Site(hunk, order, list(old - new), list(new - old), prose, run))
    for source, goal in dict.fromkeys([*_moves(sites), *_trivial_moves(sites)]):
        yield Tie(source.hunk, goal.hunk)


def _adjoin(first: Hunk, second: Hunk, text: str) -> bool:
    return first.path == second.path and not text[first.span.end : second.span.start].strip()


def _renamed_files(draft: Draft, hunks: Sequence[Hunk]) -> Iterator[tuple[Hunk, Hunk]]:
    """Each deleted file with the created file that is most like it."""
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extract

    created = {hunk: hunk.text[:5000] for hunk in hunks if hunk.path not in draft.files}
    for deleted in hunks:
        if not deleted.removes:
            continue
        name = PurePosixPath(deleted.path).name
        alike = extract(draft.text(deleted.path)[:5000], created, scorer=ratio, score_cutoff=ALIKE, limit=None)
        if alike:
            *_, best = max(alike, key=lambda match: (match[1], PurePosixPath(match[2].path).name == name))
            del created[best]
            yield deleted, best


def _units(text: str, prose: bool) -> Counter[str]:
    if prose:
        units = [re.findall(r"\w+", _LIST_NUMBER.sub("", sentence).lower()) for sentence in split_sentences(text)]
    else:
        units = [TOKEN.findall(line.rstrip().rstrip(",")) for line in split_lines(text)]
    return Counter(" ".join(unit) for unit in units if unit)


def _is_trivial(unit: str) -> bool:
    """Whether it is a line that any function might have."""
    return all(_FILLER.fullmatch(word) for word in re.findall(r"\w+", unit.lower()))


def _moves(sites: Sequence[_Site]) -> Iterator[tuple[_Site, _Site]]:
    shared: dict[tuple[int, int], list[_Match]] = defaultdict(list)
    for match in _matches(sites):
        if match.source.hunk.path == match.goal.hunk.path:
            yield match.source, match.goal
        else:
            shared[match.source.run, match.goal.run].append(match)
    removed, added = Counter[int](), Counter[int]()
    for site in sites:
        removed[site.run] += len(site.removed)
        added[site.run] += len(site.added)
    for (source, goal), matches in shared.items():
        if _is_more_than_chance(matches, max(removed[source], added[goal])):
            yield from ((match.source, match.goal) for match in matches)


def _is_more_than_chance(matches: Sequence[_Match], size: int) -> bool:
    """Whether what two files' changes share is a long sentence, several lines, or much of the larger one's `size`.

    A line that is edited where it stands has not left. Imports come and go with their users, and show no move.
    """
    prose = matches[0].source.is_prose
    units = [unit for source, _, unit in matches if _likeness(unit, source.added) < ALIKE]
    if not prose:
        units = list(filterfalse(_PREAMBLE.match, units))
    is_long = len("".join(units).encode("utf-8", "replace")) >= SHORTEST_MOVE
    return (is_long and (prose or len(units) > 1)) or len(units) >= LEAST_SHARE * size


def _matches(sites: Sequence[_Site]) -> Iterator[_Match]:
    sources: dict[str, list[_Site]] = defaultdict(list)
    goals: dict[str, list[_Site]] = defaultdict(list)
    for site in sites:
        for unit in filterfalse(_is_trivial, site.removed):
            sources[unit].append(site)
        for unit in filterfalse(_is_trivial, site.added):
            goals[unit].append(site)
    found: Counter[tuple[_Site, _Site]] = Counter()
    for unit in sources:
        for source, goal in _paired(sources[unit], goals.get(unit, [])):
            if found[source, goal] < MOST_WEIGHED and not _is_coincidence(unit, source, goal):
                found[source, goal] += 1
                yield _Match(source, goal, unit)
    lost = {unit: where for unit, where in sources.items() if unit not in goals}
    gained = {unit: where for unit, where in goals.items() if unit not in sources}
    yield from _reworded_moves(lost, gained)


def _is_coincidence(unit: str, source: _Site, goal: _Site) -> bool:
    """Whether an apparent move is two lines edited in place, of which one happens to end up as the other began."""
    changed_places = not set(source.added).isdisjoint(goal.removed)
    return not changed_places and min(_likeness(unit, source.added), _likeness(unit, goal.removed)) >= ALIKE


def _reworded_moves(lost: dict[str, list[_Site]], gained: dict[str, list[_Site]]) -> Iterator[_Match]:
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    if len(lost) * len(gained) > MOST_COMPARISONS:
        return
    choices = [unit[:1000] for unit in gained]
    goals = list(gained.values())
    for unit, sources in lost.items():
        match = extractOne(unit[:1000], choices, scorer=ratio, score_cutoff=ALIKE)
        if match is None or len(unit) < SHORTEST_REWORDED:
            continue
        reworded, score, index = match
        for source, goal in _paired(sources, goals[index]):
            in_place = max(_likeness(unit, source.added), _likeness(reworded, goal.removed))
            if in_place < score - 10:
                yield _Match(source, goal, unit)


def _likeness(unit: str, others: Sequence[str]) -> float:
    from rapidfuzz.fuzz import ratio
    from rapidfuzz.process import extractOne

    match = extractOne(unit[:1000], [other[:1000] for other in others[:1000]], scorer=ratio)
    return match[1] if match else 0


def _trivial_moves(sites: Sequence[_Site]) -> Iterator[tuple[_Site, _Site]]:
    """The hunks of one file that do nothing but delete and insert the same trivial lines."""
    sources, goals = defaultdict(list), defaultdict(list)
    for site in sites:
        if site.removed and not site.added:
            sources[site.hunk.path, *site.removed].append(site)
        elif site.added and not site.removed:
            goals[site.hunk.path, *site.added].append(site)
    for key, where in sources.items():
        if all(map(_is_trivial, key[1:])):
            yield from _paired(where, goals[key])


def _paired(sources: Sequence[_Site], goals: Sequence[_Site]) -> Iterator[tuple[_Site, _Site]]:
    """Match the places where one text went and came: in order if they are as many, else each with the nearest."""
    if len(sources) == len(goals):
        yield from zip(sources, goals, strict=True)
    elif sources and goals:
        yield from ((source, _nearest(source, goals)) for source in sources)
        yield from ((_nearest(goal, sources), goal) for goal in goals)


def _nearest(site: _Site, others: Sequence[_Site]) -> _Site:
    index = bisect_left(others, site.order, key=lambda other: other.order)
    return min(others[max(0, index - 1) : index + 1], key=lambda other: abs(other.order - site.order))
