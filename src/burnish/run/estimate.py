"""What refining would cost, from the very prompts that its first round would send."""

from dataclasses import dataclass

from burnish import models
from burnish.core.chat import ModelProfile, Prompt, Reply, estimate_tokens
from burnish.models.prices import price_of
from burnish.models.profile import profile_of
from burnish.revisers.model import ModelReviser
from burnish.run.refine import Runner


@dataclass
class Estimate:
    """The calls, tokens and cost of one round."""

    model: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None


@dataclass
class _CountingClient:
    """A `ModelClient` that adds each prompt to an estimate, and sends none."""

    counted: Estimate
    profile: ModelProfile

    async def ask(self, prompt: Prompt) -> Reply:
        self.counted.calls += 1
        self.counted.input_tokens += sum(estimate_tokens(message.text) for message in prompt.messages)
        self.counted.output_tokens += prompt.least_output
        return Reply("")

    def forget(self, prompt: Prompt) -> None:
        """Do nothing, since this client records no replies."""


async def estimate(runner: Runner) -> Estimate:
    """Estimate the first round of a run whose draft has been measured."""
    spec = runner.resolved.tiers[0]
    round_ = Estimate(models.name_of(spec))
    client = _CountingClient(round_, profile_of(spec))
    reviser = ModelReviser([client], runner.instructions, runner.inputs.scope, lambda event: None)
    await reviser.revise(runner.history.request())
    price, judging = price_of(round_.model, runner.resolved.price), runner.meter.usage
    if price and judging.cost is not None:
        round_.cost = round(price.of(round_.input_tokens, round_.output_tokens) + judging.cost, 6)
    round_.calls += judging.calls  # the critic judges the candidate as it did the draft
    round_.input_tokens += judging.input_tokens
    round_.output_tokens += judging.output_tokens
    return round_
