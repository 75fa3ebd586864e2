"""For defects with no place in a long draft or a folder: search-and-replace edits over the relevant files."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.core.chat import Message, ModelClient, Prompt, estimate_tokens
from burnish.core.edits.hunks import apply
from burnish.core.findings.defect import Defect, point_of
from burnish.core.findings.finding import Gap, Verdict
from burnish.core.history import Request, Revision
from burnish.models.lookups import consult
from burnish.prompts import render
from burnish.revisers.background import background, is_open_ended
from burnish.revisers.drafting import temperature
from burnish.revisers.passages.answers import without_answer
from burnish.revisers.passages.choosing import Passage
from burnish.revisers.passages.documents import OUTLINE_BUDGET, is_editorial, sections_concerned, the_rest
from burnish.revisers.passages.splice import splice
from burnish.revisers.prompting import (
    SOURCES_BUDGET,
    TITLES,
    Instructions,
    as_many_as_fit,
    describe,
    disputed,
    sample,
    tests_of,
    unfinished,
)
from burnish.revisers.replies.parts import asks_of_reviser, split_reply
from burnish.revisers.replies.replacing import with_edits
from burnish.revisers.replies.wire import read_passages
from burnish.revisers.search_replace.relevance import relevant
from burnish.text.code import function_around
from burnish.text.draft import Draft
from burnish.text.excerpts import Excerpt
from burnish.text.prose.placeholders import placeholder
from burnish.workspace.files.scope import Scope

FIRST_BUDGET, BUDGET = 26_000, 48_000
"""How many characters of the draft to show on the first try, and on later ones. The larger fits in 32,000 tokens."""
MOST_TEST_FILES = 40
OUTPUT_LIMIT = 4096


class EditReviser:
    """Shows a strong model the relevant parts of the draft, and applies the edits that it replies with."""

    def __init__(self, client: ModelClient, instructions: Instructions, scope: Scope) -> None:
        self._client, self._instructions, self._scope = client, instructions, scope

    async def revise(self, request: Request) -> Revision:
        defects = as_many_as_fit(request.gradient)
        tries = min(request.tries.get(defect.key, 0) for defect in defects)
        editorial = is_editorial(request.draft, defects)
        if editorial:
            shown = sections_concerned(request.draft, defects, BUDGET)
        else:
            shown = relevant(request.draft, defects, BUDGET if tries else FIRST_BUDGET, tries)
        latest = [each for each in request.latest if any(d.span is None or d in defects for d in each.defects)]
        rejected = [*dict.fromkeys(str(each) if each.kind == "harmful" else each.reason for each in latest)][:8]
        topic = "\n".join([*map(describe, defects), *tests_of(defects)])
        unused = BUDGET - sum(len(passage.text) for passage in shown)
        asked = render(
            "edits.j2",
            task=self._instructions.task,
            keep=self._instructions.keep,
            lessons=request.lessons,
            background=background(request),
            titles=TITLES,
            findings=self._instructions.listed([(defect, _described(defect)) for defect in defects]),
            tests=tests_of(defects),
            shown=[(_label(passage), passage.text) for passage in shown],
            test_files=self._test_files(defects),
            rejected=rejected,
            rest=the_rest(request.draft, shown, OUTLINE_BUDGET) if editorial else (),
            sources=self._instructions.sources_about(topic, max(SOURCES_BUDGET, unused)),
        )
        role = render("edit_document.j2" if editorial else "edit.j2", is_open_ended=is_open_ended(request))
        if any(map(point_of, defects)):
            role += f"\n\n{render('points.j2')}"
        limit = OUTPUT_LIMIT * (4 if any(each.kind == "cut_off" for each in latest) else 1)
        if editorial:  # a reply holds a moved section twice
            limit += sum(estimate_tokens(passage.text) for passage in shown)
        messages = Message("system", role), Message("user", asked)
        prompt = Prompt(
            messages,
            limit,
            temperature(request.attempt + request.siblings),
            request.attempt,
            least_output=200,
            sample=sample(request, defects),
        )
        reply = await consult(self._client, prompt, request.draft, self._instructions.references, asks_of_reviser)
        if reply.cut_off:
            return Revision(request.draft, [unfinished(reply, defects)])
        parts = split_reply(reply.text, "")
        notes = [note.text for note in parts.notes]
        rewritten = _rewritten(request.draft, shown, parts.rest)
        if parts.edits or rewritten != request.draft:
            revision = with_edits(replace(request, draft=rewritten), self._scope, parts.edits, defects)
        elif notes and not parts.asks:
            revision = Revision(request.draft, [disputed(defects)])
        else:
            revision = Revision(request.draft, [without_answer(reply, parts, defects, "the reply held no edit")])
        return replace(revision, notes=notes, answers=parts.answers)

    def _test_files(self, defects: Sequence[Defect]) -> list[str]:
        """The files that tests may be added to, where a score or feedback may call for that."""
        if not any(isinstance(defect.finding, Gap | Verdict) for defect in defects):
            return []
        return list(filter(self._scope.takes_tests, self._instructions.references.files))[:MOST_TEST_FILES]


def _described(defect: Defect) -> str:
    return describe(defect, (defect.finding.quote or "") if defect.span else "")


def _label(passage: Passage) -> str:
    """Say where a passage stands, and whether it leaves out a part of its function."""
    path, file, span = passage.path, passage.file, passage.span
    if span.end >= file.body.end and not span.start:
        return path
    label = f"{path}, lines {Excerpt(path, file, span).lines}"
    last_line = file.lines(file.line_at(span.end))
    if not passage.prose and (function := function_around(path, file, last_line)).end > span.end:
        return f"{label} (its last definition goes on to line {file.line_at(function.end)})"
    return label


def _rewritten(draft: Draft, shown: Sequence[Passage], reply: str) -> Draft:
    """Return the draft with any passages in the reply spliced in. Some models send passages when asked for edits."""
    sent = {number: passage.text for number, passage in enumerate(shown, 1)}
    texts = read_passages(reply, sent) if "<passage" in reply else {}
    hunks = [splice(shown[number - 1], text) for number, text in texts.items() if not placeholder(sent[number], text)]
    return apply(draft, hunks)
