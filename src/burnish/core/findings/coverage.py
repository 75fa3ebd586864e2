"""Which statements ran during one run of a check, and in which tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Statement:
    """One statement of a file. It may hold others, as an `if` does."""

    line: int
    end_line: int
    ran: bool
    tests: frozenset[str] | None = None
    """The tests that ran it, named as in the report. None if that is not known, or it also ran outside any test."""


@dataclass(frozen=True)
class Coverage:
    """What a check that was asked for coverage gave."""

    files: Mapping[str, Sequence[Statement]] = field(default_factory=dict)
    """The statements of each file that was asked for and could be measured, whether or not it was ever loaded."""
    remedy: str = ""
    """Where some of those files could not be measured: a sentence on what would change that, if anything would."""
    is_the_checks_own: bool = False
    """The command measures coverage without being asked, and so may hold the code to a floor."""
