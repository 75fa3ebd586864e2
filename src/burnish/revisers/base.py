"""The protocols: what the loop needs of any reviser, and what `ModelReviser` needs of each of its tiers."""

from collections.abc import Callable, Sequence
from typing import Protocol

from burnish.core.chat import ModelClient, Prompt
from burnish.core.decision import Rejection
from burnish.core.findings.defect import Defect
from burnish.core.history import Request, Revision
from burnish.revisers.passages.answers import Answers
from burnish.revisers.passages.choosing import Passage
from burnish.text.draft import Draft

IsMine = Callable[[Sequence[Defect]], bool]
"""Tells a tier whether these defects, taken together, are routed to it."""


class Reviser(Protocol):
    """Anything that makes a candidate from a draft and its gradient."""

    async def revise(self, request: Request) -> Revision: ...


class TierReviser(Protocol):
    """One model, and the way of asking that suits it."""

    client: ModelClient
    longest_passage: int
    """The length of the longest passage that this tier may be sent, in characters."""

    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        """Write a first draft of the task."""

    async def revise_whole(self, request: Request, is_mine: IsMine) -> Revision | None:
        """Make the round's whole candidate in one go, or return None to have it made defect by defect."""

    async def revise_unplaced(self, request: Request, defects: Sequence[Defect]) -> Revision | list[Passage]:
        """For defects with no place: make the edits, or name the passages to revise with the others."""

    def passage_for(self, request: Request, defect: Defect) -> Passage:
        """Choose what to show for a defect that has a place."""

    async def revise_passages(self, request: Request, passages: Sequence[Passage]) -> Answers:
        """Have the passages rewritten."""

    def step_prompt(self, request: Request, fixed: Sequence[str], faults: Sequence[Defect]) -> Prompt:
        """Build the prompt for the step after the `fixed` ones. `faults` are the findings on the last try."""
