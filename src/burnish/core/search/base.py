"""What the rest of the program may ask of a search."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from burnish.core.deciding import Deciding
from burnish.core.decision import Decision
from burnish.core.findings.finding import Finding
from burnish.core.history import Attempt, History, Request, Revision
from burnish.core.stopping import Ending, Limits


class Search(ABC):
    """A way to get from one round to the next. It keeps no state: all that it knows is in the history."""

    takes_seed: bool = False
    takes_review: bool = False
    takes_fixer: bool = True
    takes_draft: bool = True
    """False where it can only start from a task."""
    stepwise: bool = False
    """The model writes one step at a time, and the steps' arithmetic and answer are checked."""
    default_rubric: str | None = None
    """The built-in rubric to judge by where the user gives none, and gives either a critic or no check."""
    progress_markers: tuple[Finding, ...] = ()
    """Findings that only say that the draft is not finished. The diagnosis expects no place or hint of them."""

    @abstractmethod
    def decide(self, history: History, limits: Limits, revision: Revision) -> Deciding[Decision]:
        """Decide what to keep of the revision's draft, and where the next round starts."""

    def informed(self, request: Request, attempt: Attempt) -> Request:
        """Add to a request what only this search knows."""
        return request

    def ending(self, attempt: Attempt, limits: Limits, *, from_task: bool) -> Ending | None:
        """Apply the search's own stop rules to an attempt that has not passed. None lets it go on.

        The attempt holds only the rounds that count. The limit on rounds ends it whatever this says.
        """
        return None

    def diagnose(self, attempt: Attempt, ending: Ending) -> Iterable[str]:
        """Give the advice for a failed run that only this search can give."""
        return ()
