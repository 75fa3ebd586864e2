"""A digest of all the settings that could change a result, so that an old one is never taken for current."""

import hashlib
import inspect
import json
from contextlib import suppress
from dataclasses import MISSING, fields
from functools import partial
from pathlib import Path

from burnish import models
from burnish.checks.commands import CommandCheck
from burnish.checks.functions import FunctionCheck
from burnish.checks.scores import ScoreCheck
from burnish.order import Order
from burnish.subject import judges_of

# Where a model is served and what it costs change no answer. The task is part of each item's own digest.
_IMMATERIAL = ("base_url", "price", "task", "agent_folder", "expose", "encoding", "models", "critic")


def fingerprint(order: Order) -> str:
    """A setting at its default is left out, so that a release which adds one does not outdate every result."""
    given = {
        each.name: value
        for each in fields(order)
        if each.name not in _IMMATERIAL and (value := getattr(order, each.name)) != each.default
        if each.default is not MISSING and value != []
    }
    given["models"] = [models.name_of(models.spec_of(model, None)) for model in order.models or [None]]
    given["critic"] = order.critic and models.name_of(order.critic)
    for name in judges_of(order):
        with suppress(OSError):
            given[f"file {name}"] = hashlib.sha256(Path(name).read_bytes()).hexdigest()
    return hashlib.sha256(json.dumps(given, sort_keys=True, default=_described).encode()).hexdigest()[:12]


def _described(thing: object) -> object:
    match thing:
        case CommandCheck():
            return thing.line
        case ScoreCheck():
            return thing.source, thing.goal.maximize, thing.goal.target
        case FunctionCheck():
            return thing.function
        case partial():
            return thing.func, _plain(*thing.args, *thing.keywords.items())
        case Path():
            return str(thing)
    if (schema := getattr(thing, "documents", None)) is not None:
        return json.dumps(schema, default=str)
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
    """Those that cannot change while a program runs, and read the same in every run of it."""

    def fixed(value: object) -> bool:
        return all(map(fixed, value)) if isinstance(value, tuple) else isinstance(value, str | int | float | None)

    return [repr(value) for value in values if fixed(value)]
