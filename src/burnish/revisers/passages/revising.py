"""Revise passages, with a model of any size: show each with its findings, and gather the replies."""

from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import Literal

from burnish.core.chat import Message, ModelProfile, Prompt, Reply, estimate_tokens
from burnish.core.decision import Rejection
from burnish.core.events import Emit, Progress
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Violation
from burnish.core.history import Request
from burnish.core.stopping import Halt
from burnish.models.concurrency import gather_calls
from burnish.revisers.drafting import temperature
from burnish.revisers.passages.answers import Answers, read_answers
from burnish.revisers.passages.choosing import Passage
from burnish.revisers.passages.documents import is_on_wording
from burnish.revisers.passages.grouping import Group
from burnish.revisers.prompting import Instructions, ShownPassage, describe, sample, tests_of
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Span

MOST_REJECTIONS = 3
# Output tokens beyond twice the passages' own, and how many times more after a reply was cut off.
ROOM, ROOM_TO_ADD, GROWTH = 512, 768, 8
LEAST_AT_MOST, ECHOED_AT_MOST = 8_000, 16_000
"""Tokens of reply. A request that holds more than that is answered with edits, or else is cut smaller next time."""


async def revise_groups(
    groups: Sequence[Group], ask: Callable[[Group], Awaitable[Reply]], profile: ModelProfile, emit: Emit
) -> Answers:
    """Ask about each group, and put together what the replies hold."""
    halts: list[Halt] = []
    done, total = 0, sum(map(len, groups))

    async def send(group: Group) -> Answers:
        nonlocal done
        emit(Progress("Revising passages", done, total))
        try:
            reply = await ask(group)
        except Halt as halt:
            halts.append(halt)
            return Answers()
        done += len(group)
        return read_answers(reply, group)

    answers = Answers()
    for each in await gather_calls(send, groups, one_at_a_time=profile.small):
        answers.add(each)
    # After a halt, the passages that were answered are still worth measuring.
    if halts and not answers.has_changes:
        raise halts[0]
    return answers


def passages_prompt(
    request: Request,
    group: Group,
    shown: Sequence[ShownPassage],
    messages: tuple[Message, ...],
    *,
    room: int = ROOM,
    growth: int = GROWTH,
) -> Prompt:
    """The prompt that sends these messages about one group, with room in the reply for its passages."""
    defects = [defect for passage in group for defect in passage.defects]
    if not all(defect.span for defect in defects):
        room += ROOM_TO_ADD
    if any(each.kind == "cut_off" for each in request.rejections_of(defects)):
        room *= growth
    sizes = [estimate_tokens(each.text) for each in shown]
    return Prompt(
        messages,
        output_limit=room + min(sum(2 * size + 16 for size in sizes), max(ECHOED_AT_MOST, 2 * max(sizes) + 16)),
        least_output=32 + min(LEAST_AT_MOST, sum(size * 5 // 4 + 12 for size in sizes)),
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
    may_reach_further = not passage.prose or any(map(is_on_wording, passage.defects))
    named = kind_of(passage) != "word" and (may_reach_further or len(request.draft.files) > 1)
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
    if rejection.kind == "disputed":
        return f"Last time it was left as it is: {rejection.reason}"
    tried = f' ("{" ".join(rejection.text.split())}")' if 0 < len(rejection.text.strip()) <= 160 else ""
    return f"The last revision{tried} was rejected: {rejection.reason}.\n{rejection.evidence}".strip()


def _as_it_first_read(passage: Passage, original: Draft | None) -> str:
    """Return the original text of a prose passage that has changed, else "". Without it, rewrites grow bland."""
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
