"""What a batch tells whoever is watching, besides notices."""

from collections.abc import Callable
from dataclasses import dataclass

from burnish.core.budget import Usage
from burnish.core.events import Event


@dataclass(frozen=True)
class Advanced:
    """The batch has made progress: `done` of `due` units of `what`."""

    what: str
    done: int
    due: int
    usage: Usage
    """What has been used since the batch was last started."""
    state: str | None = None
    """The state of the item that has just ended."""


@dataclass(frozen=True)
class Failed:
    """A bad row, or an item that met an error."""

    text: str


BatchEmit = Callable[[Event | Advanced | Failed], None]
