"""An order and its strategy, settled into the settings that the loop runs by."""

import os
from dataclasses import dataclass
from typing import TypeVar, get_args

from burnish import models
from burnish.checks.rubrics import Criterion, load_rubric
from burnish.checks.suites import Case, load_cases
from burnish.core.budget import Budget, require_count
from burnish.core.chat import Price
from burnish.core.decision import Doubt, Rules, Trim
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Notice
from burnish.core.stopping import Limits
from burnish.models.prices import price_of
from burnish.run.config import RunConfig
from burnish.strategies import DEFAULT, STRATEGIES, Strategy

T = TypeVar("T")
ROUNDS_WITH_A_PERSON = 10


@dataclass(frozen=True)
class ResolvedConfig:
    strategy: Strategy
    limits: Limits
    budget: Budget
    tiers: list[object]
    critic: object
    criteria: list[Criterion]
    price: Price | None
    suite: list[Case]
    holdout: list[Case]


def resolve(config: RunConfig, emit: Emit) -> ResolvedConfig:
    config.validate()
    name = str(config.strategy or DEFAULT).strip().lower().replace("_", "-")
    if (strategy := STRATEGIES.get(name)) is None:
        raise UsageError(f"unknown strategy {config.strategy!r}; the choices are {', '.join(STRATEGIES)}")
    tiers = [models.spec_of(model, config.base_url) for model in config.models or [None]]
    critic = tiers[-1] if config.critic is None else models.spec_of(config.critic, config.base_url)
    if config.base_url and not any(isinstance(spec, str) and not models.is_embedded(spec) for spec in (*tiers, critic)):
        raise UsageError("--base-url needs the name of that server's model: add --model openai:NAME")
    if strategy.own_critic and critic != tiers[-1]:
        raise UsageError(f"in {name} one model writes and judges; for another --critic, use {DEFAULT}")
    criteria = _criteria(config, name, strategy, emit)
    if config.max_cost is not None and config.price is None:
        for spec in map(models.name_of, (*tiers, critic)):
            if price_of(spec) is None:
                raise UsageError(f"the price of {spec} is not known, so a cap on cost cannot hold; give --price IN,OUT")
    limits = _limits(config, name, strategy, 1 if config.agent or config.reviser else len(tiers), emit)
    if config.seed_seconds and not strategy.halving:
        raise UsageError("--seed-seconds sets the time of --strategy gradient; elsewhere use --max-seconds")
    seconds = 2 * config.seed_seconds if config.max_seconds is None and config.seed_seconds else config.max_seconds
    budget = Budget(rounds=limits.rounds, tokens=config.max_total_tokens, cost=config.max_cost, seconds=seconds)
    price = Price(*config.price) if config.price else None
    return ResolvedConfig(strategy, limits, budget, tiers, critic, criteria, price, *_cases(config, emit))


def _cases(config: RunConfig, emit: Emit) -> tuple[list[Case], list[Case]]:
    suite, holdout = (
        [] if path is None else load_cases(path, config.encoding, judged=config.judge is not None)
        for path in (config.suite, config.holdout)
    )
    if shared := len({case.input for case in suite} & {case.input for case in holdout}):
        emit(Notice(f"{shared} of the held-out inputs are in the suite too, where the reviser may see them."))
    return suite, holdout


def _criteria(config: RunConfig, name: str, strategy: Strategy, emit: Emit) -> list[Criterion]:
    if config.rubric is not None:
        if not strategy.needs_a_judge:
            raise UsageError(f"{name} uses no rubric; to be judged by one, use self-refine")
        return load_rubric(config.rubric)
    if strategy.search == "chain" and (config.critic is not None or not config.checks):
        return load_rubric("reasoning")
    if strategy.own_critic or (config.critic is not None and not config.feedback):
        emit(Notice("No --rubric was given, so the critic judges by the general one."))
        return load_rubric("general")
    if strategy.needs_a_judge and not (config.checks or config.suite or config.feedback or config.review):
        raise UsageError(
            "there is nothing to judge the draft with: give a --check, --schema, --rubric, --maximize, --minimize, "
            "--suite, --feedback or --review, or choose --strategy self-refine, or --strategy polish, "
            "which is unverified"
        )
    return []


def _limits(config: RunConfig, name: str, strategy: Strategy, tiers: int, emit: Emit) -> Limits:
    from_task = config.text is None and not config.paths
    usual = 1 if config.review else strategy.attempts_from_task if from_task else strategy.attempts_from_draft
    attempts = usual if config.attempts is None else config.attempts
    rounds = (
        (ROUNDS_WITH_A_PERSON if config.review else max(strategy.usual_rounds, tiers))
        if config.rounds is None
        else config.rounds
    )
    patience = strategy.patience if config.patience is None else config.patience
    if strategy.rounds and isinstance(rounds, int) and rounds not in strategy.rounds:
        asked, rounds = rounds, min(max(rounds, strategy.rounds[0]), strategy.rounds[-1])
        emit(
            Notice(
                f"{name} takes {strategy.rounds[0]} to {strategy.rounds[-1]} rounds, so {asked} is clamped to {rounds}."
            )
        )
    for what, value, least in (("rounds", rounds, 0), ("attempts", attempts, 1), ("patience", patience, 1)):
        require_count(what, value, least)
    require_count("focus", 1 if config.focus is None else config.focus, 1)
    if not strategy.restarts and from_task:
        raise UsageError(f"{name} improves a draft that exists: name a file, or choose another strategy")
    if attempts > 1 and (config.review or not strategy.restarts):
        raise UsageError(f"{'--review' if config.review else name} never starts again, so it takes no --attempts")
    _refuse_for_search(config, name, strategy, from_task=from_task)
    rules, seed = _rules(config), config.seed or 0
    return Limits(
        rounds,
        attempts,
        patience,
        config.focus,
        tiers,
        strategy.reflects,
        rules,
        strategy.search,
        seed,
        bool(config.fixers),
    )


def _rules(config: RunConfig) -> Rules:
    trim = _one_of("--trim", "auto" if config.trim is None else config.trim, get_args(Trim))
    allow = frozenset(_one_of("--allow", doubt, get_args(Doubt)) for doubt in config.allow)
    jobs = 1 if config.jobs is None else config.jobs
    require_count("jobs", jobs, 1)
    return Rules(trim, allow, tuple(config.keep), os.path.exists, jobs)


def _one_of(flag: str, given: object, choices: tuple[T, ...]) -> T:
    for choice in choices:
        if str(given).strip().lower() == choice:
            return choice
    raise UsageError(f"{flag} must be {', '.join(map(str, choices[:-1]))} or {choices[-1]}, not {given!r}")


def _refuse_for_search(config: RunConfig, name: str, strategy: Strategy, *, from_task: bool) -> None:
    require_count("seed", 0 if config.seed is None else config.seed, 0)
    chain = strategy.search == "chain"
    refusals = (
        (config.seed is not None and strategy.search != "archive", "--seed sets the draws of --strategy evolve"),
        (config.review and strategy.search != "ratchet", f"{name} chooses its own way, so it takes no --review"),
        (chain and config.fixers, f"{name} changes only its last step, so it takes no --fixer"),
        (chain and not from_task, f"{name} answers a --task, and takes no draft"),
        (
            chain and (config.agent or config.reviser),
            f"{name} asks a --model for one step at a time, and takes no agent",
        ),
        (
            chain and (config.suite or config.feedback or config.focus),
            f"{name} takes no --suite, --feedback or --focus",
        ),
    )
    if refusal := next((message for applies, message in refusals if applies), None):
        raise UsageError(refusal)
