"""Print to a stream, in colour only on a terminal, and with control characters in users' text always escaped."""

import json
import os
import re
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from burnish.report.status import PASSED

if TYPE_CHECKING:
    from rich.console import Console

Piece = str | tuple[str, str]
"""Text, or text and its style."""

# Controls, the marks that reorder a line, and halves of surrogate pairs. Tabs and line ends may stay.
_UNSAFE = re.compile(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Escape the characters that could control a terminal or reorder a line."""
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def count(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 edit" or "1,200 edits"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    """List the first few names, and say how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


class Screen:
    """Prints lines to a stream. It is `fancy`, and uses styles, only on a terminal that allows colour."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.fancy = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        return Console(file=self.stream, highlight=False, markup=False, emoji=False)

    def line(self, *pieces: Piece) -> None:
        styled = [(inert(piece), "") if isinstance(piece, str) else (inert(piece[0]), piece[1]) for piece in pieces]
        if self.fancy:
            from rich.text import Text

            self.console.print(Text.assemble(*styled), soft_wrap=True)
        else:
            print("".join(text for text, _ in styled), file=self.stream, flush=True)


def print_object(value: object) -> None:
    """Print a value as one line of JSON."""
    print(json.dumps(value), flush=True)


def done(result: dict[str, object], words: str, as_json: bool | None) -> int:
    """Print a command's result, as JSON or as `words`, and return the exit status of success."""
    if as_json:
        print_object(result | {"error": None})
    else:
        Screen(sys.stdout).line(words)
    return PASSED
