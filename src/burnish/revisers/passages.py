"""The passage reviser: send only the flagged passages, and splice the replies in."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from burnish.core.chat import ModelClient, Prompt, Reply, estimate_tokens
from burnish.core.decision import Rejection
from burnish.core.defect import Defect
from burnish.core.events import Emit, Progress
from burnish.core.finding import Violation
from burnish.core.history import Request
from burnish.core.hunks import Hunk
from burnish.core.stopping import Halt
from burnish.revisers.drafting import temperature
from burnish.revisers.passage_choice import Passage
from burnish.revisers.prompting import (
    Instructions,
    ListedFinding,
    cut_off,
    describe,
    revision_messages,
    sample,
    tests_of,
    unchanged,
)
from burnish.revisers.splice import splice
from burnish.revisers.wire import read_passages
from burnish.text.diff import carrier_between
from burnish.text.draft import LINE_END, Draft, Span
from burnish.text.placeholders import placeholder

BATCH_PASSAGES, BATCH_CHARACTERS = 8, 4_000
CONCURRENCY = 4
MOST_REJECTIONS = 3
_FRAMING = re.compile(r"</?(?:before|after|original|passage|task|test)(?:>| id=)")
GAP = "____"


class PassageReviser:
    def __init__(self, client: ModelClient, instructions: Instructions, emit: Emit) -> None:
        self._client, self._instructions, self._emit, self._small = client, instructions, emit, client.small

    async def revise(self, request: Request, passages: Sequence[Passage]) -> tuple[list[Hunk], list[Rejection]]:
        results: list[Hunk | Rejection] = []
        turns = asyncio.Semaphore(1 if self._small else CONCURRENCY)
        halts: list[Halt] = []
        done = 0

        async def send(batch: Sequence[Passage]) -> list[Hunk | Rejection]:
            nonlocal done
            async with turns:
                self._emit(Progress("Revising passages", done, len(passages)))
                try:
                    outcome = await self._revise(batch, request)
                except Halt as halt:
                    halts.append(halt)
                    return []
                done += len(batch)
                return outcome

        for outcome in await asyncio.gather(*map(send, self._batches(passages, request))):
            results += outcome
        hunks = [result for result in results if isinstance(result, Hunk)]
        if halts and not hunks:  # otherwise the passages that were answered are still worth measuring
            raise halts[0]
        return hunks, [result for result in results if isinstance(result, Rejection)]

    def _batches(self, passages: Sequence[Passage], request: Request) -> Iterator[list[Passage]]:
        """Several passages share a request, and so its instructions. One that failed before goes alone."""
        batch: list[Passage] = []
        # A small model's examples differ by kind, and its cache holds one prefix at a time.
        for passage in sorted(passages, key=_kind) if self._small else passages:
            if self._small or any(request.tries.get(defect.key) for defect in passage.defects):
                yield [passage]
                continue
            size = sum(len(each.text) for each in (*batch, passage))
            if batch and (len(batch) == BATCH_PASSAGES or size > BATCH_CHARACTERS):
                yield batch
                batch = []
            batch.append(passage)
        if batch:
            yield batch

    async def _revise(self, batch: Sequence[Passage], request: Request) -> list[Hunk | Rejection]:
        prompt = self._prompt(batch, request)
        reply = await self._client.ask(prompt)
        sent = {number: LINE_END.sub("\n", passage.text) for number, passage in enumerate(batch, 1)}
        texts = {} if reply.cut_off else read_passages(reply.text, sent)
        return [_judge(passage, texts.get(number), reply) for number, passage in enumerate(batch, 1)]

    def _prompt(self, batch: Sequence[Passage], request: Request) -> Prompt:
        items = [_item(passage, request, self._instructions) for passage in batch]
        kind = _kind(batch[0])
        if self._small and kind == "word" and min(request.tries.get(d.key, 0) for d in batch[0].defects) % 2:
            items, kind = [_with_a_gap(batch[0])], "gap"
        elif self._small:
            items = [_spelt_out(items[0], batch[0])]
        defects = [defect for passage in batch for defect in passage.defects]
        room = 96 if self._small else 512
        room += 0 if all(defect.span for defect in defects) else 768  # something may have to be added
        if any(each.kind == "cut_off" for each in request.rejections_of(defects)):
            room *= 2 if self._small else 8
        return Prompt(
            revision_messages(items, self._instructions.task, request.lessons, kind if self._small else None),
            output_limit=room + sum(2 * estimate_tokens(item.text) + 16 for item in items),
            least_output=32 + sum(estimate_tokens(item.text) * 5 // 4 + 12 for item in items),
            temperature=temperature(request.attempt + request.siblings),
            attempt=request.attempt,
            sample=sample(request, defects),
            frame=('<passage id="1">\n', "</passage>") if self._small else None,
        )


def _kind(passage: Passage) -> str:
    if all(defect.choices for defect in passage.defects):
        return "word"
    if any(isinstance(defect.finding, Violation) for defect in passage.defects):
        return "record"
    return "prose" if passage.prose else "code"


def _item(passage: Passage, request: Request, instructions: Instructions) -> ListedFinding:
    lines = instructions.listed(_described(passage))
    rejections = {id(rejection): rejection for rejection in request.rejections_of(passage.defects)}
    rejected = "\n".join(list(dict.fromkeys(map(_told, rejections.values())))[:MOST_REJECTIONS])
    named = _kind(passage) != "word" and not (passage.prose and len(request.draft.files) == 1)
    path = passage.path if named else ""
    keep = [phrase for phrase in instructions.keep if " ".join(phrase.split()) in " ".join(passage.text.split())]
    item = ListedFinding(
        passage.text, lines, *passage.context, path=path, rejected=rejected, tests=tests_of(passage.defects)
    )
    return replace(item, keep=keep, original=_as_it_first_read(passage, request.original))


def _told(rejection: Rejection) -> str:
    tried = f' ("{" ".join(rejection.text.split())}")' if 0 < len(rejection.text.strip()) <= 160 else ""
    return f"The last revision{tried} was rejected: {rejection.reason}."


def _as_it_first_read(passage: Passage, original: Draft | None) -> str:
    """Prose that is revised round after round drifts towards the bland, unless the original stays in view."""
    if original is None or not passage.prose or (first := original.text(passage.path)) == passage.file.text:
        return ""
    text = carrier_between(passage.file.text, first)(passage.span).of(first).strip()
    return "" if text == passage.text.strip() else text[: 2 * len(passage.text) + 500]


def _spelt_out(item: ListedFinding, passage: Passage) -> ListedFinding:
    """A small model obeys the last order that it read, and copies context more often than it learns from it."""
    quotes = {" ".join(defect.finding.quote.split()): defect for defect in passage.defects if defect.finding.quote}
    phrases = [quote for quote, defect in quotes.items() if not defect.choices and 2 * len(quote) < len(item.text)]
    swaps = [(quote, defect.choices) for quote, defect in quotes.items() if defect.choices]
    return replace(item, before="", after="", original="", replace=swaps, avoid=phrases if passage.prose else ())


def _with_a_gap(passage: Passage) -> ListedFinding:
    """A small model that copied a misspelt word cannot copy one that it does not see."""
    defect = passage.defects[0]
    text, (start, end) = passage.file.text, defect.span or passage.span
    return ListedFinding(
        text[passage.span.start : start] + GAP + text[end : passage.span.end], [], replace=[(GAP, defect.choices)]
    )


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


def _judge(passage: Passage, text: str | None, reply: Reply) -> Hunk | Rejection:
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
