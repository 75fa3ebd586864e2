"""A probe is a short program that prints a result. Here is what the core asks about probes, and what it is told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from burnish.core.edits.edit import Edit
from burnish.core.findings.defect import Defect
from burnish.core.findings.finding import Interpreter
from burnish.core.offer import Offer
from burnish.core.review import DifferenceReview
from burnish.text.draft import Draft

LANGUAGES = {"python": "Python", "javascript": "JavaScript", "typescript": "TypeScript", "tsx": "TypeScript"}
"""The languages that can be probed, by their grammars' names."""


@dataclass(frozen=True)
class Probe:
    code: str
    path: str
    """A changed file that it was written for. That gives its language, and how the project's code is loaded."""


@dataclass(frozen=True)
class ProbeRequest:
    """A request to write probes for some of an offer's edits. The new version is the base with all of them."""

    offer: Offer
    edits: Sequence[Edit]
    fixed: Sequence[Defect] = ()
    """The failing tests and the feedback that the edits are a fix for. Inputs like theirs are wanted too."""


@dataclass(frozen=True)
class WrittenProbes:
    probes: Sequence[Probe] = ()
    notes: Sequence[str] = ()
    """Why some edits got none."""


@dataclass(frozen=True)
class ProbeRun:
    """A request to run each probe once on a draft."""

    draft: Draft
    probes: Sequence[Probe]
    interpreter: Interpreter | None = None


@dataclass(frozen=True)
class Printed:
    """The result of one run of a probe."""

    text: str
    """What it printed. An exception that ended it is the last line, by its kind alone."""
    raised: str = ""
    """The kind of that exception."""
    was_stopped: bool = False


STOPPED = Printed("does not end", was_stopped=True)
Outputs = Mapping[Probe, Printed]
"""A probe that is missing was not run, since the time was spent."""
ProbeQuestion = ProbeRequest | ProbeRun | DifferenceReview
