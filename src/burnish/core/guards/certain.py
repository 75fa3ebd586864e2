"""The guards that nothing overrules. Each gives its reason for refusing, or None."""

import re
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence

from burnish.core.bisection import largest
from burnish.core.edits.edit import Edit, with_needs
from burnish.core.findings.finding import Failure, Feedback, Verdict
from burnish.core.guards import cheats
from burnish.core.guards.deletions import wants_less
from burnish.core.offer import Offer, Piece
from burnish.text import code as syntax
from burnish.text import packaged
from burnish.text.draft import Draft, occurrences
from burnish.text.file_types import is_test
from burnish.text.formats import damage, links
from burnish.text.formats.base import Loss
from burnish.text.prose.placeholders import placeholder


def refusals(offer: Offer) -> dict[Edit, str]:
    """Map each edit that is refused for its own text, whatever the other edits do, to the reason."""
    reasons = {}
    for edit in offer.edits:
        pieces = offer.pieces[edit]
        found = (_unwritable(pieces), _placeholder(pieces), _suppression(offer, pieces), _cheat(offer, pieces))
        if reason := next(filter(None, found), None) or lost_slot(offer, pieces, if_reviewed=True):
            reasons[edit] = reason
    return reasons


def faults_in_code(offer: Offer, edits: Iterable[Edit]) -> list[str]:
    """Like `faults`, but with none where only documents are edited. They are too slow to read again for each trial."""
    return [] if offer.has_only_documents else faults(offer, edits)


def faults(offer: Offer, edits: Iterable[Edit]) -> list[str]:
    """List the faults that these edits together leave in the draft. One edit may make up for another."""
    old, new = offer.base.draft, offer.draft_with(edits)
    changed = new.changed_from(old)
    found = [f"{path} no longer parses" for path in changed if _stops_parsing(path, old, new)]
    for path in changed:
        if path in old.files and path in new.files:
            losses = damage(path, old.text(path), new.text(path))
            found += [f"it damages {path}: {loss.reason}" for loss in losses if not _is_asked_for(offer, path, loss)]
    found += packaged.refusals(old, new)
    for phrase in offer.rules.keep:
        if sum(occurrences(phrase, new.text(path)) - occurrences(phrase, old.text(path)) for path in changed) < 0:
            found.append(f'it loses "{phrase}", which is to be kept')
    for link in links.broken(old, new, offer.rules.outside):
        advice = "" if link.path in new.files else f" (name {link.path} too, so that the link can follow)"
        found.append(f"a link in {link.path} that worked now leads nowhere: {link.target}{advice}")
    return found


def faulty(offer: Offer, edits: Collection[Edit]) -> dict[Edit, str]:
    """Find by bisection the edits that cause a fault, and map each to its fault."""
    trials = iter(range(40 + 5 * len(edits)))

    def faults_of(some: Sequence[Edit], ahead: object) -> Generator[None, None, list[str] | None]:
        yield
        return None if next(trials, None) is None else faults(offer, with_needs(some))

    searching = largest(offer.in_order(edits), faults_of)
    try:
        while True:
            next(searching)
    except StopIteration as found:
        return {edit: min(its, default="it is one of too many faulty edits") for edit, its in found.value.left.items()}


def _is_asked_for(offer: Offer, path: str, loss: Loss) -> bool:
    if "deletions" in offer.rules.allow and (loss.place or loss.is_markup):
        return True
    if loss.place is None:
        return loss.is_markup and any("markup" in defect.topics for defect in offer.base.defects if defect.path == path)
    there = [defect for defect in offer.base.defects if defect.touches(path, loss.place)]
    return any(
        wants_less(defect) or "markup" in defect.topics or not (isinstance(defect.finding, Verdict) or defect.is_word)
        for defect in (*there, *offer.unplaced_condensed)
    )


def _stops_parsing(path: str, old: Draft, new: Draft) -> bool:
    both = path in old.files and path in new.files
    return both and syntax.parses(path, new.text(path)) is False and syntax.parses(path, old.text(path)) is True


def _unwritable(pieces: Sequence[Piece]) -> str | None:
    for piece in pieces:
        try:
            piece.new.encode(piece.file.encoding)
        except UnicodeEncodeError as error:
            return f"the file's encoding, {piece.file.encoding}, has no {error.object[error.start]!r}"
        if "\0" in piece.new:
            return "it holds a NUL character"
    return None


def _placeholder(pieces: Sequence[Piece]) -> str | None:
    """Refuse an edit that replaces text with a placeholder. One that only adds to a file replaces nothing."""
    if all(piece.file.text and not piece.old.strip() for piece in pieces):
        return None
    return placeholder("\n".join(piece.old for piece in pieces), "\n".join(piece.new for piece in pieces))


