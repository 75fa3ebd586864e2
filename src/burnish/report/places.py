"""Name a place as its reader would look for it. A Word file has clauses and headings, and no lines."""

import re

from burnish.text.draft import Draft
from burnish.text.packaged.word import WordFile

LONGEST_TITLE = 80


def place_in_word(draft: Draft | None, path: str | None, line: int | None) -> str:
    """The clause and the heading at a line of a Word file's text. Empty for any other file."""
    file = draft.files.get(path or "") if draft else None
    if not (file and line and isinstance(file.package, WordFile)):
        return ""
    span = file.lines(line)
    if apart := re.match(r"\[(\^?)([\w ]+)\]: ", span.of(file.text)):
        return f"note {apart[2]}" if apart[1] else apart[2]
    above = [part for part in file.package.clauses(file.text).parts if part.marker.start <= span.end]
    headings = [part for part in above if part.marker.of(file.text).startswith("#")]
    since = headings[-1].marker.start if headings else 0
    clause = next((part for part in reversed(above) if part.label and part.marker.start >= since), None)
    if headings and len(address := headings[-1].address) > 1:  # clauses themselves may be set as headings
        enclosing = (part for part in headings if part.address == address[: len(part.address)])
        headings = [part for part in enclosing if part.marker.start < span.start]
    titles = (part.words.of(file.text) for part in reversed(headings))
    title = next((each for each in titles if 0 < len(each) <= LONGEST_TITLE), "")
    named = f"clause {clause.number}" if clause else ""
    return ", ".join(filter(None, [named, title and f"under “{title}”"])) or f"paragraph {max(1, len(above))}"
