"""The system under test: a model that follows the prompt, or the user's own function."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from burnish.checks.suites.cases import Case, filled
from burnish.core.chat import Message, ModelClient, Prompt, Reply, estimate_tokens
from burnish.core.errors import CheckError, UsageError
from burnish.prompts.tags import without_thoughts
from burnish.workspace.shell.user_functions import call

OUTPUT_LIMIT, TERSE_OUTPUT_LIMIT = 1024, 12
TaskFunction = Callable[[str, dict[str, Any]], object]


@dataclass(frozen=True)
class Answerer:
    answer: Callable[[str, Case], Awaitable[Reply]]
    """Gives the reply to a case under a prompt."""
    one_at_a_time: bool = False


def by_model(client: ModelClient, cases: Sequence[Case], *, compares: bool) -> Answerer:
    """`compares` means that a reply must equal what is expected, so that a tight output limit may do."""
    longest = 2 * max(estimate_tokens(case.expected) for case in cases)
    limit = longest + (TERSE_OUTPUT_LIMIT if client.profile.terse and compares else OUTPUT_LIMIT)

    async def answer(prompt: str, case: Case) -> Reply:
        reply = await client.ask(Prompt((Message("user", filled(prompt, case)),), limit, least_output=longest + 8))
        return Reply(without_thoughts(reply.text, case.expected), cut_off=reply.cut_off)

    return Answerer(answer, one_at_a_time=client.profile.small)


def by_function(function: TaskFunction) -> Answerer:
    """The function gets the prompt with its slots unfilled, since it has its own way to use a case."""

    async def answer(prompt: str, case: Case) -> Reply:
        try:
            returned = await call(function, prompt, case.columns)
        except Exception as error:
            raise CheckError(f"on case {case.id} task_model raised {type(error).__name__}: {error}") from error
        if hasattr(returned, "model_dump"):  # a Pydantic model
            returned = returned.model_dump(mode="json")
        if not isinstance(returned, str | int | float | list | dict):
            raise UsageError(f"task_model returned {returned!r:.60}; it must return text, or data that JSON can hold")
        return Reply(returned if isinstance(returned, str) else json.dumps(returned, ensure_ascii=False, default=str))

    return Answerer(answer)
