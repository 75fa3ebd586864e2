"""Refuse a small model's edits to running code, unless the checks ran all of them."""

from collections.abc import Collection

from burnish.core.edits.edit import Edit
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.reach import Reach
from burnish.core.offer import Offer
from burnish.text.file_types import is_test


def untested(offer: Offer, edits: Collection[Edit], measured: Measurement, *, reaches_far: bool) -> dict[Edit, str]:
    """Map each such edit to the reason. `measured` is the draft with exactly these edits.

    Where there is no coverage, a candidate that `reaches_far` has at least been seen to mend a test or raise a score.
    """
    reach, reasons = Reach(offer.before, [hunk for edit in edits for hunk in edit.hunks], measured), {}
    for edit in edits:
        hunks = [hunk for hunk in edit.hunks if not is_test(hunk.path) and reach.runs_differently(hunk)]
        ran = {reach.ran([hunk]) for hunk in hunks}
        if False in ran or any(reach.never_ran(hunks).values()) or (None in ran and not reaches_far):
            reasons[edit] = (
                "a small model wrote it, and no test was seen to run all of it (--allow untested permits that)"
            )
    return reasons
