"""The record of a run's attempts and rounds. When to stop, and what a reviser is told, follow from this alone."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from burnish.core.budget import Usage
from burnish.core.causes import placed_in
from burnish.core.decision import Decision, JudgedEdit, Outcome, ProbeTally, Rejection, carried
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Miss, Success
from burnish.core.findings.gradient import Measurement
from burnish.core.findings.identity import compare
from burnish.core.findings.samples import of_every_kind, sample_in
from burnish.core.points import Answer
from burnish.core.side_effects import SideEffect, side_effects_of
from burnish.text.draft import Draft

MOST_LESSONS = 8


@dataclass(frozen=True)
class ArchiveView:
    """What a reviser is shown of a search's archive."""

    best: Measurement
    parent: Measurement
    tried: Sequence[Measurement | str]
    """What earlier rounds made of this parent: each candidate, or why there was none."""
    others: Sequence[Measurement]
    """The best of the other members."""


@dataclass(frozen=True)
class Request:
    """All that a reviser is told."""

    draft: Draft
    gradient: Sequence[Defect]
    rejections: Mapping[Hashable, Rejection]
    """The latest rejection of each defect, by `Defect.site`. Older ones are left out so that prompts do not grow."""
    tries: Mapping[Hashable, int]
    """How many earlier rounds worked on each defect and left it standing, by its key."""
    attempt: int
    round: int = 1
    latest: Sequence[Rejection] = ()
    """All that was rejected in the last round."""
    original: Draft | None = None
    lessons: Sequence[str] = ()
    turn: int | None = None
    """Where the run began from a task: the number of this candidate, counting first drafts and rounds alike."""
    siblings: int = 0
    """How many candidates were made from this very draft before. The next must be a new sample."""
    by_fixers: bool = False
    questions: Mapping[int, str] = field(default_factory=dict)
    """What the reviser has asked the author, by point."""
    objections: Sequence[str] = ()
    """The notes in which the reviser disputed findings."""
    free_rounds: int = 0
    """How many of the earlier rounds were the fixers'."""
    first_round_tokens: int | None = None
    """What the reviser's first round used, once it has had one."""
    successes: Sequence[Success] = ()
    """For a prompt: the cases that it passes, with every kind among the first."""
    archive: ArchiveView | None = None

    def rejections_of(self, defects: Sequence[Defect]) -> list[Rejection]:
        return [self.rejections[defect.site] for defect in defects if defect.site in self.rejections]


@dataclass(frozen=True)
class Revision:
    """What a reviser gave back."""

    draft: Draft
    rejections: Sequence[Rejection] = ()
    """Replies that never became part of the candidate."""
    afresh: bool = False
    """The draft was written anew from the task, and is not an edit of the draft before it."""
    notes: Sequence[str] = ()
    """What the reviser wants the user to know."""
    answers: Sequence[Answer] = ()
    by_small_model: bool = False
    """A small model wrote some of it, and is trusted with running code only as far as the tests reach."""
    by_strong_model: bool = False


@dataclass(frozen=True)
class Birth:
    """The digests of a round's parent draft and of its candidate, in a search that keeps an archive."""

    parent: str
    child: str | None = None
    """None where the candidate did not join the archive."""
    loss: float | None = None
    score: float | None = None


@dataclass(frozen=True)
class RoundRecord:
    """What one round did."""

    outcome: Outcome
    loss: float
    candidate: str | None
    """The digest of what the reviser gave, or None where it gave the same text back."""
    best: str
    """The digest of the best draft after it."""
    worked_on: Sequence[Defect] = ()
    failed: Sequence[Defect] = ()
    """The defects that were worked on and still stand, one for each `Defect.key`."""
    fixed: Sequence[Defect] = ()
    raised: Sequence[Defect] = ()
    """The findings that are new after it."""
    worse: bool = False
    heard: bool = False
    """A person gave new feedback in this round."""
    cut_short: bool = False
    """A cap, a signal or an error ended the round. It says nothing of the reviser; a resumed run does not count it."""
    rejections: Sequence[Rejection] = ()
    trades: Sequence[tuple[Defect, Defect]] = ()
    """Pairs of what the candidate fixed and what it broke by doing so."""
    usage: Usage = field(default_factory=Usage)
    """What the whole run had used when the round ended."""
    birth: Birth | None = None
    edits: Sequence[JudgedEdit] = ()
    by_fixers: bool = False
    """The candidate came from the fixers. Such a round is not counted, and says nothing of the reviser."""
    notes: Sequence[str] = ()
    disputed: Sequence[Defect] = ()
    """The standing defects that the reviser has disputed or refused to work on, in this round or before it."""
    probes: ProbeTally = field(default_factory=ProbeTally)
    answers: Sequence[Answer] = ()
    taken_back: Sequence[int] = ()
    """The ids of the edits that a person took back, or else why is in `rejections`. Such a round had no reviser."""
    marginal: bool = False
    """All that it gained was a little in a score."""

    @property
    def gained(self) -> bool:
        return self.outcome in ("kept", "trimmed")

    @property
    def disputes_a_finding(self) -> bool:
        """The reviser objected to a finding other than a person's point."""
        return any(each.kind == "disputed" and not all(map(point_of, each.defects)) for each in self.rejections)

    @property
    def unchanged(self) -> bool:
        """The reviser chose to give the same text back."""
        return self.candidate is None and all(each.kind == "unchanged" for each in self.rejections)


