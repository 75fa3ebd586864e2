"""What every check is, and what it is given besides the draft."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

from burnish.core.finding import Report
from burnish.text.draft import Draft, File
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
    repeat: int = 0
    """Above 0, the same question was asked before, and a new sample is wanted."""
    sources: Mapping[str, File] = field(default_factory=dict)
    """The user's `--source` files."""


@runtime_checkable
class Check(Protocol):
    @property
    def name(self) -> str: ...

    async def measure(self, draft: Draft, context: CheckContext) -> Report: ...
