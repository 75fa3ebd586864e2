"""What is said to a model, what comes back, and the one protocol that every model meets."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Prompt:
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
    """Tells apart the askings of one question that must not share a recorded reply."""


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, read: int, written: int) -> float:
        return (read * self.input + written * self.output) / 1e6


@dataclass(frozen=True)
class Reply:
    text: str
    cut_off: bool = False
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    estimated: bool = False


class Model(Protocol):
    @property
    def price(self) -> Price | None:
        """The most that it can charge, where that is known."""

    @property
    def reasoning_tokens(self) -> int:
        """What to add to an output limit for a model that reasons before it answers."""

    async def complete(self, prompt: Prompt) -> Reply:
        """Make one try. Retries are the seam's job, so that each is counted."""

    async def close(self) -> None: ...


class ModelClient(Protocol):
    """A model as revisers and critics see it: through the seam, and loaded on first use."""

    @property
    def small(self) -> bool:
        """Whether it needs worked examples, and one short passage at a time."""

    async def ask(self, prompt: Prompt) -> Reply: ...

    def forget(self, prompt: Prompt) -> None:
        """Its reply was of no use, so a resumed run must ask again."""


def estimate_tokens(text: str) -> int:
    """About four bytes a token, which also allows for scripts that take several bytes a letter."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4