def numbered_edits(steps: Sequence[RoundRecord]) -> list[tuple[int, int, JudgedEdit]]:
    """List the edits of an attempt's rounds, each after its id and the number of its round.

    Edits that a sideways round carried forward are judged again by a later round, and are listed only there.
    """
    last = max((number for number, step in enumerate(steps, 1) if step.edits), default=0)
    listed = (
        (number, edit)
        for number, step in enumerate(steps, 1)
        for edit in step.edits
        if edit.verdict == "refused" or step.outcome != "sideways" or number == last
    )
    return [(id, number, edit) for id, (number, edit) in enumerate(listed, 1)]


@dataclass(frozen=True)
class Attempt:
    """A starting draft, and the rounds that have worked on it."""

    number: int
    start: Measurement
    best: Measurement
    working: Measurement
    """What the next round starts from."""
    rounds: tuple[RoundRecord, ...] = ()
    lesson: str | None = None
    """What was learnt from its failure; None until that is asked."""
    archive: tuple[Measurement, ...] = ()
    """The candidates that a later round may go back to."""
    fixers_idle_on: str | None = None
    """The digest of the last draft in which the fixers found nothing to repair."""

    @property
    def members(self) -> dict[str, Measurement]:
        """The starting draft and the archive, by digest."""
        return {member.draft.digest: member for member in (self.start, *self.archive)}

    @property
    def children(self) -> Counter[str]:
        """How many rounds built on each draft."""
        return Counter(record.birth.parent for record in self.rounds if record.birth)

    @property
    def tries(self) -> Counter[Hashable]:
        """How many of the reviser's rounds worked on each defect and left it standing, by its key."""
        return Counter(defect.key for record in self.rounds if not record.by_fixers for defect in record.failed)

    @property
    def disputed(self) -> list[Defect]:
        """The working draft's defects that the reviser has disputed. They are not sent again."""

        def place(defect: Defect) -> Hashable:
            return point_of(defect) or (defect.key, defect.span and defect.span.start)

        places = set(map(place, self.rounds[-1].disputed)) if self.rounds else set()
        return [defect for defect in self.working.gradient if place(defect) in places] if places else []

    @property
    def taken_back(self) -> list[tuple[RoundRecord, JudgedEdit]]:
        """The edits that a person took back, each after the round that made it."""
        gone = {id for record in self.rounds for id in record.taken_back}
        edits = numbered_edits(self.rounds) if gone else ()
        return [(self.rounds[round - 1], edit) for id, round, edit in edits if id in gone]

    @property
    def undisputed(self) -> list[Defect]:
        """The defects in the working draft's gradient that the reviser has not disputed."""
        disputed = set(self.disputed)
        return [defect for defect in self.working.gradient if not disputed or defect not in disputed]

    @property
    def side_effects(self) -> list[SideEffect]:
        """What the reviser's last round changed unasked while it fixed a finding. The next round may undo that."""
        rounds = [record for record in self.rounds if not record.by_fixers]
        if not rounds or not rounds[-1].fixed or rounds[-1].birth:
            return []
        return side_effects_of(rounds[-1].edits)

    @property
    def rejections(self) -> dict[Hashable, Rejection]:
        """The latest rejection for each defect, by its site."""
        latest: dict[int, Rejection] = {}
        for record in self.rounds:
            for each in record.rejections:
                latest.pop(id(each.defects), None)  # thousands may share one long list of defects
                latest[id(each.defects)] = each
        return {defect.site: each for each in latest.values() for defect in each.defects}


