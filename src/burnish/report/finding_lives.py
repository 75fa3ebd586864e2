"""The life of each finding in a stored run: when it was raised, worked on and fixed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Finding
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.store.runs import StoredRun
from burnish.text.draft import Draft


@dataclass(eq=False)
class Life:
    """The rounds in which one finding was raised, worked on and fixed."""

    finding: Finding
    born: int = 0
    """The round that raised it; 0 where it was there from the start."""
    tried: list[int] = field(default_factory=list)
    fixed: int | None = None


def lives(run: StoredRun) -> list[Life]:
    """Follow each finding of the winning attempt: when it was raised, worked on and fixed."""
    if run.winner is None:
        return []
    tracker = _Tracker()
    best = run.draft(run.winner.start)
    working = best
    archive = {run.winner.start, *(each.step.birth.child for each in run.winning_rounds if each.step.birth)}
    for each in run.winning_rounds:
        step = each.step
        if step.birth and step.birth.parent in archive:
            working = run.draft(step.birth.parent)
        for life in tracker.find(step.worked_on, working):
            life.tried.append(each.round)
        tracker.close(step.fixed, best, each.round)
        best = run.draft(step.best)
        if step.gained:
            working = best
            for defect in step.raised:
                tracker.add(defect, best, each.round)
        elif step.outcome == "sideways":
            working = run.draft(each.candidate)
    remaining = run.checkpoint.remaining
    for defect, life in zip(remaining, tracker.find(remaining, run.draft(run.winner.best)), strict=True):
        life.finding = defect.finding  # as it stands now
    return tracker.lives


class _Tracker:
    """Recognises a finding from one round to the next, by the rule that the rounds themselves use."""

    def __init__(self) -> None:
        self.lives: list[Life] = []
        self._open: dict[Life, tuple[Defect, Draft]] = {}
        """Each finding that is not fixed, as it was last seen, and the draft that it was seen in."""

    def add(self, defect: Defect, draft: Draft, born: int) -> Life:
        life = Life(defect.finding, born)
        self.lives.append(life)
        self._open[life] = replace(defect), draft
        return life

    def find(self, defects: Sequence[Defect], draft: Draft) -> list[Life]:
        """Give the life of each defect of this draft. One that was not seen before was there from the start."""
        # Equal defects must stay apart, so each is copied and then known by its id.
        defects = [replace(defect) for defect in defects]
        found: dict[int, Life] = {}
        for earlier, candidates in self._open_by_draft():
            unmatched = tuple(defect for defect in defects if id(defect) not in found)
            if not unmatched:
                break
            life_of = {id(self._open[life][0]): life for life in candidates}
            seen = tuple(self._open[life][0] for life in candidates)
            for before, now in compare(Measurement(earlier, {}, seen), Measurement(draft, {}, unmatched)).standing:
                found[id(now)] = life_of[id(before)]
        for defect in defects:
            if id(defect) not in found:
                found[id(defect)] = self.add(defect, draft, 0)
            self._open[found[id(defect)]] = defect, draft
        return [found[id(defect)] for defect in defects]

    def close(self, defects: Sequence[Defect], draft: Draft, fixed_in: int) -> None:
        for life in self.find(defects, draft):
            life.fixed = fixed_in
            del self._open[life]

    def _open_by_draft(self) -> list[tuple[Draft, list[Life]]]:
        groups: dict[str, tuple[Draft, list[Life]]] = {}
        for life, (_, draft) in self._open.items():
            groups.setdefault(draft.digest, (draft, []))[1].append(life)
        return list(groups.values())
