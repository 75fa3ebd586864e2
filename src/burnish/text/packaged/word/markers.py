"""The marker that opens a line of a Word file's text, and the role that it gives the line."""

import re

from burnish.text.patterns import regex

_MARKER = regex(r"(#{1,9}) +|( *)(?:([-*+])|[0-9]{1,9}[.)]) +|(\[(?:\^[0-9]{1,6}|header|footer|text box)\]:)(?: +|$)")
_LEAD = regex(r"(#{1,9}) +|( *)")


class Markers:
    """Reads markers: headings, bullets, notes, and numbers in the forms that one document prints."""

    def __init__(self) -> None:
        self._forms: dict[tuple[str, str], tuple[str, re.Pattern[str]]] = {}
        self._heading_levels: dict[tuple[str, str], int] = {}

    def add(self, lead: str, first: str, pattern: str, level: int) -> None:
        """Learn a form of number. `lead` is the indent or heading before it, and `first` has every count at 1."""
        if (lead, pattern) not in self._forms:
            self._forms[lead, pattern] = lead + first, re.compile(f"{pattern} +")
            if lead.startswith("#"):
                self._heading_levels[lead, pattern] = level

    def level_of_heading(self, line: str) -> int | None:
        """A numbered heading's level in its list, if headings have several. One style may serve for all of them."""
        if len(set(self._heading_levels.values())) < 2:
            return None
        fitting = (
            level
            for form, level in self._heading_levels.items()
            if line.startswith(form[0]) and self._forms[form][1].match(line, len(form[0]))
        )
        return next(fitting, None)

    def split(self, line: str) -> tuple[str, str]:
        """Split a line into its role and the rest. The role is its marker, with 1 for a count and - for a bullet."""
        if numbered := self.numbered(line):
            return numbered
        found = _MARKER.match(line)
        if found is None:
            return "", line.strip()
        role = found[1] or found[4] or f"{'  ' * (len(found[2]) // 2)}{'-' if found[3] else '1.'}"
        return role, line[found.end() :].strip()

    def numbered(self, line: str) -> tuple[str, str] | None:
        """Split a line that opens with a number of the document's. Of the forms that fit, the indent picks one."""
        opening = _LEAD.match(line)
        assert opening
        fitting = [
            (abs(len(lead) - opening.end()), role, line[found.end() :].strip())
            for (lead, _), (role, pattern) in self._forms.items()
            if lead.strip() == (opening[1] or "") and (found := pattern.match(line, opening.end()))
        ]
        return min(fitting)[1:] if fitting else None
