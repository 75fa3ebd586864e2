"""A model as a judge: it judges each criterion of a rubric, and must quote the draft for every failure."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from burnish.checks.critic.rubrics import AUTO, Criterion, criteria_in
from burnish.checks.critic.verdicts import Judgement, find_quote, last_list, read_verdicts
from burnish.core.chat import Message, ModelClient, Prompt
from burnish.core.errors import CheckError, UsageError
from burnish.models.concurrency import gather_calls
from burnish.models.lookups import Read, Search, asks_in, consult
from burnish.prompts import render
from burnish.prompts.tags import escape, without_thoughts
from burnish.text import excerpts
from burnish.text.draft import Draft, File
from burnish.text.file_types import ending_of
from burnish.text.prose.words import words_in
from burnish.workspace.files.references import References

SOURCES_BUDGET, MOST_SOURCE_NAMES = 24_000, 40
MOST_WRITTEN = 7
PACK = 24_000
"""The most characters of sections to judge in one request."""
SAMPLING_TEMPERATURE = 0.7
"""The temperature for repeated samples of a score. At 0 a critic repeats itself, and its noise would not show."""


@dataclass(frozen=True)
class Excerpt:
    """One text, and the criteria to judge it by."""

    text: str
    criteria: tuple[tuple[str, Criterion], ...]
    part: bool = False
    original: str = ""
    sample: int = 0
    """0 for the first judgement. Higher numbers are repeated samples, which measure the noise of a score."""
    is_section: bool = False
    """It may share a request with other sections."""
    sections: tuple[str, ...] = ()
    """For such a request: the texts that `text` joins."""
    translates: tuple[excerpts.Excerpt, ...] = ()
    """The parts of the sources that it is a translation of, which are shown in place of the others."""


class Critic:
    """Asks a model to judge excerpts. It remembers its verdicts, so that the same text is never judged two ways."""

    longest = 2_000_000
    """The most characters that it judges at once."""

    sources_budget = SOURCES_BUDGET
    is_reliable = True
    """Whether a pass from this critic is some evidence that nothing is wrong."""

    def __init__(
        self, client: ModelClient, task: str | None, sources: Mapping[str, File], *, shares_context: bool
    ) -> None:
        self._client, self._task, self._sources, self._shares_context = client, task, sources, shares_context
        self._sources_size = sum(file.body.end for file in sources.values())
        self._known: dict[Excerpt, list[Judgement]] = {}
        self._doubts: Counter[Hashable] = Counter()

    async def judge(
        self, cases: Sequence[Excerpt], *, afresh: Sequence[Excerpt] = ()
    ) -> dict[Excerpt, list[Judgement]]:
        """Return the critic's judgements on each excerpt. Earlier ones are reused, except for those in `afresh`."""
        wanted = [case for case in dict.fromkeys(cases) if case not in self._known or case in afresh]

        self._doubts.update(case for case in wanted if case in afresh)
        await gather_calls(
            self._judge_together, list(self._packs(wanted, afresh)), one_at_a_time=self._client.profile.small
        )
        return {case: self._known[case] for case in cases}

    def _packs(self, cases: Sequence[Excerpt], alone: Sequence[Excerpt]) -> Iterator[list[Excerpt]]:
        """Group the sections. A long source is searched for each group's words, so the groups are then smaller."""
        room = PACK if self._sources_size <= self.sources_budget else PACK // 3
        pack: list[Excerpt] = []
        for case in cases:
            if not (case.is_section and self.is_reliable) or case in alone:
                yield [case]
                continue
            if pack and sum(len(each.text) for each in (*pack, case)) > room:
                yield pack
                pack = []
            pack.append(case)
        yield from [pack] if pack else []

    async def _judge_together(self, pack: Sequence[Excerpt]) -> None:
        """Judge some sections in one request, or in halves if it is not clear which one a failure is in."""
        if len(pack) == 1:
            self._known[pack[0]] = await self._judgements(pack[0])
            return
        texts = tuple(each.text for each in pack)
        judgements = await self._judgements(Excerpt("\n\n".join(texts), pack[0].criteria, sections=texts))
        places = {judgement: _sections_of(judgement, pack) for judgement in judgements}
        if all(places.values()):
            self._known |= {case: [each for each in judgements if case in places[each]] for case in pack}
        else:
            await self._judge_together(pack[: len(pack) // 2])
            await self._judge_together(pack[len(pack) // 2 :])

    async def write_rubric(self, text: str) -> list[Criterion]:
        """Ask for the criteria that this document's readers would judge it by."""
        shown = text if len(text) <= PACK else f"{text[: PACK * 3 // 4]}\n[…]\n{text[-PACK // 4 :]}"
        asked = Message("user", render("assess.j2", text=shown, task=self._task, most=MOST_WRITTEN))
        for sample in range(2):
            prompt = Prompt((asked,), 1024, least_output=200, sample=sample)
            reply = await self._client.ask(prompt)
            rubric = "" if reply.cut_off else without_thoughts(reply.text, "")
            with suppress(UsageError):
                if criteria := list(criteria_in(re.sub(r"(?m)^```.*", "", rubric), AUTO))[:MOST_WRITTEN]:
                    return [replace(each, target=None, under="") for each in criteria]
            self._client.forget(prompt)
        raise CheckError("the critic wrote no criteria for --rubric auto, twice; give a rubric of your own")

    async def _judgements(self, case: Excerpt) -> list[Judgement]:
        return await self._ask(case, dict(case.criteria))

    async def _ask(self, case: Excerpt, criteria: Mapping[str, Criterion]) -> list[Judgement]:
        """Ask about these criteria, and once more if the reply is unusable or invents a quote."""
        if len(case.text) > self.longest:
            raise CheckError(
                f"the draft has {len(case.text):,} characters, and this critic can judge {self.longest:,} at once; "
                "mark the criteria (local), or name a larger --critic"
            )
        judgements, why_unusable, asked = None, "", []
        for _ in range(2):
            asked.append(self._prompt(case, criteria, why_unusable))
            reply = await consult(self._client, asked[-1], Draft({}), References(self._sources), self._asks_of)
            if reply.refusal:
                raise CheckError(f"the critic refused to judge the draft ({reply.refusal}); name another --critic")
            read = "it was cut off" if reply.cut_off else self._read(reply.text, criteria)
            if isinstance(read, str):
                why_unusable = read
                continue
            judgements = read
            invented = [
                judgement.criterion
                for judgement in judgements
                if judgement.quote and not find_quote(judgement.quote, case.text)
            ]
            if not invented:
                break
            why_unusable = f"its quote for {', '.join(invented)} is not in the draft; copy the draft's own words"
        if judgements is None:
            for prompt in asked:
                self._client.forget(prompt)
            raise CheckError(f"the critic's reply could not be used, twice: {why_unusable}")
        return [self._with_source(judgement) for judgement in judgements]

    def _asks_of(self, reply: str) -> list[Read | Search]:
        return asks_in(reply) if self._sources and last_list(reply, "verdicts") is None else []

    def _with_source(self, judgement: Judgement) -> Judgement:
        """Find the words that it quotes from the sources. Words that are in none are not passed on."""
        for path, file in self._sources.items() if judgement.source else ():
            if span := find_quote(judgement.source, file.text):
                heading = file.text.rfind("\n# ", 0, span.start) + 1
                is_paged = ending_of(path) in (".pdf", ".xlsx", ".xlsm")
                place = (
                    f", {file.lines(file.line_at(heading)).of(file.text)[2:]}"
                    if is_paged
                    else f":{file.line_at(span.start)}"
                )
                return replace(judgement, source=span.of(file.text), source_place=path + place)
        return replace(judgement, source="")

    def _read(self, reply: str, asked: Mapping[str, Criterion]) -> list[Judgement] | str:
        return read_verdicts(reply, asked, [name for name, criterion in asked.items() if criterion.target])

    def _role(self) -> Message:
        role = render("critic.j2")
        return Message("system", f"{role}\n\n{render('intents.j2')}")

    def _prompt(self, case: Excerpt, criteria: Mapping[str, Criterion], why_unusable: str) -> Prompt:
        messages = [self._role()]
        if self._shares_context:
            messages.append(Message("user", escape(self._task or "Write a draft.")))
            messages.append(Message("assistant", escape(case.text)))
        topic = "\n".join([case.text, *(criterion.text for criterion in criteria.values())])
        sources = case.translates or excerpts.about(topic, self._sources, self.sources_budget)
        is_abridged = not case.translates and sum(each.size for each in sources) < self._sources_size
        details: dict[str, object] = {
            "original": case.original,
            "part": case.part,
            "sections": case.sections,
            "words": 0 if case.part or case.sections or not self.is_reliable else len(words_in(case.text)),
            "excerpts": sources,
            "abridged": is_abridged,
        }
        details["searchable"] = list(self._sources)[:MOST_SOURCE_NAMES] if is_abridged and self.is_reliable else ()
        messages.append(question(case.text, criteria, task=self._task, why_unusable=why_unusable, **details))
        limit = 512 + 192 * len(criteria) + 96 * len(case.sections)
        if "cut off" in why_unusable:
            limit *= 4
        prompt = Prompt(tuple(messages), limit, least_output=100 * len(criteria), sample=self._doubts[case])
        if case.sample:
            return replace(prompt, temperature=SAMPLING_TEMPERATURE, attempt=1 + case.sample, sample=case.sample)
        return prompt


def _sections_of(judgement: Judgement, pack: Sequence[Excerpt]) -> list[Excerpt]:
    named = [case for number, case in enumerate(pack, 1) if str(number) == judgement.section]
    holding = [case for case in pack if find_quote(judgement.quote, case.text)]
    if not judgement.quote:
        return named
    return [case for case in named if case in holding] or holding or named or [pack[0]]


def question(text: str, criteria: Mapping[str, Criterion], **details: object) -> Message:
    """The message that asks for verdicts on a text. `details` fill the other places of its template."""
    empty = dict.fromkeys(
        ("task", "why_unusable", "original", "part", "excerpts", "abridged", "searchable", "sections", "words")
    )
    return Message("user", render("judge.j2", text=text, criteria=criteria, **empty | details))


def whole_text(draft: Draft) -> str:
    """The draft as one text. Where it has several files, each stands under its name."""
    files = draft.files
    return "\n\n".join(f"File {path}:\n{file.text}" if len(files) > 1 else file.text for path, file in files.items())
