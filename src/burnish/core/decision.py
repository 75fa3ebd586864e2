"""What a search decides about a candidate, and the user's rules for deciding."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from burnish.core.findings.defect import Defect, once_for_each
from burnish.core.findings.gradient import Measurement
from burnish.text.draft import Draft
from burnish.text.formats.links import Outside

Outcome = Literal["kept", "trimmed", "sideways", "rejected"]
Trim = Literal["auto", "minimal", "never"]
Doubt = Literal["deletions", "facts", "trades", "weakening", "network", "untested"]
EditVerdict = Literal["fixes", "companion", "unmeasured", "changes", "harmful", "weakens", "refused"]
RejectionKind = Literal[
    "unchanged",  # the reviser gave the same text back
    "disputed",  # it left the text as it is, and said why in a note
    "filtered",  # the model, or a filter before it, would not answer
    "cut_off",  # its reply met the output limit
    "unusable",  # its reply was empty, or held nothing that was asked for
    "refused",  # by a guard, or since the edit could not be applied
    "harmful",
    "traded",  # it gained more cases than it lost, but not enough
    "no_gain",
    "declined",  # by a person
    "failed_step",
]


@dataclass(frozen=True)
class Rules:
    """The user's settings for which edits may be kept."""

    trim: Trim = "auto"
    allow: frozenset[Doubt] = frozenset()
    keep: tuple[str, ...] = ()
    """Phrases that no revision may lose."""
    outside: Outside = field(default_factory=Outside)
    jobs: int = 1
    """How many trials can run side by side."""
    takes_harmless: bool = False
    """A draft that passes still gets one round, and keeps each edit that breaks nothing."""
    only_tested: bool = False
    """An edit to running code is kept only if the checks ran all of it."""
    strict: bool = False
    """A prompt may lose none of its cases, whatever it gains."""
    probe: bool | None = None
    """Whether edits to code are probed. With None, those of a strong model to the user's own draft are."""


@dataclass(frozen=True)
class Rejection:
    """Why an edit or a reply was not used."""

    reason: str
    """For people and revisers to read. No decision depends on it."""
    defects: Sequence[Defect] = ()
    """What the rejected edit was meant to fix."""
    text: str = ""
    dropped: str | None = None
    """The file, where the edit was to one that may not be edited."""
    kind: RejectionKind = field(default="refused", kw_only=True)
    evidence: str = field(default="", kw_only=True)
    """What a reviser needs besides the reason, such as the probe that showed the harm."""

    def __str__(self) -> str:
        """The reason, with the start of the edit's text, for a reviser that cannot see the rejected edit."""
        text = " ".join(self.text.split())
        said = f'{self.reason} (the edit: "{text[:160]}")' if text else self.reason
        return f"{said}\n{self.evidence}" if self.evidence else said


def carried(rejections: Iterable[Rejection], now: Mapping[Defect, Defect]) -> list[Rejection]:
    """Give the rejections again, with their defects as they stand in a later draft."""
    later = once_for_each(lambda defects: [now.get(defect, defect) for defect in defects])
    return [replace(rejection, defects=later(rejection.defects)) for rejection in rejections]


@dataclass(frozen=True)
class Difference:
    """One input on which the code before an edit and the code after it were seen to differ."""

    source: Literal["test", "probe"]
    input: str
    """The test's name, or the probe."""
    before: str
    after: str
    asked: bool | None = None
    """Whether the critic found that a finding or the task asked for it. None where it was not reviewed."""
    fault: str = ""
    """Where a new result was asked for, and the critic finds this one wrong: its reason."""

    def __str__(self) -> str:
        said = f"This program:\n{self.input}\nprinted before the edit:\n{self.before}\nand after it:\n{self.after}"
        return f"{said}\nThe critic says: {self.fault}" if self.fault else said


@dataclass(frozen=True)
class ProbeTally:
    """What became of the probes for one candidate or diff."""

    agreed: int = 0
    differed: int = 0
    raised: Sequence[str] = ()
    """The kind of exception of each that raised it on both versions, and printed nothing."""
    unsteady: int = 0
    """How many gave no result that repeats, or were stopped."""
    notes: Sequence[str] = ()
    """What was not probed and why, and questions for the user."""
    undone: Sequence[str] = ()
    """The probes that showed a side effect of an earlier round, and give their old results again."""


@dataclass(frozen=True)
class JudgedEdit:
    """What became of one edit."""

    path: str
    line: int
    """Its first changed line, in the draft that it was made against."""
    kept: bool
    verdict: EditVerdict
    reason: str
    causes: Sequence[Defect] = ()
    """The findings that it was made for, where that is known."""
    places: Sequence[tuple[str, int, int]] = ()
    """The path, start and end of each hunk. Once its round is recorded, they are in the attempt's starting draft."""
    against: Draft | None = field(default=None, compare=False, repr=False)
    """The draft that `places` refer to, until the edit's round is recorded."""
    old: str = ""
    new: str = ""
    """For an edit that was dropped, has differences or may be for a point: the text that it replaces, and its own."""
    differences: Sequence[Difference] = ()
    later_places: Sequence[tuple[str, int, int]] = ()
    """The same places in the best draft before its round, where that was not the starting one."""


@dataclass(frozen=True)
class Decision:
    """What a search made of one candidate."""

    outcome: Outcome
    best: Measurement
    working: Measurement
    """What the next revision starts from: the best draft, or one that fails differently."""
    rejections: Sequence[Rejection] = ()
    worse: bool = False
    trades: Sequence[tuple[Defect, Defect]] = ()
    """Pairs of what the candidate fixed and what it broke by doing so."""
    edits: Sequence[JudgedEdit] = ()
    heard: bool = False
    """A person gave new feedback, so there is something new to try."""
    parent: str | None = None
    """Where the search keeps an archive: the digest of what the candidate was built on."""
    child: Measurement | None = None
    """The candidate, where it belongs in that archive."""
    probes: ProbeTally = field(default_factory=ProbeTally)
