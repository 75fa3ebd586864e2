"""Take edits back from a stored run, as one more round of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
from burnish.run.summary import RunSummary, from_json, summarised
from burnish.store.run_writer import writing
from burnish.store.runs import StoredRun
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
        run, winner, summary = self.run, self.run.winner, self.summary
        assert winner
        remaining = [
            *run.checkpoint.remaining,
            *(each for each in self.step.disputed if point_of(each) in self.reopened),
        ]
        if measured:
            remaining = [*(defect for defect in remaining if defect.is_judged), *measured.gradient]
        summary = replace(summary, findings=summarised([defect.finding for defect in remaining]))
        moved = replace(winner, best=self.draft.digest, working=self.draft.digest)
        attempts = [moved if each is winner else each for each in run.checkpoint.attempts]
        with writing(run.database, run.id, run.start) as writer:
            writer.add_step(winner.number, len(run.winning_rounds) + 1, self.step, run.draft(winner.best))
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
    for id in ids:
        if id not in kept:
            raise UsageError(f"run {run.id} has no kept edit {id}; `burnish show` lists them")
        if not listed[id].places or steps[-1].birth:
            raise UsageError(f"run {run.id} does not record the place of edit {id}; `burnish undo` takes all back")
    bests = [winner.start, *(step.best for step in steps)]
    draft, gone = run.draft(winner.best), set[int]()
    for id in sorted(ids, reverse=True):
        if id not in gone:
            draft, with_it = taken_back(id, draft, steps, lambda rounds: run.draft(bests[rounds]))
            gone |= with_it & kept
    if reason := next(refusals(run.draft(winner.start), draft), None):
        raise UsageError(f"that cannot be taken back by itself: {reason}")

    points = points_from(run.settings)
    reopened = [point.id for point in summary.points if not gone.isdisjoint(point.edits)]
    defects = [
        Defect(Feedback(points[n - 1].in_full, check="feedback", rule=f"point {n}", priority=n)) for n in reopened
    ]
    step = RoundRecord(
        "trimmed",
        steps[-1].loss,
        candidate=winner.best,
        best=draft.digest,
        cut_short=True,
        usage=steps[-1].usage,
        disputed=[*steps[-1].disputed, *defects],
        taken_back=sorted(gone),
    )
    unmet = {point.id: point.answer for point in summary.points if point.status not in PASSING}
    unmet |= dict.fromkeys(reopened, "Its change was taken back.")
    edits = [
        new if new.id in gone else old for old, new in zip(summary.edits, edit_summaries([*steps, step]), strict=True)
    ]
    summary = replace(
        summary,
        passed=False,
        stop="declined",
        reason="you took back some of its edits",
        changed=draft.changed_from(run.start or Draft({})),
        edits=edits,
        points=outcomes(points, [*steps, step], unmet),
        fixed=[
            each
            for each in summary.fixed
            if each not in summarised([d.finding for n in gone for d in listed[n].causes])
        ],
    )
    return TakingBack(run, step, draft, summary, reopened)
