"""A digest of all the settings that could change a result, so that an old one is never taken for current."""

import hashlib
import inspect
import json
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from burnish import models
from burnish.checks.base import RecordCheck
from burnish.checks.commands.check import CommandCheck
from burnish.checks.functions import FunctionCheck
from burnish.checks.prose_limits import Ban
from burnish.checks.scores import ScoreCheck
from burnish.run.inputs import judges_of, sources_of
from burnish.run.options.config import RunConfig
from burnish.run.options.declared import PlainOptions
from burnish.run.options.declaring import declared
from burnish.run.options.serialize import optional_keys
from burnish.store.forms import Form

_LEFT_OUT = (
    *(each.name for each in declared(PlainOptions) if not each.option.changes_result),
    *("price", "agent_folder", "grade_folder", "api_key"),  # these change no result either
    *("text", "task", "companions"),  # these are in each item's own digest
    *("models", "critic"),  # `fingerprint` adds their names
)
SETTINGS = Form(RunConfig, *optional_keys(without=_LEFT_OUT), unstored=_LEFT_OUT)
"""The settings that are hashed. Defaults are left out, so a release that adds a setting outdates no result."""


def fingerprint(config: RunConfig) -> str:
    allow = [kind for kind in config.allow if kind != "network"]
    task_model = config.task_model and models.name_of(config.task_model)
    given = SETTINGS.write(replace(config, allow=allow, task_model=task_model))
    given["models"] = [models.name_of(models.spec_of(model, None)) for model in config.models or [None]]
    given["critic"] = config.critic and models.name_of(config.critic)
    for name in judges_of(config):
        with suppress(OSError):
            given[f"file {name}"] = hashlib.sha256(Path(name).read_bytes()).hexdigest()
    for name, file in sources_of(config, lambda event: None).items():
        given[f"source {name}"] = file.digest.hex()
    return hashlib.sha256(json.dumps(given, sort_keys=True, default=_described).encode()).hexdigest()[:12]


def _described(thing: object) -> object:
    """Describe a setting that is not plain data."""
    match thing:
        case CommandCheck():
            return thing.line
        case ScoreCheck():
            return thing.source, thing.goal.maximize, thing.goal.target
        case Ban():
            return "ban", thing.terms
        case FunctionCheck():
            return thing.function
        case RecordCheck():
            return json.dumps(thing.documents, default=str) + thing.code
        case partial():
            return thing.func, _plain(*thing.args, *thing.keywords.items())
        case Path():
            return str(thing)
    return _foreign(thing)


def _foreign(thing: object) -> object:
    """Describe a function by its code and constants, and any other object by its class and fields."""
    if not inspect.isfunction(thing):
        return type(thing).__qualname__, _plain(*getattr(thing, "__dict__", {}).items())
    # A limit is as often a constant beside the function as a figure in it.
    around = inspect.getclosurevars(thing)
    constants = _plain(*around.nonlocals.items(), *around.globals.items(), thing.__defaults__)
    try:
        return inspect.getsource(thing), constants
    except OSError:
        return thing.__code__.co_code.hex(), thing.__code__.co_names, _plain(*thing.__code__.co_consts), constants


def _plain(*values: object) -> list[str]:
    """Describe the values that cannot change while a program runs, and read the same in every run of it."""

    def fixed(value: object) -> bool:
        return all(map(fixed, value)) if isinstance(value, tuple) else isinstance(value, str | int | float | None)

    return [repr(value) for value in values if fixed(value)]
