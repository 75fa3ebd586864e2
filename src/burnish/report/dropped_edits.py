"""Rebuild the edits that a stored run dropped, and apply them to its result."""

from bisect import bisect_right
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from burnish.core.decision import Rules
from burnish.core.edits.edit import Edit, without
from burnish.core.edits.hunks import Hunk, apply
from burnish.core.findings.gradient import Measurement
from burnish.core.offer import offer_of
from burnish.store.runs import StoredRun
from burnish.text.diff import Change, line_changes
from burnish.text.draft import Draft, Span


@dataclass(frozen=True)
class Dropped:
    """What a run's result would be with the edits that it dropped."""

    draft: Draft
    """The run's result, with the dropped edits made after all."""
    superseded: int
    """How many dropped edits are missing from `draft`, since a later round changed the same text."""


def dropped(run: StoredRun) -> Dropped:
    """Apply the winning attempt's dropped edits to its result. Of several to the same text, the latest counts."""
    if run.is_vet:
        return Dropped(run.start or Draft({}), 0)
    draft, superseded = run.best or Draft({}), 0
    seen: set[Hashable] = set()
    for each in reversed(run.winning_rounds):
        step = each.step
        if step.birth or not step.candidate or step.outcome == "kept":
            continue
        kept = run.draft(step.best)
        edits = offer_of(Measurement(kept, {}), run.draft(each.candidate), Rules()).edits
        draft, left_out = _carried(edits, kept, draft)
        superseded += sum(_content(edit, kept) not in seen for edit in left_out)
        seen.update(_content(edit, kept) for edit in edits)
    return Dropped(draft, superseded)


def _content(edit: Edit, draft: Draft) -> Hashable:
    """Make a key that is the same for an edit that was offered again in a later round."""
    return tuple((hunk.path, hunk.span.of(draft.text(hunk.path)), hunk.text) for hunk in edit.hunks)


def _carried(edits: Sequence[Edit], old: Draft, new: Draft) -> tuple[Draft, frozenset[Edit]]:
    """Make in `new` the edits that were made against `old`, each whole or not at all. Also give those left out."""
    changes = {path: line_changes(old.text(path), new.text(path)) for path in new.changed_from(old)}
    moved = {hunk: _moved(hunk, changes.get(hunk.path, ())) for edit in edits for hunk in edit.hunks}
    fitting = without(edits, [edit for edit in edits if any(moved[hunk] is None for hunk in edit.hunks)])
    hunks = [there for edit in edits if edit in fitting for hunk in edit.hunks if (there := moved[hunk])]
    return apply(new, hunks), frozenset(edits) - fitting


def _moved(hunk: Hunk, changes: Sequence[Change]) -> Hunk | None:
    """Shift a hunk past the changes before it. None if one of them touches it."""
    earlier = bisect_right(changes, hunk.span.start, key=lambda change: change.old.end)
    if any(change.old.touches(hunk.span) for change in changes[max(0, earlier - 1) : earlier + 1]):
        return None
    shift = changes[earlier - 1].new.end - changes[earlier - 1].old.end if earlier else 0
    return replace(hunk, span=Span(hunk.span.start + shift, hunk.span.end + shift))
