"""A model as a check: it judges each criterion of a rubric, and must quote the draft for every failure."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace

from burnish.checks.base import CheckContext
from burnish.checks.rubrics import Criterion
from burnish.checks.verdicts import Fault, find_quote, read_verdicts
from burnish.core.chat import Message, ModelClient, Prompt
from burnish.core.errors import CheckError
from burnish.core.finding import Report, Verdict
from burnish.models.concurrency import gather_calls
from burnish.prompts import render
from burnish.prompts.tags import escape
from burnish.text.draft import Draft, Span
from burnish.text.file_types import is_prose
from burnish.text.sections import sections


@dataclass(frozen=True)
class Excerpt:
    """One text, and the criteria to judge it by."""

    text: str
    criteria: tuple[tuple[str, Criterion], ...]
    part: bool = False
    original: str = ""


class Critic:
    """Asks a model to judge excerpts. It remembers its verdicts, so that the same text is never judged two ways."""

    longest = 2_000_000
    """The most characters that it judges at once."""

    def __init__(self, client: ModelClient, task: str | None, *, shares_context: bool) -> None:
        self._client, self._task, self._shares_context = client, task, shares_context
        self._known: dict[Excerpt, list[Fault]] = {}
        self._doubts: Counter[Hashable] = Counter()

    async def judge(self, cases: Sequence[Excerpt], *, afresh: Sequence[Excerpt] = ()) -> dict[Excerpt, list[Fault]]:
        """The faults of each excerpt. Those in `afresh` are judged again, as a new sample."""
        wanted = [case for case in dict.fromkeys(cases) if case not in self._known or case in afresh]

        async def one(case: Excerpt) -> None:
            if case in afresh:
                self._doubts[case] += 1
            self._known[case] = await self._faults(case)

        await gather_calls(one, wanted, self._client.profile)
        return {case: self._known[case] for case in cases}

    async def _faults(self, case: Excerpt) -> list[Fault]:
        return await self._ask(case, dict(case.criteria))

    async def _ask(self, case: Excerpt, criteria: Mapping[str, Criterion]) -> list[Fault]:
        """Ask about these criteria, and once more if the reply is unusable or invents a quote."""
        if len(case.text) > self.longest:
            raise CheckError(
                f"the draft has {len(case.text):,} characters, and this critic can judge {self.longest:,} at once; "
                "mark the criteria (local), or name a larger --critic"
            )
        faults, complaint, asked = None, "", []
        for _ in range(2):
            asked.append(self._prompt(case, criteria, complaint))
            reply = await self._client.ask(asked[-1])
            if reply.refusal:
                raise CheckError(f"the critic refused to judge the draft ({reply.refusal}); name another --critic")
            read = "it was cut off" if reply.cut_off else self._read(reply.text, list(criteria))
            if isinstance(read, str):
                complaint = read
                continue
            faults = read
            invented = [fault.criterion for fault in faults if fault.quote and not find_quote(fault.quote, case.text)]
            if not invented:
                break
            complaint = f"its quote for {', '.join(invented)} is not in the draft; copy the draft's own words"
        if faults is None:
            for prompt in asked:
                self._client.forget(prompt)
            raise CheckError(f"the critic's reply could not be used, twice: {complaint}")
        return faults

    def _read(self, reply: str, asked: Sequence[str]) -> list[Fault] | str:
        return read_verdicts(reply, asked)

    def _prompt(self, case: Excerpt, criteria: Mapping[str, Criterion], complaint: str) -> Prompt:
        messages = [Message("system", render("critic.j2"))]
        if self._shares_context:
            messages.append(Message("user", escape(self._task or "Write a draft.")))
            messages.append(Message("assistant", escape(case.text)))
        messages.append(question(case.text, criteria, self._task, complaint, case.original, part=case.part))
        limit = 512 + 192 * len(criteria)
        if "cut off" in complaint:
            limit *= 4
        return Prompt(tuple(messages), limit, least_output=100 * len(criteria), sample=self._doubts[case])


def question(
    text: str,
    criteria: Mapping[str, Criterion],
    task: str | None = None,
    complaint: str = "",
    original: str = "",
    *,
    part: bool = False,
) -> Message:
    """The message that asks for verdicts on a text."""
    values = {"task": task, "complaint": complaint, "original": original, "part": part}
    return Message("user", render("judge.j2", text=text, criteria=criteria, **values))


def whole_text(draft: Draft) -> str:
    """The draft as one text. Where it has several files, each stands under its name."""
    files = draft.files
    return "\n\n".join(f"File {path}:\n{file.text}" if len(files) > 1 else file.text for path, file in files.items())


class RubricCheck:
    """A check whose findings are a critic's faults, placed in the draft by their quotes."""

    name = "rubric"

    def __init__(self, criteria: Sequence[Criterion], critic: Critic) -> None:
        self.criteria = {f"c{number}": criterion for number, criterion in enumerate(criteria, 1)}
        self._critic = critic

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        units = self._units(draft)
        cases = [case for case, _ in units]
        unchanged = {case for case, _ in self._units(context.doubting)} if context.doubting else set(cases)
        faults = await self._critic.judge(cases, afresh=[case for case in cases if case not in unchanged])
        return Report([self._verdict(fault, draft, section) for case, section in units for fault in faults[case]])

    def _units(self, draft: Draft) -> list[tuple[Excerpt, tuple[str, Span] | None]]:
        """The excerpts to judge: the whole draft, and for local criteria each section with its place."""
        whole = tuple(item for item in self.criteria.items() if not item[1].local)
        local = tuple(item for item in self.criteria.items() if item[1].local)
        units: list[tuple[Excerpt, tuple[str, Span] | None]] = []
        if whole:
            units.append((Excerpt(whole_text(draft), whole), None))
        if local:
            for path, file in draft.files.items():
                spans = sections(file.text, prose=is_prose(path, file.text))
                units += ((Excerpt(span.of(file.text), local, part=len(spans) > 1), (path, span)) for span in spans)
        return units

    def _verdict(self, fault: Fault, draft: Draft, section: tuple[str, Span] | None) -> Verdict:
        criterion = self.criteria[fault.criterion]
        verdict = Verdict(
            f"{fault.problem or 'It fails'} (criterion: {criterion.text})",
            severity=criterion.severity,
            rule=fault.criterion,
            hint=fault.fix or None,
            intent=fault.intent,
            path=section[0] if section else None,
            priority=int(fault.criterion[1:]),
            section=section[1] if section else None,
        )
        whole_files = [(path, Span(0, len(file.text))) for path, file in draft.files.items()]
        for path, within in [section] if section else whole_files:
            file = draft.files[path]
            found = find_quote(fault.quote, within.of(file.text))
            if found or (section and not fault.quote):
                span = Span(within.start + found.start, within.start + found.end) if found else within
                line = file.line_at(span.start)
                column = span.start - file.line_starts[line - 1] + 1
                return replace(verdict, path=path, line=line, column=column, quote=span.of(file.text))
        if not fault.quote:
            return verdict
        return replace(
            verdict,
            message=f'unverified, since "{fault.quote[:80]}" is not in the draft: {verdict.message}',
            verified=False,
        )
