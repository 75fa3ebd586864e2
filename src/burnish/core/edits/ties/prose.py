"""Tie the hunks that a document's structure, its links or its grammar hold together."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk, apply, landings
from burnish.text.draft import Draft, Span
from burnish.text.formats import document, is_readable, outline_of
from burnish.text.formats.links import LinkAddress, address_of, destination
from burnish.text.prose.sentences import article_before

_REPEAT = re.compile(r"-\d+$")


def ties(draft: Draft, hunks: Sequence[Hunk]) -> Iterator[Tie]:
    candidate = apply(draft, hunks)
    by_path = defaultdict(list)
    for hunk, landing in landings(hunks):
        by_path[hunk.path].append((hunk, landing))
    before, after = _Names(), _Names()
    for path, landed in by_path.items():
        old = _Version(draft, path, {hunk: hunk.span for hunk, _ in landed})
        new = _Version(candidate, path, dict(landed))
        before.add(old)
        after.add(new)
        if is_readable(path, old.text or new.text):
            yield from _together(_reshaping(old))
            for group in (*_blocks(old, new), *_blocks(new, old), *_ends(old, new), *_articles(old, new)):
                yield from _together(group)
    yield from _links(before, after)


class _Version:
    """A file before or after the candidate, with the place of each hunk in it."""

    def __init__(self, draft: Draft, path: str, places: dict[Hunk, Span]) -> None:
        self.path = path
        self.exists = path in draft.files
        self.text = draft.text(path)
        self.outline = outline_of(path, self.text)
        self.places = places
        self.hunks = list(places)

    def hunks_in(self, span: Span) -> list[Hunk]:
        """The hunks that reach into the span. One that only borders on it does not."""
        first = bisect_right(self.hunks, span.start, key=lambda hunk: self.places[hunk].end)
        last = bisect_left(self.hunks, span.end, key=lambda hunk: self.places[hunk].start)
        return self.hunks[first:last]


def _together(group: Iterable[Hunk]) -> Iterator[Tie]:
    for hunk, other in pairwise(dict.fromkeys(group)):
        yield Tie(hunk, other)


def _reshaping(old: _Version) -> list[Hunk]:
    changes = [(hunk.span, hunk.text) for hunk in old.hunks]
    return [old.hunks[index] for index in document(old.path, old.text).reshaping(changes)]


def _blocks(version: _Version, other: _Version) -> Iterator[list[Hunk]]:
    """The hunks of each heading, code block and table head, and of each table whose columns change."""
    for span in (*version.outline.headings, *version.outline.code):
        yield version.hunks_in(span)
    other_columns = {hunk: table.columns for table in other.outline.tables for hunk in other.hunks_in(table.head)}
    for table in version.outline.tables:
        head = version.hunks_in(table.head)
        if all(_same_columns(table.columns, other_columns.get(hunk, ())) for hunk in head):
            yield head
        else:
            yield version.hunks_in(table.span)


def _same_columns(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether no column came, went or moved. One may have another title."""
    return len(one) == len(other) and all(
        title == was or title not in other for title, was in zip(one, other, strict=True)
    )


def _ends(old: _Version, new: _Version) -> Iterator[list[Hunk]]:
    """For each pair of marks, the hunks within it that add or remove one end of such a pair."""
    before, after = _loose_ends(old), _loose_ends(new)
    unbalanced = {(hunk, mark) for hunk, mark, _ in (before - after) + (after - before)}
    marks = {mark for _, mark in unbalanced}
    for version in (old, new):
        for mark, opening, closing in version.outline.pairs:
            if mark in marks:
                within = version.hunks_in(Span(opening.start, closing.end))
                yield [hunk for hunk in within if (hunk, mark) in unbalanced]


def _loose_ends(version: _Version) -> Counter[tuple[Hunk, str, str]]:
    """Count the marks in each hunk whose other end lies outside it."""
    ends: Counter[tuple[Hunk, str, str]] = Counter()
    for mark, opening, closing in version.outline.pairs:
        opens, closes = set(version.hunks_in(opening)), set(version.hunks_in(closing))
        ends.update((hunk, mark, "opens") for hunk in opens - closes)
        ends.update((hunk, mark, "closes") for hunk in closes - opens)
    return ends


def _articles(old: _Version, new: _Version) -> Iterator[list[Hunk]]:
    """Each hunk that starts with a word, with the hunk that changes the "a" or "an" before it."""
    for hunk in old.hunks:
        was, now = (article_before(version.text, version.places[hunk].start) for version in (old, new))
        if was and now and was.of(old.text).lower() != now.of(new.text).lower():
            yield [*old.hunks_in(was), hunk]


class _Names:
    """What one version of the changed files defines, and the hunks that hold definitions and links."""

    def __init__(self) -> None:
        self.definers: dict[LinkAddress, list[Hunk]] = {}
        self.users: dict[LinkAddress, list[Hunk]] = defaultdict(list)

    def add(self, version: _Version) -> None:
        if version.exists:
            self.definers[LinkAddress("url", version.path)] = version.hunks
        # A heading's anchor is numbered by the like headings before it, so a hunk in any of them can change it.
        alike: dict[str, list[Hunk]] = defaultdict(list)
        for target in version.outline.targets:
            alike[_REPEAT.sub("", target.name)] += version.hunks_in(target.span)
        for target in version.outline.targets:
            hunks = version.hunks_in(target.span) or alike[_REPEAT.sub("", target.name)]
            self.definers.setdefault(address_of(version.path, target), hunks)
        for link in version.outline.links:
            if address := destination(version.path, link):
                for used in dict.fromkeys([address, LinkAddress("url", address.path)]):
                    self.users[used] += version.hunks_in(link.span)

    def only_here(self, other: "_Names") -> Iterator[tuple[Hunk, list[Hunk]]]:
        """Each hunk that defines a name which the other version lacks, with the hunks that hold links to it."""
        for address, definers in self.definers.items():
            if address not in other.definers:
                for definer in definers:
                    yield definer, [user for user in dict.fromkeys(self.users[address]) if user is not definer]


def _links(before: _Names, after: _Names) -> Iterator[Tie]:
    removed, added = list(before.only_here(after)), list(after.only_here(before))
    renaming = {definer for definer, _ in removed} & {definer for definer, _ in added}
    for definer, users in removed:
        for user in users:
            yield Tie(definer, user, "together" if definer in renaming else "outlives")
    for definer, users in added:
        for user in users:
            yield Tie(user, definer, "together" if definer in renaming else "uses")
