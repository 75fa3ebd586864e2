"""Combine a run's config with its strategy's defaults, and refuse the options that do not go together."""

import os
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar, get_args

from burnish import models
from burnish.checks.critic.rubrics import AUTO, Criterion, is_named, load_rubric
from burnish.checks.suites.cases import Case, load_cases
from burnish.checks.suites.grading import is_command
from burnish.core.budget import Budget, require_count
from burnish.core.chat import Price
from burnish.core.decision import Doubt, Rules, Trim
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Notice
from burnish.core.search.base import Search
from burnish.core.stopping import Limits
from burnish.models.prices import price_of
from burnish.run.options.config import RunConfig
from burnish.run.options.declared import Cases
from burnish.strategies import DEFAULT, STRATEGIES, Strategy, find_strategy
from burnish.text.draft import Draft
from burnish.text.file_types import is_data
from burnish.text.formats import is_document, is_mostly_documents
from burnish.text.formats.links import Outside
from burnish.workspace.files.references import linking_pages

T = TypeVar("T")
ROUNDS_WITH_A_PERSON = 10


@dataclass(frozen=True)
class ResolvedConfig:
    """A config with every default filled in, and its rubric and cases loaded."""

    strategy: Strategy
    limits: Limits
    budget: Budget
    tiers: list[object]
    """The models that revise, the weakest first."""
    critic: object
    criteria: list[Criterion]
    price: Price | None
    suite: list[Case]
    holdout: list[Case]


def resolve(config: RunConfig, emit: Emit) -> ResolvedConfig:
    """Fill in the defaults. Raises `UsageError` for a config that cannot be run."""
    config.validate()
    name, strategy = find_strategy(config.strategy)
    tiers, critic = models_of(config)
    if strategy.own_critic and (critic != tiers[-1] or config.critic_function):
        raise UsageError(f"in {name} one model writes and judges; for another --critic, use {DEFAULT}")
    criteria = _criteria(config, name, strategy, emit)
    is_judged = criteria or is_named(config.rubric, AUTO)
    needs_critic = (is_judged and not config.critic_function) or (config.has_points and not config.review)
    if needs_critic and not _names_a_model(config):
        raise UsageError(
            "a rubric or feedback needs a critic, and the embedded model misses most faults. Name a stronger one with "
            "--model, --critic or BURNISH_MODEL, or give --model local to use it all the same"
        )
    tier_count = 1 if config.agent or config.reviser else len(tiers)
    limits = _limits(config, name, strategy, tier_count, emit)
    budget = Budget(
        rounds=limits.rounds, tokens=config.max_total_tokens, cost=config.max_cost, seconds=_seconds(config, strategy)
    )
    suite, holdout = _cases(config, emit)
    return ResolvedConfig(
        strategy=strategy,
        limits=limits,
        budget=budget,
        tiers=tiers,
        critic=critic,
        criteria=criteria,
        price=Price(*config.price) if config.price else None,
        suite=suite,
        holdout=holdout,
    )


def models_of(config: RunConfig) -> tuple[list[object], object]:
    """The models that revise, and the critic."""
    tiers = [models.spec_of(model, config.base_url) for model in config.models or [None]]
    critic = tiers[-1] if config.critic is None else models.spec_of(config.critic, config.base_url)
    specs = [*tiers, critic, *([models.spec_of(config.task_model, config.base_url)] if config.task_model else [])]
    providers = {spec.partition(":")[0] for spec in specs if isinstance(spec, str) and not models.is_embedded(spec)}
    if config.api_key and not providers:
        raise UsageError("api_key is for a hosted model that is given by name: add model='PROVIDER:NAME'")
    if config.api_key and len(providers) > 1 and not config.base_url:
        raise UsageError(f"api_key would go to both {' and '.join(sorted(providers))}; set each provider's variable")
    if config.base_url and not providers:
        raise UsageError("--base-url needs the name of that server's model: add --model openai:NAME")
    if (config.header or config.effort) and all(models.is_embedded(models.name_of(spec)) for spec in specs):
        raise UsageError("--effort and --header are for a hosted model: add --model PROVIDER:NAME")
    if config.probe and not _names_a_model(config):
        raise UsageError("--probe needs a model to write the probes. Name a strong one with --model or BURNISH_MODEL")
    if config.max_cost is not None and config.price is None:
        _require_known_prices(specs)
    return tiers, critic


