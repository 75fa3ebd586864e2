"""What checks say: findings, gathered in a report."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, get_args

from burnish.core.findings.coverage import Coverage

Severity = Literal["blocker", "suggestion"]
Intent = Literal["replace", "remove", "shorten", "add", "move", "layout"]
SLOT = "{input}"
"""The placeholder in a prompt that is replaced with each case's input."""


@dataclass(frozen=True)
class Finding:
    """One problem that a check, a critic or a person reports. The more exact its place, the less text a model gets.

    `line` and `column` count from 1. `quote` is the faulty text as it stands in the draft.
    `amount` says how far off the draft is, so that getting closer counts as progress.
    `intent` says what kind of fix it wants: only `remove` and `shorten` let flagged text be deleted.
    `replacements` are the right forms of the quoted word, and no other is then accepted.
    """

    message: str
    _: KW_ONLY
    severity: Severity = "blocker"
    check: str | None = None
    rule: str | None = None
    path: str | None = None
    line: int | None = None
    column: int | None = None
    quote: str | None = None
    hint: str | None = None
    amount: float | None = None
    intent: Intent | None = None
    replacements: Sequence[str] = ()
    end_line: int | None = None

    def __post_init__(self) -> None:
        if self.intent is not None and self.intent not in get_args(Intent):
            raise ValueError(f"intent must be one of {', '.join(get_args(Intent))}, not {self.intent!r}")
        replacements = self.replacements
        if not isinstance(replacements, list | tuple) or not all(isinstance(each, str) for each in replacements):
            raise TypeError(f"a finding's replacements must be a list of strings, not {replacements!r:.60}")
        object.__setattr__(self, "replacements", tuple(filter(None, replacements)))  # so that it can be hashed
        if self.severity not in ("blocker", "suggestion"):
            raise ValueError(f"severity must be 'blocker' or 'suggestion', not {self.severity!r}")
        if self.amount is not None and not (math.isfinite(self.amount) and self.amount >= 0):
            raise ValueError(f"amount must be a finite number, 0 or more, not {self.amount!r}")
        for name, kind in _TYPES.items():
            value = getattr(self, name)
            if not isinstance(value, kind) and (value is not None or name == "message"):
                raise TypeError(f"a finding's {name} must be {kind.__name__}, not {type(value).__name__}")


_TYPES = dict.fromkeys(("message", "check", "rule", "path", "quote", "hint"), str) | {
    "line": int,
    "column": int,
    "end_line": int,
}


@dataclass(frozen=True, kw_only=True)
class Failure(Finding):
    """A failing test or command. Its place is evidence, not a passage to rewrite; `rule` names the test."""

    source: str = field(default="", compare=False, repr=False)
    """The test's own code, to be shown and never edited."""
    values: str = field(default="", compare=False, repr=False)
    """The lines of its output that say what the test got and what it expected, where the message does not."""
    clues: str = field(default="", compare=False, repr=False)
    """Text whose names lead to the code under test. It is searched, and never sent."""
    suspects: Mapping[str, Mapping[int, float]] = field(default_factory=dict, compare=False, repr=False)
    """By path and line number, the lines that the failing tests ran, each scored up to 1 by how exclusively."""


@dataclass(frozen=True, kw_only=True)
class Vanished(Failure):
    """A test that ran before, and no longer does. No report states it: it comes from comparing two."""


@dataclass(frozen=True, kw_only=True)
class Gap(Failure):
    """A score that is short of its target, or has none and so could always be better."""

    maximize: bool
    judged: bool = False
    """A critic gave the score."""


@dataclass(frozen=True, kw_only=True)
class Miss(Failure):
    """A case that was answered wrongly under the draft. Where a judge scores it, `amount` is 1 less that score."""

    given: str = field(default="", compare=False, repr=False)
    expected: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Violation(Finding):
    """A violation of a schema. `pointer` names the field, and `span` gives the offsets of its text."""

    pointer: tuple[str | int, ...]
    span: tuple[int, int]
    by_validator: bool = False
    """The user's own code raised it. That runs only once its value is otherwise valid, and names one rule at a time."""
    wrong_type: bool = field(default=False, compare=False)
    """The value is of another type or kind, so the rules for it and its parts were not tried."""


