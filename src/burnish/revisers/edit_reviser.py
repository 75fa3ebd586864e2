"""For defects with no place in a long draft or a folder: search-and-replace edits over the relevant files."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.core.chat import Message, ModelClient, Prompt
from burnish.core.decision import Rejection
from burnish.core.history import Request, Revision
from burnish.core.hunks import apply
from burnish.prompts import render
from burnish.revisers.candidate import admit
from burnish.revisers.drafting import temperature
from burnish.revisers.passage_choice import Passage
from burnish.revisers.prompting import MOST_FINDINGS, TITLES, Instructions, cut_off, describe, sample, tests_of
from burnish.revisers.relevance import relevant
from burnish.revisers.replacing import Replacement, read_edits, replace_in, resolve, undecorated
from burnish.revisers.splice import splice
from burnish.revisers.wire import read_passages
from burnish.text.draft import LINE_END, Draft
from burnish.text.placeholders import placeholder
from burnish.workspace.scope import Scope

# About 12,000 tokens, which leaves room in a window of 32,000.
BUDGET = 48_000
OUTPUT_LIMIT = 4096


class EditReviser:
    """Shows a strong model the relevant parts of the draft, and applies the edits that it replies with."""

    def __init__(self, client: ModelClient, instructions: Instructions, scope: Scope) -> None:
        self._client, self._instructions, self._scope = client, instructions, scope

    async def revise(self, request: Request) -> Revision:
        defects = request.gradient[:MOST_FINDINGS]
        shown = relevant(request.draft, defects, BUDGET, min(request.tries.get(d.key, 0) for d in defects))
        latest = [each for each in request.latest if any(defect.span is None for defect in each.defects)]
        rejected = [*dict.fromkeys(str(each) if each.kind == "harmful" else each.reason for each in latest)][:8]
        asked = render(
            "edits.j2",
            task=self._instructions.task,
            keep=self._instructions.keep,
            lessons=request.lessons,
            titles=TITLES,
            findings=self._instructions.listed([(defect, describe(defect)) for defect in defects]),
            tests=tests_of(defects),
            shown=shown,
            rejected=rejected,
        )
        messages = Message("system", render("edit.j2")), Message("user", asked)
        limit = OUTPUT_LIMIT * (4 if any(each.kind == "cut_off" for each in latest) else 1)
        prompt = Prompt(
            messages,
            limit,
            temperature(request.attempt + request.siblings),
            request.attempt,
            least_output=200,
            sample=sample(request, defects),
        )
        reply = await self._client.ask(prompt)
        if reply.cut_off:
            return Revision(request.draft, [cut_off(defects)])
        if not reply.text.strip():
            return Revision(request.draft, [Rejection("the reply was empty", defects, kind="unusable")])
        edits = read_edits(reply.text)
        if edits:
            edited, reasons = self._edited(request.draft, edits)
        else:
            edited, reasons = _rewritten(request.draft, shown, reply.text), []
        if not edits and edited == request.draft:
            return Revision(request.draft, [Rejection("the reply held no edit", defects, kind="unusable")])
        texts = {p: edited.files[p].text if p in edited.files else None for p in edited.changed_from(request.draft)}
        revision = admit(request, self._scope, texts)
        refused = [
            *(replace(each, defects=defects) for each in revision.rejections),
            *(Rejection(r, defects) for r in reasons),
        ]
        return replace(revision, rejections=refused)

    def _edited(self, draft: Draft, edits: Sequence[Replacement]) -> tuple[Draft, list[str]]:
        """Apply the edits in order. Return the draft, and why any of them did not apply."""
        reasons = []
        for edit in edits:
            paths, name = resolve(edit.path, draft.files), undecorated(edit.path)
            creates = edit.find is None and edit.text is not None
            # A new file may well share its name with one in another folder, but not take a shortened name of it.
            if creates and (not paths or (name not in paths and self._scope.holds(name) and "/" in name)):
                draft = draft.with_texts({name: edit.text})
            elif len(paths) != 1:
                missing = self._scope.refusal(name) or f"there is no file {name}"
                reasons.append(f"{name} is ambiguous: it may be {' or '.join(paths[:3])}" if paths else missing)
            elif edit.text is None:
                draft = draft.with_texts({paths[0]: None})
            elif reason := placeholder(edit.find or draft.text(paths[0]), edit.text):
                reasons.append(reason)
            elif edit.find is None:
                draft = draft.with_texts({paths[0]: edit.text})
            elif isinstance(file := replace_in(draft.files[paths[0]], edit.find, edit.text), str):
                reasons.append(f"an edit to {paths[0]} did not apply: {file}")
            else:
                draft = draft.with_texts({paths[0]: file.text})
        return draft, reasons


def _rewritten(draft: Draft, shown: Sequence[Passage], reply: str) -> Draft:
    """Splice in the passages of a reply. Some models give them back whole, whatever they were asked."""
    sent = {number: LINE_END.sub("\n", passage.text) for number, passage in enumerate(shown, 1)}
    texts = read_passages(reply, sent) if "<passage" in reply else {}
    hunks = [splice(shown[number - 1], text) for number, text in texts.items() if not placeholder(sent[number], text)]
    return apply(draft, hunks)
