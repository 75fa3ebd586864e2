"""The client through which revisers and checks ask a model, so that every call passes through the meter.

A prompt has at most a token for each byte. Once the server has counted an earlier prompt, a tighter bound is that count
plus a token for each byte of the lines that are new. That holds because tokenizers cut text at the start of a line
before they merge, so a shared line has the same tokens in both prompts.
"""

import asyncio
import re
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from burnish.core.budget import framing_tokens, most_input
from burnish.core.chat import Model, Price, Prompt, Reply
from burnish.models import name_of
from burnish.models.metering.meter import Meter
from burnish.models.metering.room import Room
from burnish.models.prices import price_of
from burnish.models.profile import profile_of

REMEMBERED = 8
# No token reaches from a line break into the next line, unless that starts with white space or a slash.
_BETWEEN_BLOCKS = re.compile(r"(?<=\n)(?=[^\s/])")
_ROUTER = re.compile(r"[:/_-](?:auto|router|openrouter)\b", re.I)
_Block = tuple[str, bool, bool, str]
"""A message's role, whether the block is its first and its last, and the block's text."""


class Habits:
    """What was learnt of a model's output limits and token counts. Revisers, critics and batch items share it."""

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


class PromptCounts:
    """Remembers the server's token counts for a model's latest prompts, to bound the size of the next one."""

    def __init__(self, model: str) -> None:
        self._counted: deque[tuple[Counter[_Block], int]] = deque(maxlen=REMEMBERED)
        self._trusted = not _ROUTER.search(model)  # a router's next model may have another tokenizer

    def bounded(self, prompt: Prompt) -> Prompt:
        """The prompt with the tightest bound on its tokens that an earlier count proves."""
        if not self._trusted or not self._counted:
            return prompt
        blocks = _blocks(prompt)
        bound = framing_tokens(prompt) + min(tokens + _bytes(blocks - earlier) for earlier, tokens in self._counted)
        return replace(prompt, input_bound=min(bound, most_input(prompt)))

    def note(self, sent: Prompt, reply: Reply) -> None:
        """Record the server's token count for a prompt. If it exceeds the bound, stop trusting this server's counts."""
        if reply.estimated or not reply.input_tokens:
            return
        if reply.input_tokens > most_input(sent):
            self._trusted = False
        self._counted.append((_blocks(sent), reply.input_tokens))


def _blocks(prompt: Prompt) -> Counter[_Block]:
    blocks = Counter[_Block]()
    for message in prompt.messages:
        texts = _BETWEEN_BLOCKS.split(message.text)
        blocks.update((message.role, index == 0, index == len(texts) - 1, text) for index, text in enumerate(texts))
    return blocks


def _bytes(blocks: Counter[_Block]) -> int:
    return sum(times * len(text.encode("utf-8", "replace")) for (*_, text), times in blocks.items())
