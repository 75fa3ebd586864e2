"""A critic's review of changes, to a document or to behaviour: what it is asked, and what it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from burnish.core.edits.hunks import Hunk
from burnish.core.findings.defect import Defect
from burnish.text.draft import Draft, Span


@dataclass(frozen=True)
class ProposedChange:
    """One edit, as whole sentences or blocks."""

    path: str
    span: Span
    """Where it starts to differ, or all that it replaces."""
    old: str
    new: str
    in_parts: bool = False
    """The edit spans several places, each of which is shown after the words that stand before it."""
    made_by: str = ""
    """Where the change is to what a probe prints: the edit behind it, as a diff."""
    hunks: Sequence[Hunk] = field(default=(), compare=False)


@dataclass(frozen=True)
class ReviewRequest:
    """A request to say, of each change to a draft, which finding asked for it and whether it is sound."""

    draft: Draft
    findings: Sequence[Defect]
    changes: Sequence[ProposedChange]


class DifferenceReview(ReviewRequest):
    """The same request about what probes print. With no findings, only the task can have asked for a difference."""


@dataclass(frozen=True)
class Opinion:
    """What the critic says of one change."""

    cause: Defect | None
    """The finding that asked for it, if any did."""
    sound: bool
    """The change keeps every fact and meaning that the finding did not ask to change, and adds none unsupported."""
    why: str = ""
    also: Sequence[Defect] = ()
    """The other findings that asked for it."""
    meets: Sequence[Defect] = ()
    """Those of all these that are points, and that the changes for them meet in full."""

    @property
    def causes(self) -> tuple[Defect, ...]:
        return (self.cause, *self.also) if self.cause else ()

    @property
    def accepts(self) -> bool:
        return self.cause is not None and self.sound


Review = Mapping[ProposedChange, Opinion]
"""A change that is missing was not reviewed, and the guards alone decide on it."""
