"""A stored run as a person wants it told: its summary, the life of each finding, and each change with its cause."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from burnish.core.defect import Defect
from burnish.core.finding import Finding
from burnish.result import edit_summaries
from burnish.run.resume import spending
from burnish.run.summary import finding_object, refusal_object
from burnish.store.rounds import defect_from
from burnish.store.runs import StoredRun
from burnish.text.diff import Carrier, Change, line_changes, word_changes
from burnish.text.draft import Draft, File, Span

MARGIN = 120
Piece = tuple[str, str]
"""What became of some text (same, old or new), and the text."""


def summary_of(run: StoredRun) -> dict[str, Any]:
    """As `refine --json` printed it. For a run that did not end, as far as its last checkpoint tells."""
    with run.database.explained():
        summary = refusal_object(None) | (run.summary or _so_far(run))
        homeless = run.best and not (
            run.recipe["order"]["paths"] or (run.recipe["destination"] and run.files == "written")
        )
        text = next(iter(run.best.files.values())).text if homeless and run.best else None
        return summary | {"run": run.id, "written": run.files == "written", "text": text}


def _so_far(run: StoredRun) -> dict[str, Any]:
    running = run.running
    steps = [each.step for each in run.rounds if each.attempt == run.checkpoint.get("winner")]
    return {
        "stop": "running" if running else "crashed",
        "reason": "it has not ended yet" if running else "it ended without a word; `burnish resume` goes on with it",
        "changed": run.best.changed_from(run.start or Draft({})) if run.best else [],
        "rounds": [
            {"attempt": r.attempt, "round": r.round, "outcome": r.step.outcome, "loss": r.step.loss} for r in run.rounds
        ],
        "fixed": [finding_object(defect.finding) for each in run.rounds for defect in each.step.fixed],
        "findings": [finding_object(defect_from(record).finding) for record in run.checkpoint.get("open", ())],
        "edits": [asdict(edit) for edit in edit_summaries(steps)],
        "usage": asdict(spending(run)[0]),
    }


@dataclass
class Life:
    finding: Finding
    born: int = 0
    """The round that raised it; 0 where it was there from the start."""
    tried: list[int] = field(default_factory=list)
    fixed: int | None = None


def lives(run: StoredRun) -> list[Life]:
    """Of the findings in the attempt that won. Findings that are alike are told apart by their order."""
    standing: dict[Hashable, list[Life]] = defaultdict(list)
    told: list[Life] = []

    def matched(defects: list[Defect], born: int) -> Iterator[Life]:
        free = {key: list(some) for key, some in standing.items()}
        for defect in defects:
            alike = free.get(defect.key, [])
            life = next(
                (each for each in alike if each.finding.line == defect.finding.line), alike[0] if alike else None
            )
            if life is None:
                told.append(life := Life(defect.finding, born))
                standing[defect.key].append(life)
            else:
                del alike[next(index for index, each in enumerate(alike) if each is life)]
            yield life

    for each in (each for each in run.rounds if each.attempt == run.checkpoint.get("winner")):
        for life in matched(list(each.step.worked_on), 0):
            life.tried.append(each.round)
        for defect, life in zip(each.step.fixed, list(matched(list(each.step.fixed), 0)), strict=True):
            life.fixed = each.round
            standing[defect.key] = [other for other in standing[defect.key] if other is not life]
        for defect in each.step.raised if each.step.gained else ():
            told.append(Life(defect.finding, each.round))
            standing[defect.key].append(told[-1])
    remaining = [defect_from(record) for record in run.checkpoint.get("open", ())]
    for defect, life in zip(remaining, matched(remaining, 0), strict=True):
        life.finding = defect.finding  # as it stands now
    return told


@dataclass(frozen=True)
class ReportedChange:
    path: str
    line: int
    pieces: list[Piece]
    causes: list[Finding]
    note: str = ""


def changes(run: StoredRun) -> Iterator[ReportedChange]:
    won = next((a for a in run.checkpoint.get("attempts", ()) if a["number"] == run.checkpoint.get("winner")), None)
    if won is None or run.best is None:
        return
    start, best = run.start or run.draft(won["start"]), run.best
    causes: dict[str, list[tuple[Span, Finding]]] = defaultdict(list)
    before = run.draft(won["start"])
    for each in (each for each in run.rounds if each.attempt == won["number"] and each.step.gained):
        after = run.draft(each.step.best)
        for path in after.changed_from(before):
            old, back = before.text(path), Carrier(before.text(path), start.text(path))
            placed = [d for d in each.step.fixed if d.span and d.path == path]
            causes[path] += ((back(d.span), d.finding) for d in placed if d.span)
            # A finding with no place is behind whatever else its round changed.
            general = [d.finding for d in each.step.fixed or each.step.worked_on if not d.span][:5]
            for block in line_changes(old, after.text(path)) if general else ():
                if not any(d.touches(path, block.old) for d in placed):
                    causes[path] += ((back(block.old), finding) for finding in general)
        before = after
    for path in best.changed_from(start):
        file, new = start.files.get(path, File("")), best.text(path)
        note = "added" if path not in start.files else "deleted" if path not in best.files else ""
        for block in line_changes(file.text, new) or [Change(Span(0, 0), Span(0, 0))]:
            found = list(dict.fromkeys(finding for span, finding in causes[path] if span.touches(block.old)))
            yield ReportedChange(path, file.line_at(block.old.start), list(_pieces(file.text, new, block)), found, note)


def _pieces(old: str, new: str, block: Change) -> Iterator[Piece]:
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
