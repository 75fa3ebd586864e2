"""The limits on a run's rounds, tokens, cost and time, and the accounting of what it has used."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Literal

from burnish.core.chat import Price, Prompt, Reply
from burnish.core.errors import UsageError

TEMPLATE_TOKENS, MESSAGE_TOKENS = 80, 8
Cap = Literal["tokens", "cost"]


def require_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise UsageError(f"{name} must be a whole number, {least} or more, not {value!r}")


def require_amount(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise UsageError(f"{name} must be a finite number, 0 or more, not {value!r}")


@dataclass(frozen=True, kw_only=True)
class Budget:
    """Limits on a run. `rounds` counts for each attempt, and 0 only measures. The caps count for the whole run."""

    rounds: int = 3
    tokens: int | None = None
    """Input and output together."""
    cost: float | None = None
    """In US dollars."""
    seconds: float | None = None

    def __post_init__(self) -> None:
        require_count("rounds", self.rounds, 0)
        require_count("the cap on tokens", 0 if self.tokens is None else self.tokens, 0)
        require_amount("the cap on cost", 0 if self.cost is None else self.cost)
        require_amount("the cap on seconds", 0 if self.seconds is None else self.seconds)


def in_words(budget: Budget, cap: Cap) -> str:
    return f"cap on tokens ({budget.tokens:,})" if cap == "tokens" else f"cap on cost (${budget.cost:g})"


@dataclass(frozen=True)
class Spend:
    """Tokens and cost that count against the caps. Where the exact amount is unknown, this is an upper bound."""

    tokens: int = 0
    cost: float = 0.0

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.cost + other.cost)


def framing_tokens(prompt: Prompt) -> int:
    """The most tokens that a chat template adds to the messages."""
    return TEMPLATE_TOKENS + MESSAGE_TOKENS * len(prompt.messages)


def most_input(prompt: Prompt) -> int:
    """An upper bound on a prompt's input tokens. No tokenizer makes more than one token per byte."""
    if prompt.input_bound is not None:
        return prompt.input_bound
    return framing_tokens(prompt) + sum(len(message.text.encode("utf-8", "replace")) for message in prompt.messages)


def worst_case(prompt: Prompt, price: Price | None) -> Spend:
    """The most that a call can spend."""
    read = most_input(prompt)
    return Spend(read + prompt.output_limit, price.of(read, prompt.output_limit) if price else 0.0)


def need(prompt: Prompt, reply: Reply, price: Price | None) -> Spend:
    """Estimate the budget that a call like this one needs to be answered in full. No cap depends on the estimate."""
    usual = min(2 * prompt.least_output or prompt.output_limit, prompt.output_limit)
    return worst_case(replace(prompt, output_limit=max(usual, reply.output_tokens * 3 // 2)), price)


def passed_cap(budget: Budget, spend: Spend) -> Cap | None:
    """The cap that this much spending would pass, if any."""
    if budget.tokens is not None and spend.tokens > budget.tokens:
        return "tokens"
    return "cost" if budget.cost is not None and spend.cost > budget.cost else None


def fitted(prompt: Prompt, price: Price | None, budget: Budget, committed: Spend) -> Prompt | Cap:
    """The prompt with as much of its output limit as the caps allow, or the cap that leaves it too little."""

    def over(limit: int) -> Cap | None:
        return passed_cap(budget, committed + worst_case(replace(prompt, output_limit=limit), price))

    limits = range(min(prompt.least_output or prompt.output_limit, prompt.output_limit), prompt.output_limit + 1)
    if (budget.tokens is None and budget.cost is None) or not over(limits[-1]):
        return prompt
    if cap := over(limits[0]):
        return cap
    return replace(prompt, output_limit=limits[bisect_left(limits, True, key=lambda limit: bool(over(limit))) - 1])


@dataclass(frozen=True)
class Usage:
    """The calls, tokens, cost and time that a run has used, as they are reported."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """Some server reported no usage, so its tokens were estimated from the text."""
    cost: float | None = 0.0
    """In US dollars; None where a model's price is not known."""
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def charge(usage: Usage, reply: Reply) -> Usage:
    """Add one call to the usage."""
    return replace(
        usage,
        calls=usage.calls + 1,
        input_tokens=usage.input_tokens + reply.input_tokens,
        output_tokens=usage.output_tokens + reply.output_tokens,
        estimated=usage.estimated or reply.estimated,
        cost=None if usage.cost is None or reply.cost is None else usage.cost + reply.cost,
    )


def since(earlier: Usage, usage: Usage) -> Usage:
    """What was used after `earlier`."""
    return Usage(
        usage.calls - earlier.calls,
        usage.input_tokens - earlier.input_tokens,
        usage.output_tokens - earlier.output_tokens,
        usage.estimated,
        None if usage.cost is None or earlier.cost is None else usage.cost - earlier.cost,
        round(usage.seconds - earlier.seconds, 3),
    )


def total(one: Usage, other: Usage) -> Usage:
    """The sum of two usages."""
    return Usage(
        one.calls + other.calls,
        one.input_tokens + other.input_tokens,
        one.output_tokens + other.output_tokens,
        one.estimated or other.estimated,
        None if one.cost is None or other.cost is None else one.cost + other.cost,
        round(one.seconds + other.seconds, 3),
    )
