"""A first draft from a task, and the lesson of a failed attempt. A draft never sees an earlier one, only its lesson."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from burnish.core.chat import Message, ModelClient, Prompt
from burnish.core.decision import Rejection
from burnish.core.history import Attempt
from burnish.prompts import render
from burnish.prompts.tags import unescape, without_thoughts
from burnish.revisers.prompting import describe
from burnish.revisers.wire import read_draft
from burnish.text.draft import Draft, File
from burnish.text.file_types import is_prose, name_for
from burnish.text.prose import split_sentences

LONGEST_LESSON, LONGEST_ATTEMPT = 400, 4000
OUTPUT_LIMIT, OUTPUT_LIMIT_FOR_SMALL = 4096, 1024


def temperature(attempt: int) -> float:
    """The first attempt is the model's best guess; later ones must differ from it."""
    return 0.0 if attempt == 1 else min(1.0, round(0.5 + 0.1 * attempt, 1))


async def first_draft(
    client: ModelClient, task: str, path: str | None, attempt: int, lessons: Sequence[str]
) -> Draft | Rejection:
    messages = (
        Message("system", render("draft.j2", path=path)),
        Message("user", render("task.j2", task=task, lessons=lessons)),
    )
    prompt = Prompt(messages, OUTPUT_LIMIT, temperature(attempt), attempt, least_output=128)
    prompt = _for_small(prompt, path) if client.small else prompt
    reply = await client.ask(prompt)
    if reply.cut_off:
        return Rejection(f"the reply was cut off at {reply.output_tokens} tokens", kind="cut_off")
    opening, closing = prompt.frame or ("", "")
    text = unescape(
        read_draft(reply.text.removeprefix(opening).removesuffix(closing), prose=is_prose(path, "") if path else None)
    )
    text = text.encode("utf-8", "replace").decode()
    if client.small and not prompt.frame and re.fullmatch(r'"[^"]+"', text):  # it puts a short text in quotation marks
        text = text[1:-1]
    if not text.strip():
        return Rejection("the reply was empty", kind="unusable")
    # A file ends with a line end; a string is given as it is.
    return Draft({path: File(text + "\n")} if path else {name_for(text): File(text)})


def _for_small(prompt: Prompt, path: str | None) -> Prompt:
    """Left to itself, a small model follows its code with a long explanation."""
    language = PurePosixPath(path).suffix[1:] if path and not is_prose(path, "") else ""
    frame = (f"```{'python' if language == 'py' else language}\n", "```") if language else None
    return replace(prompt, output_limit=OUTPUT_LIMIT_FOR_SMALL, temperature=min(prompt.temperature, 0.8), frame=frame)


async def lesson(client: ModelClient, task: str | None, attempt: Attempt, *, general: bool = False) -> str:
    """Empty where the model had none to give. A `general` one is for other tasks too."""
    draft, remaining = attempt.working.draft, attempt.working.gradient[:8]
    places = [draft.files[d.path].lines_around(d.span).of(draft.text(d.path)) for d in remaining if d.span and d.path]
    short = sum(len(file.text) for file in draft.files.values()) <= LONGEST_ATTEMPT
    text = "\n".join(dict.fromkeys(places if places and not short else (file.text for file in draft.files.values())))
    rejections = attempt.rejections
    findings = [
        describe(d)[:600] + (f" A fix was rejected: {rejections[d.site].reason[:200]}" if d.site in rejections else "")
        for d in remaining
    ]
    values = {"task": task, "text": text[:LONGEST_ATTEMPT], "findings": findings, "general": general}
    asked = Message("user", render("lesson.j2", **values))
    reply = await client.ask(Prompt((asked,), 200, attempt=attempt.number))
    sentences = split_sentences(" ".join(unescape(without_thoughts(reply.text, "")).split()))
    whole = sentences[:-1] if reply.cut_off else sentences
    return "".join(whole[:2]).strip().encode("utf-8", "replace").decode()[:LONGEST_LESSON]
