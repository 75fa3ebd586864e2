"""The `burnish` command, and the one place where errors become messages and exit statuses."""

import gc
import importlib.util
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NoReturn

from cyclopts import App, CycloptsError, Parameter
from cyclopts import Group as Heading

from burnish.cli.flags import COMMON, HEADINGS, Flags, parameter, takes_flags
from burnish.core.errors import BurnishError, UsageError
from burnish.report.screen import Screen, print_object
from burnish.report.status import BAD_USAGE, FAILED, INTERRUPTED
from burnish.run.options.declaring import Group
from burnish.workspace.system import refuse_windows

# The parser takes a lone dash for a flag. No real argument can hold a NUL, so this stands in for it.
_DASH = "\0-"
Json = Annotated[bool, parameter("json")]
Run = Annotated[str | None, Parameter(help="Its name, or the start or end of that. Default: the latest.")]
Playbook = Annotated[str | None, Parameter(help="Only this playbook. Default: all.", metavar="NAME")]
Words = Annotated[str, Parameter(allow_leading_hyphen=True)]


def _undashed(paths: Sequence[str]) -> list[str]:
    return ["-" if path == _DASH else path for path in paths]


def _given(flags: Flags) -> Flags:
    """Put back the dash that `_DASH` stood in for."""
    given: dict[str, Any] = {}
    for name, value in flags.items():
        if isinstance(value, list):
            given[name] = _undashed(value)
        elif value is not None:
            given[name] = "-" if value == _DASH else value
    return given


# Each command imports its own module when it runs, so that none waits for the others.


@takes_flags(Group.REVISING)
def _refine(*path: str, **flags: Any) -> int:
    """Revise a draft until its checks pass, keeping only what helps.

    For example,
      burnish refine src --check "pytest -q" --check "ruff check"
      burnish refine report.docx --comments report.docx
      burnish refine guide.md --feedback "Too formal."

    Parameters
    ----------
    path
        The files and folders to refine, or - for standard input. With none, a first draft is written from --task.
    """
    from burnish.cli.commands.refine import refine

    return refine(_undashed(path), _given(flags))


@takes_flags(Group.CHECKING)
def _check(*path: str, **flags: Any) -> int:
    """Measure a draft, print its findings, and estimate what refining would cost.

    For example,
      burnish check guide.md --check "codespell {files}"

    Parameters
    ----------
    path
        The files and folders to check, or - for standard input.
    """
    from burnish.cli.commands.check import check

    return check(_undashed(path), _given(flags))


@takes_flags(Group.CHECKING)
def _audit(*path: str, **flags: Any) -> int:
    """Damage a copy of a draft, and name the checks and criteria that did not notice.

    Parameters
    ----------
    path
        The files and folders to damage a copy of.
    """
    from burnish.cli.commands.check import audit

    return audit(_undashed(path), _given(flags))


@takes_flags(
    Group.SPENDING,
    probe={"help": "Have a model write inputs for each edit to code, and run them on both versions."},
    task={"help": "What the diff is for. With --probe, an edit that changes any other result is harmful."},
    model={"help": "The model that writes the probes, as PROVIDER:NAME. Default: BURNISH_MODEL."},
    critic={"help": "The model that compares their differences with --task. Default: --model."},
    check={"help": "A shell command that must exit with 0; {files} becomes the changed files."},
    allow={"help": "weakening: accept deleted tests, new suppressions and loosened settings. network: for the checks."},
    strict={"help": "Also block on suggestions, and on changed lines that never ran."},
    max_seconds={
        "help": "Take up to this long, and then give what was found. Without it, harmless edits get little time."
    },
    **{name: {} for name in ("env", "no_sandbox", "ignore", "sandbox", "expose", "jobs", "check_timeout", "encoding")},
)
def _vet(
    *path: str,
    base: Annotated[
        str | None,
        Parameter(help="The commit to compare with; for a branch, where it forked. Default: HEAD.", metavar="REF"),
    ] = None,
    staged: Annotated[
        bool | None,
        Parameter(
            help="Judge what a commit would hold. Default: only in git's pre-commit hook.", negative="--no-staged"
        ),
    ] = None,
    drop_harmful: Annotated[
        bool, Parameter(help="Take the harmful edits out of your files. `undo` puts them back.")
    ] = False,
    format: Annotated[str | None, Parameter(help="text (the default), markdown or sarif.", metavar="NAME")] = None,
    verbose: Annotated[bool, Parameter(help="List every edit, and not only those to act on.")] = False,
    **flags: Any,
) -> int:
    """Say what each uncommitted edit breaks, weakens, changes or fixes. It calls no model without --probe.

    For example,
      burnish vet --check "pytest -q" --base main

    Parameters
    ----------
    path
        Judge only the changes in these files and folders. Default: the whole repository.
    """
    from burnish.cli.commands.vet import vet

    return vet(
        _undashed(path), _given(flags), base=base, staged=staged, drop=drop_harmful, form=format, verbose=verbose
    )


