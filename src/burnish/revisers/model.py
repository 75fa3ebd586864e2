"""Models as the reviser: passages for the defects that have a place, edits for those that have none.

With several models, each defect goes to the next one for every round that has failed to fix it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from burnish.core.chat import ModelClient
from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.events import Emit, Progress
from burnish.core.finding import Failure, Finding
from burnish.core.history import Attempt, Request, Revision
from burnish.core.hunks import Hunk, apply
from burnish.core.stopping import Halt
from burnish.revisers.drafting import first_draft, lesson
from burnish.revisers.edit_reviser import EditReviser
from burnish.revisers.passage_choice import Passage, merge, select
from burnish.revisers.passages import PassageReviser
from burnish.revisers.prompting import Instructions
from burnish.revisers.relevance import relevant
from burnish.revisers.small.missed_cases import show, showable
from burnish.revisers.small.next_sentence import add
from burnish.text.diff import line_changes
from burnish.text.draft import Draft
from burnish.text.file_types import is_prose
from burnish.text.sections import sections
from burnish.workspace.scope import Scope

SHORT_DRAFT = 8_000
LONGEST, LONGEST_FOR_SMALL = 24_000, 8_000
PART_FOR_SMALL = 3_000
POLISH = Defect(Finding("Make it clearer and more exact, in its own voice. If it cannot be bettered, leave it."))


class ModelReviser:
    def __init__(self, tiers: Sequence[ModelClient], instructions: Instructions, scope: Scope, emit: Emit) -> None:
        self._tiers, self._instructions, self._emit, self._folder = tiers, instructions, emit, bool(scope.folders)
        self._passages = cache(lambda tier: PassageReviser(tiers[tier], instructions, emit))
        self._edits = cache(lambda tier: EditReviser(tiers[tier], instructions, scope))

    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        client = self._tiers[min(attempt, len(self._tiers)) - 1]
        return await first_draft(
            client, self._instructions.for_first_draft, name, turn if client.small else attempt, lessons
        )

    async def reflect(self, attempt: Attempt) -> str:
        return await lesson(self._tiers[-1], self._instructions.task, attempt)

    async def revise(self, request: Request) -> Revision:
        draft = request.draft
        if afresh := await self._afresh(request):
            return afresh
        if (misses := showable(request)) and self._tiers[self._tier(request, request.gradient)].small:
            return show(request, misses)
        revision, passages = await self._unplaced(request)
        rejections = list(revision.rejections)
        for defect in (defect for defect in request.gradient if defect.span):
            small = self._tiers[self._tier(request, [defect])].small
            [passage] = select(request, [defect], small=small)
            if passage.span.end - passage.span.start > (LONGEST_FOR_SMALL if small else LONGEST):
                rejections.append(Rejection("its passage is too long to send", passage.defects))
            else:
                passages.append(passage)
        # Structure comes before polish: what the edits rewrote is measured again before it is polished.
        edited = {p: line_changes(draft.text(p), revision.draft.text(p)) for p in revision.draft.changed_from(draft)}
        passages = [p for p in merge(passages) if not any(p.span.touches(c.old) for c in edited.get(p.path, ()))]
        hunks: list[Hunk] = []
        for tier in sorted({self._tier(request, passage.defects) for passage in passages}):
            try:
                mine = [passage for passage in passages if self._tier(request, passage.defects) == tier]
                made, refused = await self._passages(tier).revise(request, mine)
            except Halt:
                if not edited and not hunks:
                    raise
                break
            hunks += made
            rejections += refused
        both = {hunk.path for hunk in hunks} & edited.keys()
        hunks += (Hunk(p, change.old, change.new.of(revision.draft.text(p))) for p in both for change in edited[p])
        polished = apply(draft, hunks)
        return Revision(revision.draft.with_texts({h.path: polished.text(h.path) for h in hunks}), rejections)

    def _tier(self, request: Request, defects: Sequence[Defect]) -> int:
        return min(max(request.tries.get(defect.key, 0) for defect in defects), len(self._tiers) - 1)

    async def _afresh(self, request: Request) -> Revision | None:
        """Shown code of its own that fails a test, a small model copies it. Unseen, it may write something else."""
        tests = [d for d in request.gradient if type(d.finding) is Failure and d.finding.rule not in (None, "score")]
        if not (request.turn and tests and (client := self._tiers[self._tier(request, tests)]).small):
            return None
        [(path, file)] = request.draft.files.items()
        if is_prose(path, file.text):
            return None
        draft = await first_draft(client, self._instructions.for_first_draft, path, request.turn, request.lessons)
        if isinstance(draft, Rejection):
            return Revision(request.draft, [replace(draft, defects=tests)])
        return Revision(draft, afresh=True)

    async def _unplaced(self, request: Request) -> tuple[Revision, list[Passage]]:
        """For the defects with no place: edits already made, or passages still to be sent."""
        draft, unchanged = request.draft, Revision(request.draft)
        if not request.gradient:
            return unchanged, _everything(draft)
        if not (unplaced := [defect for defect in request.gradient if defect.span is None]):
            return unchanged, []
        tier = self._tier(request, unplaced)
        lacks = [defect for defect in unplaced if defect.finding.intent == "add"]
        path = next(iter(draft.files)) if len(draft.files) == 1 else ""
        if self._tiers[tier].small and lacks == unplaced and path and is_prose(path, draft.text(path)):
            return await add(self._tiers[tier], request, path, lacks), []
        if not self._folder and sum(len(file.text) for file in draft.files.values()) <= SHORT_DRAFT:
            return unchanged, select(request, unplaced, small=self._tiers[tier].small)
        if self._tiers[tier].small:  # it cannot quote exactly, so it rewrites the likeliest part instead
            tries = min(request.tries.get(defect.key, 0) for defect in unplaced)
            parts = relevant(draft, unplaced[:3], PART_FOR_SMALL, 0)
            return unchanged, [parts[tries // 2 % len(parts)]] if parts else []
        self._emit(Progress("Editing"))
        return await self._edits(tier).revise(replace(request, gradient=unplaced)), []


def _everything(draft: Draft) -> list[Passage]:
    """With nothing to say where, polishing takes each file whole, or a long one section by section."""
    passages = []
    for path, file in draft.files.items():
        spans = [file.body] if len(file.text) <= SHORT_DRAFT else sections(file.text, prose=is_prose(path, file.text))
        passages += [Passage(path, file, span, (POLISH,)) for span in spans]
    return passages
