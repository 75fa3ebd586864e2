"""What a run works on: its draft, the files that judge it, and where the result belongs."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from burnish.checks.base import record_checks
from burnish.checks.scores import ScoreCheck, command_of
from burnish.checks.suites.grading import is_command
from burnish.core.errors import UsageError
from burnish.core.events import Emit, Notice
from burnish.run.options.config import RunConfig
from burnish.run.options.declared import StrPath
from burnish.text.draft import Draft, File, occurrences
from burnish.text.file_types import name_for
from burnish.text.packaged import kind_of
from burnish.text.packaged.notebook import Notebook
from burnish.text.packaged.word import WordFile
from burnish.workspace.command_files import judges_named
from burnish.workspace.copy.work_copy import is_shown_as_utf8
from burnish.workspace.files.reading import (
    file_of,
    file_of_text,
    is_open_in_an_editor,
    named,
    read_draft,
    unread_beside,
)
from burnish.workspace.files.references import References
from burnish.workspace.files.scope import Scope
from burnish.workspace.files.sources import read_sources
from burnish.workspace.files.writing import Destination, destination
from burnish.workspace.project import project_root

MOST_NAMED = 3


@dataclass(frozen=True)
class Inputs:
    """The starting draft, which is None where a first one is to be written, and what may be edited."""

    start: Draft | None
    name: str | None
    """The name of a draft that has no file yet."""
    scope: Scope
    unread: Mapping[str, str] = field(default_factory=dict)
    """The folders' files that Burnish cannot read, each with why. Only commands can judge them."""


def command_lines(config: RunConfig) -> list[tuple[str, Path]]:
    """List every command that the run may start, with the folder that it runs in."""
    commands = [(command.line, command.folder) for command in filter(None, map(command_of, config.checks))]
    commands += [(fixer.line, fixer.folder) for fixer in config.fixers]
    if config.grade and is_command(config.grade):
        commands.append((config.grade, config.grade_folder))
    if config.agent:
        commands.append((config.agent, config.agent_folder))
    return [(line, folder or Path.cwd()) for line, folder in commands]


def judges_of(config: RunConfig) -> list[str]:
    """List the scripts, tests, schemas, rubrics and sources that the draft is judged by."""
    in_commands = [path for line in command_lines(config) for path in judges_named(*line)]
    of_checks = [check.file for check in record_checks(config.checks)]
    paths = [*in_commands, _rubric_file(config), *_case_files(config), *of_checks, *config.source]
    paths += (path for path in config.comments if kind_of(os.fspath(path)) is None)  # a Word file may be the draft too
    return [os.path.relpath(path) for path in paths if path]


def _rubric_file(config: RunConfig) -> StrPath | None:
    return config.rubric if isinstance(config.rubric, str | os.PathLike) else None


def sources_of(config: RunConfig, emit: Emit) -> dict[str, File]:
    """Read the user's sources."""
    return read_sources(config.source, _case_files(config), config.encoding, emit)


def references_of(config: RunConfig, sources: Mapping[str, File], inputs: Inputs) -> References:
    """Gather what a model may read besides the draft: sources, a score's script, and the tests that judge files."""
    start = inputs.start
    scores = (command_of(check) for check in config.checks if isinstance(check, ScoreCheck))
    scripts = [path for each in scores if each for path in judges_named(each.line, each.folder or Path.cwd())]
    hidden = [path for path in scripts if inputs.scope.is_protected_by_user(os.path.relpath(path))]
    judged_in_project = (config.paths or config.output) and any(map(command_of, config.checks))
    tests_in = project_root(Path.cwd()) if judged_in_project else None
    apart = {path: file for path, file in sources.items() if not start or path not in start.files}
    withheld = [*_case_files(config), *hidden]
    return References(apart, tests_in, config.companions, withheld, config.encoding, scripts=scripts)


def _case_files(config: RunConfig) -> list[StrPath]:
    return [path for path in (config.suite_file, config.holdout_file) if path]


def destination_for(config: RunConfig, inputs: Inputs) -> Destination | None:
    """Return where the result is to be written, or None for a text that has no file."""
    if not config.paths and config.output is None:
        return None
    names = list(inputs.start.files) if inputs.start and config.paths else [inputs.name or ""]
    where = destination(Path.cwd(), config.output, names, inputs.scope.folders)
    where.refuse_other_format(inputs.start)
    return where


