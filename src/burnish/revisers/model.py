"""Models as the reviser: route each defect to a tier, and put the tiers' edits together into one candidate.

With several models, each defect goes to the next one for every round that has failed to fix it.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from burnish.core.chat import ModelClient
from burnish.core.decision import Rejection
from burnish.core.edits.hunks import Hunk, apply
from burnish.core.events import Emit
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Finding
from burnish.core.history import Attempt, Request, Revision
from burnish.core.stopping import Halt
from burnish.revisers.base import TierReviser
from burnish.revisers.drafting import lesson
from burnish.revisers.passages.answers import Answers
from burnish.revisers.passages.choosing import SHORT_DRAFT, Passage, is_short, merge
from burnish.revisers.passages.documents import structural
from burnish.revisers.points import at_their_spots, with_answers
from burnish.revisers.prompting import Instructions
from burnish.revisers.replies.replacing import with_edits
from burnish.revisers.small.reviser import SmallReviser
from burnish.revisers.strong import StrongReviser
from burnish.text.diff import line_changes
from burnish.text.draft import Draft
from burnish.text.sections import sections
from burnish.workspace.files.scope import Scope

POLISH = Defect(Finding("Make it clearer and more exact, in its own voice. If it cannot be bettered, leave it."))

Locate = Callable[[Draft, Sequence[Defect]], Awaitable[list[Defect]]]
"""A function that adds to defects the lines that their failing tests ran. It may run the tests again."""


class ModelReviser:
    """Drafts, revises and reflects with one model or several. `clients` are the tiers, the cheapest first."""

    def __init__(
        self,
        clients: Sequence[ModelClient],
        instructions: Instructions,
        scope: Scope,
        emit: Emit,
        locate: Locate | None = None,
    ) -> None:
        self._task, self._scope, self._locate = instructions.task, scope, locate
        self._tiers: list[TierReviser] = []
        for client in clients:
            kind = SmallReviser if client.profile.small else StrongReviser
            self._tiers.append(kind(client, instructions, scope, emit))

    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        """Write a first draft. Each further attempt goes to the next tier."""
        tier = self._tiers[min(attempt, len(self._tiers)) - 1]
        return await tier.draft(name, attempt, turn, lessons)

    async def reflect(self, attempt: Attempt) -> str:
        """Have the last tier write the lesson of a failed attempt."""
        return await lesson(self._tiers[-1].client, self._task, attempt)

    async def revise(self, request: Request) -> Revision:
        """Make a candidate: first the edits for defects with no place, then the passages around the others."""
        tiers = [self._tier_for(request, [defect]) for defect in request.gradient] or self._tiers[:1]
        small = {tier.client.profile.small for tier in tiers}
        revision = with_answers(request, await self._revise(at_their_spots(request)))
        rejections = [self._left_to_next_tier(request, each) for each in revision.rejections]
        return replace(revision, rejections=rejections, by_small_model=True in small, by_strong_model=False in small)

    async def _revise(self, request: Request) -> Revision:
        for tier in self._tiers:
            if whole := await tier.revise_whole(request, partial(self._goes_to, tier, request)):
                return whole
        edited, passages = await self._unplaced(request)
        placed, too_long = self._placed(request)
        edits = _edits(request.draft, edited.draft)
        # Structure comes before polish: what the edits rewrote is measured again before it is polished.
        untouched = [passage for passage in merge([*passages, *placed]) if not _is_touched(passage, edits)]
        answers = await self._revise_passages(request, untouched, has_edits=bool(edits))
        paths = dict.fromkeys(hunk.path for hunk in answers.hunks)
        polished = apply(request.draft, [*answers.hunks, *(hunk for path in paths for hunk in edits.get(path, ()))])
        candidate = edited.draft.with_texts({path: polished.text(path) for path in paths})
        rejections = [*edited.rejections, *too_long, *answers.rejections]
        # Edits beside passages come last, so that several replies can each add to the same imports.
        for replacements, defects in answers.edits:
            further = with_edits(replace(request, draft=candidate), self._scope, replacements, defects)
            candidate = further.draft
            rejections += further.rejections
        notes, to_points = [*edited.notes, *answers.notes], [*edited.answers, *answers.to_points]
        return Revision(candidate, rejections, notes=notes, answers=to_points)

    def _left_to_next_tier(self, request: Request, rejection: Rejection) -> Rejection:
        """Mark a dispute or a model's refusal as "unusable" if a tier is left to try. Only the last may give up."""
        gives_up = rejection.kind in ("disputed", "filtered") and rejection.defects
        if gives_up and not self._goes_to(self._tiers[-1], request, rejection.defects):
            return replace(rejection, kind="unusable")
        return rejection

    def _tier_for(self, request: Request, defects: Sequence[Defect]) -> TierReviser:
        tries = max(request.tries.get(defect.key, 0) for defect in defects)
        return self._tiers[min(tries, len(self._tiers) - 1)]

    def _goes_to(self, tier: TierReviser, request: Request, defects: Sequence[Defect]) -> bool:
        return self._tier_for(request, defects) is tier

    def _of_structure(self, request: Request) -> set[Defect]:
        """Return the defects about a long document's structure, or none if a small model would get them.

        These need more than the text around their place, which is all that a small model is shown.
        """
        defects = structural(request)
        return set() if not defects or self._tier_for(request, defects).client.profile.small else set(defects)

    async def _unplaced(self, request: Request) -> tuple[Revision, list[Passage]]:
        """Handle the defects with no place. Return the edits made for them, and the passages still to be sent."""
        unchanged = Revision(request.draft)
        if not request.gradient:
            return unchanged, _everything(request.draft)
        of_structure = self._of_structure(request)
        defects = [defect for defect in request.gradient if defect.span is None or defect in of_structure]
        if not defects:
            return unchanged, []
        tier = self._tier_for(request, defects)
        if self._locate and not tier.client.profile.small and not is_short(request.draft):
            defects = await self._locate(request.draft, defects)
        outcome = await tier.revise_unplaced(request, defects)
        if isinstance(outcome, Revision):
            return outcome, []
        return unchanged, outcome

    def _placed(self, request: Request) -> tuple[list[Passage], list[Rejection]]:
        """Choose a passage for each defect with a place. Return those, and rejections for any too long to send."""
        passages, rejections, of_structure = [], [], self._of_structure(request)
        for defect in request.gradient:
            if defect.span is None or defect in of_structure:
                continue
            tier = self._tier_for(request, [defect])
            passage = tier.passage_for(request, defect)
            if passage.span.end - passage.span.start > tier.longest_passage:
                rejections.append(Rejection("its passage is too long to send", passage.defects))
            else:
                passages.append(passage)
        return passages, rejections

    async def _revise_passages(self, request: Request, passages: Sequence[Passage], *, has_edits: bool) -> Answers:
        """Have each tier rewrite its passages. A `Halt` is raised only if the round has no changes to measure yet."""
        answers = Answers()
        for tier in self._tiers:
            its_own = [passage for passage in passages if self._goes_to(tier, request, passage.defects)]
            try:
                answers.add(await tier.revise_passages(request, its_own))
            except Halt:
                if not has_edits and not answers.has_changes:
                    raise
                break
        return answers


def _edits(draft: Draft, edited: Draft) -> dict[str, list[Hunk]]:
    """The hunks that turn `draft` into `edited`, for each file that differs."""
    edits = {}
    for path in edited.changed_from(draft):
        text = edited.text(path)
        edits[path] = [Hunk(path, change.old, change.new.of(text)) for change in line_changes(draft.text(path), text)]
    return edits


def _is_touched(passage: Passage, edits: Mapping[str, Sequence[Hunk]]) -> bool:
    return any(passage.span.touches(hunk.span) for hunk in edits.get(passage.path, ()))


def _everything(draft: Draft) -> list[Passage]:
    """The passages to polish when there is no defect: each file whole, or a long one section by section."""
    passages = []
    for path, file in draft.files.items():
        spans = [file.body] if len(file.text) <= SHORT_DRAFT else sections(path, file.text)
        passages += [Passage(path, file, span, (POLISH,)) for span in spans]
    return passages
