"""Every model call and every wait passes through the meter: it holds the caps, counts, and records.

Whatever must end the run becomes a `Halt` here.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from burnish.core.budget import Budget, Cap, Spend, Usage, charge, in_words, worst_case
from burnish.core.chat import Model, Price, Prompt, Reply
from burnish.core.errors import BurnishError, ModelError, SetupError, UsageError
from burnish.core.events import Emit, Progress
from burnish.core.stopping import Ending, Halt
from burnish.metering.reservations import Reservation, Reservations
from burnish.models import is_embedded
from burnish.store.calls import request_key
from burnish.tracing import Tracer

T = TypeVar("T")
TRIES = 5
FIRST_WAIT, LONGEST_WAIT = 0.5, 120.0


@dataclass(frozen=True)
class Grant:
    call: int
    prompt: Prompt
    short_of: Cap | None = None
    """The cap, shared with other runs, that lowered its output limit."""


class Journal(Protocol):
    """Where calls are recorded, so that a crash repeats none. Runs that share one may have to wait, or go without."""

    def recorded(self, key: str) -> Reply | None: ...
    def forget(self, key: str) -> None: ...
    async def reserve(self, prompt: Prompt, price: Price | None) -> Grant | Ending: ...
    def settle(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None: ...
    def slow_down(self, seconds: float) -> None: ...


@dataclass(frozen=True)
class Allowance:
    """What the work in hand may use, where that is less than the caps leave."""

    tokens: int | None = None
    """As a total for the run so far."""
    deadline: float | None = None
    held_back: Spend = Spend()  # noqa: RUF009  (it is frozen)
    """Kept for measuring the result."""


class Meter:
    def __init__(self, budget: Budget, journal: Journal | None, tracer: Tracer, emit: Emit) -> None:
        self.budget, self._journal, self.tracer, self._emit = budget, journal, tracer, emit
        self.halted: Ending | None = None
        self.allowance = Allowance()
        self.reservations = Reservations()
        self.kept_back = Spend()
        """For what follows the last round."""
        self.worst_cases: list[Spend] = []
        """The worst case of each call so far."""
        self.has_draft = False
        self.loading = 0.0
        """The seconds that loading a model took."""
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

    def carry_on(self, usage: Usage, spent: Spend) -> None:
        self._usage, self.reservations.spent = usage, spent

    def set_clock(self, seconds: float) -> None:
        self._began = time.monotonic() - seconds

    def interrupt(self) -> None:
        self.halted = Ending("interrupted", "the run was interrupted")
        for work in self._in_flight:
            work.cancel()

    def halt(self, ending: Ending) -> Halt:
        self.halted = self.halted or ending
        return Halt(self.halted)

    async def guard(self, start: Callable[[], Awaitable[T]]) -> T:
        """Run work that a signal or the time cap may cut short."""
        if self.halted and self.halted.stop == "interrupted":
            raise Halt(self.halted)
        deadline = self.budget.seconds if self.allowance.deadline is None else self.allowance.deadline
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
            if self.halted is None or (caller and caller.cancelling()):
                raise
            raise Halt(self.halted) from None
        except BurnishError as error:
            if isinstance(error, SetupError) or (isinstance(error, UsageError) and not self.has_draft):
                raise
            raise self.halt(Ending("error", str(error))) from error
        finally:
            self._in_flight.discard(work)

    async def ask(self, client: "MeteredClient", prompt: Prompt, *, judging: bool) -> Reply:
        key = request_key(client.name, prompt)
        async with self._asking[key]:  # the same request, sent twice at once, is paid for once
            known = self._replies.get(key) or (self._journal and self._journal.recorded(key))
            return known or await self._retrying(client, prompt, key, judging=judging)

    def forget(self, client: "MeteredClient", prompt: Prompt) -> None:
        if self._journal:
            self._journal.forget(request_key(client.name, prompt))

    async def _retrying(self, client: "MeteredClient", prompt: Prompt, key: str, *, judging: bool) -> Reply:
        began = self.seconds
        try:
            await client.load()
        except UsageError as error:
            raise (UsageError if self.worst_cases else SetupError)(str(error)) from None
        self.loading = max(self.loading, self.seconds - began)
        tries = 0
        # What was answered before a cap stopped the revising is still worth judging.
        while self.halted is None or (judging and self.halted.stop in ("tokens", "cost", "time")):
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
        raise Halt(self.halted)

    async def _try(self, client: "MeteredClient", prompt: Prompt, key: str) -> Reply:
        wanted = replace(prompt, output_limit=prompt.output_limit + client.model.reasoning_tokens)
        hold = await self._room_for(wanted, client.price)
        spend, reply, grant = Spend(), None, None
        try:
            granted = await self._journal.reserve(hold.prompt, client.price) if self._journal else Grant(0, hold.prompt)
            if isinstance(granted, Ending):
                raise self.halt(granted)
            grant, spend = granted, worst_case(granted.prompt, client.price)
            self.worst_cases.append(spend)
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
            self.reservations.settle(hold, spend)
            if self._journal and grant:
                self._journal.settle(grant.call, key, spend, reply)

    async def _send(self, client: "MeteredClient", prompt: Prompt) -> Reply:
        with self.tracer.call(client.name, prompt) as answered:
            reply = client.priced(await client.model.complete(prompt))
            answered(reply)
        self._usage = charge(self._usage, reply)
        overran = reply.output_tokens > prompt.output_limit and not reply.estimated
        self._overruns += overran and (self.budget.tokens, self.budget.cost) != (None, None)
        if self._overruns > 1:  # after the first, the model has tried the other way of setting the limit
            self.halt(Ending("error", f"{client.name} ignores the limit on its output, so the cap cannot be held"))
        return reply

    async def _room_for(self, prompt: Prompt, price: Price | None) -> Reservation:
        budget = self.budget if self.allowance.tokens is None else replace(self.budget, tokens=self.allowance.tokens)
        hold = await self.reservations.take(prompt, price, budget, self.allowance.held_back + self.kept_back)
        if isinstance(hold, Reservation):
            return hold
        share = "this round's share of " if hold == "tokens" and self.allowance.tokens is not None else ""
        kept = ", of which some is kept back to score the held-out cases" if self.kept_back.tokens else ""
        raise self.halt(Ending(hold, f"the next call could have passed {share}the {in_words(self.budget, hold)}{kept}"))


class MeteredClient:
    def __init__(
        self, meter: Meter, name: str, load: Callable[[], Future[Model]], price: Price | None, *, judging: bool = False
    ) -> None:
        self._meter, self.name, self._load, self._price, self._judging = meter, name, load, price, judging
        self.small = is_embedded(name)

    async def load(self) -> None:
        """On first use: a draft that passes needs no model."""
        loading = self._load()
        self.model = loading.result() if loading.done() else await asyncio.wrap_future(loading)

    def forget(self, prompt: Prompt) -> None:
        self._meter.forget(self, prompt)

    @property
    def price(self) -> Price | None:
        return self._price or self.model.price

    def priced(self, reply: Reply) -> Reply:
        price = self._price or (self.model.price if reply.cost is None else None)
        return replace(reply, cost=price.of(reply.input_tokens, reply.output_tokens)) if price else reply

    async def ask(self, prompt: Prompt) -> Reply:
        return await self._meter.guard(lambda: self._meter.ask(self, prompt, judging=self._judging))