def _names_a_model(config: RunConfig) -> bool:
    return bool(config.models or config.critic or os.environ.get("BURNISH_MODEL"))


def _require_known_prices(specs: list[object]) -> None:
    for spec in map(models.name_of, specs):
        if price_of(spec) is None:
            raise UsageError(f"the price of {spec} is not known, so a cap on cost cannot hold; give --price IN,OUT")


def _seconds(config: RunConfig, strategy: Strategy) -> float | None:
    """The cap on time."""
    if config.seed_seconds and not strategy.halving:
        raise UsageError("--seed-seconds sets the time of --strategy gradient; elsewhere use --max-seconds")
    if config.max_seconds is None and config.seed_seconds:
        return 2 * config.seed_seconds
    return config.max_seconds


def _cases(config: RunConfig, emit: Emit) -> tuple[list[Case], list[Case]]:
    """The suite's cases, and the held-out ones."""

    def load(given: Cases | None, name: str) -> list[Case]:
        if given is None:
            return []
        return load_cases(given, name, config.encoding, judged=config.judge is not None or is_command(config.grade))

    suite, holdout = load(config.suite, "suite"), load(config.holdout, "holdout")
    shared = {case.input for case in suite} & {case.input for case in holdout}
    if shared:
        emit(Notice(f"{len(shared)} of the held-out inputs are in the suite too, where the reviser may see them."))
    return suite, holdout


def _has_a_judge(config: RunConfig) -> bool:
    return bool(config.checks or config.suite or config.has_points or config.review)


def with_default_rubric(config: RunConfig, start: Draft | None) -> RunConfig:
    """Have criteria written for documents that are given a model, and nothing to judge them by."""
    _, strategy = find_strategy(config.strategy)
    is_unjudged = config.rubric is None and not (_has_a_judge(config) or config.critic_function)
    wants_one = is_unjudged and strategy.needs_a_judge and not strategy.search.default_rubric and _names_a_model(config)
    is_fit = start and start.files and is_mostly_documents(start) and not Path(AUTO).is_file()
    return replace(config, rubric=AUTO) if wants_one and is_fit else config


def _criteria(config: RunConfig, name: str, strategy: Strategy, emit: Emit) -> list[Criterion]:
    """The rubric that a critic judges by. It is empty where no critic judges."""
    if config.rubric is not None:
        if not strategy.needs_a_judge:
            raise UsageError(f"{name} uses no rubric; to be judged by one, use self-refine")
        if not config.source and any(is_named(config.rubric, each) for each in ("faithful", "translation")):
            raise UsageError(f"--rubric {config.rubric} compares the draft with its sources: give a --source")
        if is_named(config.rubric, AUTO) and config.critic_function:
            raise UsageError("--rubric auto needs a model as the critic, and not a function")
        return [] if is_named(config.rubric, AUTO) else load_rubric(config.rubric)
    if config.critic_function:
        return []
    if strategy.search.default_rubric and (config.critic is not None or not config.checks):
        return load_rubric(strategy.search.default_rubric)
    if strategy.own_critic or (config.critic is not None and not (config.has_points or config.probe)):
        emit(Notice("No --rubric was given, so the critic judges by the general one."))
        return load_rubric("general")
    if strategy.needs_a_judge and not _has_a_judge(config):
        raise UsageError(f"there is nothing to judge the draft with. {_next_step(config)}")
    return []


def _next_step(config: RunConfig) -> str:
    names = [os.fspath(path) for path in config.paths]
    if not names:
        return "Give a --check, a --schema, a --rubric or --feedback"
    if all(is_document(name, "") for name in names):
        return "Name a strong model with --model PROVIDER:NAME, and it will write a rubric to judge by"
    if all(map(is_data, names)):
        return "Give the JSON Schema that it must meet, with --schema FILE"
    return "Run `burnish init`, which finds this project's tests and linters, and then run this again"


