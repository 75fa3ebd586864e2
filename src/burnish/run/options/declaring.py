"""How an option is declared. Its flag, its settings key, its stored form and its line in the docs follow from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
Validator = Callable[[str, Any], object]
"""Checks an option: given its flag, without the dashes, and a value, it raises `UsageError` if that is invalid."""


class Group(IntEnum):
    """The groups of flags. A command takes one group, and all those before it."""

    OUTPUT = 0
    SPENDING = 1
    CHECKING = 2
    REVISING = 3
    BATCH = 4


@dataclass(frozen=True)
class Option:
    help: str
    metavar: str | None = None
    group: Group = Group.REVISING
    validator: Validator | None = None
    free_text: bool = False
    """Its value is the user's own text, which may begin with a dash."""
    negative: str | None = None
    """The flag that turns a switch off again."""
    is_path: bool = False
    """In a settings file, its value is relative to that file."""
    unsafe_setting: str | None = None
    """If set, no settings file may set the option. The text says what a repository could otherwise do with it."""
    changes_result: bool = True
    """Whether the option can affect a result. If not, changing it leaves a batch's finished results current."""
    secret: bool = False
    """Its value is never stored."""


def option(default: T, help: str, metavar: str | None = None, group: Group = Group.REVISING, **details: Any) -> T:
    """Declare a dataclass field as an option. A default of False makes a switch, and one of () a flag that repeats."""
    return field(default=default, metadata={"option": Option(help, metavar, group, **details)})


@dataclass(frozen=True)
class Declared:
    """An option with its field's name, default and type."""

    name: str
    default: object
    annotation: object
    option: Option

    @property
    def flag(self) -> str:
        return self.name.replace("_", "-")

    @property
    def repeats(self) -> bool:
        return self.default == ()

    @property
    def kind(self) -> type:
        """The type of its value on the command line and in a settings file."""
        if self.repeats:
            return list[str]
        for kind in (bool, int, float):
            if self.annotation in (kind, kind | None):
                return kind
        return str


@cache
def declared(options: type) -> Sequence[Declared]:
    """List the options of a dataclass, those that it inherits included."""
    return [
        Declared(each.name, each.default, each.type, each.metadata["option"])
        for each in fields(options)
        if "option" in each.metadata
    ]


def values_for(options: type, source: object) -> dict[str, Any]:
    """Return the values that `source` has for the fields of the dataclass `options`."""
    return {each.name: getattr(source, each.name) for each in fields(options)}
