"""What refining would cost, from the very prompts that its first round would send."""

from dataclasses import dataclass

from burnish import models
from burnish.core.chat import Prompt, Reply, estimate_tokens
from burnish.models.prices import price_of
from burnish.revisers.model import ModelReviser
from burnish.run.runner import Runner


@dataclass
class Estimate:
    """For one round. It is also the voice that counts the prompts, and sends none."""

    model: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    @property
    def small(self) -> bool:
        return models.is_embedded(self.model)

    async def ask(self, prompt: Prompt) -> Reply:
        self.calls += 1
        self.input_tokens += sum(estimate_tokens(message.text) for message in prompt.messages)
        self.output_tokens += prompt.least_output
        return Reply("")

    def forget(self, prompt: Prompt) -> None:
        """Nothing is recorded."""


async def estimate(runner: Runner) -> Estimate:
    round_ = Estimate(models.name_of(runner.resolved.tiers[0]))
    await ModelReviser([round_], runner.instructions, runner.inputs.scope, lambda event: None).revise(
        runner.history.request()
    )
    price, judging = runner.resolved.price or price_of(round_.model), runner.meter.usage
    if price and judging.cost is not None:
        round_.cost = round(price.of(round_.input_tokens, round_.output_tokens) + judging.cost, 6)
    round_.calls += judging.calls  # the critic judges the candidate as it did the draft
    round_.input_tokens += judging.input_tokens
    round_.output_tokens += judging.output_tokens
    return round_
