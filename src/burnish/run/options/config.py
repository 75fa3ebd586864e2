"""The configuration of one run, and how it is built from the options that the user gave."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from burnish import checks as built_in
from burnish.checks.base import Check
from burnish.checks.commands.check import CommandCheck
from burnish.checks.critic.function import CriticFunction
from burnish.checks.functions import Function, FunctionCheck
from burnish.checks.prose_limits import Ban, WordLimit
from burnish.checks.scores import ScoreCheck, Scorer
from burnish.checks.suites.answering import TaskFunction
from burnish.core.budget import Budget, require_amount
from burnish.core.errors import UsageError, refuse_first
from burnish.core.points import Point
from burnish.models.options import ModelOptions
from burnish.revisers.agents.known import known_agent
from burnish.run.options.declared import Options, PlainOptions, StrPath
from burnish.run.options.declaring import declared, values_for
from burnish.text.draft import File
from burnish.workspace.confinement.policy import TRUSTED, UNCONFINED, Policy
from burnish.workspace.files.reading import codec

_BUDGET_OPTIONS = {"rounds": "rounds", "tokens": "max_total_tokens", "cost": "max_cost", "seconds": "max_seconds"}


@dataclass(frozen=True, kw_only=True)
class RunConfig(PlainOptions):
    """What the user asked for: the plain options, and the draft, checks and models that the others describe."""

    text: File | None = None
    paths: Sequence[StrPath] = ()
    within: Sequence[str] = ()
    """Limits the draft to the part of `paths` that lies in these. It makes no protected file editable."""
    name: str | None = None
    """The name of a draft that has no file, and gets none."""
    companions: Mapping[str, str] = field(default_factory=dict)
    """Files that stand beside the draft while it is checked, and may not be edited."""
    checks: Sequence[Check] = ()
    fixers: Sequence[CommandCheck] = ()
    expose: Sequence[StrPath] = ()
    source: Sequence[StrPath] = ()
    comments: Sequence[StrPath] = ()
    points: Sequence[Point] = ()
    """The feedback and the comments, once they are read. A resumed run keeps them, whatever the files now hold."""
    models: Sequence[object] = ()
    price: tuple[float, float] | None = None
    agent_folder: Path | None = None
    """Where the agent runs, if not in the current folder."""
    grade_folder: Path | None = None
    """Where the `--grade` command runs, if not in the current folder."""
    critic_function: CriticFunction | None = None
    task_function: TaskFunction | None = None
    review: bool = False
    no_write: bool = False
    first_attempt: int = 1
    """The number of the first attempt. A later one draws other samples."""
    takes_harmless: bool = False
    """Whether a draft that passes still gets one round, which keeps each edit that breaks nothing."""
    runs_own_code: bool = False
    """Nothing is revised, so the commands run only what the user wrote."""

    @property
    def has_points(self) -> bool:
        return bool(self.feedback or self.comments)

    @property
    def suite_file(self) -> StrPath | None:
        return self.suite if isinstance(self.suite, str | os.PathLike) else None

    @property
    def holdout_file(self) -> StrPath | None:
        return self.holdout if isinstance(self.holdout, str | os.PathLike) else None

    @property
    def policy(self) -> Policy:
        """What a command that runs the draft may do."""
        if self.no_sandbox:
            return UNCONFINED
        if self.runs_own_code and not self.sandbox:
            return TRUSTED
        exposed = tuple(Path(path).expanduser().absolute() for path in self.expose) if self.sandbox else None
        network = "network" in (str(kind).strip().lower() for kind in self.allow)
        return Policy(network=network, variables=frozenset(self.env), exposed=exposed)

    @property
    def model_options(self) -> ModelOptions:
        pairs = (header.partition(":") for header in self.header)
        headers = tuple((name.strip(), value.strip()) for name, _, value in pairs)
        return ModelOptions(self.base_url, self.effort, self.temperature, headers, self.api_key)

    def validate(self) -> None:
        """Raise `UsageError` for the first value, or combination of values, that cannot be meant."""
        has_draft = self.text is not None or bool(self.paths)
        is_capped = self.max_total_tokens is not None or self.max_cost is not None
        refuse_first(
            (self.text is not None and self.paths, "give either text or files, not both"),
            (
                not has_draft and not (self.task or "").strip(),
                "there is nothing to work on: name a file, give - for standard input, or give a --task",
            ),
        )
        self.validate_options()
        known = known_agent(self.agent)
        refuse_first(
            (
                (self.agent or self.reviser) and not (known or self.takes_harmless) and is_capped,
                "what an agent spends cannot be seen, so a cap on tokens or cost cannot hold; use --max-seconds",
            ),
            (
                known and not known.cost_flag and self.max_cost is not None and self.price is None,
                f"--agent {self.agent} reports tokens but no cost, so --max-cost needs --price IN,OUT",
            ),
            (
                self.reviser is not None and (self.agent or not callable(self.reviser)),
                "reviser must be a function, and cannot be combined with an agent",
            ),
            (self.since is not None and not self.paths, "--since needs files that git knows: name them"),
            (self.holdout is not None and self.suite is None, "--holdout needs a --suite"),
            ((self.task_model or self.task_function) and self.suite is None, "--task-model needs a --suite"),
            (self.grade is not None and self.suite is None, "--grade needs a --suite"),
            (self.grade is not None and self.judge is not None, "give either grade or judge, not both"),
            (self.judge is not None and self.suite is None, "judge needs a --suite"),
            (
                self.judge is not None and not callable(self.judge),
                "judge must be a function of the reply and what was expected",
            ),
        )

    def validate_options(self) -> None:
        """Raise `UsageError` for a value that cannot be meant, whatever the draft is."""
        for each in declared(PlainOptions):
            value = getattr(self, each.name)
            if each.option.validator and value is not None:
                each.option.validator(each.flag, value)
        if self.encoding is not None:
            codec(self.encoding)
        refuse_first(
            (self.sandbox and self.no_sandbox, "give either --sandbox or --no-sandbox, not both"),
            (self.expose and not self.sandbox, "--expose has no effect without --sandbox"),
            *(
                (not path.exists(), f"--expose names {path}, which does not exist")
                for path in self.policy.exposed or ()
            ),
        )


def configure(options: Options, folders: Mapping[str, Path] | None = None) -> RunConfig:
    """Build a run's configuration. `folders` says, by option, where a command runs if not in the current folder."""
    folders = folders or {}
    if options.text is not None and not isinstance(options.text, str):
        raise UsageError(f"text must be a string, not {type(options.text).__name__}")
    plain = values_for(PlainOptions, options) | _limits_in_budget(options)
    for each in declared(PlainOptions):
        if each.repeats:
            plain[each.name] = _as_list(plain[each.name])
    if callable(options.critic):
        plain |= {"critic": None, "critic_function": options.critic}
    if callable(options.task_model):
        plain |= {"task_model": None, "task_function": options.task_model}
    return RunConfig(
        **plain,
        text=None if options.text is None else File(options.text),
        paths=_as_list(options.paths),
        checks=_checks(options, folders.get("maximize") or folders.get("minimize")),
        fixers=[CommandCheck(line, folders.get("fixer")) for line in _as_list(options.fixer)],
        models=_models(options.model),
        price=read_price(options.price),
        agent_folder=folders.get("agent"),
        grade_folder=folders.get("grade"),
    )


