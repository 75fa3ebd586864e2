"""Choose the edits that are worth a probe."""

from pathlib import PurePosixPath

from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import Hunk
from burnish.core.findings.gradient import Measurement
from burnish.core.judge.reach import Reach
from burnish.core.offer import Offer, Piece
from burnish.core.probes import LANGUAGES
from burnish.text.code.grammar import language_of
from burnish.text.file_types import is_settings_file, is_test


def to_probe(offer: Offer) -> tuple[list[Edit], list[str]]:
    """Give the edits that may change what old code does, and the kinds of file in which that cannot be probed.

    An import that comes or goes with its uses is as much of a change as they are.
    """
    reach = Reach(offer.before, offer.hunks, Measurement(offer.draft_with(offer.edits), {}))

    def changes_what_runs(piece: Piece) -> bool:
        path = piece.hunk.path
        if path not in offer.before.files or is_test(path) or is_settings_file(path) or path.endswith(".pyi"):
            return False
        if not reach.is_code(piece.hunk):
            return piece.is_code and not piece.document and bool(PurePosixPath(path).suffix)
        return reach.runs_differently(piece.hunk) and not reach.changes_only_types(piece.hunk)

    def language(hunk: Hunk) -> str | None:
        return language_of(hunk.path, offer.before.text(hunk.path))

    edits, others = [], set()
    for edit in offer.edits:
        hunks = [piece.hunk for piece in offer.pieces[edit] if changes_what_runs(piece)]
        serving = edit.hunks if edit.supports else edit.tidying
        hunks = [hunk for hunk in hunks if not (hunk in serving and reach.changes_only_imports(hunk))]
        if any(language(hunk) in LANGUAGES for hunk in hunks):
            edits.append(edit)
        others |= {PurePosixPath(h.path).suffix or "shell" for h in hunks if language(h) not in LANGUAGES}
    return edits, sorted(others)
