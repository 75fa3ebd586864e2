"""What every check is, and what it is given besides the draft."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from burnish.core.finding import Report
from burnish.text.draft import Draft
from burnish.workspace.copy import WorkCopy
from burnish.workspace.shell import Shell


@dataclass(frozen=True)
class CheckContext:
    copy: WorkCopy
    shell: Shell
    timeout: float
    original: Draft | None
    """The user's own draft; None where the run began from a task."""
    task: str | None
    first: bool = True
    """No model has touched the draft yet, so a check that cannot start is the user's mistake."""
    only: frozenset[str] | None = None
    """The tests that matter this time. A check may run others too."""
    doubting: Draft | None = None
    """A critic judges again the text that differs from this draft."""


@runtime_checkable
class Check(Protocol):
    @property
    def name(self) -> str: ...

    async def measure(self, draft: Draft, context: CheckContext) -> Report: ...
