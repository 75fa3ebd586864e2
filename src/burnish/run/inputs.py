"""What an order is about: its draft, the files that judge it, and where the result belongs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from burnish.checks.scores import command_of
from burnish.core.events import Emit
from burnish.run.config import RunConfig
from burnish.text.draft import Draft, occurrences
from burnish.text.file_types import name_for
from burnish.workspace.command_files import judges_named
from burnish.workspace.reading import named, read_draft
from burnish.workspace.scope import Scope
from burnish.workspace.writing import Destination, destination


@dataclass(frozen=True)
class Inputs:
    """What is worked on."""

    start: Draft | None
    name: str | None
    """Of a draft that has no file yet."""
    scope: Scope


def command_lines(config: RunConfig) -> list[tuple[str, Path]]:
    """Every command that it may run, with the folder that it runs in."""
    commands = [(command.line, command.folder) for command in filter(None, map(command_of, config.checks))]
    commands += [(fixer.line, fixer.folder) for fixer in config.fixers]
    commands += [(config.agent, config.agent_folder)] if config.agent else []
    return [(line, folder or Path.cwd()) for line, folder in commands]


def judges_of(config: RunConfig) -> list[str]:
    """The scripts, tests, schemas and rubrics that it judges by."""
    named = config.rubric, config.suite, config.holdout, *(getattr(check, "file", None) for check in config.checks)
    paths = *(path for line in command_lines(config) for path in judges_named(*line)), *filter(None, named)
    return [os.path.relpath(path) for path in paths]


def destination_for(config: RunConfig, inputs: Inputs) -> Destination | None:
    names = list(inputs.start.files) if inputs.start and config.paths else [inputs.name or ""]
    return (
        destination(Path.cwd(), config.output, names, inputs.scope.folders)
        if config.paths or config.output is not None
        else None
    )


def read_inputs(config: RunConfig, stored: Draft | None, emit: Emit) -> Inputs:
    scope = Scope(Path.cwd(), *named(config.paths), config.protect, judges_of(config), config.within)
    if config.paths:
        return Inputs(stored or read_draft(scope, config.encoding, emit), None, scope)
    name = config.name if config.output is None else os.path.relpath(config.output)
    start = None if config.text is None else stored or Draft({name or name_for(config.text.text): config.text})
    return Inputs(start, name, scope)


def caveats(config: RunConfig, start: Draft) -> Iterator[str]:
    wide = [path for path, file in start.files.items() if file.encoding.startswith(("utf-16", "utf-32"))]
    if wide and any(map(command_of, config.checks)):
        yield f"{wide[0]} is {start.files[wide[0]].encoding}. Many checkers pass such a file without reading it."
    if config.sandbox and config.agent:
        yield "--sandbox confines the checks. The agent needs its network and its keys, and is not confined."
    for phrase in config.keep if start.files else ():
        if not any(occurrences(phrase, file.text) for file in start.files.values()):
            yield f'--keep "{phrase}" protects nothing: it is not in the draft.'
