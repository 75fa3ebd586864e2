"""The family tree of a stored run that kept an archive of candidates, as `evolve` does: which came from which."""

from dataclasses import dataclass, field, replace

from burnish.store.runs import StoredRun


@dataclass
class Member:
    """A candidate in the archive."""

    round: int
    """The round that produced this candidate, or 0 for the starting draft."""
    loss: float | None
    score: float | None
    children: list["Member"] = field(default_factory=list)
    barren: int = 0
    """The number of rounds that started from this candidate and added nothing to the archive."""
    best: bool = False


@dataclass(frozen=True)
class TreeRow:
    """A member's place in the drawn tree."""

    member: Member
    depth: int
    parent: int | None
    """The number of its parent's row."""
    lineage: bool = False
    """Whether the member is the best, or an ancestor of the best."""


def family(run: StoredRun) -> list[TreeRow]:
    """List the candidates of the winning attempt, each below its parent. Empty if the run kept no archive."""
    won, rounds = run.winner, run.winning_rounds
    if not won or not any(each.step.birth for each in rounds):
        return []
    best = start = Member(0, won.start_loss, won.start_score)
    members, roots = {won.start: start}, [start]
    for each in rounds:
        if not (birth := each.step.birth):
            continue
        parent = members.get(birth.parent)  # a first step has none
        if birth.child and birth.child not in members:
            members[birth.child] = child = Member(each.round, birth.loss, birth.score)
            siblings = parent.children if parent else roots
            siblings.append(child)
            if each.step.gained:
                best = child
        elif parent:
            parent.barren += 1
    best.best = True
    return _rows(roots)


def _rows(roots: list[Member]) -> list[TreeRow]:
    """Lay the tree out depth first, and mark the line from the best member up to its root."""
    rows: list[TreeRow] = []
    waiting = [TreeRow(root, depth=0, parent=None) for root in reversed(roots)]
    while waiting:
        row = waiting.pop()
        waiting += [TreeRow(child, row.depth + 1, parent=len(rows)) for child in reversed(row.member.children)]
        rows.append(row)
    at = next((number for number, row in enumerate(rows) if row.member.best), None)
    while at is not None:
        rows[at] = replace(rows[at], lineage=True)
        at = rows[at].parent
    return rows
