"""A user's function in the place of the person who reviews each round."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from burnish.core.errors import CheckError, UsageError
from burnish.core.hunks import Hunk, apply
from burnish.run.review import Answers
from burnish.text.draft import Draft, File
from burnish.text.line_ends import saved_change
from burnish.workspace.user_functions import call


@dataclass(frozen=True, eq=False)
class Change:
    path: str
    line: int
    old: str
    new: str


@dataclass(frozen=True)
class Proposal:
    """What a round would change. It has no changes where the draft is new, or the round kept nothing."""

    changes: list[Change]
    feedback: list[str]
    """What the round was asked for."""
    files: dict[str, str] = field(repr=False)
    """The draft with all of the changes, by path."""

    @property
    def text(self) -> str | None:
        """That draft, where it is one text."""
        return next(iter(self.files.values())) if len(self.files) == 1 else None


@dataclass(frozen=True, kw_only=True)
class Review:
    """The full answer of a `review` function."""

    take: Sequence[Change] | None = None
    """The changes to keep. None keeps all."""
    feedback: str | Sequence[str] | None = None
    """All that is still wanted. With None, the old feedback counts as met if any change is taken."""
    stop: bool = False


Reply = Review | bool | str | Sequence[Change] | None
ReviewFunction = Callable[[Proposal], Reply | Awaitable[Reply]]


class FunctionPerson:
    def __init__(self, function: ReviewFunction) -> None:
        self._function = function

    async def review(self, draft: Draft, hunks: Sequence[Hunk], feedback: Sequence[str], *, first: bool) -> Answers:
        changes = {_change(hunk, draft.files.get(hunk.path, File(""))): hunk for hunk in hunks}
        files = apply(draft, hunks).saved_texts()
        try:
            returned = await call(self._function, Proposal(list(changes), list(feedback), files))
        except Exception as error:
            raise CheckError(f"review raised {type(error).__name__}: {error}") from error
        answer = _as_review(returned)
        chosen = list(changes) if answer.take is None else answer.take
        if not all(isinstance(change, Change) and change in changes for change in chosen):
            raise UsageError("review may take only the changes that it was shown")
        taken = [hunk for change, hunk in changes.items() if change in chosen]
        if answer.feedback is None:
            return Answers(taken, [] if taken else feedback, answer.stop)
        wanted = [answer.feedback] if isinstance(answer.feedback, str) else answer.feedback
        return Answers(taken, [str(each) for each in wanted if str(each).strip()], answer.stop)


def _change(hunk: Hunk, file: File) -> Change:
    old, new = hunk.span.of(file.text), hunk.text
    if file.saved:
        old, new = saved_change(file.saved, *hunk.span, new)
    return Change(hunk.path, file.line_at(hunk.span.start), old, new)


def _as_review(returned: object) -> Review:
    match returned:
        case Review():
            return returned
        case None | True:
            return Review()
        case False:
            return Review(take=[])
        case str():
            return Review(feedback=returned)
        case list() | tuple():
            return Review(take=returned)
    raise UsageError(f"review returned {returned!r:.60}; it must return a bool, feedback, some changes, or a Review")
