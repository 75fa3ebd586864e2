"""A suite of cases as a check. The draft is a method, such as a prompt, and a model follows it on each case."""

import asyncio
import json
import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from burnish.checks.base import CheckContext
from burnish.core.chat import Message, ModelClient, Prompt, estimate_tokens
from burnish.core.errors import CheckError, UsageError
from burnish.core.events import Emit, Progress
from burnish.core.finding import SLOT, Miss, Suite
from burnish.core.suite_results import family
from burnish.prompts.tags import without_thoughts
from burnish.text.draft import Draft
from burnish.workspace.records import Record, read_records
from burnish.workspace.user_functions import call

SUITE = "suite"
CONCURRENCY = 4
OUTPUT_LIMIT, OUTPUT_LIMIT_FOR_SMALL = 1024, 12
Judge = Callable[[str, str], bool | Awaitable[bool]]


@dataclass(frozen=True)
class Case:
    id: str
    input: str
    expected: str


def load_cases(path: str | os.PathLike[str], encoding: str | None, *, judged: bool) -> list[Case]:
    """`judged`: a function will judge the replies, and may need nothing expected."""
    cases: dict[str, Case] = {}
    name = os.fspath(path)
    if name == "-":
        raise UsageError("cases must be in a file, so that the run can be resumed")
    for number, record in enumerate(read_records(path, encoding, ("id", "input", "expected")), 1):
        case = Case(_text(record, "id").strip() or str(number), _text(record, "input"), _text(record, "expected"))
        faults = (
            (record.fault, record.fault),
            (record.get("input") is None, "it has no input"),
            (not case.expected.strip() and not judged, "it has nothing under expected"),
            (case.id in cases, f"the id {case.id[:60]!r} is used twice"),
        )
        if fault := next((message for applies, message in faults if applies), None):
            raise UsageError(f"{name}, line {record.line}: {fault}")
        cases[case.id] = case
    if not cases:
        raise UsageError(f"{name} holds no cases; each needs an id, an input and what is expected")
    return list(cases.values())


def _text(record: Record, column: str) -> str:
    value = record.get(column)
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "replace").decode()


def filled(method: str, given: str) -> str:
    return method.replace(SLOT, given) if SLOT in method else method.rstrip("\r\n") + "\n\n" + given


class SuiteCheck:
    def __init__(self, name: str, cases: Sequence[Case], client: ModelClient, judge: Judge | None, emit: Emit) -> None:
        self.name, self.cases, self._client, self._judge, self._emit = name, cases, client, judge, emit
        room = OUTPUT_LIMIT_FOR_SMALL if client.small and not judge else OUTPUT_LIMIT
        self._longest = 2 * max(estimate_tokens(case.expected) for case in cases)
        self._limit = room + self._longest

    async def measure(self, draft: Draft, context: CheckContext) -> Suite:
        wanted = context.only and set(map(family, context.only))
        return await self.run(draft, [case for case in self.cases if not wanted or family(case.id) in wanted])

    async def run(self, draft: Draft, cases: Sequence[Case]) -> Suite:
        method = "\n".join(file.text for file in draft.files.values())
        turns, done = asyncio.Semaphore(1 if self._client.small else CONCURRENCY), 0
        misses: dict[Case, Miss | None] = {}

        async def one(case: Case) -> None:
            nonlocal done
            async with turns:
                self._emit(Progress(f"Running the {self.name}", done, len(cases)))
                misses[case] = await self._miss(method, case)
                done += 1

        for outcome in await asyncio.gather(*map(one, cases), return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome
        failures = [miss for case in cases if (miss := misses[case])]
        return Suite(failures, cases=[case.id for case in cases if not misses[case]], selectable=True)

    async def _miss(self, method: str, case: Case) -> Miss | None:
        asked = Message("user", filled(method, case.input))
        reply = await self._client.ask(Prompt((asked,), self._limit, least_output=self._longest + 8))
        text = without_thoughts(reply.text, case.expected)
        if not reply.cut_off and await self._passes(text, case):
            return None
        wanted = f", and {_quoted(case.expected)} was expected" if case.expected.strip() else ", which is wrong"
        got = _quoted(text.strip() + "…" * reply.cut_off)
        message = f"case {case.id}: for the input {_quoted(case.input)} the reply was {got}{wanted}"
        return Miss(message, rule=case.id, given=case.input, expected=case.expected)

    async def _passes(self, reply: str, case: Case) -> bool:
        if self._judge is None:
            return reply.strip().casefold() == case.expected.strip().casefold()
        try:
            verdict = await call(self._judge, reply, case.expected)
        except Exception as error:
            raise CheckError(f"on case {case.id} the judge raised {type(error).__name__}: {error}") from error
        if not isinstance(verdict, bool):
            raise UsageError(f"the judge returned {verdict!r:.60}; it must return True or False")
        return verdict


def _quoted(text: str) -> str:
    return json.dumps(text if len(text) <= 600 else f"{text[:400]} […] {text[-200:]}", ensure_ascii=False)
