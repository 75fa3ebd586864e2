"""Take a kept edit out of a run's result, with the edits that need it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from burnish.core.decision import JudgedEdit, Rules
from burnish.core.edits.edit import without
from burnish.core.edits.hunks import Hunk, apply
from burnish.core.findings.gradient import Measurement
from burnish.core.history import RoundRecord, numbered_edits
from burnish.core.offer import offer_of
from burnish.text.diff import carrier_between
from burnish.text.draft import Draft, Span
from burnish.text.packaged import renumbered

Place = tuple[str, Span]


def taken_back(
    id: int, best: Draft, steps: Sequence[RoundRecord], draft_after: Callable[[int], Draft]
) -> tuple[Draft, set[int]]:
    """Give the result without this edit, and the ids of all the edits that go.

    `draft_after` gives the best draft after so many rounds. Only edits of the same round or a later one can need it.
    """
    listed = numbered_edits(steps)
    round = listed[id - 1][1]
    before = draft_after(round - 1)
    places = {n: _places(edit, draft_after(0), before) for n, at, edit in listed if edit.kept and at >= round}
    offer = offer_of(Measurement(before, {}), best, Rules())
    chosen = [edit for edit in offer.edits if _meet(edit.hunks, places[id])]
    rest = [hunk for edit in offer.in_order(without(offer.edits, chosen)) for hunk in edit.hunks]
    gone = [hunk for hunk in offer.hunks if hunk not in rest]
    with_it = {number for number, own in places.items() if _meet(gone, own)} | {id}
    neighbours = [place for number in with_it - {id} for place in places[number]]
    if (
        len(gone) == len(places[id]) == 1
        and neighbours
        and (part := _only_its_words(gone[0], places[id][0][1], neighbours, before))
    ):
        rest, with_it = [*rest, part], {id}
    return renumbered(before, apply(before, rest)), with_it


def _places(edit: JudgedEdit, start: Draft, draft: Draft) -> list[Place]:
    def carried(path: str, span: Span) -> Span:
        is_the_same = start.text(path) == draft.text(path) or path not in start.files
        return span if is_the_same else carrier_between(start.text(path), draft.text(path))(span)

    return [(path, carried(path, Span(begin, end))) for path, begin, end in edit.places]


def _meet(hunks: Sequence[Hunk], places: Sequence[Place]) -> bool:
    return any(hunk.path == path and hunk.span.touches(span) for hunk in hunks for path, span in places)


def _only_its_words(hunk: Hunk, span: Span, neighbours: Sequence[Place], before: Draft) -> Hunk | None:
    """Where edits to separate words share a sentence: the hunk with this one's words as they were."""
    if span.start < hunk.span.start or span.end > hunk.span.end or any(span.touches(other) for _, other in neighbours):
        return None
    old = hunk.span.of(before.text(hunk.path))
    within = Span(span.start - hunk.span.start, span.end - hunk.span.start)
    start, end = carrier_between(old, hunk.text)(within)
    return replace(hunk, text=hunk.text[:start] + within.of(old) + hunk.text[end:])
