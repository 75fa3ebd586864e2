"""Tie the hunks in one function, or in one statement or member outside any function."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.versions import ChangedFile, Version, together
from burnish.text.code.imports import Import, import_at, read_import
from burnish.text.code.units import Unit
from burnish.text.draft import Span


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    for file in files:
        owners = _Owners(file)
        hunks_in: dict[frozenset[Unit], list[Hunk]] = defaultdict(list)
        for version in file.old, file.new:
            for hunk in file.hunks:
                for unit in owners.of(version, hunk):
                    hunks_in[file.identity(unit)].append(hunk)
        for hunks in hunks_in.values():
            yield from together(hunks)


def units_changed(version: Version, hunk: Hunk) -> Iterator[Unit]:
    """The units whose own lines the hunk covers, apart from their children's."""
    span = version.spans[hunk]
    waiting = [version.outline] if version.outline and span.start < span.end else []
    while waiting:
        unit = waiting.pop()
        if span.start <= unit.span.start and unit.span.end <= span.end and unit.kind != "file":
            yield unit
            continue
        children = unit.overlapping(span)
        waiting += children
        starts = [max(span.start, unit.span.start), *(child.span.end for child in children)]
        ends = [*(child.span.start for child in children), min(span.end, unit.span.end)]
        own_text = "".join(Span(*part).of(version.text) for part in zip(starts, ends, strict=True))
        if own_text.strip() or (own_text and not unit.has_members):
            yield unit


def imports_changed(version: Version) -> Iterator[tuple[Hunk, Import]]:
    """Each import outside a function that changes, with the first hunk that changes it."""
    seen = set()
    for hunk in version.spans:
        for unit in units_changed(version, hunk):
            if unit not in seen and version.language and unit.node and (node := import_at(unit.node)):
                seen.add(unit)
                yield hunk, read_import(version.language, node.text)


class _Owners:
    def __init__(self, file: ChangedFile) -> None:
        self._file = file
        self._open: dict[Unit, bool] = {}

    def of(self, version: Version, hunk: Hunk) -> Iterator[Unit]:
        """Yield the units that the hunk changes, and the units around any that cannot change alone."""
        for unit in units_changed(version, hunk):
            for each in unit.lineage():
                yield each
                if self._changes_alone(version, each):
                    break

    def _changes_alone(self, version: Version, unit: Unit) -> bool:
        partner = self._file.partner(unit)
        if unit.parent is None or unit.parent.kind == "file" or (partner and partner.setting == unit.setting):
            return True
        if unit.parent not in self._open:
            self._open[unit.parent] = self._is_open(version, unit.parent)
        return self._open[unit.parent]

    def _is_open(self, version: Version, unit: Unit) -> bool:
        """Whether members may come and go one by one: its header stays, some member stays, and all are set alike."""
        partner = self._file.partner(unit)
        if partner is None or not unit.has_members or not partner.has_members:
            return False
        members = [child for child in unit.children + partner.children if child.kind != "comment"]
        if len({member.setting for member in members}) > 1 or not any(map(self._file.partner, members)):
            return False
        other = self._file.new if version is self._file.old else self._file.old
        return _header(unit, version.text) == _header(partner, other.text)


def _header(unit: Unit, text: str) -> str:
    return text[unit.span.start : unit.children[0].span.start].rstrip()
