"""Revise passages, with a model of any size: show each with its findings, and splice the replies in."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal

from burnish.core.chat import Message, ModelClient, Prompt, Reply, estimate_tokens
from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.events import Emit, Progress
from burnish.core.finding import Violation
from burnish.core.history import Request
from burnish.core.hunks import Hunk
from burnish.core.stopping import Halt
from burnish.models.concurrency import gather_calls
from burnish.prompts import render
from burnish.revisers.drafting import temperature
from burnish.revisers.passage_choice import Passage
from burnish.revisers.prompting import (
    Instructions,
    ShownPassage,
    cut_off,
    describe,
    passages_message,
    sample,
    tests_of,
    unchanged,
)
from burnish.revisers.splice import splice
from burnish.revisers.wire import read_passages
from burnish.text.diff import carrier_between
from burnish.text.draft import LINE_END, Draft, Span
from burnish.text.placeholders import placeholder

MOST_REJECTIONS = 3
# Output tokens beyond twice the passages' own, and how many times more after a reply was cut off.
ROOM, ROOM_TO_ADD, GROWTH = 512, 768, 8
_FRAMING = re.compile(r"</?(?:before|after|original|passage|task|test)(?:>| id=)")
Group = Sequence[Passage]
"""The passages that share one request."""


async def revise_groups(
    client: ModelClient, groups: Sequence[Group], prompt_for: Callable[[Group], Prompt], emit: Emit
) -> list[Hunk | Rejection]:
    """Send one request for each group, and return a hunk or a rejection for each passage that was answered."""
    halts: list[Halt] = []
    done, total = 0, sum(map(len, groups))

    async def send(group: Group) -> list[Hunk | Rejection]:
        nonlocal done
        emit(Progress("Revising passages", done, total))
        try:
            reply = await client.ask(prompt_for(group))
        except Halt as halt:
            halts.append(halt)
            return []
        done += len(group)
        return _read_reply(reply, group)

    results: list[Hunk | Rejection] = []
    for outcome in await gather_calls(send, groups, client.profile):
        results += outcome
    # After a halt, the passages that were answered are still worth measuring.
    if halts and not any(isinstance(result, Hunk) for result in results):
        raise halts[0]
    return results


def passages_prompt(
    request: Request,
    group: Group,
    shown: Sequence[ShownPassage],
    task: str | None,
    *,
    examples: Sequence[Message] = (),
    room: int = ROOM,
    growth: int = GROWTH,
) -> Prompt:
    """The prompt for one group. All but its last message is the same from one request to the next, for caches."""
    defects = [defect for passage in group for defect in passage.defects]
    if not all(defect.span for defect in defects):
        room += ROOM_TO_ADD
    if any(each.kind == "cut_off" for each in request.rejections_of(defects)):
        room *= growth
    sizes = [estimate_tokens(each.text) for each in shown]
    return Prompt(
        (Message("system", render("revise.j2")), *examples, passages_message(shown, task, request.lessons)),
        output_limit=room + sum(2 * size + 16 for size in sizes),
        least_output=32 + sum(size * 5 // 4 + 12 for size in sizes),
        temperature=temperature(request.attempt + request.siblings),
        attempt=request.attempt,
        sample=sample(request, defects),
    )


def kind_of(passage: Passage) -> Literal["word", "record", "prose", "code"]:
    """What is to be fixed: a word with named replacements, a record that breaks its schema, prose or code."""
    if all(defect.choices for defect in passage.defects):
        return "word"
    if any(isinstance(defect.finding, Violation) for defect in passage.defects):
        return "record"
    return "prose" if passage.prose else "code"


def show_passage(passage: Passage, request: Request, instructions: Instructions) -> ShownPassage:
    """Put a passage together with its findings, its context and what was rejected before."""
    lines = instructions.listed(_described(passage))
    rejections = {id(rejection): rejection for rejection in request.rejections_of(passage.defects)}
    rejected = "\n".join(list(dict.fromkeys(map(_told, rejections.values())))[:MOST_REJECTIONS])
    named = kind_of(passage) != "word" and not (passage.prose and len(request.draft.files) == 1)
    path = passage.path if named else ""
    keep = [phrase for phrase in instructions.keep if " ".join(phrase.split()) in " ".join(passage.text.split())]
    before, after = passage.context
    return ShownPassage(
        passage.text,
        lines,
        before=before,
        after=after,
        path=path,
        rejected=rejected,
        tests=tests_of(passage.defects),
        keep=keep,
        original=_as_it_first_read(passage, request.original),
    )


def _told(rejection: Rejection) -> str:
    tried = f' ("{" ".join(rejection.text.split())}")' if 0 < len(rejection.text.strip()) <= 160 else ""
    return f"The last revision{tried} was rejected: {rejection.reason}."


def _as_it_first_read(passage: Passage, original: Draft | None) -> str:
    """The original of a prose passage that has changed. Without it in view, prose drifts towards the bland."""
    if original is None or not passage.prose or (first := original.text(passage.path)) == passage.file.text:
        return ""
    text = carrier_between(passage.file.text, first)(passage.span).of(first).strip()
    return "" if text == passage.text.strip() else text[: 2 * len(passage.text) + 500]


def _described(passage: Passage) -> list[tuple[Defect, str]]:
    @cache
    def flagged(span: Span | None) -> str:
        words = span.of(passage.file.text).split() if span else []
        return "" if words == all_words else " ".join(words)

    all_words = passage.text.split()
    return [
        (defect, describe(defect, "" if isinstance(defect.finding, Violation) else flagged(defect.span)))
        for defect in passage.defects
    ]


def _read_reply(reply: Reply, group: Group) -> list[Hunk | Rejection]:
    sent = {number: LINE_END.sub("\n", passage.text) for number, passage in enumerate(group, 1)}
    texts = {} if reply.cut_off else read_passages(reply.text, sent)
    return [_judge(passage, texts.get(number), reply) for number, passage in enumerate(group, 1)]


def _judge(passage: Passage, text: str | None, reply: Reply) -> Hunk | Rejection:
    """Turn the model's text for a passage into a hunk, or say why it is of no use."""
    if text is None:
        absent = "the reply left this passage out" if reply.text.strip() else "the reply was empty"
        return cut_off(passage.defects) if reply.cut_off else Rejection(absent, passage.defects, kind="unusable")
    hunk = splice(passage, text)
    if hunk.text == passage.text:
        return unchanged(passage.defects)
    if len(_FRAMING.findall(text)) > len(_FRAMING.findall(passage.text)):
        return Rejection("it holds the tags of the request", passage.defects)
    if reason := placeholder(passage.text, text):
        return Rejection(reason, passage.defects)
    return hunk