@dataclass(frozen=True, kw_only=True)
class Verdict(Finding):
    """A criterion that a critic failed. `rule` names it, and lower numbers matter more."""

    priority: int = 0
    section: tuple[int, int] | None = None
    """What was judged, where the criterion is judged section by section."""
    verified: bool = True
    """False if the critic's quote is not in the draft. The reviser is then not asked to fix it."""
    source_quote: str | None = field(default=None, compare=False)
    """What the user's sources say, where the draft departs from them. It was found there, at `source_place`."""
    source_place: str | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class Feedback(Verdict):
    """A point that a person asked for, while it is not met. Its `priority` is its number."""

    is_comment: bool = False
    """It came from a file, and so may be anyone's words."""
    has_thread: bool = False
    """It is a comment in a Word file of the draft, and is answered there."""
    is_later: bool = False
    """It was given on a revised draft, and may refer to how that first read."""
    spots: Sequence[tuple[str, int, int]] = field(default=(), compare=False)
    """The path, start and end of each place where the critic still finds it unmet."""


@dataclass(frozen=True)
class Report:
    """One check's verdict on one draft.

    `complete=False` says that it stopped early and may hide findings. `cases` names the tests that passed; a
    failing one is a finding whose `rule` is its name. A higher `score` is better.
    """

    findings: Sequence[Finding] = ()
    _: KW_ONLY
    complete: bool = True
    cases: Collection[str] | None = None
    score: float | None = None
    coverage: Coverage | None = field(default=None, compare=False, repr=False)
    """None unless the check was asked for it, and may run code."""
    rewrote: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """The files of the draft that a command changed as it ran."""

    def __post_init__(self) -> None:
        if isinstance(self.score, bool) or not isinstance(self.score, int | float | None):
            raise TypeError(f"a report's score must be a number, not {type(self.score).__name__}")
        if isinstance(self.cases, str) or not all(isinstance(name, str) for name in self.cases or ()):
            raise TypeError("a report's cases must be a list of names")


@dataclass(frozen=True)
class Interpreter:
    """The Python in which a suite's tests ran, as it was once they had been loaded."""

    executable: str
    import_path: Sequence[str]
    """Without the folders that it would search anyway."""
    variables: Mapping[str, str]
    """Those that the command, its settings or the tests had set."""


@dataclass(frozen=True, kw_only=True)
class Suite(Report):
    """A test runner's report. Some runners count the tests that passed without naming them."""

    cases: Collection[str] = ()
    unnamed: int = 0
    selectable: bool = False
    """The runner can be told to run only some of its tests."""
    loaded: bool = True
    """False: some tests could not be loaded, built or set up as a group, and so have no verdict."""
    skips: bool = False
    """Some tests were skipped."""
    gaps: tuple[str, ...] = ()
    """The files or groups that failed as a whole, if only they make the report incomplete. The other tests ran."""
    seconds: Mapping[str, float] = field(default_factory=dict, compare=False, repr=False)
    """How long each test took, where the runner says."""
    interpreter: Interpreter | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Success:
    """A case that was answered rightly under the draft."""

    message: str
    expected: str


@dataclass(frozen=True, kw_only=True)
class Sample(Suite):
    """The report on a prompt's cases. Unlike tests they only stand for other inputs, and some change by chance."""

    successes: Sequence[Success] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Unread(Report):
    """The report of a command that failed with output in no known format. Its one finding only quotes that output."""

    advice: str
    """What would make the command print a format that can be read."""


@dataclass(frozen=True, kw_only=True)
class Scored(Report):
    """The report of a command that gave a score."""

    output: str
    """What it printed besides the number, which may say how to do better."""


def headline(finding: Finding) -> str:
    """The first line of a finding's message."""
    return finding.message.partition("\n")[0]
