"""Make the commands' flags from the declared options."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from cyclopts import Parameter

from burnish.batch.options import BatchOptions
from burnish.run.options.declared import CommandOptions
from burnish.run.options.declaring import Declared, Group, declared

Command = TypeVar("Command", bound=Callable[..., int])
Flags = Mapping[str, Any]
"""The flags that were given, by the names of their options."""


def _in_order_of_help() -> dict[str, Declared]:
    """Within a group, the options of a subclass come first: they name the checks and the model."""
    options = {}
    for kind in (*CommandOptions.__mro__, BatchOptions):
        own = inspect.get_annotations(kind)
        if own:
            options.update({each.name: each for each in declared(kind) if each.name in own})
    return dict(sorted(options.items(), key=lambda pair: pair[1].option.group))


OPTIONS = _in_order_of_help()


def parameter(name: str, **changes: Any) -> Parameter:
    """Describe an option to the parser. `changes` reword its declaration for one command."""
    each = OPTIONS[name]
    option = replace(each.option, **changes)
    return Parameter(
        help=f"{option.help} May be repeated." if each.repeats else option.help,
        metavar=option.metavar,
        show=bool(option.help),
        negative=option.negative or (),
        allow_leading_hyphen=option.free_text,
    )


def takes_flags(group: Group, **reworded: Mapping[str, str]) -> Callable[[Command], Command]:
    """Replace a command's `**flags` with a flag for each option up to `group`.

    `reworded` gives, by option, the `help` and `metavar` that differ here, and may name an option of a later group.
    A flag with an empty `help` is hidden.
    """

    def with_flags(command: Command) -> Command:
        signature = inspect.signature(command)
        parameters = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        for name, each in OPTIONS.items():
            if each.option.group <= group or name in reworded:
                annotation = Annotated[each.kind | None, parameter(name, **reworded.get(name, {}))]  # type: ignore[name-defined]
                keyword = inspect.Parameter.KEYWORD_ONLY
                parameters.append(inspect.Parameter(name, keyword, default=None, annotation=annotation))
        vars(command)["__signature__"] = signature.replace(parameters=parameters)
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return with_flags
