"""Validators that raise `UsageError` for an option's invalid value. Each is given the flag, without its dashes."""

import math
import re
from collections.abc import Sequence

from burnish.core.budget import require_count
from burnish.core.errors import UsageError

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_HEADER = re.compile(r"[\w.-]+ *:[ -~]+", re.A)


def texts(flag: str, values: Sequence[object]) -> None:
    if not all(isinstance(value, str) and value.strip() for value in values):
        raise UsageError(f"--{flag} needs some text")


def count(flag: str, value: object) -> None:
    require_count(f"--{flag}", value, 1)


def seconds(flag: str, value: object) -> None:
    if not (isinstance(value, int | float) and 0 < value < math.inf):
        raise UsageError(f"{flag} must be a number of seconds above 0, not {value!r}")


def command_line(flag: str, value: object) -> None:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise UsageError(f"{flag} must be a command line, not {value!r}")


def playbook_name(flag: str, value: object) -> str:
    if not (isinstance(value, str) and value.strip() and value.isprintable() and len(value) <= 100):
        raise UsageError(f"a {flag}'s name must be 1 to 100 printable characters, not {value!r:.60}")
    return value


def effort(flag: str, value: object) -> None:
    if value not in EFFORTS:
        raise UsageError(f"--{flag} must be one of {', '.join(EFFORTS)}, not {value!r}")


def temperature(flag: str, value: object) -> None:
    if isinstance(value, bool) or not (isinstance(value, int | float) and 0 <= value <= 2):
        raise UsageError(f"--{flag} must be a number from 0 to 2, not {value!r}")


def headers(flag: str, values: Sequence[object]) -> None:
    """Require each value to be NAME:VALUE. The message never quotes a header, since it may hold a key."""
    if not all(isinstance(value, str) and _HEADER.fullmatch(value.strip()) for value in values):
        raise UsageError(f"--{flag} takes NAME:VALUE, on one line and in ASCII")


def variable_names(flag: str, values: Sequence[object]) -> None:
    """Require each value to be a variable's name. The message never quotes one, since it may hold a key."""
    if not all(isinstance(value, str) and re.fullmatch(r"[\w.-]+", value) for value in values):
        raise UsageError(f"--{flag} takes the name of a variable, without its value")


def name(flag: str, value: object) -> None:
    if not (isinstance(value, str) and value.strip() and value.isprintable()):
        raise UsageError(f"--{flag} needs a name, on one line")
