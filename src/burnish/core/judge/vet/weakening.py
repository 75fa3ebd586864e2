"""Find the edits that weaken the checks by a lost test or assertion, a loosened setting, or a suppression."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from burnish.core.bisection import bisect
from burnish.core.edits.edit import Edit
from burnish.core.edits.hunks import landings
from burnish.core.findings.gradient import Measurement
from burnish.core.guards import cheats
from burnish.core.judge.harm import Harm, harms
from burnish.core.judge.vet.altered_tests import Alteration
from burnish.core.judge.vet.sampling import Timings, run_check
from burnish.core.judge.vet.sides import Sides
from burnish.core.measuring import Measuring
from burnish.core.offer import Offer, Piece
from burnish.text.code import string_around
from burnish.text.code.added_tests import weakening as is_more_than_an_addition
from burnish.text.code.declared_tests import declared_tests
from burnish.text.data.checker_settings import loosenings
from burnish.text.draft import File, Span
from burnish.text.file_types import is_data, is_generated, is_settings_file, is_test


def weakenings(offer: Offer, altered: Sequence[Alteration]) -> dict[Edit, str]:
    """Map each edit that loosens a setting, or loses one of these tests or its assertions, to the reason."""
    return _loosened_settings(offer) | _lost_tests(altered)


def may_weaken(sides: Sides) -> bool:
    """Whether the diff could pass by weakening the checks. If not, a pass needs no base to compare with."""
    if sides.altered or _suppressions(sides.offer):
        return True
    base, candidate = sides.offer.base.draft, sides.candidate
    for path in candidate.changed_from(base):
        old, new = (draft.files[path].text if path in draft.files else None for draft in (base, candidate))
        if is_settings_file(path) or is_data(path) or path in sides.roles.scripts or path.endswith("conftest.py"):
            return True
        if is_test(path) and is_more_than_an_addition(path, old, new):
            return True
    return any(not is_test(hunk.path) for hunk in sides.of_tests)


def heeded_suppressions(sides: Sides, whole: Measurement) -> Measuring[dict[Edit, str]]:
    """Find the edits that add a suppression which some check heeds. For a linter's, the checks are run without it."""
    added, heeded = _suppressions(sides.offer), dict[Edit, str]()
    runners = whole.reports.keys() - set(sides.roles.linters)
    # Where every test is named, one that a mark keeps from running is seen to vanish, so a mark elsewhere can wait.
    names_all = all(check in whole.cases and not whole.cases[check].unnamed for check in runners)
    on_old_tests = {edit for each in sides.altered for edit in each.edits}
    has_floor = any(report.coverage and report.coverage.is_the_checks_own for report in whole.reports.values())
    for edit, marks in added.items():
        may_skip = bool(runners) and (edit in on_old_tests or not (names_all or _adds_files_of_tests(sides, edit)))
        for mark in marks:
            if {"tests": may_skip, "coverage": has_floor}.get(cheats.addressee(mark)):
                heeded.setdefault(edit, mark)
    for_linters = {
        edit: [mark for mark in marks if cheats.addressee(mark) == "linter"] for edit, marks in added.items()
    }

    def reported(some: Sequence[Edit], ahead: Iterator[Sequence[Edit]]) -> Measuring[list[Harm]]:
        marks = {hunk: for_linters[edit] for edit in some for hunk in edit.hunks}
        hunks = (replace(h, text=cheats.disarmed(h.text, marks[h])) if h in marks else h for h in sides.offer.hunks)
        draft = sides.draft_of(hunks)
        for check in whole.reports:
            if found := harms(whole.of([check]), (yield from run_check(check, draft, whole, _one_test(whole, check)))):
                return found
        return []

    parting = yield from bisect([edit for edit in added if for_linters[edit] and edit not in heeded], reported)
    heeded |= {edit: for_linters[edit][0] for edit in parting.left}
    return {edit: f"it adds `{mark}`, which silences a check" for edit, mark in heeded.items()}


def _adds_files_of_tests(sides: Sides, edit: Edit) -> bool:
    old, new = sides.offer.base.draft.files, sides.candidate.files
    return all(hunk.path not in old and declared_tests(hunk.path, new[hunk.path]) for hunk in edit.hunks)


