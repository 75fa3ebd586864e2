"""Every model call and every wait passes through the meter: it holds the caps, counts, and records.

Whatever must end the run becomes a `Halt` here.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Final, TypeVar

from burnish.core.budget import Budget, Spend, Usage, charge, in_words, worst_case
from burnish.core.chat import Price, Prompt, Reply
from burnish.core.errors import BurnishError, ModelError, SetupError, UsageError
from burnish.core.events import Emit, Progress
from burnish.core.stopping import Ending, Halt
from burnish.metering.journal import Grant, Journal
from burnish.metering.reservations import Reservation, Reservations
from burnish.store.calls import request_key
from burnish.tracing import Tracer

if TYPE_CHECKING:
    from burnish.metering.client import MeteredClient

T = TypeVar("T")
TRIES = 5
FIRST_WAIT, LONGEST_WAIT = 0.5, 120.0


@dataclass(frozen=True)
class Allowance:
    """What the work in hand may use, where that is less than the caps leave."""

    tokens: int | None = None
    """As a total for the run so far."""
    deadline: float | None = None
    held_back: Spend = Spend()  # noqa: RUF009  (it is frozen)
    """Kept for measuring the result."""


class Meter:
    """Counts one run's tokens, cost and time, and halts the run before it can pass a cap."""

    def __init__(self, budget: Budget, journal: Journal | None, tracer: Tracer, emit: Emit) -> None:
        self.budget: Final = budget
        self.tracer: Final = tracer
        self._journal, self._emit = journal, emit
        self._halted: Ending | None = None
        self._allowance = Allowance()
        self._reservations = Reservations()
        self._kept_back = Spend()
        self._worst_cases: list[Spend] = []
        self._has_draft = False
        self._loading = 0.0
        self._usage = Usage()
        self._overruns = 0
        self._asking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._replies: dict[str, Reply] = {}
        self._began = time.monotonic()
        self._in_flight: set[asyncio.Future[Any]] = set()

    @property
    def usage(self) -> Usage:
        return replace(self._usage, seconds=round(self.seconds, 3))

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def working_seconds(self) -> float:
        """The seconds so far, without the time that loading a model took."""
        return self.seconds - self._loading

    @property
    def halted(self) -> Ending | None:
        """Why the run must end, once it must."""
        return self._halted

    @property
    def spent(self) -> Spend:
        """What counts against the caps so far."""
        return self._reservations.spent

    @property
    def worst_cases(self) -> tuple[Spend, ...]:
        """The most that each call so far could have cost, in order."""
        return tuple(self._worst_cases)

    def carry_on(self, usage: Usage, spent: Spend) -> None:
        """Start from what an earlier part of the run used. No call may be in flight."""
        self._usage, self._reservations = usage, Reservations(spent)

    def set_clock(self, seconds: float) -> None:
        """Go on as if the run had lasted this long."""
        self._began = time.monotonic() - seconds

    def note_draft(self) -> None:
        """Note that a draft has been measured. From now on a usage error halts the run, so that its work is kept."""
        self._has_draft = True

    def keep_back(self, spend: Spend) -> None:
        """Set this much of the caps aside for what follows the last round, in place of any earlier amount."""
        self._kept_back = spend

    @contextmanager
    def allowing(self, allowance: Allowance) -> Iterator[None]:
        """Hold the work inside the block to an allowance."""
        self._allowance = allowance
        try:
            yield
        finally:
            self._allowance = Allowance()

    def interrupt(self) -> None:
        """Halt the run, and cancel the work in flight."""
        self._halted = Ending("interrupted", "the run was interrupted")
        for work in self._in_flight:
            work.cancel()

    def halt(self, ending: Ending) -> Halt:
        """Halt the run, and return the exception to raise. The first reason given stands."""
        self._halted = self._halted or ending
        return Halt(self._halted)

    def lift_allowance_halt(self) -> None:
        """Let the run go on after a round used up its tokens or time. Any other reason to halt stands."""
        if self._halted and self._halted.stop in ("tokens", "time"):
            self._halted = None

    async def guard(self, start: Callable[[], Awaitable[T]]) -> T:
        """Run work that a signal or the time cap may cut short."""
        if self._halted and self._halted.stop == "interrupted":
            raise Halt(self._halted)
        deadline = self.budget.seconds if self._allowance.deadline is None else self._allowance.deadline
        late = Ending("time", f"the cap on time ({self.budget.seconds or 0:g} s) left no room for more")
        if deadline is not None and self.seconds >= deadline:
            raise self.halt(late)
        work = asyncio.ensure_future(start())
        self._in_flight.add(work)
        try:
            async with asyncio.timeout(None if deadline is None else deadline - self.seconds):
                return await work
        except TimeoutError:
            raise self.halt(late) from None
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if self._halted is None or (caller and caller.cancelling()):
                raise
            raise Halt(self._halted) from None
        except BurnishError as error:
            if isinstance(error, SetupError) or (isinstance(error, UsageError) and not self._has_draft):
                raise
            raise self.halt(Ending("error", str(error))) from error
        finally:
            self._in_flight.discard(work)

    async def ask(self, client: "MeteredClient", prompt: Prompt, *, judging: bool) -> Reply:
        """Answer from the record where possible, and else call the model."""
        key = request_key(client.name, prompt)
        async with self._asking[key]:  # the same request, sent twice at once, is paid for once
            known = self._replies.get(key) or (self._journal and self._journal.recorded(key))
            return known or await self._retrying(client, prompt, key, judging=judging)

    def forget(self, client: "MeteredClient", prompt: Prompt) -> None:
        if self._journal:
            self._journal.forget(request_key(client.name, prompt))

    async def _retrying(self, client: "MeteredClient", prompt: Prompt, key: str, *, judging: bool) -> Reply:
        """Load the model and ask it, trying again after a transient failure."""
        began = self.seconds
        try:
            await client.load()
        except UsageError as error:
            raise (UsageError if self._worst_cases else SetupError)(str(error)) from None
        self._loading = max(self._loading, self.seconds - began)
        tries = 0
        # What was answered before a cap stopped the revising is still worth judging.
        while self._halted is None or (judging and self._halted.stop in ("tokens", "cost", "time")):
            tries += 1
            try:
                return await self._try(client, prompt, key)
            except ModelError as error:
                wait = FIRST_WAIT * 2 ** (tries - 1) if error.wait is None else error.wait
                if not error.transient:
                    raise
                if tries == TRIES or wait > LONGEST_WAIT:
                    why = f"after {tries} tries" if tries == TRIES else f"it asks for a wait of {wait:.0f} s"
                    raise ModelError(f"{error} ({why})") from error
                if error.crowded and self._journal:
                    self._journal.slow_down(wait)
                self._emit(Progress(f"Waiting {wait:g} s to try again: {error}", waiting=True))
                await asyncio.sleep(wait)
        raise Halt(self._halted)

    async def _try(self, client: "MeteredClient", prompt: Prompt, key: str) -> Reply:
        """Make one call: reserve its worst case, send it, and settle for what it used."""
        wanted = replace(prompt, output_limit=prompt.output_limit + client.model.reasoning_tokens)
        hold = await self._room_for(wanted, client.price)
        spend, reply, grant = Spend(), None, None
        try:
            granted = await self._journal.reserve(hold.prompt, client.price) if self._journal else Grant(0, hold.prompt)
            if isinstance(granted, Ending):
                raise self.halt(granted)
            grant, spend = granted, worst_case(granted.prompt, client.price)
            self._worst_cases.append(spend)
            reply = await self._send(client, grant.prompt)
            if not reply.estimated:
                spend = Spend(reply.input_tokens + reply.output_tokens, reply.cost or 0.0)
            if reply.cut_off and grant.prompt != wanted:  # under a higher cap it is worth asking again
                key, cap = "", grant.short_of or ("cost" if self.budget.tokens is None else "tokens")
                self.halt(Ending(cap, f"the cap on {cap} left too little for a whole reply"))
            self._replies[key] = reply
            return reply
        except ModelError as error:
            spend = Spend() if error.free else spend
            raise
        finally:
            self._reservations.settle(hold, spend)
            if self._journal and grant:
                self._journal.settle(grant.call, key, spend, reply)

    async def _send(self, client: "MeteredClient", prompt: Prompt) -> Reply:
        with self.tracer.call(client.name, prompt) as answered:
            reply = client.priced(await client.model.complete(prompt))
            answered(reply)
        self._usage = charge(self._usage, reply)
        overran = reply.output_tokens > prompt.output_limit and not reply.estimated
        capped = self.budget.tokens is not None or self.budget.cost is not None
        if overran and capped:
            self._overruns += 1
        if self._overruns > 1:  # after the first, the model has tried the other way of setting the limit
            self.halt(Ending("error", f"{client.name} ignores the limit on its output, so the cap cannot be held"))
        return reply

    async def _room_for(self, prompt: Prompt, price: Price | None) -> Reservation:
        """Reserve the call's worst case, or halt the run if that does not fit."""
        budget = self.budget
        if self._allowance.tokens is not None:
            budget = replace(budget, tokens=self._allowance.tokens)
        hold = await self._reservations.take(prompt, price, budget, self._allowance.held_back + self._kept_back)
        if isinstance(hold, Reservation):
            return hold
        share = "this round's share of " if hold == "tokens" and self._allowance.tokens is not None else ""
        kept = ", of which some is kept back to score the held-out cases" if self._kept_back.tokens else ""
        raise self.halt(Ending(hold, f"the next call could have passed {share}the {in_words(self.budget, hold)}{kept}"))
