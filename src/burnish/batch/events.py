"""What a batch tells whoever is watching, besides notices."""

from collections.abc import Callable
from dataclasses import dataclass

from burnish.core.budget import Usage
from burnish.core.events import Event


@dataclass(frozen=True)
class Advanced:
    what: str
    done: int
    due: int
    usage: Usage
    """Of this call alone."""
    state: str | None = None
    """Of the item that has just ended."""


@dataclass(frozen=True)
class Failed:
    """A bad row, or an item that met an error."""

    text: str


BatchEmit = Callable[[Event | Advanced | Failed], None]
