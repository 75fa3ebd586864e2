"""What a run works on: its draft, the files that judge it, and where the result belongs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from burnish.checks.scores import command_of
from burnish.core.errors import UsageError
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
    """The starting draft, which is None where a first one is to be written, and what may be edited."""

    start: Draft | None
    name: str | None
    """The name of a draft that has no file yet."""
    scope: Scope


def command_lines(config: RunConfig) -> list[tuple[str, Path]]:
    """List every command that the run may start, with the folder that it runs in."""
    commands = [(command.line, command.folder) for command in filter(None, map(command_of, config.checks))]
    commands += [(fixer.line, fixer.folder) for fixer in config.fixers]
    if config.agent:
        commands.append((config.agent, config.agent_folder))
    return [(line, folder or Path.cwd()) for line, folder in commands]


def judges_of(config: RunConfig) -> list[str]:
    """List the scripts, tests, schemas and rubrics that the draft is judged by."""
    in_commands = [path for line in command_lines(config) for path in judges_named(*line)]
    of_checks = [getattr(check, "file", None) for check in config.checks]
    paths = [*in_commands, config.rubric, config.suite, config.holdout, *of_checks]
    return [os.path.relpath(path) for path in paths if path]


def destination_for(config: RunConfig, inputs: Inputs) -> Destination | None:
    """Return where the result is to be written, or None for a text that has no file."""
    if not config.paths and config.output is None:
        return None
    names = list(inputs.start.files) if inputs.start and config.paths else [inputs.name or ""]
    return destination(Path.cwd(), config.output, names, inputs.scope.folders)


def read_inputs(config: RunConfig, stored: Draft | None, emit: Emit) -> Inputs:
    """Read the starting draft. A resumed run starts from the `stored` one instead."""
    scope = Scope(Path.cwd(), *named(config.paths), config.protect, judges_of(config), config.within)
    if config.paths:
        start = stored or read_draft(scope, config.encoding, emit)
        if config.suite and len(start.files) != 1:
            raise UsageError(f"--suite refines one file, and this draft has {len(start.files):,}")
        return Inputs(start, None, scope)
    name = config.name if config.output is None else os.path.relpath(config.output)
    if config.text is None:
        return Inputs(None, name, scope)
    return Inputs(stored or Draft({name or name_for(config.text.text): config.text}), name, scope)


def caveats(config: RunConfig, start: Draft) -> Iterator[str]:
    """Yield the warnings that the user should read before the run begins."""
    wide = [path for path, file in start.files.items() if file.encoding.startswith(("utf-16", "utf-32"))]
    if wide and any(map(command_of, config.checks)):
        yield f"{wide[0]} is {start.files[wide[0]].encoding}. Many checkers pass such a file without reading it."
    if config.sandbox and config.agent:
        yield "--sandbox confines the checks. The agent needs its network and its keys, and is not confined."
    for phrase in config.keep:
        if start.files and not any(occurrences(phrase, file.text) for file in start.files.values()):
            yield f'--keep "{phrase}" protects nothing: it is not in the draft.'
