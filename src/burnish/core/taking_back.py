"""Take a kept edit out of a run's result, with the edits that need it."""

import re
from collections.abc import Mapping, Sequence

from burnish.core.decision import JudgedEdit, Rules
from burnish.core.edits.edit import without
from burnish.core.edits.hunks import Hunk, apply
from burnish.core.errors import UsageError
from burnish.core.findings.gradient import Measurement
from burnish.core.offer import offer_of
from burnish.text.diff import line_changes, piece_changes, shifted
from burnish.text.draft import Draft, Span
from burnish.text.packaged import renumbered

Places = Sequence[tuple[str, int, int]]


def taken_back(
    id: int, edits: Mapping[int, JudgedEdit], before: Draft, after: Draft, best: Draft
) -> tuple[Draft, set[int]]:
    """Give the best draft without this edit, and the ids of all the edits that go.

    `edits` are those kept in its round, which turned the draft `before` into the one `after`.
    """
    places = {number: edit.later_places or edit.places for number, edit in edits.items()}
    offer = offer_of(Measurement(before, {}), after, Rules())
    chosen = [edit for edit in offer.edits if _meet(edit.hunks, places[id])]
    rest = [hunk for edit in offer.in_order(without(offer.edits, chosen)) for hunk in edit.hunks]
    gone = [hunk for hunk in offer.hunks if hunk not in rest]
    with_it = {number for number, own in places.items() if _meet(gone, own)} | {id}
    if len(gone) == 1 and len(with_it) > 1:  # separate words of one sentence
        others = [place for number in with_it - {id} for place in places[number]]
        words = _word_hunks(before, apply(before, gone), gone[0].path)
        if not any(_meet([hunk], places[id]) and _meet([hunk], others) for hunk in words):
            rest, with_it = [*rest, *(hunk for hunk in words if not _meet([hunk], places[id]))], {id}
    draft = _merged(after, renumbered(before, apply(before, rest)), best)
    if draft is None or draft == best or _is_needed_later(before, best, places[id], offer.hunks):
        raise UsageError(f"a later edit builds on edit {id}; `burnish show` lists them, to take that one back first")
    return draft, with_it


def _meet(hunks: Sequence[Hunk], places: Places) -> bool:
    return any(hunk.path == path and hunk.span.touches(Span(*span)) for hunk in hunks for path, *span in places)


def _is_needed_later(before: Draft, best: Draft, places: Places, of_its_round: Sequence[Hunk]) -> bool:
    edits = offer_of(Measurement(before, {}), best, Rules()).edits
    chosen = [edit for edit in edits if _meet(edit.hunks, places)]
    needing = set(edits) - without(edits, chosen) - set(chosen)
    return any(not _meet(edit.hunks, [(each.path, *each.span) for each in of_its_round]) for edit in needing)


def _word_hunks(old: Draft, new: Draft, path: str) -> list[Hunk]:
    was, now, hunks = old.text(path), new.text(path), []
    for left, right in line_changes(was, now):
        words = piece_changes(left.of(was), right.of(now), re.compile(r"\w+|\s+|.").findall)
        hunks += [Hunk(path, each.old, each.new.of(now)) for each in shifted(words, left.start, right.start)]
    return hunks


def _merged(base: Draft, ours: Draft, theirs: Draft) -> Draft | None:
    """Make the changes of both drafts. None where they change the same words in different ways."""
    merged = theirs
    for path in ours.changed_from(base):
        if theirs.files.get(path) in (base.files.get(path), ours.files.get(path)):
            merged = merged.with_saved_texts({path: ours.files[path].saved_text if path in ours.files else None})
            continue
        later = _word_hunks(base, theirs, path)
        made = {(hunk.span, hunk.text) for hunk in later}
        own = [hunk for hunk in _word_hunks(base, ours, path) if (hunk.span, hunk.text) not in made]
        if path not in ours.files or path not in theirs.files or _meet(own, [(path, *each.span) for each in later]):
            return None
        merged = merged.with_texts({path: apply(base, [*later, *own]).text(path)})
    return merged
