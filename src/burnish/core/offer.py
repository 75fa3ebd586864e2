"""A candidate cut into edits (an `Offer`), with the file and the findings that each hunk touches."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain

from burnish.core.decision import Rules
from burnish.core.edits.edit import Edit, Tie, edits_of
from burnish.core.edits.hunks import Hunk, apply, is_indivisible, split, touches, with_files_for
from burnish.core.edits.ties import code, moves, paths, prose
from burnish.core.findings.defect import Defect, condensed
from burnish.core.findings.finding import Failure, Feedback, Violation
from burnish.core.findings.gradient import Measurement
from burnish.core.review import Opinion
from burnish.text.code.grammar import language_of
from burnish.text.draft import Draft, File, Span
from burnish.text.file_types import is_data, is_prose, is_test
from burnish.text.formats import document, is_document, is_readable
from burnish.text.formats.base import Document
from burnish.text.packaged import in_code_cell, renumbered, without_renumbering


@dataclass(frozen=True)
class Piece:
    """A hunk, with its file and the defects that it touches."""

    hunk: Hunk
    file: File
    """The file as it stood before the edit."""
    touched: Sequence[Defect]
    """The defects at the hunk, with like ones merged by `condensed`. `Offer.touched` gives them unmerged."""

    @property
    def old(self) -> str:
        return self.hunk.span.of(self.file.text)

    @property
    def new(self) -> str:
        return self.hunk.text

    @cached_property
    def in_record(self) -> bool:
        return any(isinstance(defect.finding, Violation) for defect in self.touched)

    @property
    def is_prose(self) -> bool:
        if in_code_cell(self.file, self.hunk.span):
            return False
        return is_prose(self.hunk.path, self.file.text or self.new) and not self.in_record

    @property
    def document(self) -> Document | None:
        """The hunk's file parsed as a document. None if its format holds no prose, or the hunk is in a record."""
        path, text = self.hunk.path, self.file.text or self.new
        return document(path, text) if is_readable(path, text) and not self.in_record else None

    @property
    def is_code(self) -> bool:
        return not (self.is_prose or self.in_record or is_data(self.hunk.path))


@dataclass(frozen=True)
class Offer:
    """A candidate's edits, with the measured draft that they were cut against."""

    base: Measurement
    edits: Sequence[Edit]
    rules: Rules
    review: Mapping[Edit, Opinion] = field(default_factory=dict)
    """What the critic said of the edits that it reviewed."""

    @cached_property
    def hunks(self) -> list[Hunk]:
        return [hunk for edit in self.edits for hunk in edit.hunks]

    @cached_property
    def before(self) -> Draft:
        """Every file as it stood before the edits."""
        return with_files_for(self.base.draft, self.hunks)

    @cached_property
    def pieces(self) -> Mapping[Edit, Sequence[Piece]]:
        touched = defaultdict(list)
        for defect, hunks in touches(self.hunks, condensed(self.base.defects)):
            for hunk in hunks:
                touched[hunk].append(defect)
        files = self.before.files
        return {
            edit: [Piece(hunk, files.get(hunk.path, File("")), touched[hunk]) for hunk in edit.hunks]
            for edit in self.edits
        }

    @cached_property
    def unplaced(self) -> Sequence[Defect]:
        """The defects that have no place, and so may concern any edit."""
        return [defect for defect in (*self.base.defects, *self.base.gaps) if defect.span is None]

    @cached_property
    def unplaced_condensed(self) -> Sequence[Defect]:
        return condensed(self.unplaced)

    def touched(self, edit: Edit) -> Sequence[Defect]:
        """The defects at the edit's places, and first the one that the critic says it is for."""
        touched, opinion = self._touched[edit], self.review.get(edit)
        if opinion is None or opinion.cause is None:
            return touched
        return tuple(dict.fromkeys((*opinion.causes, *touched)))

    @cached_property
    def has_comments(self) -> bool:
        """Whether a reviewer's comment is open. Edits to code are then reviewed, as those to documents always are."""
        return any(isinstance(each.finding, Feedback) and each.finding.is_comment for each in self.base.defects)

    def passed_review(self, edit: Edit) -> bool:
        return edit in self.review and self.review[edit].accepts

    @cached_property
    def _touched(self) -> Mapping[Edit, Sequence[Defect]]:
        """The defects at each edit. Edits at the same places share a sequence: a line may hold thousands of both."""
        numbers = defaultdict(list)
        for number, defect in enumerate(self.base.defects):
            numbers[defect.path, defect.span].append(number)

        @cache
        def defects_at(places_by_piece: tuple[frozenset[tuple[str | None, Span | None]], ...]) -> Sequence[Defect]:
            found = (sorted(chain(*map(numbers.__getitem__, places))) for places in places_by_piece)
            return tuple(dict.fromkeys(self.base.defects[number] for number in chain(*found)))

        touched = {}
        for edit, pieces in self.pieces.items():
            places = (frozenset((defect.path, defect.span) for defect in piece.touched) for piece in pieces)
            touched[edit] = defects_at(tuple(dict.fromkeys(places)))
        return touched

    def changes_code(self, edit: Edit) -> bool:
        return any(map(self.is_code, self.pieces[edit]))

    def is_code(self, piece: Piece) -> bool:
        """Whether the piece is code. HTML counts only while a test or a command fails, as it may be a template."""
        if piece.is_code and piece.document:
            return any(isinstance(defect.finding, Failure) for defect in self.unplaced_condensed)
        return piece.is_code

    def is_in_documents(self, edit: Edit) -> bool:
        pieces = self.pieces[edit]
        return all(is_document(p.hunk.path, p.file.text or p.new) and not p.in_record for p in pieces)

    @cached_property
    def has_only_documents(self) -> bool:
        return all(map(self.is_in_documents, self.edits)) and not any(map(self.changes_code, self.edits))

    def in_order(self, edits: Iterable[Edit]) -> list[Edit]:
        chosen = set(edits)
        return [edit for edit in self.edits if edit in chosen]

    def draft_with(self, edits: Iterable[Edit]) -> Draft:
        return renumbered(self.base.draft, apply(self.base.draft, [hunk for edit in edits for hunk in edit.hunks]))


def offer_of(base: Measurement, candidate: Draft, rules: Rules) -> Offer:
    """Cut the candidate into hunks, and tie those that belong together into edits."""
    candidate = without_renumbering(base.draft, candidate)
    hunks = split(base, candidate)
    names = {hunk.path for hunk in hunks}
    whole = {name for name in names if is_indivisible(name, base.draft.text(name), candidate.text(name))}
    whole.update(paths.reshaped(names))
    readable = [hunk for hunk in hunks if hunk.path not in whole]
    ties: list[Tie] = list(paths.ties(base.draft, hunks))
    if len(readable) > 1:
        for kind in (code, prose, moves):
            ties += kind.ties(with_files_for(base.draft, readable), readable)
    return Offer(base, edits_of(hunks, ties), rules)


def changes_only_tests(edit: Edit) -> bool:
    return all(is_test(hunk.path) for hunk in edit.hunks)


def changed_code(old: Draft, new: Draft) -> list[str]:
    """The files of code, other than tests, that `new` adds or changes."""
    changed = [path for path in new.changed_from(old) if path in new.files and not is_test(path)]
    return [path for path in changed if language_of(path, new.text(path))]