def _hook() -> int:
    """The start and stop hook of Claude Code, Codex or Gemini CLI: it sends the agent back to mend new harm."""
    from burnish.cli.hook.command import hook

    return hook()


def _init(
    *,
    yes: Annotated[bool, Parameter(help="Do not ask.")] = False,
    hook: Annotated[
        list[str] | None, Parameter(help="Also add `burnish hook` to claude, codex or gemini.", metavar="NAME")
    ] = None,
    json: Json = False,
) -> int:
    """Find this project's checks and fixers, try them, and write burnish.toml."""
    from burnish.cli.commands.init import init

    return init(hook or [], ask=not yes, as_json=json)


@takes_flags(
    Group.BATCH,
    output={
        "help": "The results: your table with the refined values for .csv or .tsv, or else JSON Lines.",
        "metavar": "FILE",
    },
    max_total_tokens={"help": "The cap on the whole batch's tokens, in and out."},
    max_cost={"help": "The cap on the whole batch's cost, in US dollars."},
    max_seconds={"help": "Stop after this long."},
    task={"help": "What each item is for; {column} becomes its value. An item with no text is drafted from it."},
    review={"help": ""},
    no_write={"help": ""},
    since={"help": ""},
    commit={"help": ""},
    comments={"help": ""},
)
def _batch(items: str, /, **flags: Any) -> int:
    """Refine every item of a data set. The same command again goes on where it stopped.

    For example,
      burnish batch notes.csv --check "codespell {files}" --output fixed.csv

    Parameters
    ----------
    items
        A CSV, TSV or JSON Lines file, or - for standard input.
    """
    from burnish.cli.commands.batch import batch

    return batch(_undashed([items])[0], _given(flags))


def _runs(*, limit: Annotated[int, Parameter(help="How many. Default: 20.")] = 20, json: Json = False) -> int:
    """List the stored runs, the latest first."""
    from burnish.cli.commands import stored

    return stored.list_runs(limit, json)


def _show(
    run: Run = None,
    /,
    *,
    dropped: Annotated[bool, Parameter(help="Print only the dropped edits, as a patch on the result.")] = False,
    probes: Annotated[bool, Parameter(help="Print only the probes that showed a difference, as a test file.")] = False,
    answers: Annotated[bool, Parameter(help="Print only a response letter, with each point's answer.")] = False,
    json: Json = False,
) -> int:
    """Show a run: its diff, its rounds and its ending."""
    from burnish.cli.commands import stored

    if dropped + probes + answers > 1:
        raise UsageError("give only one of --dropped, --probes and --answers")
    if answers:
        return stored.show_answers(run, json)
    if probes:
        return stored.show_probes(run, json)
    return stored.show_dropped(run, json) if dropped else stored.show(run, json)


def _report(
    run: Run = None,
    /,
    *,
    output: Annotated[str | None, Parameter(help="The file to write.", metavar="FILE")] = None,
    markdown: Annotated[bool, Parameter(help="Write Markdown, as for an --output that ends in .md.")] = False,
    json: Json = False,
) -> int:
    """Write a run as one HTML page, or as Markdown for a pull request."""
    from burnish.cli.commands.report import report

    return report(run, None if output == _DASH else output, markdown=markdown, as_json=json)


def _export(
    run: Run = None, /, *, output: Annotated[str, Parameter(help="The folder.", metavar="DIR")], json: Json = False
) -> int:
    """Write a run's best draft into a folder."""
    from burnish.cli.commands import stored

    return stored.export(run, _undashed([output])[0], json)


@takes_flags(
    Group.SPENDING,
    rounds={"help": "A new limit on the rounds in one attempt."},
    allow={},
    env={},
    no_sandbox={},
    feedback={"help": "A further point, or the answer to a question."},
)
def _resume(
    run: Run = None,
    /,
    *,
    trust: Annotated[
        bool, Parameter(help="Resume a run that was not made here by you, once you have read its commands.")
    ] = False,
    **flags: Any,
) -> int:
    """Go on with a run that crashed, was interrupted or met a cap, or give it more feedback."""
    from burnish.cli.commands.refine import resume

    return resume(run, _given(flags), trust=trust)


def _apply(run: Run = None, /, *, json: Json = False) -> int:
    """Write a run's best draft to its files, unless they were edited since."""
    from burnish.cli.commands import stored

    return stored.apply(run, json)


def _undo(
    run: Run = None,
    /,
    *,
    edit: Annotated[
        list[int] | None,
        Parameter(help="Take back only this edit, and those that need it. May be repeated.", metavar="ID"),
    ] = None,
    json: Json = False,
) -> int:
    """Put back what a run wrote, unless it was edited since."""
    if edit:
        from burnish.cli.commands.take_back import take_back

        return take_back(run, edit, json)
    from burnish.cli.commands import stored

    return stored.undo(run, json)


def _prune(*, keep: Annotated[int, Parameter(help="How many to keep. Default: 20.")] = 20, json: Json = False) -> int:
    """Delete all but the latest runs."""
    from burnish.cli.commands import stored

    return stored.prune(keep, json)