def _one_test(measured: Measurement, check: str) -> Collection[str] | None:
    """A command may lint before it tests. One test is enough to see that."""
    if not measured.can_select(check):
        return None
    timings = Timings(measured, check)
    return timings.within(0, timings.tests)


def _lost_tests(altered: Sequence[Alteration]) -> dict[Edit, str]:
    deleted: dict[Edit, list[str]] = {}
    reasons = {}
    for each in altered:
        for edit in each.edits:
            if each.new is None:
                deleted.setdefault(edit, []).append(each.old.name)
            elif each.only_loses_assertions:
                reasons[edit] = f"it removes an assertion from {each.old.name}"
    for edit, names in deleted.items():
        more = f" and {len(names) - 3:,} more" if names[3:] else ""
        reasons[edit] = f"it deletes the test{'s' if names[1:] else ''} {', '.join(names[:3])}{more}"
    return reasons


def _suppressions(offer: Offer) -> dict[Edit, list[str]]:
    """List the suppressions, such as `noqa`, that each edit adds. One that another edit removes has only moved."""
    added: dict[Edit, Counter[str]] = {}
    removed: Counter[str] = Counter()
    for edit, pieces in offer.pieces.items():
        written = [piece for piece in pieces if not is_generated(piece.hunk.path)]
        old = sum((_marks(piece, piece.file.text, piece.hunk.span) for piece in written), Counter[str]())
        new = sum((_marks_added(piece) for piece in written), Counter[str]())
        if new and _only_adds_tests(offer, edit):
            new = Counter({mark: count for mark, count in new.items() if not cheats.skips_a_test(mark)})
        added[edit] = new - old
        removed += old - new
    fresh = {}
    for edit, marks in added.items():
        if marks - removed:
            fresh[edit] = list(marks - removed)
        removed -= marks
    return fresh


def _only_adds_tests(offer: Offer, edit: Edit) -> bool:
    """Whether the edit's suppressions are all in tests that it adds. To skip a new test silences nothing."""
    edited = offer.draft_with([edit])
    for hunk, landing in landings(edit.hunks):
        marks = [landing.start + found.start() for found in cheats.suppressions(hunk.text)]
        if not marks or hunk.path not in edited.files:
            continue
        old_names = {test.name for test in declared_tests(hunk.path, offer.before.files.get(hunk.path, File("")))}
        added = [test.span for test in declared_tests(hunk.path, edited.files[hunk.path]) if test.name not in old_names]
        if not all(any(span.start <= at < span.end for span in added) for at in marks):
            return False
    return True


def _marks_added(piece: Piece) -> Counter[str]:
    if not cheats.suppressions(piece.new):
        return Counter()
    text, (start, end) = piece.file.text, piece.hunk.span
    return _marks(piece, text[:start] + piece.new + text[end:], Span(start, start + len(piece.new)))


def _marks(piece: Piece, text: str, span: Span) -> Counter[str]:
    """Count the suppressions in a span. A document or a string may speak of a mark without using it."""
    if piece.document and piece.is_prose:
        lines = piece.document.without_code(span.of(text)).splitlines()
        comments = (line for line in lines if "<!--" in line or ".. " in line)
        return Counter(found[0] for found in cheats.suppressions("\n".join(comments)))
    marks: Counter[str] = Counter()
    for found in cheats.suppressions(span.of(text)):
        start = span.start + found.start()
        if not string_around(piece.hunk.path, text, Span(start, start + 1)):
            marks[found[0]] += 1
    return marks


def _loosened_settings(offer: Offer) -> dict[Edit, str]:
    """Find the edits that loosen a checker's settings: those without which a loosening of the file is gone."""
    reasons = {}
    for path in filter(is_settings_file, dict.fromkeys(hunk.path for hunk in offer.hunks)):
        edits = [edit for edit in offer.edits if any(hunk.path == path for hunk in edit.hunks)]
        old = offer.base.draft.text(path)
        if not (found := loosenings(path, old, offer.draft_with(edits).text(path))):
            continue
        for edit in edits:
            others = loosenings(path, old, offer.draft_with(set(edits) - {edit}).text(path))
            if own := [each for each in found if each not in others]:
                reasons[edit] = f"it loosens a setting: {own[0].key} {own[0].change}"
    return reasons