def _limits(config: RunConfig, name: str, strategy: Strategy, tiers: int, emit: Emit) -> Limits:
    from_task = config.text is None and not config.paths
    if config.review:
        usual_attempts, usual_rounds = 1, ROUNDS_WITH_A_PERSON
    else:
        usual_attempts = strategy.attempts_from_task if from_task else strategy.attempts_from_draft
        usual_rounds = max(strategy.usual_rounds, tiers)
    rounds = _clamped(_given_or(config.rounds, usual_rounds), name, strategy, emit)
    attempts = _given_or(config.attempts, usual_attempts)
    patience = _given_or(config.patience, strategy.patience)
    seed = _given_or(config.seed, 0)
    require_count("rounds", rounds, 0)
    require_count("attempts", attempts, 1)
    require_count("patience", patience, 1)
    require_count("focus", _given_or(config.focus, 1), 1)
    if not strategy.restarts and from_task:
        raise UsageError(f"{name} improves a draft that exists: name a file, or choose another strategy")
    if attempts > 1 and (config.review or not strategy.restarts):
        raise UsageError(f"{'--review' if config.review else name} never starts again, so it takes no --attempts")
    require_count("seed", seed, 0)
    _refuse_for_search(config, name, strategy.search, from_task=from_task)
    return Limits(
        rounds=rounds,
        attempts=attempts,
        patience=patience,
        focus=config.focus,
        tiers=tiers,
        reflect=strategy.reflects,
        rules=rules_of(config),
        seed=seed,
        fixers=bool(config.fixers),
    )


def _given_or(given: T | None, default: T) -> T:
    return default if given is None else given


def _clamped(rounds: int, name: str, strategy: Strategy, emit: Emit) -> int:
    """Clamp `rounds` to what the strategy allows, with a notice. A non-integer is left for the caller to refuse."""
    most = strategy.most_rounds
    if most is None or not isinstance(rounds, int) or rounds <= most:
        return rounds
    emit(Notice(f"{name} takes 1 to {most} rounds, so {rounds} is clamped to {most}."))
    return most


def rules_of(config: RunConfig) -> Rules:
    trim = _one_of("--trim", _given_or(config.trim, "auto"), get_args(Trim))
    allow = frozenset(_one_of("--allow", doubt, get_args(Doubt)) for doubt in config.allow)
    if config.review:  # the person sees each hunk, and settles the doubts
        allow |= {"deletions", "facts"}
    jobs = _given_or(config.jobs, 1)
    require_count("jobs", jobs, 1)
    is_in_place = config.paths and config.output is None
    outside = Outside(os.path.exists, cache(partial(linking_pages, Path.cwd())) if is_in_place else dict)
    return Rules(
        trim, allow, tuple(config.keep), outside, jobs, config.takes_harmless, strict=config.strict, probe=config.probe
    )


def _one_of(flag: str, given: object, choices: tuple[T, ...]) -> T:
    for choice in choices:
        if str(given).strip().lower() == choice:
            return choice
    raise UsageError(f"{flag} must be {', '.join(map(str, choices[:-1]))} or {choices[-1]}, not {given!r}")


def _refuse_for_search(config: RunConfig, name: str, search: Search, *, from_task: bool) -> None:
    """Refuse the options that the search does not take."""
    if config.seed is not None and not search.takes_seed:
        seeded = [other for other, strategy in STRATEGIES.items() if strategy.search.takes_seed]
        raise UsageError(f"--seed sets the draws of --strategy {' or '.join(seeded)}")
    if config.review and not search.takes_review:
        raise UsageError(f"{name} chooses its own way, so it takes no --review")
    if config.fixers and not search.takes_fixer:
        because = " changes only its last step, so it" if search.stepwise else ""
        raise UsageError(f"{name}{because} takes no --fixer")
    if not from_task and not search.takes_draft:
        raise UsageError(f"{name} answers a --task, and takes no draft")
    if search.stepwise and (config.agent or config.reviser):
        raise UsageError(f"{name} asks a --model for one step at a time, and takes no agent")
    if search.stepwise and (config.suite or config.has_points or config.focus):
        raise UsageError(f"{name} takes no --suite, --feedback, --comments or --focus")
