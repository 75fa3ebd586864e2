"""Take edits back from a stored run, as one more round of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from burnish.core.decision import JudgedEdit
from burnish.core.errors import UsageError
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Feedback
from burnish.core.findings.gradient import Measurement
from burnish.core.history import RoundRecord, numbered_edits
from burnish.core.point_outcomes import outcomes
from burnish.core.points import PASSING
from burnish.core.taking_back import taken_back
from burnish.core.word_comments import with_replies
from burnish.result import edit_summaries
from burnish.run.options.serialize import points_from
from burnish.run.summary import FindingSummary, RunSummary, from_json, summarised
from burnish.store.run_writer import writing
from burnish.store.runs import StoredRun
from burnish.text.diff import found_again
from burnish.text.draft import Draft
from burnish.text.packaged import refusals


@dataclass(frozen=True)
class TakingBack:
    """What a run becomes without some of its edits. Nothing is stored until `store` is called."""

    run: StoredRun
    step: RoundRecord
    draft: Draft
    summary: RunSummary
    reopened: Sequence[int]
    """The points that those edits were made for."""

    def store(self, measured: Measurement | None) -> None:
        """`measured` is what the checks, without any critic, say of the draft. None where they were not run."""
        run, winner, summary, step = self.run, self.run.winner, self.summary, self.step
        assert winner
        remaining = [
            *run.checkpoint.remaining,
            *(each for each in step.disputed if point_of(each) in self.reopened),
        ]
        if measured:
            remaining = [*(defect for defect in remaining if defect.is_judged), *measured.gradient]
            standing = {defect.key for defect in run.checkpoint.remaining}
            failing_again = [each for each in measured.gradient if each.span is None and each.key not in standing]
            summary = replace(summary, fixed=_less(summary.fixed, failing_again))
            step = replace(step, disputed=[*step.disputed, *failing_again])
        summary = replace(summary, findings=summarised([defect.finding for defect in remaining]))
        moved = replace(winner, best=self.draft.digest, working=self.draft.digest)
        attempts = [moved if each is winner else each for each in run.checkpoint.attempts]
        with writing(run.database, run.id, run.start) as writer:
            writer.add_step(winner.number, len(run.winning_rounds) + 1, step, run.draft(winner.best))
            writer.put_checkpoint(
                replace(run.checkpoint, attempts=attempts, remaining=remaining), writer.put(self.draft)
            )
            writer.set_best(with_replies(self.draft, points_from(run.settings), summary.points))
            writer.set_summary(summary.to_json())


def taking_back(run: StoredRun, ids: Sequence[int]) -> TakingBack:
    winner, summary = run.winner, from_json(run.summary) if run.summary else None
    if not (winner and isinstance(summary, RunSummary)):
        raise UsageError(f"only a refine that has ended has edits to take back, and run {run.id} is none")
    steps = [each.step for each in run.winning_rounds]
    kept = {each.id for each in edit_summaries(steps) if each.kept}
    listed = {id: edit for id, _, edit in numbered_edits(steps)}
    rounds = {id: round for id, round, _ in numbered_edits(steps)}
    bests = [winner.start, *(step.best for step in steps)]
    for id in ids:
        if id not in kept:
            raise UsageError(f"run {run.id} has no kept edit {id}; `burnish show` lists them")
        places = listed[id].places if bests[rounds[id] - 1] == winner.start else listed[id].later_places
        if not places or steps[-1].birth:
            raise UsageError(f"run {run.id} does not record the place of edit {id}; `burnish undo` takes all back")
    draft, gone = run.draft(winner.best), set[int]()
    for id in sorted(ids, reverse=True):
        if id not in gone:
            beside = {other: listed[other] for other in kept if rounds[other] == rounds[id]}
            before, after = map(run.draft, bests[rounds[id] - 1 : rounds[id] + 1])
            draft, with_it = taken_back(id, beside, before, after, draft)
            gone |= with_it & kept
    if reason := next(refusals(run.draft(winner.start), draft), None):
        raise UsageError(f"that cannot be taken back by itself: {reason}")

    return _without(run, summary, draft, {id: (listed[id], run.draft(bests[rounds[id] - 1])) for id in sorted(gone)})


def _without(
    run: StoredRun, summary: RunSummary, draft: Draft, gone: Mapping[int, tuple[JudgedEdit, Draft]]
) -> TakingBack:
    """`gone` has each edit with the draft that it was made to. Its findings are disputed, so no reviser gets them."""
    assert run.winner
    steps, points = [each.step for each in run.winning_rounds], points_from(run.settings)
    reopened = [point.id for point in summary.points if gone.keys() & point.edits]
    causes = [
        _carried(cause, before, draft) for edit, before in gone.values() for cause in edit.causes if not point_of(cause)
    ]
    asked = [Defect(Feedback(points[n - 1].in_full, check="feedback", rule=f"point {n}", priority=n)) for n in reopened]
    step = RoundRecord(
        "trimmed",
        steps[-1].loss,
        candidate=run.winner.best,
        best=draft.digest,
        cut_short=True,
        usage=steps[-1].usage,
        disputed=[*steps[-1].disputed, *causes, *asked],
        taken_back=list(gone),
    )
    unmet = {point.id: point.answer for point in summary.points if point.status not in PASSING or point.id in reopened}
    edits = zip(summary.edits, edit_summaries([*steps, step]), strict=True)
    summary = replace(
        summary,
        passed=False,
        stop="declined",
        reason="you took back some of its edits",
        changed=draft.changed_from(run.start or Draft({})),
        edits=[new if new.id in gone else old for old, new in edits],
        points=outcomes(points, [*steps, step], unmet, draft),
        fixed=_less(summary.fixed, [*causes, *asked]),
    )
    return TakingBack(run, step, draft, summary, reopened)


def _less(fixed: Sequence[FindingSummary], back: Sequence[Defect]) -> list[FindingSummary]:
    """The fixed findings, without those that are back. Of several under one rule, the nearest is meant."""
    rest = list(fixed)
    for finding in (defect.finding for defect in back):
        name = finding.check, finding.rule or finding.message
        if alike := [each for each in rest if (each.check, each.rule or each.message) == name]:
            distances = [(each.path != finding.path, abs((each.line or 0) - (finding.line or 0))) for each in alike]
            rest.remove(alike[distances.index(min(distances))])
    return rest


def _carried(defect: Defect, old: Draft, new: Draft) -> Defect:
    path = defect.path or ""
    return replace(defect, span=found_again(old.text(path), new.text(path), defect.span)) if defect.span else defect
