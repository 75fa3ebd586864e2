"""The `burnish` command, and the one place where errors become messages and exit statuses."""

import gc
import importlib.util
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NoReturn

from cyclopts import App, CycloptsError, Parameter

from burnish.core.errors import BurnishError, UsageError
from burnish.ui.options import BatchOptions, CheckOptions, Common, RefineOptions, ResumeOptions
from burnish.ui.screen import Screen, print_object
from burnish.ui.status import BAD_USAGE, FAILED, INTERRUPTED
from burnish.workspace.system import refuse_windows

# The parser takes a lone dash for a flag. No real argument can hold a NUL, so this stands in for it.
_DASH = "\0-"
Run = Annotated[str | None, Parameter(help="Its name, or the start or end of that. Default: the latest.")]
Playbook = Annotated[str | None, Parameter(help="Only this playbook. Default: all.", metavar="NAME")]
Words = Annotated[str, Parameter(allow_leading_hyphen=True)]


def _version() -> str:
    from importlib import metadata

    return metadata.version("burnish")


def _undashed(paths: Sequence[str]) -> list[str]:
    return ["-" if path == _DASH else path for path in paths]


def build() -> App:
    """Each command imports its own module, so that none waits for the others."""
    app = App(
        name="burnish",
        help="Fix what your checks flag, with a language model, and change nothing else.",
        help_format="plaintext",
        version=_version,
        default_parameter=Parameter(negative=(), show_default=False),
    )

    @app.command(name="refine")
    def _refine(*path: str, options: RefineOptions = RefineOptions()) -> int:
        """Revise a draft until its checks pass, keeping only what helps.

        Parameters
        ----------
        path
            The files and folders to refine, or - for standard input. With none, a first draft is written from --task.
        """
        from burnish.ui.refine import refine

        return refine(_undashed(path), replace(options, output="-") if options.output == _DASH else options)

    @app.command(name="check")
    def _check(*path: str, options: CheckOptions = CheckOptions()) -> int:
        """Measure a draft, print its findings, and estimate what refining would cost.

        Parameters
        ----------
        path
            The files and folders to check, or - for standard input.
        """
        from burnish.ui.check import check

        return check(_undashed(path), options)

    @app.command(name="audit")
    def _audit(*path: str, options: CheckOptions = CheckOptions()) -> int:
        """Damage a copy of a draft, and name the checks and criteria that did not notice.

        Parameters
        ----------
        path
            The files and folders to damage a copy of.
        """
        from burnish.ui.check import audit

        return audit(_undashed(path), options)

    @app.command(name="batch")
    def _batch(items: str, /, *, options: BatchOptions = BatchOptions()) -> int:
        """Refine every item of a data set. The same command again goes on where it stopped.

        Parameters
        ----------
        items
            A JSON Lines or CSV file, or - for standard input.
        """
        from burnish.ui.batch import batch

        return batch(_undashed([items])[0], replace(options, output="-") if options.output == _DASH else options)

    @app.command(name="runs")
    def _runs(
        *, limit: Annotated[int, Parameter(help="How many. Default: 20.")] = 20, options: Common = Common()
    ) -> int:
        """List the stored runs, the latest first."""
        from burnish.ui import stored

        return stored.list_runs(limit, options.json)

    @app.command(name="show")
    def _show(
        run: Run = None,
        /,
        *,
        dropped: Annotated[bool, Parameter(help="Print only the dropped edits, as a patch on the result.")] = False,
        options: Common = Common(),
    ) -> int:
        """Show a run: its diff, its rounds and its ending."""
        from burnish.ui import stored

        return (stored.show_dropped if dropped else stored.show)(run, options.json)

    @app.command(name="report")
    def _report(
        run: Run = None,
        /,
        *,
        output: Annotated[str | None, Parameter(help="The file to write.", metavar="FILE")] = None,
        markdown: Annotated[bool, Parameter(help="Write Markdown, as for an --output that ends in .md.")] = False,
        options: Common = Common(),
    ) -> int:
        """Write a run as one HTML page, or as Markdown for a pull request."""
        from burnish.ui.report import report

        return report(run, None if output == _DASH else output, markdown=markdown, as_json=bool(options.json))

    @app.command(name="export")
    def _export(
        run: Run = None,
        /,
        *,
        output: Annotated[str, Parameter(help="The folder.", metavar="DIR")],
        options: Common = Common(),
    ) -> int:
        """Write a run's best draft into a folder."""
        from burnish.ui import stored

        return stored.export(run, _undashed([output])[0], options.json)

    @app.command(name="resume")
    def _resume(run: Run = None, /, *, options: ResumeOptions = ResumeOptions()) -> int:
        """Go on with a run that crashed, was interrupted or met a cap."""
        from burnish.ui.refine import resume

        return resume(run, options)

    @app.command(name="apply")
    def _apply(run: Run = None, /, *, options: Common = Common()) -> int:
        """Write a run's best draft to its files, unless they were edited since."""
        from burnish.ui import stored

        return stored.apply(run, options.json)

    @app.command(name="undo")
    def _undo(run: Run = None, /, *, options: Common = Common()) -> int:
        """Put back what a run wrote, unless it was edited since."""
        from burnish.ui import stored

        return stored.undo(run, options.json)

    @app.command(name="prune")
    def _prune(
        *, keep: Annotated[int, Parameter(help="How many to keep. Default: 20.")] = 20, options: Common = Common()
    ) -> int:
        """Delete all but the latest runs."""
        from burnish.ui import stored

        return stored.prune(keep, options.json)

    app.command(_lessons())

    @app.command(name="mcp")
    def _mcp(*path: str, options: RefineOptions = RefineOptions()) -> int:
        """Serve the gradient, the ratchet and the loop to an agent, over MCP on standard input and output.

        Parameters
        ----------
        path
            The files and folders that a client may edit. Default: the current folder.
        """
        if importlib.util.find_spec("mcp") is None:
            raise UsageError("`burnish mcp` needs the mcp extra: pip install '.[mcp]' in a clone")
        from burnish.ui.mcp import serve

        return serve(_undashed(path) or ["."], options)

    return app


