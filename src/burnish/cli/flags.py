"""Make the commands' flags from the declared options."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from cyclopts import Group as Heading
from cyclopts import Parameter

from burnish.batch.options import BatchOptions
from burnish.run.options.declared import CommandOptions
from burnish.run.options.declaring import Group, declared

Command = TypeVar("Command", bound=Callable[..., int])
Flags = Mapping[str, Any]
"""The flags that were given, by the names of their options."""


COMMON = "Common options"
_TOPICS = {
    COMMON: "check feedback comments rubric model task source output no_write max_cost json",
    "Batches": "field whole_row limit concurrency retry_failed filename baseline ray "
    "max_item_tokens max_item_cost max_item_seconds",
    "Code": "fixer agent agent_timeout probe protect since commit",
    "Documents": "max_words ban keep review author annotate",
    "Records, scores and prompts": "schema arithmetic maximize minimize target suite holdout task_model grade",
    "What counts, and what is kept": "strict ignore allow trim",
    "Files and checks": "encoding jobs check_timeout env sandbox expose no_sandbox",
    "More caps": "max_total_tokens max_seconds max_output_tokens price",
    "Models": "critic base_url header effort temperature",
    "The loop": "strategy rounds attempts patience focus playbook seed seed_seconds shared_context",
}
"""The headings of `--help`, each with its options in order."""
HEADINGS = {title: Heading(title, sort_key=number) for number, title in enumerate(_TOPICS, 1)}
_HEADING_OF = {name: HEADINGS[title] for title, names in _TOPICS.items() for name in names.split()}
_DECLARED = sorted((*declared(CommandOptions), *declared(BatchOptions)), key=lambda one: [*_HEADING_OF].index(one.name))
OPTIONS = {each.name: each for each in _DECLARED}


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
        group=_HEADING_OF[name],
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
