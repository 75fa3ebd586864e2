"""The reviser for small models: one short passage at a time, with workarounds where they would only copy the text."""

from collections.abc import Sequence

from burnish.core.chat import ModelClient, Prompt, Reply
from burnish.core.decision import Rejection
from burnish.core.events import Emit
from burnish.core.findings.defect import Defect
from burnish.core.history import Request, Revision
from burnish.revisers.base import IsMine
from burnish.revisers.passages.answers import Answers
from burnish.revisers.passages.choosing import Passage, is_short, select
from burnish.revisers.passages.grouping import Group
from burnish.revisers.passages.revising import kind_of, revise_groups
from burnish.revisers.prompting import Instructions
from burnish.revisers.search_replace.relevance import relevant
from burnish.revisers.small import missed_cases, next_sentence
from burnish.revisers.small.drafting import SOURCES_BUDGET, draft_afresh, failed_tests, first_draft
from burnish.revisers.small.next_step import continuing_prompt
from burnish.revisers.small.passage_prompt import passage_prompt, short_passage
from burnish.revisers.step_prompt import step_prompt
from burnish.text.draft import Draft
from burnish.text.file_types import is_prose
from burnish.workspace.files.scope import Scope

LONGEST_PART = 3_000


class SmallReviser:
    """The `TierReviser` for a small model, wherever it is hosted."""

    longest_passage = 8_000

    def __init__(self, client: ModelClient, instructions: Instructions, scope: Scope, emit: Emit) -> None:
        self.client = client
        self._instructions, self._scope, self._emit = instructions, scope, emit

    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        return await first_draft(self.client, self._instructions, name, turn, lessons)

    async def revise_whole(self, request: Request, is_mine: IsMine) -> Revision | None:
        """Redraft the model's own failing code, or add a prompt's missed cases as examples. Otherwise return None."""
        tests = failed_tests(request)
        if request.turn and tests and is_mine(tests):
            revision = await draft_afresh(self.client, self._instructions, request, tests)
            if revision is not None:
                return revision
        misses = missed_cases.showable(request)
        if misses and is_mine(request.gradient):
            return missed_cases.show(request, misses)
        return None

    async def revise_unplaced(self, request: Request, defects: Sequence[Defect]) -> Revision | list[Passage]:
        """Add sentences for what prose lacks. Otherwise have a short draft rewritten, or a long one's likeliest part.

        It is never asked for edits, since it cannot quote exactly.
        """
        draft = request.draft
        if len(draft.files) == 1 and all(defect.finding.intent == "add" for defect in defects):
            [path] = draft.files
            if is_prose(path, draft.text(path)):
                return await next_sentence.add(self.client, request, path, defects)
        if not self._scope.folders and is_short(draft):
            return select(request, defects)
        parts = relevant(draft, defects[:3], LONGEST_PART, tries=0)
        if not parts:
            return []
        tries = min(request.tries.get(defect.key, 0) for defect in defects)
        return [parts[tries // 2 % len(parts)]]

    def passage_for(self, request: Request, defect: Defect) -> Passage:
        return short_passage(request, defect)

    async def revise_passages(self, request: Request, passages: Sequence[Passage]) -> Answers:
        async def ask(group: Group) -> Reply:
            [passage] = group
            return await self.client.ask(passage_prompt(passage, request, self._instructions, self.client.profile))

        # The examples differ by kind, and the model's cache holds one prefix at a time.
        groups = [[passage] for passage in sorted(passages, key=kind_of)]
        return await revise_groups(groups, ask, self.client.profile, self._emit)

    def step_prompt(self, request: Request, fixed: Sequence[str], faults: Sequence[Defect]) -> Prompt:
        """Build a prompt that continues the model's answer if the host can prefill it, else one listing the steps."""
        build = continuing_prompt if self.client.profile.holds_frame else step_prompt
        sources = self._instructions.sources_for_task(SOURCES_BUDGET)
        return build(self._instructions.for_first_draft, sources, request, fixed, faults)
