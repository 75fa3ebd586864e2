"""What a run gives back: the best draft, what was fixed, what remains, why it stopped, what it cost."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from statistics import fmean
from typing import Any, Generic

from typing_extensions import TypeVar

from burnish.checks.critic.feedback import FeedbackCheck
from burnish.core.budget import Usage, since
from burnish.core.decision import Difference, EditVerdict, JudgedEdit, Outcome
from burnish.core.diagnosis import diagnose, survival
from burnish.core.errors import UsageError
from burnish.core.findings.finding import Finding
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.findings.samples import Shift, case_scores, sample_in, scores_of
from burnish.core.findings.scores import Score
from burnish.core.history import History, RoundRecord, numbered_edits
from burnish.core.judge.reach import Lines
from burnish.core.judge.wording import probes_in_words
from burnish.core.point_outcomes import PointOutcome, outcomes, unmet_among
from burnish.core.points import Point
from burnish.core.search.base import Search
from burnish.core.stopping import Ending, Stop
from burnish.core.word_comments import with_causes, with_replies
from burnish.store.lessons import Update
from burnish.text.draft import Draft
from burnish.text.packaged import as_saved, notes_on_references
from burnish.text.patch import unified_diff
from burnish.workspace.confinement.policy import is_code
from burnish.workspace.files.writing import Changes, Destination, Target, write

Value = TypeVar("Value", default=Any)
"""The type of a schema's records."""


@dataclass(frozen=True)
class Round:
    attempt: int
    round: int
    outcome: Outcome
    loss: float
    """The loss of the attempt's best draft after this round."""
    worked_on: int
    fixed: int
    share: float
    """This round's share of the attempt's whole fall in loss, from 0 to 1."""
    usage: Usage
    """What was used since the round before. The first round includes writing and measuring the starting draft."""
    fixer: bool = False
    """Whether this round's candidate came from the fixers, and not from the reviser."""


@dataclass(frozen=True)
class EditSummary:
    round: int
    path: str
    line: int
    """The edit's first changed line, in the draft that the edit was made against."""
    kept: bool
    verdict: EditVerdict
    reason: str
    id: int = 0
    """Its number, from 1."""
    never_ran: Sequence[int] | None = None
    """The lines of `path`, in the result, with changed statements that no check ran. None if unknown, or not kept."""
    differences: Sequence[Difference] = ()


@dataclass(frozen=True)
class ScoreSummary:
    start: float | None
    best: float | None
    target: float | None
    noise: float


@dataclass(frozen=True)
class Accuracy:
    """The share of the cases that passed, or their mean score, before and after. None where not all were scored."""

    cases: int
    start: float | None
    best: float | None


@dataclass(frozen=True, kw_only=True)
class Result(Generic[Value]):
    passed: bool
    """The best draft has no blocker, and meets every target. The checks could have seen harm."""
    stop: Stop
    reason: str
    """Why the run stopped, in words."""
    findings: list[Finding]
    """The findings that remain in the best draft, the most urgent first."""
    fixed: list[Finding]
    rounds: list[Round]
    scores: dict[str, ScoreSummary]
    """Each score's starting value, best value and target, by the name of its check."""
    flaky: list[str]
    """The tests whose verdict changed on the same draft, and that were set aside."""
    lessons: list[str]
    diagnosis: list[str]
    """What held the run back, and what to change."""
    survival: float | None
    """The share of the original's words that still stand; None where there was no original."""
    usage: Usage
    run: str | None = None
    """The run's name in the store, or None if it was not stored."""
    suite: Accuracy | None = None
    holdout: Accuracy | None = None
    playbook: Update | None = None
    edits: list[EditSummary] = field(default_factory=list)
    """Every edit that was offered in the attempt that won, and what became of it."""
    notes: list[str] = field(default_factory=list)
    """What to know before trusting the result: the reviser's notes, and what the checks could not prove."""
    unverified: list[str] = field(default_factory=list)
    """Each reason why the checks could not have seen harm, with its remedy."""
    never_ran: Lines = field(default_factory=dict)
    """By path, the lines of the changed statements that no check ran."""
    points: list[PointOutcome] = field(default_factory=list)
    """What became of each point of the feedback and the comments."""
    rubric: list[str] = field(default_factory=list)
    """The criteria that the critic wrote, under `rubric="auto"`."""
    _reading: Callable[[Draft], Any] | None = field(default=None, repr=False)
    _history: History = field(repr=False)
    _applying: Callable[[Changes, Sequence[Target]], object] = field(default=write, repr=False)
    _start: Draft = field(repr=False)
    _best: Draft = field(repr=False)
    _destination: Destination | None = field(repr=False)

    @property
    def error(self) -> str | None:
        """The cause, where a model or a check could not run."""
        return self.reason if self.stop == "error" else None

    @property
    def files(self) -> dict[str, str]:
        """The best draft, by path. For a Word file, the text that it holds."""
        return as_saved(self._best).saved_texts()

    @property
    def text(self) -> str | None:
        """The best draft, where it is one text."""
        return next(iter(self.files.values())) if len(self._best.files) == 1 else None

    @cached_property
    def value(self) -> Value | None:
        """The best draft as the object of its Pydantic model, or as plain data. None unless it meets the schema."""
        return self._reading(self._best) if self._reading else None

    @property
    def changed(self) -> list[str]:
        return self._best.changed_from(self._start)

    @property
    def _is_withheld(self) -> bool:
        """Whether it changes code that the checks could not see, which is written only when the user says so."""
        texts = ((path, self._best.text(path) or self._start.text(path)) for path in self.changed)
        return bool(self.unverified) and any(is_code(path, text) for path, text in texts)

    def diff(self) -> str:
        """A unified diff from the draft that was given to the best one."""
        return unified_diff(as_saved(self._start), as_saved(self._best))

    def _readable_diff(self) -> str:
        """Return the diff as a person or a model reads it: for a notebook, the cells without their outputs."""
        return unified_diff(self._start, self._best)

    def apply(self) -> None:
        """Write the best draft to its files. Raises `BurnishError` rather than overwrite a later edit."""
        if self._destination is None:
            raise UsageError("this draft has no file; use result.text, or give refine() an output")
        changes = self._destination.changes(self._start, self._best)
        self._applying(changes, self._destination.untouched(self._start, changes))


