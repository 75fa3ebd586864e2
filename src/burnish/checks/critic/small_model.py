"""A small model as the critic: worked examples, one criterion at a time, and a grammar where its host has one."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from burnish.checks.critic.model import Critic, Excerpt, question
from burnish.checks.critic.rubrics import Criterion
from burnish.checks.critic.verdicts import Judgement
from burnish.core.chat import Message, ModelClient, Prompt
from burnish.prompts import render, source
from burnish.prompts.tags import escape
from burnish.text.draft import File
from burnish.text.prose.sentences import split_sentences

EXAMPLE_CRITERION = "c1"
OUTPUT_LIMIT_WITH_GRAMMAR = 400


def critic_for(client: ModelClient, task: str | None, sources: Mapping[str, File], *, shares_context: bool) -> Critic:
    """Make the critic that suits the model."""
    kind = SmallCritic if client.profile.small else Critic
    return kind(client, task, sources, shares_context=shares_context)


class SmallCritic(Critic):
    """A `Critic` that asks in the way that a small model can follow."""

    longest = 16_000
    sources_budget = 4_000
    is_reliable = False

    async def _judgements(self, case: Excerpt) -> list[Judgement]:
        """Ask about one criterion at a time. The text comes first in the prompt, so the model's cache holds it."""
        judgements = []
        for name, criterion in case.criteria:
            judgements += await self._ask(case, {name: criterion})
        return judgements

    def _read(self, reply: str, asked: Mapping[str, Criterion]) -> list[Judgement] | str:
        """Read the one verdict. With no grammar to stop it, the model may copy the examples' name for the criterion."""
        [(name, criterion)] = asked.items()
        read = super()._read(reply, asked)
        if isinstance(read, list):
            return read
        misnamed = super()._read(reply, {EXAMPLE_CRITERION: criterion})
        if isinstance(misnamed, str):
            return read
        return [replace(judgement, criterion=name) for judgement in misnamed]

    def _role(self) -> Message:
        return Message("system", render("critic.j2"))

    def _prompt(self, case: Excerpt, criteria: Mapping[str, Criterion], why_unusable: str) -> Prompt:
        prompt = super()._prompt(case, criteria, why_unusable)
        system, *rest = prompt.messages
        prompt = replace(prompt, messages=(system, *_examples(), *rest))
        if not self._client.profile.holds_grammar:
            return prompt
        [(name, criterion)] = criteria.items()
        grammar = _grammar(name, case.text, scored=criterion.target is not None)
        return replace(prompt, output_limit=OUTPUT_LIMIT_WITH_GRAMMAR, schema=grammar)


@cache
def _examples() -> tuple[Message, ...]:
    messages: list[Message] = []
    for example in tomllib.loads(source("judge_examples.toml"))["example"]:
        asked = question(example.pop("text"), {EXAMPLE_CRITERION: Criterion(example.pop("criterion"))})
        verdict = {"criterion": EXAMPLE_CRITERION, "pass": not example, **example}
        messages += asked, Message("assistant", json.dumps({"verdicts": [verdict]}))
    return tuple(messages)


def _grammar(criterion: str, text: str, *, scored: bool) -> str:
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
    if scored:
        either = verdict(problem=failing["problem"], quote=failing["quote"], score={"enum": [1, 2, 3, 4, 5]})
    verdicts = {"type": "array", "items": either, "minItems": 1, "maxItems": 1}
    return json.dumps(
        {
            "type": "object",
            "properties": {"verdicts": verdicts},
            "required": ["verdicts"],
            "additionalProperties": False,
        }
    )
