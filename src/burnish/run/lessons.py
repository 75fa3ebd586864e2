"""Give a run its playbook's lessons, and update the playbook afterwards. A failure here never loses the result."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from burnish.core.errors import SetupError, StoreError
from burnish.core.events import Emit, Notice, Progress
from burnish.core.findings.defect import Defect
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt, History
from burnish.core.playbook import Lesson, Trial, tidy
from burnish.core.search.steps import step_blockers
from burnish.core.stopping import Ending, Halt
from burnish.revisers.drafting import LONGEST_LESSON
from burnish.revisers.prompting import describe
from burnish.store import lessons
from burnish.store.database import Database
from burnish.store.lessons import cause

MOST_NEW = 3
_NATURAL_STOPS = ("passed", "cycle", "regression", "plateau", "rounds")
Wording = Callable[[Attempt], Awaitable[str]]


class RunLessons:
    """One run's use of a playbook: call `brief` before the loop, and `learn` after it."""

    def __init__(self, name: str, folder: Path, topic: str, wording: Wording | None, emit: Emit) -> None:
        """`wording` has a model write a lesson from an attempt. Without it, a lesson is a finding's own words."""
        self._name, self._folder, self._topic, self._wording, self._emit = name, folder, topic, wording, emit
        self._given: dict[int, str] = {}
        self._covered: set[str] = set()
        self._run: str | None = None
        self.learnt: list[str] = []

    def brief(self, history: History, run: str | None) -> History:
        """Return the history with the playbook's lessons for this run added."""
        self._run = run
        with self._playbook() as playbook:
            if playbook:
                self._read(playbook)
        return replace(history, given=tuple(self._given.values()))

    def _read(self, playbook: lessons.Playbook) -> None:
        known = playbook.lessons()
        self._given = playbook.briefing(self._run, known, self._topic)
        self._covered = {each for lesson in known if not lesson.retired for each in lesson.causes}
        if not known:
            others = ", ".join(lessons.names(playbook.database)[:10])
            beside = f" The others here: {others}." if others else ""
            self._emit(Notice(f"The playbook {self._name} is new, and starts empty.{beside}"))

    async def learn(self, history: History, ending: Ending) -> lessons.Update:
        """Add what the run learnt to the playbook, and count whether the given lessons helped."""
        trial = _trial(history, ending)
        new = [
            self._lesson(attempt.lesson, step_blockers(attempt.working.gradient), trial)
            for attempt in history.attempts
            if attempt.lesson
        ]
        if trial and not new:
            new = await self._conclusions(history, trial)
        self.learnt = [lesson.text for lesson in new]
        with self._playbook() as playbook:
            if playbook:
                update = playbook.update(new, self._given, trial, self._run)
                for number in update.retired:
                    undo = f"`burnish lessons edit {number} TEXT` brings it back"
                    self._emit(Notice(f"Lesson {number} is retired as harmful ({undo}): {self._given[number]}"))
                return update
        return lessons.Update(self._name, list(self._given))

    async def _conclusions(self, history: History, trial: Trial) -> list[Lesson]:
        """Write lessons for a run whose attempts left none.

        No model is called for a run that passed and met only findings that already have a lesson.
        """
        first, best = _first_faulty(history), history.winner
        novel = {
            cause(defect): defect for defect in step_blockers(first.gradient) if cause(defect) not in self._covered
        }
        if self._wording is None:
            said = ((describe(defect)[:LONGEST_LESSON], defect) for defect in [*novel.values()][:MOST_NEW])
            return [self._lesson(text, [defect], trial) for text, defect in said]
        if not (best and (novel or not trial.passed)):
            return []
        failed = Attempt(history.first, first, first, first) if trial.passed else best
        self._emit(Progress("Writing a lesson"))
        try:
            text = await self._wording(failed)
        except (Halt, SetupError) as error:
            self._emit(Notice(f"The playbook got no new lesson: {error}."))
            return []
        return [self._lesson(text, step_blockers(failed.working.gradient), trial)] if tidy(text) else []

    def _lesson(self, text: str, defects: Sequence[Defect], trial: Trial | None) -> Lesson:
        causes, baseline = frozenset(map(cause, defects[:8])), len(trial.first if trial else defects)
        return Lesson(tidy(text), causes=causes, baseline=baseline, topic=tidy(self._topic)[:200])

    @contextmanager
    def _playbook(self) -> Iterator[lessons.Playbook | None]:
        """Open the playbook, or give None. A failure of the store becomes a notice."""
        opened = False
        try:
            with closing(Database(self._folder)) as database:
                opened = True
                yield lessons.Playbook(database, self._name)
        except StoreError as error:
            self._emit(Notice(f"{error}. The run goes on without its playbook."))
            if not opened:
                yield None


def _trial(history: History, ending: Ending) -> Trial | None:
    """Say how the run went, as evidence about its lessons.

    None where it is no evidence: it was cut short, had no checks, or needed no model.
    """
    winner = history.winner
    if not (winner and winner.best.reports) or ending.stop not in _NATURAL_STOPS:
        return None
    opening = history.attempts[0]
    if not (history.from_task or opening.rounds):
        return None
    first = _first_faulty(history).gradient if history.from_task else opening.rounds[0].failed
    left = {cause(defect) for defect in winner.best.blockers}
    own = history.from_task or any(step.worse for step in winner.rounds)
    return Trial([cause(defect) for defect in step_blockers(first)], left, winner.best.passed, own)


def _first_faulty(history: History) -> Measurement:
    """Find the first attempt's first draft with a blocker. That is its start, unless that is a sound first step."""
    opening = history.attempts[0]
    return next((member for member in opening.members.values() if step_blockers(member.gradient)), opening.start)
