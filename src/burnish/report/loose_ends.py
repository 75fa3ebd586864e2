"""What a stored run leaves to its reader: the findings that remain, the reviser's notes, and the dropped edits."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from burnish.core.decision import JudgedEdit
from burnish.core.findings.finding import Finding, headline
from burnish.report.changes.layout import Reading
from burnish.report.changes.marking import Comparison, Piece, compared, pieces
from burnish.result import edit_summaries
from burnish.run.summary import FindingSummary
from burnish.store.runs import StoredRun
from burnish.text.draft import Draft, Span
from burnish.text.prose.sentences import sentences_around

_IDENTITY = ("check", "rule", "path", "quote", "message")


@dataclass(frozen=True)
class Remaining:
    """A finding that stands in the result."""

    finding: FindingSummary
    passage: Sequence[Piece]
    """The sentence or line that it concerns, with its quote marked."""
    is_code: bool
    obstacle: str
    """Why the last try to fix it was not used, where that is known."""


@dataclass(frozen=True)
class DroppedEdit:
    """An edit that was offered and not kept."""

    edit: JudgedEdit
    rounds: Sequence[int]
    findings: Sequence[Finding]
    is_code: bool

    @property
    def comparison(self) -> Comparison:
        """The text that the edit would have replaced, compared with its own. Earlier releases stored neither."""
        old, new = (Reading(self.edit.path, text).flowing for text in (self.edit.old, self.edit.new))
        return replace(compared(old, new, is_code=self.is_code), merged=())


def remaining(run: StoredRun, findings: Sequence[FindingSummary]) -> Iterator[Remaining]:
    """Give each of these findings its passage, and the reason why it was not fixed."""
    best = run.best or Draft({})
    obstacles = _obstacles(run)
    alike = Counter(tuple(getattr(finding, key) for key in _IDENTITY) for finding in findings)
    readings: dict[str, Reading] = {}
    for finding in findings:
        path, identity = finding.path or "", tuple(getattr(finding, key) for key in _IDENTITY)
        if path not in readings:
            readings[path] = Reading(path, best.text(path))
        obstacle = obstacles.get(identity, "") if alike[identity] == 1 else ""
        yield Remaining(finding, _passage(finding, readings[path]), not readings[path].is_prose, obstacle)


def reviser_notes(run: StoredRun) -> list[str]:
    """List what the reviser asked or said in the winning attempt, each once."""
    return list(dict.fromkeys(note for each in run.winning_rounds for note in each.step.notes))


def dropped_edits(run: StoredRun) -> list[DroppedEdit]:
    """List the winning attempt's dropped edits. One that was dropped again for the same reason is listed once."""
    steps = [each.step for each in run.winning_rounds]
    listed = {(edit.round, edit.path, edit.line, edit.reason) for edit in edit_summaries(steps) if not edit.kept}
    best = run.best or Draft({})
    found: dict[Hashable, DroppedEdit] = {}
    for number, step in enumerate(steps, 1):
        for edit in step.edits:
            if edit.kept or (number, edit.path, edit.line, edit.reason) not in listed:
                continue
            key = edit.path, tuple(edit.places) or edit.line, edit.old, edit.new, edit.reason
            rounds = [*found[key].rounds, number] if key in found else [number]
            is_code = not Reading(edit.path, best.text(edit.path)).is_prose
            found[key] = DroppedEdit(
                edit, rounds, list({headline(d.finding): d.finding for d in edit.causes}.values()), is_code
            )
    return list(found.values())


def _obstacles(run: StoredRun) -> dict[Hashable, str]:
    """For each finding, give the reason of the last rejection that concerned it."""
    obstacles: dict[Hashable, str] = {}
    for each in run.winning_rounds:
        # Thousands of rejections may share one long list of defects.
        for rejection in {id(rejection.defects): rejection for rejection in each.step.rejections}.values():
            for defect in rejection.defects:
                obstacles[tuple(getattr(defect.finding, key) for key in _IDENTITY)] = rejection.reason
    return obstacles


def _passage(finding: FindingSummary, reading: Reading) -> list[Piece]:
    quote = finding.quote or ""
    if not finding.line or not reading.text:
        return pieces(quote, ())
    line = reading.file.lines(finding.line)
    start = line.start + (finding.column or 1) - 1
    if not quote or not reading.text.startswith(quote, start):
        return pieces(quote or line.of(reading.text), ())
    flagged = Span(start, start + len(quote))
    around = sentences_around(reading.text, flagged) if reading.is_prose else reading.file.lines_around(flagged)
    return pieces(around.of(reading.flowing), [(Span(start - around.start, flagged.end - around.start), "flagged")])
