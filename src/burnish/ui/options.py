"""The flags. Their names are also the keys of a settings file, so None means "not given"."""

from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

# Users' text may begin with a dash.
Text = Annotated[str | None, Parameter(allow_leading_hyphen=True)]
Texts = Annotated[list[str] | None, Parameter(allow_leading_hyphen=True, metavar="TEXT")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Common:
    json: bool | None = None
    """Print the result as one JSON object."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Spending(Common):
    max_total_tokens: Annotated[int | None, Parameter(metavar="N")] = None
    """Send no request that could take the run past this many tokens, in and out."""
    max_cost: Annotated[float | None, Parameter(metavar="USD")] = None
    """The same, in US dollars."""
    max_seconds: Annotated[float | None, Parameter(metavar="N")] = None
    """End the run after this long, with its best draft."""
    price: Annotated[str | None, Parameter(metavar="IN,OUT")] = None
    """The model's price, in dollars for a million tokens."""
    base_url: Annotated[str | None, Parameter(metavar="URL")] = None
    """The model's server, such as http://localhost:8080/v1."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ResumeOptions(Spending):
    rounds: Annotated[int | None, Parameter(metavar="N")] = None
    """A new limit on the rounds in one attempt."""
    trust: bool | None = None
    """Resume a run that was not made here by you, once you have read its commands."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class CheckOptions(Spending):
    check: Annotated[list[str] | None, Parameter(metavar="CMD")] = None
    """A shell command that must exit with 0; {files} becomes the draft's paths. May be repeated."""
    schema: Annotated[str | None, Parameter(metavar="FILE")] = None
    """A JSON Schema that the draft, in JSON, YAML or TOML, must meet."""
    rubric: Annotated[str | None, Parameter(metavar="FILE")] = None
    """Criteria for a critic to judge by: a file, or general, readme, commit-message, plain-english or reasoning."""
    suite: Annotated[str | None, Parameter(metavar="CASES")] = None
    """The draft is a prompt: --model follows it on each case, from JSON Lines or CSV with id, input and expected."""
    arithmetic: bool | None = None
    """Recompute each equation in the draft."""
    maximize: Annotated[str | None, Parameter(metavar="CMD")] = None
    """A command whose last line holds one number, to be raised."""
    minimize: Annotated[str | None, Parameter(metavar="CMD")] = None
    """The same, to be lowered."""
    target: Annotated[float | None, Parameter(metavar="N")] = None
    """The score that is good enough."""
    task: Annotated[Text, Parameter(metavar="TEXT")] = None
    """What the draft is for. With no PATH, `refine` writes a first draft from it."""
    model: Annotated[list[str] | None, Parameter(metavar="SPEC")] = None
    """local[:REPO_OR_GGUF] or PROVIDER:NAME. Default: BURNISH_MODEL, else local. May be repeated, cheapest first."""
    critic: Annotated[str | None, Parameter(metavar="SPEC")] = None
    """The model that judges. Default: the last --model."""
    strict: Annotated[bool | None, Parameter(negative="--no-strict")] = None
    """Make every suggestion a blocker."""
    ignore: Annotated[list[str] | None, Parameter(metavar="PATTERN")] = None
    """Set aside findings with this rule or word; * and ? match as in a shell. May be repeated."""
    protect: Annotated[list[str] | None, Parameter(metavar="GLOB")] = None
    """Never edit these files, given as in .gitignore. In a folder, tests and settings already are. May be repeated."""
    since: Annotated[str | None, Parameter(metavar="REF")] = None
    """Set aside lint findings on lines that are unchanged since this commit."""
    sandbox: bool | None = None
    """Run the checks under bubblewrap: no network, no keys, no home folder, and writes only in the work copy."""
    expose: Annotated[list[str] | None, Parameter(metavar="PATH")] = None
    """Let the sandboxed checks read this too. May be repeated."""
    jobs: Annotated[int | None, Parameter(metavar="N")] = None
    """Run up to N checks side by side, each in a work copy of its own. Default: 1."""
    check_timeout: Annotated[float | None, Parameter(metavar="SECONDS")] = None
    """How long one command may run. Default: 300."""
    encoding: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The encoding of files that have no byte-order mark. Default: UTF-8."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RefineOptions(CheckOptions):
    strategy: Annotated[str | None, Parameter(metavar="NAME")] = None
    """polish, self-refine, evaluator-optimizer (the default), reflexion, gradient, evolve or steps."""
    playbook: Annotated[str | None, Parameter(metavar="NAME")] = None
    """Use the lessons that earlier runs left under this name, and add to them."""
    holdout: Annotated[str | None, Parameter(metavar="FILE")] = None
    """Cases like the suite's that are scored before and after, and that the reviser never sees."""
    seed: Annotated[int | None, Parameter(metavar="N")] = None
    """For the draws of the evolve strategy. Default: 0."""
    feedback: Texts = None
    """What you want changed. It outranks every other finding. May be repeated."""
    review: bool | None = None
    """After each round, take or drop each hunk, add feedback, or stop."""
    keep: Texts = None
    """A phrase that no revision may lose. May be repeated."""
    trim: Annotated[str | None, Parameter(metavar="MODE")] = None
    """auto (the default) keeps a fix whole; minimal, only the edits that a check needs; never, all or nothing."""
    allow: Annotated[list[str] | None, Parameter(metavar="KIND")] = None
    """Let through what the guards doubt: deletions, or changes to facts. May be repeated."""
    focus: Annotated[int | None, Parameter(metavar="N")] = None
    """Work on only the N most important findings in each round."""
    shared_context: bool | None = None
    """Let the critic see the conversation in which the draft was written."""
    seed_seconds: Annotated[float | None, Parameter(metavar="N")] = None
    """How long the draft took to produce. The gradient strategy allows itself twice that."""
    output: Annotated[str | None, Parameter(metavar="PATH")] = None
    """Write the result here, and leave the input as it is. For several files, a folder."""
    no_write: bool | None = None
    """Show the result, and write no file."""
    fixer: Annotated[list[str] | None, Parameter(metavar="CMD")] = None
    """A command that repairs the files, such as ruff check --fix. It goes before any model. May be repeated."""
    agent: Annotated[str | None, Parameter(metavar="CMD")] = None
    """Revise with this command instead of a model. It reads the request on standard input and edits files."""
    agent_timeout: Annotated[float | None, Parameter(metavar="SECONDS")] = None
    """How long the agent may take over one round. Default: six times --check-timeout."""
    rounds: Annotated[int | None, Parameter(metavar="N")] = None
    """The most rounds in one attempt. Default: 3; for evolve 20, and for steps 30."""
    attempts: Annotated[int | None, Parameter(metavar="N")] = None
    """The most attempts. Default: 3 from a task, else 1."""
    patience: Annotated[int | None, Parameter(metavar="N")] = None
    """End an attempt after this many rounds in a row with no gain. Default: 2."""


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class BatchOptions(RefineOptions):
    output: Annotated[str | None, Parameter(metavar="FILE")] = None
    """The results, as JSON Lines. If it exists, the batch goes on from there."""
    max_total_tokens: Annotated[int | None, Parameter(metavar="N")] = None
    """Send no request that could take the whole batch past this many tokens, in and out."""
    max_seconds: Annotated[float | None, Parameter(metavar="N")] = None
    """Stop after this long."""
    task: Annotated[Text, Parameter(metavar="TEXT")] = None
    """What each item is for; {column} becomes its value. An item with no text is drafted from it."""
    review: Annotated[bool | None, Parameter(show=False)] = None
    no_write: Annotated[bool | None, Parameter(show=False)] = None
    since: Annotated[str | None, Parameter(show=False)] = None
    field: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The column to refine. Default: text."""
    whole_row: bool | None = None
    """Refine each record itself, as JSON."""
    filename: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The name under which the checks see each draft; it may use {column}."""
    concurrency: Annotated[int | None, Parameter(metavar="N")] = None
    """How many items to work on at a time. Default: 4."""
    limit: Annotated[int | None, Parameter(metavar="N")] = None
    """Run only the first N items, and project the cost of all."""
    retry_failed: bool | None = None
    """Run only the items that did not pass, with new samples."""
    baseline: bool | None = None
    """Also spend as many tokens on fresh drafts, and compare the pass rates."""
    ray: Annotated[str | None, Parameter(metavar="ADDRESS")] = None
    """Run the items on the Ray cluster whose head is at HOST:PORT, or auto."""
    max_item_tokens: Annotated[int | None, Parameter(metavar="N")] = None
    """The cap on tokens for one item."""
    max_item_cost: Annotated[float | None, Parameter(metavar="USD")] = None
    """The same, in US dollars."""
    max_item_seconds: Annotated[float | None, Parameter(metavar="N")] = None
    """End an item after this long, with its best draft."""
