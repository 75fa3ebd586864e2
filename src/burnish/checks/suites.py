"""A suite of cases as a check. The draft is a method, such as a prompt, and a model follows it on each case."""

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
from burnish.models.concurrency import gather_calls
from burnish.prompts.tags import without_thoughts
from burnish.text.draft import Draft
from burnish.workspace.records import Record, read_records
from burnish.workspace.user_functions import call

SUITE = "suite"
OUTPUT_LIMIT, TERSE_OUTPUT_LIMIT = 1024, 12
Judge = Callable[[str, str], bool | Awaitable[bool]]


@dataclass(frozen=True)
class Case:
    """An input, and the reply that is expected for it."""

    id: str
    input: str
    expected: str


def load_cases(path: str | os.PathLike[str], encoding: str | None, *, judged: bool) -> list[Case]:
    """Read a file of cases. `judged`: a function will judge the replies, and may need nothing expected."""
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
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "replace").decode()


def filled(method: str, given: str) -> str:
    """The method with a case's input in its slot, or after it if it has none."""
    return method.replace(SLOT, given) if SLOT in method else method.rstrip("\r\n") + "\n\n" + given


class SuiteCheck:
    """Has a model follow the draft on each case, and reports the cases that it misses."""

    def __init__(self, name: str, cases: Sequence[Case], client: ModelClient, judge: Judge | None, emit: Emit) -> None:
        self.name, self.cases, self._client, self._judge, self._emit = name, cases, client, judge, emit
        room = TERSE_OUTPUT_LIMIT if client.profile.terse and not judge else OUTPUT_LIMIT
        self._longest = 2 * max(estimate_tokens(case.expected) for case in cases)
        self._limit = room + self._longest

    async def measure(self, draft: Draft, context: CheckContext) -> Suite:
        wanted = context.only and set(map(family, context.only))
        return await self.run(draft, [case for case in self.cases if not wanted or family(case.id) in wanted])

    async def run(self, draft: Draft, cases: Sequence[Case]) -> Suite:
        method = "\n".join(file.text for file in draft.files.values())
        done = 0

        async def one(case: Case) -> Miss | None:
            nonlocal done
            self._emit(Progress(f"Running the {self.name}", done, len(cases)))
            miss = await self._miss(method, case)
            done += 1
            return miss

        misses = await gather_calls(one, cases, self._client.profile)
        passed = [case.id for case, miss in zip(cases, misses, strict=True) if miss is None]
        return Suite([miss for miss in misses if miss], cases=passed, selectable=True)

    async def _miss(self, method: str, case: Case) -> Miss | None:
        asked = Message("user", filled(method, case.input))
        reply = await self._client.ask(Prompt((asked,), self._limit, least_output=self._longest + 8))
        text = without_thoughts(reply.text, case.expected)
        if not reply.cut_off and await self._passes(text, case):
            return None
        wanted = f", and {_quoted(case.expected)} was expected" if case.expected.strip() else ", which is wrong"
        got = _quoted(f"{text.strip()}…" if reply.cut_off else text.strip())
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
