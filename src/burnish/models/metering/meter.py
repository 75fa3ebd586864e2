"""Every model call and every wait passes through the meter: it holds the caps, counts, and records.

Whatever must end the run becomes a `Halt` here.

A call counts as all that it reserved where the server reports no usage, drops the connection, or may have billed it.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Final, TypeVar

from burnish.core.budget import Budget, Spend, Usage, charge, in_words, need, passed_cap, worst_case
from burnish.core.chat import Message, Price, Prompt, Reply, estimate_tokens
from burnish.core.errors import BurnishError, ModelError, SetupError, UsageError
from burnish.core.events import Emit, Progress
from burnish.core.stopping import Ending, Halt
from burnish.models import is_embedded
from burnish.models.metering.journal import Grant, Journal
from burnish.models.metering.reservations import Reservation, Reservations
from burnish.models.metering.room import Sizing
from burnish.store.calls import request_key
from burnish.store.migrations.old_request_keys import old_request_key
from burnish.tracing import Tracer

if TYPE_CHECKING:
    from burnish.models.metering.client import MeteredClient

T = TypeVar("T")
TRIES = 5
FIRST_WAIT, LONGEST_WAIT = 0.5, 120.0


@dataclass(frozen=True)
class Allowance:
    """What the work in hand may use, where that is less than the caps leave."""

    tokens: int | None = None
    """The total that the run's tokens may reach, counting those already spent."""
    deadline: float | None = None
    held_back: Spend = Spend()  # noqa: RUF009  (it is frozen)
    """The part of the caps that is set aside for measuring the result."""
    likely_tokens: int | None = None
    """What the work may use by estimate. It is no cap of the user's, so no worst case is reserved for it."""


