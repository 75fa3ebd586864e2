"""Ask a model for a first draft of a task, and for the lesson of a failed attempt.

A later attempt is shown only the lessons, never an earlier draft.
"""

from collections.abc import Sequence

from burnish.core.chat import Message, ModelClient, Prompt, Reply
from burnish.core.decision import Rejection
from burnish.core.history import Attempt
from burnish.prompts import render
from burnish.prompts.tags import unescape, without_thoughts
from burnish.revisers.prompting import Instructions, ShownSources, describe, unfinished
from burnish.revisers.replies.wire import read_draft
from burnish.text.draft import Draft, File
from burnish.text.file_types import is_prose, name_for
from burnish.text.prose.sentences import split_sentences

LONGEST_LESSON, LONGEST_ATTEMPT = 400, 4000
OUTPUT_LIMIT = 4096


def temperature(attempt: int) -> float:
    """The temperature for an attempt. The first is the model's best guess; later ones must differ from it."""
    return 0.0 if attempt == 1 else min(1.0, round(0.5 + 0.1 * attempt, 1))


def draft_prompt(
    instructions: Instructions, sources: ShownSources, path: str | None, attempt: int, lessons: Sequence[str]
) -> Prompt:
    """The prompt for a first draft of the task, as the file `path` if there is one."""
    judges = {"schemas": instructions.schemas, "criteria": instructions.criteria}
    asked = render("task.j2", task=instructions.for_first_draft, sources=sources, lessons=lessons, **judges)
    messages = Message("system", render("draft.j2", path=path)), Message("user", asked)
    return Prompt(messages, OUTPUT_LIMIT, temperature(attempt), attempt, least_output=128)


def drafted_text(reply: Reply, path: str | None) -> str | Rejection:
    """The text of a first draft, without what the model wrote around it."""
    if reply.refusal:
        return unfinished(reply)
    if reply.cut_off:
        return Rejection(f"the reply was cut off at {reply.output_tokens} tokens", kind="cut_off")
    prose = is_prose(path, "") if path else None
    return unescape(read_draft(reply.text, prose=prose)).encode("utf-8", "replace").decode()


def as_draft(text: str, path: str | None) -> Draft | Rejection:
    """Wrap a reply's text in a draft, or reject it if blank. A final newline is added only if there is a `path`."""
    if not text.strip():
        return Rejection("the reply was empty", kind="unusable")
    if path:
        return Draft({path: File(text + "\n")})
    return Draft({name_for(text): File(text)})


async def lesson(client: ModelClient, task: str | None, attempt: Attempt, *, general: bool = False) -> str:
    """Ask what a failed attempt teaches; the lesson may be empty. A `general` one is for other tasks too."""
    draft, remaining = attempt.working.draft, attempt.working.gradient[:8]
    places = [draft.files[d.path].lines_around(d.span).of(draft.text(d.path)) for d in remaining if d.span and d.path]
    short = sum(len(file.text) for file in draft.files.values()) <= LONGEST_ATTEMPT
    text = "\n".join(dict.fromkeys(places if places and not short else (file.text for file in draft.files.values())))
    rejections = attempt.rejections
    findings = []
    for defect in remaining:
        line = describe(defect)[:600]
        if defect.site in rejections:
            line += f" A fix was rejected: {rejections[defect.site].reason[:200]}"
        findings.append(line)
    values = {"task": task, "text": text[:LONGEST_ATTEMPT], "findings": findings, "general": general}
    asked = Message("user", render("lesson.j2", **values))
    reply = await client.ask(Prompt((asked,), 200, attempt=attempt.number))
    sentences = split_sentences(" ".join(unescape(without_thoughts(reply.text, "")).split()))
    whole = sentences[:-1] if reply.cut_off else sentences
    return "".join(whole[:2]).strip().encode("utf-8", "replace").decode()[:LONGEST_LESSON]