def _as_list(value: Any) -> list[Any]:
    """Turn the value of a repeatable option into a list. It may be one value, several, or a mapping of headers."""
    if isinstance(value, str | os.PathLike):
        return [value]
    if isinstance(value, Mapping):  # headers
        return [f"{name}:{item}" for name, item in value.items()]
    return list(value)


def _models(model: object) -> Sequence[object]:
    if isinstance(model, list | tuple):
        return model
    return [] if model is None else [model]


def _limits_in_budget(options: Options) -> dict[str, Any]:
    """Return the limits that only `budget` gives, under the names of their options."""
    if options.budget is None:
        return {}
    if not isinstance(options.budget, Budget):
        raise UsageError(f"budget must be a Budget, not {type(options.budget).__name__}")
    limits = {}
    for limit, name in _BUDGET_OPTIONS.items():
        value = getattr(options.budget, limit)
        if getattr(options, name) is None:
            limits[name] = value
        elif value != getattr(Budget(), limit):
            raise UsageError(f"give the limit on {limit} either by itself or in the budget, not both")
    return limits


def _checks(options: Options, score_folder: Path | None) -> list[Check]:
    if isinstance(options.checks, str) or not isinstance(options.checks, Iterable):
        raise UsageError("checks must be a list, such as [my_function, checks.command('codespell {files}')]")
    checks = []
    if options.schema is not None:
        checks.append(built_in.schema(options.schema))
    checks += map(_as_check, options.checks)
    if options.max_words is not None:
        checks.append(WordLimit(options.max_words))
    if terms := _as_list(options.ban):
        checks.append(Ban(terms))
    return checks + score_checks(options.maximize, options.minimize, options.target, score_folder)


def _as_check(check: Check | Function) -> Check:
    if isinstance(check, Check):
        return check
    if not callable(check):
        raise UsageError(f"{check!r} is not a check; give a function, or checks.command(...) for a command")
    return FunctionCheck(check)


def score_checks(
    maximize: str | Scorer | None, minimize: str | Scorer | None, target: float | None, folder: Path | None = None
) -> list[Check]:
    """Return the check of the score, or none where no score was asked for."""
    if maximize is not None and minimize is not None:
        raise UsageError("give either --maximize or --minimize, not both")
    source = minimize if maximize is None else maximize
    if target is not None and (source is None or not isinstance(target, int | float) or not math.isfinite(target)):
        raise UsageError("--target must be a finite number, and needs --maximize or --minimize")
    if source is None:
        return []
    scorer = source if callable(source) else CommandCheck(source, folder)
    return [ScoreCheck(scorer, maximize=minimize is None, target=target)]


def read_price(price: str | Sequence[float] | None) -> tuple[float, float] | None:
    """Read the dollars for a million tokens in and out, from "IN,OUT" or a pair."""
    if price is None:
        return None
    amounts = price.split(",") if isinstance(price, str) else price
    try:
        read, written = (float(str(amount).strip().lstrip("$")) for amount in amounts)
    except (ValueError, TypeError):
        raise UsageError(
            f"--price takes dollars for a million tokens in and out, such as 0.25,2; not {price!r}"
        ) from None
    require_amount("a price", read)
    require_amount("a price", written)
    return read, written
