"""Tie the hunks of code that stand or fall together.

- `enclosing`: those in one function, or in one statement or member outside any.
- `names`: those that add, remove or rename a name, and those that use it.
- `mentions`: those that add or remove a name, and those whose comments or doctests speak of it.
- `callers`: those that change a signature, and those that change its calls.
- `declarations`: those that change how a name is declared, and those that change how it is used.
- `exports`: those that change a default export, and those that change its imports.
- `wildcards`: those that import what they do not name, and those that may use it.
- `unparsed`: those in files that no parser reads.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from burnish.core.edits.edit import Tie
from burnish.core.edits.hunks import Hunk
from burnish.core.edits.ties import callers, declarations, enclosing, exports, mentions, names, unparsed, wildcards
from burnish.core.edits.ties.versions import changed_files
from burnish.text.draft import Draft


def ties(draft: Draft, hunks: Sequence[Hunk]) -> Iterator[Tie]:
    """Yield the ties of every rule. `hunks` are all of a candidate's, and `draft` is what they were cut against."""
    if len(hunks) < 2:
        return
    files = changed_files(draft, hunks)
    rules = enclosing, names, mentions, callers, declarations, exports, wildcards, unparsed
    found = chain.from_iterable(rule.ties(files) for rule in rules)
    yield from dict.fromkeys(tie for tie in found if tie.hunk is not tie.other)
