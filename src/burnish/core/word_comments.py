"""Give the packaged files of a draft what a Word file shows as comments: the causes of changes, and replies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from burnish.core.causes import causes_by_path
from burnish.core.history import RoundRecord
from burnish.core.point_outcomes import PointOutcome
from burnish.core.points import Point
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Replies


def with_causes(
    draft: Draft, attempts: Iterable[tuple[Draft, Sequence[RoundRecord]]], *, annotated: bool, author: str | None
) -> Draft:
    """Attach to each packaged file of the draft, such as a Word file, the findings that caused its changes.

    Each attempt is its starting draft and its rounds. Feedback and criteria are causes only if `annotated`. Only the
    rounds that first led to this draft count. So it is written in the same bytes however the run goes on, and `undo`
    can tell it from a later edit.
    """
    if not any(file.package for file in draft.files.values()):
        return draft
    digest = draft.with_replies({}).digest
    draft = Draft({path: replace(file, author=author) if file.package else file for path, file in draft.files.items()})
    for start, rounds in attempts:
        for count, step in enumerate(rounds, 1):
            if step.best == digest:
                return _explained(draft, start, rounds[:count], annotated=annotated)
    return draft


def _explained(draft: Draft, start: Draft, rounds: Sequence[RoundRecord], *, annotated: bool) -> Draft:
    files = dict(draft.files)
    for path, causes in causes_by_path((edit for step in rounds for edit in step.edits), private=annotated).items():
        if (file := files.get(path)) and file.package:
            carried = carrier_between(
                start.text(path), file.package.text
            )  # a stored run's may be a formatter's version
            files[path] = replace(file, causes=tuple((carried(span), message) for span, message in causes))
    return Draft(files)


def with_replies(draft: Draft, points: Sequence[Point], outcomes: Sequence[PointOutcome]) -> Draft:
    """Answer each comment in its thread. An open one gets no reply, and so is a point again in a later run."""
    replies: dict[str, Replies] = defaultdict(tuple)
    for point, outcome in zip(points, outcomes, strict=True):
        if point.path and point.thread is not None and outcome.status != "open":
            replies[point.path] += ((point.thread, outcome.reply),)
    return draft.with_replies(replies)
