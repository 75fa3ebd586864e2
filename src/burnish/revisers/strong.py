"""How a strong model is asked: several passages to a request, and edits for the defects that have no place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from burnish.core.chat import ModelClient, Prompt
from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.events import Emit, Progress
from burnish.core.history import Request, Revision
from burnish.core.hunks import Hunk
from burnish.revisers.base import IsMine
from burnish.revisers.drafting import as_draft, draft_prompt, drafted_text
from burnish.revisers.edit_reviser import EditReviser
from burnish.revisers.passage_choice import Passage, is_short, select
from burnish.revisers.passages import Group, passages_prompt, revise_groups, show_passage
from burnish.revisers.prompting import Instructions
from burnish.revisers.step_prompt import step_prompt
from burnish.text.draft import Draft
from burnish.workspace.scope import Scope

GROUP_PASSAGES, GROUP_CHARACTERS = 8, 4_000


class StrongReviser:
    """The `TierReviser` for every model that is not small."""

    longest_passage = 24_000

    def __init__(self, client: ModelClient, instructions: Instructions, scope: Scope, emit: Emit) -> None:
        self.client = client
        self._instructions, self._scope, self._emit = instructions, scope, emit

    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        reply = await self.client.ask(draft_prompt(self._instructions.for_first_draft, name, attempt, lessons))
        text = drafted_text(reply, name)
        return text if isinstance(text, Rejection) else as_draft(text, name)

    async def revise_whole(self, request: Request, is_mine: IsMine) -> Revision | None:
        return None

    async def revise_unplaced(self, request: Request, defects: Sequence[Defect]) -> Revision | list[Passage]:
        """Have a short draft rewritten whole. In a long draft or a folder, ask for edits."""
        if not self._scope.folders and is_short(request.draft):
            return select(request, defects)
        self._emit(Progress("Editing"))
        editor = EditReviser(self.client, self._instructions, self._scope)
        return await editor.revise(replace(request, gradient=defects))

    def passage_for(self, request: Request, defect: Defect) -> Passage:
        [passage] = select(request, [defect])
        return passage

    async def revise_passages(self, request: Request, passages: Sequence[Passage]) -> list[Hunk | Rejection]:
        def prompt_for(group: Group) -> Prompt:
            shown = [show_passage(passage, request, self._instructions) for passage in group]
            return passages_prompt(request, group, shown, self._instructions.task)

        return await revise_groups(self.client, list(_groups(passages, request)), prompt_for, self._emit)

    def step_prompt(self, request: Request, fixed: Sequence[str], faults: Sequence[Defect]) -> Prompt:
        return step_prompt(self._instructions.for_first_draft, request, fixed, faults)


def _groups(passages: Sequence[Passage], request: Request) -> Iterator[Group]:
    """Group passages to share a request, and so its instructions. One that failed before goes alone."""
    group: list[Passage] = []
    for passage in passages:
        if any(request.tries.get(defect.key) for defect in passage.defects):
            yield [passage]
            continue
        size = sum(len(each.text) for each in (*group, passage))
        if group and (len(group) == GROUP_PASSAGES or size > GROUP_CHARACTERS):
            yield group
            group = []
        group.append(passage)
    if group:
        yield group