class Meter:
    """Counts one run's tokens, cost and time, and halts the run before it can pass a cap."""

    def __init__(
        self, budget: Budget, journal: Journal | None, tracer: Tracer, emit: Emit, most_output: int | None = None
    ) -> None:
        """`most_output` is the user's bound on the output tokens of any one request."""
        self.budget: Final = budget
        self.tracer: Final = tracer
        self._journal, self._emit = journal, emit
        self._most_output = most_output
        self._notes: list[str] = []
        self._refusals: dict[tuple[str, tuple[Message, ...]], Reply] = {}
        self._halted: Ending | None = None
        self._allowance = Allowance()
        self._reservations = Reservations()
        self._kept_back = Spend()
        self._needs: list[Spend] = []
        self._has_draft = False
        self._loading = 0.0
        self._usage = Usage()
        self._overruns = 0
        self._uncounted = False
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
        """Why the run must end, or None while it may go on."""
        return self._halted

    @property
    def spent(self) -> Spend:
        """What counts against the caps so far."""
        return self._reservations.spent

    @property
    def needs(self) -> tuple[Spend, ...]:
        """For each request answered so far, in order, the budget that another like it would need."""
        return tuple(self._needs)

    @property
    def notes(self) -> list[str]:
        """What the user should know of refusals, and of the limits that cut replies off."""
        return list(dict.fromkeys(self._notes))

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

    def cost_left(self) -> float | None:
        """Return the dollars left for an agent's call, or None with no cap on cost. Halt if a cap is used up.

        The size of an agent's call is unknown, so it cannot be reserved.
        """
        spent, budget = self.spent, self.budget
        if self._uncounted and (budget.tokens is not None or budget.cost is not None):
            raise self.halt(Ending("error", "the agent did not report what it used, so the cap cannot be held"))
        if cap := passed_cap(budget, spent + Spend(1, 1e-6)):
            raise self.halt(Ending(cap, f"the agent has used up the {in_words(budget, cap)}"))
        return None if budget.cost is None else budget.cost - spent.cost

    async def count(self, reply: Reply, price: Price | None) -> None:
        """Count an agent's call, which the meter did not make."""
        if price and reply.cost is None:
            reply = replace(reply, cost=price.of(reply.input_tokens, reply.output_tokens))
        spend = Spend(reply.input_tokens + reply.output_tokens, reply.cost or 0.0)
        self._uncounted |= reply.estimated
        self.carry_on(charge(self._usage, reply), self.spent + spend)
        grant = await self._journal.reserve(Prompt((), 0), None) if self._journal else None
        if self._journal and isinstance(grant, Grant):
            self._journal.settle(grant.call, "", spend, reply)

    async def guard(self, start: Callable[[], Awaitable[T]]) -> T:
        """Run work under the time cap. A timeout, an interrupt or a `BurnishError` becomes a `Halt`.

        A `SetupError` is raised as it is, and so is a `UsageError` before any draft has been measured.
        """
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
            known = (
                self._replies.get(key)
                or self._recorded(client, prompt)
                or self._refusals.get((client.name, prompt.messages))
            )
            reply = known or await self._retrying(client, prompt, key, judging=judging)
        if reply.refusal:
            self._refusals[client.name, prompt.messages] = reply
            self._notes.append(f"{client.name} refused a request ({reply.refusal}), which was not sent again.")
        elif reply.odd_end:
            self._notes.append(f"{client.name} broke off a reply ({reply.odd_end}), so none of it was used.")
        return reply

    def forget(self, client: "MeteredClient", prompt: Prompt) -> None:
        if self._journal:
            for key in self._keys(client, prompt):
                self._journal.forget(key)

    def _keys(self, client: "MeteredClient", prompt: Prompt) -> list[str]:
        """Every key under which a reply to this prompt may be recorded."""
        keys = request_key(client.name, prompt), old_request_key(client.name, prompt)
        return [*keys, *map(self._key_if_cut, keys)]

    def _key_if_cut(self, key: str) -> str:
        """Return the key for a reply cut off by `--max-output-tokens`, so that resuming with a new value asks again."""
        return f"{key} {self._most_output}"

    def _recorded(self, client: "MeteredClient", prompt: Prompt) -> Reply | None:
        if self._journal is None:
            return None
        return next(filter(None, map(self._journal.recorded, self._keys(client, prompt))), None)

    async def _retrying(self, client: "MeteredClient", prompt: Prompt, key: str, *, judging: bool) -> Reply:
        """Load the model and ask it. Try again after a transient failure, or with another output limit."""
        self._use_allowance(prompt)
        await self._load(client)
        sizing = Sizing(prompt, client.habits.room, client.profile, client.model, self._most_output)
        failures = 0
        # What was answered before a cap stopped the revising is still worth judging.
        while self._halted is None or (judging and self._halted.stop in ("tokens", "cost", "time")):
            try:
                if reply := await self._try(client, sizing, key):
                    self._needs.append(need(prompt, reply, client.price))
                    return reply
            except ModelError as error:
                if not error.transient:
                    raise
                failures += 1
                await self._wait_after(error, failures)
        raise Halt(self._halted)

    def _use_allowance(self, prompt: Prompt) -> None:
        if self._allowance.likely_tokens is None:
            return
        likely = sum(estimate_tokens(message.text) for message in prompt.messages) + prompt.least_output
        if likely > self._allowance.likely_tokens:
            reason = "the next call would pass this round's share of tokens, which --max-total-tokens would set"
            raise self.halt(Ending("tokens", reason))
        self._allowance = replace(self._allowance, likely_tokens=self._allowance.likely_tokens - likely)

    async def _load(self, client: "MeteredClient") -> None:
        """Load the model, and read from the journal how many tokens it needs for thinking."""
        began = self.seconds
        if not self._needs and not is_embedded(client.name):
            self._emit(Progress("Waiting for the model"))
        try:
            await client.load()
        except UsageError as error:
            raise (UsageError if self._needs else SetupError)(str(error)) from None
        self._loading = max(self._loading, self.seconds - began)
        if self._journal:
            room = client.habits.room
            room.thinking = max(room.thinking, self._journal.room_to_think(client.name))

    async def _wait_after(self, error: ModelError, failures: int) -> None:
        """Wait before another try, or raise if it is time to give up."""
        wait = FIRST_WAIT * 2 ** (failures - 1) if error.wait is None else error.wait
        if failures == TRIES or wait > LONGEST_WAIT:
            why = f"after {failures} tries" if failures == TRIES else f"it asks for a wait of {wait:.0f} s"
            raise ModelError(f"{error} ({why})") from error
        if error.crowded and self._journal:
            self._journal.slow_down(wait)
        self._emit(Progress(f"Waiting {wait:g} s to try again: {error}", waiting=True))
        await asyncio.sleep(wait)

    async def _try(self, client: "MeteredClient", sizing: Sizing, key: str) -> Reply | None:
        """Make one call: reserve its worst case, send it, and settle for what it used.

        Return None if the request should be sent again with another output limit.
        """
        hold = await self._room_for(lambda: client.habits.counts.bounded(sizing.prompt), client.price)
        spend, reply, grant, reply_key = Spend(), None, None, ""
        try:
            granted = await self._journal.reserve(hold.prompt, client.price) if self._journal else Grant(0, hold.prompt)
            if isinstance(granted, Ending):
                raise self.halt(granted)
            grant, sent, spend = granted, granted.prompt, worst_case(granted.prompt, client.price)
            reply = await self._send(client, sent)
            if not reply.estimated:
                spend = Spend(reply.input_tokens + reply.output_tokens, reply.cost or 0.0)
            again = self._learn(client, sizing, sent, reply)
            if (
                reply.cut_off and not reply.refusal and (cap := grant.short_of or hold.short_of)
            ):  # not recorded: a higher cap may do
                self.halt(Ending(cap, f"the cap on {cap} left too little for a whole reply"))
                return reply
            if again:
                self._emit(Progress("Asking again, with room for the model to think"))
                return None
            reply_key = self._key_if_cut(key) if sizing.cut_by_user else key
            self._note_cut(client, sizing)
            self._replies[key] = reply
            return reply
        except ModelError as error:
            spend = Spend() if error.free else spend
            if grant and sizing.lower(grant.prompt, error):
                return None
            raise
        finally:
            self._reservations.settle(hold, spend)
            if self._journal and grant:
                self._journal.settle(grant.call, reply_key, spend, reply)

    def _learn(self, client: "MeteredClient", sizing: Sizing, sent: Prompt, reply: Reply) -> bool:
        """Learn the model's habits from a reply, and return whether to ask again with more room."""
        client.habits.counts.note(sent, reply)
        if self._overran(sent, reply):  # more room would only hide that the limit is ignored
            return False
        room = client.habits.room
        before = room.thinking
        again = sizing.learn(sent, reply)
        if self._journal and room.thinking > before:
            self._journal.note_room_to_think(client.name, room.thinking)
        return again

    def _note_cut(self, client: "MeteredClient", sizing: Sizing) -> None:
        """Add a note that names the limit that cut a reply off, if it is one that the user can raise."""
        if sizing.cut_by_user:
            self._notes.append(
                f"A reply was cut off by --max-output-tokens {self._most_output}, which counts thinking too."
            )
        elif sizing.cut_by_server:
            self._notes.append(
                f"A reply was cut off because the server of {client.name} refuses a larger output limit. "
                "Its context size may be too small."
            )

    def _overran(self, sent: Prompt, reply: Reply) -> bool:
        """Whether the server ignored an output limit on which a cap depends."""
        capped = self.budget.tokens is not None or self.budget.cost is not None
        return capped and reply.output_tokens > sent.output_limit and not reply.estimated

    async def _send(self, client: "MeteredClient", prompt: Prompt) -> Reply:
        with self.tracer.call(client.name, prompt) as answered:
            reply = client.priced(await client.model.complete(prompt))
            answered(reply)
        self._usage = charge(self._usage, reply)
        if self._overran(prompt, reply):
            self._overruns += 1
        if self._overruns > 1:  # after the first, the model has tried the other way of setting the limit
            self.halt(Ending("error", f"{client.name} ignores the limit on its output, so the cap cannot be held"))
        return reply

    async def _room_for(self, wanted: Callable[[], Prompt], price: Price | None) -> Reservation:
        """Reserve the call's worst case, or halt the run if that does not fit."""
        budget = self.budget
        if self._allowance.tokens is not None:
            budget = replace(budget, tokens=self._allowance.tokens)
        hold = await self._reservations.take(wanted, price, budget, self._allowance.held_back + self._kept_back)
        if isinstance(hold, Reservation):
            return hold
        share = "this round's share of " if hold == "tokens" and self._allowance.tokens is not None else ""
        kept = ", of which some is kept back to score the held-out cases" if self._kept_back.tokens else ""
        raise self.halt(Ending(hold, f"the next call could have passed {share}the {in_words(self.budget, hold)}{kept}"))
