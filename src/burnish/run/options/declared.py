"""Every option of a run, declared once. Its name is its library keyword, its flag and its key in a settings file.

To add one, give `PlainOptions` a field, name it under a heading in `cli/flags.py`, and read it from the `RunConfig`.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import UnionType
from typing import TYPE_CHECKING, Any

from burnish.core.budget import Budget
from burnish.run.options import validators
from burnish.run.options.declaring import Group, option

if TYPE_CHECKING:  # `burnish --help` need not wait for these
    from burnish.checks.base import Check
    from burnish.checks.functions import Function
    from burnish.checks.scores import Scorer
    from burnish.checks.suites.grading import Judge
    from burnish.revisers.function import ReviseFunction

StrPath = str | os.PathLike[str]
Cases = StrPath | Sequence[Mapping[str, Any]]
SPENDING, CHECKING = Group.SPENDING, Group.CHECKING


@dataclass(frozen=True, kw_only=True)
class PlainOptions:
    """The options that reach the run as they were given."""

    max_total_tokens: int | None = option(None, "The cap on the run's tokens, in and out.", "N", SPENDING)
    max_cost: float | None = option(None, "The cap on the run's cost, in US dollars.", "USD", SPENDING)
    max_output_tokens: int | None = option(
        None,
        "Let no request ask for a longer reply than this, thinking included.",
        "N",
        SPENDING,
        validator=validators.count,
    )
    max_seconds: float | None = option(None, "End the run after this long, with its best draft.", "N", SPENDING)
    base_url: str | None = option(
        None,
        "The model's server, such as http://localhost:8080/v1.",
        "URL",
        SPENDING,
        unsafe_setting="send your text and keys anywhere",
        changes_result=False,
    )
    header: Sequence[str] = option(
        (),
        "Send this HTTP header with every request to a model. Its value is never stored.",
        "NAME:VALUE",
        SPENDING,
        validator=validators.headers,
        unsafe_setting="send your requests to another account",
        changes_result=False,
        secret=True,
    )
    effort: str | None = option(
        None,
        "How hard a hosted model thinks: none, minimal, low, medium, high, xhigh or max. Default: its own.",
        "LEVEL",
        SPENDING,
        validator=validators.effort,
    )
    temperature: float | None = option(
        None,
        "The temperature of every request. Default: 0, more for later attempts, and none for a model that thinks.",
        "T",
        SPENDING,
        validator=validators.temperature,
    )

    rubric: StrPath | Sequence[str | Mapping[str, Any]] | None = option(
        None,
        "Criteria for a model to judge by: a file, auto, or a built-in name such as general or faithful.",
        "FILE",
        CHECKING,
        is_path=True,
    )
    suite: Cases | None = option(
        None,
        "The draft is a prompt, to be tried on these cases: JSON Lines or CSV with id, input and expected.",
        "CASES",
        CHECKING,
        is_path=True,
    )
    task_model: object = option(
        None, "The model that answers the suite's cases. Default: the first --model.", "SPEC", CHECKING
    )
    grade: str | None = option(
        None,
        "How the suite grades a reply: exact, json, contains or a command. Default: json for JSON, else exact.",
        "HOW",
        CHECKING,
        validator=validators.command_line,
    )
    task: str | None = option(
        None,
        "What the draft is for. With no PATH, `refine` writes a first draft from it.",
        "TEXT",
        CHECKING,
        free_text=True,
    )
    source: StrPath | Iterable[StrPath] = option(
        (),
        "A file or folder for the reviser and the critic to read: notes, data, a style guide, or other code.",
        "PATH",
        CHECKING,
        is_path=True,
    )
    critic: object = option(None, "The model that judges. Default: the last --model.", "SPEC", CHECKING)
    strict: bool = option(
        False,
        "Make every suggestion a blocker, and let a prompt lose none of its cases.",
        group=CHECKING,
        negative="--no-strict",
    )
    ignore: Sequence[str] = option(
        (), "Set aside findings with this rule or word; * and ? match as in a shell.", "PATTERN", CHECKING
    )
    protect: Sequence[str] = option(
        (),
        "Never edit these files, given as in .gitignore. In a folder, tests and settings already are.",
        "GLOB",
        CHECKING,
    )
    since: str | None = option(
        None, "Set aside lint findings on lines that are unchanged since this commit.", "REF", CHECKING
    )
    allow: Sequence[str] = option(
        (),
        "Let through what would be refused: deletions, facts, trades, untested, network or, in vet, weakening.",
        "KIND",
        CHECKING,
    )
    env: Sequence[str] = option(
        (),
        "Pass this variable on to the checks, although it holds a secret.",
        "NAME",
        CHECKING,
        validator=validators.variable_names,
        changes_result=False,
    )
    no_sandbox: bool = option(
        False,
        "Do not confine the checks: what a model wrote then runs with your rights, your keys and your network.",
        group=CHECKING,
        changes_result=False,
    )
    sandbox: bool = option(
        False,
        "Confine the checks further: they read only the work copy and their tools, and get few variables.",
        group=CHECKING,
    )
    expose: StrPath | Iterable[StrPath] = option(
        (),
        "Let the sandboxed checks read this too.",
        "PATH",
        CHECKING,
        unsafe_setting="open the sandbox to anything",
        changes_result=False,
    )
    jobs: int | None = option(
        None,
        "Run up to N checks side by side, each in a work copy of its own. Default: 1.",
        "N",
        CHECKING,
        changes_result=False,
    )
    check_timeout: float | None = option(
        None, "How long one command may run. Default: 300.", "SECONDS", CHECKING, validator=validators.seconds
    )
    encoding: str | None = option(
        None,
        "The encoding of files that have no byte-order mark. Default: UTF-8.",
        "NAME",
        CHECKING,
        changes_result=False,
    )

    strategy: str | None = option(
        None, "polish, self-refine, evaluator-optimizer (the default), reflexion, gradient, evolve or steps.", "NAME"
    )
    playbook: str | None = option(
        None,
        "Use the lessons that earlier runs left under this name, and add to them.",
        "NAME",
        validator=validators.playbook_name,
    )
    holdout: Cases | None = option(
        None,
        "Cases that the reviser never sees. A result that does clearly worse on them is not kept.",
        "FILE",
        is_path=True,
    )
    seed: int | None = option(None, "For the draws of the evolve strategy. Default: 0.", "N")
    feedback: Sequence[str] = option(
        (),
        "What you want changed, in your own words.",
        "TEXT",
        free_text=True,
        validator=validators.texts,
    )
    comments: StrPath | Iterable[StrPath] = option(
        (),
        "A review to work through: a Word file with comments, GitHub's JSON of review comments, or text.",
        "PATH",
        is_path=True,
    )
    author: str | None = option(
        None,
        "Who signs the tracked changes and replies in a Word file. Default: Burnish.",
        "NAME",
        validator=validators.name,
    )
    keep: Sequence[str] = option(
        (), "A phrase that no revision may lose.", "TEXT", free_text=True, validator=validators.texts
    )
    trim: str | None = option(
        None,
        "auto (the default) keeps a fix whole; minimal, only the edits that a check needs; never, all or nothing.",
        "MODE",
    )
    probe: bool | None = option(
        None,
        "Have a model write inputs for each edit to code, and run them before and after it. On by default when a "
        "strong model revises.",
        negative="--no-probe",
    )
    focus: int | None = option(None, "Work on only the N most important findings in each round.", "N")
    shared_context: bool = option(False, "Let the critic see the conversation in which the draft was written.")
    seed_seconds: float | None = option(
        None,
        "How long the draft took to produce. The gradient strategy allows itself twice that.",
        "N",
        validator=validators.seconds,
    )
    output: StrPath | None = option(
        None, "Write the result here, and leave the input as it is. For several files, a folder.", "PATH", is_path=True
    )
    annotate: bool = option(False, "In a Word file, also give your feedback and rubric as the reasons for changes.")
    commit: bool = option(False, "Commit the run's own changes, with a message made from what was fixed.")
    agent: str | None = option(
        None,
        "Revise with @claude, @codex, @gemini, or any command that reads a request on standard input and edits files.",
        "CMD",
        validator=validators.command_line,
    )
    agent_timeout: float | None = option(
        None,
        "How long the agent may take over one round. Default: six times --check-timeout.",
        "SECONDS",
        validator=validators.seconds,
    )
    rounds: int | None = option(
        None, "The most rounds in one attempt. Default: 3; for evolve 20, and for steps 30.", "N"
    )
    attempts: int | None = option(None, "The most attempts. Default: 3 from a task, else 1.", "N")
    patience: int | None = option(None, "End an attempt after this many rounds in a row with no gain. Default: 2.", "N")

    # Functions have no flag, and a key on a command line could be read by other users.
    api_key: str | None = field(default=None, repr=False)
    reviser: "ReviseFunction | None" = None
    judge: "Judge | None" = None


@dataclass(frozen=True, kw_only=True)
class Options(PlainOptions):
    """The library's keywords. `configure` builds the run's draft, checks and models from those that are added here."""

    text: str | None = None
    paths: StrPath | Iterable[StrPath] = ()
    checks: "Iterable[Check | Function]" = ()
    budget: Budget | None = None
    price: str | tuple[float, float] | None = option(
        None, "The model's price, in dollars for a million tokens.", "IN,OUT", SPENDING
    )
    schema: StrPath | Mapping[str, Any] | type | UnionType | None = option(
        None, "A JSON Schema that the draft, in JSON, YAML or TOML, must meet.", "FILE", CHECKING, is_path=True
    )
    max_words: int | None = option(None, "The most words that the draft's prose may have.", "N", CHECKING)
    ban: str | Iterable[str] = option(
        (), "A word or phrase that the draft's prose must not use, in any case.", "TERM", CHECKING, free_text=True
    )
    maximize: "str | Scorer | None" = option(
        None, "A command whose last line holds one number, to be raised.", "CMD", CHECKING
    )
    minimize: "str | Scorer | None" = option(
        None, "A command whose last line holds one number, to be lowered.", "CMD", CHECKING
    )
    target: float | None = option(None, "The score that is good enough.", "N", CHECKING)
    model: object = option(
        (),
        "The model that revises, as PROVIDER:NAME or local. Default: BURNISH_MODEL, else local.",
        "SPEC",
        CHECKING,
    )
    fixer: str | Iterable[str] = option(
        (), "A command that repairs the files, such as ruff check --fix. It goes before any model.", "CMD"
    )


@dataclass(frozen=True, kw_only=True)
class CommandOptions(Options):
    """The command's flags. Those that are added here are no keywords of the library."""

    json: bool = option(False, "Print the result as one JSON object.", group=Group.OUTPUT)
    check: Sequence[str] = option(
        (), "A shell command that must exit with 0; {files} becomes the draft's paths.", "CMD", CHECKING
    )
    arithmetic: bool = option(False, "Recompute each equation in the draft.", group=CHECKING)
    review: bool = option(False, "After each round, take or drop each hunk, add feedback, or stop.")
    no_write: bool = option(False, "Show the result, and write no file.")
