"""What every check is, and what it is given besides the draft."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from burnish.core.findings.finding import Report
from burnish.text.draft import Draft, File
from burnish.workspace.copy.work_copy import WorkCopy
from burnish.workspace.shell.running import Shell


@dataclass(frozen=True)
class CheckContext:
    copy: WorkCopy
    shell: Shell
    timeout: float
    original: Draft | None
    """The user's own draft; None where the run began from a task."""
    task: str | None
    first: bool = True
    """True until a model has touched the draft. A check that cannot start is then the user's mistake."""
    only: frozenset[str] | None = None
    """The tests that matter this time. A check may run others too."""
    traced: Sequence[str] = ()
    """The files of code whose coverage is wanted this time."""
    terse: bool = False
    """Only the verdicts matter this time."""
    doubting: Draft | None = None
    """If set, a critic judges afresh whatever text differs from this draft, instead of reusing its verdict."""
    repeat: int = 0
    """Above 0, the same question was asked before, and a new sample is wanted."""
    sources: Mapping[str, File] = field(default_factory=dict)
    """The user's `--source` files."""


@runtime_checkable
class Check(Protocol):
    @property
    def name(self) -> str: ...

    async def measure(self, draft: Draft, context: CheckContext) -> Report: ...


class RecordCheck(ABC):
    """A check of a record against a schema, which also gives the run the schema, its types and the parsed record."""

    file: str | None
    """The schema's file, if it has one."""
    documents: dict[str, Any]
    """The JSON Schema under the name "", and the files that it refers to under theirs."""
    code: str = ""
    """The source of any rules that the JSON Schema does not state."""

    @property
    @abstractmethod
    def types(self) -> dict[str, list[str]]:
        """The JSON types that the schema allows for each top-level field."""

    @abstractmethod
    def value(self, draft: Draft) -> object:
        """The record that a draft of one file holds, where it meets the schema. Else None."""


def record_checks(checks: Iterable[Check]) -> list[RecordCheck]:
    return [check for check in checks if isinstance(check, RecordCheck)]


def record_reader(checks: Iterable[Check]) -> Callable[[Draft], object] | None:
    """The function that turns a draft into an object of the schema, if one of the checks is a schema."""
    return next((check.value for check in record_checks(checks)), None)
