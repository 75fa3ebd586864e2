"""Read a measurement's coverage for the hunks that led to its draft: what never ran, and which tests ran the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from burnish.core.edits.hunks import Hunk, landings
from burnish.core.findings.coverage import Statement
from burnish.core.findings.gradient import Measurement
from burnish.text.code.definitions import bodies_at, functions_within
from burnish.text.code.grammar import language_of
from burnish.text.code.running_code import changed_lines, differs_only_in_types, holds_only_imports
from burnish.text.draft import Draft, File, Span, indent_of

Lines = dict[str, list[int]]
"""Line numbers, in order, by path."""


@dataclass(frozen=True)
class Reached:
    """The tests of one check that ran the functions which some hunks change."""

    tests: frozenset[str]
    is_all: bool
    """No other test can be affected: the hunks change only the bodies of functions, whose tests are all known."""


class Reach:
    def __init__(self, before: Draft, hunks: Iterable[Hunk], after: Measurement) -> None:
        """`hunks` are all that turned `before` into the draft of `after`."""
        self._before, self._after = before, after
        self.landed = dict(landings(hunks))
        self._lines = cache(self._changed_lines)

    def runs_differently(self, hunk: Hunk) -> bool:
        """Whether the hunk is to code, and changes more than its comments and layout."""
        return self.is_code(hunk) and self._lines(hunk) is not None

    def changes_only_types(self, hunk: Hunk) -> bool:
        """Whether the hunk is to code, and seems to change no more than its comments, layout and type annotations."""
        return self.is_code(hunk) and differs_only_in_types(*self._versions(hunk))

    def changes_only_imports(self, hunk: Hunk) -> bool:
        path, old, was, new, now = self._versions(hunk)
        return holds_only_imports(path, old, was) and holds_only_imports(path, new, now)

    def is_code(self, hunk: Hunk) -> bool:
        return language_of(hunk.path, self._after.draft.text(hunk.path) or self._before.text(hunk.path)) is not None

    def never_ran(self, hunks: Iterable[Hunk]) -> Lines:
        """The first lines of the changed statements that no check ran. A file with no coverage is left out."""
        missed: dict[str, set[int]] = defaultdict(set)
        for hunk in hunks:
            by_check = self._statements(hunk.path).values()
            if by_check:
                touched = self._touched(hunk)
                ran = {line for statements in by_check for line in _lines_that_ran(statements)}
                missed[hunk.path] |= {each.line for each in touched if not each.ran} - ran
        return {path: sorted(lines) for path, lines in missed.items()}

    def ran(self, hunks: Iterable[Hunk]) -> bool | None:
        """Whether any changed statement ran, the headers of functions apart. None where that is not known.

        A deletion ran if the next statement of its block did, or else the one before.
        """
        statements = []
        for hunk in filter(self.runs_differently, hunks):
            if not (by_check := self._statements(hunk.path).values()):
                return None
            touched = self._touched(hunk) or [each for its in by_check for each in self._beside(hunk, its)]
            if not touched:
                return None
            statements += self._in_bodies(hunk, touched) or touched
        return any(each.ran for each in statements) if statements else None

    def tests(self, hunks: Iterable[Hunk], check: str, *, are_new: bool = False) -> Reached:
        """Find the tests that the hunks can affect. With `are_new`, only the bodies of their functions are at stake."""
        tests: set[str] = set()
        is_all = True
        for hunk in hunks:
            if self.is_code(hunk) and not self.runs_differently(hunk):
                continue
            inside = self._in_bodies(hunk, self._statements(hunk.path).get(check, ()))
            tests.update(name for each in inside for name in each.tests or ())
            is_known = all(each.tests is not None or not each.ran for each in inside)
            is_all &= is_known and bool(inside) and (are_new or self._stays_in_a_body(hunk))
        return Reached(frozenset(tests), is_all)

    def _changed_lines(self, hunk: Hunk) -> list[int] | None:
        return changed_lines(*self._versions(hunk))

    def _versions(self, hunk: Hunk) -> tuple[str, File, Span, File, Span]:
        old, new = (draft.files.get(hunk.path, File("")) for draft in (self._before, self._after.draft))
        return hunk.path, old, hunk.span, new, self.landed[hunk]

    def _statements(self, path: str) -> Mapping[str, Sequence[Statement]]:
        """The file's statements, by each check that measured it."""
        coverages = {check: report.coverage for check, report in self._after.reports.items() if report.coverage}
        return {check: each.files[path] for check, each in coverages.items() if path in each.files}

    def _touched(self, hunk: Hunk) -> list[Statement]:
        """The statements on the hunk's changed lines, as each check measured them."""
        return [each for its in self._statements(hunk.path).values() for each in _at(self._lines(hunk) or (), its)]

    def _bodies(self, hunk: Hunk) -> list[range]:
        """The lines of each function body that the hunk reaches into, less one that also holds the header."""
        file, bodies = self._after.draft.files.get(hunk.path, File("")), []
        for body in bodies_at(hunk.path, file.text, self.landed[hunk]):
            first = file.line_at(body.start)
            beside_header = file.text[file.line_starts[first - 1] : body.start].strip()
            bodies.append(range(first + bool(beside_header), file.line_at(body.end) + 1))
        return bodies

    def _beside(self, hunk: Hunk, statements: Sequence[Statement]) -> list[Statement]:
        """A statement next to the deleted ones, and as far indented. There is none for a whole function."""
        path, old, was, new, now = self._versions(hunk)
        first = next((line for line in old.lines_around(was).of(old.text).split("\n") if line.strip()), "")
        if functions_within(path, old.text, was):
            return []
        at, in_order = new.line_at(now.start), sorted(statements, key=lambda each: each.line)
        nearest = [
            *[each for each in in_order if each.line >= at][:1],
            *[each for each in in_order if each.line < at][-1:],
        ]
        return [each for each in nearest if indent_of(new.lines(each.line).of(new.text)) == indent_of(first)][:1]

    def _in_bodies(self, hunk: Hunk, statements: Sequence[Statement]) -> list[Statement]:
        lines = {line for body in self._bodies(hunk) for line in body} if statements else set()
        return [each for each in statements if each.line in lines]

    def _stays_in_a_body(self, hunk: Hunk) -> bool:
        lines = self._lines(hunk) or [self._after.draft.files[hunk.path].line_at(self.landed[hunk].start)]
        return any(lines[0] in body and lines[-1] in body for body in self._bodies(hunk))


def _at(lines: Sequence[int], statements: Sequence[Statement]) -> list[Statement]:
    """The statements that start on these lines, and for any other line the innermost that holds it."""
    wanted = set(lines)
    near = [each for each in statements if lines and each.line <= lines[-1] and lines[0] <= each.end_line]
    found = [each for each in near if each.line in wanted]
    wanted -= {each.line for each in found}
    for each in sorted(near, key=lambda each: each.end_line - each.line):
        if held := wanted.intersection(range(each.line, each.end_line + 1)):
            found.append(each)
            wanted -= held
    return found


def _lines_that_ran(statements: Sequence[Statement]) -> set[int]:
    """The lines on which statements start, and all of those ran."""
    return {each.line for each in statements} - {each.line for each in statements if not each.ran}


def coverage_note(measured: Measurement) -> list[str]:
    """Say, in one note or none, that the coverage of some changed files could not be had."""
    coverages = [report.coverage for report in measured.reports.values() if report.coverage]
    if not coverages or not all(each.remedy for each in coverages):
        return []
    extent = " for every file" if any(each.files for each in coverages) else ""
    return [f"Which of the changed lines ran is not known{extent}. {coverages[0].remedy}"]