def result_of(
    history: History,
    search: Search,
    ending: Ending,
    usage: Usage,
    start: Draft | None,
    where: Destination | None,
    *,
    points: Sequence[Point],
    annotated: bool,
    author: str | None,
) -> Result:
    start, winner = start or Draft({}), history.winner
    first, best = (winner.start, winner.best) if winner else [Measurement(start, {})] * 2
    was_measured = FeedbackCheck.name in best.reports
    unmet = unmet_among(best.defects) if was_measured else dict.fromkeys(range(1, len(points) + 1), "")
    answered = outcomes(points, winner.rounds if winner else (), unmet, best.draft, from_task=history.from_task)
    attempts = ((attempt.start.draft, attempt.rounds) for attempt in history.attempts)
    return Result(
        passed=best.passed,
        stop=ending.stop,
        reason=ending.reason,
        findings=[defect.finding for defect in best.gradient if defect.blocks or defect not in best.gaps],
        fixed=[defect.finding for defect in compare(first.without(best.flaky), best).fixed],
        rounds=list(round_summaries((each.number, each.start.loss, each.rounds) for each in history.attempts)),
        scores={
            check: ScoreSummary(first.scores.get(check, Score(s.goal)).value, s.value, s.goal.target, s.noise)
            for check, s in best.scores.items()
        },
        flaky=sorted(name for _, name in best.flaky),
        lessons=history.lessons,
        diagnosis=list(diagnose(winner, search, ending)) if winner else [],
        survival=survival(start, best.draft) if start.files else None,
        usage=usage,
        suite=_accuracy(history.attempts[0].start, best) if winner else None,
        edits=edit_summaries(winner.rounds if winner else ()),
        notes=[f"The reviser says: {note}" for note in history.notes]
        + _cases_moved(first, best)
        + list(notes_on_references(best.draft))
        + probes_in_words([step.probes for step in winner.rounds] if winner else ()),
        points=answered,
        _history=history,
        _start=start,
        _best=with_causes(with_replies(best.draft, points, answered), attempts, annotated=annotated, author=author),
        _destination=where,
    )


def edit_summaries(
    steps: Sequence[RoundRecord], never_ran: Callable[[JudgedEdit], list[int] | None] = lambda edit: None
) -> list[EditSummary]:
    """List the edits of an attempt's rounds, each with what became of it."""
    gone = {id: step.rejections for step in steps for id in step.taken_back}
    summaries = []
    for id, number, edit in numbered_edits(steps):
        if id in gone:
            reason = next((each.reason for each in gone[id]), "you took it back")
            edit = replace(edit, kept=False, verdict="refused", reason=reason)
        judged = number, edit.path, edit.line, edit.kept, edit.verdict, edit.reason
        undone = {probe for later in steps[number:] for probe in later.probes.undone} if edit.kept else set()
        differences = [each for each in edit.differences if each.input not in undone]
        summaries.append(EditSummary(*judged, id, never_ran(edit) if edit.kept else None, differences))
    return summaries


def _cases_moved(start: Measurement, best: Measurement) -> list[str]:
    shift = Shift.between(case_scores(start), case_scores(best))
    lost = f": {', '.join(shift.lost)}" if shift.lost else ""
    return [f"On the suite, the result {shift}{lost}."] if shift.gained or shift.lost else []


def _accuracy(start: Measurement, best: Measurement) -> Accuracy | None:
    old, new = sample_in(start), sample_in(best)
    if not (old and new):
        return None
    before, after = (scores_of(each.cases, each.findings).values() for each in (old, new))
    return Accuracy(len(before), fmean(before), fmean(after))


def round_summaries(attempts: Iterable[tuple[int, float, Sequence[RoundRecord]]]) -> Iterator[Round]:
    """Yield a `Round` for each round. Each attempt is given as its number, its starting loss, and its rounds."""
    used = Usage()
    for attempt, start_loss, steps in attempts:
        losses = [start_loss, *(step.loss for step in steps)]
        lasting = [max(losses[index:]) for index in range(len(losses))]  # a gain that was taken back is none
        gains = [before - after for before, after in pairwise(lasting)]
        for number, (step, gain) in enumerate(zip(steps, gains, strict=True), 1):
            share, usage, used = round(gain / (sum(gains) or 1), 4), since(used, step.usage), step.usage
            yield Round(
                attempt,
                number,
                step.outcome,
                step.loss,
                len(step.worked_on),
                len(step.fixed),
                share,
                usage,
                step.by_fixers,
            )
