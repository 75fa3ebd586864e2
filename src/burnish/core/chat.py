"""What is said to a model, what comes back, and the one protocol that every model meets."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Message:
    """One turn of a conversation."""

    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Prompt:
    """One request to a model. Its reply is recorded under a digest of its fields (`store/calls.py`)."""

    messages: tuple[Message, ...]
    output_limit: int
    temperature: float = 0.0
    attempt: int = 1
    """Seeds the sampler where there is one, so that a fresh draft is never a replay."""
    frame: tuple[str, str] | None = None
    """How the reply must open and close. A model that can be held to that need not write either."""
    schema: str | None = None
    """A JSON Schema, as text, for a model that can be held to a grammar."""
    least_output: int = 0
    """Under a cap the output limit may be lowered, as far as this; 0 where it may not."""
    sample: int = 0
    """Distinguishes repeats of the same request that must not share a recorded reply."""
    thinks: bool = False
    """The model is known to think before it answers. The meter sets it, with the room that the thinking needs."""
    input_bound: int | None = None
    """An upper bound on the input tokens, where the meter can prove a lower one than one token per byte."""


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, read: int, written: int) -> float:
        return (read * self.input + written * self.output) / 1e6


@dataclass(frozen=True)
class Reply:
    """A model's answer, and what it cost."""

    text: str
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    estimated: bool = False
    """The server reported no usage, so the tokens were estimated from the text."""
    thinking_tokens: int = 0
    """How many of the output tokens were thinking, where the server says."""
    refusal: str | None = None
    """The server's word for why the model, or a filter, would not answer. Such a reply is also cut off."""
    temperature: float | None = None
    """The temperature that was sent, if any."""
    odd_end: str | None = None
    """The server's word for an end that was not normal, a refusal or the output limit. Such a reply is also cut off."""


@dataclass(frozen=True)
class ModelProfile:
    """What a model can do, and what its host can make it do."""

    small: bool = False
    """The model needs worked examples, and one short passage or one criterion at a time."""
    holds_frame: bool = False
    """Its host can start the reply with `Prompt.frame`'s opening, and stop it at the closing."""
    holds_grammar: bool = False
    """Its host can hold the reply to `Prompt.schema`."""

    @property
    def terse(self) -> bool:
        """Whether a tight output limit is safe. Left to itself, even a small model may first think aloud."""
        return self.small and self.holds_frame


class Model(Protocol):
    """A loaded model, hosted or embedded. Only the meter calls it."""

    @property
    def thinks(self) -> bool:
        """Whether it is known to think before it answers. Otherwise the meter learns that from its replies."""

    async def complete(self, prompt: Prompt) -> Reply:
        """Send the prompt once. The meter does the retrying, so that each try is counted."""

    async def close(self) -> None: ...


class ModelClient(Protocol):
    """A model as revisers and critics see it: metered, and loaded on first use."""

    @property
    def profile(self) -> ModelProfile:
        """What the model can do. It is known before the model is loaded."""

    async def ask(self, prompt: Prompt) -> Reply: ...

    def forget(self, prompt: Prompt) -> None:
        """Drop the recorded reply, which was of no use, so that a resumed run asks again."""


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens at four bytes each, which allows for scripts that take several bytes a letter."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4
