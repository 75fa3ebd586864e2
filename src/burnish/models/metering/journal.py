"""The protocol by which a meter records model calls, so that none is repeated after a crash."""

from dataclasses import dataclass
from typing import Protocol

from burnish.core.budget import Cap, Spend
from burnish.core.chat import Price, Prompt, Reply
from burnish.core.stopping import Ending


@dataclass(frozen=True)
class Grant:
    """Permission to make one call."""

    call: int
    prompt: Prompt
    short_of: Cap | None = None
    """The cap, shared with other runs, that lowered its output limit."""


class Journal(Protocol):
    """Where calls are recorded: the store for a single run, and the shared budget for an item of a batch."""

    def recorded(self, key: str) -> Reply | None:
        """The reply that this request already got, if any."""

    def forget(self, key: str) -> None:
        """Stop answering this request from the record. What it cost still counts."""

    async def reserve(self, prompt: Prompt, price: Price | None) -> Grant | Ending:
        """Record that a call is about to be made. Runs that share caps may have to wait, or be refused."""

    def settle(self, call: int, key: str, spend: Spend, reply: Reply | None) -> None:
        """Record what a granted call cost, and its reply if there was one."""

    def room_to_think(self, model: str) -> int:
        """The tokens that this model was found to need for thinking; 0 if none."""

    def note_room_to_think(self, model: str, tokens: int) -> None:
        """Record how many tokens this model needs for thinking, for a resumed run and the other items of a batch."""

    def slow_down(self, seconds: float) -> None:
        """Hold back the other runs' calls for a while, because the server is crowded."""
