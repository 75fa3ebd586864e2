"""Compare what was written to a Word file, with its changes accepted, with the text that was approved."""

import re
from collections.abc import Hashable
from itertools import zip_longest

from burnish.text.draft import PackageError
from burnish.text.packaged.word.blocks import NEXT_IN_CELL, ROW, RULE
from burnish.text.packaged.word.clauses import COUNT
from burnish.text.packaged.word.markers import Markers
from burnish.text.packaged.word.parsing import Document


def require_faithful(original: Document, written: Document, text: str) -> None:
    """Raise `PackageError` unless every line has its words and its level. Its number is Word's to give."""
    markers = written.markers
    for wanted, found in zip_longest(_lines(text, markers), _lines(written.text, markers), fillvalue=""):
        if _key(wanted, markers) != _key(found, markers):
            raise PackageError(
                f'would have "{found[:60]}" where you wrote "{wanted[:60]}"; '
                "indent and mark each line as its peers are, and use only the levels that the document has"
            )
        if figure := _figure_taken_for_a_number(wanted, found, original, written):
            raise PackageError(f'would take the {figure} of "{wanted[:60]}" for a number of its own; open with a word')
    for bookmark, shown in written.cited_numbers - original.cited_numbers:
        label = COUNT.findall(written.bookmarks[bookmark].marker) if bookmark in written.bookmarks else []
        if not label or any(a != b for a, b in zip(reversed(label), reversed(COUNT.findall(shown)), strict=False)):
            raise PackageError(f'would have "{shown}" in a field that Word fills in with another number')


def _figure_taken_for_a_number(wanted: str, found: str, *versions: Document) -> str | None:
    """Give the opening of a line such as "30 days" or "J. Brown", if Word would print another in its place."""
    opening = re.match(r"(\d+|[A-Z]\.) +(.*)", wanted)
    if not opening or found.split()[:1] == [opening[1]]:
        return None
    markers = {each.marker.strip() for version in versions for each in version.paragraphs}
    is_new_and_lower = opening[2][:1].islower() and not any(each.line == wanted for each in versions[0].paragraphs)
    return opening[1] if is_new_and_lower or opening[1] not in markers else None


def _lines(text: str, markers: Markers) -> list[str]:
    """The lines of the body, and then those of the notes, boxes, headers and footers, which are placed for them."""
    lines = [line.rstrip() for line in text.split("\n") if any(markers.split(line)[1:])]
    return sorted(lines, key=lambda line: markers.split(line)[0].startswith("["))


def _key(line: str, markers: Markers) -> Hashable:
    if ROW.fullmatch(line):
        cells = (cell.split(NEXT_IN_CELL) for cell in line.strip().split("|"))
        parts = ([markers.split(part.strip())[1].split() for part in cell if part.strip()] for cell in cells)
        return "rule" if RULE.fullmatch(line) else repr(list(parts))
    role, words = markers.split(line)
    return role.partition(" ")[0] if role.startswith("#") else role, " ".join(words.split())
