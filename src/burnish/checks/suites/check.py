"""A suite of cases as a check. The draft is a prompt, and each case is answered under it and graded."""

import json
from collections.abc import Sequence

from burnish.checks.base import CheckContext
from burnish.checks.suites.answering import Answerer
from burnish.checks.suites.cases import Case, method_of, slots_in
from burnish.checks.suites.grading import Grader
from burnish.core.events import Emit, Progress
from burnish.core.findings.finding import Miss, Sample, Success
from burnish.core.findings.suite_results import family
from burnish.models.concurrency import gather_calls
from burnish.text.draft import Draft

SUITE = "suite"


class SuiteCheck:
    """Reports the cases that a prompt misses. No case is answered or graded twice for one prompt."""

    def __init__(self, name: str, cases: Sequence[Case], answerer: Answerer, grader: Grader, emit: Emit) -> None:
        self.name, self.cases, self._answerer, self._grader, self._emit = name, cases, answerer, grader, emit
        self._known: dict[tuple[str, str], Miss | Success] = {}

    async def measure(self, draft: Draft, context: CheckContext) -> Sample:
        wanted = context.only and set(map(family, context.only))
        return await self.run(draft, [case for case in self.cases if not wanted or family(case.id) in wanted])

    async def run(self, draft: Draft, cases: Sequence[Case]) -> Sample:
        due, done = [case for case in cases if (draft.digest, case.id) not in self._known], 0

        async def one(case: Case) -> None:
            nonlocal done
            self._emit(Progress(f"Running the {self.name}", done, len(due)))
            self._known[draft.digest, case.id] = await self._outcome(draft, case)
            done += 1

        await gather_calls(one, due, one_at_a_time=self._answerer.one_at_a_time)
        outcomes = {case.id: self._known[draft.digest, case.id] for case in cases}
        passed = {id: each for id, each in outcomes.items() if isinstance(each, Success)}
        misses = [each for each in outcomes.values() if isinstance(each, Miss)]
        return Sample(misses, cases=list(passed), selectable=True, successes=list(passed.values()))

    async def _outcome(self, draft: Draft, case: Case) -> Miss | Success:
        method = method_of(draft)
        reply = await self._answerer.answer(method, case)
        score, reason = (False, "") if reply.cut_off else await self._grader(reply.text, case, draft)
        given = [f"the input {_quoted(case.input)}"] if "input" in case.slots else []
        shown = (name for name in case.slots if name not in ("id", "input") and (slots_in(method, [name]) or not given))
        given += [f"{name} {_quoted(case.slots[name])}" for name in shown]
        got = _quoted(f"{reply.text.strip()}…" if reply.cut_off else reply.text.strip())
        message = f"case {case.id}: for {' and '.join(given)} the reply was {got}"
        if score == 1:
            return Success(message, case.expected)
        amount = None if isinstance(score, bool) else 1 - score
        if amount is not None:
            message += f", which scored {score:.2g} of 1"
        if case.expected.strip():
            message += f", and {_quoted(case.expected)} was expected"
        elif amount is None:
            message += ", which is wrong"
        return Miss(message, rule=case.id, hint=reason or None, amount=amount, given=case.input, expected=case.expected)


def _quoted(text: str) -> str:
    return json.dumps(text if len(text) <= 600 else f"{text[:400]} […] {text[-200:]}", ensure_ascii=False)
