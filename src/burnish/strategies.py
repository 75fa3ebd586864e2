"""A strategy is a named set of settings for the one loop."""

from dataclasses import dataclass, field

from burnish.core.errors import UsageError
from burnish.core.search.base import Search
from burnish.core.search.evolve import Evolve
from burnish.core.search.greedy import Greedy
from burnish.core.search.steps import Steps


@dataclass(frozen=True)
class Strategy:
    """A search, and the defaults and limits that it is run with."""

    attempts_from_task: int = 3
    attempts_from_draft: int = 1
    patience: int = 2
    needs_a_judge: bool = True
    own_critic: bool = False
    """The model that writes also judges, by the general rubric if no other is given."""
    reflects: bool = False
    """Each failed attempt leaves a lesson for the next."""
    restarts: bool = True
    """Whether it may start from a task or make further attempts. If not, it needs a draft and makes one attempt."""
    most_rounds: int | None = None
    """A higher number is clamped to this."""
    only_near_misses: bool = False
    """It is meant for a draft that is nearly right, and says so of one that is not."""
    halving: bool = False
    """The first round may use half of the caps on tokens and time, and each later one half of the one before.

    With no cap on tokens, the halving starts from what the first round used.
    """
    in_parts: bool = False
    """Requests list defects, gate rejections and score gaps apart."""
    search: Search = field(default_factory=Greedy)
    usual_rounds: int = 3


DEFAULT = "evaluator-optimizer"
STRATEGIES = {
    "polish": Strategy(attempts_from_task=1, needs_a_judge=False),
    "self-refine": Strategy(own_critic=True),
    "evaluator-optimizer": Strategy(),
    "reflexion": Strategy(attempts_from_draft=3, reflects=True),
    "gradient": Strategy(restarts=False, most_rounds=10, only_near_misses=True, halving=True, in_parts=True),
    "evolve": Strategy(attempts_from_task=1, search=Evolve(), usual_rounds=20),
    "steps": Strategy(attempts_from_task=1, search=Steps(), usual_rounds=30),
}


def find_strategy(given: str | None) -> tuple[str, Strategy]:
    """Give the proper name and the settings of the strategy that a user named. Case, and `_` for `-`, do not matter."""
    name = str(given or DEFAULT).strip().lower().replace("_", "-")
    if name not in STRATEGIES:
        raise UsageError(f"unknown strategy {given!r}; the choices are {', '.join(STRATEGIES)}")
    return name, STRATEGIES[name]
