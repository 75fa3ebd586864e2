"""A small model's first draft, and a fresh draft in place of code that fails its tests."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from burnish.core.chat import ModelClient
from burnish.core.decision import Rejection
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Failure
from burnish.core.history import Request, Revision
from burnish.revisers.drafting import as_draft, draft_prompt, drafted_text
from burnish.revisers.prompting import Instructions
from burnish.text.draft import Draft
from burnish.text.file_types import is_prose

TERSE_OUTPUT_LIMIT = 1024
SOURCES_BUDGET = 4_000
HOTTEST = 0.8
FENCE = "```"


async def first_draft(
    client: ModelClient, instructions: Instructions, path: str | None, turn: int, lessons: Sequence[str]
) -> Draft | Rejection:
    """Write a first draft. If the host can, it stops code at the closing fence, or a long explanation would follow."""
    prompt = draft_prompt(instructions, instructions.sources_for_task(SOURCES_BUDGET), path, turn, lessons)
    prompt = replace(prompt, temperature=min(prompt.temperature, HOTTEST))
    if client.profile.terse:
        prompt = replace(prompt, output_limit=TERSE_OUTPUT_LIMIT)
    language = _language(path)
    if language and client.profile.holds_frame:
        prompt = replace(prompt, frame=(f"{FENCE}{language}\n", FENCE))
    reply = await client.ask(prompt)
    if prompt.frame:
        opening, closing = prompt.frame
        reply = replace(reply, text=reply.text.removeprefix(opening).removesuffix(closing))
    text = drafted_text(reply, path)
    if isinstance(text, Rejection):
        return text
    if not language and re.fullmatch(r'"[^"]+"', text):  # it puts a short text in quotation marks
        text = text[1:-1]
    return as_draft(text, path)


def failed_tests(request: Request) -> list[Defect]:
    """The defects that are failing tests."""
    return [d for d in request.gradient if type(d.finding) is Failure and d.finding.rule not in (None, "score")]


async def draft_afresh(
    client: ModelClient, instructions: Instructions, request: Request, tests: Sequence[Defect]
) -> Revision | None:
    """Write the model's own code again from the task; None for prose.

    Shown code of its own that fails a test, a small model copies it. Unseen, it may write something else.
    """
    assert request.turn
    [(path, file)] = request.draft.files.items()
    if is_prose(path, file.text):
        return None
    draft = await first_draft(client, instructions, path, request.turn, request.lessons)
    if isinstance(draft, Rejection):
        return Revision(request.draft, [replace(draft, defects=tests)])
    return Revision(draft, afresh=True)


def _language(path: str | None) -> str:
    """The name for a fence around this file; empty for prose."""
    if not path or is_prose(path, ""):
        return ""
    suffix = PurePosixPath(path).suffix[1:]
    return "python" if suffix == "py" else suffix
