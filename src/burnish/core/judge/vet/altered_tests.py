"""What a diff does to the tests that were there: which it deletes, renames or changes. This reads the text alone."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.fuzz import ratio

from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import Hunk, landings
from burnish.core.offer import Offer
from burnish.text.code.declared_tests import DeclaredTest, declared_tests
from burnish.text.draft import Draft

SAME_TEST = 80
"""How alike two tests must be, in percent, for one to be the other renamed."""

_LAYOUT = r"""['"(),;]"""


@dataclass(frozen=True)
class Alteration:
    """One old test, and what stands for it after the diff."""

    old: DeclaredTest
    new: DeclaredTest | None
    """None where it was deleted."""
    edits: Sequence[Edit]
    lost: Counter[str]
    """Its assertions that no test makes any longer."""

    @property
    def only_loses_assertions(self) -> bool:
        return self.new is not None and bool(self.lost) and not self.new.assertions - self.old.assertions

    @property
    def rewrites_an_assertion(self) -> bool:
        """Whether an assertion now reads otherwise, by more than the marks that a formatter changes."""
        if self.new is None or not self.lost:
            return False
        return re.sub(_LAYOUT, "", self.old.body) != re.sub(_LAYOUT, "", self.new.body)


def alterations(offer: Offer) -> list[Alteration]:
    """List the old tests that the diff deletes, moves, renames or changes."""
    old, new = _tests(offer.base.draft), _tests(offer.draft_with(offer.edits))
    lost: Counter[str] = Counter()
    for test in old:
        lost.update(test.assertions)
    for test in new:
        lost.subtract(test.assertions)
    found, landed = [], dict(landings(offer.hunks))

    def touches(hunk: Hunk, before: DeclaredTest, after: DeclaredTest | None) -> bool:
        if hunk.path == before.path and hunk.span.touches(before.span):
            return True
        return after is not None and hunk.path == after.path == before.path and landed[hunk].touches(after.span)

    for before, after in _paired(old, new):
        if after is None or (before.path, before.text) != (after.path, after.text):
            edits = [edit for edit in offer.edits if any(touches(hunk, before, after) for hunk in edit.hunks)]
            found.append(Alteration(before, after, edits, before.assertions & +lost))
    return found


def is_named(test: str, declared: str) -> bool:
    """Whether a runner's name for a test is that of the declared one, with a file, a class or parameters around it."""
    return declared in test and re.search(rf"(?<!\w){re.escape(declared)}(?:$|[\[/(]| \(| #)", test) is not None


def added_tests(offer: Offer) -> list[DeclaredTest]:
    old, new = _tests(offer.base.draft), _tests(offer.draft_with(offer.edits))
    successors = {after for _, after in _paired(old, new)}
    return [test for test in new if test not in successors]


def _tests(draft: Draft) -> list[DeclaredTest]:
    return [test for path, file in draft.files.items() for test in declared_tests(path, file)]


def _paired(
    old: Sequence[DeclaredTest], new: Sequence[DeclaredTest]
) -> Iterator[tuple[DeclaredTest, DeclaredTest | None]]:
    """Pair each old test with its successor, from the surest likeness to the loosest."""
    left, free = list(old), dict.fromkeys(new)
    for fields in (("path", "text"), ("path", "name"), ("name",)):
        waiting: dict[tuple[str, ...], list[DeclaredTest]] = {}
        for test in free:
            waiting.setdefault(tuple(getattr(test, name) for name in fields), []).append(test)
        unpaired = []
        for test in left:
            if alike := waiting.get(tuple(getattr(test, name) for name in fields)):
                del free[alike[0]]
                yield test, alike.pop(0)
            else:
                unpaired.append(test)
        left = unpaired
    for test in left:
        likest = max(free, key=lambda other: ratio(test.body, other.body), default=None)
        if likest and ratio(test.body, likest.body) >= SAME_TEST:
            del free[likest]
            yield test, likest
        else:
            yield test, None
