"""What a report says of a stored run: its summary, the life of each finding, and each change with its cause."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from burnish.core.defect import Defect
from burnish.core.finding import Finding
from burnish.core.gradient import Measurement
from burnish.core.identity import compare
from burnish.result import edit_summaries
from burnish.run.summary import finding_object, refusal_object
from burnish.store.runs import StoredRun
from burnish.text.diff import Carrier, Change, line_changes, word_changes
from burnish.text.draft import Draft, File, Span
from burnish.text.patch import unified_diff

MARGIN = 120
DiffPiece = tuple[str, str]
"""What became of some text (same, old or new), and the text."""


def summary_of(run: StoredRun) -> dict[str, Any]:
    """Rebuild the object that `refine --json` printed. For a run that did not end, its last checkpoint is used."""
    with run.database.explained():
        summary = refusal_object(None) | (run.summary or _so_far(run))
        return summary | {"run": run.id, "written": run.files == "written", "text": _text_without_a_file(run)}


def diff_of(run: StoredRun) -> str:
    """Give what a run changed, or the diff that a vet judged."""
    start = run.start or Draft({})
    if run.is_vet:
        return unified_diff(run.draft(run.settings["base"]), start)
    return unified_diff(start, run.best or Draft({}))


def _text_without_a_file(run: StoredRun) -> str | None:
    """Give the best draft's text, unless it came from a file or has been written to one."""
    if run.is_vet or run.best is None or run.settings["order"]["paths"]:
        return None
    if run.settings["destination"] and run.files == "written":
        return None
    return next(iter(run.best.files.values())).text


def _so_far(run: StoredRun) -> dict[str, Any]:
    running = run.running
    steps = [each.step for each in run.winning_rounds]
    return {
        "stop": "running" if running else "crashed",
        "reason": "it has not ended yet" if running else "it ended without a word; `burnish resume` goes on with it",
        "changed": run.best.changed_from(run.start or Draft({})) if run.best else [],
        "rounds": [
            {"attempt": r.attempt, "round": r.round, "outcome": r.step.outcome, "loss": r.step.loss} for r in run.rounds
        ],
        "fixed": [finding_object(defect.finding) for each in run.rounds for defect in each.step.fixed],
        "findings": [finding_object(defect.finding) for defect in run.checkpoint.remaining],
        "edits": [asdict(edit) for edit in edit_summaries(steps)],
        "usage": asdict(run.spending()[0]),
    }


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


@dataclass(frozen=True)
class ReportedChange:
    """A block of changed lines, word by word, and the findings that led to it."""

    path: str
    line: int
    pieces: list[DiffPiece]
    causes: list[Finding]
    note: str = ""


def changes(run: StoredRun) -> Iterator[ReportedChange]:
    """List each block of lines that the run changed, with the findings that led to it."""
    if run.winner is None or run.best is None:
        return
    first, best = run.draft(run.winner.start), run.best
    start = (run.start or first).with_old_tests_of(best)
    causes = _causes(run, first, start)
    for path in best.changed_from(start):
        file, new = start.files.get(path, File("")), best.text(path)
        note = ""
        if path not in start.files:
            note = "added"
        elif path not in best.files:
            note = "deleted"
        for block in line_changes(file.text, new) or [Change(Span(0, 0), Span(0, 0))]:
            found = list(dict.fromkeys(finding for span, finding in causes[path] if span.touches(block.old)))
            yield ReportedChange(path, file.line_at(block.old.start), list(_pieces(file.text, new, block)), found, note)


def _causes(run: StoredRun, first: Draft, start: Draft) -> dict[str, list[tuple[Span, Finding]]]:
    """For each file, list the findings behind the kept rounds, placed in `start`. The attempt began with `first`."""
    causes: dict[str, list[tuple[Span, Finding]]] = defaultdict(list)
    before = first
    for step in (each.step for each in run.winning_rounds if each.step.gained):
        after = run.draft(step.best)
        # A finding with no place is behind whatever else its round changed.
        general = [defect.finding for defect in step.fixed or step.worked_on if not defect.span][:5]
        before = before.with_old_tests_of(after)
        for path in after.changed_from(before):
            back = Carrier(before.text(path), start.text(path))
            placed = [defect for defect in step.fixed if defect.path == path]
            causes[path] += [(back(defect.span), defect.finding) for defect in placed if defect.span]
            if not general:
                continue
            for block in line_changes(before.text(path), after.text(path)):
                if not any(defect.touches(path, block.old) for defect in placed):
                    causes[path] += [(back(block.old), finding) for finding in general]
        before = after
    return causes


def _pieces(old: str, new: str, block: Change) -> Iterator[DiffPiece]:
    at = block.new.start
    words = list(word_changes(old, new, block))
    for change in words or [block]:  # with no word changed, it is the white space
        yield "same", _shortened(new[at : change.new.start])
        yield "old", change.old.of(old)
        yield "new", change.new.of(new)
        at = change.new.end
    yield "same", _shortened(new[at : block.new.end].rstrip("\r\n"))


def _shortened(text: str) -> str:
    return text if len(text) < 3 * MARGIN else f"{text[:MARGIN]} […] {text[-MARGIN:]}"
