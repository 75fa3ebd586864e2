"""A side effect is a difference that nothing asked for, made by a fix that was kept. The reviser hears of it once."""

from collections.abc import Iterable
from dataclasses import dataclass

from burnish.core.decision import Difference, JudgedEdit
from burnish.core.findings.finding import Failure

PROBES = "probes"
"""The name under which probes are a check."""
MOST_SIDE_EFFECTS = 5


@dataclass(frozen=True)
class SideEffect:
    path: str
    difference: Difference
    failure: Failure
    """What the reviser is told."""


def side_effects_of(edits: Iterable[JudgedEdit]) -> list[SideEffect]:
    """The shortest few side effects of a round's edits."""
    unasked = ((edit, each) for edit in edits if edit.kept for each in edit.differences if each.asked is False)
    found = {each.input: (edit, each) for edit, each in unasked if not each.fault}  # there the old result is wrong too
    effects = []
    for number, code in enumerate(sorted(found, key=len)[:MOST_SIDE_EFFECTS], 1):
        edit, difference = found[code]
        failure = Failure(
            "the last fix also changed a result that nothing asked it to change. Restore that result and keep the fix, "
            "or leave the code as it is and say why in a note",
            check=PROBES,
            rule=f"side effect {number}",
            path=edit.path,
            line=edit.line,
            hint=f"{difference}\nThe fix replaced:\n{edit.old}\nwith:\n{edit.new}",
            clues=f"{code}\n{edit.new}",
        )
        effects.append(SideEffect(edit.path, difference, failure))
    return effects