def read_inputs(config: RunConfig, stored: Draft | None, emit: Emit) -> Inputs:
    """Read the starting draft. A resumed run starts from the `stored` one instead."""
    scope = Scope(Path.cwd(), *named(config.paths), config.protect, judges_of(config), config.within)
    if config.paths:
        if stored:
            start, unread = stored, unread_beside(stored, scope, config.encoding)
        else:
            start, unread = read_draft(scope, config.encoding, emit, may_be_empty=_asks_for_tests(config, scope))
        if unread:
            emit(Notice(unread_in_words(unread)))
        if config.suite and len(start.files) != 1:
            raise UsageError(f"--suite refines one file, and this draft has {len(start.files):,}")
        return Inputs(start, None, replace(scope, unread=list(unread)), unread)
    name = config.name if config.output is None else os.path.relpath(config.output)
    if config.text is None:
        return Inputs(None, name, scope)
    if stored:
        return Inputs(stored, name and next(iter(stored.files)), scope)
    file = _with_outputs_hidden(config.text, name)
    if file.package and kind_of(name or "") is not Notebook:
        name = f"{name or 'draft'}.ipynb"
    return Inputs(Draft({name or name_for(file.text): file}), name, scope)


def unread_in_words(unread: Mapping[str, str]) -> str:
    """Name the first few unread files, each with what would make it readable."""
    reasons = ". ".join(list(unread.values())[:MOST_NAMED])
    more = f" So it is with {len(unread) - MOST_NAMED:,} more." if len(unread) > MOST_NAMED else ""
    return f"Only commands check a file that Burnish cannot read, and it is not revised: {reasons}.{more}"


def _with_outputs_hidden(file: File, name: str | None) -> File:
    """Return the file as cells without outputs if it is a notebook or is named like one, and otherwise as it is."""
    if name and kind_of(name) is Notebook:
        return file_of(file.encode(), name)
    read = file_of_text(file.saved_text)
    return read if read.package else file


def _asks_for_tests(config: RunConfig, scope: Scope) -> bool:
    """Whether the run can succeed by adding tests alone."""
    has_goal = config.has_points or any(isinstance(check, ScoreCheck) for check in config.checks)
    return has_goal and any(scope.takes_tests(os.path.normpath(f"{folder}/new")) for folder in scope.folders)


def caveats(config: RunConfig, start: Draft) -> Iterator[str]:
    """Yield the warnings that the user should read before the run begins."""
    wide = [path for path, file in start.files.items() if file.is_wide and not is_shown_as_utf8(path, file)]
    if wide and any(map(command_of, config.checks)):
        yield f"{wide[0]} is {start.files[wide[0]].encoding}. Many checkers pass such a file without reading it."
    yield from _of_packages(config, start)
    if config.paths and not start.files and not (config.source or config.agent or config.reviser):
        yield "The model can read only the tests. --source shows it the code that they are for."
    if config.rubric or config.has_points:
        yield from _unseen_by_the_critic(config, start)
    if config.agent and (config.max_total_tokens is not None or config.max_cost is not None):
        yield "With an agent, a cap is checked between rounds, and can be passed by one call of the agent."
    if config.sandbox and config.agent:
        yield "--sandbox confines the checks. The agent keeps its network, its keys and all that you can read."
    for phrase in config.keep:
        if start.files and not any(occurrences(phrase, file.text) for file in start.files.values()):
            yield f'--keep "{phrase}" protects nothing: it is not in the draft.'


def _of_packages(config: RunConfig, start: Draft) -> Iterator[str]:
    for path, file in start.files.items():
        if file.package and config.paths and is_open_in_an_editor(path):
            yield f"{path} seems to be open in an editor. Close it, or saving it there will overwrite the result."
        if (
            isinstance(file.package, WordFile)
            and not (config.comments or config.runs_own_code)
            and file.package.threads
        ):
            yield f"{path} has open comments, which are left as they are. To work through them, give --comments {path}."


def _unseen_by_the_critic(config: RunConfig, start: Draft) -> Iterator[str]:
    """Warn of each named file that the critic will not see, since it is protected and so is not in the draft."""
    read = {
        Path(path).resolve() for path in (*start.files, *config.source, *config.comments, _rubric_file(config) or "")
    }
    for name in named(config.paths)[0]:
        if Path(name).resolve() not in read:
            yield f"{name} is protected, so the critic does not see it. To have it read, give --source {name}."
