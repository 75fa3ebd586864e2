"""Tell a user's `on_event` function of a run's progress, in the public events."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace

from burnish import events
from burnish.core import events as internal
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Finding
from burnish.result import EditSummary, Result

OnEvent = Callable[[events.Event], object]


class Listener:
    """Passes events to the user's `on_event`, awaiting an async one in order. Its errors are logged, not raised."""

    def __init__(self, function: OnEvent | None, item: object = None) -> None:
        self._function, self._item = function, item
        self._latest: asyncio.Future[None] | None = None

    def note(self, event: internal.Event) -> None:
        if self._function and (public := _public(event)):
            self._tell(public)

    async def finish(self, result: Result) -> None:
        self._tell(events.RunEnded(result))
        if self._latest:
            await self._latest

    def _tell(self, event: events.Event) -> None:
        try:
            returned = self._function and self._function(replace(event, item=self._item))
        except Exception:
            logging.getLogger("burnish").exception("on_event failed at %s", event.kind)
            return
        if inspect.isawaitable(returned):
            self._latest = asyncio.ensure_future(_after(self._latest, returned, event.kind))


async def _after(earlier: Awaitable[None] | None, work: Awaitable[object], kind: str) -> None:
    if earlier:
        await earlier
    try:
        await work
    except Exception:
        logging.getLogger("burnish").exception("on_event failed at %s", kind)


def _public(event: internal.Event) -> events.Event | None:
    match event:
        case internal.AttemptStarted(attempt):
            return events.AttemptStarted(attempt.number, _findings(attempt.start.gradient))
        case internal.RoundStarted(request) if not request.by_fixers:
            return events.RoundStarted(request.attempt, request.round, _findings(request.gradient))
        case internal.RoundEnded(attempt):
            number, record = len(attempt.rounds), attempt.rounds[-1]
            return events.RoundEnded(
                attempt=attempt.number,
                round=number,
                outcome=record.outcome,
                fixed=_findings(record.fixed),
                findings=_findings(attempt.best.gradient),
                edits=[EditSummary(number, e.path, e.line, e.kept, e.verdict, e.reason) for e in record.edits],
                files=attempt.best.draft.saved_texts(),
                usage=record.usage,
            )
        case internal.Notice(text):
            return events.Notice(text)
    return None


def _findings(defects: Iterable[Defect]) -> list[Finding]:
    return [defect.finding for defect in defects]
