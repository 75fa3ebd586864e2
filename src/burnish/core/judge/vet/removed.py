"""Find what an edit takes out of a program. A test of that may go with it."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from burnish.core.edits.edit import Edit
from burnish.core.judge.vet.sides import Sides
from burnish.text.code.definitions import defined_names


@dataclass(frozen=True)
class Removed:
    names: frozenset[str]
    """What is defined nowhere in the diff any longer: functions, classes, constants, and the parameters of the rest."""
    labels: frozenset[str]
    """The strings under which decorators registered those, such as a route."""
    narrowed: frozenset[str]
    """The functions that lost a parameter."""
    modules: frozenset[str]
    """The files that are gone, though what they defined may have moved."""

    def is_used_in(self, test: str) -> bool:
        return not self.names.isdisjoint(_words(test)) or any(label in test for label in self.labels)

    def explains(self, failure: str, *, is_a_test: bool) -> bool:
        """Whether the message of a test's failure, or else of a failure to load, names something that is gone."""
        return not _words(failure).isdisjoint(self.names | self.narrowed | (set() if is_a_test else self.modules))


def removed_by(sides: Sides, edit: Edit) -> Removed:
    old, new, hunks = sides.offer.base.draft, sides.candidate, sides.code_of(edit)
    before, after = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
    for path in {hunk.path for hunk in sides.offer.hunks if hunk not in sides.of_tests}:
        before.update(defined_names(path, old.text(path)))
        after.update(defined_names(path, new.text(path)))
    text = "\n".join(hunk.span.of(old.text(hunk.path)) for hunk in hunks)
    words = _words(text)
    # The parameters of a function that is gone are common words, and say nothing.
    fewer = before - after
    gone = [name for name in fewer if name[-1] in words and (len(name) == 1 or name[:1] not in fewer)]
    labels = re.findall(r"""(?m)^\s*@[\w.]+\(\s*["']([^"'{<\n]{3,})""", text) if gone else []
    return Removed(
        names=frozenset(name[-1] for name in gone),
        labels=frozenset(label for label in labels if all(label not in file.text for file in new.files.values())),
        narrowed=frozenset(name[0] for name in gone if name[1:]),
        modules=frozenset(PurePosixPath(hunk.path).stem for hunk in hunks if hunk.removes),
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
