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
from burnish.run.config import Order
from burnish.strategies import DEFAULT, STRATEGIES, Strategy

T = TypeVar("T")
ROUNDS_WITH_A_PERSON = 10


@dataclass(frozen=True)
class Plan:
    strategy: Strategy
    limits: Limits
    budget: Budget
    tiers: list[object]
    critic: object
    criteria: list[Criterion]
    price: Price | None
    suite: list[Case]
    holdout: list[Case]


def plan(order: Order, emit: Emit) -> Plan:
    order.validate()
    name = str(order.strategy or DEFAULT).strip().lower().replace("_", "-")
    if (strategy := STRATEGIES.get(name)) is None:
        raise UsageError(f"unknown strategy {order.strategy!r}; the choices are {', '.join(STRATEGIES)}")
    tiers = [models.spec_of(model, order.base_url) for model in order.models or [None]]
    critic = tiers[-1] if order.critic is None else models.spec_of(order.critic, order.base_url)
    if order.base_url and not any(isinstance(spec, str) and not models.is_embedded(spec) for spec in (*tiers, critic)):
        raise UsageError("--base-url needs the name of that server's model: add --model openai:NAME")
    if strategy.own_critic and critic != tiers[-1]:
        raise UsageError(f"in {name} one model writes and judges; for another --critic, use {DEFAULT}")
    criteria = _criteria(order, name, strategy, emit)
    if order.cost is not None and order.price is None:
        for spec in map(models.name_of, (*tiers, critic)):
            if price_of(spec) is None:
                raise UsageError(f"the price of {spec} is not known, so a cap on cost cannot hold; give --price IN,OUT")
    limits = _limits(order, name, strategy, 1 if order.agent or order.reviser else len(tiers), emit)
    if order.seed_seconds and not strategy.halving:
        raise UsageError("--seed-seconds sets the time of --strategy gradient; elsewhere use --max-seconds")
    seconds = 2 * order.seed_seconds if order.seconds is None and order.seed_seconds else order.seconds
    budget = Budget(rounds=limits.rounds, tokens=order.tokens, cost=order.cost, seconds=seconds)
    price = Price(*order.price) if order.price else None
    return Plan(strategy, limits, budget, tiers, critic, criteria, price, *_cases(order, emit))


def _cases(order: Order, emit: Emit) -> tuple[list[Case], list[Case]]:
    suite, holdout = (
        [] if path is None else load_cases(path, order.encoding, judged=order.judge is not None)
        for path in (order.suite, order.holdout)
    )
    if shared := len({case.input for case in suite} & {case.input for case in holdout}):
        emit(Notice(f"{shared} of the held-out inputs are in the suite too, where the reviser may see them."))
    return suite, holdout


def _criteria(order: Order, name: str, strategy: Strategy, emit: Emit) -> list[Criterion]:
    if order.rubric is not None:
        if not strategy.needs_a_judge:
            raise UsageError(f"{name} uses no rubric; to be judged by one, use self-refine")
        return load_rubric(order.rubric)
    if strategy.search == "chain" and (order.critic is not None or not order.checks):
        return load_rubric("reasoning")
    if strategy.own_critic or (order.critic is not None and not order.feedback):
        emit(Notice("No --rubric was given, so the critic judges by the general one."))
        return load_rubric("general")
    if strategy.needs_a_judge and not (order.checks or order.suite or order.feedback or order.review):
        raise UsageError(
            "there is nothing to judge the draft with: give a --check, --schema, --rubric, --maximize, --minimize, "
            "--suite, --feedback or --review, or choose --strategy self-refine, or --strategy polish, "
            "which is unverified"
        )
    return []


def _limits(order: Order, name: str, strategy: Strategy, tiers: int, emit: Emit) -> Limits:
    from_task = order.text is None and not order.paths
    usual = 1 if order.review else strategy.attempts_from_task if from_task else strategy.attempts_from_draft
    attempts = usual if order.attempts is None else order.attempts
    rounds = (
        (ROUNDS_WITH_A_PERSON if order.review else max(strategy.usual_rounds, tiers))
        if order.rounds is None
        else order.rounds
    )
    patience = strategy.patience if order.patience is None else order.patience
    if strategy.rounds and isinstance(rounds, int) and rounds not in strategy.rounds:
        asked, rounds = rounds, min(max(rounds, strategy.rounds[0]), strategy.rounds[-1])
        emit(
            Notice(
                f"{name} takes {strategy.rounds[0]} to {strategy.rounds[-1]} rounds, so {asked} is clamped to {rounds}."
            )
        )
    for what, value, least in (("rounds", rounds, 0), ("attempts", attempts, 1), ("patience", patience, 1)):
        require_count(what, value, least)
    require_count("focus", 1 if order.focus is None else order.focus, 1)
    if not strategy.restarts and from_task:
        raise UsageError(f"{name} improves a draft that exists: name a file, or choose another strategy")
    if attempts > 1 and (order.review or not strategy.restarts):
        raise UsageError(f"{'--review' if order.review else name} never starts again, so it takes no --attempts")
    _refuse_for_search(order, name, strategy, from_task=from_task)
    rules, seed = _rules(order), order.seed or 0
    return Limits(
        rounds,
        attempts,
        patience,
        order.focus,
        tiers,
        strategy.reflects,
        rules,
        strategy.search,
        seed,
        bool(order.fixers),
    )


def _rules(order: Order) -> Rules:
    trim = _one_of("--trim", "auto" if order.trim is None else order.trim, get_args(Trim))
    allow = frozenset(_one_of("--allow", doubt, get_args(Doubt)) for doubt in order.allow)
    jobs = 1 if order.jobs is None else order.jobs
    require_count("jobs", jobs, 1)
    return Rules(trim, allow, tuple(order.keep), os.path.exists, jobs)


def _one_of(flag: str, given: object, choices: tuple[T, ...]) -> T:
    for choice in choices:
        if str(given).strip().lower() == choice:
            return choice
    raise UsageError(f"{flag} must be {', '.join(map(str, choices[:-1]))} or {choices[-1]}, not {given!r}")


def _refuse_for_search(order: Order, name: str, strategy: Strategy, *, from_task: bool) -> None:
    require_count("seed", 0 if order.seed is None else order.seed, 0)
    chain = strategy.search == "chain"
    refusals = (
        (order.seed is not None and strategy.search != "archive", "--seed sets the draws of --strategy evolve"),
        (order.review and strategy.search != "ratchet", f"{name} chooses its own way, so it takes no --review"),
        (chain and order.fixers, f"{name} changes only its last step, so it takes no --fixer"),
        (chain and not from_task, f"{name} answers a --task, and takes no draft"),
        (chain and (order.agent or order.reviser), f"{name} asks a --model for one step at a time, and takes no agent"),
        (chain and (order.suite or order.feedback or order.focus), f"{name} takes no --suite, --feedback or --focus"),
    )
    if refusal := next((message for applies, message in refusals if applies), None):
        raise UsageError(refusal)
