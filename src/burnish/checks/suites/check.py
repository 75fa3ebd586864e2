"""A suite of cases as a check. The draft is a method, such as a prompt, and a model follows it on each case."""

import json
import os
from collections.abc import Iterable, Sequence

from burnish.checks.base import CheckContext
from burnish.checks.suites.grading import Case, Grader
from burnish.core.chat import Message, ModelClient, Prompt, estimate_tokens
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Progress
from burnish.core.findings.finding import Miss, Suite
from burnish.core.findings.suite_results import family
from burnish.models.concurrency import gather_calls
from burnish.prompts.tags import without_thoughts
from burnish.text.draft import Draft
from burnish.text.patterns import regex
from burnish.workspace.files.records import Record, read_records

SUITE = "suite"
OWN_COLUMNS = ("id", "input", "expected")
_BRACED = regex(r"\{([^{}\n]{1,100})\}")
OUTPUT_LIMIT, TERSE_OUTPUT_LIMIT = 1024, 12


def load_cases(path: str | os.PathLike[str], encoding: str | None, *, judged: bool) -> list[Case]:
    """Read a file of cases. `judged`: a function or a command will judge the replies, and may need nothing expected."""
    cases: dict[str, Case] = {}
    name = os.fspath(path)
    if name == "-":
        raise UsageError("cases must be in a file, so that the run can be resumed")
    records = list(read_records(path, encoding, OWN_COLUMNS))
    columns = dict.fromkeys(_column_name(column) for record in records for column in record.values)
    slots = [column for column in columns if column and column != "expected"]
    needs_input = "input" in slots or not set(slots) - {"id"}
    for number, record in enumerate(records, 1):
        case = Case(
            id=_text(record, "id").strip() or str(number),
            input=_text(record, "input"),
            expected=_text(record, "expected"),
            slots={slot: _text(record, slot) for slot in slots},
            values={_column_name(column): value for column, value in record.values.items()},
            place=f"{name}, line {record.line}",
        )
        faults = (
            (record.fault, record.fault),
            (needs_input and record.get("input") is None, "it has no input"),
            (not case.expected.strip() and not judged, "it has nothing under expected"),
            (case.id in cases, f"the id {case.id[:60]!r} is used twice"),
        )
        if fault := next((message for applies, message in faults if applies), None):
            raise UsageError(f"{case.place}: {fault}")
        cases[case.id] = case
    if not cases:
        raise UsageError(f"{name} holds no cases; each needs an id, an input and what is expected")
    return list(cases.values())


def _column_name(column: str) -> str:
    folded = column.strip().casefold()
    return folded if folded in OWN_COLUMNS else column.strip()


def _text(record: Record, column: str) -> str:
    value = record.get(column)
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode("utf-8", "replace").decode()


def filled(method: str, case: Case) -> str:
    """Fill the prompt's `{column}` slots from the case. If the prompt has no `{input}`, the input is appended."""
    by_name = {name.casefold(): value for name, value in case.slots.items()}
    text = _BRACED.sub(lambda slot: by_name.get(slot[1].casefold(), slot[0]), method)
    if "input" in case.slots and not slots_in(method, ["input"]):
        return text.rstrip("\r\n") + "\n\n" + case.input
    return text


def require_a_slot(cases: Sequence[Case], draft: Draft | None) -> None:
    """Refuse cases with no input, unless the prompt asks for none and has a slot for another of their columns."""
    if not cases or "input" in cases[0].slots:
        return
    method, first = method_of(draft or Draft({})), cases[0]
    if slots_in(method, ["input"]):
        raise UsageError(f"{first.place}: it has no input")
    if not slots_in(method, first.slots):
        columns = ", ".join(name for name in first.slots if name != "id")
        raise UsageError(f"{first.place}: it has no input, and the prompt has no slot for {columns}")


def slots_in(method: str, columns: Iterable[str]) -> list[str]:
    """List the `{column}` slots in the prompt that these columns fill, spelt as the prompt has them."""
    names = {name.casefold() for name in columns}
    return list(dict.fromkeys(slot[0] for slot in _BRACED.finditer(method) if slot[1].casefold() in names))


class SuiteCheck:
    """Has a model follow the draft on each case, and reports the cases that it misses."""

    def __init__(
        self, name: str, cases: Sequence[Case], client: ModelClient, grader: Grader, emit: Emit, *, compares: bool
    ) -> None:
        """`compares` means that a reply must equal what is expected, so that a tight output limit may do."""
        self.name, self.cases, self._client, self._grader, self._emit = name, cases, client, grader, emit
        room = TERSE_OUTPUT_LIMIT if client.profile.terse and compares else OUTPUT_LIMIT
        self._longest = 2 * max(estimate_tokens(case.expected) for case in cases)
        self._limit = room + self._longest

    async def measure(self, draft: Draft, context: CheckContext) -> Suite:
        wanted = context.only and set(map(family, context.only))
        return await self.run(draft, [case for case in self.cases if not wanted or family(case.id) in wanted])

    async def run(self, draft: Draft, cases: Sequence[Case]) -> Suite:
        done = 0

        async def one(case: Case) -> Miss | None:
            nonlocal done
            self._emit(Progress(f"Running the {self.name}", done, len(cases)))
            miss = await self._miss(draft, case)
            done += 1
            return miss

        misses = await gather_calls(one, cases, self._client.profile)
        passed = [case.id for case, miss in zip(cases, misses, strict=True) if miss is None]
        return Suite([miss for miss in misses if miss], cases=passed, selectable=True)

    async def _miss(self, draft: Draft, case: Case) -> Miss | None:
        method = method_of(draft)
        asked = Message("user", filled(method, case))
        reply = await self._client.ask(Prompt((asked,), self._limit, least_output=self._longest + 8))
        text = without_thoughts(reply.text, case.expected)
        reason = "" if reply.cut_off else await self._grader(text, case, draft)
        if reason is None:
            return None
        given = [f"the input {_quoted(case.input)}"] if "input" in case.slots else []
        given += (
            f"{name} {_quoted(case.slots[name])}" for name in case.slots if name != "input" and slots_in(method, [name])
        )
        wanted = f", and {_quoted(case.expected)} was expected" if case.expected.strip() else ", which is wrong"
        got = _quoted(f"{text.strip()}…" if reply.cut_off else text.strip())
        message = f"case {case.id}: for {' and '.join(given)} the reply was {got}{wanted}"
        return Miss(message, rule=case.id, hint=reason or None, given=case.input, expected=case.expected)


def method_of(draft: Draft) -> str:
    return "\n".join(file.saved_text for file in draft.files.values())


def _quoted(text: str) -> str:
    return json.dumps(text if len(text) <= 600 else f"{text[:400]} […] {text[-200:]}", ensure_ascii=False)
