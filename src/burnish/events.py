"""What `refine(on_event=...)` is told as a run goes on. Later releases may add kinds and fields."""

from dataclasses import dataclass
from typing import Literal

from burnish.core.budget import Usage
from burnish.core.decision import Outcome
from burnish.core.findings.finding import Finding
from burnish.result import EditSummary, Result

__all__ = ["AttemptStarted", "Event", "Notice", "RoundEnded", "RoundStarted", "RunEnded"]


@dataclass(frozen=True, kw_only=True)
class _OfARun:
    item: object = None
    """In a batch, the id of the item."""


@dataclass(frozen=True)
class AttemptStarted(_OfARun):
    """The draft that an attempt starts from has been measured."""

    attempt: int
    findings: list[Finding]
    kind: Literal["attempt_started"] = "attempt_started"


@dataclass(frozen=True)
class RoundStarted(_OfARun):
    """The reviser is about to be asked to fix these findings."""

    attempt: int
    round: int
    findings: list[Finding]
    kind: Literal["round_started"] = "round_started"


@dataclass(frozen=True)
class RoundEnded(_OfARun):
    """A candidate was decided on. `files` and `findings` are the best draft's, and `usage` is the run's so far."""

    attempt: int
    round: int
    outcome: Outcome
    fixed: list[Finding]
    findings: list[Finding]
    edits: list[EditSummary]
    files: dict[str, str]
    usage: Usage
    kind: Literal["round_ended"] = "round_ended"


@dataclass(frozen=True)
class Notice(_OfARun):
    """Something that the user should know, though the run goes on."""

    text: str
    kind: Literal["notice"] = "notice"


@dataclass(frozen=True)
class RunEnded(_OfARun):
    result: Result
    kind: Literal["run_ended"] = "run_ended"


Event = AttemptStarted | RoundStarted | RoundEnded | Notice | RunEnded
