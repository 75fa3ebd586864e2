"""The errors that become messages. Anything else that is raised is a bug."""

from collections.abc import Iterator
from contextlib import contextmanager


class BurnishError(Exception):
    """A failure whose message names the cause and is fit to show to a user."""


class UsageError(BurnishError, ValueError):
    """The arguments, the settings or the input cannot be used."""


class ArgumentError(UsageError, TypeError):
    """A function of the library was called with an argument that it does not take."""


class SetupError(UsageError):
    """The run cannot work as it is set up, such as with no model or no confinement. There is no work to lose."""


class CheckError(BurnishError):
    """A check could not run."""


class WriteError(BurnishError):
    """The result could not be written where it belongs."""


class CommitError(BurnishError):
    """The result was written, but git would not commit it."""


class EditedError(WriteError):
    """A file was edited by someone else during the run, so no file was written."""


class ModelError(BurnishError):
    """A model gave no reply. A transient failure is worth another try, after `wait` seconds if given.

    `free` says that the request was turned away, and so certainly cost nothing. `crowded` says that the server
    wants fewer requests. `too_large` says that the prompt and the output limit are more than it takes.
    """

    def __init__(
        self,
        message: str,
        *,
        transient: bool = False,
        wait: float | None = None,
        free: bool = False,
        crowded: bool = False,
        too_large: bool = False,
    ) -> None:
        super().__init__(message)
        self.transient = transient
        self.wait = wait
        self.free = free
        self.crowded = crowded
        self.too_large = too_large


class StoreError(BurnishError):
    """The store cannot be read or written."""


def refuse_first(*refusals: tuple[object, str]) -> None:
    """Raise `UsageError` with the message of the first pair whose condition holds."""
    for applies, message in refusals:
        if applies:
            raise UsageError(message)


@contextmanager
def write_errors(name: str) -> Iterator[None]:
    """Turn a failure to write the file of this name into a `WriteError`."""
    try:
        yield
    except OSError as error:
        raise WriteError(f"cannot write {name}: {error.strerror}") from error
