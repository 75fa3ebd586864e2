"""Check the types of the library's keyword arguments, and raise a `UsageError` that names the wrong one.

The CLI needs none of this, since its parser gives each flag the right type.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from types import UnionType
from typing import Any

from burnish.core.errors import UsageError
from burnish.run.options.declared import Options
from burnish.run.options.declaring import Declared, declared

Kind = tuple[Callable[[Any], bool], str]
"""A test of a value, and what it must be, in words."""


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_model(value: object) -> bool:
    return isinstance(value, str) or hasattr(value, "model_name")


def _one_or_many(is_one: Callable[[object], bool]) -> Callable[[object], bool]:
    """Make a test that accepts one value or a collection. An iterator is not looked into, as that would use it up."""

    def holds(value: object) -> bool:
        if isinstance(value, list | tuple | set | frozenset):
            return all(map(is_one, value))
        return is_one(value) or (isinstance(value, Iterable) and not isinstance(value, bytes | Mapping))

    return holds


_FUNCTION: Kind = callable, "a function"
_PATHS: Kind = _one_or_many(_is_path), "a path, or a list of paths"
_TEXTS: Kind = _one_or_many(lambda value: isinstance(value, str)), "a string, or a list of strings"
_SCORE: Kind = (lambda value: isinstance(value, str) or callable(value)), "a command line or a function"
_CASES: Kind = (lambda value: _is_path(value) or isinstance(value, list | tuple)), "a file of cases, or a list of them"
_MODEL_OR_FUNCTION: Kind = (
    lambda value: _is_model(value) or callable(value),
    "a model's name, a pydantic-ai model or a function",
)
_BY_NAME: dict[str, Kind] = {
    **dict.fromkeys(("reviser", "judge", "on_event", "review"), _FUNCTION),
    **dict.fromkeys(("paths", "source", "expose"), _PATHS),
    **dict.fromkeys(("maximize", "minimize"), _SCORE),
    "model": (
        _one_or_many(lambda value: value is None or _is_model(value)),
        "a name or a pydantic-ai model, or a list",
    ),
    **dict.fromkeys(("critic", "task_model"), _MODEL_OR_FUNCTION),
    **dict.fromkeys(("suite", "holdout"), _CASES),
    "api_key": (lambda value: isinstance(value, str) and bool(value.strip()), "a string that is not blank"),
    "rubric": (lambda value: _is_path(value) or isinstance(value, list | tuple), "a file, a name or a list"),
    "schema": (
        lambda value: _is_path(value) or isinstance(value, Mapping | UnionType) or callable(value),
        "a file, a mapping or a Pydantic model",
    ),
    "header": (lambda value: isinstance(value, Mapping) or _TEXTS[0](value), "a mapping, or a list of NAME:VALUE"),
    "price": (lambda value: isinstance(value, str | list | tuple), "two numbers, for a million tokens in and out"),
    "store": (lambda value: isinstance(value, int) or _is_path(value), "True or a folder"),
}


def _kind_of(option: Declared) -> Kind:
    if option.repeats:
        return _TEXTS
    if option.kind is bool:
        return (lambda value: isinstance(value, int)), "True or False"
    if option.kind is int:
        return (lambda value: _is_number(value) and isinstance(value, int) and value >= 0), "a whole number, 0 or more"
    if option.kind is float:
        return (lambda value: _is_number(value) and (not value < 0 or option.name == "target")), "a number, 0 or more"
    if option.option.is_path:
        return _is_path, "a path"
    return (lambda value: isinstance(value, str)), "a string"


def require_right_kinds(arguments: Options) -> None:
    declaring: type = type(arguments)
    options = {each.name: each for each in declared(declaring)}
    for field in fields(arguments):
        name, value = field.name, getattr(arguments, field.name)
        if value is field.default:
            continue
        kind = _BY_NAME.get(name) or (_kind_of(options[name]) if name in options else None)
        if kind is None or (value is None and (field.default != () or name == "model")):
            continue
        is_right, wanted = kind
        if not is_right(value):
            shown = type(value).__name__ if name in ("header", "api_key") else f"{value!r:.60}"
            raise UsageError(f"{name} must be {wanted}, not {shown}")
