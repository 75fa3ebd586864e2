"""A small model as the critic: worked examples, one criterion at a time, and a grammar where its host has one."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from burnish.checks.critic import Critic, Excerpt, question
from burnish.checks.rubrics import Criterion
from burnish.checks.verdicts import Fault, read_verdicts
from burnish.core.chat import Message, ModelClient, Prompt
from burnish.prompts import source
from burnish.prompts.tags import escape
from burnish.text.prose import split_sentences

EXAMPLE_CRITERION = "c1"
OUTPUT_LIMIT_WITH_GRAMMAR = 400


def critic_for(client: ModelClient, task: str | None, *, shares_context: bool) -> Critic:
    """Make the critic that suits the model."""
    kind = SmallCritic if client.profile.small else Critic
    return kind(client, task, shares_context=shares_context)


class SmallCritic(Critic):
    """A `Critic` that asks in the way that a small model can follow."""

    longest = 16_000

    async def _faults(self, case: Excerpt) -> list[Fault]:
        """Ask about one criterion at a time. The text comes first in the prompt, so the model's cache holds it."""
        faults = []
        for name, criterion in case.criteria:
            faults += await self._ask(case, {name: criterion})
        return faults

    def _read(self, reply: str, asked: Sequence[str]) -> list[Fault] | str:
        """Read the one verdict. With no grammar to stop it, the model may copy the examples' name for the criterion."""
        read = read_verdicts(reply, asked)
        if isinstance(read, list):
            return read
        misnamed = read_verdicts(reply, [EXAMPLE_CRITERION])
        if isinstance(misnamed, str):
            return read
        return [replace(fault, criterion=asked[0]) for fault in misnamed]

    def _prompt(self, case: Excerpt, criteria: Mapping[str, Criterion], complaint: str) -> Prompt:
        prompt = super()._prompt(case, criteria, complaint)
        system, *rest = prompt.messages
        prompt = replace(prompt, messages=(system, *_examples(), *rest))
        if not self._client.profile.holds_grammar:
            return prompt
        [name] = criteria
        return replace(prompt, output_limit=OUTPUT_LIMIT_WITH_GRAMMAR, schema=_grammar(name, case.text))


@cache
def _examples() -> tuple[Message, ...]:
    messages: list[Message] = []
    for example in tomllib.loads(source("judge_examples.toml"))["example"]:
        asked = question(example.pop("text"), {EXAMPLE_CRITERION: Criterion(example.pop("criterion"))})
        verdict = {"criterion": EXAMPLE_CRITERION, "pass": not example, **example}
        messages += asked, Message("assistant", json.dumps({"verdicts": [verdict]}))
    return tuple(messages)


def _grammar(criterion: str, text: str) -> str:
    """The JSON Schema of one verdict. Its quote must be one of the text's own sentences, so it cannot be invented."""
    quotes = list(dict.fromkeys(escape(" ".join(sentence.split()))[:200] for sentence in split_sentences(text)))
    # A model that sets out to quote everything would otherwise be stopped at the first sentence, and blame that.
    if len(text) <= 600 and len(quotes) > 1:
        quotes.append(escape(" ".join(text.split())))

    def verdict(**fields: object) -> dict[str, Any]:
        fields = {"criterion": {"const": criterion}, **fields}
        return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}

    failing = {
        "pass": {"const": False},
        "problem": {"type": "string", "maxLength": 160},
        "quote": {"enum": [*quotes, ""]},
    }
    either = {"anyOf": [verdict(**{"pass": {"const": True}}), verdict(**failing)]}
    verdicts = {"type": "array", "items": either, "minItems": 1, "maxItems": 1}
    return json.dumps(
        {
            "type": "object",
            "properties": {"verdicts": verdicts},
            "required": ["verdicts"],
            "additionalProperties": False,
        }
    )