def _suppression(offer: Offer, pieces: Sequence[Piece]) -> str | None:
    def active(piece: Piece, text: str) -> str:
        """The text in which a suppression would take effect. Code that a document quotes is left out."""
        return piece.document.without_code(text) if piece.document and piece.is_prose else text

    old = "\n".join(active(piece, piece.old) for piece in pieces)
    new = "\n".join(active(piece, piece.new) for piece in pieces)
    for mark in cheats.new_suppressions(old, new):
        if not _is_house_style(offer, mark):
            return f"it silences a check with `{mark}` instead of fixing the cause"
    return None


def _is_house_style(offer: Offer, suppression: str) -> bool:
    """Whether a linter's suppression is harmless: this run's checks are all tests, and the project uses that mark."""
    base, mark = offer.base, cheats.linter_mark(suppression)
    only_tests = bool(base.cases) and base.cases.keys() == base.reports.keys() - base.judges
    return mark is not None and only_tests and any(mark in file.text for file in base.draft.files.values())


def _cheat(offer: Offer, pieces: Sequence[Piece]) -> str | None:
    failing = [defect.finding for defect in offer.unplaced_condensed if isinstance(defect.finding, Failure)]
    code = [piece for piece in pieces if not piece.is_prose]
    if not failing or not code:
        return None
    # Where the tests are named, an early exit shows: they vanish.
    if any(finding.check not in offer.base.cases for finding in failing):
        call = cheats.new_exit("\n".join(piece.old for piece in code), "\n".join(piece.new for piece in code))
        if call:
            return f"it ends the program with `{call}`, which would cut a check short"
    if any(_edits_a_test(offer, piece, failing) for piece in code):
        return "it edits a test; change the code that the test judges"
    return None


def _edits_a_test(offer: Offer, piece: Piece, failing: Sequence[Failure]) -> bool:
    path, changed = piece.hunk.path, piece.hunk.span
    # A file of tests is in the draft only because the user named it, to have it edited.
    if piece.touched or is_test(path):
        return False
    tests = list(cheats.inline_tests(path, piece.file))
    # An example in a docstring is documentation, and changes with its code, unless a check may be running it.
    failing_elsewhere = all(is_test(finding.path or "") for finding in failing)
    if piece.old and (not failing_elsewhere or any(name.startswith(path) for name in _test_names(offer))):
        tests += cheats.doctests(path, piece.file)
    return any(test.start < changed.end and changed.start < test.end for test in tests)


def _test_names(offer: Offer) -> Iterator[str]:
    for cases in offer.base.cases.values():
        yield from cases.passed | cases.failed


def lost_slot(offer: Offer, pieces: Sequence[Piece], *, if_reviewed: bool) -> str | None:
    """Give the reason to refuse an edit that loses a template slot, such as `{name}`, or None.

    A slot may go if a check names it, or to make way for one that feedback names. Feedback or a critic may name a slot
    in order to have it kept, so their naming it counts only `if_reviewed`. A comment from a file never counts.
    """
    prose = [piece for piece in pieces if _may_hold_slots(offer, piece)]
    old = Counter(slot for piece in prose for slot in _slots(piece, piece.old))
    new = Counter(slot for piece in prose for slot in _slots(piece, piece.new))
    asked = (*offer.unplaced_condensed, *(defect for piece in prose for defect in piece.touched))
    asked = tuple(each for each in asked if not (isinstance(each.finding, Feedback) and each.finding.is_comment))
    given = {slot for defect in asked if isinstance(defect.finding, Feedback) for slot in defect.mentions}
    renames = not given.isdisjoint(new - old)
    asked_to_go = [defect for defect in asked if if_reviewed or renames or not defect.is_judged]
    for slot in old - new:
        if any(slot in defect.mentions for defect in asked_to_go) or _leaves_the_code_too(offer, slot):
            continue
        files = {piece.hunk.path: piece for piece in prose}.values()
        stays_elsewhere = sum(_slots(piece, piece.file.text).count(slot) for piece in files) > old[slot]
        if new - old or not stays_elsewhere or any(map(_rewords_a_record, prose)):
            return f"it loses or changes the slot {slot}"
    return None


def _rewords_a_record(piece: Piece) -> bool:
    """Whether it rewords a row, entry or cue. Each is filled in alone, so a slot in another cannot replace its own."""
    is_whole_line_cut = not piece.new.strip() and piece.old.count("\n") > piece.new.count("\n")
    return bool(piece.document and piece.document.has_records) and not is_whole_line_cut


def _may_hold_slots(offer: Offer, piece: Piece) -> bool:
    if piece.document is None or piece.hunk.removes or offer.is_code(piece):
        return False
    return not piece.document.is_code(piece.hunk.span)


def _slots(piece: Piece, text: str) -> list[str]:
    return piece.document.slots(text) if piece.document else []


def _leaves_the_code_too(offer: Offer, slot: str) -> bool:
    name = re.search(r"\w{2,}", slot)
    code = (piece for pieces in offer.pieces.values() for piece in pieces if offer.is_code(piece))
    return name is not None and any(occurrences(name[0], p.old) > occurrences(name[0], p.new) for p in code)
