"""What the mount helper and the launcher are told. They import this only for type checking."""

from typing import Literal, TypedDict

Kind = Literal["namespaces", "landlock", "seatbelt"]


class Layer(TypedDict):
    """One folder of the work copy, and the folder of the project that it is mounted on."""

    real: str
    copy: str
    """The folder that is mounted on `real`, and takes every write."""
    masked: list[str] | None
    """The paths in `real` to hide; the rest of it shows through the copy. With None, nothing shows through."""


class MountRequest(TypedDict):
    """Everything that the helper process is to mount."""

    layers: list[Layer]
    shared: list[str]
    """Paths under the layers that stay as they are outside."""
    objects: dict[str, str]
    """From a name in the folder `objects` to the real folder that is shown there, read-only."""


class Plan(TypedDict):
    """How one command is confined."""

    mechanism: Kind | None
    helper: int
    """The process that holds the mounted work copy open, or 0."""
    folder: str
    """Where the command starts."""
    network: bool
    writable: list[str]
    spared: list[str] | None
    """If not None, everything outside these folders is writable too."""
    readable: list[str] | None
    """If not None, the command may read only these paths, besides those in `writable` and `own`."""
    own: list[str]
    """Burnish's own folders, which the command may only read."""
    layered: list[str]
    """The folders whose writes go to a throwaway layer."""
    blank: list[str]
    """The folders that start empty, where reads are narrowed."""
    layers: str
    """The folder that holds the throwaway layers."""


def plan_for(folder: str, helper: int = 0) -> Plan:
    """A plan that confines nothing yet."""
    return Plan(
        mechanism=None,
        helper=helper,
        folder=folder,
        network=True,
        writable=[],
        spared=None,
        readable=None,
        own=[],
        layered=[],
        blank=[],
        layers="",
    )
