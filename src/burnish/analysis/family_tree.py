"""The family tree of a stored run that kept an archive."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from burnish.store.runs import StoredRun


@dataclass
class Member:
    round: int
    """That made it; 0 for the start."""
    loss: float | None
    score: float | None
    children: list["Member"] = field(default_factory=list)
    barren: int = 0
    """Rounds from it that added nothing to the archive."""
    best: bool = False


@dataclass(frozen=True)
class Row:
    member: Member
    depth: int
    parent: int | None
    """The number of its parent's row."""
    lineage: bool
    """It is the best, or an ancestor of the best."""


def family(run: StoredRun) -> list[Row]:
    """Of the attempt that won, each member below its parent."""
    won = next((a for a in run.checkpoint.get("attempts", ()) if a["number"] == run.checkpoint.get("winner")), None)
    rounds = [each for each in run.rounds if won and each.attempt == won["number"]]
    if not won or not any(each.step.birth for each in rounds):
        return []
    best = start = Member(0, won["loss"], won.get("score"))
    members, roots = {won["start"]: start}, [start]
    for each in rounds:
        if not (birth := each.step.birth):
            continue
        parent = members.get(birth.parent)  # a first step has none
        if birth.child and birth.child not in members:
            members[birth.child] = child = Member(each.round, birth.loss, birth.score)
            (parent.children if parent else roots).append(child)
            best = child if each.step.gained else best
        elif parent:
            parent.barren += 1
    best.best = True
    return _rows(roots)


def _rows(roots: list[Member]) -> list[Row]:
    placed = list(_walk(roots))
    lineage, at = set(), next((number for number, (member, _, _) in enumerate(placed) if member.best), None)
    while at is not None:
        lineage.add(at)
        at = placed[at][2]
    return [Row(member, depth, parent, number in lineage) for number, (member, depth, parent) in enumerate(placed)]


def _walk(roots: list[Member]) -> Iterator[tuple[Member, int, int | None]]:
    waiting: list[tuple[Member, int, int | None]] = [(root, 0, None) for root in reversed(roots)]
    number = 0
    while waiting:
        yield (entry := waiting.pop())
        waiting += ((child, entry[1] + 1, number) for child in reversed(entry[0].children))
        number += 1
