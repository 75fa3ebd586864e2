"""Tie the hunk that gives or takes a JavaScript module's default export to the hunks that change who imports that.

An importer chooses its own name for a default export, so no name links the two.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties.enclosing import imports_changed
from burnish.core.edits.ties.scopes import module_name
from burnish.core.edits.ties.versions import ChangedFile, Version, together
from burnish.text.code.words import WORD

_DEFAULT = re.compile(r"\bexport\s+default\b|\bas\s+default\b|\b(?:module\.exports|export)\s*=(?!=|\s*\{)")


def ties(files: Sequence[ChangedFile]) -> Iterator[Tie]:
    exporters: dict[str, list[Hunk]] = defaultdict(list)
    importers: dict[str, list[Hunk]] = defaultdict(list)
    for file in files:
        if file.old.language not in ("javascript", "typescript", "tsx"):
            continue
        if not file.comes_or_goes:
            exporters[_last_word(file.old.path)] += [hunk for hunk in file.hunks if _changes_default(hunk, file)]
        old, new = _default_imports(file.old), _default_imports(file.new)
        for module in sorted(old.keys() ^ new.keys()):
            importers[module] += old.get(module) or new[module]
    for module, hunks in exporters.items():
        if hunks and importers[module]:
            yield from together([*hunks, *importers[module]])


def _changes_default(hunk: Hunk, file: ChangedFile) -> bool:
    return bool(_DEFAULT.search(hunk.span.of(file.old.text))) != bool(_DEFAULT.search(hunk.text))


def _last_word(path: str) -> str:
    return "".join(WORD.findall(module_name(path))[-1:])


def _default_imports(version: Version) -> dict[str, list[Hunk]]:
    """The hunks that hold an import of a default export, by each of its words."""
    hunks = defaultdict(list)
    for hunk, statement in imports_changed(version):
        if "whole" in statement.styles.values() or "default" in statement.source:
            for word in [*statement.source, *statement.styles]:
                hunks[word].append(hunk)
    return hunks
