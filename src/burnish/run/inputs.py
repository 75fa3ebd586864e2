"""What an order is about: its draft, the files that judge it, and where the result belongs."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from burnish.checks.scores import command_of
from burnish.core.events import Emit
from burnish.run.config import Order
from burnish.text.draft import Draft, occurrences
from burnish.text.file_types import name_for
from burnish.workspace.naming import judges_named
from burnish.workspace.reading import named, read_draft
from burnish.workspace.scope import Scope
from burnish.workspace.writing import Destination, destination


@dataclass(frozen=True)
class Subject:
    """What is worked on."""

    start: Draft | None
    name: str | None
    """Of a draft that has no file yet."""
    scope: Scope


def command_lines(order: Order) -> list[tuple[str, Path]]:
    """Every command that it may run, with the folder that it runs in."""
    commands = [(command.line, command.folder) for command in filter(None, map(command_of, order.checks))]
    commands += [(fixer.line, fixer.folder) for fixer in order.fixers]
    commands += [(order.agent, order.agent_folder)] if order.agent else []
    return [(line, folder or Path.cwd()) for line, folder in commands]


def judges_of(order: Order) -> list[str]:
    """The scripts, tests, schemas and rubrics that it judges by."""
    named = order.rubric, order.suite, order.holdout, *(getattr(check, "file", None) for check in order.checks)
    paths = *(path for line in command_lines(order) for path in judges_named(*line)), *filter(None, named)
    return [os.path.relpath(path) for path in paths]


def destination_for(order: Order, subject: Subject) -> Destination | None:
    names = list(subject.start.files) if subject.start and order.paths else [subject.name or ""]
    return (
        destination(Path.cwd(), order.output, names, subject.scope.folders)
        if order.paths or order.output is not None
        else None
    )


def subject_of(order: Order, stored: Draft | None, emit: Emit) -> Subject:
    scope = Scope(Path.cwd(), *named(order.paths), order.protect, judges_of(order), order.within)
    if order.paths:
        return Subject(stored or read_draft(scope, order.encoding, emit), None, scope)
    name = order.name if order.output is None else os.path.relpath(order.output)
    start = None if order.text is None else stored or Draft({name or name_for(order.text.text): order.text})
    return Subject(start, name, scope)


def caveats(order: Order, start: Draft) -> Iterator[str]:
    wide = [path for path, file in start.files.items() if file.encoding.startswith(("utf-16", "utf-32"))]
    if wide and any(map(command_of, order.checks)):
        yield f"{wide[0]} is {start.files[wide[0]].encoding}. Many checkers pass such a file without reading it."
    if order.sandbox and order.agent:
        yield "--sandbox confines the checks. The agent needs its network and its keys, and is not confined."
    for phrase in order.keep if start.files else ():
        if not any(occurrences(phrase, file.text) for file in start.files.values()):
            yield f'--keep "{phrase}" protects nothing: it is not in the draft.'