def _lessons() -> App:
    app = App(name="lessons", help="List the lessons of playbooks, and the findings that recur. Or change the lessons.")

    @app.default
    def _list(*, playbook: Playbook = None, options: Common = Common()) -> int:
        from burnish.ui import lessons

        return lessons.show(playbook, options.json)

    @app.command(name="add")
    def _add(text: Words, /, *, playbook: Annotated[str, Parameter(metavar="NAME")], options: Common = Common()) -> int:
        """Add a lesson of your own to a playbook."""
        from burnish.ui import lessons

        return lessons.add(playbook, _undashed([text])[0], options.json)

    @app.command(name="edit")
    def _edit(id: int, text: Words, /, *, options: Common = Common()) -> int:
        """Reword a lesson. That clears its harm, and brings a retired one back."""
        from burnish.ui import lessons

        return lessons.edit(id, _undashed([text])[0], options.json)

    @app.command(name="remove")
    def _remove(*id: int, options: Common = Common()) -> int:
        """Delete lessons, by their ids."""
        from burnish.ui import lessons

        return lessons.remove(id, options.json)

    @app.command(name="export")
    def _export(
        *,
        playbook: Playbook = None,
        output: Annotated[str | None, Parameter(help="Default: standard output.", metavar="FILE")] = None,
        options: Common = Common(),
    ) -> int:
        """Write lessons as JSON Lines, with their counts."""
        from burnish.ui import lessons

        return lessons.export(playbook, None if output == _DASH else output, options.json)

    @app.command(name="import")
    def _import(
        file: str,
        /,
        *,
        playbook: Annotated[str | None, Parameter(help="Default: the one that each row names.", metavar="NAME")] = None,
        encoding: Annotated[str | None, Parameter(help="Default: UTF-8.", metavar="NAME")] = None,
        options: Common = Common(),
    ) -> int:
        """Add the lessons from JSON Lines or CSV. Each row needs a text."""
        from burnish.ui import lessons

        return lessons.take_in(_undashed([file])[0], playbook, encoding, options.json)

    return app


def run(arguments: Sequence[str]) -> int:
    try:
        refuse_windows()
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
        from burnish.run.summary import refusal_object

        print_object(refusal_object(message))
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
