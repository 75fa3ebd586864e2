"""The one loop: measure, stop if the history says so, revise, let the search decide, repeat."""

from collections.abc import Awaitable, Callable, Generator
from contextlib import suppress
from dataclasses import replace
from typing import Protocol, TypeVar

from burnish.core.budget import Usage
from burnish.core.deciding import Ask
from burnish.core.decision import Decision, Rejection, Rules
from burnish.core.events import AttemptStarted, Checkpoint, Emit, RoundEnded, RoundStarted
from burnish.core.findings.gradient import Measurement
from burnish.core.history import Attempt, History, Request, Revision
from burnish.core.measuring import Question, T, baseline, unmeasured
from burnish.core.next_action import attempt_ending, fixers_due, lesson_due, stop
from burnish.core.probes import ProbeQuestion
from burnish.core.review import Review, ReviewRequest
from burnish.core.search.base import Search
from burnish.core.stopping import Ending, Halt, Limits
from burnish.text.draft import Draft

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")
Decide = Callable[[Draft], Awaitable[Decision]]


class Backend(Protocol):
    """All the input and output that the loop needs. A method that raises `Halt` has set `halted` first."""

    @property
    def halted(self) -> Ending | None: ...
    @property
    def usage(self) -> Usage: ...

    async def begin(self, history: History) -> Draft | Rejection: ...
    async def measure(self, question: Question) -> Measurement: ...
    async def revise(self, request: Request) -> Revision: ...
    async def review(self, request: ReviewRequest) -> Review: ...
    async def probe(self, question: ProbeQuestion) -> object: ...
    async def approve(self, before: Measurement, decision: Decision, decide: Decide | None) -> Decision: ...
    async def reflect(self, attempt: Attempt) -> str: ...


async def run(history: History, search: Search, limits: Limits, backend: Backend, emit: Emit) -> tuple[History, Ending]:
    """Go on from this history until the run is over. Give the whole history, and why it ended."""
    while (ending := stop(history, search, limits, backend.halted)) is None:
        with suppress(Halt):
            if lesson_due(history, search, limits):
                history = history.learn(await backend.reflect(history.attempts[-1]))
            elif attempt_ending(history, search, limits):
                start = await _start(history, limits, backend)
                history = history.begin(start)
                if isinstance(start, Measurement):
                    emit(AttemptStarted(history.attempts[-1]))
            else:
                history = await _round(history, search, limits, backend, emit)
            emit(Checkpoint(history))
    return history, ending


async def _round(history: History, search: Search, limits: Limits, backend: Backend, emit: Emit) -> History:
    request = history.request(limits.focus, limits.tiers, by_fixers=fixers_due(history, limits))
    request = search.informed(request, history.attempts[-1])
    emit(RoundStarted(request))
    revision = await backend.revise(request)
    if request.by_fixers and revision.draft == request.draft:
        return history.fixers_idle()

    limits = replace(limits, rules=_rules_for(revision, limits.rules, from_task=history.from_task))

    async def reply(question: Ask) -> object:
        if isinstance(question, ProbeQuestion):
            return await backend.probe(question)
        return await (backend.measure(question) if isinstance(question, Question) else backend.review(question))

    async def decide(candidate: Draft) -> Decision:
        return await answer(search.decide(history, limits, replace(revision, draft=candidate)), reply)

    decision = await backend.approve(history.attempts[-1].best, await decide(revision.draft), decide)
    after = history.record(request, revision, decision, backend.usage, cut_short=bool(backend.halted))
    emit(RoundEnded(after.attempts[-1], revision.draft))
    return after


def _rules_for(revision: Revision, rules: Rules, *, from_task: bool) -> Rules:
    """Add what follows from who revised. A model's own first draft has no behaviour that the user relies on."""
    if from_task:
        return rules
    only_tested = revision.by_small_model and "untested" not in rules.allow
    return replace(
        rules, only_tested=only_tested, probe=revision.by_strong_model if rules.probe is None else rules.probe
    )


async def _start(history: History, limits: Limits, backend: Backend) -> Measurement | Rejection:
    """Measure the draft that a new attempt starts from, or say why the model wrote none."""
    if history.attempts and not history.from_task:
        return history.attempts[0].start.without(history.attempts[-1].best.flaky)
    draft = await backend.begin(history)
    if isinstance(draft, Rejection):
        return draft
    try:
        start = await answer(baseline(draft, thorough=limits.rounds > 0 or limits.fixers), backend.measure)
    except Halt:
        if history.attempts or not history.from_task:
            raise
        return unmeasured(draft)  # it was paid for, and there is nothing else to hand over
    return (await backend.approve(start, Decision("kept", start, start), None)).best


async def answer(asking: Generator[Asked, Answer, T], reply: Callable[[Asked], Awaitable[Answer]]) -> T:
    """Drive a generator of the core: send it `reply`'s answer to each question it yields, and return its result."""
    try:
        question = next(asking)
        while True:
            question = asking.send(await reply(question))
    except StopIteration as decided:
        decision: T = decided.value
        return decision
