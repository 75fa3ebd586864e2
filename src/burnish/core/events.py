"""The events that a run emits to its observers. The loop itself prints nothing."""

from collections.abc import Callable
from dataclasses import dataclass

from burnish.core.history import Attempt, History, Request
from burnish.text.draft import Draft


@dataclass(frozen=True)
class AttemptStarted:
    """An attempt's starting draft has been measured."""

    attempt: Attempt


@dataclass(frozen=True)
class RoundStarted:
    """The reviser or the fixers are about to be asked."""

    request: Request


@dataclass(frozen=True)
class RoundEnded:
    """A candidate was decided on. Its round is the attempt's last."""

    attempt: Attempt
    candidate: Draft


@dataclass(frozen=True)
class Checkpoint:
    """The run has reached a state from which it could be resumed."""

    history: History


@dataclass(frozen=True)
class Progress:
    """What is going on right now. It replaces the progress before it."""

    activity: str
    done: int = 0
    total: int = 0
    waiting: bool = False


@dataclass(frozen=True)
class Notice:
    """Something that the user should know, though the run goes on."""

    text: str


Event = AttemptStarted | RoundStarted | RoundEnded | Checkpoint | Progress | Notice
Emit = Callable[[Event], None]