@takes_flags(Group.REVISING)
def _mcp(*path: str, **flags: Any) -> int:
    """Offer Burnish to a coding agent as tools, over MCP on standard input and output.

    Parameters
    ----------
    path
        The files and folders that a client may edit. Default: the current folder.
    """
    if importlib.util.find_spec("mcp") is None:
        raise UsageError("`burnish mcp` needs the mcp extra: pip install '.[mcp]' in a clone")
    from burnish.cli.mcp import serve

    return serve(_undashed(path) or ["."], _given(flags))


def _list_lessons(*, playbook: Playbook = None, json: Json = False) -> int:
    from burnish.cli.commands import lessons

    return lessons.show(playbook, json)


def _add_lesson(text: Words, /, *, playbook: Annotated[str, Parameter(metavar="NAME")], json: Json = False) -> int:
    """Add a lesson of your own to a playbook."""
    from burnish.cli.commands import lessons

    return lessons.add(playbook, _undashed([text])[0], json)


def _edit_lesson(id: int, text: Words, /, *, json: Json = False) -> int:
    """Reword a lesson. That clears its harm, and brings a retired one back."""
    from burnish.cli.commands import lessons

    return lessons.edit(id, _undashed([text])[0], json)


def _remove_lessons(*id: int, json: Json = False) -> int:
    """Delete lessons, by their ids."""
    from burnish.cli.commands import lessons

    return lessons.remove(id, json)


def _export_lessons(
    *,
    playbook: Playbook = None,
    output: Annotated[str | None, Parameter(help="Default: standard output.", metavar="FILE")] = None,
    json: Json = False,
) -> int:
    """Write lessons as JSON Lines, with their counts."""
    from burnish.cli.commands import lessons

    return lessons.export(playbook, None if output == _DASH else output, json)


def _import_lessons(
    file: str,
    /,
    *,
    playbook: Annotated[str | None, Parameter(help="Default: the one that each row names.", metavar="NAME")] = None,
    encoding: Annotated[str | None, Parameter(help="Default: UTF-8.", metavar="NAME")] = None,
    json: Json = False,
) -> int:
    """Add the lessons from JSON Lines or CSV. Each row needs a text."""
    from burnish.cli.commands import lessons

    return lessons.take_in(_undashed([file])[0], playbook, encoding, json)


def _version() -> str:
    from importlib import metadata

    return metadata.version("burnish")


def build() -> App:
    """Make the parser of all commands."""
    app = App(
        name="burnish",
        help="Have a language model fix what your checks flag, and keep only the edits that help.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=(), show_default=False),
        group_commands=Heading("More", sort_key=9),
        group_parameters=HEADINGS[COMMON],
    )
    commands: dict[str, Sequence[Callable[..., int]]] = {
        "Work on files": (_refine, _vet, _check, _init, _batch, _audit),
        "Look at a run, or take it back": (_show, _report, _undo, _apply, _resume, _runs, _export, _prune),
        "For coding agents": (_hook, _mcp),
    }
    for place, (title, its) in enumerate(commands.items()):
        heading = Heading(title, sort_key=place)
        for number, command in enumerate(its):
            app.command(command, name=command.__name__.removeprefix("_"), group=heading, sort_key=number)

    lessons = App(
        name="lessons", help="List the lessons of playbooks, and the findings that recur. Or change the lessons."
    )
    lessons.default(_list_lessons)
    lessons.command(_add_lesson, name="add")
    lessons.command(_edit_lesson, name="edit")
    lessons.command(_remove_lessons, name="remove")
    lessons.command(_export_lessons, name="export")
    lessons.command(_import_lessons, name="import")
    app.command(lessons)
    return app


def run(arguments: Sequence[str]) -> int:
    try:
        refuse_windows()
        # The hook must be quick, and never end with the status 2 of bad usage, which would block the agent.
        if list(arguments[:1]) == ["hook"] and not {"-h", "--help"} & set(arguments):
            return _hook()
        tokens = [_DASH if argument == "-" else argument for argument in arguments]
        command, bound, _ = build().parse_args(tokens, exit_on_error=False, print_error=False)
        return int(command(*bound.args, **bound.kwargs) or 0)
    except (CycloptsError, UsageError) as error:
        message, status = str(error).strip().replace(_DASH, "-"), BAD_USAGE
    except BurnishError as error:
        message, status = str(error), FAILED
    except MemoryError:
        message, status = "ran out of memory; allow the command more, or give it a smaller draft", FAILED
    except KeyboardInterrupt:
        message, status = None, INTERRUPTED
    if "--json" in arguments:
        from burnish.run.summary import refusal

        print_object(refusal(message).to_json())
    Screen(sys.stderr).line(("burnish: ", "bold red"), message or "interrupted")
    return status


def main() -> NoReturn:
    gc.set_threshold(50_000)  # imports make many objects and little garbage, so look for it less often
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has gone, as `head` does; the files were written before any printing
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = FAILED
    gc.freeze()  # nor is it worth looking on the way out
    sys.exit(status)
