"""The client through which revisers and checks ask a model, so that every call passes through the meter."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from burnish.core.chat import Model, Price, Prompt, Reply
from burnish.metering.counts import PromptCounts
from burnish.metering.meter import Meter
from burnish.metering.room import Room
from burnish.models import name_of
from burnish.models.prices import price_of
from burnish.models.profile import profile_of


class Habits:
    """What one model's replies have shown. Its revisers and critics share this, and so do the items of a batch."""

    def __init__(self, name: str) -> None:
        self.room = Room()
        self.counts = PromptCounts(name)


class MeteredClient:
    """One model as a run uses it. A `judging` client may still be asked after a cap has stopped the revising."""

    def __init__(
        self,
        meter: Meter,
        spec: object,
        load: Callable[[], Future[Model]],
        habits: Habits,
        price: Price | None,
        *,
        judging: bool = False,
    ) -> None:
        self.name = name_of(spec)
        self.profile = profile_of(spec)
        self.habits = habits
        self._meter, self._load, self._given_price, self._judging = meter, load, price, judging

    async def ask(self, prompt: Prompt) -> Reply:
        return await self._meter.guard(lambda: self._meter.ask(self, prompt, judging=self._judging))

    def forget(self, prompt: Prompt) -> None:
        self._meter.forget(self, prompt)

    async def load(self) -> None:
        """Wait for the model to load. The meter does so on first use, since a draft that passes needs no model."""
        loading = self._load()
        self.model = loading.result() if loading.done() else await asyncio.wrap_future(loading)

    @property
    def price(self) -> Price | None:
        return price_of(self.name, self._given_price)

    def priced(self, reply: Reply) -> Reply:
        """Put the cost on a reply. The user's price comes first, then the reply's own cost, then the listed price."""
        if self.price is None or (reply.cost is not None and self._given_price is None):
            return reply
        return replace(reply, cost=self.price.of(reply.input_tokens, reply.output_tokens))
