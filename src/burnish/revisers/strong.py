"""How a strong model is asked: several passages to a request, and edits for the defects that have no place."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from burnish.core.chat import Message, ModelClient, Prompt, Reply
from burnish.core.decision import Rejection
from burnish.core.events import Emit, Progress
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Feedback
from burnish.core.history import Request, Revision
from burnish.models.lookups import consult
from burnish.prompts import render
from burnish.revisers.background import background, is_open_ended
from burnish.revisers.base import IsMine
from burnish.revisers.drafting import as_draft, draft_prompt, drafted_text
from burnish.revisers.passages.answers import Answers
from burnish.revisers.passages.choosing import Passage, field_alone, is_short, select
from burnish.revisers.passages.documents import (
    every_section,
    in_parts,
    is_editorial,
    is_on_wording,
    of_all_parts,
    structural,
    the_rest,
    widened,
)
from burnish.revisers.passages.grouping import Group, groups_of
from burnish.revisers.passages.revising import ROOM, kind_of, passages_prompt, revise_groups, show_passage
from burnish.revisers.prompting import Instructions, ShownPassage, passages_message
from burnish.revisers.replies.parts import asks_of_reviser, split_reply
from burnish.revisers.search_replace.reviser import EditReviser
from burnish.revisers.step_prompt import step_prompt
from burnish.text.code.lookup import head_of
from burnish.text.draft import Draft
from burnish.text.excerpts import Excerpt
from burnish.text.file_types import is_data
from burnish.text.formats import is_document
from burnish.workspace.files.scope import Scope

LONGEST_HEAD, LONG_PASSAGE = 2_500, 300
ROOM_TO_REWRITE = 6_000


class StrongReviser:
    """The `TierReviser` for every model that is not small."""

    longest_passage = 24_000

    def __init__(self, client: ModelClient, instructions: Instructions, scope: Scope, emit: Emit) -> None:
        self.client = client
        self._instructions, self._scope, self._emit = instructions, scope, emit

    async def draft(self, name: str | None, attempt: int, turn: int, lessons: Sequence[str]) -> Draft | Rejection:
        instructions = self._instructions
        sources = instructions.sources_about(instructions.for_first_draft)
        prompt = draft_prompt(instructions, sources, name, attempt, lessons)
        if sources.unshown:
            reply = await consult(self.client, prompt, Draft({}), instructions.references, asks_of_reviser)
            if split_reply(reply.text, "").only_asks:
                return Rejection("the model only asked to read, and never answered", kind="unusable")
        else:
            reply = await self.client.ask(prompt)
        text = drafted_text(reply, name)
        return text if isinstance(text, Rejection) else as_draft(text, name)

    async def revise_whole(self, request: Request, is_mine: IsMine) -> Revision | None:
        return None

    async def revise_unplaced(self, request: Request, defects: Sequence[Defect]) -> Revision | list[Passage]:
        """Have a short draft rewritten whole, and a long document section by section. Else ask for edits."""
        if is_short(request.draft):
            if not self._scope.folders:
                return select(request, defects)
        elif of_structure := structural(request):
            defects = of_structure  # the wording of the whole waits until the parts are in place
        elif is_editorial(request.draft, defects):
            return every_section(request.draft, defects)
        self._emit(Progress("Editing"))
        editor = EditReviser(self.client, self._instructions, self._scope)
        return await editor.revise(replace(request, gradient=defects))

    def passage_for(self, request: Request, defect: Defect) -> Passage:
        [passage] = select(request, [defect])
        return widened(request, field_alone(request, passage))

    async def revise_passages(self, request: Request, passages: Sequence[Passage]) -> Answers:
        general = [] if is_short(request.draft) else _general_findings(passages)

        async def ask(group: Group) -> Reply:
            own = [replace(each, defects=tuple(d for d in each.defects if d not in general)) for each in group]
            shown = [show_passage(passage, request, self._instructions) for passage in own]
            on_all = None
            if general:
                is_later = any(isinstance(each.finding, Feedback) and each.finding.is_later for each in general)
                paths = [each.path * (not at or group[at - 1].path != each.path) for at, each in enumerate(group)]
                shown = [
                    replace(each, before="", after="", original=each.original * is_later, opens_file=path)
                    for each, path in zip(shown, paths, strict=True)
                ]
                on_all = show_passage(replace(group[0], defects=tuple(general)), request, self._instructions)
            messages = self._messages(request, group, shown, on_all)
            prompt = passages_prompt(
                request, group, shown, messages, room=ROOM_TO_REWRITE if is_open_ended(request) else ROOM
            )
            sent = "\n".join(passage.text for passage in group)
            return await consult(
                self.client, prompt, request.draft, self._instructions.references, partial(asks_of_reviser, sent=sent)
            )

        groups = in_parts(passages, request) if general else groups_of(passages, request)
        answers = await revise_groups(list(groups), ask, self.client.profile, self._emit)
        return of_all_parts(answers, general) if general else answers

    def _messages(
        self, request: Request, group: Group, shown: Sequence[ShownPassage], general: ShownPassage | None
    ) -> tuple[Message, Message]:
        """The messages for one group. Words with named replacements need no sources, reads or edits elsewhere."""
        may_need_more = any(kind_of(passage) != "word" for passage in group)
        is_long = any(each.prose and len(each.text) > LONG_PASSAGE for each in group)
        role = render("revise.j2", is_open_ended=is_open_ended(request))
        guidance = render("asides.j2", may_need_more=may_need_more, is_long=is_long)
        if any(is_document(each.path, each.file.text) and d.is_judged for each in group for d in each.defects):
            guidance += f"\n\n{render('editorial.j2')}"
        if any(point_of(defect) for each in group for defect in each.defects):
            guidance += f"\n\n{render('points.j2')}"
        topic = "\n".join(text for each in filter(None, (general, *shown)) for text in (*each.findings, each.text))
        sources = self._instructions.sources_about(topic) if may_need_more else None
        task, rest = self._instructions.task, the_rest(request.draft, group)
        asked = passages_message(
            shown, task, request.lessons, sources, _heads(group), rest, general, background(request)
        )
        return Message("system", f"{role} {guidance}"), asked

    def step_prompt(self, request: Request, fixed: Sequence[str], faults: Sequence[Defect]) -> Prompt:
        sources = self._instructions.sources_for_task()
        return step_prompt(self._instructions.for_first_draft, sources, request, fixed, faults)


def _general_findings(passages: Sequence[Passage]) -> list[Defect]:
    """Return the findings about a long document as a whole, if any of them is on its wording.

    In a long draft, those are the only findings that come with a passage but have no place.
    """
    general = dict.fromkeys(defect for passage in passages for defect in passage.defects if defect.span is None)
    return list(general) if any(map(is_on_wording, general)) else []


def _heads(group: Group) -> list[Excerpt]:
    """Return the imports of each code file, unless a passage already shows them, so that an edit can add to them."""
    heads = []
    files = {passage.path: passage.file for passage in group if kind_of(passage) == "code"}
    for path, file in files.items():
        if is_data(path):
            continue
        head = head_of(path, file, LONGEST_HEAD)
        if not any(each.path == path and each.span.start <= head.start and head.end <= each.span.end for each in group):
            heads.append(Excerpt(path, file, head))
    return heads
