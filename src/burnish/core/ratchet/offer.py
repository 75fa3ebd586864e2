"""A candidate as the edits that it offers, each in its setting."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from burnish.core.decision import Rules
from burnish.core.defect import Defect
from burnish.core.draft import Draft, File
from burnish.core.edits import Edit, edits_of
from burnish.core.finding import Violation
from burnish.core.gradient import Measurement
from burnish.core.hunks import Hunk, apply, split, touches
from burnish.core.kinds import is_data, is_prose
from burnish.core.ties import code, moves, prose


@dataclass(frozen=True)
class Piece:
    """A hunk in its setting."""

    hunk: Hunk
    file: File
    """As it stood before."""
    touched: Sequence[Defect]

    @property
    def old(self) -> str:
        return self.hunk.span.of(self.file.text)

    @property
    def new(self) -> str:
        return self.hunk.text

    @property
    def in_record(self) -> bool:
        return any(isinstance(defect.finding, Violation) for defect in self.touched)

    @property
    def is_prose(self) -> bool:
        return is_prose(self.hunk.path, self.file.text or self.new) and not self.in_record

    @property
    def is_code(self) -> bool:
        return not (self.is_prose or self.in_record or is_data(self.hunk.path))


@dataclass(frozen=True)
class Offer:
    base: Measurement
    edits: Sequence[Edit]
    rules: Rules

    @cached_property
    def hunks(self) -> list[Hunk]:
        return [hunk for edit in self.edits for hunk in edit.hunks]

    @cached_property
    def pieces(self) -> Mapping[Edit, Sequence[Piece]]:
        touched = defaultdict(list)
        for defect, hunks in touches(self.hunks, self.base.defects):
            for hunk in hunks:
                touched[hunk].append(defect)
        files = self.base.draft.files
        return {
            edit: [Piece(hunk, files.get(hunk.path, File("")), touched[hunk]) for hunk in edit.hunks]
            for edit in self.edits
        }

    @cached_property
    def unplaced(self) -> Sequence[Defect]:
        """The defects that have no place, and so may concern any edit."""
        return [defect for defect in (*self.base.defects, *self.base.gaps) if defect.span is None]

    def touched(self, edit: Edit) -> list[Defect]:
        return list(dict.fromkeys(defect for piece in self.pieces[edit] for defect in piece.touched))

    def changes_code(self, edit: Edit) -> bool:
        return any(piece.is_code for piece in self.pieces[edit])

    def in_order(self, edits: Iterable[Edit]) -> list[Edit]:
        chosen = set(edits)
        return [edit for edit in self.edits if edit in chosen]

    def draft_with(self, edits: Iterable[Edit]) -> Draft:
        return apply(self.base.draft, [hunk for edit in edits for hunk in edit.hunks])


def offer_of(base: Measurement, candidate: Draft, rules: Rules) -> Offer:
    hunks = split(base, candidate)
    ties = chain(*(kind.ties(base.draft, hunks) for kind in (code, prose, moves))) if len(hunks) > 1 else ()
    return Offer(base, edits_of(hunks, ties), rules)