@dataclass(frozen=True)
class History:
    """All the attempts of a run. It is immutable: methods that change it return a new history."""

    from_task: bool = False
    attempts: tuple[Attempt, ...] = ()
    blanks: tuple[str, ...] = ()
    """For each attempt that gave no first draft, the reason."""
    first: int = 1
    """The number of the first attempt. Attempts with other numbers are sampled differently."""
    given: tuple[str, ...] = ()
    """Lessons from earlier runs."""

    @property
    def lessons(self) -> list[str]:
        """The latest lessons of this run, without repeats."""
        told: dict[str, str] = {}
        for lesson in filter(None, (attempt.lesson for attempt in self.attempts)):
            told.setdefault(" ".join(lesson.casefold().split()).rstrip("."), lesson)
        return list(told.values())[-MOST_LESSONS:]

    @property
    def advice(self) -> list[str]:
        """The lessons of earlier runs, and then this run's own."""
        return list(dict.fromkeys((*self.given, *self.lessons)))

    def request(self, focus: int | None = None, tiers: int = 1, *, by_fixers: bool = False) -> Request:
        """What to tell the reviser in the next round. `focus` and `tiers` are as in `Limits`."""
        attempt = self.attempts[-1]
        tries = attempt.tries
        offered = attempt.working.gradient if by_fixers else attempt.undisputed
        gradient = [defect for defect in offered if defect.revisable]
        gradient = _with_misses_spread(gradient, seed=len(attempt.rounds))
        if focus and not by_fixers:
            # Findings that every model has failed to fix go last, so that they cannot starve the others.
            gradient.sort(key=lambda defect: (not defect.blocks, tries[defect.key] // tiers))
            gradient = gradient[:focus]
        if not by_fixers:
            gradient += [Defect(each.failure) for each in attempt.side_effects]
        sample = sample_in(attempt.working)
        successes = ((each.expected, each) for each in (sample.successes if sample else ()))
        return Request(
            draft=attempt.working.draft,
            gradient=gradient,
            rejections=attempt.rejections,
            tries=tries,
            attempt=attempt.number,
            round=len(attempt.rounds) + 1,
            latest=attempt.rounds[-1].rejections if attempt.rounds else (),
            original=attempt.start.draft,
            lessons=self.advice,
            turn=self.turn if self.from_task else None,
            siblings=attempt.children[attempt.working.draft.digest],
            by_fixers=by_fixers,
            questions={a.point: a.text for record in attempt.rounds for a in record.answers if a.status == "question"},
            objections=[note for record in attempt.rounds if record.disputes_a_finding for note in record.notes],
            free_rounds=sum(record.by_fixers for record in attempt.rounds),
            first_round_tokens=next((each.usage.tokens for each in attempt.rounds if not each.by_fixers), None),
            successes=of_every_kind(successes, seed=len(attempt.rounds)),
        )

    @property
    def begun(self) -> int:
        """How many attempts were begun, counting those that gave no first draft."""
        return len(self.attempts) + len(self.blanks)

    @property
    def next_number(self) -> int:
        return self.first + self.begun

    @property
    def turn(self) -> int:
        """The number of the next candidate, counting first drafts and rounds alike."""
        return self.next_number + sum(len(attempt.rounds) for attempt in self.attempts)

    @property
    def winner(self) -> Attempt | None:
        """The attempt whose best draft ranks highest. The earliest wins a tie."""
        return min(self.attempts, key=lambda attempt: attempt.best.rank, default=None)

    @property
    def dropped(self) -> list[str]:
        """The files that a reviser changed and was not allowed to."""
        rejections = (each for attempt in self.attempts for record in attempt.rounds for each in record.rejections)
        return sorted({each.dropped for each in rejections if each.dropped})

    @property
    def notes(self) -> list[str]:
        """The reviser's notes in the attempt that won, each once. Its reasons to leave a finding end with the fix."""
        if self.winner is None:
            return []
        cleared = {defect.key for record in self.winner.rounds for defect in record.fixed}
        cleared -= {defect.key for defect in self.winner.best.defects}

        def is_moot(record: RoundRecord) -> bool:
            left = set() if record.candidate else {defect.key for defect in record.worked_on}
            return bool(left) and left <= cleared

        return list(dict.fromkeys(note for each in self.winner.rounds if not is_moot(each) for note in each.notes))

    def begin(self, start: Measurement | Rejection) -> "History":
        """Add an attempt that starts from this draft, or the reason why there was no draft."""
        if isinstance(start, Rejection):
            return replace(self, blanks=(*self.blanks, start.reason))
        return replace(self, attempts=(*self.attempts, Attempt(self.next_number, start, start, start)))

    def record(
        self, request: Request, revision: Revision, decision: Decision, usage: Usage, *, cut_short: bool
    ) -> "History":
        """Add a finished round to the latest attempt."""
        attempt = self.attempts[-1]
        flaky = decision.best.flaky
        before, after = attempt.working.without(flaky), decision.working
        if decision.parent:  # the next round may start from any member of the archive, so look at the candidate
            after = decision.child or before
        change = compare(before, after)
        standing = dict(change.standing)
        disputed = [
            *attempt.disputed,
            *(d for r in revision.rejections if r.kind in ("disputed", "filtered") for d in r.defects),
        ]
        record = RoundRecord(
            outcome=decision.outcome,
            loss=decision.best.loss,
            candidate=None if revision.draft == attempt.working.draft else revision.draft.digest,
            best=decision.best.draft.digest,
            worked_on=request.gradient,
            failed=[] if cut_short else _still_standing(request.gradient, change.fixed),
            fixed=compare(attempt.best.without(flaky), decision.best).fixed,
            raised=change.new,
            worse=decision.worse,
            heard=decision.heard,
            cut_short=cut_short,
            rejections=(*carried(revision.rejections, standing), *decision.rejections),
            edits=tuple(placed_in(attempt.start.draft, attempt.best.draft, decision.edits)),
            by_fixers=request.by_fixers,
            trades=decision.trades,
            usage=usage,
            birth=_birth(decision),
            notes=revision.notes,
            disputed=[standing[defect] for defect in dict.fromkeys(disputed) if defect in standing],
            probes=decision.probes,
            answers=revision.answers,
            marginal=_is_marginal(attempt.best, decision.best),
        )
        if decision.child and decision.child.draft.digest not in attempt.members:
            attempt = replace(attempt, archive=(*attempt.archive, decision.child))
        rounds = (*attempt.rounds, record)
        return self._with(replace(attempt, best=decision.best, working=decision.working, rounds=rounds))

    def heard(self) -> "History":
        """Note that a person has given more feedback. It may answer a question or a dispute, so those reopen.

        A finding whose fix the person took back stays closed.
        """
        attempt = self.attempts[-1]
        if not attempt.rounds:
            return self
        *earlier, last = attempt.rounds
        status = {answer.point: answer.status for record in attempt.rounds for answer in record.answers}
        unwanted = {cause.key for _, edit in attempt.taken_back for cause in edit.causes}

        def stays_closed(defect: Defect) -> bool:
            if point := point_of(defect):
                return status.get(point) != "question"
            return defect.key in unwanted

        disputed = list(filter(stays_closed, last.disputed))
        return self._with(replace(attempt, rounds=(*earlier, replace(last, heard=True, disputed=disputed))))

    def without_gains(self, number: int, reason: str, usage: Usage) -> "History":
        """Put an attempt back to the run's first draft, as one more round of it."""
        start = self.attempts[0].start

        def undone(attempt: Attempt) -> Attempt:
            record = RoundRecord(
                "rejected",
                start.loss,
                candidate=attempt.best.draft.digest,
                best=start.draft.digest,
                cut_short=True,
                rejections=[Rejection(reason, kind="harmful")],
                usage=usage,
                taken_back=[id for id, _, edit in numbered_edits(attempt.rounds) if edit.kept],
            )
            return replace(attempt, best=start, working=start, rounds=(*attempt.rounds, record))

        return replace(self, attempts=tuple(undone(each) if each.number == number else each for each in self.attempts))

    def fixers_idle(self) -> "History":
        """Note that the fixers found nothing to repair in the working draft."""
        attempt = self.attempts[-1]
        return self._with(replace(attempt, fixers_idle_on=attempt.working.draft.digest))

    def learn(self, lesson: str) -> "History":
        """Give the latest attempt its lesson."""
        return self._with(replace(self.attempts[-1], lesson=lesson))

    def _with(self, latest: Attempt) -> "History":
        return replace(self, attempts=(*self.attempts[:-1], latest))


def _with_misses_spread(gradient: Sequence[Defect], seed: int) -> list[Defect]:
    """Put a prompt's failing cases last, with one for each expected answer among the first of them."""
    misses = [(each.finding.expected, each) for each in gradient if isinstance(each.finding, Miss)]
    return [*(each for each in gradient if not isinstance(each.finding, Miss)), *of_every_kind(misses, seed)]


def _is_marginal(old: Measurement, new: Measurement) -> bool:
    if not new.rank < old.rank or old.rank._replace(scores=()) != new.rank._replace(scores=()):
        return False
    risen = [(old.scores.get(check), score) for check, score in new.scores.items() if score != old.scores.get(check)]
    return all(before and score.is_marginal_gain_on(before) for before, score in risen)


def _still_standing(worked_on: Sequence[Defect], fixed: Sequence[Defect]) -> list[Defect]:
    """One defect for each key of which more were worked on than were fixed."""
    left = Counter(defect.key for defect in worked_on) - Counter(defect.key for defect in fixed)
    by_key = {defect.key: defect for defect in worked_on if left[defect.key]}
    return list(by_key.values())


def _birth(decision: Decision) -> Birth | None:
    parent, child = decision.parent, decision.child
    if not parent:
        return None
    if child is None:
        return Birth(parent)
    return Birth(parent, child.draft.digest, child.loss, child.score)
