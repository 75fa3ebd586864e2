"""The one loop: measure, stop if the history says so, revise, ratchet, repeat."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Protocol

from burnish.core import search
from burnish.core.budget import Usage
from burnish.core.decision import Decision, Rejection
from burnish.core.events import AttemptStarted, Checkpoint, Emit, RoundEnded, RoundStarted
from burnish.core.gradient import Measurement
from burnish.core.history import Attempt, History, Request, Revision
from burnish.core.measuring import Measuring, Question, T, baseline, unmeasured
from burnish.core.stopping import Ending, Halt, Limits, attempt_ending, fixers_due, lesson_due, stop
from burnish.text.draft import Draft

Decide = Callable[[Draft], Awaitable[Decision]]


class Seam(Protocol):
    """All that the loop can do to the world. A method that raises `Halt` has set `halted` first."""

    @property
    def halted(self) -> Ending | None: ...
    @property
    def usage(self) -> Usage: ...

    async def begin(self, history: History) -> Draft | Rejection: ...
    async def revise(self, request: Request) -> Revision: ...
    async def measure(self, question: Question) -> Measurement: ...
    async def review(self, before: Measurement, decision: Decision, decide: Decide | None) -> Decision: ...
    async def reflect(self, attempt: Attempt) -> str: ...


async def run(history: History, limits: Limits, seam: Seam, emit: Emit) -> tuple[History, Ending]:
    while (ending := stop(history, limits, seam.halted)) is None:
        with suppress(Halt):
            if lesson_due(history, limits):
                history = history.learn(await seam.reflect(history.attempts[-1]))
            elif attempt_ending(history, limits):
                history = history.begin(start := await _start(history, limits, seam))
                if isinstance(start, Measurement):
                    emit(AttemptStarted(history.attempts[-1]))
            else:
                history = await _round(history, limits, seam, emit)
            emit(Checkpoint(history))
    return history, ending


async def _round(history: History, limits: Limits, seam: Seam, emit: Emit) -> History:
    request = history.request(limits.focus, limits.tiers, by_fixers=fixers_due(history, limits))
    emit(RoundStarted(request))
    revision = await seam.revise(request)
    if request.by_fixers and revision.draft == request.draft:
        return history.fixers_idle()
    decide = partial(_decide, history, limits, seam, revision.afresh)
    decision = await seam.review(history.attempts[-1].best, await decide(revision.draft), decide)
    history = history.record(request, revision, decision, seam.usage, cut_short=bool(seam.halted))
    emit(RoundEnded(history.attempts[-1], revision.draft))
    return history


async def _start(history: History, limits: Limits, seam: Seam) -> Measurement | Rejection:
    if history.attempts and not history.from_task:
        return history.attempts[0].start.without(history.attempts[-1].best.flaky)
    if isinstance(draft := await seam.begin(history), Rejection):
        return draft
    try:
        start = await answer(baseline(draft, thorough=limits.rounds > 0 or limits.fixers), seam)
    except Halt:
        if history.attempts or not history.from_task:
            raise
        return unmeasured(draft)  # it was paid for, and there is nothing else to hand over
    return (await seam.review(start, Decision("kept", start, start), None)).best


async def _decide(history: History, limits: Limits, seam: Seam, afresh: bool, candidate: Draft) -> Decision:
    return await answer(search.decide(history, limits, candidate, afresh=afresh), seam)


async def answer(asking: Measuring[T], seam: Seam) -> T:
    """Measure whatever the core asks about, until it has decided."""
    try:
        question = next(asking)
        while True:
            question = asking.send(await seam.measure(question))
    except StopIteration as decided:
        decision: T = decided.value
        return decision
